"""HEIC files that libheif wrote, some with their boxes altered. Its own decoding is the reference."""

import struct
import subprocess
import sys
from functools import cache
from io import BytesIO
from unittest.mock import Mock

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from photo_tagger.library.indexing import inputs
from photo_tagger.library.originals import rotated
from photo_tagger.photos.decoders import heic
from photo_tagger.photos.decoders.decoding import to_srgb
from photo_tagger.photos.decoders.isobmff import HeifContainer, _boxes
from photo_tagger.photos.formats import UnreadablePhoto
from photo_tagger.photos.orientation import ORIENTATIONS
from photo_tagger.photos.reading import read_bytes, read_draft, read_metadata, read_photo
from photo_tagger.vision.engine import SCAN_SIZE
from tests.pictures import exif, packet, save

SIZE = 200, 136
DEPTH = b"urn:mpeg:hevc:2015:auxid:2\0"
GAIN_MAP = b"urn:com:apple:photo:2020:aux:hdrgainmap\0"
ALPHA = b"urn:mpeg:hevc:2015:auxid:1\0"


def scene(mode="RGB", size=SIZE):
    """Strong colours that change smoothly, as decoders may enlarge the chroma planes in different ways."""
    corners = np.random.default_rng(1).integers(0, 256, (3, 4, 4), np.uint8)
    bands = [Image.fromarray(corners[..., i]).resize(size, Image.Resampling.BICUBIC) for i in range(4)]
    return Image.merge("RGBA", bands).convert(mode)


def written(image, **options):
    stream = BytesIO()
    file = image if isinstance(image, pillow_heif.HeifFile) else pillow_heif.from_pillow(image)
    file.save(stream, quality=80, enc_params={"preset": "ultrafast", "x265:pools": "none"}, **options)
    return stream.getvalue()


def deep(image):
    """With 16 bits a sample, which are written as 10."""
    samples = np.asarray(image).astype("<u2") * 257
    return pillow_heif.from_bytes(image.mode.replace("L", "I") + ";16", image.size, samples.tobytes())


def nclx(primaries=1, transfer=13, matrix=6, full_range=1):
    names = "color_primaries", "transfer_characteristics", "matrix_coefficients", "full_range_flag"
    return dict(zip(names, (primaries, transfer, matrix, full_range), strict=True))


@cache
def swapped_profile():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    return profile.replace("sRGB".encode("utf-16-be"), "BGR ".encode("utf-16-be"))


@cache
def tiled():
    return written(scene(), tile_size=64, exif=exif(6), xmp=packet())


def reference(data):
    image = pillow_heif.open_heif(data).to_pillow()
    return np.asarray(to_srgb(image))


def assert_alike(pixels, expected, mean=1.5, most=12):
    assert pixels.shape == expected.shape
    errors = np.abs(pixels.astype(int) - expected)
    assert errors.mean() < mean
    assert np.percentile(errors, 99.9) < most


def box(kind, *parts):
    body = b"".join(parts)
    return (8 + len(body)).to_bytes(4) + kind + body


def assembled(items, references=()):
    """A file of these (kind, properties, data), numbered from 1. The first is the primary one."""
    entries, places, links, properties, stored = [], [], [], [], b""
    for number, (kind, own, data) in enumerate(items, 1):
        entries.append(box(b"infe", b"\2\0\0\0", number.to_bytes(2), bytes(2), kind, b"\0"))
        places.append(struct.pack(">HHHHII", number, 1, 0, 1, len(stored), len(data)))
        indices = [128 + len(properties) + i + 1 for i in range(len(own))]
        links.append(number.to_bytes(2) + bytes([len(own), *indices]))
        properties += [box(*each) for each in own]
        stored += data
    count = len(items).to_bytes(2)
    pointers = [box(kind, struct.pack(f">{len(to) + 2}H", of, len(to), *to)) for kind, of, to in references]
    return box(b"ftyp", b"heic\0\0\0\0mif1heic") + box(
        b"meta",
        bytes(4),
        box(b"hdlr", bytes(8), b"pict", bytes(13)),
        box(b"pitm", bytes(4), b"\0\1"),
        box(b"iinf", bytes(4), count, *entries),
        box(b"iref", bytes(4), *pointers),
        box(b"iprp", box(b"ipco", *properties), box(b"ipma", bytes(6), count, *links)),
        box(b"iloc", b"\1\0\0\0\x44\0", count, *places),
        box(b"idat", stored),
    )


