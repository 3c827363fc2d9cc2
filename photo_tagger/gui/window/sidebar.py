"""The sidebar: the pages that have something in them, the latest albums, and the number of questions."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from photo_tagger.gui.actions.albums import AlbumCommands
from photo_tagger.gui.widgets.commands import menu_of
from photo_tagger.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    IconLabel,
    LayoutButton,
    PreviewLabel,
    column,
    label,
    on_screen,
    refill,
    row,
    scrolled,
)
from photo_tagger.gui.window.destinations import DESTINATIONS, GROUPS
from photo_tagger.gui.workspace import Workspace
from photo_tagger.records.albums import Album

_RECOUNT_MS = 1000
_MOST_ALBUMS = 4
_ICON_SIZE = 19
_ROW, _TIGHTEST_ROW, _ROW_GAP = 30, 24, 1
_TOP_MARGIN, _MARGIN = 14, 10


class SidebarEntry(LayoutButton):
    def __init__(self, title: str, symbol: QWidget, run: Callable[[], object]) -> None:
        self._symbol, self.badge = symbol, label(variant="count", centred=True)
        text = ElidedLabel(title, "entry")
        layout = row(symbol, text, self.badge, spacing=10, margins=(10, 0, 8, 0))
        layout.setStretchFactor(text, 1)
        super().__init__(title, layout, run)
        self.setCheckable(True)
        self.badge.setFixedHeight(18)
        self.badge.setMinimumWidth(18)
        self.badge.hide()
        self.setFixedHeight(_ROW)

    def nextCheckState(self) -> None:
        """A click does not toggle it: the window decides which entry is highlighted."""

    def highlight(self, highlighted: bool) -> None:
        self.setChecked(highlighted)
        if isinstance(self._symbol, IconLabel):
            self._symbol.role = "accent" if highlighted else "muted"


class Sidebar(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setProperty("variant", "sidebar")
        self.setFixedWidth(200)
        self.entries = {
            key: SidebarEntry(
                each.title,
                IconLabel(each.icon, _ICON_SIZE),
                partial(workspace.destination_requested.emit, key),
            )
            for key, each in DESTINATIONS.items()
        }
        self.albums: dict[Album, SidebarEntry] = {}
        self._latest: list[Album] = []  # the same albums, the last used first
        self.destination = "photos"
        self._album_id: int | None = None
        self._with_contents = {"photos", "folders", "settings"}
        self._revealed: Collection[str] = ()
        self._headings = {title: _heading(title) for title in GROUPS if title}
        self._album_rows = column(spacing=_ROW_GAP)
        groups = column(spacing=_ROW_GAP, margins=(_MARGIN, _TOP_MARGIN, _MARGIN, 0))
        for title, keys in GROUPS.items():
            for widget in filter(None, [self._headings.get(title), *map(self.entries.get, keys)]):
                groups.addWidget(widget)
            if "albums" in keys:
                groups.addLayout(self._album_rows)
        self._top = scrolled(column(groups, STRETCH, spacing=0))
        self.setLayout(column(self._top, column(self.entries["settings"], margins=_MARGIN), spacing=0))
        self._refresh_timer = QTimer(self, singleShot=True, interval=_RECOUNT_MS)
        self._refresh_timer.timeout.connect(self._refresh)
        workspace.edited.connect(self._refresh)
        workspace.scan_finished.connect(self._refresh)
        workspace.changed_externally.connect(
            lambda: self._refresh_timer.isActive() or self._refresh_timer.start()
        )
        self._refresh()

    def highlight(self, destination: str, album_id: int | None) -> None:
        """Highlight the album if it is listed, and otherwise the destination."""
        self.destination, self._album_id = destination, album_id
        self._update()
        for entry in self._top.findChildren(SidebarEntry):
            if entry.isChecked():
                self._top.ensureWidgetVisible(entry)

    def reveal(self, destinations: Collection[str]) -> None:
        """List these destinations even if they are empty, as for a drag that may be meant for one."""
        self._revealed = destinations
        self._update()

    def entry_at(self, point: QPoint) -> str | Album | None:
        """The key of the destination, or the album, at a point on the screen."""
        entries: dict[str | Album, SidebarEntry] = {**self.entries, **self.albums}  # type: ignore[dict-item]
        found = (
            key for key, entry in entries.items() if entry.isVisible() and on_screen(entry).contains(point)
        )
        return next(found, None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update()

    def _update(self) -> None:
        albums = self._fit({*self._with_contents, self.destination})  # a drag must not move the albums away
        listed = {*self._with_contents, *self._revealed, self.destination}
        in_album = any(album.id == self._album_id for album in albums)
        for key, entry in self.entries.items():
            entry.setVisible(key in listed)
            entry.highlight(key == self.destination and not in_album)
        for album, entry in self.albums.items():
            entry.setVisible(album in albums)
            entry.highlight(album.id == self._album_id)
        for title, heading in self._headings.items():
            heading.setVisible(not listed.isdisjoint(GROUPS[title]))

    def _fit(self, listed: set[str]) -> list[Album]:
        """Tighten the rows as far as the height demands, and return the albums that still have room."""
        headings = sum(not listed.isdisjoint(GROUPS[title]) for title in self._headings)
        room, rows = self.height() - _TOP_MARGIN - _ROW - 2 * _MARGIN, len(listed - {"settings"}) + headings
        height = min(max(room // (rows + len(self._latest)) - _ROW_GAP, _TIGHTEST_ROW), _ROW)
        pages = (entry for key, entry in self.entries.items() if key != "settings")
        for widget in (*pages, *self.albums.values(), *self._headings.values()):
            widget.setFixedHeight(height)
        return self._latest[: max(room // (height + _ROW_GAP) - rows, 0)]

    def _refresh(self) -> None:
        library, run = self._workspace.library, partial(self._workspace.background.run, self)

        def read_contents() -> dict[str, int]:
            return {key: each.contents(library) for key, each in DESTINATIONS.items()}

        run(library.albums.latest, self._show_albums, topic="albums")
        run(read_contents, self._show_contents, topic="contents", pool="slow")

    def _show_contents(self, contents: dict[str, int]) -> None:
        self._with_contents = {key for key, amount in contents.items() if amount}
        self._update()
        entry, questions = self.entries["review"], contents["review"]
        entry.badge.setText(str(questions) if questions < 1000 else "999+")
        entry.badge.setVisible(bool(questions))
        entry.setAccessibleDescription(f"{questions} waiting")

    def _show_albums(self, latest: list[Album]) -> None:
        """In order of name, so that an album does not move when a photo is dropped on it."""
        self._latest = latest[:_MOST_ALBUMS]
        albums = sorted(self._latest, key=lambda album: album.name.casefold())
        if albums != list(self.albums):
            self.albums = {album: self._album_entry(album) for album in albums}
            refill(self._album_rows, [*self.albums.values()])
        self._update()

    def _album_entry(self, album: Album) -> SidebarEntry:
        workspace = self._workspace
        cover = PreviewLabel(workspace.previews.album_covers, album.name, _ICON_SIZE, 4)
        entry = SidebarEntry(album.name, cover, partial(workspace.album_requested.emit, album.id))
        commands = AlbumCommands(workspace, self, lambda: album).all
        entry.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        entry.customContextMenuRequested.connect(
            lambda point: menu_of(commands, self).popup(entry.mapToGlobal(point))
        )
        return entry


def _heading(title: str) -> QLabel:
    heading = label(title, "small")
    heading.setAlignment(Qt.AlignmentFlag.AlignBottom)
    heading.setContentsMargins(10, 0, 0, 3)
    return heading
