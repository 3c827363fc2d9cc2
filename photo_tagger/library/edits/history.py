"""Undo and redo. However many rows an edit touches, it is one step."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from photo_tagger.catalog.copy_decisions import repeat_on_copies
from photo_tagger.catalog.database import Catalog
from photo_tagger.catalog.editing import clock, passed_on
from photo_tagger.catalog.editing.edits import Change, Edit, RowChange, replay
from photo_tagger.errors import UserError
from photo_tagger.library.events import Events
from photo_tagger.records.jobs import Topic

# A change to any other table is about people.
_TOPICS_BY_TABLE: dict[str | None, tuple[Topic, ...]] = {
    "photos": ("photos", "pictures", "people", "detectors"),
    **dict.fromkeys(("albums", "album_photos", "album_covers", "album_aliases"), ("albums",)),
    "marks": ("marks",),
    "excluded_folders": ("photos", "people"),
    **dict.fromkeys(
        ("detectors", "detector_aliases", "detector_decisions", "detector_models"), ("detectors",)
    ),
}


class Step(NamedTuple):
    label: str
    changes: Sequence[Change]
    began: float  # in seconds since 1970


class History:
    def __init__(self, catalog: Catalog, events: Events) -> None:
        self._catalog, self._events = catalog, events
        self._done: list[Step] = []
        self._undone: list[Step] = []
        self._open: Edit | None = None  # only the thread that is writing can see it

    @contextmanager
    def step(self, label: str) -> Iterator[Edit]:
        """Make one undoable edit, all or nothing, and announce it. A step inside another joins it."""
        with self._catalog.writing() as db:
            if self._open:
                yield self._open
                return
            edit = self._open = Edit(db)
            began = clock.now()
            try:
                yield edit
            finally:
                self._open = None
            repeat_on_copies(edit)
            edit.finish()
        if edit.changes:
            self._done.append(Step(label, edit.changes, began))
            self._undone.clear()
            self._announce(edit.changes)

    @property
    def undo_label(self) -> str | None:
        return next((step.label for step in reversed(self._done)), None)

    @property
    def redo_label(self) -> str | None:
        return next((step.label for step in reversed(self._undone)), None)

    def undo(self) -> str | None:
        """Take back the last step and return its label, if there is one."""
        return self._reverse(self._done, self._undone)

    def redo(self) -> str | None:
        return self._reverse(self._undone, self._done)

    def _reverse(self, source: list[Step], target: list[Step]) -> str | None:
        if not source:
            return None
        label, changes, began = source[-1]
        with self._catalog.writing() as db:
            if source is self._done:
                changes = [*changes, *passed_on.changes_since(db, changes, began)]
            opposite = [change.inverse() for change in reversed(changes)]
            try:
                replay(db, opposite)
            except UserError:  # later work rests on this step; kept, it would bar the way to the others
                source.pop()
                raise
        source.pop()
        target.append(Step(label, opposite, began))
        self._announce(opposite)
        return label

    def _announce(self, changes: Sequence[Change]) -> None:
        tables = {getattr(change, "table", None) for change in changes}
        topics = {topic for table in tables for topic in _TOPICS_BY_TABLE.get(table, ("people",))}
        if any(map(_is_of_a_date, changes)):
            topics.add("photos")
        self._events.emit(*topics, by_user=True)


def _is_of_a_date(change: Change) -> bool:
    match change:
        case RowChange("marks", _, {"field": "date"}, _) | RowChange("marks", _, _, {"field": "date"}):
            return True
    return False
