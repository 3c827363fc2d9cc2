"""Subjects over time: their permanent ids, their names and former names, and the albums that use those."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from itertools import count

from photo_tagger.catalog import albums
from photo_tagger.catalog.database import Connection, column, rows, value
from photo_tagger.catalog.editing import clock
from photo_tagger.catalog.editing.edits import Edit
from photo_tagger.errors import UserError
from photo_tagger.names import LONGEST_NAME, checked, digest_of, key_of
from photo_tagger.query import substituted


class Removal(StrEnum):
    """What became of a subject who is gone. The value is the verdict on their appearances."""

    FORGOTTEN = "forget"
    HIDDEN = "ignore"


def resolve(db: Connection, uid: str | None, name: str | None) -> int | Removal | None:
    """Whom a file or a backup means: a subject's id, how they were removed, or None for someone new.

    A known uid decides, whatever the name, as names can be swapped or reused. Otherwise the name means
    whoever has it now or, if nobody does, whoever had it last.
    """
    if uid and (known := value(db, "SELECT id FROM subjects WHERE uid = ?", uid) or _last_holder(db, uid)):
        return known
    if not name:
        return None
    holder = value(db, "SELECT id FROM subjects WHERE key = ?", key_of(name))
    return holder or _last_holder(db, digest_of(name))


def is_forgotten(db: Connection, digest: str) -> bool:
    """Whether the last subject to give up the name with this digest has been forgotten."""
    return _last_holder(db, digest) is Removal.FORGOTTEN


def uid_of(db: Connection, subject_id: int | Removal) -> str:
    return value(db, "SELECT uid FROM subjects WHERE id = ?", subject_id)


def has_had_name(db: Connection, subject_id: int, name: str) -> bool:
    """Whether it is the subject's name, one of their former names, or that of someone merged into them."""
    sql = """SELECT 1 FROM subjects WHERE id = ?1 AND key = ?2
        UNION ALL SELECT 1 FROM aliases WHERE subject_id = ?1 AND alias = ?3"""
    return bool(value(db, sql, subject_id, key_of(name), digest_of(name)))


def when_given_up(db: Connection, subject_id: int, name: str) -> float:
    """When the subject last gave up this name, in seconds since 1970, or -1 if never."""
    sql = "SELECT coalesce(max(made), -1) FROM aliases WHERE alias = ? AND subject_id = ?"
    return value(db, sql, digest_of(name), subject_id)


def find_or_add(edit: Edit, name: str, pet: bool) -> int:
    """The subject whom the user means by a name. A detector's name raises UserError."""
    if subject_id := value(edit.db, "SELECT id FROM subjects WHERE key = ?", key_of(name)):
        return subject_id
    check_not_a_detector(edit.db, name)
    return add(edit, name, pet)


def check_not_a_detector(db: Connection, name: str) -> None:
    if value(db, "SELECT 1 FROM detectors WHERE key = ?", key_of(name)):
        raise UserError(f"{checked(name)} is already the name of a detector.")


def add(edit: Edit, name: str | None, pet: bool, uid: str | None = None) -> int:
    """A new subject. `uid` is for one whom a file or a backup brings, and `resolve` does not know."""
    card_id = edit.db.execute("INSERT INTO cards DEFAULT VALUES").lastrowid
    subject_id = edit.insert("subjects", id=card_id, pet=pet, uid=uid)
    if name is not None:
        rename(edit, subject_id, checked(name))
    return subject_id


def rename(edit: Edit, subject_id: int, name: str) -> None:
    """A detector that has the name is renamed too, as a file or a backup cannot be asked for another."""
    old = value(edit.db, "SELECT name FROM subjects WHERE id = ?", subject_id)
    if old and key_of(old) != key_of(name):
        remember(edit, digest_of(old), subject_id)
    for detector_id, kind in rows(edit.db, "SELECT id, kind FROM detectors WHERE key = ?", key_of(name)):
        new = free_name(edit.db, with_suffix(name, kind))
        edit.update("detectors", detector_id, name=new, key=key_of(new))
        rename_in_albums(edit, {name: new})
    edit.update("subjects", subject_id, name=name, key=key_of(name))


def follow_rename(edit: Edit, subject_id: int, name: str, removed: Collection[str]) -> None:
    """Take a file's name for a subject, if the file shows that it replaced the name that they have here.

    A new library may have read an old copy first. Names that the user has had a hand in are left alone.
    """
    present = value(edit.db, "SELECT name FROM subjects WHERE id = ?", subject_id)
    if present and digest_of(present) in removed and resolve(edit.db, None, name) is None:
        sql = """SELECT 1 FROM decisions WHERE subject_id = ?1 AND NOT imported
            UNION ALL SELECT 1 FROM aliases WHERE subject_id = ?1"""
        if not value(edit.db, sql, subject_id):
            edit.update("subjects", subject_id, name=name, key=key_of(name))


