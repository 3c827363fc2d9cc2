"""Connections and transactions. The other modules here are functions that take a connection."""

import json
import os
import shutil
import sqlite3
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from photo_tagger.catalog import migrations, word_functions
from photo_tagger.errors import UserError
from photo_tagger.geometry import Box
from photo_tagger.names import format_1_uid

Connection = sqlite3.Connection
Row = sqlite3.Row

LOCK_WAIT_SECONDS = 60
PRAGMAS = (
    "foreign_keys = ON",
    "synchronous = FULL",
    "fullfsync = ON",  # on macOS, a plain fsync leaves the data in the drive's cache
    "secure_delete = ON",
    "cache_size = -24000",
)
AMONG = "IN (SELECT value FROM json_each(?))"  # takes `json_ids(...)`, of any length
NETWORK_FILE_SYSTEMS = (
    "9p afpfs afs ceph cifs davfs glusterfs lustre macfuse nfs nfs4 osxfuse rclone smb3 smbfs sshfs webdav"
)

sqlite3.register_adapter(Box, lambda box: json.dumps([round(float(side), 6) for side in box]))
# Splitting the list is three times as quick as parsing it as JSON.
sqlite3.register_converter("BOX", lambda text: Box._make(map(float, text[1:-1].split(b","))))


class DamagedCatalog(UserError):
    """Takes the library's folder."""

    def __str__(self) -> str:
        return (
            f"The catalogue in {self.args[0]} is damaged; "
            "`photo-tagger restore` sets it aside and restores your tags from a backup."
        )


def json_ids(ids: Iterable[int]) -> str:
    return json.dumps([int(i) for i in ids])


def column(db: Connection, sql: str, *parameters: object) -> list:
    """The first column of every row."""
    return [row[0] for row in db.execute(sql, parameters)]


def rows(db: Connection, sql: str, *parameters: object) -> list[tuple]:
    """As plain tuples, which are twice as quick to make as named rows."""
    cursor = db.cursor()
    cursor.row_factory = None
    return cursor.execute(sql, parameters).fetchall()


def value(db: Connection, sql: str, *parameters: object) -> Any:
    """The first column of the first row, or None."""
    row = db.execute(sql, parameters).fetchone()
    return row and row[0]


def _address(path: Path) -> str:
    """Where its log cannot be made, as on a read-only disk, SQLite only opens a file that is immutable."""
    frozen = not os.access(path.parent, os.W_OK) and not any(
        Path(f"{path}-{log}").exists() for log in ("wal", "journal")
    )
    return f"file:{quote(os.fsencode(path))}{'?immutable=1' if frozen else ''}"


def is_on_network(path: Path) -> bool:
    path = path.resolve()
    if sys.platform == "win32":  # resolving turns a mapped drive into its share
        return path.drive.startswith("\\\\") and not path.drive.endswith(":")
    import psutil

    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    # Of several mounts at one point, the last hides the others.
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest is not None and nearest.fstype.removeprefix("fuse.") in NETWORK_FILE_SYSTEMS.split()


class Catalog:
    """One catalogue file, usable from any thread and by several processes at once."""

    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < (3, 35):  # for RETURNING, and upserts with no target
            raise UserError("Photo Tagger needs a Python that has SQLite 3.35 or later.")
        self.path = path
        self._connections: dict[int, Connection] = {}
        self._writer = threading.RLock()  # threads queue here, which is quicker than SQLite's polling
        try:
            with self._plain_errors():
                self.was_migrated = migrations.bring_up_to_date(self._connection(), path)
                self._choose_journal()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A snapshot, which neither waits for a writer nor holds one up."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All or nothing, and on disk when the outermost block ends. Do not open one while `reading`."""
        with self._writer, self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    def revision(self) -> int:
        """Changes, for one thread, whenever another thread or process has written."""
        with self._plain_errors():
            return value(self._connection(), "PRAGMA data_version")

    def shred(self) -> None:
        """Leave no trace of deleted rows in the write-ahead log. Waits for readers to finish."""
        with self._writer, self._plain_errors():
            if value(self._connection(), "PRAGMA wal_checkpoint(TRUNCATE)"):
                raise UserError(f"Another program is keeping the library in {self.path.parent} locked.")

    def rewrite(self) -> None:
        """Rebuild the file, as SQLite leaves stray copies of a few deleted rows even with `secure_delete`."""
        needed = 2 * self.path.stat().st_size  # a temporary copy, and the log
        if shutil.disk_usage(self.path.parent).free < needed:
            raise UserError(
                f"Clearing the last traces from the catalogue needs {needed / 1e6:,.0f} MB free in "
                f"{self.path.parent}. That will be done as soon as there is room."
            )
        with self._writer, self._plain_errors():
            # Deleted words stay in the full-text index until it is merged.
            self._connection().execute("INSERT INTO photo_words (photo_words) VALUES ('optimize')")
            self._connection().execute("VACUUM")
        self.shred()

    @property
    def has_changed(self) -> bool:
        """Whether this program has written to the catalogue since opening it."""
        return any(db.total_changes for db in list(self._connections.values()))

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _choose_journal(self) -> None:
        """A write-ahead log needs shared memory, which two computers that use one share do not have."""
        db, wants_log = self._connection(), not is_on_network(self.path)
        if (value(db, "PRAGMA journal_mode") == "wal") != wants_log and os.access(self.path.parent, os.W_OK):
            db.execute(f"PRAGMA journal_mode = {'WAL' if wants_log else 'DELETE'}")

    def _connection(self) -> Connection:
        thread = threading.get_ident()
        if thread not in self._connections:
            db = self._connections[thread] = sqlite3.connect(
                _address(self.path),
                uri=True,
                timeout=LOCK_WAIT_SECONDS,
                detect_types=sqlite3.PARSE_DECLTYPES,
                isolation_level=None,
                check_same_thread=False,  # only so that `close` may close them all
            )
            db.row_factory = Row
            db.create_function("format_1_uid", 1, format_1_uid)  # for the migration to format 2
            word_functions.register(db)
            for pragma in PRAGMAS:
                db.execute(f"PRAGMA {pragma}")
        return self._connections[thread]

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._plain_errors():
            db = self._connection()
            if db.in_transaction:
                yield db
                return
            db.execute(begin)
            with db:  # commits, or rolls back
                yield db

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        """Turn the faults that lie outside the program into sentences."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            where = self.path.parent
            match getattr(error, "sqlite_errorcode", 0) & 0xFF:
                case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                    raise DamagedCatalog(where) from error
                case sqlite3.SQLITE_FULL:
                    raise UserError(f"The disk that holds {where} is full, so this was not saved.") from error
                case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
                    raise UserError(f"The library in {where} cannot be written to.") from error
                case sqlite3.SQLITE_IOERR:
                    raise UserError(f"The disk that holds {where} is full or failing.") from error
                case sqlite3.SQLITE_BUSY:
                    raise UserError(f"Another program is keeping the library in {where} locked.") from error
            raise
