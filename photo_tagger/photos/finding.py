"""Walking a folder for photos, without opening any."""

import os
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from photo_tagger.paths import folded, has_hidden_attribute, holds_no_originals, is_placeholder, resolved
from photo_tagger.photos.change_times import change_times
from photo_tagger.photos.formats import (
    DEVELOPED,
    IN_THE_CLOUD,
    MEDIA,
    PICTURES,
    RAW,
    READABLE,
    UNSUPPORTED_PICTURES,
    UNSUPPORTED_VIDEOS,
    split_name,
)
from photo_tagger.photos.metadata.sidecars import PICASA_INIS, SIDECARS, Sidecars
from photo_tagger.records.photos import ProblemKind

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
_NO_MEDIA = ".nomedia"


class PhotoFile(NamedTuple):
    path: str
    stamp: str  # changes when the file does, or any of its sidecars
    sidecar_in_cloud: bool = False


class Skipped(NamedTuple):
    path: str  # a file, or a folder of which nothing could be read
    reason: str
    kind: ProblemKind = "unreadable"


def find_photos(folder: Path, skip: Collection[Path] = ()) -> Iterator[PhotoFile | Skipped]:
    """Every photo and video under the folder, in order of name, but for those in the folders to skip.

    Links are followed last, so a folder that can be reached in two ways is found once, by its real path.
    The folder itself is read even if it is hidden, as the user chose it.
    """
    seen = set()
    for path in skip:
        with suppress(OSError):
            seen.add(_identity(path))
    waiting = deque([folder])
    while waiting:
        current = waiting.pop()
        try:
            if (identity := _identity(current)) in seen:
                continue
            seen.add(identity)
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield Skipped(str(current), f"The folder cannot be read: {error.strerror}.", "folder")
            continue
        if current != folder and any(entry.name.lower() == _NO_MEDIA for entry in entries):
            continue
        if not holds_no_originals(resolved(current), below=False):
            yield from _photos_among(entries, current)
        for entry in reversed(entries):
            if _is_folder(entry) and not _is_hidden(entry) and not _is_passed_over(Path(entry.path)):
                (waiting.appendleft if entry.is_symlink() else waiting.append)(Path(entry.path))


def pictures_in(folder: Path) -> list[Path]:
    """The photos under a folder, leaving out videos and any RAW file that has a JPEG of its name."""
    found = [
        (*split_name(each.path), each.path) for each in find_photos(folder) if isinstance(each, PhotoFile)
    ]
    jpegs = {folded(stem) for stem, extension, _ in found if extension in DEVELOPED}
    return [
        Path(path)
        for stem, extension, path in found
        if extension in PICTURES and (extension not in RAW or folded(stem) not in jpegs)
    ]


def is_sidecar(path: str) -> bool:
    extension = split_name(path)[1]
    return extension in SIDECARS or (extension == "ini" and Path(path).name.lower() in PICASA_INIS)


def is_unchanged(path: Path, stamp: str | None) -> bool:
    """Whether the file itself has the size and modification time that it had when it was stamped."""
    status = _status(path)
    return status is not None and _stamp(status).split(".")[:2] == (stamp or "").split(".")[:2]


def size_in_stamp(stamp: str | None) -> int:
    """The file's size when it was stamped; 0 if it has no stamp."""
    return int((stamp or "0").partition(".")[0], 16)


def time_in_stamp(stamp: str) -> int:
    """The file's modification time when it was stamped, in nanoseconds."""
    return int(stamp.split(".")[1], 16)


def has_sidecars(stamp: str) -> bool:
    return "+" in stamp


def has_same_sidecars(stamp: str, other: str) -> bool:
    return set(stamp.split("+")[1:]) == set(other.split("+")[1:])


def could_matter(path: Path, root: Path, is_folder: bool) -> bool:
    """Whether a change to this path under a root could change what is found there."""
    folders = [folder for folder in (path, *path.parents) if root in folder.parents]
    if any(map(_is_passed_over, folders[0 if is_folder else 1 :])):
        return False
    is_photo = not path.name.startswith(".") and split_name(path.name)[1] in READABLE
    return is_folder or is_photo or is_sidecar(path.name) or path.name.lower() == _NO_MEDIA


def _is_passed_over(folder: Path) -> bool:
    """Whether, by its path, this is a hidden, system or thumbnail folder."""
    name = folder.name.lower()
    return name.startswith(".") or name in _SYSTEM_FOLDERS or holds_no_originals(folder, below=True)


def _photos_among(entries: list[os.DirEntry[str]], folder: Path) -> Iterator[PhotoFile | Skipped]:
    sidecars = Sidecars(folder, [entry.name for entry in entries])
    status_of = cache(_status)  # all the photos share a Picasa ini
    in_cloud: set[Path] = set()
    changed = change_times(folder)
    for entry in entries:
        extension = split_name(entry.name)[1]
        if extension == "icloud":  # before macOS 14, `.a.jpg.icloud` stood for `a.jpg`
            if split_name(name := split_name(entry.name)[0].removeprefix("."))[1] in READABLE:
                in_cloud.add(folder / name)
        elif extension not in MEDIA or _is_folder(entry) or _is_hidden(entry):
            continue
        elif extension in UNSUPPORTED_VIDEOS:
            yield Skipped(
                entry.path, f"{extension.upper()} videos cannot be read; save an MP4 copy.", "video"
            )
        elif extension in UNSUPPORTED_PICTURES:
            yield Skipped(entry.path, f"{extension.upper()} pictures cannot be read; save a JPEG copy.")
        elif paths := sidecars.all_that_may_apply(entry.name):
            beside = {path: status for path in paths if (status := status_of(path))}
            in_cloud.update(path for path, status in beside.items() if is_placeholder(status))
            yield _photo_file(entry, beside, changed)
        else:
            yield _photo_file(entry, {}, changed)
    for path in sorted(in_cloud):
        if path.parent == folder:
            yield Skipped(str(path), IN_THE_CLOUD, "placeholder")


def _photo_file(
    entry: os.DirEntry[str], sidecars: Mapping[Path, os.stat_result], changed: Mapping[str, int]
) -> PhotoFile | Skipped:
    try:
        status = entry.stat()
    except OSError as error:
        return Skipped(entry.path, f"The file cannot be read: {error.strerror}.")
    if is_placeholder(status):
        return Skipped(entry.path, IN_THE_CLOUD, "placeholder")
    own = _stamp(status, changed.get(entry.path))
    if not sidecars:
        return PhotoFile(entry.path, own)
    present = [
        _stamp(each, changed.get(str(path))) for path, each in sidecars.items() if not is_placeholder(each)
    ]
    return PhotoFile(entry.path, "+".join([own, *present]), sidecar_in_cloud=len(present) < len(sidecars))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads round to itself
        return False


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.name.startswith(".") or has_hidden_attribute(entry.stat())
    except OSError:
        return False


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None


def _identity(folder: Path) -> tuple[int, int] | Path:
    """The same for every path to one folder. Some network drives give their folders no number."""
    status = folder.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else resolved(folder)


def _stamp(status: os.stat_result, change_time: int | None = None) -> str:
    """The change time gives away taggers that write into padding and put the modification time back."""
    return f"{status.st_size:x}.{status.st_mtime_ns:x}.{change_time or status.st_ctime_ns:x}"
