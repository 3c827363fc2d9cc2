"""People and pets: their cards, crops and tags."""

from datetime import date
from typing import Literal, NamedTuple

from photo_tagger.geometry import Box
from photo_tagger.track import Track, moment_at, spans

Status = Literal["confirmed", "automatic", "suggested", "unnamed", "ignored"]

LEAST_IMPORTANCE = 0.5  # as of one photo in which they span half of the picture


class Crop(NamedTuple):
    """An appearance, as much as a grid needs."""

    id: int
    photo_id: int
    status: Status
    faceless: bool  # a person whose face is not seen


class Card(NamedTuple):
    """A person or a pet. The id lasts for life: a group keeps it when it is named, and it is never reused."""

    id: int
    name: str | None
    pet: bool
    photos: int
    cover: int | None  # an appearance
    suggested: int = 0
    born: date | None = None
    days: int = 0  # on which they were photographed; all undated photos count as one
    prominence: float = 0.0  # 0 to 1: how much of the picture they span on average, quartered for a back
    is_group: bool = False  # made by recognition and untouched by the user; otherwise it is a subject
    videos: int = 0  # how many of `photos` are videos

    @property
    def importance(self) -> float:
        """Ten photos on ten days count for ten times their prominence, and ten on one day for about three."""
        return (self.days * self.photos) ** 0.5 * self.prominence

    @property
    def is_minor(self) -> bool:
        """Whether this is probably a passer-by, whom a list of people can fold away."""
        return self.is_group and self.importance < LEAST_IMPORTANCE

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """The named come first and the minor last; within each, the most important first."""
        return self.name is None, self.is_minor, -self.importance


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
    time: float | None = None  # in a video, the seconds at which the boxes hold
    track: Track = ()

    @property
    def spans(self) -> list[tuple[float, float]]:
        """The start and end of each stretch of a video in which they are on screen."""
        return spans(self.track)

    @property
    def start(self) -> float | None:
        return self.track[0].start if self.track else None

    @property
    def end(self) -> float | None:
        return self.track[-1].end if self.track else None

    def at(self, time: float) -> "Tag | None":
        """With its boxes at this time in a video; None if it is off screen. One with no track stays."""
        if not self.track:
            return self
        moment = moment_at(self.track, time)
        return self._replace(time=time, face=moment.face, body=moment.body) if moment else None


class Reason(NamedTuple):
    """Why an appearance has its name: the same face, or the same clothes or coat, as another."""

    cue: Literal["face", "body"]
    other: Tag
    seconds_earlier: float | None  # negative if the other was taken later; None if either has no date


class Company(NamedTuple):
    card: int
    name: str | None
    photos: int


class Reach(NamedTuple):
    """What a yes to a question will name, including the crop that is asked about."""

    photos: int
    days: int  # among the dated photos
    years: tuple[int, int] | None  # the first and the last
    others: tuple[Crop, ...]  # a few of the other crops, spread from the oldest to the newest
    videos: int = 0  # how many of `photos` are videos


class Question(NamedTuple):
    """Is this crop that subject? The crop is either a suggestion or a doubtful automatic tag."""

    crop: Crop
    subject: int
    name: str
    reach: Reach
    confidence: float


class MergePreview(NamedTuple):
    """What a merge will do, counted in photos."""

    into: Card  # the card that remains
    joining: int
    together: int  # that show more than one of the cards
    staying: int  # that do not join: rejected earlier, taken before the birth, or showing `into` already


class Division(NamedTuple):
    """A card's crops, divided between two individuals. Each list starts with the one that was picked."""

    staying: list[Crop]  # these keep the card and its name
    leaving: list[Crop]
