"""From a file to a photo: its metadata, its fingerprint and its upright sRGB pixels."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from PIL import ExifTags, Image

from photo_tagger.photos import xmp
from photo_tagger.photos.decoders import jpeg
from photo_tagger.photos.decoders.decoding import OpenPicture, open_picture
from photo_tagger.photos.formats import (
    MOST_BYTES,
    RAW,
    TIFF_STARTS,
    UnreadablePhoto,
    check_readable,
    is_video,
    split_name,
    too_many_pixels,
)
from photo_tagger.photos.metadata.cameras import camera_name
from photo_tagger.photos.metadata.dates import capture_time
from photo_tagger.photos.metadata.positions import position_of
from photo_tagger.photos.metadata.sidecars import read_sidecar, sidecars_in
from photo_tagger.photos.metadata.takeout import parse_takeout
from photo_tagger.photos.orientation import compose, inverse, parse_orientation, turn_pixels, turn_size
from photo_tagger.records.photos import Metadata
from photo_tagger.track import POSTER_TIME

_OTHER_RAW_STARTS = (b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"II\x1a\0", b"FUJIFILM", b"\0MRM", b"FOVb")
_HEADER_BYTES = 256 * 1024  # enough for the metadata of most JPEGs


@dataclass(frozen=True)
class Photo:
    fingerprint: str  # of the picture and its orientation; other metadata and the file's name play no part
    metadata: Metadata
    pixels: np.ndarray  # upright sRGB, uint8 (height, width, 3); may be read-only
    xmp: tuple[bytes, ...] = ()  # the packets embedded in the file
    # The photo at another size, where that needs no second decoding. It is turned as its file says.
    at_size: Callable[[int], "Photo"] | None = field(default=None, compare=False)


def read_photo(path: Path | str, size: int, time: float = POSTER_TIME) -> Photo:
    """Decode a file once, at the cheapest scale whose longer side is at least `size` pixels.

    The picture is never enlarged. Raises UnreadablePhoto, whose cause is an OSError if the disk is at fault.
    A video gives its frame at `time`.
    """
    path = Path(path)
    picture = _open_frame(path, time) if is_video(path) else _open(_contents(path), path.name)
    return _photo(picture, _metadata(picture, path), size)


def read_draft(path: Path | str, size: int) -> Photo:
    """As `read_photo`, but a HEIC's pixels are those of its thumbnail, which may be smaller than `size`."""
    path = Path(path)
    picture = _open(_contents(path), path.name)
    quick = replace(picture, decode=picture.draft or picture.decode, keeps_pixels=False)
    return _photo(quick, _metadata(picture, path), size)


def read_bytes(data: bytes, size: int) -> Photo:
    """As `read_photo`, for a picture that has no file."""
    picture = _open(data, "")
    return _photo(picture, _metadata(picture, None), size)


def read_metadata(path: Path | str, *, with_sidecars: bool = True) -> Metadata:
    """The same metadata as `read_photo` gives, without decoding any pixels."""
    path = Path(path)
    if is_video(path):
        return _metadata(_open_frame(path, 0), path, with_sidecars)
    data = _contents(path, _HEADER_BYTES)
    return _metadata(
        _open(data if jpeg.has_whole_header(data) else _contents(path), path.name), path, with_sidecars
    )


def _contents(path: Path, length: int = -1) -> bytes:
    try:
        if check_readable(path).st_size > MOST_BYTES:
            raise UnreadablePhoto(f"The file is larger than the limit of {MOST_BYTES // 10**9} GB.")
        with path.open("rb") as stream:
            return stream.read(length)
    except OSError as error:
        raise UnreadablePhoto(f"The file cannot be read: {error.strerror}.") from error


def _open(data: bytes, name: str) -> OpenPicture:
    if not data:
        raise UnreadablePhoto("The file is empty.")
    with _explaining_errors():
        if _is_raw(data, named_raw=split_name(name)[1] in RAW):
            from photo_tagger.photos.decoders.raw import open_raw  # slow to import

            return open_raw(data)
        return open_picture(data)


def _open_frame(path: Path, time: float) -> OpenPicture:
    from photo_tagger.photos.video.poster import open_frame  # slow to import

    with _explaining_errors():
        return open_frame(path, time)


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
    except (UnreadablePhoto, ImportError):  # a decoder that cannot load is no fault of the file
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
    if not data.startswith(TIFF_STARTS):
        return data.startswith(_OTHER_RAW_STARTS) or data[4:12] == b"ftypcrx "
    if data[8:10] == b"CR":
        return True
    tags, known = Image.Exif(), ExifTags.Base
    tags.load_from_fp(BytesIO(data))
    return known.DNGVersion in tags or (known.SubIFDs in tags and tags.get(known.NewSubfileType) == 1)


def _metadata(picture: OpenPicture, path: Path | None, with_sidecars: bool = True) -> Metadata:
    orientation, packets, takeout = picture.orientation, [], None
    if path and with_sidecars:
        sidecars = sidecars_in(path.parent)
        packets = _parsed(map(read_sidecar, sidecars.xmp(path.name)))
        takeout = parse_takeout(read_sidecar(sidecars.takeout(path.name)))
        own = xmp.parse_xmp(read_sidecar(sidecars.own_xmp(path.name)))
        if own is not None and not picture.orientation_is_final:
            orientation = parse_orientation(xmp.text(own, "tiff:Orientation")) or orientation
    exif, embedded = picture.exif, _parsed(picture.xmp)
    return Metadata(
        *turn_size(*picture.size, orientation),
        orientation,
        capture_time(exif, embedded, packets, takeout, path.name if path else ""),
        duration=picture.duration,
        position=position_of(exif, embedded, packets, takeout),
        camera=camera_name(exif.get("Make", ""), exif.get("Model", "")),
    )


def _parsed(packets: Iterable[bytes]) -> list[Element]:
    return [packet for packet in map(xmp.parse_xmp, packets) if packet is not None]


def _photo(picture: OpenPicture, metadata: Metadata, size: int) -> Photo:
    with _explaining_errors():
        decoded = picture.decode(size)
    pixels = turn_pixels(np.asarray(decoded.image), compose(inverse(decoded.turned), metadata.orientation))
    digest = hashlib.sha256(f"{metadata.width}x{metadata.height}/{metadata.orientation}".encode())
    for part in decoded.content:
        digest.update(part)
    at_size = partial(_photo, picture, metadata) if picture.keeps_pixels else None
    return Photo(digest.hexdigest()[:32], metadata, pixels, tuple(picture.xmp), at_size)
