"""When and with what a video was recorded."""

import time
from datetime import datetime, timedelta

import pytest

from photo_tagger.photos.reading import read_metadata
from photo_tagger.photos.video.tags import as_exif
from tests.videos import APPLE, IN_UTC, save_video


@pytest.fixture
def in_new_york(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be set")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.usefixtures("in_new_york")
@pytest.mark.parametrize(
    ("name", "tags", "local", "hours"),
    [
        ("IMG_1.mov", IN_UTC | {f"{APPLE}creationdate": "2019-07-05T07:29:00+0900"}, "2019-07-05T07:29", 9),
        ("VID_20190705_073000.mp4", IN_UTC, "2019-07-05T07:30", 9),
        ("VID_20190705_041457.mp4", IN_UTC, "2019-07-05T04:14:57", 5.75),  # written when it stopped
        ("VID_20190704_223000.mp4", IN_UTC, "2019-07-04T22:30", None),
        ("a.mp4", IN_UTC | {"com.samsung.android.utc_offset": "+0200"}, "2019-07-05T00:30", 2),
        ("PXL_20190704_223000123.mp4", IN_UTC, "2019-07-04T17:30", -5),
        ("a.mp4", IN_UTC, "2019-07-04T17:30", -5),
        ("VID-20150101-WA0001.mp4", IN_UTC, "2015-01-01", None),  # coded again years later
        ("IMG_2.mov", IN_UTC | {"date": "2019-07-05T00:30:00+0200"}, "2019-07-05T00:30", 2),
        ("IMG_3.mov", {f"{APPLE}creationdate": "2019-07-04T22:30:00Z"}, "2019-07-04T17:30", -5),
        ("VID-20150101-WA0001.mp4", {"creation_time": "1970-01-01T00:00:01Z"}, "2015-01-01", None),
        ("a.mkv", {"creation_time": "2001-01-01T00:00:00Z"}, None, None),  # Matroska's zero
        ("a.mp4", {"creation_time": "2000-01-01T00:03:00Z"}, None, None),
        ("a.mp4", {}, None, None),
    ],
)
def test_the_local_time(tmp_path, name, tags, local, hours):
    taken = read_metadata(save_video(tmp_path / name, tags=tags, rate=1)).taken
    assert (taken and taken.local) == (local and datetime.fromisoformat(local))
    assert (taken and taken.utc_offset) == (hours and timedelta(hours=hours))


def test_a_title_in_an_old_encoding_does_no_harm(tmp_path):
    path = save_video(tmp_path / "a.avi", 1, tags={"title": "cafe!"}, codec="mpeg4")
    path.write_bytes(path.read_bytes().replace(b"cafe!", b"caf\xe9!"))
    assert read_metadata(path).duration == 1


@pytest.mark.parametrize(
    ("tags", "camera"),
    [
        ({"handler_name": "\x0bGoPro H.265"}, ("GoPro", "")),
        ({"com.android.manufacturer": "Google", "com.android.model": "Pixel 7"}, ("Google", "Pixel 7")),
    ],
)
def test_the_camera(tags, camera):
    exif = as_exif(tags, "a.mp4", 3)
    assert (exif["Make"], exif["Model"]) == camera


def test_the_clock_in_an_avi_file_is_local():
    avi = {"creation_time": "2005-03-01 10:00:00"}
    assert as_exif(avi, "MVI_1.AVI", 3)["DateTimeOriginal"] == "2005-03-01T10:00:00"
