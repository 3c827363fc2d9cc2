import json
import os
import struct
import subprocess
import zlib
from io import BytesIO
from unittest.mock import Mock

import numpy as np
import pillow_heif
import pillow_jxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageFile

from photo_tagger.exchange.tags import read_tags
from photo_tagger.geometry import Box
from photo_tagger.photos import previews
from photo_tagger.photos.formats import UnreadablePhoto
from photo_tagger.photos.orientation import ORIENTATIONS
from photo_tagger.photos.reading import read_bytes, read_metadata, read_photo
from tests.pictures import RED, exif, needs_exiftool, packet, picture, red_patch, save, save_dng, stored

pillow_heif.register_heif_opener()
TURNABLE = ["jpg", "png", "webp", "tif", "avif", "heic"]


def encoded(image, form, **options):
    stream = BytesIO()
    image.save(stream, form, **options)
    return stream.getvalue()


def assert_upright(photo):
    assert photo.metadata[:2] == (96, 64)
    assert photo.pixels.shape == (64, 96, 3)
    assert red_patch(photo.pixels).iou(RED) > 0.7


@pytest.mark.parametrize("orientation", ORIENTATIONS)
@pytest.mark.parametrize("extension", [*TURNABLE, "dng"])
def test_every_orientation_stands_upright(tmp_path, extension, orientation):
    photo = read_photo(
        (save_dng if extension == "dng" else save)(tmp_path / f"a.{extension}", orientation), 96
    )
    assert_upright(photo)
    assert photo.metadata.orientation == orientation


def save_jxl(path, orientation=1, **options):
    """From a JPEG, as the encoder takes an orientation in no other way."""
    with Image.open(save(path.with_suffix(".source.jpg"), orientation, **options)) as source:
        source.save(path, lossless_jpeg=True)
    return path


@pytest.mark.parametrize("extension", [*TURNABLE, "gif", "bmp", "dng", "jxl"])
def test_the_metadata_is_read_without_decoding(tmp_path, monkeypatch, extension):
    path, taken = tmp_path / f"a.{extension}", "2019:07:04 15:30:00"
    if extension == "dng":
        save_dng(path, 6, taken=taken)
    else:
        (save_jxl if extension == "jxl" else save)(path, 6, exif=exif(6, DateTimeOriginal=taken))
    expected = read_photo(path, 96).metadata
    assert extension in ("gif", "bmp") or (expected[:3], expected.taken.local.year) == ((96, 64, 6), 2019)
    for owner, name in ((ImageFile.ImageFile, "load"), (Image.Image, "load"), (pillow_jxl, "Decoder")):
        monkeypatch.setattr(owner, name, Mock(side_effect=AssertionError))
    assert read_metadata(path) == expected


def test_metadata_after_a_pngs_pixels_or_far_into_a_jpeg(tmp_path):
    block = exif(6, DateTimeOriginal="2019:07:04 15:30:00")
    chunk = (len(block) - 6).to_bytes(4) + b"eXIf" + block[6:] + zlib.crc32(b"eXIf" + block[6:]).to_bytes(4)
    png, jpeg = encoded(stored(picture(), 6), "PNG"), encoded(stored(picture(), 6), "JPEG", exif=block)
    (tmp_path / "a.png").write_bytes(png[:-12] + chunk + png[-12:])
    (tmp_path / "a.jpg").write_bytes(jpeg[:2] + 6 * (b"\xff\xe9\xff\xff" + bytes(0xFFFD)) + jpeg[2:])
    for path in tmp_path.iterdir():
        assert_upright(photo := read_photo(path, 96))
        assert read_metadata(path) == photo.metadata


@pytest.mark.parametrize("size", [(96, 64), (64, 64), (101, 37), (700, 16)])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
def test_jpeg_xl(size, mode):
    image = picture().resize(size).convert(mode)
    bare = read_bytes(encoded(image, "JXL", lossless=True), 700)
    dated = bytes(4) + exif(DateTimeOriginal="2019:07:04 15:30:00")[6:]
    boxed = read_bytes(encoded(image, "JXL", lossless=True, exif=dated, compress_metadata=True), 700)
    assert bare.metadata[:2] == size
    assert (bare.pixels == np.asarray(image.convert("RGB"))).all()
    assert (boxed.fingerprint, boxed.metadata.taken.local.year) == (bare.fingerprint, 2019)


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_a_jpeg_packed_into_jpeg_xl_is_the_same_photo(tmp_path, orientation):
    assert_upright(photo := read_photo(path := save_jxl(tmp_path / "a.jxl", orientation), 96))
    assert photo.fingerprint == read_photo(tmp_path / "a.source.jpg", 96).fingerprint
    path.write_bytes(path.read_bytes().replace(b"jbrd", b"free"))  # now it must be decoded as JPEG XL
    assert_upright(read_photo(path, 96))


