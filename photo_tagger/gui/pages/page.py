"""The base classes of pages, which read the library in the background and keep what they show up to date."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QStackedWidget, QWidget

from photo_tagger.gui.actions.editing import Editing
from photo_tagger.gui.widgets.commands import key_name
from photo_tagger.gui.widgets.controls import (
    MARGIN,
    STRETCH,
    ElidedLabel,
    IconLabel,
    LayoutButton,
    Part,
    SegmentedControl,
    column,
    icon_button,
    label,
    row,
)
from photo_tagger.gui.widgets.gallery import GalleryView
from photo_tagger.gui.widgets.grid import Grid
from photo_tagger.gui.widgets.name_picker import NamePicker
from photo_tagger.gui.workspace import Workspace

_BACKOFF = 8  # during a job, a page waits this many times as long as its last read took before the next
_BUSY_RETRY_MS = 300
_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly
COVER_SIZE = 60
_HEADING_WIDTH = 440  # a cover, a full name and the buttons


class Page(QWidget):
    hides_sidebar = False
    presented = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.library = workspace, workspace.library
        self.editing = Editing(workspace, self)
        self.shown_card: Any = None  # the Card or DetectorCard whose page this is, if any
        self._stale, self._reading, self._next_read_at = True, False, 0.0
        self._refresh_timer = QTimer(self, singleShot=True)
        self._refresh_timer.timeout.connect(self._refresh_unless_busy)
        workspace.edited.connect(self.refresh)
        workspace.edit_pending.connect(self.show_pending_edits)
        workspace.changed_externally.connect(self._schedule_refresh)

    def reader(self) -> Callable[[], Any]:
        """Return a function that reads the page's data. It runs on another thread: use no widget in it."""
        raise NotImplementedError

    def present(self, data: Any) -> None:
        """Show what the function from `reader` returned."""
        raise NotImplementedError

    def present_failure(self, message: str) -> None:
        self.workspace.show_message(message)

    @property
    def up_to_date(self) -> bool:
        return not self._reading and (not self._stale or self._user_is_busy())

    def refresh(self) -> None:
        """Read again now, or when the page next shows."""
        self._refresh_timer.stop()
        self._stale = not self.isVisible()
        if not self._stale:
            self._read()

    def _read(self) -> None:
        self._stale, began = False, time.monotonic()

        def finish(present: Callable[[Any], None], data: Any) -> None:
            self._reading = False
            present(data)
            self.presented.emit()
            self._next_read_at = time.monotonic() + _BACKOFF * (time.monotonic() - began)
            if self._stale:
                self._schedule_refresh()

        self._reading = True
        self.workspace.background.run(
            self,
            self.reader(),
            lambda data: finish(self.present, data),
            topic="page",
            failed=lambda message: finish(self.present_failure, message),
        )

    def show_pending_edits(self) -> None:
        """For pages that use `Workspace.with_pending_edits`: present the items on view again."""

    def discard(self) -> None:
        """Called when the page is closed and will not be shown again."""
        self.deleteLater()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.refresh()

    def _schedule_refresh(self) -> None:
        self._stale = True
        if not self._reading:
            wait = self._next_read_at - time.monotonic() if self.workspace.jobs else 0
            self._refresh_timer.start(max(round(1000 * wait), 0))

    def _user_is_busy(self) -> bool:
        """True during a drag or while a name is typed. Tiles must not move then."""
        return bool(QApplication.mouseButtons() or self.window().findChild(NamePicker, options=_DIRECT))

    def _refresh_unless_busy(self) -> None:
        if self._user_is_busy():
            self._refresh_timer.start(_BUSY_RETRY_MS)
        else:
            self.refresh()


def header(*parts: Part) -> QBoxLayout:
    layout = row(*parts, spacing=10, margins=(MARGIN, 18, MARGIN, 10))
    layout.addStrut(34)
    return layout


def slideshow_button(play: Callable[[], object]) -> QWidget:
    return icon_button("slideshow", f"Slideshow  ({key_name('F5')})", play)


class CardsPage(Page):
    """The layout of the albums, places, things or detectors: a title over a grid of cards."""

    def _build_layout(
        self, title: str, grid: Grid, open_card: Callable[[Any], object], *corner: Part
    ) -> None:
        """`corner` goes at the far end of the title's line."""
        self.gallery = GalleryView(grid)
        grid.activated.connect(open_card)
        grid.caption_clicked.connect(open_card)
        self.setLayout(column(header(label(title, "title"), STRETCH, *corner), self.gallery, spacing=0))
        self.setFocusProxy(self.gallery)


class ProfilePage(Page):
    """The layout of a person's or a detector's page: a cover and name, galleries, and a side panel."""

    def _build_layout(
        self,
        cover: QWidget,
        galleries: Mapping[str, QWidget],
        panel: QWidget,
        rename: Callable[[], object],
        show_more: Callable[[], object],
    ) -> None:
        self._name, self._facts = ElidedLabel(variant="title"), ElidedLabel(variant="muted")
        self.title = LayoutButton(
            "Name", row(self._name, IconLabel("edit", 16), margins=(6, 1, 8, 1)), rename
        )
        self.title.setToolTip("Name  (F2)")
        self.views = SegmentedControl({view: view.capitalize() for view in galleries})
        self.more = icon_button("more", "More", show_more)
        self._stack = QStackedWidget()
        for gallery in dict.fromkeys(galleries.values()):
            self._stack.addWidget(gallery)
        words = column(STRETCH, row(self.title, STRETCH), row(6, self._facts, spacing=0), STRETCH, spacing=0)
        back = icon_button("back", "Back  (Esc)", self.workspace.back_requested.emit)
        play = slideshow_button(self.workspace.slideshow_requested.emit)
        top = row(back, cover, words, self.views, play, self.more, margins=(12, 16, MARGIN - 6, 8))
        top.setStretchFactor(words, 1)
        self._top, self._second_line, self._panel = top, row(STRETCH, margins=(MARGIN, 0, MARGIN, 6)), panel
        main = column(top, self._second_line, self._stack, spacing=0)
        main.setStretchFactor(self._stack, 1)
        self.setLayout(row(main, panel, spacing=0))
        self.setFocusProxy(galleries[self.views.choice])

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window the views go under the name, which would otherwise be cut short."""
        if self.width() - self._panel.maximumWidth() - self.views.sizeHint().width() < _HEADING_WIDTH:
            self._second_line.insertWidget(0, self.views)
        elif self._top.indexOf(self.views) < 0:
            self._top.insertWidget(3, self.views)

    def _set_heading(self, name: str, facts: str) -> None:
        self._name.setText(name)
        self.title.updateGeometry()
        self._facts.setText(facts)
