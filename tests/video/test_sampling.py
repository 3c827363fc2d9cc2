"""Finding a video's frames by their times, and choosing those to analyse."""

import sys

import numpy as np
import pytest

from photo_tagger.photos.reading import read_photo
from photo_tagger.photos.video import sampling
from photo_tagger.photos.video.container import open_video
from photo_tagger.photos.video.remuxing import remux
from tests.videos import clock, rewrap, save_video


def time_shown(pixels):
    return pytest.approx(pixels.mean() / 20, abs=0.2)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264"),
        ("a.MOV", "libx265"),
        ("a.m4v", "libx264"),
        ("a.3gp", "mpeg4"),
        ("a.avi", "mjpeg"),
        ("a.mkv", "libx264"),
        ("a.webm", "libvpx-vp9"),
        ("a.mts", "libx264"),
    ],
)
def test_each_format_is_sampled_sought_and_remuxed(tmp_path, name, codec):
    path = save_video(tmp_path / name, 12, clock, codec=codec, key_every=5)
    with open_video(path) as video:
        sampled = {time: frame.to_ndarray(format="rgb24") for time, frame in sampling.sample(video)}
    assert all(time == time_shown(pixels) for time, pixels in sampled.items())
    assert np.diff([0, *sampled, 12]).max() <= 2.01
    assert len(sampled) <= 16
    for seconds in (7.3, 0, 4.9, 99):
        photo = read_photo(path, 64, seconds)
        assert min(seconds, 11.9) == time_shown(photo.pixels)
    assert photo.metadata.duration == pytest.approx(12, abs=0.1)
    with (copy := tmp_path / f"copy{path.suffix}").open("wb") as file:
        remux(path, file, orientation=1)
    assert read_photo(copy, 1).fingerprint == photo.fingerprint


def test_key_frames_are_taken_where_they_are_close_and_a_long_video_has_a_limit(tmp_path, monkeypatch):
    with open_video(save_video(tmp_path / "a.mp4", 11, clock, key_every=1.5)) as video:
        assert [(t, f.key_frame) for t, f in sampling.sample(video)] == [(n * 1.5, True) for n in range(8)]
        monkeypatch.setattr(sampling, "FEWEST_FRAMES", 1)
        monkeypatch.setattr(sampling, "MOST_FRAMES", 3)
        assert [time for time, _ in sampling.sample(video)] == [0, 3, 6, 9]


def sampled_from(path):
    with open_video(path) as video:
        return {time: frame.to_ndarray(format="rgb24") for time, frame in sampling.sample(video)}


@pytest.mark.parametrize(
    ("seconds", "key_every", "expected"),
    [(12, 5, [0, 2, 5, 7, 10]), (12, 3, [0, 3, 6, 9, 11]), (12, 1, [*range(12)]), (6, 9, [*range(6)])],
)
def test_large_frames_are_sampled_less_often_between_key_frames(
    tmp_path, monkeypatch, seconds, key_every, expected
):
    monkeypatch.setattr(sampling, "COSTLY", 64 * 48 * 10)
    sampled = sampled_from(save_video(tmp_path / "a.mp4", seconds, clock, key_every=key_every))
    assert [*sampled] == pytest.approx(expected)
    assert all(time == time_shown(pixels) for time, pixels in sampled.items())


@pytest.mark.parametrize("key_every", [3, 100])
def test_a_few_slow_frames_are_all_sampled(tmp_path, key_every):
    path = save_video(tmp_path / "a.mp4", draw=clock, times=[0, 3, 6, 9, 12], rate=1, key_every=key_every)
    assert [*sampled_from(path)] == [0, 3, 6, 9, 12]


def test_slow_motion_is_sampled_by_time_and_not_by_frame(tmp_path):
    assert [*sampled_from(save_video(tmp_path / "a.mov", 6, clock, rate=240))] == [*range(6)]


@pytest.fixture(scope="module")
def twelve_seconds(tmp_path_factory):
    return save_video(tmp_path_factory.mktemp("videos") / "a.mp4", 12, clock, key_every=5)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("trimmed by an edit list.mov", {"shift": -2.5}),
        ("late.mp4", {"shift": 5000}),
        ("late.mkv", {"shift": 5000}),
        ("late fragments.mp4", {"shift": 5000, "movflags": "frag_keyframe+delay_moov+frag_discont"}),
        ("its clock wraps round.mts", {"shift": 2**33 / 90_000 - 6}),
        ("cover.mp4", {"cover": "attached"}),
        ("cover.mov", {"cover": "stream"}),
        ("cover.mkv", {"cover": "stream"}),
    ],
)
def test_time_starts_at_the_first_frame_that_is_shown(twelve_seconds, tmp_path, name, changes):
    path, trimmed = rewrap(twelve_seconds, tmp_path / name, **changes), max(-changes.get("shift", 0), 0)
    photo, sampled = read_photo(path, 64, 4), sampled_from(path)
    assert photo.metadata.duration == pytest.approx(12 - trimmed, abs=0.1)
    assert all(trimmed + time == time_shown(pixels) for time, pixels in [(4, photo.pixels), *sampled.items()])
    assert np.diff([0, *sampled, 12 - trimmed]).max() <= 2.01


def test_a_variable_frame_rate_keeps_its_times(tmp_path):
    times = [*np.arange(0, 3, 0.1), 5, 5.5, *np.arange(8, 10, 0.2)]
    path = save_video(tmp_path / "a.mp4", draw=clock, times=times, key_every=100)
    with open_video(path) as video:
        sampled = [(time, frame.to_ndarray(format="rgb24")) for time, frame in sampling.sample(video)]
    assert len(sampled) >= 5
    assert all(time == time_shown(pixels) for time, pixels in sampled)
    assert time_shown(read_photo(path, 64, 7).pixels) == 5.5


def test_sampling_can_be_paused_between_any_two_decoded_frames(twelve_seconds):
    calls = []
    with open_video(twelve_seconds, lambda: calls.append(None)) as video:
        before = [len(calls) for _ in sampling.sample(video)]
    assert before[2] - before[1] >= 10


def test_decoding_does_not_use_up_the_references_to_none(twelve_seconds):
    """PyAV 19.2 does on Python 3.11, and once they run out, PySide aborts the window."""
    sampled_from(twelve_seconds)
    before = sys.getrefcount(None)
    for _ in range(10):
        sampled_from(twelve_seconds)
    assert sys.getrefcount(None) > before - 1000
