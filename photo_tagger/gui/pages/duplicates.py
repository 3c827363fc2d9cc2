"""The pictures that are in several files, with their copies side by side."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import Path

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QPainter

from photo_tagger.gui import desktop
from photo_tagger.gui.actions.binning import BIN_KEYS, bin_files
from photo_tagger.gui.pages.page import Page, header
from photo_tagger.gui.widgets import theme
from photo_tagger.gui.widgets.arrangement import GridContents, GridSection
from photo_tagger.gui.widgets.commands import Command
from photo_tagger.gui.widgets.controls import STRETCH, ElidedLabel, button, column, label
from photo_tagger.gui.widgets.gallery import EmptyMessage, GalleryView
from photo_tagger.gui.widgets.grid import Grid
from photo_tagger.gui.widgets.grid_view import TilePainter, TileState
from photo_tagger.gui.widgets.tiles import paint_state
from photo_tagger.gui.widgets.wording import file_size
from photo_tagger.gui.workspace import Workspace
from photo_tagger.plurals import count
from photo_tagger.records.duplicates import CopyFile
from photo_tagger.records.photos import Tile

_TILE_HEIGHT, _LINE_HEIGHT = 170, 17
_NARROWEST = 0.9  # a tile's aspect, which leaves room for its caption
_NONE = EmptyMessage(
    "copy", "No duplicates", "Copies of a picture show here, even if they were resized or compressed again."
)


class CopyTiles(TilePainter):
    gap, caption = 12, 8 + 3 * _LINE_HEIGHT

    def paint(self, painter: QPainter, rect: QRect, item: CopyFile, state: TileState) -> None:
        picture = rect.adjusted(0, 0, 0, -self.caption)
        self.previews.draw(painter, item.photo_id, picture, 8)
        paint_state(painter, picture, 8, state)
        lines = (
            (
                f"{item.kind.capitalize()} · {file_size(item.size)}",
                True,
                "accent" if item.kind == "best" else "text",
            ),
            (f"{item.width} × {item.height} · {item.path.parent.name}", False, "muted"),
            (item.path.name, False, "muted"),
        )
        for number, (text, is_bold, role) in enumerate(lines):
            painter.setFont(theme.font(12, QFont.Weight.DemiBold if is_bold else QFont.Weight.Normal))
            painter.setPen(theme.colour(role))
            cut = Qt.TextElideMode.ElideMiddle if text == item.path.name else Qt.TextElideMode.ElideRight
            line = QRect(
                rect.left(), picture.bottom() + 7 + number * _LINE_HEIGHT, rect.width(), _LINE_HEIGHT
            )
            painter.drawText(line, painter.fontMetrics().elidedText(text, cut, rect.width()))

    def describe(self, item: CopyFile) -> str:
        return f"{item.path}\n{item.kind.capitalize()}, {item.width} × {item.height}, {file_size(item.size)}"


def _section(copies: Sequence[CopyFile]) -> GridSection:
    aspects = [max(copy.width / copy.height, _NARROWEST) for copy in copies]
    return GridSection(copies, copies[0].path.name, count(len(copies), "file"), aspects)


class DuplicatesPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.grid = grid = Grid("Duplicates", CopyTiles(workspace.previews.thumbnails), _TILE_HEIGHT)
        grid.click_opens = False
        grid.activated.connect(self._open)
        self.gallery = GalleryView(grid)
        self.gallery.add_commands(
            Command("Open", lambda: self._open(grid.targets[0]), "photos"),
            Command(
                "Show in file manager",
                lambda: desktop.reveal(grid.targets[0].path),
                "folder",
                when=lambda: grid.target_count == 1,
            ),
            None,
            Command("Keep only this…", self._keep_targets, "check", ("K",), self._others, prominent=True),
            Command("Not a copy", self._separate, "split", ("N",), self._separable, prominent=True),
            Command("Move to the bin…", self._bin_targets, "trash", BIN_KEYS, prominent=True),
        )
        self._summary = ElidedLabel(variant="muted")
        self._tidy = button("Keep only the best…", self._keep_the_best, "", "trash")
        self._tidy.hide()
        top = header(label("Duplicates", "title"), 14, self._summary, STRETCH, self._tidy)
        self.setLayout(column(top, self.gallery, spacing=0))
        self.setFocusProxy(self.gallery)

    def reader(self) -> Callable[[], tuple[GridContents, str]]:
        duplicates = self.library.duplicates

        def read() -> tuple[GridContents, str]:
            sets = duplicates.sets()
            spare = sum(copy.size for copies in sets for copy in copies[1:])
            summary = f"{count(len(sets), 'picture')} · {file_size(spare)} in spare copies" if sets else ""
            return GridContents(list(map(_section, sets)), attrgetter("path")), summary

        return read

    def present(self, data: tuple[GridContents, str]) -> None:
        contents, summary = data
        self.gallery.present(contents, _NONE)
        self._summary.setText(summary)
        self._tidy.setVisible(bool(contents.items))

    def _set_of(self, copy: CopyFile) -> Sequence[CopyFile]:
        contents = self.grid.contents
        return contents.section_of(contents.index_of[copy.path]).items

    def _others(self) -> list[Path]:
        """The rest of the sets that the targets are in."""
        targets = self.grid.targets
        kept = {copy.path for copy in targets}
        return [other.path for copy in targets for other in self._set_of(copy) if other.path not in kept]

    def _separable(self) -> list[int]:
        """Files that hold the very same picture cannot be told apart."""
        targets = (copy for copy in self.grid.targets if copy.kind != "identical")
        return [copy.photo_id for copy in targets if self._set_of(copy)[-1].kind != "identical"]

    def _open(self, copy: CopyFile) -> None:
        """The viewer steps through the copies, which shows how they differ."""
        tiles = {each.photo_id: Tile(each.photo_id, each.width / each.height) for each in self._set_of(copy)}
        self.workspace.viewer_requested.emit(list(tiles.values()), list(tiles).index(copy.photo_id))

    def _separate(self) -> None:
        photo_ids = self._separable()
        self.workspace.edit(
            lambda: self.library.duplicates.separate(photo_ids),
            lambda outcome: f"{self.workspace.counted(photo_ids, outcome.changed)} will be shown separately",
        )

    def _keep_targets(self) -> None:
        self._bin(self._others(), needs_copies=True)

    def _keep_the_best(self) -> None:
        self._bin([copy.path for copy in self.grid.contents.items if copy.kind != "best"], needs_copies=True)

    def _bin_targets(self) -> None:
        self._bin([copy.path for copy in self.grid.targets], needs_copies=False)

    def _bin(self, paths: Sequence[Path], needs_copies: bool) -> None:
        bin_files(
            self.workspace, self, lambda: self.library.bin.plan_for_files(paths, needs_copies=needs_copies)
        )
