"""Starting the window, or saying what the system lacks for it."""

import ctypes
import os
import sys
from pathlib import Path

from photo_tagger.errors import UserError

# The libraries that Qt needs on Linux, each with its package on Debian or Ubuntu and on Fedora.
ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
FOR_X11 = {
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def run_window(library: Path | None, folder: Path | None) -> int:
    if sys.platform == "linux":
        check_system()
    from photo_tagger.gui.app import run

    return run(library, folder)


def check_system() -> None:
    """Qt aborts the process if it has no screen or lacks a library, so ask first."""
    usual = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    platform = os.environ.get("QT_QPA_PLATFORM") or usual
    on_x11 = platform.startswith("xcb")
    if on_x11 and not os.environ.get("DISPLAY"):
        raise UserError("There is no screen to open the window on; see photo-tagger --help for the commands.")
    needed = ALWAYS | FOR_X11 if on_x11 else ALWAYS
    if missing := [packages for name, packages in needed.items() if not _loads(name)]:
        debian, fedora = (" ".join(names) for names in zip(*missing, strict=True))
        raise UserError(
            f"The window needs system libraries: run `sudo apt install {debian}` on Debian or Ubuntu, "
            f"or `sudo dnf install {fedora}` on Fedora."
        )


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True
