"""Favourites, stars, captions, keywords, hiding and corrected dates: the user's, over what files say."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from photo_tagger.catalog import photos
from photo_tagger.catalog.backup_lists import BackupList, Restoring
from photo_tagger.catalog.database import AMONG, Connection, json_ids, rows
from photo_tagger.catalog.editing.clock import now_after
from photo_tagger.catalog.editing.edits import Edit, Values
from photo_tagger.names import key_of, tidy
from photo_tagger.records.marks import (
    MOST_STARS,
    Badges,
    Mark,
    MarkCounts,
    Marks,
    SelectionDates,
    UserMarks,
    tidy_caption,
)
from photo_tagger.records.photos import DateSource, Precision

_ONE = "photo_id = ? AND field = ? AND key = ?"


def get(db: Connection, photo_id: int) -> Marks:
    """The marks that hold."""
    return of_photos(db, [photo_id]).get(photo_id, Marks())


def of_photos(db: Connection, photo_ids: Iterable[int]) -> dict[int, Marks]:
    """The marks that hold, for those of these photos that have any.

    Many programs write a person's name as a keyword too. That is left out where the person is tagged.
    """
    sql = f"""SELECT photo_id, field, value FROM current_marks c
        WHERE photo_id {AMONG} AND field != 'date' AND NOT (field = 'keyword' AND EXISTS (
            SELECT 1 FROM subjects s CROSS JOIN appearances a ON a.photo_id = c.photo_id AND +a.card_id = s.id
            WHERE s.key = c.key
        ) AND NOT EXISTS (SELECT 1 FROM marks WHERE (photo_id, field, key) = (c.photo_id, c.field, c.key)))
        ORDER BY key"""
    found = defaultdict(list)
    for photo_id, field, value in rows(db, sql, json_ids(photo_ids)):
        found[photo_id].append(Mark(field, value))
    return {photo_id: Marks(**_fields(marks)) for photo_id, marks in found.items()}


def imported(db: Connection, photo_id: int) -> list[Mark]:
    """What the photo's files said when they were last read."""
    return _in_table(db, "imported_marks", photo_id)


def said(db: Connection, photo_id: int) -> UserMarks:
    marks = _in_table(db, "marks", photo_id)
    removed = frozenset(mark.key for mark in marks if mark.field == "keyword" and mark.value is None)
    return UserMarks(**_fields(marks), removed_keywords=removed)


def keywords(db: Connection) -> list[str]:
    """Those of the listed photos, the most used first."""
    sql = """SELECT min(value) FROM current_marks JOIN photos p ON p.id = photo_id
        WHERE field = 'keyword' AND listed GROUP BY key ORDER BY count(*) DESC, key"""
    return [word for (word,) in rows(db, sql)]


def counts(db: Connection) -> MarkCounts:
    sql = """SELECT count(*) FILTER (WHERE field = 'favourite' AND listed),
            count(*) FILTER (WHERE field = 'hidden')
        FROM current_marks JOIN photos p ON p.id = photo_id
        WHERE field IN ('favourite', 'hidden') AND shown AND copy_of IS NULL"""
    return MarkCounts._make(db.execute(sql).fetchone())


def badges(db: Connection, photo_ids: Sequence[int]) -> dict[int, Badges]:
    found = of_photos(db, photo_ids)
    durations = dict(rows(db, f"SELECT id, duration FROM photos WHERE id {AMONG}", json_ids(photo_ids)))
    return {each: Badges(found.get(each, Marks()), durations.get(each)) for each in photo_ids}


def clock_times(db: Connection, photo_ids: Iterable[int]) -> dict[int, datetime]:
    """The local times of those of these photos whose time of day is known."""
    sql = f"SELECT id, taken FROM photos WHERE id {AMONG} AND date_precision = {Precision.SECOND:d}"
    return {photo_id: datetime.fromisoformat(taken) for photo_id, taken in rows(db, sql, json_ids(photo_ids))}


def selection_dates(db: Connection, photo_ids: Sequence[int]) -> SelectionDates:
    found = db.execute(f"SELECT {photos.TIME_COLUMNS} FROM photos WHERE id {AMONG}", (json_ids(photo_ids),))
    dates = list(map(photos.capture_time, found))
    timed = [each.local for each in dates if each and each.precision == Precision.SECOND]
    return SelectionDates(
        dates[0] if len({each and each.isoformat() for each in dates}) == 1 else None,
        min(timed, default=None),
        len(dates) - len(timed),
        sum(each.source == DateSource.USER for each in dates if each),
    )


