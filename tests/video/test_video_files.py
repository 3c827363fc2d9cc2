"""Telling one video's file from another, and refusing one that is damaged."""

import io

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from photo_tagger.photos.decoders.motion import embedded_film
from photo_tagger.photos.formats import UnreadablePhoto
from photo_tagger.photos.reading import read_photo
from photo_tagger.photos.video import sampling
from photo_tagger.photos.video.container import CUT_OFF, open_video
from tests.pictures import RED, picture, red_patch
from tests.videos import clock, save_video


def test_identity_is_the_pictures_and_takes_little_reading(tmp_path, monkeypatch):
    def noise(seconds):
        random = np.random.default_rng(round(seconds * 10))
        return Image.fromarray(random.integers(0, 256, (96, 128, 3), np.uint8))

    path = save_video(tmp_path / "a.mov", 30, noise, codec="mpeg4")
    tagged = save_video(tmp_path / "b.mov", 30, noise, codec="mpeg4", tags={"title": "Edited"}, sound=True)
    shorter = save_video(tmp_path / "c.mov", 29, noise, codec="mpeg4")
    read = []

    class Counting(io.BufferedReader):
        def read(self, size=-1):
            read.append(len(data := super().read(size)))
            return data

    monkeypatch.setattr(type(path), "open", lambda self, _: Counting(io.FileIO(self)))
    fingerprint = read_photo(path, 1).fingerprint
    assert 0 < sum(read) < path.stat().st_size / 3
    assert read_photo(tagged, 1).fingerprint == fingerprint != read_photo(shorter, 1).fingerprint


@pytest.mark.parametrize(("key_every", "start"), [(1, 3), (1, 14), (100, 3), (100, 14)])
def test_videos_that_are_black_but_for_a_second_differ(tmp_path, key_every, start):
    black = Image.new("RGB", picture().size)

    def fingerprint(seed):
        def draw(seconds, shown=picture(seed)):  # noqa: B008
            return shown if start <= seconds < start + 1 else black

        return read_photo(save_video(tmp_path / "a.mp4", 20, draw, key_every=key_every), 1).fingerprint

    assert fingerprint(1) != fingerprint(2)


def test_an_avi_file_needs_its_frames_but_not_its_index(tmp_path):
    data = (path := save_video(tmp_path / "a.avi", codec="mpeg4")).read_bytes()
    path.write_bytes(data[: data.rindex(b"idx1") + 20])
    assert red_patch(read_photo(path, 96).pixels).iou(RED) > 0.8


@pytest.mark.parametrize(
    ("name", "movflags"),
    [("a.mp4", "faststart"), ("b.mp4", ""), ("a.mkv", ""), ("a.avi", ""), ("a.mts", ""), ("a.m2t", "")],
)
def test_a_cut_off_video_is_refused(tmp_path, name, movflags):
    path = save_video(tmp_path / name, 6, lambda t: picture(round(t * 10)), movflags=movflags)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    with pytest.raises(UnreadablePhoto, match=CUT_OFF):
        read_photo(path, 64)


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile real.mts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(tmp_path, playlist):
    real = save_video(tmp_path / "real.mts")
    (path := tmp_path / "list.mp4").write_text(playlist.format(real))
    if playlist.startswith("ffconcat"):
        with av.open(path) as unguarded:
            assert next(unguarded.decode(video=0))
    with pytest.raises(UnreadablePhoto):
        read_photo(path, 64)


@pytest.fixture(scope="module")
def sound_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return [save_video(folder / name, 2, clock) for name in ("a.mp4", "a.mkv", "a.avi", "a.mts")]


@settings(max_examples=80)
@given(st.integers(0, 3), st.randoms(use_true_random=False))
def test_damage_gives_frames_or_a_plain_refusal(sound_files, which, random):
    data = bytearray(sound_files[which].read_bytes())
    for _ in range(8):
        data[random.randrange(len(data))] = random.randrange(256)
    (path := sound_files[which].with_stem("damaged")).write_bytes(data)
    try:
        photo = read_photo(path, 64)
        with open_video(path) as video:
            times = [time for time, _ in sampling.sample(video)]
    except UnreadablePhoto as error:
        assert error.__cause__ is None or not getattr(error.__cause__, "errno", None)  # so it is not retried
    else:
        assert photo.pixels.ndim == 3
        assert times == sorted(times)


def test_the_film_of_a_motion_photo_is_found_whole(tmp_path):
    film = save_video(tmp_path / "a.mp4").read_bytes()
    picture().save(still := io.BytesIO(), "JPEG")
    assert embedded_film(still.getvalue() + b"MotionPhoto_Data" + film + b"SEFH\0\0\0\0SEFT") == film
    assert embedded_film(still.getvalue() + film[:-100]) is None
    assert embedded_film(still.getvalue()) is None