def test_a_heic_with_no_rotation_of_its_own_follows_exif():
    data = encoded(stored(picture(), 6), "HEIF", exif=exif(1))
    upright, sideways = (struct.pack(">HHIH", 274, 3, 1, orientation) for orientation in (1, 6))
    assert_upright(read_bytes(data.replace(upright, sideways), 96))


def test_a_heic_that_a_converter_turned_is_not_turned_again():
    data = encoded(picture(), "HEIF", exif=exif(1, ExifImageWidth=64, ExifImageHeight=96))
    upright, sideways = (struct.pack(">HHIH", 274, 3, 1, orientation) for orientation in (1, 6))
    assert upright in data
    assert_upright(read_bytes(data.replace(upright, sideways), 96))


@pytest.mark.parametrize("sidecar", ["a.jpg.xmp", "a.XMP"])
def test_a_sidecar_may_hold_the_only_orientation(tmp_path, sidecar):
    (tmp_path / sidecar).write_bytes(packet("<tiff:Orientation>6</tiff:Orientation>"))
    assert_upright(read_photo(save(tmp_path / "a.jpg", 6, exif=b""), 96))


def test_orientations_that_do_not_count(tmp_path):
    stale = packet("<tiff:Orientation>8</tiff:Orientation>")
    for name in ("phone.heic.xmp", "pair.xmp", "pair.cr2"):
        (tmp_path / name).write_bytes(stale)
    assert_upright(read_photo(save(tmp_path / "phone.heic", 6), 96))
    assert_upright(read_photo(save(tmp_path / "pair.jpg"), 96))
    assert_upright(read_photo(save(tmp_path / "embedded.jpg", exif=b"", xmp=stale), 96))
    assert_upright(read_photo(save(tmp_path / "zero.jpg", 0), 96))


@pytest.mark.parametrize(
    ("form", "mode", "options"),
    [
        ("JPEG", "RGB", {"progressive": True}),
        ("JPEG", "CMYK", {}),
        ("JPEG", "RGB", {"exif": b"Exif\0\0not a TIFF header", "icc_profile": b"not a profile"}),
        ("MPO", "RGB", {"save_all": True, "append_images": [picture(1)]}),
        ("GIF", "RGB", {"save_all": True, "append_images": [picture(1)]}),
        ("BMP", "RGB", {}),
        ("PNG", "P", {}),
        ("TIFF", "CMYK", {"compression": "tiff_lzw"}),
        ("TIFF", "LAB", {}),
    ],
)
@pytest.mark.parametrize("name", ["WRONG.PNG", "wrong.nef"])
def test_the_content_decides_the_format(tmp_path, form, mode, options, name):
    (tmp_path / name).write_bytes(encoded(picture().convert(mode), form, **options))
    assert_upright(read_photo(tmp_path / name, 96))


@pytest.mark.parametrize(("form", "kind"), [("JPEG", np.uint8), ("PNG", np.uint16), ("TIFF", np.uint16)])
def test_grey_levels_are_scaled_not_clipped(form, kind):
    ramp = np.tile(np.linspace(0, np.iinfo(kind).max, 64), (8, 1)).astype(kind)
    pixels = read_bytes(encoded(Image.fromarray(ramp), form), 64).pixels
    assert np.abs(pixels[0].T - np.linspace(0, 255, 64)).max() < 4


def test_transparency_shows_white():
    assert (read_bytes(encoded(Image.new("RGBA", (8, 8)), "PNG"), 8).pixels == 255).all()


def test_a_colour_profile_is_applied():
    swapped = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = swapped.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "BGR ".encode("utf-16-be"))
    data = encoded(Image.new("RGB", (8, 8), "red"), "JPEG", icc_profile=swapped)
    assert read_bytes(data, 8).pixels[0, 0].tolist() == pytest.approx([0, 0, 255], abs=12)


def test_a_raw_file_is_shown_by_its_preview(tmp_path):
    preview = encoded(Image.new("RGB", (1200, 800), "yellow"), "JPEG"), (1200, 800)
    photo = read_photo(save_dng(tmp_path / "a.tif", preview=preview), 300)
    assert photo.pixels.shape == (200, 300, 3)
    assert photo.pixels[0, 0].tolist() == pytest.approx([255, 255, 0], abs=3)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "AVIF"])
def test_the_cheapest_scale_is_chosen_and_the_fingerprint_is_the_same_at_all(form):
    data = encoded(picture(size=(400, 200)), form)
    photos = [read_bytes(data, size) for size in (100, 200, 201, 5000)]
    assert [photo.pixels.shape[1] for photo in photos] == [100, 200, 400, 400]
    assert len({(photo.fingerprint, photo.metadata) for photo in photos}) == 1


@pytest.mark.parametrize("extension", TURNABLE)
def test_the_fingerprint_follows_pixels_and_orientation_alone(tmp_path, extension):
    def fingerprint(**options):
        return read_photo(save(tmp_path / f"a.{extension}", **options), 96).fingerprint

    plain = fingerprint()
    assert fingerprint(exif=exif(1, DateTimeOriginal="2019:07:04 15:30:00"), xmp=packet()) == plain
    assert fingerprint(seed=1) != plain
    assert fingerprint(exif=exif(3)) != plain