def with_suffix(name: str, suffix: object) -> str:
    """Such as `Rex (breed)`, to tell two with one name apart."""
    return f"{name[: LONGEST_NAME - len(f' ({suffix})')]} ({suffix})"


def free_name(db: Connection, name: str) -> str:
    """The name or, if a subject has it, the first of `name (2)`, `name (3)`... that none has."""
    names = (name if number == 1 else with_suffix(name, number) for number in count(1))
    return next(each for each in names if not value(db, "SELECT 1 FROM subjects WHERE key = ?", key_of(each)))


def retire(edit: Edit, subject_id: int, successor: int | Removal, made: float | None = None) -> None:
    """Delete a subject who has no decisions left. All that they were known by now leads to `successor`."""
    uid, name = edit.db.execute("SELECT uid, name FROM subjects WHERE id = ?", (subject_id,)).fetchone()
    for alias_id in column(edit.db, "SELECT id FROM aliases WHERE subject_id = ?", subject_id):
        edit.update("aliases", alias_id, **_leading_to(successor))
    remember(edit, uid, successor, made)
    if name:
        remember(edit, digest_of(name), successor, made)
    edit.delete("subjects", [subject_id])


def remember(edit: Edit, alias: str, holder: int | Removal, made: float | None = None) -> None:
    """Record that a uid or a name's digest leads to someone, as of now or of a time given by a backup."""
    known = edit.db.execute(
        "SELECT 1 FROM aliases WHERE alias = ? AND coalesce(subject_id, removal) = ? AND made > ? - 0.001",
        (alias, holder, made),
    )
    if not known.fetchone():
        edit.insert("aliases", alias=alias, made=clock.now() if made is None else made, **_leading_to(holder))


@contextmanager
def updating_albums(edit: Edit) -> Iterator[None]:
    """Make the saved albums follow every rename, merge and forgetting in the block."""
    sql = "SELECT name, uid FROM subjects WHERE name IS NOT NULL"
    before = set(rows(edit.db, sql))
    yield
    changed = {name: resolve(edit.db, uid, None) for name, uid in before - set(rows(edit.db, sql))}
    rename_in_albums(edit, names_now(edit.db, changed))


def names_now(db: Connection, holders: Mapping[str, int | Removal | None]) -> dict[str, str | None]:
    """What to search for in place of each name: its holder's name now, or None if they are forgotten."""
    sql = "SELECT name FROM subjects WHERE id = ?"
    return {
        name: None if holder is Removal.FORGOTTEN else value(db, sql, holder) or name
        for name, holder in holders.items()
    }


def rename_in_albums(edit: Edit, names: Mapping[str, str | None]) -> None:
    for album_id, title, query in rows(edit.db, "SELECT id, name, query FROM albums") if names else ():
        if album := album_with_names(edit.db, title, query, names):
            sql = "SELECT 1 FROM albums WHERE key = ? AND id != ?"
            if value(edit.db, sql, album["key"], album_id):
                title = with_suffix(album["name"], album_id)
                album |= {"name": title, "key": key_of(title)}
            edit.update("albums", album_id, **album)
        else:
            albums.delete(edit, album_id)


def album_with_names(
    db: Connection, title: str, query: str, names: Mapping[str, str | None]
) -> dict[str, str] | None:
    """An album's columns once these names are replaced, or None if it was only about the forgotten.

    If it searched for someone forgotten, their name is blanked in its title too.
    """
    if (new_query := substituted(query, names)) is None:
        return None
    for name in (name for name, new in names.items() if new is None):
        if substituted(query, {name: None}) != query:
            title = _without_name(db, title, name)
    return {"name": title, "key": key_of(title), "query": new_query}


def _without_name(db: Connection, title: str, name: str) -> str:
    words = re.findall(r"\w+", key_of(name))

    def is_part_of_name(word: str) -> bool:
        return key_of(word) in words or resolve(db, None, word) is Removal.FORGOTTEN

    if not name.isascii():  # some scripts put no spaces between words
        title = title.replace(name, "…")
    return re.sub(r"\w+", lambda word: "…" if is_part_of_name(word[0]) else word[0], title)


def _leading_to(holder: int | Removal) -> dict[str, int | str | None]:
    if isinstance(holder, Removal):
        return {"subject_id": None, "removal": holder.value}
    return {"subject_id": holder, "removal": None}


def _last_holder(db: Connection, alias: str) -> int | Removal | None:
    sql = "SELECT coalesce(subject_id, removal) FROM aliases WHERE alias = ? ORDER BY made DESC, id DESC"
    holder = value(db, sql, alias)
    return Removal(holder) if isinstance(holder, str) else holder
