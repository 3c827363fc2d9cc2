"""Taking in the marks in files, and noting where a file's caption or stars contradict the user's.

Each source is compared with what it said last, so that only what another program changed comes in. A source
that has gone, such as a deleted JSON file, takes nothing with it.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

from photo_tagger.catalog import albums, files, marks, photos
from photo_tagger.catalog.database import Connection
from photo_tagger.catalog.editing.edits import Edit
from photo_tagger.catalog.editing.rotation import Rotation
from photo_tagger.catalog.exchange import exchanged, exchanged_marks, sidecar_states
from photo_tagger.catalog.exchange.exchanged_marks import SourceDigests
from photo_tagger.catalog.people import subjects
from photo_tagger.names import digest_of
from photo_tagger.records.exchange import (
    IN_THE_FILE,
    FileTags,
    SourceMarks,
    mark_digest,
    said_by_slot,
    slot_of,
)
from photo_tagger.records.marks import Mark
from photo_tagger.records.photos import DateSource

ASKED_ABOUT = ("caption", "stars")  # of the fields that the user can set, those with more than two values


def import_marks(db: Connection, photo_id: int, found: FileTags) -> None:
    """Take in one file's marks, after its names. Reading a file again changes nothing."""
    edit, sources = Edit(db), found.marks.sources
    before = exchanged_marks.last_read(db, photo_id, found.path)
    said = said_by_slot(marks.said(db, photo_id))
    imported = {slot_of(mark): mark for mark in marks.imported(db, photo_id)}
    seen = exchanged_marks.seen(db, photo_id)
    names = {*exchanged.names_in(db, photo_id), *found.removed, *(digest_of(tag.name) for tag in found.tags)}
    for slot, old, new in _changes(before or {}, sources):
        if not new:
            if slot in imported and mark_digest(imported[slot]) == old:
                del imported[slot]
            if slot == "date" and _was_redated(db, found.path, said.get(slot), old):
                marks.put(edit, photo_id, Mark("date", None))
            elif slot in said and mark_digest(said[slot]) == old:
                sidecar_states.withdraw(db, photo_id)
        elif new.key and (
            digest_of(new.key) in names or subjects.resolve(db, None, new.key) is subjects.Removal.FORGOTTEN
        ):
            continue
        elif slot in said and mark_digest(said[slot]) == mark_digest(new):
            continue  # if the user takes it back, it must not turn out to be the file's
        elif before is None:
            imported.setdefault(slot, new)
        elif slot in said and mark_digest(new) in seen and mark_digest(new) in found.exported_marks:
            sidecar_states.withdraw(db, photo_id)  # an older export of ours has been put back
        else:
            imported[slot] = new
            if slot in said and mark_digest(said[slot]) == old:  # it had the user's, so its own is the later
                said[slot] = new
                marks.put(edit, photo_id, new)
    marks.put_imported(db, photo_id, imported.values())

    values = [mark for source in sources.values() for slot in ASKED_ABOUT if (mark := source.get(slot))]
    unseen = [mark for mark in values if mark_digest(mark) not in seen]
    disputed = [mark for mark in unseen if said.get(mark.field, mark) != mark]
    exchanged_marks.put_seen(edit, photo_id, (mark_digest(mark) for mark in unseen if mark not in disputed))
    exchanged_marks.put_disputed(db, photo_id, found.path, disputed)
    record_as_read(db, photo_id, found)


def _was_redated(db: Connection, path: Path, said: Mark | None, old_digest: str) -> bool:
    """Whether another program has put its own correction in the place of the user's."""
    theirs = files.capture_time(db, path)
    if not (said and mark_digest(said) == old_digest and theirs and theirs.source == DateSource.CORRECTION):
        return False
    return not theirs.isoformat().startswith(str(said.value))


def pass_over_sidecars(db: Connection, photo_id: int, found: FileTags) -> None:
    """Before a file is first imported: what its sidecars say now is of another picture."""
    sources = found.marks.sources.items()
    digests = {kind: {} if kind in IN_THE_FILE else _digests(source) for kind, source in sources}
    exchanged_marks.put_read(db, photo_id, found.path, digests)
    exchanged_marks.put_seen(Edit(db), photo_id, map(_album_digest, found.marks.albums))


def record_as_read(db: Connection, photo_id: int, found: FileTags) -> None:
    """From now on, what this file says is no news. An export calls this once it has written."""
    digests = {kind: _digests(source) for kind, source in found.marks.sources.items()}
    exchanged_marks.put_read(db, photo_id, found.path, digests)


def import_albums(db: Connection, photo_id: int, found: FileTags) -> None:
    listed_in = found.marks.albums
    passed_over = exchanged_marks.seen(db, photo_id) if listed_in else set()
    for name in (
        *(each for each in listed_in if _album_digest(each) not in passed_over),
        *found.marks.folder_albums,
    ):
        albums.import_into(Edit(db), name, photo_id)


def _album_digest(name: str) -> str:
    return digest_of(f"album={name}")


def import_rotation(db: Connection, photo_id: int, found: FileTags) -> None:
    """Rotate the photo as Picasa shows it, unless it has been rotated here. This turns every box on it."""
    if found.marks.turn != 1 and not photos.is_turned(db, photo_id) and not files.twin_at(db, found.path):
        Rotation(photo_id, found.marks.turn).apply(db)
        exchanged_marks.mark_rotation_imported(db, photo_id)


def _digests(source: SourceMarks) -> dict[str, str]:
    return {slot: mark_digest(mark) if mark else "" for slot, mark in source.items()}


def _changes(
    before: SourceDigests, sources: Mapping[str, SourceMarks]
) -> Iterator[tuple[str, str, Mark | None]]:
    """Each slot that changed, with its old digest and its new mark, from the most reliable source that tells.

    A new source is compared with what the others said, as programs start a sidecar as a copy of those.
    """
    known = {slot: digest for source in reversed(before.values()) for slot, digest in source.items()}
    settled: set[str] = set()
    for kind, source in sources.items():
        old, new = before.get(kind, known), _digests(source)
        for slot in sorted((new.keys() | before.get(kind, {}).keys()) - settled):
            if old.get(slot, "") != new.get(slot, ""):
                settled.add(slot)
                yield slot, old.get(slot, ""), source.get(slot)
        if kind not in before:
            settled |= new.keys()
