"""Creating a catalogue, and migrating one from an earlier format.

`schema/` describes the current format. `upgrades/N.sql` takes the tables and rows from format N - 1 to N.
Indexes, views and triggers hold no data of their own, so a migration drops them and makes them again.
"""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from photo_tagger.errors import UserError

APPLICATION_ID = 0x50546167  # "PTag"
VERSION = 2
SCHEMA, UPGRADES = (Path(__file__).with_name(name) for name in ("schema", "upgrades"))
# The files of the schema, in the order in which they run. One may add indexes and triggers to earlier tables.
TOPICS = "photos people recognition detectors exchange marks places search albums content copies videos"


def bring_up_to_date(db: sqlite3.Connection, path: Path) -> bool:
    """Create the catalogue, or migrate it in one transaction after setting a copy aside. True if migrated."""
    if _version(db, path) == VERSION:
        return False
    if not os.access(path.parent, os.W_OK):
        raise UserError(f"The library in {path.parent} cannot be written to.")
    with FileLock(path.with_suffix(".migrating")):
        found = _version(db, path)  # another process may have done it meanwhile
        if found == VERSION:
            return False
        if found:
            (aside := path.with_stem(f"{path.stem}-version-{found}")).touch(mode=0o600)
            with closing(sqlite3.connect(aside)) as copy:
                db.backup(copy)
        else:
            db.execute("PRAGMA page_size = 16384")  # wastes less than the default on rows of a few kilobytes
        schema = [_read(SCHEMA / f"{topic}.sql") for topic in TOPICS.split()]
        steps = [*(_upgrade(db, found) if found else ()), *schema]
        with db:
            db.executescript(
                f"BEGIN IMMEDIATE; {''.join(steps)} "
                f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};"
            )
    return bool(found)


def _upgrade(db: sqlite3.Connection, found: int) -> list[str]:
    """The indexes are dropped last, as the upgrades need them to be quick."""

    def drop(kind: str) -> list[str]:
        names = db.execute("SELECT name FROM sqlite_schema WHERE type = ? AND sql NOT NULL", (kind,))
        return [f"DROP {kind} IF EXISTS {name};" for (name,) in names]

    upgrades = [_read(UPGRADES / f"{version}.sql") for version in range(found + 1, VERSION + 1)]
    return [*drop("trigger"), *drop("view"), *upgrades, *drop("index")]


def _read(script: Path) -> str:
    return script.read_text(encoding="utf-8") + "\n"


def _version(db: sqlite3.Connection, path: Path) -> int:
    version, application, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise UserError(f"{path} belongs to another program.")
    if version > VERSION:
        raise UserError(f"The library in {path.parent} is from a newer Photo Tagger; update to open it.")
    return int(version)
