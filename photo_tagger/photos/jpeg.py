"""A JPEG file's segments: which of them are the picture, and which are XMP."""

import re
from typing import NamedTuple

START = b"\xff\xd8\xff"
END = b"\xff\xd9"

_MARKER = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])")  # those followed by a length
_END = re.compile(END)
_SCAN, _APP0, _APP1 = 0xDA, 0xE0, 0xE1
_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_EXTENDED_XMP_HEADER = len(_EXTENDED_XMP) + 40  # a digest, the whole length and this part's offset


class Layout(NamedTuple):
    picture: list[memoryview]  # tables and scans, without metadata or what trails (a video, a second view)
    xmp: list[bytes]
    whole: bool  # False if the file stops before the picture does


def layout(data: bytes) -> Layout:
    view, position = memoryview(data), 2
    picture, xmp, extended = [], [], b""
    while (found := _MARKER.search(data, position)) and (marker := found[1][0]) != _SCAN:
        start = found.end() + 2
        position = found.end() + int.from_bytes(view[found.end() : start])
        if marker < _APP0:
            picture.append(view[start:position])
        elif marker == _APP1 and data.startswith(_XMP, start):
            xmp.append(data[start + len(_XMP) : position])
        elif marker == _APP1 and data.startswith(_EXTENDED_XMP, start):
            extended += data[start + _EXTENDED_XMP_HEADER : position]
    scans = found.start() if found else len(data)
    end = _END.search(data, scans)
    picture.append(view[scans : end.start() if end else None])
    return Layout(picture, [*xmp, extended] if extended else xmp, whole=end is not None)
