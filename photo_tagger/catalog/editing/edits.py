"""Changes that the user makes to the catalogue, recorded row by row so that they can be undone."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

from photo_tagger.catalog import stages
from photo_tagger.catalog.database import AMONG, Connection, json_ids
from photo_tagger.catalog.editing import match_decisions
from photo_tagger.errors import UserError

Values = dict[str, Any]

# An undo never overwrites what another program has put in these.
GUARDED_COLUMNS = ("verdict", "subject_id", "name", "group_id", "value")
CHANGED_SINCE = "That step cannot be reversed, as the library has changed since."


class Change(Protocol):
    def apply(self, db: Connection) -> None: ...

    def inverse(self) -> "Change": ...


@dataclass(frozen=True)
class RowChange:
    table: str
    rowid: int
    before: Values | None
    after: Values | None

    def apply(self, db: Connection) -> None:
        if self.after is None:
            db.execute(f"DELETE FROM {self.table} WHERE rowid = ?", (self.rowid,))
        elif self.before is None:
            insert(db, self.table, self.after)
        else:
            changed = {name: new for name, new in self.after.items() if new != self.before[name]}
            settings = ", ".join(f"{name} = ?" for name in changed)
            db.execute(f"UPDATE {self.table} SET {settings} WHERE rowid = ?", (*changed.values(), self.rowid))

    def inverse(self) -> "RowChange":
        return RowChange(self.table, self.rowid, self.after, self.before)


@dataclass(frozen=True)
class Renaming:
    """Moves undecided appearances between cards at once, ahead of recognition's own answer."""

    ids: list[int]
    before: int | None
    after: int | None

    def apply(self, db: Connection) -> None:
        status = "unnamed" if self.after is None else "automatic"
        db.execute(
            f"UPDATE appearances SET subject_id = ?, status = ? WHERE id {AMONG} AND NOT decided",
            (self.after, status, json_ids(self.ids)),
        )

    def inverse(self) -> "Renaming":
        return Renaming(self.ids, self.after, self.before)


@dataclass
class Edit:
    """Changes made in one transaction. Its tables must have an INTEGER PRIMARY KEY."""

    db: Connection
    changes: list[Change] = field(default_factory=list)

    def insert(self, table: str, **values: Any) -> int:
        rowid = insert(self.db, table, values)
        self.changes.append(RowChange(table, rowid, None, _row(self.db, table, rowid)))
        return rowid

    def update(self, table: str, rowid: int, **values: Any) -> None:
        before = _row(self.db, table, rowid)
        if before and before | values != before:
            self.apply(RowChange(table, rowid, before, before | values))

    def delete(self, table: str, rowids: Iterable[int]) -> None:
        for rowid in rowids:
            if before := _row(self.db, table, rowid):
                self.apply(RowChange(table, rowid, before, None))

    def apply(self, change: Change) -> None:
        change.apply(self.db)
        self.changes.append(change)

    def finish(self, *, replayed: bool = False) -> None:
        """Make the appearances agree with the decisions, and queue what changed for recognition."""
        photos, subjects, remembered, new = set(), set(), set(), set()
        for change in self.changes:
            match change:
                case RowChange("subjects", rowid):
                    subjects.add(rowid)
                case RowChange("decisions", rowid, before, after):
                    if not (before or replayed):
                        new.add(rowid)
                    for decision in filter(None, (before, after)):
                        photos.add(decision["photo_id"])
                        subjects.add(decision["subject_id"])
                    stays_forgotten = after and after["verdict"] == "forget"
                    if before and before["verdict"] == "forget" and not stays_forgotten:
                        remembered.add(before["photo_id"])
        stages.invalidate(self.db, remembered, stages.DETECT)
        for photo_id in sorted(photos):
            match_decisions.settle(self.db, photo_id, new=new)
        match_decisions.queue_for_recognition(self.db, "decision", photos)
        match_decisions.queue_for_recognition(self.db, "subject", filter(None, subjects))


def replay(db: Connection, changes: Iterable[Change]) -> None:
    """Apply recorded changes, unless that would overwrite what another program has said since."""
    edit = Edit(db)
    try:
        for change in changes:
            if isinstance(change, RowChange) and _was_overruled(db, change):
                raise UserError(CHANGED_SINCE)
            edit.apply(change)
    except sqlite3.IntegrityError as error:
        raise UserError(CHANGED_SINCE) from error
    edit.finish(replayed=True)


def _was_overruled(db: Connection, change: RowChange) -> bool:
    now, then = _row(db, change.table, change.rowid), change.before
    return bool(now and then and any(now.get(name) != then.get(name) for name in GUARDED_COLUMNS))


def _row(db: Connection, table: str, rowid: int) -> Values | None:
    row = db.execute(f"SELECT * FROM {table} WHERE rowid = ?", (rowid,)).fetchone()
    return row and dict(row)


def insert(db: Connection, table: str, values: Values) -> int:
    marks = ", ".join("?" * len(values))
    cursor = db.execute(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", tuple(values.values()))
    assert cursor.lastrowid is not None
    return cursor.lastrowid
