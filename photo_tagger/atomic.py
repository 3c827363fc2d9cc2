"""Writing files safely: never half a file, never over the wrong one, and with no attribute lost."""

import os
import secrets
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from photo_tagger.errors import UserError
from photo_tagger.paths import foreign_library, resolved

_OWNER_ONLY = 0o600
_LINUX_ACL = "system.posix_acl_access"


def check_writable_place(path: Path) -> None:
    """Raise UserError if the path is inside another program's library, where nothing may be written."""
    if library := foreign_library(path):
        raise UserError(f"{library.name} belongs to another program, so nothing is written in it.")


def check_output(path: Path, kind: str, is_of_kind: Callable[[Path], bool], catalog: Path) -> None:
    """Raise UserError unless the file that the user named is new, empty, or an earlier one of this kind.

    `kind` completes "is not ...", such as "a backup". The catalogue's companion files may not exist yet,
    so they are refused by name.
    """
    check_writable_place(path)
    target, catalog = resolved(path), resolved(catalog)
    if target.parent == catalog.parent and target.name.lower().startswith(catalog.name.lower()):
        raise UserError(f"{path} is part of the library's catalogue; choose another name.")
    try:
        is_other = target.is_file() and target.stat().st_size > 0 and not is_of_kind(target)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from error
    if is_other:
        raise UserError(f"{path} already exists and is not {kind}, so it was kept; choose another name.")


@contextmanager
def replacing(path: Path, *, private: bool = False, readable_as: Path | None = None) -> Iterator[BinaryIO]:
    """A stream whose contents become the file's when the block ends without an error.

    After a crash or a full disk, the path holds all of the old contents or all of the new. An existing file
    keeps its owner, permissions, extended attributes, creation date and links. A `private` file can be read
    only by its owner, and one that is `readable_as` another by nobody who cannot read that one.

    Raises OSError, or UserError for a path inside another program's library.
    """
    check_writable_place(path)
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    existed = path.exists()
    model = path if existed else readable_as
    draft = temporary_name(path)
    try:
        draft.touch(_OWNER_ONLY if private or model else 0o666, exist_ok=False)
        with draft.open("wb") as stream:
            if existed and (private or readable_as):
                _restrict(path, readable_as.stat().st_mode if readable_as else 0)
            if model and not private:
                _copy_permissions(model, draft)
            yield stream
            _flush(stream)
        if existed:
            _rewrite(path, draft)
        else:
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _rewrite(path: Path, draft: Path) -> None:
    """Give the existing file the draft's contents, while the draft stands in for it under its name.

    Only the same file has all of the same attributes: no system lets a new one take over hard links.
    """
    with path.open("r+b") as stream:  # fails before anything has changed if the file is read-only
        old, before = stream.read(), os.fstat(stream.fileno())
    new, original = draft.read_bytes(), temporary_name(path)
    try:
        _swap(path, draft, original)
        _flush_name(path)
        _overwrite(original, new)
    except BaseException:
        if original.exists() and original.read_bytes() != old:
            _overwrite(original, old)
            with suppress(OSError):
                os.utime(original, ns=(before.st_atime_ns, before.st_mtime_ns))
        _put_back(original, path)
        raise
    _put_back(original, path)


def _swap(path: Path, draft: Path, aside: Path) -> None:
    """Move the file aside and the draft into its place."""
    try:
        aside.hardlink_to(path)
    except OSError:  # no hard links on this disk: if the power fails in between, the file is in plain sight
        visible = path.rename(path.with_name(f"{aside.stem[1:]}{path.suffix}"))
        try:
            draft.replace(path)
            visible.rename(aside)
        except BaseException:
            _put_back(visible, path)
            raise
    else:
        draft.replace(path)


def _put_back(original: Path, path: Path) -> None:
    with suppress(FileNotFoundError):
        original.replace(path)
    original.unlink(missing_ok=True)  # renaming does nothing if the two are links to one file


def _overwrite(path: Path, data: bytes) -> None:
    with path.open("r+b") as stream:
        stream.write(data)
        stream.truncate()
        _flush(stream)


def _flush(stream: BinaryIO) -> None:
    stream.flush()
    _sync(stream.fileno())


def _flush_name(path: Path) -> None:
    """Make a renaming outlast a power cut. Windows cannot open a folder, but flushes its log with a file."""
    with suppress(OSError):
        target = (path, os.O_RDWR) if sys.platform == "win32" else (path.parent, os.O_RDONLY)
        descriptor = os.open(*target)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where that reaches only the drive's cache
        import fcntl

        with suppress(OSError):  # not every disk can
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def temporary_name(beside: Path) -> Path:
    return beside.with_name(f".photo-tagger-{secrets.token_hex(4)}.tmp")


def _restrict(path: Path, allowed: int) -> None:
    """Take from the group and from others whatever the `allowed` mode does not give them."""
    mode = stat.S_IMODE(path.stat().st_mode)
    if sys.platform != "win32" and mode & ~(allowed | stat.S_IRWXU):
        with suppress(OSError):  # it is someone else's, or its disk has no permissions
            path.chmod(mode & (allowed | stat.S_IRWXU))


def _copy_permissions(model: Path, new: Path) -> None:
    """Open a file that only its owner can read to whoever can read the model. On failure it stays closed."""
    if sys.platform == "win32":
        _copy_windows_acl(model, new)
        return
    status = model.stat()
    with suppress(OSError):
        os.chown(new, -1, status.st_gid)
        os.chown(new, status.st_uid, -1)  # only an administrator may
    mode = status.st_mode & 0o666 | _OWNER_ONLY
    same_group = new.stat().st_gid == status.st_gid
    with suppress(OSError):
        if sys.platform == "darwin":
            _copy_macos_acl(model, new)
        elif same_group:
            _copy_linux_acl(model, new)
        new.chmod(mode if same_group or mode & stat.S_IROTH else _OWNER_ONLY)


def _copy_linux_acl(model: Path, new: Path) -> None:
    if sys.platform == "linux":
        with suppress(OSError):
            os.removexattr(new, _LINUX_ACL)  # inherited from the folder
        with suppress(OSError):  # there is none
            os.setxattr(new, _LINUX_ACL, os.getxattr(model, _LINUX_ACL))


def _copy_macos_acl(model: Path, new: Path) -> None:
    import ctypes

    copyfile_acl = 1
    ctypes.CDLL(None).copyfile(os.fsencode(model), os.fsencode(new), None, copyfile_acl)


def _copy_windows_acl(model: Path, new: Path) -> None:
    import ctypes

    security, dacl = ctypes.WinDLL("advapi32"), 4  # type: ignore[attr-defined,unused-ignore]
    descriptor, needed = ctypes.create_string_buffer(2**17), ctypes.c_ulong()  # an ACL has at most 64 KB
    if security.GetFileSecurityW(str(model), dacl, descriptor, len(descriptor), ctypes.byref(needed)):
        security.SetFileSecurityW(str(new), dacl, descriptor)