def put(edit: Edit, photo_id: int, mark: Mark) -> bool:
    """Record what the user says now, and return whether that is news. Clearing what is not set is none."""
    table = "current_marks" if mark.value is None else "marks"
    held = rows(edit.db, f"SELECT value FROM {table} WHERE {_ONE}", photo_id, mark.field, mark.key)
    if (held[0][0] if held else None) == mark.value:
        return False
    _adopt(edit, photo_id, mark, made=None)
    return True


def put_imported(db: Connection, photo_id: int, marks: Iterable[Mark]) -> None:
    """Replace what the photo's files say."""
    new, old = set(marks), set(imported(db, photo_id))
    db.executemany(
        f"DELETE FROM imported_marks WHERE {_ONE}", [(photo_id, m.field, m.key) for m in old - new]
    )
    db.executemany(
        "INSERT INTO imported_marks (photo_id, field, value, key) VALUES (?, ?, ?, ?)",
        [(photo_id, *mark) for mark in new - old],
    )


def any_by_user(db: Connection, photo_id: int) -> bool:
    """Whether the user has marked this photo in any way."""
    return bool(_in_table(db, "marks", photo_id))


def carry_over(edit: Edit, old_id: int, new_id: int) -> None:
    """Copy the user's marks to a copy or an edit of the picture. Of two that disagree, the later holds."""
    sql = "SELECT field, value, key, made FROM marks WHERE photo_id = ?"
    for field, value, key, made in rows(edit.db, sql, old_id):
        _adopt(edit, new_id, Mark(field, value, key), made)


def _adopt(edit: Edit, photo_id: int, mark: Mark, made: float | None) -> None:
    """Record a mark, unless the one in its place is later. One without `made` is made now."""
    held = rows(edit.db, f"SELECT id, made FROM marks WHERE {_ONE}", photo_id, mark.field, mark.key)
    made = now_after(then for _, then in held) if made is None else made
    if not held:
        edit.insert("marks", photo_id=photo_id, **mark._asdict(), made=made)
    elif made > held[0][1]:
        edit.update("marks", held[0][0], value=mark.value, made=made)


def _in_table(db: Connection, table: str, photo_id: int) -> list[Mark]:
    sql = f"SELECT field, value, key FROM {table} WHERE photo_id = ? ORDER BY field, key"
    return list(map(Mark._make, rows(db, sql, photo_id)))


def _fields(marks: list[Mark]) -> dict[str, Any]:
    """As the fields of Marks or UserMarks."""
    fields: dict[str, Any] = {"keywords": ()}
    for field, value, _ in marks:
        match field:
            case "keyword":
                fields["keywords"] += (value,) if value else ()
            case "favourite" | "hidden":
                fields[field] = bool(value)
            case _:
                fields[field] = value or (0 if field == "stars" else "")
    return fields


def _restore(restoring: Restoring, backed_up: list[Values]) -> None:
    for row in backed_up:
        mark = Mark(row["field"], row["value"], row["key"])
        if not _is_sound(mark):
            raise ValueError(row)
        _adopt(restoring.edit, row["photo_id"], mark, float(row["made"]))


def _is_sound(mark: Mark) -> bool:
    match mark:
        case ("keyword", None, str()) | ("favourite" | "hidden" | "stars" | "caption" | "date", None, ""):
            return True
        case ("keyword", str(word), key):
            return bool(word) and word == tidy(word) and key == key_of(word)
        case ("favourite" | "hidden", 1, ""):
            return True
        case ("stars", int(stars), ""):
            return 1 <= stars <= MOST_STARS
        case ("caption", str(caption), ""):
            return bool(caption) and caption == tidy_caption(caption)
        case ("date", str(date), ""):
            start = datetime.fromisoformat(date + "0000-01-01T00:00:00"[Precision(len(date)) :])
            return start.tzinfo is None and start.isoformat().startswith(date)
    return False


BACKUP_LIST = BackupList("marks", "photo_id, field, key, value, made", "marks", _restore)
