"""From a file to a photo: upright sRGB pixels, a date and a fingerprint."""

import hashlib
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from io import BytesIO
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from PIL import ExifTags, Image

from photo_tagger.photos import jpeg, xmp
from photo_tagger.photos.dates import date_taken
from photo_tagger.photos.decoded import Decoded
from photo_tagger.photos.decoding import decode
from photo_tagger.photos.formats import MOST_BYTES, RAW, UnreadablePhoto, split_name, too_many_pixels
from photo_tagger.photos.orientation import compose, inverse, parse_orientation, turn_pixels, turn_size
from photo_tagger.photos.sidecars import read_sidecar, sidecars_in

__all__ = ["Photo", "UnreadablePhoto", "read_bytes", "read_photo"]

_TIFF_STARTS = (b"II*\0", b"MM\0*")
_OTHER_RAW_STARTS = (b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"II\x1a\0", b"FUJIFILM", b"\0MRM", b"FOVb")


@dataclass(frozen=True)
class Photo:
    fingerprint: str  # of the picture and its orientation; other metadata and the file's name play no part
    width: int  # of the upright original
    height: int
    orientation: int  # from the stored pixels to these
    taken: datetime | None
    pixels: np.ndarray  # upright sRGB, uint8 (height, width, 3); may be read-only
    xmp: tuple[bytes, ...] = ()  # the packets embedded in the file


def read_photo(path: Path | str, size: int) -> Photo:
    """Decode once, at the cheapest scale whose longer side is at least `size`, and never enlarged."""
    path = Path(path)
    decoded = _decode_any(_contents(path), size, named_raw=split_name(path.name)[1] in RAW)
    sidecars = sidecars_in(path.parent)
    packets = _parsed(map(read_sidecar, sidecars.xmp(path.name)))
    # Not a shared sidecar: that tells how to turn a RAW file, whose JPEG may be upright already.
    own = xmp.parse_xmp(read_sidecar(sidecars.own_xmp(path.name)))
    asked = None if own is None else parse_orientation(xmp.text(own, "tiff:Orientation"))
    orientation = asked if asked and not decoded.orientation_is_final else decoded.orientation
    return _photo(decoded, orientation, packets, read_sidecar(sidecars.takeout(path.name)), path.name)


def read_bytes(data: bytes, size: int) -> Photo:
    """As `read_photo`, for a picture that has no file."""
    decoded = _decode_any(data, size, named_raw=False)
    return _photo(decoded, decoded.orientation, [], b"", "")


def _contents(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadablePhoto("This is not a file.")
        if status.st_size > MOST_BYTES:
            raise UnreadablePhoto(f"The file is larger than the limit of {MOST_BYTES // 10**9} GB.")
        return path.read_bytes()
    except OSError as error:
        raise UnreadablePhoto(f"The file cannot be read: {error.strerror}.") from error


def _decode_any(data: bytes, size: int, named_raw: bool) -> Decoded:
    if not data:
        raise UnreadablePhoto("The file is empty.")
    try:
        if _is_raw(data, named_raw):
            from photo_tagger.photos.raw import decode_raw

            return decode_raw(data, size)
        return decode(data, size)
    except UnreadablePhoto:
        raise
    except Image.DecompressionBombError as error:
        raise too_many_pixels() from error
    except MemoryError as error:
        raise UnreadablePhoto("There is not enough memory to open the picture.") from error
    except Exception as error:  # on damaged data, decoders raise errors of every kind
        raise UnreadablePhoto("The file is damaged, or is not a picture in a known format.") from error


def _is_raw(data: bytes, named_raw: bool) -> bool:
    """Most RAW files are TIFF files whose first picture is a thumbnail."""
    if named_raw:
        return not data.startswith(jpeg.START)
    if not data.startswith(_TIFF_STARTS):
        return data.startswith(_OTHER_RAW_STARTS) or data[4:12] == b"ftypcrx "
    if data[8:10] == b"CR":
        return True
    tags, known = Image.Exif(), ExifTags.Base
    tags.load_from_fp(BytesIO(data))
    return known.DNGVersion in tags or (known.SubIFDs in tags and tags.get(known.NewSubfileType) == 1)


def _parsed(packets: Iterable[bytes]) -> list[Element]:
    return [packet for packet in map(xmp.parse_xmp, packets) if packet is not None]


def _photo(decoded: Decoded, orientation: int, sidecars: list[Element], takeout: bytes, name: str) -> Photo:
    pixels = turn_pixels(np.asarray(decoded.image), compose(inverse(decoded.turned), orientation))
    width, height = turn_size(*decoded.size, orientation)
    digest = hashlib.sha256(f"{width}x{height}/{orientation}".encode())
    for part in decoded.content:
        digest.update(part)
    packets = sidecars + _parsed(decoded.xmp)
    taken = date_taken(decoded.original_date, decoded.digitised_date, packets, takeout, name)
    return Photo(digest.hexdigest()[:32], width, height, orientation, taken, pixels, tuple(decoded.xmp))
