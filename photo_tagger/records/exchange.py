"""Names and marks as they pass between the library and other programs."""

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from photo_tagger.geometry import Box
from photo_tagger.names import digest_of
from photo_tagger.records.marks import Mark, MarkField, Marks, UserMarks

ExportForm = Literal["sidecars", "embedded", "json", "csv"]
NameToKeep = Literal["ours", "theirs", "both"]


# Some kinds of source. The first is `photo.jpg.xmp`, and few programs read the other two.
OWN_SIDECAR, PICASA, TAKEOUT = "sidecar", "Picasa", "Takeout"
IN_THE_FILE = EMBEDDED_XMP, IPTC_AND_EXIF = "XMP", "IPTC and EXIF"

# What one sidecar, or one part of a file, says, by `slot_of`. None is a mark that our export cleared.
SourceMarks = dict[str, Mark | None]


def slot_of(mark: Mark) -> str:
    """What the mark is a value of: its field or, for a keyword, that one word."""
    return f"keyword:{digest_of(mark.key)}" if mark.field == "keyword" else mark.field


def mark_digest(mark: Mark) -> str:
    """Stands for a mark that must be recognised but not kept. It is empty for one that is cleared."""
    text = f"{mark.field}={mark.key or mark.value}"
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] if mark.value else ""


def said_by_slot(said: UserMarks) -> dict[str, Mark]:
    """All that the user has said, with what they cleared."""
    numbers: dict[MarkField, int | None] = {
        "favourite": said.favourite,
        "stars": said.stars,
        "hidden": said.hidden,
    }
    texts: dict[MarkField, str | None] = {"caption": said.caption, "date": said.date}
    marks = [Mark(field, int(number) or None) for field, number in numbers.items() if number is not None]
    marks += [Mark(field, text or None) for field, text in texts.items() if text is not None]
    marks += [
        *map(Mark.keyword, said.keywords),
        *(Mark("keyword", None, key) for key in said.removed_keywords),
    ]
    return {slot_of(mark): mark for mark in marks}


class FileMarks(NamedTuple):
    """All but the names in one file and its sidecars."""

    sources: Mapping[str, SourceMarks] = {}  # by the kind of source, the most reliable first
    albums: Sequence[str] = ()  # those in which Picasa lists the file's name
    folder_albums: Sequence[str] = ()  # Takeout's, which hold whatever is in the folder
    turn: int = 1  # how the user rotated it in another program, as an EXIF orientation


class FileTag(NamedTuple):
    """A name in a photo's metadata."""

    name: str
    pet: bool = False
    box: Box | None = None  # a face, though other programs' pets may be whole animals
    other_frames: tuple[Box, ...] = ()  # where the box would be if its writer had mixed up the frames
    body: Box | None = None  # of someone seen without a face
    automatic: bool = False  # our own guess, which no user has confirmed
    uid: str | None = None  # the subject's permanent id, if we exported the name


class FileTags(NamedTuple):
    """The names and marks in one file and its sidecars."""

    path: Path
    tags: list[FileTag]  # with upright boxes
    removed: Collection[str]  # digests of the names that our exports took out
    exported: bool  # whether we have written to any of them
    origin: str | None  # the fingerprint of the photo that we exported, if this is an edit or a copy of it
    embedded: Collection[str] = ()  # digests of the names that the file itself holds
    marks: FileMarks = FileMarks()
    exported_marks: Collection[str] = ()  # digests of those among them that an export wrote


class MarksPlan(NamedTuple):
    """What the library wants a photo's files to say, apart from names."""

    marks: Marks = Marks()  # those that hold; the keywords include the confirmed finds
    said: UserMarks = UserMarks()  # only the user's word replaces another program's
    cleared: Collection[str] = ()  # the slots that the user emptied, and that the file itself may still fill
    disputed: Collection[str] = ()  # the fields to leave alone until the user has answered
    seen: Collection[str] = ()  # digests of the marks that the library has shown or written


class ExportPlan(NamedTuple):
    """What the library wants a photo's files to say. Names that are not to be written are digests."""

    tags: Sequence[FileTag]
    add_automatic: bool = False  # otherwise an automatic tag is written only where it has been before
    removed: Collection[str] = ()  # the names that the user took off this photo
    forgotten: Collection[str] = ()  # those among them that the user forgot
    rejected: Sequence[tuple[str, Box]] = ()  # those taken off one face, which another face may still have
    imported: Collection[str] = ()  # those that the user has seen in the files, and may have moved
    known: Collection[str] = ()  # those that the library has read or written
    current_uid: Callable[[FileTag], str | None] = lambda tag: tag.uid  # follows merges of subjects
    marks: MarksPlan | None = None  # None leaves them as they are


class NameChanges(NamedTuple):
    """Digests of the names that a packet gained and lost."""

    added: set[str]
    removed: set[str]
    marks_changed: bool = False


class ExportChoices(NamedTuple):
    form: ExportForm
    automatic: bool
    keep_current: bool = False  # write sidecars after every change


class CopyChoices(NamedTuple):
    size: int | None = None  # of the longer side, in pixels; None for the originals
    keep_location: bool = False  # in resized copies


class TagCounts(NamedTuple):
    confirmed: int
    automatic: int


class Disagreement(NamedTuple):
    """A file gives a name, a caption or stars where the user has said otherwise."""

    id: int
    photo_id: int
    appearance_id: int | None  # None if the file's name has no box
    ours: str | None  # None if the user hid the face or rejected the name or cleared the mark
    theirs: str
    path: Path
    field: Literal["name"] | MarkField = "name"
