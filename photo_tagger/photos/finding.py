"""Walking a folder for photos, without opening any."""

import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from photo_tagger.photos.formats import PICTURES, VIDEOS, split_name
from photo_tagger.photos.sidecars import PICASA_INIS, SIDECARS, Sidecars

_SYSTEM_FOLDERS = frozenset(
    {
        "#recycle",
        "#snapshot",
        "$recycle.bin",
        "@__thumb",
        "@eadir",
        "@recently-snapshot",
        "@recycle",
        "__macosx",
        "lost+found",
        "recycler",
        "system volume information",
    }
)
_PREVIEW_FOLDER_ENDINGS = (".lrdata", ".lrlibrary", ".photoslibrary/resources", ".photoslibrary/private")


class PhotoFile(NamedTuple):
    path: str
    stamp: str  # changes when the file does, or any sidecar that speaks for it
    twin: str | None = None  # for a RAW file, the path of its JPEG


class Skipped(NamedTuple):
    path: str  # a file, or a folder of which nothing could be read
    reason: str
    video: bool = False


def find_photos(folder: Path, skip: Collection[Path] = ()) -> Iterator[PhotoFile | Skipped]:
    """Every photo under the folder, in order of name, but for those in the folders to skip.

    Links are followed last, so a folder that can be reached in two ways is found once, by its real path.
    """
    seen = set()
    for path in skip:
        with suppress(OSError):
            seen.add(_identity(str(path)))
    waiting = deque([str(folder)])
    while waiting:
        current = waiting.pop()
        try:
            if (identity := _identity(current)) in seen:
                continue
            seen.add(identity)
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield Skipped(current, f"The folder cannot be read: {error.strerror}.")
            continue
        yield from _photos_among(entries, Path(current))
        for entry in reversed(entries):
            if _is_folder(entry) and not _is_passed_over(entry.path):
                (waiting.appendleft if entry.is_symlink() else waiting.append)(entry.path)


def is_sidecar(path: str) -> bool:
    extension = split_name(path)[1]
    return extension in SIDECARS or (extension == "ini" and Path(path).name.lower() in PICASA_INIS)


def could_matter(path: Path, root: Path, is_folder: bool) -> bool:
    """Whether a change to this path under a root could change what is found there."""
    folders = [folder for folder in (path, *path.parents) if root in folder.parents]
    if any(_is_passed_over(str(folder)) for folder in folders[0 if is_folder else 1 :]):
        return False
    is_photo = not path.name.startswith(".") and split_name(path.name)[1] in PICTURES
    return is_folder or is_photo or is_sidecar(path.name)


def _is_passed_over(folder: str) -> bool:
    """Whether this is a hidden, system or thumbnail folder."""
    path = folder.replace(os.sep, "/").lower()
    name = path.rpartition("/")[2]
    return name.startswith(".") or name in _SYSTEM_FOLDERS or path.endswith(_PREVIEW_FOLDER_ENDINGS)


def _photos_among(entries: list[os.DirEntry[str]], folder: Path) -> Iterator[PhotoFile | Skipped]:
    sidecars = Sidecars(folder, [entry.name for entry in entries])
    picasa_stamp = _stamp_of_all(sidecars.picasa_contacts)
    twins = {raw: entry.path for entry in reversed(entries) if (raw := sidecars.raw_twin(entry.name))}
    for entry in entries:
        name = entry.name
        extension = split_name(name)[1]
        if name.startswith(".") or _is_folder(entry):
            continue
        if extension in VIDEOS:
            yield Skipped(entry.path, "Videos are not tagged.", video=True)
        elif extension in PICTURES:
            try:
                stamp = _stamp(entry.stat()) + picasa_stamp
            except OSError as error:
                yield Skipped(entry.path, f"The file cannot be read: {error.strerror}.")
                continue
            stamp += _stamp_of_all([*sidecars.xmp(name), sidecars.takeout(name)])
            yield PhotoFile(entry.path, stamp, twins.get(name))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads round to itself
        return False


def _identity(folder: str) -> tuple[int, int] | str:
    """The same for every path to one folder. Some network drives give their folders no number."""
    status = Path(folder).stat()
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(folder)


def _stamp(status: os.stat_result) -> str:
    """The change time gives away taggers that write into padding and put the modification time back."""
    return f"{status.st_size:x}.{status.st_mtime_ns:x}.{status.st_ctime_ns:x}"


def _stamp_of_all(paths: Iterable[Path | None]) -> str:
    stamp = ""
    for path in filter(None, paths):
        with suppress(OSError):
            stamp += "+" + _stamp(path.stat())
    return stamp
