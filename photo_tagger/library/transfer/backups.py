"""Backups of all that the user said, and the rescue of a damaged catalogue.

A backup is a ZIP archive of `decisions.json` and the samples, as docs/backups.md describes.
"""

import hashlib
import json
import logging
import shutil
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from photo_tagger.atomic import check_output, replacing
from photo_tagger.catalog import files, settings
from photo_tagger.catalog.backup_lists import Tables
from photo_tagger.catalog.backups import backup
from photo_tagger.catalog.database import Catalog, DamagedCatalog
from photo_tagger.catalog.editing.edits import Edit
from photo_tagger.catalog.people import forgetting
from photo_tagger.errors import UserError
from photo_tagger.library.edits.history import History
from photo_tagger.library.location import BACKUPS, CATALOG_FILE, is_emptied, rolling_backups
from photo_tagger.records.jobs import Outcome

FORMAT, VERSION = "photo-tagger-backup", 2
MOST_MEMBER_BYTES = 500_000_000
SECONDS_BETWEEN_BACKUPS = 10 * 60
LATEST_KEPT, DAYS_KEPT = 5, 14
_DECISIONS = "decisions.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, TypeError, ValueError)

logger = logging.getLogger(__name__)


class DamagedBackup(UserError):
    """The file is not a sound backup."""


class Backups:
    def __init__(self, catalog: Catalog, history: History) -> None:
        self._catalog, self._history, self._folder = catalog, history, catalog.path.parent
        self._lock = FileLock(self._folder / "backups.lock")  # lest a backup under way outlast a forgetting

    def save(self, path: Path) -> None:
        """Raises UserError rather than overwrite anything but a backup."""
        check_output(path, "a backup", _is_backup, self._catalog.path)
        with self._catalog.reading() as db:
            _write(path, backup.dump(db), backup.samples(db))

    def restore(self, path: Path) -> Outcome:
        """Merge a backup in, as one step of history. A scan then finds its photos, wherever they are."""
        with self._history.step(label := "Restore backup") as edit:
            restored = _restore(edit, path)
        self.remove_traces()
        return Outcome(label, restored)

    def all(self) -> list[Path]:
        """The rolling backups, newest first."""
        return rolling_backups(self._folder)

    def roll(self, *, now: bool = False) -> None:
        """Make a rolling backup if one is due. Failing to is no reason to stop the user's work."""
        try:
            self.remove_traces()
        except (UserError, OSError):
            logger.warning("Traces of someone forgotten remain.", exc_info=True)
        try:
            if now or abs(time.time() - self._latest_time()) >= SECONDS_BETWEEN_BACKUPS:
                with self._lock:
                    _roll(self._catalog)
                    _thin_out(self.all())
        except (UserError, OSError):
            logger.warning("No rolling backup was made.", exc_info=True)

    def close(self) -> None:
        """Back up what this program changed, or what one that was killed did."""
        try:
            is_behind = self._catalog.path.stat().st_mtime > self._latest_time() + SECONDS_BETWEEN_BACKUPS
        except OSError:  # the library's drive has gone
            return
        if self._catalog.has_changed or is_behind:
            self.roll(now=True)

    def remove_traces(self) -> None:
        """Finish forgetting someone or removing a folder. It stays due, even after a crash, until done.

        Older backups, catalogues set aside, recognition's averages, and the file and its log all hold traces.
        Raises UserError if any remain, or if the library is left without a backup.
        """
        with self._catalog.reading() as db:
            if not (due := forgetting.traces_due(db)):
                return
        try:
            for aside in self._folder.glob("catalog-version-*.sqlite*"):
                aside.unlink()
            for aside in self._folder.glob("damaged-????-??-??-*"):
                shutil.rmtree(aside)
            with self._lock:
                backed_up = not due.in_backups or self._replace_all()
        except OSError as error:
            where = error.filename or self._folder
            raise UserError(f"Traces of someone forgotten remain in {where}: {error.strerror}.") from error
        with self._catalog.writing() as db:
            forgetting.clear_traces(db, due, only_backups=True)
        from photo_tagger.library.recognition import recognise  # slow to import

        recognise(self._catalog)
        self._catalog.shred()
        self._catalog.rewrite()
        with self._catalog.writing() as db:
            forgetting.clear_traces(db, due)
        if not backed_up:
            raise UserError(
                "They are forgotten, and the old backups are gone, but a new one cannot be written."
            )

    def _replace_all(self) -> bool:
        """Replace the rolling backups with a new one, and say whether it could be written."""
        try:
            new = _roll(self._catalog)
        except (UserError, OSError):
            logger.warning("No backup was made; trying again without the old ones.", exc_info=True)
            new = None
        cut_short = (self._folder / BACKUPS).glob(".photo-tagger-*.tmp")
        for old in {*self.all(), *cut_short} - {new}:
            old.unlink()
        try:
            new or _roll(self._catalog)
        except (UserError, OSError):
            logger.warning("No backup was made.", exc_info=True)
            return False
        return True

    def _latest_time(self) -> float:
        return next((path.stat().st_mtime for path in self.all()), 0)


def is_damaged(folder: Path) -> bool:
    """Reads the whole catalogue."""
    if is_emptied(folder):
        return True
    if not (folder / CATALOG_FILE).exists():
        return False
    try:
        with closing(Catalog(folder / CATALOG_FILE)) as catalog, catalog.reading() as db:
            return not backup.is_sound(db)
    except DamagedCatalog:
        return True


