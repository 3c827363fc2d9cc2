"""A JPEG file's segments: which of them are the picture, and which are XMP."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

START = b"\xff\xd8\xff"
END = b"\xff\xd9"

_MARKER = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])")  # those followed by a length
_SCAN, _APP0, _APP1, _APP2 = 0xDA, 0xE0, 0xE1, 0xE2
_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_EXTENDED_XMP_HEADER = len(_EXTENDED_XMP) + 40  # a digest, the whole length and this part's offset
MOST_XMP_BYTES = 0xFFFF - 2 - len(_XMP)


class _Segment(NamedTuple):
    marker: int
    start: int  # of its contents, which follow four bytes of marker and length
    end: int


class Layout(NamedTuple):
    picture: list[memoryview]  # tables and scans, without metadata or what trails (a video, a second view)
    xmp: list[bytes]
    whole: bool  # False if the file stops before the picture does


def layout(data: bytes) -> Layout:
    view, scans = memoryview(data), len(data)
    picture, xmp, extended = [], [], b""
    for marker, start, end in _segments(data):
        if marker == _SCAN:
            scans = start - 4
        elif marker < _APP0:
            picture.append(view[start:end])
        elif marker == _APP1 and data.startswith(_XMP, start):
            xmp.append(data[start + len(_XMP) : end])
        elif marker == _APP1 and data.startswith(_EXTENDED_XMP, start):
            extended += data[start + _EXTENDED_XMP_HEADER : end]
    last = _find_end(view, scans)
    picture.append(view[scans:last])
    return Layout(picture, [*xmp, extended] if extended else xmp, whole=last is not None)


def has_whole_header(start: bytes) -> bool:
    """Whether these first bytes of a file are a JPEG's, and include all of its metadata."""
    return start.startswith(START) and any(
        segment.marker == _SCAN and segment.end < len(start) for segment in _segments(start)
    )


def with_xmp(data: bytes, packet: bytes) -> bytes:
    """The file with this packet in place of its own, and every other byte as it was."""
    segments, rewritten = list(_segments(data)), bytearray(data)
    packets = (each for each in segments if each.marker == _APP1 and data.startswith(_XMP, each.start))
    old = next(packets, None)
    place = next(each for each in segments if each == old or each.marker not in (_APP0, _APP1)).start - 4
    if old:
        # An index of further pictures (MPF) counts bytes from itself, so what follows it must not move.
        indexed = any(
            each.marker == _APP2 and data.startswith(b"MPF\0", each.start) and each.start < old.start
            for each in segments
        )
        filler = b"\xff\xef" + data[old.start - 2 : old.start] + bytes(old.end - old.start)
        rewritten[old.start - 4 : old.end] = filler if indexed else b""
    rewritten[place:place] = b"\xff\xe1" + (2 + len(_XMP) + len(packet)).to_bytes(2) + _XMP + packet
    return bytes(rewritten)


def _find_end(data: memoryview, start: int) -> int | None:
    """The first end marker. Markers' first bytes are rare, and NumPy finds them sooner than a search does."""
    values = np.frombuffer(data, np.uint8)[start:]
    markers = np.flatnonzero(values[:-1] == END[0])
    return next((start + int(each) for each in markers[values[markers + 1] == END[1]]), None)


def _segments(data: bytes) -> Iterator[_Segment]:
    """Up to the header of the first scan."""
    end, marker = 2, None
    while marker != _SCAN and (found := _MARKER.search(data, end)):
        marker, start = found[1][0], found.end() + 2
        end = found.end() + int.from_bytes(data[found.end() : start])
        yield _Segment(marker, start, end)
