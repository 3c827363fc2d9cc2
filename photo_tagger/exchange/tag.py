"""A name on a photo, as it passes between programs."""

import math
import re
import unicodedata
from typing import NamedTuple

from photo_tagger.geometry import Box

_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


class Tag(NamedTuple):
    name: str
    pet: bool = False
    box: Box | None = None  # upright
    other_frames: tuple[Box, ...] = ()  # where the box would be if its writer had mixed up the frames
    automatic: bool = False  # our own guess, which no user has confirmed


def clean_name(name: str) -> str:
    """The name on one line, in composed form, without what XML cannot hold."""
    return " ".join(_NOT_TEXT.sub(" ", unicodedata.normalize("NFC", name)).split())


def name_key(name: str) -> str:
    """The same for every spelling of one name."""
    return clean_name(name).casefold()


def usable(box: Box) -> Box | None:
    """The part of the box that is in the picture, if any is."""
    return box.clipped() if all(map(math.isfinite, box)) and box.clipped().area > 0 else None