def coded(image, *properties, **options):
    """An item for `assembled`, with no colour box unless one is given."""
    item = HeifContainer(written(image, **options)).primary
    return b"hvc1", [(kind, item.property(kind)) for kind in (b"hvcC", b"ispe")] + [*properties], item.data()


def extent(width, height):
    return b"ispe", struct.pack(">III", 0, width, height)


def aperture(width, height, right=0, down=0):
    return b"clap", struct.pack(">IIIIiIiI", width, 1, height, 1, right, 1, down, 1)


def grid(rows, columns, width, height):
    return b"grid", [extent(width, height)], struct.pack(">4B2I", 0, 1, rows - 1, columns - 1, width, height)


KINDS = {
    "whole": lambda: written(scene()),
    "grid": tiled,
    "odd size": lambda: written(scene(size=(201, 135))),
    "odd grid": lambda: written(scene(size=(201, 135)), tile_size=66),
    "odd tiles": lambda: written(scene(), tile_size=101, chroma=444),
    "padded tiles": lambda: written(scene(), tile_size=48),
    "small": lambda: written(scene(size=(63, 47))),
    "4:2:2": lambda: written(scene(), chroma=422),
    "4:4:4": lambda: written(scene(), chroma=444),
    "RGB": lambda: written(scene(), chroma=444, **nclx(matrix=0)),
    "YCgCo": lambda: written(scene(), chroma=444, **nclx(matrix=8)),
    "BT.709": lambda: written(scene(), **nclx(matrix=1)),
    "BT.2020's matrix": lambda: written(scene(), **nclx(matrix=9)),
    "limited range": lambda: written(scene(), **nclx(matrix=1, full_range=0)),
    "limited grid": lambda: written(scene(), tile_size=64, **nclx(matrix=1, full_range=0)),
    "colours in the stream": lambda: assembled([coded(scene(), **nclx(matrix=1, full_range=0))]),
    "colours overruled": lambda: assembled([coded(scene(), (b"colr", b"nclx\0\1\0\x0d\0\1\0"))]),
    "grey": lambda: written(scene("L")),
    "10 bits": lambda: written(deep(scene())),
    "10 bits, limited, 4:2:2": lambda: written(deep(scene()), chroma=422, **nclx(matrix=1, full_range=0)),
    "alpha": lambda: written(scene("RGBA")),
    "alpha, 10 bits": lambda: written(deep(scene("RGBA"))),
    "alpha, grey": lambda: written(scene("LA")),
    "profile": lambda: written(scene(), icc_profile=swapped_profile()),
    "profile of tiles": lambda: written(scene(), icc_profile=swapped_profile(), tile_size=64),
    "thumbnail": lambda: written(scene(), thumbnails=[64]),
    "cropped": lambda: assembled([coded(scene(), aperture(101, 70, -20, 9))]),
    "cropped, turned": lambda: assembled([coded(scene(), aperture(100, 70, -20, 8), (b"irot", b"\1"))]),
    "turned, cropped": lambda: assembled([coded(scene(), (b"irot", b"\1"), aperture(100, 70, -8, 20))]),
    "turned, mirrored": lambda: assembled([coded(scene(), (b"irot", b"\3"), (b"imir", b"\1"))]),
    "mirrored, turned": lambda: assembled([coded(scene(), (b"imir", b"\0"), (b"irot", b"\3"))]),
    "derived": lambda: assembled(
        [(b"iden", [extent(*SIZE), (b"irot", b"\2")], b""), coded(scene())], [(b"dimg", 1, [2])]
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_pixels_are_libheifs_at_every_size(kind):
    data = KINDS[kind]()
    expected, photo = reference(data), read_bytes(data, 1000)
    assert photo.metadata[:2] == expected.shape[1::-1]
    assert_alike(photo.pixels, expected, *((3, 24) if kind == "small" else ()))
    small = read_bytes(data, max(expected.shape) // 4)
    assert small.fingerprint == photo.fingerprint
    assert (
        max(expected.shape) // 4
        <= max(small.pixels.shape)
        <= max(expected.shape) // (1 if kind == "odd tiles" else 2) + 1
    )
    reduced = Image.fromarray(expected).resize(small.pixels.shape[1::-1], Image.Resampling.BOX)
    assert_alike(small.pixels, np.asarray(reduced), 6, 40)


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_a_turned_grid_is_libheifs(orientation):
    data = written(scene(), tile_size=128, exif=exif(orientation))
    assert_alike(read_bytes(data, 1000).pixels, reference(data))


def test_phones_files_are_libheifs(data):
    for path in sorted((data / "files/album/heic").iterdir()):
        photo, expected = read_photo(path, 800), Image.fromarray(reference(path.read_bytes()))
        if expected.size != photo.metadata[:2]:  # turned by EXIF alone
            expected = expected.transpose(Image.Transpose.ROTATE_270)
        assert_alike(
            photo.pixels, np.asarray(expected.reduce(expected.width // photo.pixels.shape[1])), 1, 24
        )


def test_the_fingerprint_is_that_of_version_0_1(data):
    fingerprints = [read_photo(path, 1).fingerprint for path in sorted((data / "files/album/heic").iterdir())]
    assert [each[:12] for each in fingerprints] == ["d608219854fc", "77dd4b364bb5", "01c9518d8453"]


@pytest.mark.parametrize("kind", [DEPTH, GAIN_MAP])
def test_other_pictures_and_their_metadata_are_passed_over(kind):
    auxiliary = coded(scene("L"), (b"auxC", bytes(4) + kind))
    its_exif = b"Exif", [], b"\0\0\0\6" + exif(6)
    data = assembled([coded(scene()), auxiliary, its_exif], [(b"auxl", 2, [1]), (b"cdsc", 3, [2])])
    assert_alike(read_bytes(data, 1000).pixels, np.asarray(scene()))


@pytest.mark.parametrize(
    ("references", "expected"),
    [([(b"auxl", 3, [1])], 178), ([(b"auxl", 3, [2])], 178), ([(b"auxl", 3, [1]), (b"prem", 1, [3])], 227)],
    ids=["of the grid", "of its tiles", "premultiplied"],
)
def test_half_transparent_grey_on_white(references, expected):
    grey = coded(Image.new("RGB", (64, 64), (100, 100, 100)))
    alpha = coded(Image.new("L", (64, 64), 128), (b"auxC", bytes(4) + ALPHA))
    data = assembled([grid(1, 1, 64, 64), grey, alpha], [(b"dimg", 1, [2]), *references])
    assert read_bytes(data, 64).pixels[9, 9].tolist() == pytest.approx([expected] * 3, abs=2)


@pytest.mark.parametrize(
    ("colours", "stored", "shown"),
    [
        (nclx(12), (234, 51, 35), (255, 0, 0)),  # sRGB's red in Display P3
        (nclx(12), (128, 128, 128), (128, 128, 128)),
        (nclx(9, 16, 9), (108, 108, 108), (119, 119, 119)),  # 18% grey is 38 cd/m² in PQ
        (nclx(9, 18, 9, 0), (111, 111, 111), (119, 119, 119)),  # and in HLG
    ],
)
def test_wide_gamut_and_hdr_become_srgb(colours, stored, shown):
    data = written(deep(Image.new("RGB", (64, 64), stored)), **colours)
    assert read_bytes(data, 64).pixels[9, 9].tolist() == pytest.approx(shown, abs=8)


def test_subsampled_colours_that_are_said_to_be_rgb_are_not():
    data = assembled([coded(scene(), (b"colr", b"nclx" + bytes(6) + b"\x80"))])
    assert_alike(read_bytes(data, 1000).pixels, np.asarray(scene()))


def test_a_file_is_freed_without_the_garbage_collector():
    data = written(scene("RGBA"), exif=exif(1), thumbnails=[64])
    holders = sys.getrefcount(data)
    read_bytes(data, 50)
    assert sys.getrefcount(data) == holders


def test_10_bit_grey():
    assert_alike(read_bytes(written(deep(scene("L"))), 1000).pixels, np.asarray(scene("L").convert("RGB")))


def test_exif_and_xmp_are_read_without_decoding(tmp_path, monkeypatch):
    said = packet("<tiff:Orientation>1</tiff:Orientation>")
    data = written(scene(), exif=exif(1, DateTimeOriginal="2019:07:04 15:30:00"), xmp=said)
    (path := tmp_path / "a.heic").write_bytes(data.replace(b"Orientation>1", b"Orientation>6"))
    assert read_photo(path, 1).xmp == (said.replace(b"Orientation>1", b"Orientation>6"),)
    monkeypatch.setattr(heic, "HeicPicture", Mock(side_effect=AssertionError))
    metadata = read_metadata(path)
    assert (metadata[:3], metadata.taken.local.year) == ((136, 200, 6), 2019)


def test_a_larger_size_needs_no_second_decoding(monkeypatch):
    expected, small = read_bytes(tiled(), 200), read_bytes(tiled(), 50)
    monkeypatch.setattr(heic, "_decode", Mock(side_effect=AssertionError))
    assert_alike(small.at_size(200).pixels, expected.pixels, 0.5)


def test_a_scan_decodes_once_however_closely_it_looks(tmp_path, monkeypatch):
    (path := tmp_path / "a.heic").write_bytes(written(scene(size=(2 * SCAN_SIZE, 64)), tile_size=512))
    monkeypatch.setattr(heic, "HeicPicture", decoding := Mock(wraps=heic.HeicPicture))
    monkeypatch.setattr(inputs, "open_catalog", Mock())
    photo = inputs.PhotoInputs(Mock(), None, rotated(read_photo(path, SCAN_SIZE), 6), path)
    assert [len(photo.pixels(size)) for size in (SCAN_SIZE, 5000)] == [SCAN_SIZE, 2 * SCAN_SIZE]
    assert decoding.call_count == 1


@pytest.mark.parametrize(
    ("thumbnail", "shape"),
    [
        (lambda: coded(scene(size=(100, 68)), (b"irot", b"\1")), (100, 68)),
        (lambda: coded(scene(size=(100, 68))), SIZE),
        (lambda: coded(scene(size=(100, 100)), (b"irot", b"\1")), SIZE),
        (lambda: (*coded(scene(size=(100, 68)), (b"irot", b"\1"))[:2], bytes(9)), SIZE),
    ],
    ids=["fit", "turned otherwise", "of another shape", "damaged"],
)
def test_a_draft_is_the_files_thumbnail_if_that_is_fit(tmp_path, thumbnail, shape):
    data = assembled([coded(scene(), (b"irot", b"\1")), thumbnail()], [(b"thmb", 2, [1])])
    (path := tmp_path / "a.heic").write_bytes(data)
    draft, photo = read_draft(path, 200), read_photo(path, 200)
    assert (draft.fingerprint, draft.metadata) == (photo.fingerprint, photo.metadata)
    assert_alike(draft.pixels, np.asarray(Image.fromarray(photo.pixels).resize(shape[::-1])), 3, 24)


def test_threads_change_nothing(monkeypatch):
    photos = []
    for threads in (1, 4):
        monkeypatch.setattr(heic.cv2, "getNumThreads", Mock(return_value=threads))
        photos.append(read_bytes(tiled(), 200).pixels)
    assert (photos[0] == photos[1]).all()


def test_reading_a_jpeg_or_a_heics_metadata_loads_no_decoder_of_heic(tmp_path):
    (tmp_path / "b.heic").write_bytes(tiled())
    script = (
        "import sys; from photo_tagger.photos.reading import *; read_photo(sys.argv[1], 96);"
        "read_metadata(sys.argv[2]); assert not {'av', 'pillow_heif'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script, save(tmp_path / "a.jpg"), tmp_path / "b.heic"], check=True)


def with_box(kind, body):
    """A file in which this is the body of one of the boxes that describe the items."""
    start, meta = _boxes(memoryview(assembled([coded(scene())])))
    parts = (box(own, body if own == kind else old) for own, old in _boxes(meta[1][4:]))
    return box(*start) + box(b"meta", bytes(4), *parts)


def resized(width, height):
    kind, (configuration, _), data = coded(scene())
    return assembled([(kind, [configuration, extent(width, height)], data)])


def of_tiles(layout, count):
    return assembled([layout, coded(scene())], [(b"dimg", 1, [2] * count)])


REFUSED = {
    "cut off": (lambda: tiled()[: -len(tiled()) // 5], "cut off"),
    "no items": (lambda: tiled()[:60], "damaged"),
    "vast": (lambda: resized(2**32 - 1, 2**32 - 1), "250 megapixels"),
    "empty": (lambda: resized(0, 0), "damaged"),
    "larger than its stream": (lambda: resized(9000, 9000), "damaged"),
    "smaller than its stream": (lambda: resized(8, 8), "damaged"),
    "vast tiles, cropped": (lambda: of_tiles(grid(100, 100, 64, 64), 10_000), "250 megapixels"),
    "too few tiles": (lambda: of_tiles(grid(2, 2, 400, 272), 3), "damaged"),
    "too small tiles": (lambda: of_tiles(grid(2, 2, 500, 272), 4), "damaged"),
    "its own tile": (lambda: assembled([grid(1, 1, 64, 64)], [(b"dimg", 1, [1])]), "cannot be read"),
    "another codec": (lambda: assembled([(b"vvc1", [extent(64, 64)], b"data")]), "cannot be read"),
    "no stream": (lambda: assembled([(*coded(scene())[:2], bytes(100))]), "damaged"),
    "cropped to nothing": (lambda: assembled([coded(scene(), aperture(10, 10, 5000))]), "damaged"),
    "endless items": (lambda: with_box(b"iloc", b"\2\0\0\0\0\0" + b"\xff" * 4), "10,000 parts"),
    "endless extents": (lambda: with_box(b"iloc", bytes(6) + b"\0\1\0\1\0\0\xff\xff"), "10,000 parts"),
    "endless boxes": (lambda: with_box(b"iprp", box(b"free") * 20_000), "10,000 parts"),
    "a box past the end": (lambda: box(b"ftyp", b"heic") + b"\0\0\0\1free" + b"\xff" * 8, "damaged"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_what_cannot_be_shown_is_refused_with_its_reason(fault):
    make, reason = REFUSED[fault]
    with pytest.raises(UnreadablePhoto, match=reason) as refusal:
        read_bytes(make(), 96)
    assert not isinstance(refusal.value.__cause__, OSError)  # or it would be tried again at every scan


@given(st.data())
def test_a_damaged_file_is_shown_or_refused_plainly(data):
    damaged = bytearray(tiled())
    for _ in range(3):
        damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    try:
        assert read_bytes(bytes(damaged), 24).pixels.shape[2] == 3
    except UnreadablePhoto as error:
        assert str(error).endswith(".")
