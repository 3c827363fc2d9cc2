"""Which library the window and the commands use when none is named."""

import os
from pathlib import Path

import platformdirs

from photo_tagger.atomic import replacing
from photo_tagger.errors import UserError


def default_folder() -> Path:
    """The one last chosen in the window, or else the one in the user's data folder."""
    if not _choice_file().is_file():
        return platformdirs.user_data_path("photo-tagger", appauthor=False) / "library"
    chosen = Path(os.fsdecode(_choice_file().read_bytes()))
    if not chosen.is_dir():  # an empty library in its place would look like the loss of every tag
        raise UserError(f"The library in {chosen} cannot be reached; is its drive plugged in?")
    return chosen


def choose_default(folder: Path) -> None:
    _choice_file().parent.mkdir(parents=True, exist_ok=True)
    with replacing(_choice_file(), private=True) as stream:
        stream.write(os.fsencode(folder))


def _choice_file() -> Path:
    return platformdirs.user_config_path("photo-tagger", appauthor=False) / "chosen-library"
