"""Where the files that ship with the program are."""

from importlib.resources import files
from pathlib import Path


def resource(name: str) -> Path:
    """The path of a file under `resources/`."""
    return Path(str(files("photo_tagger.resources") / name))
