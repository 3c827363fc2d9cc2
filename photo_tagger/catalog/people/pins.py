"""The people and pets who are pinned to the top of their page."""

from photo_tagger.catalog.backup_lists import BackupList, Restoring
from photo_tagger.catalog.database import Connection, column, rows
from photo_tagger.catalog.editing.clock import now_after
from photo_tagger.catalog.editing.edits import Edit, Values
from photo_tagger.catalog.people import subjects


def pinned(db: Connection) -> set[int]:
    """The ids of the pinned subjects."""
    return {holder for holder in _holders(db).values() if isinstance(holder, int)}


def set_pinned(edit: Edit, subject_id: int, pin: bool) -> None:
    uids = [uid for uid, holder in _holders(edit.db).items() if holder == subject_id]
    now = now_after(column(edit.db, "SELECT max(made) FROM pins"))
    if pin and not uids:
        _put(edit, subjects.uid_of(edit.db, subject_id), True, now)
    for uid in () if pin else uids:
        _put(edit, uid, False, now)


def _holders(db: Connection) -> dict[str, int | subjects.Removal | None]:
    uids = column(db, "SELECT subject_uid FROM pins WHERE pinned")
    return {uid: subjects.resolve(db, uid, None) for uid in uids}


def _put(edit: Edit, uid: str, pin: bool, made: float) -> None:
    if known := column(edit.db, "SELECT id FROM pins WHERE subject_uid = ?", uid):
        edit.update("pins", known[0], pinned=int(pin), made=made)
    else:
        edit.insert("pins", subject_uid=uid, pinned=int(pin), made=made)


def _restore(restoring: Restoring, pins: list[Values]) -> None:
    made_here = dict(rows(restoring.edit.db, "SELECT subject_uid, made FROM pins"))
    for row in pins:
        if float(row["made"]) > made_here.get(row["subject_uid"], -1):
            _put(restoring.edit, str(row["subject_uid"]), bool(row["pinned"]), float(row["made"]))


BACKUP_LIST = BackupList("pins", "subject_uid, pinned, made", "pins", _restore)
