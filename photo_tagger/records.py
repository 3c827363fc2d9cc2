"""The plain records that the library hands to its front ends."""

from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from photo_tagger.geometry import Box

Status = Literal["confirmed", "automatic", "suggested", "unnamed", "ignored"]
SampleKind = Literal["person", "pet", "breed", "object"]
Stage = Literal[
    "finding",
    "fetching",
    "reading",
    "analysing",
    "describing",
    "grouping",
    "learning",
    "searching",
    "copying",
    "exporting",
]


class Tile(NamedTuple):
    """A photo, as much as a grid needs."""

    id: int
    aspect: float


class Event(NamedTuple):
    start: datetime | None  # None for the undated photos of a folder
    end: datetime | None
    folder: Path | None
    photos: list[Tile]


class Crop(NamedTuple):
    """An appearance, as much as a grid needs."""

    id: int
    photo_id: int
    status: Status
    faceless: bool  # a person whose face is not seen


class Card(NamedTuple):
    """An individual. The id is positive for a subject, and negative for a group that nobody has touched."""

    id: int
    name: str | None
    pet: bool
    photos: int
    cover: int | None  # an appearance
    suggested: int = 0
    born: date | None = None

    @property
    def rank(self) -> tuple[bool, int]:
        """The named come first, and then the most photographed."""
        return self.name is None, -self.photos


class Tag(NamedTuple):
    """An appearance, in full. A suggestion has the suggested name, but is still on its group's card."""

    id: int
    photo_id: int
    kind: str
    face: Box | None
    body: Box | None
    card: int | None
    name: str | None
    status: Status
    confidence: float | None


class Reason(NamedTuple):
    """Why an appearance has its name: the same face, or the same clothes or coat, as another."""

    cue: Literal["face", "body"]
    other: Tag
    seconds_earlier: float | None  # negative if the other was taken later; None if either has no date


class PhotoDetails(NamedTuple):
    id: int
    paths: list[Path]  # the best one first
    online: bool
    width: int
    height: int
    taken: datetime | None
    analysed: bool
    tags: list[Tag]


class Company(NamedTuple):
    card: int
    name: str | None
    photos: int


class Question(NamedTuple):
    """Is this crop that subject? The answer settles its whole group."""

    crop: Crop
    subject: int
    name: str
    settles: int  # photos
    confidence: float


class Album(NamedTuple):
    id: int
    name: str
    query: str


class Folder(NamedTuple):
    path: Path
    online: bool
    photos: int
    missing: int  # files that were here once


class Problem(NamedTuple):
    path: Path
    reason: str
    video: bool


class Outcome(NamedTuple):
    """What an edit did."""

    label: str  # such as "Name Ann", for Undo
    changed: int  # appearances, or whatever else it was about
    card: int | None = None  # where they are now


class Progress(NamedTuple):
    """One step of a long job. A notice is a sentence that the user should see."""

    stage: Stage
    done: int = 0
    total: int = 0  # 0 while unknown; bytes when fetching, else photos
    detail: str = ""
    notice: str = ""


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
