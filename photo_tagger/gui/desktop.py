"""Dealings with the rest of the desktop."""

import sys
from pathlib import Path

from PySide6.QtCore import QProcess, QStandardPaths, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from photo_tagger.library.library import CATALOG_FILE


def choose_folder(parent: QWidget | None, title: str) -> Path | None:
    pictures = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation)
    chosen = QFileDialog.getExistingDirectory(parent, title, pictures)
    return Path(chosen) if chosen else None


def choose_library(parent: QWidget | None) -> Path | None:
    """A library never mixes its files with others, so in a folder that is in use it gets one of its own."""
    folder = choose_folder(parent, "Open a library, or choose where to start a new one")
    if folder is None or (folder / CATALOG_FILE).exists() or not any(folder.glob("*")):
        return folder
    return folder / "Photo Tagger library"


def reveal(path: Path) -> None:
    """Show a file in the file manager."""
    if sys.platform == "darwin":
        QProcess.startDetached("open", ["-R", str(path)])
    elif sys.platform == "win32":
        QProcess.startDetached("explorer", ["/select,", str(path)])
    else:
        QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent))


def toggle_full_screen(window: QWidget) -> None:
    window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)
