"""The half of the grid that scrolls and paints. Only the tiles in view cost anything."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from photo_tagger.gui.widgets import theme
from photo_tagger.gui.widgets.arrangement import (
    HEADING_HEIGHT,
    GridArrangement,
    GridContents,
    GridSection,
    SectionHeading,
)
from photo_tagger.gui.widgets.controls import MARGIN
from photo_tagger.gui.widgets.previews import PreviewCache

_TOP, _FOOT = 6, 84  # margins; the bottom one leaves room for the selection bar
_MOST_ARRANGED_AT_ONCE = 10_000  # photos; squares are quick at any number
_SHORTEST_CUT_DETAIL = 160  # pixels; a heading with less room shows its detail whole, or not at all


class TileState(NamedTuple):
    selected: bool = False
    hovered: bool = False
    focused: bool = False


class TilePainter:
    """How one kind of item looks in a grid."""

    gap = 4
    caption = 0  # the height of the text under each picture

    def __init__(self, previews: PreviewCache) -> None:
        self.previews = previews

    def paint(self, painter: QPainter, rect: QRect, item: Any, state: TileState) -> None:
        raise NotImplementedError

    def has_button(self, item: Any) -> bool:
        """Whether the badge at the tile's top right corner can be clicked."""
        return False

    def describe(self, item: Any) -> str:
        """What a screen reader says."""
        raise NotImplementedError

    def tooltip(self, item: Any) -> str:
        return self.describe(item)


class GridView(QAbstractScrollArea):
    rearranged = Signal()

    def __init__(self, tiles: TilePainter, size: int) -> None:
        super().__init__()
        self.contents = self._wanted = GridContents()
        self.detail_of: Callable[[GridSection], str] = lambda section: section.detail
        self.tiles, self.tile_size = tiles, size
        self.arrangement = GridArrangement(self.contents, 0, size, 0)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(40)
        self.verticalScrollBar().rangeChanged.connect(self._show_handle_if_needed)
        self._show_handle_if_needed(0, 0)
        self._arranged_width = 0
        tiles.previews.arrived.connect(self.redraw)

    def set_contents(self, contents: GridContents) -> None:
        """Show other contents, keeping in place whatever is in view."""
        self._rearrange(contents)

    def set_tile_size(self, size: int) -> None:
        self.tile_size = size
        self._rearrange(self._wanted)

    def redraw(self) -> None:
        self.viewport().update()

    def tile_rect(self, index: int) -> QRect:
        return QRect(*self.arrangement.rect(index)).translated(self._origin())

    def index_at(self, point: QPoint) -> int | None:
        return next(iter(self.indexes_in(QRect(point, point))), None)

    def indexes_in(self, area: QRect) -> list[int]:
        area = area.translated(-self._origin())
        tiles = self.arrangement.tiles_between(area.top(), area.bottom())
        return [index for index, rect in tiles if area.intersects(QRect(*rect))]

    def heading_at(self, point: QPoint) -> SectionHeading | None:
        point = point - self._origin()
        headings = self.arrangement.headings_between(point.y(), point.y())
        return next((each for each in headings if 0 <= point.x() - each.left < each.width), None)

    def scroll_to(self, index: int) -> None:
        rect, bar = self.tile_rect(index), self.verticalScrollBar()
        below, above = rect.bottom() + _FOOT - self.viewport().height(), rect.top() - HEADING_HEIGHT - _TOP
        bar.setValue(bar.value() + min(max(below, 0), above))

    def state_of(self, index: int) -> TileState:
        return TileState()

    def paintEvent(self, event: QPaintEvent) -> None:
        origin = self._origin()
        top, bottom = event.rect().top() - origin.y(), event.rect().bottom() - origin.y()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
            for index, rect in self.arrangement.tiles_between(top - _TOP, bottom + _TOP):
                item = self.contents.items[index]
                self.tiles.paint(painter, QRect(*rect).translated(origin), item, self.state_of(index))
            for heading in self.arrangement.headings_between(top, bottom):
                rect_of_text = QRect(heading.left, heading.top, heading.width, HEADING_HEIGHT - 4)
                self._paint_heading(painter, rect_of_text.translated(origin), heading)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.viewport().width() == self._arranged_width:
            self._set_range()
        else:
            self._rearrange(self._wanted)

    def _paint_heading(self, painter: QPainter, rect: QRect, heading: SectionHeading) -> None:
        section = self.contents.sections[heading.section]
        _paint_text(painter, rect, section.title, theme.font(14, QFont.Weight.DemiBold), "text")
        detail, font = self.detail_of(section), theme.font(13)
        if rect.width() >= min(QFontMetrics(font).horizontalAdvance(detail), _SHORTEST_CUT_DETAIL):
            _paint_text(painter, rect, detail, font, "muted")

    def _origin(self) -> QPoint:
        return QPoint(MARGIN, _TOP - self.verticalScrollBar().value())

    def _rearrange(self, contents: GridContents) -> None:
        """Lay out the contents. A large layout is computed in the background while the old one shows."""
        self._wanted, self._arranged_width = contents, self.viewport().width()
        width = self._arranged_width - MARGIN - MARGIN // 2
        arrange = partial(
            GridArrangement, contents, width, self.tile_size, self.tiles.gap, self.tiles.caption
        )
        background = self.tiles.previews.background
        if len(contents.items) > _MOST_ARRANGED_AT_ONCE and contents.sections[0].aspects:
            background.run(self, arrange, partial(self._set_arrangement, contents), topic="arrangement")
        else:
            background.drop(self, "arrangement")
            self._set_arrangement(contents, arrange())

    def _set_arrangement(self, contents: GridContents, arrangement: GridArrangement) -> None:
        bar = self.verticalScrollBar()
        in_view = self.indexes_in(self.viewport().rect()) if bar.value() else []
        anchors = [(self.contents.keys[index], self.tile_rect(index).top()) for index in in_view]
        self.contents, self.arrangement = contents, arrangement
        self._set_range()
        for key, top in anchors:
            if key in contents.index_of:
                bar.setValue(bar.value() + self.tile_rect(contents.index_of[key]).top() - top)
                break
        self.redraw()
        self.rearranged.emit()

    def _set_range(self) -> None:
        bar, height = self.verticalScrollBar(), self.viewport().height()
        bar.setPageStep(height)
        bar.setRange(0, max(_TOP + self.arrangement.height + _FOOT - height, 0))

    def _show_handle_if_needed(self, _: int, maximum: int) -> None:
        # Hiding the bar would change the width, and so the layout that decides whether it is needed.
        self.verticalScrollBar().setEnabled(maximum > 0)


def _paint_text(painter: QPainter, room: QRect, text: str, font: QFont, role: str) -> None:
    """Paint a part of a heading at the left of `room`, which shrinks by as much."""
    painter.setFont(font)
    painter.setPen(theme.colour(role))
    metrics = painter.fontMetrics()
    if metrics.horizontalAdvance(text) > room.width():
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width())
    painter.drawText(room.left(), room.bottom() - 9, text)
    room.setLeft(room.left() + metrics.horizontalAdvance(text) + 10)
