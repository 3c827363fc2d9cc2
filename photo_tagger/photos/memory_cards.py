"""Cameras' memory cards: recognising one, listing its shots, and making verified copies."""

import errno
import hashlib
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from photo_tagger.atomic import replacing, temporary_name
from photo_tagger.errors import UserError
from photo_tagger.paths import folded, is_folder
from photo_tagger.photos.formats import MEDIA, split_name

_PICTURES = "DCIM"  # by the DCF standard, which every camera follows
_VIDEOS = ("PRIVATE/AVCHD/BDMV/STREAM", "AVCHD/BDMV/STREAM", "PRIVATE/M4ROOT/CLIP", "M4ROOT/CLIP", "MP_ROOT")
_OTHER_FOLDERS = {"MISC", "CANONMSC", "AVF_INFO", "SONY", "SYSTEM VOLUME INFORMATION", "LOST.DIR"}
_CARD_FOLDERS = {_PICTURES, *_OTHER_FOLDERS, *(each.partition("/")[0] for each in _VIDEOS)}
_FILE_SYSTEMS = {"exfat", "fat", "fat32", "fuseblk", "msdos", "vfat"}
_END_BYTES, _CHUNK_BYTES = 2**16, 2**23


def card_of(folder: Path) -> Path | None:
    """The top of the card, if the folder is that or lies in its DCIM. A whole copy of a card counts too."""
    top = next((each.parent for each in (folder, *folder.parents) if each.name == _PICTURES), folder)
    with suppress(OSError):
        if is_folder(top / _PICTURES):
            names = {each.name.upper() for each in top.iterdir() if is_folder(each) and _is_visible(each)}
            return top if os.path.ismount(top) or names <= _CARD_FOLDERS else None
    return None


def mounted_cards() -> list[Path]:
    import psutil

    disks = [
        Path(each.mountpoint) for each in psutil.disk_partitions() if each.fstype.lower() in _FILE_SYSTEMS
    ]
    return [disk for disk in disks if card_of(disk)]


def shots_in(folder: Path) -> list[list[Path]]:
    """The files of each shot on a card or in part of one: a JPEG, its RAW file, its film, its sidecars."""
    is_top = card_of(folder) == folder
    shots = defaultdict(list)
    for start in filter(is_folder, [folder / each for each in (_PICTURES, *_VIDEOS)] if is_top else [folder]):
        for path in _files_under(start):
            shots[path.parent, folded(path.name.partition(".")[0])].append(path)
    return [shot for shot in shots.values() if any(map(is_media, shot))]


def is_media(path: Path) -> bool:
    return split_name(path.name)[1] in MEDIA


def _files_under(folder: Path) -> Iterator[Path]:
    try:
        entries = sorted(each for each in folder.iterdir() if _is_visible(each) and not each.is_symlink())
    except OSError as error:
        raise UserError(f"{folder} cannot be read: {error.strerror}.") from error
    for entry in entries:
        if is_folder(entry):
            yield from _files_under(entry)
        elif os.path.isfile(entry):  # noqa: PTH113 (never raises)
            yield entry


def _is_visible(path: Path) -> bool:
    return not path.name.startswith(".")


def signature(path: Path) -> tuple[int, bytes] | None:
    """The size and a digest of both ends, which tell a camera's files apart without reading a card whole."""
    with suppress(OSError), path.open("rb") as stream:
        start, size = stream.read(_END_BYTES), stream.seek(0, os.SEEK_END)
        stream.seek(max(size - _END_BYTES, 0))
        return size, hashlib.sha256(start + stream.read()).digest()
    return None


def copy_verified(source: Path, target: Path) -> Iterator[None]:
    """Copy a file, pausing after each piece. It gets its name only once it has been read back and matches.

    Raises OSError, as when the target exists or the copy differs.
    """
    draft, digest = temporary_name(target), hashlib.sha256()
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with source.open("rb") as original, replacing(draft) as copy:
            while piece := original.read(_CHUNK_BYTES):
                digest.update(piece)
                copy.write(piece)
                yield
            status = os.fstat(original.fileno())
        if _read_back(draft) != digest.digest() or draft.stat().st_size != status.st_size:
            raise OSError(errno.EIO, "the copy differs from the original")
        with suppress(OSError):  # some disks keep no times
            os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
        target.touch(exist_ok=False)  # claims the name, which no renaming does on every disk
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _read_back(path: Path) -> bytes:
    with path.open("rb") as stream:
        if sys.platform == "linux":  # from the disk rather than from memory
            os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        return hashlib.file_digest(stream, "sha256").digest()
