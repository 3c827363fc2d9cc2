"""Saving one file where the user says."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from photo_tagger.gui.wording import isolated
from photo_tagger.gui.workspace import Notice, Workspace


def documents() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))


def ask_where(parent: QWidget, title: str, name: str) -> Path | None:
    chosen, _ = QFileDialog.getSaveFileName(parent, title, str(documents() / name), f"*{Path(name).suffix}")
    return Path(chosen) if chosen else None


def save(workspace: Workspace, path: Path, write: Callable[[Path], object]) -> None:
    def fail(why: str) -> None:
        workspace.tell("")
        workspace.noticed.emit(Notice("failure", why))

    name = isolated(path.name)
    workspace.tell(f"Saving {name}…")
    workspace.background.run(
        workspace, lambda: write(path), lambda _: workspace.tell(f"Saved {name}"), lane="jobs", failed=fail
    )
