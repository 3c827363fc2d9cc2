"""A name on a photo, as it passes between programs."""

import hashlib
import math
from typing import NamedTuple

from photo_tagger.geometry import Box
from photo_tagger.names import key_of
from photo_tagger.photos.orientation import turn_box


class Tag(NamedTuple):
    name: str
    pet: bool = False
    box: Box | None = None  # upright; a face, though other programs' pets may be whole animals
    other_frames: tuple[Box, ...] = ()  # where the box would be if its writer had mixed up the frames
    body: Box | None = None  # of someone seen without a face
    automatic: bool = False  # our own guess, which no user has confirmed

    def turned(self, orientation: int) -> "Tag":
        box, body = (each and turn_box(each, orientation) for each in (self.box, self.body))
        return self._replace(box=box, body=body)


def digest(name: str) -> str:
    """Stands for a name where it must be recognised but should not be kept, as when it was removed."""
    return hashlib.sha256(key_of(name).encode()).hexdigest()[:16]


def usable(box: Box) -> Box | None:
    """The part of the box that is in the picture, if any is."""
    return box.clipped() if all(map(math.isfinite, box)) and box.clipped().area > 0 else None
