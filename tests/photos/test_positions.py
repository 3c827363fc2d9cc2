import json
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from photo_tagger.photos.metadata.cameras import camera_name
from photo_tagger.photos.metadata.positions import position_of
from photo_tagger.photos.reading import read_metadata
from tests import pictures
from tests.located import PARIS, RIO, SYDNEY, save_at


def tags(latitude, north, longitude, east, **others):
    names = ("GPSLatitude", "GPSLatitudeRef", "GPSLongitude", "GPSLongitudeRef")
    return dict(zip(names, (latitude, north, longitude, east), strict=True)) | others


def in_xmp(latitude, longitude):
    return pictures.packet(
        f"<exif:GPSLatitude>{latitude}</exif:GPSLatitude><exif:GPSLongitude>{longitude}</exif:GPSLongitude>"
    )


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "avif"])
def test_each_format_gives_its_position_and_camera(tmp_path, extension):
    metadata = read_metadata(save_at(tmp_path / f"a.{extension}", RIO))
    assert metadata.position == pytest.approx(RIO)
    assert metadata.camera == "Apple iPhone 12"


@pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is missing")
@pytest.mark.parametrize(("name", "group"), [("a.dng", "GPS"), ("a.tif", "GPS"), ("a.jpg", "XMP")])
def test_what_exiftool_writes_is_read(tmp_path, name, group):
    path = (pictures.save_dng if name == "a.dng" else pictures.save)(tmp_path / name)
    fields = [f"-{group}:GPSLatitude*={RIO[0]}", f"-{group}:GPSLongitude*={RIO[1]}"]
    subprocess.run(["exiftool", "-q", "-m", *fields, path], check=True)
    assert read_metadata(path).position == pytest.approx(RIO)


@pytest.mark.parametrize(
    "exif",
    [
        {},
        tags("0 0 0", "N", "0 0 0", "E"),
        tags("0 0 1", "S", "0 0 1", "W"),
        tags("0/0 0/0 0/0", "N", "0/0 0/0 0/0", "E"),
        tags("nan nan nan", "N", "inf 0 0", "E"),
        tags("91 0 0", "N", "2 0 0", "E"),
        tags("48 0 0", "N", "181 0 0", "E"),
        tags("48 255 255", "N", "2 0 0", "E"),
        tags("48 51 0", "E", "2 0 0", "N"),
        tags("48 51 0", "N", "", ""),
        tags("48 51 0", "N", "2 21 0", "E", GPSStatus="V"),
    ],
)
def test_junk_is_no_position(exif):
    assert position_of(exif) is None


def test_the_equator_and_the_meridian_are_positions():
    assert position_of(tags("0 0 0", "N", "78/1 30/1 0/1", "W")) == (0, -78.5)
    assert position_of(tags("51 30", "N", "0", "E")) == (51.5, 0)


@given(st.lists(st.text("0123456789 ,./-+NSEWe\0", max_size=12), min_size=4, max_size=4))
def test_any_text_gives_a_point_on_the_globe_or_nothing(texts):
    found = position_of(tags(*texts))
    assert found is None or (abs(found.latitude) <= 90 and abs(found.longitude) <= 180)


def test_a_sidecar_corrects_the_file_unless_it_is_junk(tmp_path):
    path, sidecar = save_at(tmp_path / "a.jpg", PARIS), tmp_path / "a.jpg.xmp"
    sidecar.write_bytes(in_xmp("33,53.448S", "151,16,27.48E"))
    assert read_metadata(path).position == pytest.approx(SYDNEY)
    sidecar.write_bytes(in_xmp("0,0.0N", "0,0.0E"))
    assert read_metadata(path).position == pytest.approx(PARIS)


@pytest.mark.parametrize(
    ("google", "expected"),
    [(SYDNEY, SYDNEY), ((0.0, 0.0), RIO), (("48", None), RIO), ((10**400, 1), RIO), ((float("nan"), 1), RIO)],
)
def test_takeout_gives_googles_position_or_else_the_uploads(tmp_path, google, expected):
    fields = {"geoData": google, "geoDataExif": RIO}
    record = {key: {"latitude": north, "longitude": east} for key, (north, east) in fields.items()}
    (tmp_path / "a.jpg.json").write_text(json.dumps(record | {"title": "a.jpg"}))
    assert read_metadata(pictures.save(tmp_path / "a.jpg")).position == expected


@pytest.mark.parametrize(("north", "expected"), [("-22.5", (-22.5, -43.25)), ("n/a", None), (None, None)])
def test_takeouts_degrees_may_have_been_saved_as_text(tmp_path, north, expected):
    record = {"title": "a.jpg", "geoData": {"latitude": north, "longitude": "-43.25"}}
    (tmp_path / "a.jpg.json").write_text(json.dumps(record))
    assert read_metadata(pictures.save(tmp_path / "a.jpg")).position == expected


@pytest.mark.parametrize(
    ("make", "model", "name"),
    [
        ("Canon", "Canon EOS 5D", "Canon EOS 5D"),
        ("NIKON CORPORATION", "NIKON D90", "NIKON D90"),
        ("OLYMPUS IMAGING CORP.  ", "E-M5\0\0junk", "OLYMPUS E-M5"),
        ("EASTMAN KODAK COMPANY", "KODAK DX4330", "KODAK DX4330"),
        ("", "Pixel 7", "Pixel 7"),
        ("", " ", None),
    ],
)
def test_cameras_are_named_once(make, model, name):
    assert camera_name(make, model) == name
