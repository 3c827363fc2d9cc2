"""What every page does: read the library in the background, show the answer, and keep it fresh."""

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QWidget

from photo_tagger.gui.editing import Editing
from photo_tagger.gui.widgets.controls import MARGIN, Part, row
from photo_tagger.gui.widgets.name_picker import NamePicker
from photo_tagger.gui.workspace import Workspace

_REST = 8  # while a job changes the library, a page rests this many times as long as its last reading took
_HELD_MS = 300
_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


class Page(QWidget):
    immersive = False  # it takes the sidebar's room too
    presented = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.library = workspace, workspace.library
        self.editing = Editing(workspace, self)
        self.about: Any = None  # whom or what the page is about, for drops
        self._stale, self._reading, self._rested_at = True, False, 0.0
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self._refresh_unless_held)
        workspace.edited.connect(self.refresh)
        workspace.drifted.connect(self._refresh_at_leisure)
        workspace.scanning_changed.connect(self._refresh_at_leisure)

    def reader(self) -> Callable[[], Any]:
        """Take a snapshot of the page's state, and return what reads the library for it on another thread."""
        raise NotImplementedError

    def present(self, answer: Any) -> None:
        raise NotImplementedError

    def present_failure(self, message: str) -> None:
        self.workspace.tell(message)

    @property
    def fresh(self) -> bool:
        return not self._reading and (not self._stale or self._held())

    def refresh(self) -> None:
        """Read again now, or when the page next shows."""
        self._later.stop()
        self._stale = not self.isVisible()
        if not self._stale:
            self._read()

    def _read(self) -> None:
        self._stale, began = False, time.monotonic()

        def finish(present: Callable[[Any], None], answer: Any) -> None:
            self._reading = False
            present(answer)
            self.presented.emit()
            self._rested_at = time.monotonic() + _REST * (time.monotonic() - began)
            if self._stale:
                self._refresh_at_leisure()

        self._reading = True
        self.workspace.background.run(
            self,
            self.reader(),
            lambda answer: finish(self.present, answer),
            topic="page",
            failed=lambda message: finish(self.present_failure, message),
        )

    def anticipate(self, answer: Any) -> None:
        """Show what an edit under way will bring. A reading that began before it is out of date."""
        self.workspace.background.drop(self, "page")
        self._later.stop()
        self._reading = False
        self.present(answer)

    def discard(self) -> None:
        """The user has left it for good."""
        self.deleteLater()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.refresh()

    def _refresh_at_leisure(self) -> None:
        self._stale = True
        if not self._reading and not self._later.isActive():
            wait = self._rested_at - time.monotonic() if self.workspace.detecting.searching else 0
            self._later.start(max(round(1000 * wait), 0))

    def _held(self) -> bool:
        """Nothing moves while the user is dragging it or typing its name."""
        return bool(QApplication.mouseButtons() or self.window().findChild(NamePicker, options=_DIRECT))

    def _refresh_unless_held(self) -> None:
        if self._held():
            self._later.start(_HELD_MS)
        else:
            self.refresh()


def header(*parts: Part) -> QBoxLayout:
    layout = row(*parts, spacing=10, margins=(MARGIN, 18, MARGIN, 10))
    layout.addStrut(34)
    return layout
