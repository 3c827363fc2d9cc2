"""Copying a video's picture and sound into a new container."""

import re
import subprocess
from datetime import datetime

import av
import pytest

from photo_tagger.photos.reading import read_metadata, read_photo
from photo_tagger.photos.video.remuxing import remux
from photo_tagger.records.photos import CaptureTime
from tests.pictures import RED, needs_exiftool, red_patch
from tests.videos import APPLE, IN_UTC, clock, save_video

PARIS = "+48.8577+002.2950+035.000/"


@pytest.mark.parametrize("tag", ["location", f"{APPLE}location.ISO6709"])
@pytest.mark.parametrize("keep", [False, True])
def test_a_copy_has_the_sound_the_date_and_the_turn_but_a_position_only_if_asked(tmp_path, tag, keep):
    path = save_video(
        tmp_path / "a.mov", tags=IN_UTC | {tag: PARIS}, sound=True, orientation=6, codec="libx265"
    )
    original = read_metadata(path)
    assert original.position == pytest.approx((48.8577, 2.295))
    with (copy := tmp_path / "copy.mov").open("wb") as file:
        remux(path, file, orientation=3, keep_location=keep)
    copied = read_metadata(copy)
    assert (copied.orientation, copied.taken) == (
        3 if hasattr(av.VideoStream, "set_display_matrix") else 6,
        original.taken,
    )
    assert copied.position == (original.position if keep else None)
    assert (b"48.8577" in copy.read_bytes()) == keep
    with av.open(copy) as container:
        assert sum(frame.samples for frame in container.decode(audio=0)) >= 3 * 8000


@pytest.mark.parametrize(("handler", "codec"), [(b"soun", b"apac"), (b"meta", b"mebx")])
def test_an_iphones_spatial_sound_and_timed_metadata_are_passed_over(tmp_path, handler, codec):
    path = save_video(tmp_path / "a.mov", sound=True)
    path.write_bytes(
        path.read_bytes().replace(b"soun", handler).replace(b"mp4a", codec).replace(b"esds", b"free")
    )
    with (copy := tmp_path / "copy.mov").open("wb") as file:
        remux(path, file, orientation=1)
    assert read_photo(copy, 1).fingerprint == read_photo(path, 1).fingerprint
    assert codec not in copy.read_bytes()


@needs_exiftool
def test_a_camcorders_clock_is_read_and_its_position_is_not_copied(tmp_path):
    entries = bytes.fromhex("1802200912 1924180000 b14e000000 b200300001 b300330001 b4001e0001 b545000000")
    entries += bytes.fromhex("b600020001 b700110001 b8002a0001")
    payload = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM\x0a" + entries
    unit = b"\0\0\1\6\5" + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", bytes([len(payload)]) + payload) + b"\x80"
    with (
        av.open(save_video(tmp_path / "plain.mts", 1)) as plain,
        av.open(path := tmp_path / "a.mts", "w") as file,
    ):
        stream = file.add_stream_from_template(plain.streams.video[0])
        for old in (each for each in plain.demux() if each.size):
            new = av.Packet(bytes(old).replace(b"\0\0\1\6", unit + b"\0\0\1\6", 1))
            new.pts, new.dts, new.time_base, new.stream = old.pts, old.dts, old.time_base, stream
            file.mux(new)
    with (copy := tmp_path / "copy.mts").open("wb") as file:
        remux(path, file, orientation=1)
    assert read_metadata(path).taken == read_metadata(copy).taken == CaptureTime(datetime(2009, 12, 24, 18))
    said = [subprocess.check_output(["exiftool", "-s3", "-GPSLatitude", each]) for each in (path, copy)]
    assert [text[:6] for text in said] == [b"48 deg", b""]
    assert red_patch(read_photo(copy, 96).pixels).iou(RED) > 0.8


def test_frames_whose_times_are_guessed_twice_over_are_all_copied(tmp_path):
    """An MPG file has a time only for each 2 kB, and these frames are far smaller."""
    path = save_video(tmp_path / "a.mpg", 12, clock, codec="mpeg2video", rate=25)
    with (copy := tmp_path / "copy.mpg").open("wb") as file:
        remux(path, file, orientation=1)
    with av.open(copy) as container:
        assert len([*container.decode(video=0)]) == 300
