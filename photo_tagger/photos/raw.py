"""Camera RAW files, by their embedded preview where it is large enough, and else developed by LibRaw."""

from contextlib import suppress
from dataclasses import replace
from io import BytesIO

import exiv2
import rawpy
from PIL import Image

from photo_tagger.photos.colour import to_srgb
from photo_tagger.photos.decoded import Decoded
from photo_tagger.photos.decoding import decode
from photo_tagger.photos.formats import check_size

_LEAST_PREVIEW = 1000  # pixels on the longer side
_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)

exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
exiv2.XmpParser.initialize()  # not thread-safe, so it cannot be left to the first file read


def decode_raw(data: bytes, size: int) -> Decoded:
    try:
        raw = rawpy.imread(BytesIO(data))
    except rawpy.LibRawFileUnsupportedError:  # misnamed, or an unknown camera's with a thumbnail
        return decode(data, size)
    with raw:
        sizes = raw.sizes
        check_size(sizes.width, sizes.height)
        decoded = _preview(raw, size)
        if not decoded or max(decoded.size) < _LEAST_PREVIEW:
            try:
                decoded = _developed(raw, size)
            except rawpy.LibRawError:  # a compression that LibRaw lacks: a small preview beats none
                if not decoded:
                    raise
    aspect = sizes.pixel_aspect
    stored = round(sizes.width * max(aspect, 1)), round(sizes.height / min(aspect, 1))
    orientation = _ORIENTATION_OF_FLIP[sizes.flip % 8]
    stands_upright = (decoded.size[0] > decoded.size[1]) != (stored[0] > stored[1]) and orientation > 4
    decoded = replace(
        decoded, size=stored, orientation=orientation, turned=orientation if stands_upright else 1
    )
    return _with_metadata(decoded, data)


def _preview(raw: rawpy.RawPy, size: int) -> Decoded | None:
    with suppress(rawpy.LibRawError, OSError):
        thumb = raw.extract_thumb()
        if thumb.format == rawpy.ThumbFormat.JPEG:
            return decode(bytes(thumb.data), size)
    return None


def _developed(raw: rawpy.RawPy, size: int) -> Decoded:
    samples = raw.raw_image.tobytes()
    halved = max(raw.sizes.width, raw.sizes.height) >= 2 * size
    image = Image.fromarray(raw.postprocess(half_size=halved, use_camera_wb=True, user_flip=0))
    return Decoded(to_srgb(image, max(image.size) // size), image.size, [samples], orientation=1)


def _with_metadata(decoded: Decoded, data: bytes) -> Decoded:
    try:
        file = exiv2.ImageFactory.open(data)
        file.readMetadata()
    except exiv2.Exiv2Error:  # LibRaw knows more cameras than Exiv2
        return decoded
    dates = {tag.tagName(): tag.toString() for tag in file.exifData() if tag.tagName().startswith("DateTime")}
    return replace(
        decoded,
        original_date=dates.get("DateTimeOriginal") or dates.get("DateTime", ""),
        digitised_date=dates.get("DateTimeDigitized", ""),
        xmp=[file.xmpPacket().encode(errors="surrogateescape")],
    )
