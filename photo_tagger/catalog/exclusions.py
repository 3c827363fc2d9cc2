"""The subfolders that the user has excluded from the library."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from photo_tagger.catalog import files
from photo_tagger.catalog.backup_lists import BackupList, Restoring
from photo_tagger.catalog.database import Connection, column, rows
from photo_tagger.catalog.editing.clock import now_after
from photo_tagger.catalog.editing.edits import Edit, Values
from photo_tagger.catalog.people import forgetting
from photo_tagger.errors import UserError


class Exclusion(NamedTuple):
    """The user's last word on a folder."""

    excluded: bool
    made: float
    contents: str = ""


@dataclass(frozen=True)
class _ExclusionChange:
    """Excluding drops what was computed from the folder's photos; decisions stay."""

    folder: Path
    before: Exclusion | None
    after: Exclusion | None
    table = "excluded_folders"

    def apply(self, db: Connection) -> None:
        stored = os.fsencode(self.folder)
        db.execute("DELETE FROM exclusions WHERE path = ?", (stored,))
        if self.after:
            db.execute("INSERT INTO exclusions VALUES (?, ?, ?, ?)", (stored, *self.after))
        if self.after and self.after.excluded:
            if root := root_within(db, self.folder):
                raise UserError(f"{root} was added to the library itself, so remove it instead.")
            if files.stamps(db, self.folder):
                forgetting.note_traces(db, in_backups=False)
            files.remove_folder(db, self.folder)

    def inverse(self) -> "_ExclusionChange":
        return _ExclusionChange(self.folder, self.after, self.before)


def get(db: Connection, folder: Path) -> Exclusion | None:
    sql = "SELECT excluded, made, contents FROM exclusions WHERE path = ?"
    return next(map(Exclusion._make, rows(db, sql, os.fsencode(folder))), None)


def put(edit: Edit, folder: Path, *, excluded: bool, contents: str = "", made: float | None = None) -> None:
    """Without `made`, it is said now."""
    before = get(edit.db, folder)
    made = now_after([before and before.made]) if made is None else made
    edit.apply(_ExclusionChange(folder, before, Exclusion(excluded, made, contents)))


def folders(db: Connection) -> list[Path]:
    return [files.as_path(path) for path in column(db, "SELECT path FROM excluded_folders")]


def check_not_excluded(db: Connection, folder: Path) -> None:
    if excluded := next(filter(folder.is_relative_to, folders(db)), None):
        raise UserError(f"{excluded} is excluded from the library. Include it again first.")


def root_within(db: Connection, folder: Path) -> Path | None:
    return next((root for root in files.roots(db) if root.is_relative_to(folder)), None)


def _restore(restoring: Restoring, backed_up: list[Values]) -> None:
    """The later word holds."""
    edit = restoring.edit
    for row in backed_up:
        folder, made = files.as_path(bytes.fromhex(row["path"])), float(row["made"])
        here = get(edit.db, folder)
        if folder.is_absolute() and not root_within(edit.db, folder) and (not here or made > here.made):
            put(edit, folder, excluded=bool(row["excluded"]), contents=str(row["contents"]), made=made)


BACKUP_LIST = BackupList(
    "exclusions",
    "path, excluded, made, contents",
    "(SELECT hex(path) AS path, excluded, made, contents FROM exclusions)",
    _restore,
)
