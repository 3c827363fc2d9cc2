"""Questions about paths that always get an answer. Path's own methods raise for a drive that has failed."""

import os
from pathlib import Path

exists, is_folder = os.path.exists, os.path.isdir


def resolved(path: Path) -> Path:
    return Path(os.path.realpath(path))


def has_entries(folder: Path) -> bool:
    try:
        return any(folder.iterdir())
    except OSError:
        return False


def spellings(path: Path) -> list[Path]:
    """What the catalogue may call a path. It resolves the links above a library's folder, not those in it."""
    path = path.absolute()
    return [resolved(start) / path.relative_to(start) for start in (*reversed(path.parents), path)]
