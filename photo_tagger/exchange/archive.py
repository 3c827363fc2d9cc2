"""The backup file: a ZIP archive of `decisions.json` and the samples, as docs/formats.md describes."""

import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from photo_tagger.atomic import replacing
from photo_tagger.errors import UserError

FORMAT, VERSION = "photo-tagger-backup", 1
MOST_MEMBER_BYTES = 500_000_000
_DECISIONS = "decisions.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, TypeError, ValueError)

Tables = dict[str, list[dict[str, Any]]]


def write_archive(path: Path, tables: Tables, samples: Iterable[tuple[str, bytes]]) -> None:
    """`samples` are JPEGs, each with its photo's fingerprint."""
    try:
        with replacing(path, private=True) as file, zipfile.ZipFile(file, "w") as archive:
            text = json.dumps({"format": FORMAT, "version": VERSION, **tables})
            archive.writestr(_DECISIONS, text, zipfile.ZIP_DEFLATED, compresslevel=1)
            for fingerprint, jpeg in samples:
                archive.writestr(_sample_name(fingerprint), jpeg)
    except OSError as error:
        raise UserError(f"The backup cannot be written to {path}: {error.strerror}.") from error


class Archive:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.tables: Tables = json.loads(self._member(_DECISIONS))
        about: dict[str, Any] = self.tables
        if about["format"] != FORMAT:
            raise ValueError(about["format"])
        if about["version"] > VERSION:
            raise UserError(f"{archive.filename} is from a newer Photo Tagger; update to restore it.")

    def sample(self, fingerprint: str) -> bytes:
        return self._member(_sample_name(fingerprint))

    def _member(self, name: str) -> bytes:
        if self._archive.getinfo(name).file_size > MOST_MEMBER_BYTES:
            raise UserError(
                f"Part of the backup is larger than the limit of {MOST_MEMBER_BYTES // 10**6} MB."
            )
        return self._archive.read(name)


@contextmanager
def reading_archive(path: Path) -> Iterator[Archive]:
    """Whatever in the block finds a field missing or of the wrong kind is taken for damage to the file."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield Archive(archive)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
    except _DAMAGE as error:
        raise UserError(f"{path} is damaged, or is not a Photo Tagger backup.") from error


def _sample_name(fingerprint: str) -> str:
    return f"samples/{fingerprint}.jpg"
