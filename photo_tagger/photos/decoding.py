"""Decoding every format but RAW. The content says what the format is, never the extension."""

import struct
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import cache
from io import BytesIO
from typing import Any

from PIL import ExifTags, Image, ImageFile

from photo_tagger.photos import heif, jpeg
from photo_tagger.photos.colour import to_srgb
from photo_tagger.photos.decoded import Decoded
from photo_tagger.photos.formats import MOST_PIXELS, UnreadablePhoto, check_size
from photo_tagger.photos.orientation import parse_orientation, turn_size

Image.MAX_IMAGE_PIXELS = MOST_PIXELS
warnings.filterwarnings("ignore", module=r"PIL\.")  # on odd metadata, which is ordinary

_Tag = ExifTags.Base
_MISSING_GREY = (128, 128)  # the range of levels where a JPEG's data has run out


def decode(data: bytes, size: int) -> Decoded:
    """Decode at the cheapest scale whose longer side is at least `size`."""
    if data.startswith(jpeg.START):
        return _decode_jpeg(data, size)
    if data[4:8] == b"ftyp":
        return _decode_heif(data, size)
    image = _open(data, "PNG", "WEBP", "TIFF", "GIF", "BMP")
    if image.format == "TIFF":
        return _decode_tiff(image, size)
    image.load()
    return _described(image, size, _exif_of(image))


def _open(data: bytes, *formats: str) -> ImageFile.ImageFile:
    image = Image.open(BytesIO(data), formats=formats)
    check_size(*image.size)
    return image


def _decode_jpeg(data: bytes, size: int) -> Decoded:
    layout = jpeg.layout(data)
    image = _open(data if layout.whole else data + jpeg.END, "JPEG")
    stored = image.size
    scale = max(max(stored) // size, 1)
    image.draft(None, (max(stored[0] // scale, 1), max(stored[1] // scale, 1)))
    image.decodermaxblock = len(data) + len(jpeg.END)
    image.load()
    if not layout.whole and _is_nearly_all_missing(image):
        raise UnreadablePhoto("The file stops near the start of the picture.")
    tags = _exif_of(image)
    return replace(_described(image, max(image.size), tags, layout.picture), size=stored, xmp=layout.xmp)


def _is_nearly_all_missing(image: Image.Image) -> bool:
    lower_part = image.crop((0, min(image.height // 10 + 16, image.height - 1), *image.size))
    return lower_part.convert("L").getextrema() == _MISSING_GREY


def _decode_tiff(image: Image.Image, size: int) -> Decoded:
    tags = _tags(image.getexif())
    image.load()  # which also turns it
    decoded = _described(image, size, tags)
    return replace(decoded, size=turn_size(*image.size, decoded.orientation), turned=decoded.orientation)


def _decode_heif(data: bytes, size: int) -> Decoded:
    """The container's rotation wins. EXIF's counts only where the container is silent."""
    brands = data[8 : int.from_bytes(data[:4])]
    avif = b"avif" in brands or b"avis" in brands
    if not avif:
        _register_heic()
    image = _open(data, "AVIF" if avif else "HEIF")
    container = heif.Container(data)
    image.load()
    tags, asked = _exif_of(image), container.orientation()
    turned = 1 if avif else asked or 1  # libheif turns the picture; libavif does not
    stored = turn_size(*image.size, turned)
    # A converter that turned the pixels and kept the camera's EXIF leaves the camera's size in it.
    already_turned = (tags.get(_Tag.ExifImageHeight), tags.get(_Tag.ExifImageWidth)) == stored != stored[::-1]
    in_exif = None if already_turned else parse_orientation(image.info.get("original_orientation"))
    return replace(
        _described(image, size, tags, container.picture()),
        size=stored,
        orientation=asked or in_exif or 1,
        turned=turned,
        orientation_is_final=asked is not None,
    )


@cache
def _register_heic() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def _described(
    image: Image.Image, size: int, tags: dict[int, Any], coded: list[memoryview] | None = None
) -> Decoded:
    """Without `coded` data, the content is the samples, which every decoder of the format agrees on."""
    packet = image.info.get("xmp") or b""
    return Decoded(
        image=to_srgb(image, max(image.size) // size),
        size=image.size,
        content=coded or [image.tobytes(), bytes(image.getpalette() or [])],
        orientation=parse_orientation(tags.get(_Tag.Orientation)) or 1,
        original_date=str(tags.get(_Tag.DateTimeOriginal, "")),
        digitised_date=str(tags.get(_Tag.DateTimeDigitized, "")),
        xmp=[packet.encode() if isinstance(packet, str) else bytes(packet)] if packet else [],
    )


def _exif_of(image: Image.Image) -> dict[int, Any]:
    """The EXIF block alone: Pillow's `getexif` would take a stale orientation from the XMP too."""
    exif = Image.Exif()
    with suppress(SyntaxError, ValueError, struct.error):
        in_png_text = "".join(image.info.get("Raw profile type exif", "").split("\n")[3:])
        exif.load(image.info.get("exif") or bytes.fromhex(in_png_text))
    return _tags(exif)


def _tags(exif: Image.Exif) -> dict[int, Any]:
    """As many of the tags that matter as can be read. Damaged EXIF does not spoil a picture."""
    tags: dict[int, Any] = {}
    with suppress(Exception):
        tags = {tag: exif[tag] for tag in (_Tag.Orientation, _Tag.DateTimeOriginal) if tag in exif}
        tags = exif.get_ifd(ExifTags.IFD.Exif) | tags
    return tags