@needs_exiftool
def test_the_fingerprint_survives_exiftool(tmp_path):
    paths = [save(tmp_path / f"a.{extension}", 6) for extension in TURNABLE] + [save_dng(tmp_path / "b.dng")]
    before = [read_photo(path, 96).fingerprint for path in paths]
    changes = ["-XMP:Subject=holiday", "-DateTimeOriginal=2019:07:04 15:30:00", "-Artist=Ann"]
    subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *changes, *paths], check=True)
    after = [read_photo(path, 96) for path in paths]
    assert [photo.fingerprint for photo in after] == before
    assert {str(photo.metadata.taken.local) for photo in after} == {"2019-07-04 15:30:00"}
    assert all(b"holiday" in photo.xmp[0] for photo in after)


def test_a_motion_photo_is_the_same_photo_without_its_video():
    still = encoded(picture(), "JPEG")
    assert (
        read_bytes(still + b"\0\0\0\x18ftypmp42\xff\xd9", 96).fingerprint == read_bytes(still, 96).fingerprint
    )


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("lost", [1, 2, 100])
def test_a_jpeg_that_lacks_its_last_bytes_still_shows(progressive, lost):
    assert_upright(read_bytes(encoded(picture(), "JPEG", progressive=progressive)[:-lost], 96))


@given(st.sampled_from(["JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF"]), st.data())
def test_a_damaged_file_is_shown_or_refused_plainly(form, data):
    damaged = bytearray(encoded(picture(size=(24, 24)), form, exif=exif(6)))
    for _ in range(3):
        damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    try:
        assert read_bytes(bytes(damaged), 24).pixels.shape[2] == 3
    except UnreadablePhoto as error:
        assert str(error).endswith(".")


def huge_png(side):
    header = b"IHDR" + struct.pack(">II5B", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + zlib.crc32(header).to_bytes(4) + b"\0\0\0\0IDAT"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "damaged"),
        (b"\xff\xd8\xff\xe0 and no more", "damaged"),
        (encoded(picture(size=(480, 480)), "JPEG")[:700], "near the start"),
        (huge_png(16_000), "250 megapixels"),
        (huge_png(100_000), "250 megapixels"),
    ],
    ids=range(6),
)
def test_what_cannot_be_shown_is_refused_with_its_reason(data, reason):
    with pytest.raises(UnreadablePhoto, match=reason):
        read_bytes(data, 96)


@pytest.mark.skipif(os.name != "posix", reason="needs pipes and sparse files")
def test_what_cannot_be_read_is_refused_without_reading(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    with (tmp_path / "vast.jpg").open("wb") as vast:
        vast.truncate(3 * 10**9)
    for name, reason in (("pipe", "not a file"), ("vast", "2 GB"), ("absent", "cannot be read")):
        with pytest.raises(UnreadablePhoto, match=reason):
            read_photo(tmp_path / f"{name}.jpg", 96)


@pytest.mark.parametrize(
    ("face", "body"), [(RED, None), (None, Box(0.9, 0, 1, 1)), (None, None), (Box(1, 1, 1, 1), None)]
)
def test_a_portrait_is_square(face, body):
    image = Image.open(BytesIO(previews.portrait(np.asarray(picture(size=(900, 600))), face, body)))
    assert 0 < image.width == image.height <= previews.PORTRAIT_SIZE


def test_a_portrait_dims_the_neighbours():
    def corner_and_middle(face, body, others=()):
        jpeg = previews.portrait(np.full((600, 900, 3), 200, np.uint8), face, body, other_faces=others)
        image = Image.open(BytesIO(jpeg)).convert("L")
        return [image.getpixel(place) > 150 for place in ((2, 2), (72, 72))]

    face = Box(0.4, 0.4, 0.5, 0.55)
    assert corner_and_middle(face, None, [face]) == [True, True]
    assert corner_and_middle(face, None, [face, face.part(0.9, 0, 1.9, 1)]) == [False, True]
    assert corner_and_middle(None, Box(0.45, 0.1, 0.55, 0.9)) == [False, True]


def test_files_from_real_cameras_and_taggers(data):
    for name, expected in json.loads((data / "files/labels.json").read_text("utf-8")).items():
        photo = read_photo(data / "files" / name, 400)
        assert list(photo.metadata[:2]) == pytest.approx(expected["size"], rel=0.03), name
        assert not expected["taken"] or photo.metadata.taken.isoformat() == expected["taken"], name
        tags = read_tags(data / "files" / name, photo).tags
        for person, box in expected["people"].items():
            (tag,) = (tag for tag in tags if tag.name == person)
            assert not box or tag.box.iou(Box(*box)) > 0.9, name
