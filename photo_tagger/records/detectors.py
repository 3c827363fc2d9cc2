"""Samples, detectors and their finds."""

from typing import Any, Literal, NamedTuple

from photo_tagger.geometry import Box
from photo_tagger.records.people import Status

SampleKind = Literal["person", "pet", "breed", "object"]


class Draft(NamedTuple):
    """A sample that is not registered yet."""

    label: str  # its file's name, or the like
    jpeg: bytes  # upright; empty if it could not be read
    box: Box | None = None
    chosen: bool = False  # the box is the user's, and no proposal replaces it
    others: tuple[Box, ...] = ()  # what else in it might be meant
    flaw: str = ""  # a sentence, if it does not fit or has nothing in it
    reading: Any = None  # for the library's own use


class Proposal(NamedTuple):
    kind: SampleKind
    drafts: list[Draft]


class Find(NamedTuple):
    detector: int
    name: str
    photo_id: int
    box: Box
    score: float  # 0 to 1
    status: Status


class DetectorCard(NamedTuple):
    id: int
    name: str
    kind: str  # "breed" or "object"
    forced_method: str | None
    strictness: float  # the least score of an automatic find
    samples: int
    photos: int
    suggested: int
    unsearched: int  # photos
    reliability: float | None  # 0 to 1; None until it is learnt
    reliable: bool  # if not, it only suggests
    summary: str  # what was chosen and how reliable it looks, in a sentence or two
    description: str | None = None  # of what it finds, if it starts from that rather than from samples
    videos: int = 0  # how many of `photos` are videos
