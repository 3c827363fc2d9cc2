"""The cards of all the albums, one album, and the searches that the sidebar offers."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from photo_tagger.errors import UserError
from photo_tagger.gui.actions.albums import AlbumCommands
from photo_tagger.gui.actions.content import offer_message
from photo_tagger.gui.pages.galleries import PhotoGallery, by_addition, by_event, in_order
from photo_tagger.gui.pages.page import CardsPage, Page, header
from photo_tagger.gui.widgets.arrangement import GridContents, GridSection
from photo_tagger.gui.widgets.commands import Command, CommandAction, menu_of
from photo_tagger.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    Part,
    button,
    column,
    icon_button,
    label,
    on_screen,
)
from photo_tagger.gui.widgets.gallery import EmptyMessage
from photo_tagger.gui.widgets.grid import Grid
from photo_tagger.gui.widgets.grid_view import TileState
from photo_tagger.gui.widgets.tiles import CardTiles, paint_badge
from photo_tagger.gui.workspace import Workspace
from photo_tagger.library.content.search import ContentSearchOff
from photo_tagger.query import Query, read
from photo_tagger.records.albums import Album, AlbumCard

_HOW_TO_ADD = "Select photos and press A, or drag them to the album in the sidebar."


class AlbumTiles(CardTiles):
    def name(self, item: AlbumCard) -> str:
        return item.album.name

    def paint(self, painter: QPainter, rect: QRect, item: AlbumCard, state: TileState) -> None:
        super().paint(painter, rect, item, state)
        if not item.album.is_picked:
            paint_badge(painter, rect.adjusted(0, 0, 0, -self.caption), "search")


class AlbumsPage(CardsPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        grid = Grid("Albums", AlbumTiles(workspace.previews.thumbnails), 168)
        self._build_layout("Albums", grid, self._open)
        commands = AlbumCommands(
            workspace, self, lambda: grid.targets[0].album if grid.target_count == 1 else None
        )
        self.gallery.add_commands(
            replace(commands.rename, prominent=True),
            commands.search,
            replace(commands.delete, keys=("Del",), prominent=True),
        )

    def reader(self) -> Callable[[], list[AlbumCard]]:
        return self.library.albums.cards

    def present(self, cards: list[AlbumCard]) -> None:
        advice = "Select photos and press A to start one, or save a search as an album."
        contents = GridContents([GridSection(cards)], lambda card: card.album.id)
        self.gallery.present(contents, EmptyMessage("album", "No albums yet", advice))

    def _open(self, card: AlbumCard) -> None:
        self.workspace.album_requested.emit(card.album.id)


class _TitledPhotosPage(Page):
    """A gallery under its name, with buttons to show and to give all of its photos."""

    def _build_layout(self, title: str, *extras: Part) -> None:
        self._title, self._count = ElidedLabel(title, "title"), label(variant="muted")
        self.gallery = PhotoGallery(self, 170)
        play = button("Slideshow", self.workspace.slideshow_requested.emit, "quiet", "slideshow")
        copy = button(
            "Copy all…", lambda: self.editing.copy(self.gallery.grid.contents.keys), "quiet", "copy"
        )
        self._buttons = play, copy
        top = header(self._title, 4, self._count, STRETCH, play, copy, *extras)
        self.setLayout(column(top, self.gallery, spacing=0))
        self.setFocusProxy(self.gallery)

    def present_failure(self, message: str) -> None:
        self._show(GridContents(), _failure(message))

    def _show(self, contents: GridContents, empty_message: EmptyMessage) -> None:
        self.gallery.present(contents, empty_message)
        self._count.setText(self.workspace.counted(contents.keys) if contents.items else "")
        for each in self._buttons:
            each.setVisible(bool(contents.items))


class FixedSearchPage(_TitledPhotosPage):
    """The results of a search that has its own entry in the sidebar, such as Favourites."""

    def __init__(self, workspace: Workspace, title: str, query: Query, empty_message: EmptyMessage) -> None:
        super().__init__(workspace)
        self._query, self._empty_message = query, empty_message
        self._build_layout(title)

    def reader(self) -> Callable[[], GridContents]:
        return lambda: by_event(self.library.photos.events(self._query))

    def present(self, contents: GridContents) -> None:
        self._show(contents, self._empty_message)


class RecentlyAddedPage(FixedSearchPage):
    """What the last scan brought comes first, however old its photos are."""

    def reader(self) -> Callable[[], GridContents]:
        return lambda: by_addition(self.library.photos.additions(self._query))


class _AlbumData(NamedTuple):
    album: Album
    contents: GridContents
    error: UserError | None = None  # why its search cannot be run


class AlbumPage(_TitledPhotosPage):
    def __init__(self, workspace: Workspace, album_id: int) -> None:
        super().__init__(workspace)
        self.album = Album(album_id, "", "")
        commands = AlbumCommands(workspace, self, lambda: self.album)
        more = icon_button(
            "more", "More", lambda: menu_of(commands.all, self).popup(on_screen(more).bottomLeft())
        )
        self._build_layout("", more)
        CommandAction(commands.rename, self)
        grid = self.gallery.grid

        def picked() -> bool:
            return self.album.is_picked

        self.gallery.add_commands(
            None,
            Command("Use as cover", self._set_cover, "album", when=lambda: grid.target_count == 1),
            Command("Move earlier", lambda: self._nudge(-1), "left", ("Ctrl+Left",), picked),
            Command("Move later", lambda: self._nudge(1), "right", ("Ctrl+Right",), picked),
            Command("Remove from album", self._remove, "close", ("N",), picked, prominent=True),
        )

    def reader(self) -> Callable[[], _AlbumData | None]:
        library, album_id = self.library, self.album.id

        def read_album() -> _AlbumData | None:
            if (album := library.albums.get(album_id)) is None:
                return None
            if album.is_picked:
                return _AlbumData(album, in_order(library.photos.tiles(library.albums.photos_of(album_id))))
            try:
                return _AlbumData(album, by_event(library.photos.events(read(album.query))))
            except UserError as error:
                return _AlbumData(album, GridContents(), error)

        return read_album

    def present(self, data: _AlbumData | None) -> None:
        if data is None:
            self.workspace.destination_requested.emit("albums")
            return
        self.album = data.album
        self._title.setText(self.album.name)
        self._show(data.contents, self._empty_message(data.error))

    def _empty_message(self, error: UserError | None) -> EmptyMessage:
        if isinstance(error, ContentSearchOff):
            return offer_message(self.workspace)
        if error:
            return _failure(str(error))
        advice = _HOW_TO_ADD if self.album.is_picked else "Photos that match its search will appear here."
        return EmptyMessage("album", "This album is empty", advice)

    def can_move(self, photos: list[int], target: int) -> bool:
        shown = self.gallery.grid.contents.index_of
        return self.album.is_picked and target not in photos and all(photo in shown for photo in photos)

    def move_to(self, photos: list[int], target: int) -> None:
        """Put photos where another is. It shifts towards the place that they came from."""
        album, place = self.album, self.gallery.grid.contents.index_of
        after = place[photos[0]] < place[target]
        self.workspace.edit(
            lambda: self.library.albums.move(album.id, photos, target, after=after),
            lambda outcome: f"Moved {self.workspace.counted(photos, outcome.changed)}",
        )

    def _nudge(self, step: int) -> None:
        grid = self.gallery.grid
        neighbour = grid.indexes_of_targets()[0 if step < 0 else -1] + step
        if 0 <= neighbour < len(grid.contents.keys):
            self.move_to(self.gallery.ids, grid.contents.keys[neighbour])

    def _remove(self) -> None:
        album, photos = self.album, self.gallery.ids
        self.workspace.edit(
            lambda: self.library.albums.remove(album.id, photos),
            lambda outcome: f"Removed {self.workspace.counted(photos, outcome.changed)} from the album",
        )

    def _set_cover(self) -> None:
        album, photo = self.album, self.gallery.ids[0]
        self.workspace.edit(lambda: self.library.albums.set_cover(album.id, photo), "Changed the cover")


def _failure(reason: str) -> EmptyMessage:
    return EmptyMessage("warning", "These photos cannot be shown", reason)
