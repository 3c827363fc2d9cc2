"""The main window: its menus, the sidebar, the current page, and the pages opened over it."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QGridLayout, QMainWindow, QStackedWidget, QWidget

from photo_tagger.gui.actions.content import ContentIndexing
from photo_tagger.gui.actions.memory_cards import MemoryCardOffers
from photo_tagger.gui.actions.registration import register
from photo_tagger.gui.actions.scanning import ask_for_folder, make_offers
from photo_tagger.gui.actions.transfer import back_up, offer_export, offer_to_restore
from photo_tagger.gui.desktop import toggle_full_screen
from photo_tagger.gui.pages.albums import AlbumPage
from photo_tagger.gui.pages.detector import DetectorPage
from photo_tagger.gui.pages.page import Page
from photo_tagger.gui.pages.person import PersonPage
from photo_tagger.gui.pages.photos import PhotosPage
from photo_tagger.gui.pages.viewer import ViewerPage, slides_of
from photo_tagger.gui.widgets.commands import Command, CommandAction, key_name
from photo_tagger.gui.widgets.controls import column, frame, label, row
from photo_tagger.gui.widgets.dialogs import Toast, inform
from photo_tagger.gui.widgets.grid import Grid
from photo_tagger.gui.widgets.wording import for_button
from photo_tagger.gui.window.destinations import DESTINATIONS, GROUPS
from photo_tagger.gui.window.drops import DropHandler
from photo_tagger.gui.window.news import NewsReporter
from photo_tagger.gui.window.sidebar import Sidebar
from photo_tagger.gui.window.status import JobBar, NoticeList, SavingBar
from photo_tagger.gui.workspace import Workspace
from photo_tagger.records.people import Crop
from photo_tagger.records.photos import Tile

Standard = QKeySequence.StandardKey
_KEYS = {
    "Arrows, Space, Enter": "Move, select, open",
    "T": "Tag or name",
    "Y, N": "Confirm, reject",
    "M, S": "Merge, split off",
    "Full stop, 1 to 5": "Favourite, stars",
    "C, K, A": "Caption, keyword, add to album",
    "{date}": "Set the date",
    "L, O": "More like this, open with",
    "E, P": "Open a stack, pin a person",
    "H, {bin}": "Hide, move to the bin",
    "+, −, 0": "Larger, smaller, fit",
    "[, ]": "Rotate",
    "B, D, I, F": "Names, draw, details, full screen",
    "{slideshow}, Space": "Slideshow, play or pause",
    "Esc": "Select none, go back",
}


class MainWindow(QMainWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        workspace.setParent(self)
        self.destination = "photos"
        self.photos = PhotosPage(workspace)
        self._pages: dict[str, Page] = {"photos": self.photos}
        self._opened: list[Page] = []  # the stack of pages opened over the sidebar's page
        self._stack = QStackedWidget()
        self._stack.addWidget(self.photos)
        self.sidebar, self.notices = Sidebar(workspace), NoticeList(workspace.preferences)
        self.toast, self.drop_hint = Toast(self._stack, workspace.undo), Toast(self._stack)
        self.drop_hint.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.drops = DropHandler(self, self.sidebar, self.drop_hint, lambda: self.page)
        saving_bar = SavingBar()
        status = column(saving_bar, spacing=0)
        self._bars = frame(column(self.notices)), frame(status)  # above and below the page
        main = column(self._bars[0], self._stack, spacing=0)
        main.setStretchFactor(self._stack, 1)
        body = column(row(self.sidebar, main, spacing=0), self._bars[1], spacing=0)
        body.setStretch(0, 1)
        self.setCentralWidget(frame(body))
        self.setWindowTitle("Photo Tagger")
        self.setMinimumSize(1010, 560)
        self.menu_actions = self._make_menus()

        self.memory_cards = MemoryCardOffers(workspace, self)
        workspace.message_posted.connect(self.toast.show_message)
        workspace.notice_posted.connect(self.notices.post)
        workspace.job_started.connect(lambda job: status.addWidget(JobBar(job)))
        workspace.saving_changed.connect(saving_bar.set_saving)
        workspace.scan_finished.connect(lambda: make_offers(workspace, self))
        self._content_indexing = ContentIndexing(workspace)
        workspace.edited.connect(self._label_history)
        workspace.destination_requested.connect(self.go_to)
        workspace.back_requested.connect(self.go_back)
        workspace.search_requested.connect(self.search)
        workspace.card_requested.connect(lambda card: self.open_page(PersonPage(workspace, card)))
        workspace.detector_requested.connect(lambda each: self.open_page(DetectorPage(workspace, each)))
        workspace.viewer_requested.connect(self._view)
        workspace.album_requested.connect(lambda each: self._switch_to("albums", AlbumPage(workspace, each)))
        workspace.slideshow_requested.connect(self.start_slideshow)
        self.notices.destination_requested.connect(self.go_to)
        NewsReporter(workspace, self.notices.notices)
        self._label_history()
        self._restore()

    @property
    def page(self) -> Page:
        return self._opened[-1] if self._opened else self._pages[self.destination]

    def go_to(self, destination: str) -> None:
        """Show one of the sidebar's pages. Choosing Photos while it is showing clears its search."""
        if destination == self.destination == "photos" and not self._opened and self.photos.search.terms:
            self.photos.search.set_terms([])
        self._switch_to(destination)

    def search(self, query: str) -> None:
        self._switch_to("photos")
        self.photos.look_for(query)

    def start_search(self) -> None:
        self._switch_to("photos")
        self.photos.search.setFocus()

    def open_page(self, page: Page) -> None:
        self._opened.append(page)
        self._stack.addWidget(page)
        self._show_page()

    def start_slideshow(self) -> None:
        """Play the photos of whichever page is showing."""
        if isinstance(self.page, ViewerPage):
            self.page.play_slideshow()
        elif (slides := slides_of(self.page))[0]:
            self._view(*slides).play_slideshow(then_close=True)
        else:
            self.workspace.show_message("Open a search, a person or an album to see it as a slideshow")

    def go_back(self) -> None:
        if not self._opened:
            return
        left = self._opened.pop()
        self._show_page()
        if isinstance(left, ViewerPage):  # come back to the photo that was being looked at
            item = left.items[left.index]
            for grid in self.page.findChildren(Grid):
                index = grid.contents.index_of.get(item.id)
                if grid.isVisible() and index is not None and type(grid.contents.items[index]) is type(item):
                    grid.current = index
                    grid.scroll_to(index)
        left.discard()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            if self.isFullScreen():
                self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)
            elif self._opened:
                self.go_back()
            else:
                self.page.setFocus()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.BackButton:
            self.go_back()
        else:
            self.page.setFocus()  # this also closes the name picker

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange:
            self.menuBar().setVisible(not self.isFullScreen())
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()  # first, so that a slideshow gives back the screen
        preferences = self.workspace.preferences
        preferences.setValue("geometry", self.saveGeometry())
        preferences.setValue("destination", self.destination)
        self.workspace.close()

    def _restore(self) -> None:
        preferences = self.workspace.preferences
        self.resize(QSize(1280, 800).boundedTo(self.screen().availableSize() * 0.92))
        if isinstance(geometry := preferences.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        destination = preferences.value("destination")
        self._switch_to(
            destination if destination in DESTINATIONS and destination != "settings" else "photos"
        )

    def _make_menus(self) -> dict[str, CommandAction]:
        actions = {}
        for title, commands in menus(self).items():
            menu = self.menuBar().addMenu(title)
            for command in commands:
                if command is None:
                    menu.addSeparator()
                else:
                    actions[command.text] = CommandAction(command, self)
                    menu.addAction(actions[command.text])
        return actions

    def _label_history(self) -> None:
        history = self.workspace.library.history
        for verb, step in (("Undo", history.undo_label), ("Redo", history.redo_label)):
            self.menu_actions[verb].setText(for_button(f"{verb}: {step}") if step else verb)
            self.menu_actions[verb].setEnabled(step is not None)

    def _switch_to(self, destination: str, *opened: Page) -> None:
        if destination not in self._pages:
            self._pages[destination] = DESTINATIONS[destination].page(self.workspace)
            self._stack.addWidget(self._pages[destination])
        for page in opened:
            self._stack.addWidget(page)
        self.destination, left, self._opened = destination, self._opened, [*opened]
        self._show_page()
        for page in left:
            page.discard()

    def _view(self, items: Sequence[Tile | Crop], index: int) -> ViewerPage:
        viewer = ViewerPage(self.workspace, items, index)
        for bar in self._bars:
            viewer.full_screen.changed.connect(bar.setHidden)
        self.open_page(viewer)
        return viewer

    def _show_page(self) -> None:
        self.sidebar.setVisible(not self.page.hides_sidebar)
        self._stack.setCurrentWidget(self.page)
        self.page.setFocus()
        self.toast.raise_()
        albums = (page.album.id for page in self._opened if isinstance(page, AlbumPage))
        self.sidebar.highlight(self.destination, next(albums, None))


def menus(window: MainWindow) -> dict[str, list[Command | None]]:
    workspace = window.workspace
    destinations: list[Command | None] = []
    for group in GROUPS.values():
        for key, each in group.items():
            destinations.append(Command(each.title, partial(window.go_to, key), keys=each.keys))
        destinations.append(None)
    return {
        "&File": [
            Command("Add a folder…", lambda: ask_for_folder(workspace, window), keys=(Standard.Open,)),
            Command("Look for changes", workspace.scan, keys=("Ctrl+R",)),
            None,
            Command("Register from samples…", lambda: register(workspace, window), keys=(Standard.New,)),
            None,
            Command("Export tags…", lambda: offer_export(workspace, window), keys=("Ctrl+E",)),
            Command("Back up…", lambda: back_up(workspace, window)),
            Command("Restore…", lambda: offer_to_restore(workspace, window)),
            None,
            Command("Settings", lambda: window.go_to("settings"), keys=("Ctrl+,",)),
            Command("Quit", window.close, keys=("Ctrl+Q",)),
        ],
        "&Edit": [
            Command("Undo", workspace.undo, keys=(Standard.Undo,)),
            Command("Redo", workspace.redo, keys=(Standard.Redo,)),
            None,
            Command("Paste", window.drops.paste, keys=(Standard.Paste,)),
            Command("Search", window.start_search, keys=(Standard.Find,)),
        ],
        "&View": [
            *destinations,
            # Qt's standard keys include Backspace on Windows and Command-Left on a Mac, which pages use.
            Command("Back", window.go_back, keys=("Alt+Left", "Back")),
            Command("Full screen", lambda: toggle_full_screen(window), keys=("F11", "Ctrl+Meta+F")),
            Command("Slideshow", window.start_slideshow, "slideshow", ("F5",)),
        ],
        "&Help": [
            Command("Keyboard shortcuts", lambda: _show_keys(window), keys=("F1", "Ctrl+/")),
            Command("About Photo Tagger", lambda: _show_about(window)),
        ],
    }


def _show_keys(window: QWidget) -> None:
    table = QGridLayout()
    table.setHorizontalSpacing(18)
    table.setVerticalSpacing(6)
    names = {"bin": key_name("Del"), "slideshow": key_name("F5"), "date": key_name("Ctrl+D")}
    for line, (keys, meaning) in enumerate(_KEYS.items()):
        table.addWidget(label(keys.format(**names), "strong"), line, 0)
        table.addWidget(label(meaning), line, 1)
    inform(window, "Keyboard shortcuts", "They act on the selection, or else on the outlined picture.", table)


def _show_about(window: QWidget) -> None:
    text = "Tags the people and pets in your photos, on this computer alone. MIT licence."
    inform(window, f"Photo Tagger {version('photo-tagger')}", text)
