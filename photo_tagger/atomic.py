"""Replacing a file so that a crash or a full disk leaves either all of the old one or all of the new."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, *, private: bool) -> Iterator[BinaryIO]:
    """A stream whose contents take the file's place. A link stays a link, and permissions are kept."""
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    draft = path.with_name(f".photo-tagger-{secrets.token_hex(4)}.tmp")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as stream:
            if not private:
                with suppress(OSError):  # there is no old file, or its disk has no permissions
                    shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