def rescue(folder: Path) -> Path | None:
    """Set a closed library's damaged catalogue aside, and make a new one from the best backup.

    That is what can still be read from the catalogue if its decisions are whole, or else the latest sound
    backup. Returns that backup, or None if the library starts afresh.
    """
    aside, rebuilt = folder / f"damaged-{_now()}", folder / "rebuilt.sqlite"
    try:
        aside.mkdir(mode=0o700)
        for part in folder.glob(f"{CATALOG_FILE}*"):  # copied first, as opening it may fold its log into it
            shutil.copy2(part, aside)
        if not is_emptied(folder):
            _salvage(folder)
        for part in folder.glob(f"{rebuilt.name}*"):  # from a rescue that was cut short
            part.unlink()
        rebuilt.touch(mode=0o600)
        with closing(Catalog(rebuilt)) as catalog:
            best = next((path for path in rolling_backups(folder) if _could_restore(catalog, path)), None)
        for part in folder.glob(f"{CATALOG_FILE}-*"):
            part.unlink()
        rebuilt.replace(folder / CATALOG_FILE)
    except OSError as error:
        raise UserError(f"The damaged catalogue cannot be set aside: {error.strerror}.") from error
    return best


def _salvage(folder: Path) -> None:
    try:
        with closing(Catalog(folder / CATALOG_FILE)) as catalog:
            _roll(catalog)
    except Exception:  # damaged rows can hold anything
        logger.info("The damaged catalogue's decisions cannot be read.", exc_info=True)


def _could_restore(catalog: Catalog, path: Path) -> bool:
    try:
        with catalog.writing() as db:
            _restore(edit := Edit(db), path)
            edit.finish()
    except DamagedBackup:
        logger.warning("%s cannot be restored.", path, exc_info=True)
        return False
    return True


def _restore(edit: Edit, path: Path) -> int:
    """Returns how many decisions the backup holds."""
    with _reading(path) as (tables, sample):
        backup.restore(edit, tables, sample)
        if not files.roots(edit.db):  # a new library also takes up the old one's folders and engine
            for folder in filter(Path.is_dir, (Path(row["path"]) for row in tables["folders"])):
                files.add_folder(edit.db, folder.resolve())
            if {"name": "engine", "value": "builtin"} in tables["settings"]:
                settings.put(edit.db, "engine", "builtin")
        return len(tables["decisions"] + tables["detector_decisions"] + tables.get("marks", []))


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d-%H%M%S.%f")[:-3]


def _roll(catalog: Catalog) -> Path | None:
    """The backup of what the catalogue holds now, which may be the latest. A new library needs none."""
    library = catalog.path.parent
    latest = next(iter(rolling_backups(library)), None)
    with catalog.reading() as db:
        lists = backup.dump(db)
        if not latest and all(lists[name] == "[]" for name in {*lists} - {"folders", "settings"}):
            return None
        digest = hashlib.sha256("".join(lists.values()).encode()).hexdigest()[:12]
        if latest and latest.stem.endswith(digest):
            latest.touch()
            return latest
        (library / BACKUPS).mkdir(mode=0o700, exist_ok=True)
        path = library / BACKUPS / f"{_now()}-{digest}.zip"
        _write(path, lists, backup.samples(db))
    return path


def _thin_out(newest_first: list[Path]) -> None:
    """Keep the last of each ten minutes and of each day, so that a burst of commands pushes none out."""
    kept: set[Path] = set()
    for period, most in (("2000-01-01-000", LATEST_KEPT), ("2000-01-01", DAYS_KEPT)):
        last_of_each = {path.name[: len(period)]: path for path in reversed(newest_first)}
        kept.update(list(last_of_each.values())[-most:])
    for path in set(newest_first) - kept - set(newest_first[:2]):
        path.unlink()


def _write(path: Path, lists: dict[str, str], samples: Iterable[tuple[str, bytes]]) -> None:
    members = {"format": json.dumps(FORMAT), "version": json.dumps(VERSION), **lists}
    text = "{" + ",\n".join(f'"{name}": {value}' for name, value in members.items()) + "}"
    try:
        with replacing(path, private=True) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(_DECISIONS, text, zipfile.ZIP_DEFLATED, compresslevel=1)
            for fingerprint, jpeg in samples:
                archive.writestr(_sample_name(fingerprint), jpeg)
    except OSError as error:
        raise UserError(f"The backup cannot be written to {path}: {error.strerror}.") from error


@contextmanager
def _reading(path: Path) -> Iterator[tuple[Tables, Callable[[str], bytes]]]:
    """The lists, and a function from a fingerprint to its sample.

    Whatever in the block finds a field missing or of the wrong kind is taken for damage to the file.
    """

    def member(name: str) -> bytes:
        if archive.getinfo(name).file_size > MOST_MEMBER_BYTES:
            raise UserError(
                f"Part of the backup is larger than the limit of {MOST_MEMBER_BYTES // 10**6} MB."
            )
        return archive.read(name)

    try:
        with zipfile.ZipFile(path) as archive:
            contents: dict[str, Any] = json.loads(member(_DECISIONS))
            if contents["format"] != FORMAT:
                raise ValueError(contents["format"])
            if contents["version"] > VERSION:
                raise UserError(f"{path} is from a newer Photo Tagger; update to restore it.")
            yield contents, lambda fingerprint: member(_sample_name(fingerprint))
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
    except _DAMAGE as error:
        raise DamagedBackup(f"{path} is damaged, or is not a Photo Tagger backup.") from error


def _is_backup(path: Path) -> bool:
    try:
        with _reading(path):
            return True
    except UserError:
        return False


def _sample_name(fingerprint: str) -> str:
    return f"samples/{fingerprint}.jpg"
