"""How photos, crops, cards, questions and finds are painted in a grid."""

from typing import Any

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from photo_tagger.gui.widgets import theme
from photo_tagger.gui.widgets.badges import SHADE, BadgeCache, describe_badges, paint_badges, words_of
from photo_tagger.gui.widgets.grid_view import TilePainter, TileState
from photo_tagger.gui.widgets.previews import PreviewCache
from photo_tagger.gui.widgets.theme import draw_icon
from photo_tagger.plurals import count_items
from photo_tagger.records.detectors import DetectorCard, Find
from photo_tagger.records.exchange import Disagreement
from photo_tagger.records.people import Crop, Question
from photo_tagger.records.photos import Tile


class PhotoTiles(TilePainter):
    def __init__(self, previews: PreviewCache, badges: BadgeCache) -> None:
        super().__init__(previews)
        self._badges = badges

    def paint(self, painter: QPainter, rect: QRect, item: Tile, state: TileState) -> None:
        self.previews.draw(painter, item.id, rect, 4)
        paint_state(painter, rect, 4, state)
        paint_badges(painter, rect, self._badges.get(item.id), item.stack)

    def describe(self, item: Tile) -> str:
        return describe_badges(self._badges.get(item.id), item.stack)

    def has_button(self, item: Tile) -> bool:
        return item.stack is not None

    def tooltip(self, item: Tile) -> str:
        return words_of(self._badges.get(item.id))


class CropTiles(TilePainter):
    gap = 8

    def paint(self, painter: QPainter, rect: QRect, item: Crop, state: TileState) -> None:
        self.previews.draw(painter, item.id, rect, 10)
        if item.faceless and item.status in ("confirmed", "automatic", "suggested"):
            paint_badge(painter, rect, "clothes")
        paint_state(painter, rect, 10, state)

    def describe(self, item: Crop) -> str:
        return item.status.capitalize() + (", without a face" if item.faceless else "")


class QuestionTiles(TilePainter):
    gap = 10
    caption = 22

    def paint(self, painter: QPainter, rect: QRect, item: Question, state: TileState) -> None:
        picture = rect.adjusted(0, 0, 0, -self.caption)
        CropTiles(self.previews).paint(painter, picture, item.crop, state)
        paint_line(painter, rect, picture.bottom() + 5, self.describe(item), theme.font(12), "muted")

    def describe(self, item: Question) -> str:
        reach = item.reach
        return (
            "Tagged already" if item.crop.status == "automatic" else count_items(reach.photos, reach.videos)
        )


class DisagreementTiles(TilePainter):
    """The crop that the names are for, or the whole photo if the file's name has no box."""

    gap, caption = QuestionTiles.gap, QuestionTiles.caption

    def __init__(self, portraits: PreviewCache, thumbnails: PreviewCache) -> None:
        super().__init__(portraits)
        self._thumbnails = thumbnails

    def paint(self, painter: QPainter, rect: QRect, item: Disagreement, state: TileState) -> None:
        picture = rect.adjusted(0, 0, 0, -self.caption)
        previews = self.previews if item.appearance_id else self._thumbnails
        previews.draw(painter, item.appearance_id or item.photo_id, picture, 10)
        paint_state(painter, picture, 10, state)
        paint_line(painter, rect, picture.bottom() + 5, self.describe(item), theme.font(12), "muted")

    def describe(self, item: Disagreement) -> str:
        return item.path.name


class CardTiles(TilePainter):
    """A cover over a name and a line of detail. As it stands it paints a person's or a pet's card."""

    gap = 18
    caption = 44

    def cover(self, item: Any) -> int | None:
        return item.cover

    def name(self, item: Any) -> str | None:
        return item.name

    def detail(self, item: Any) -> str:
        return count_items(item.photos, item.videos)

    def paint(self, painter: QPainter, rect: QRect, item: Any, state: TileState) -> None:
        picture, name = rect.adjusted(0, 0, 0, -self.caption), self.name(item)
        self.previews.draw(painter, self.cover(item), picture, 18)
        paint_state(painter, picture, 18, state)
        font, top = (
            theme.font(13, QFont.Weight.DemiBold if name else QFont.Weight.Medium),
            picture.bottom() + 8,
        )
        paint_line(painter, rect, top, name or "Add a name", font, "text" if name else "accent")
        paint_line(painter, rect, top + 18, self.detail(item), theme.font(12), "muted")

    def describe(self, item: Any) -> str:
        return f"{self.name(item) or 'Unnamed'}, {self.detail(item)}"


def paint_line(painter: QPainter, tile: QRect, top: int, text: str, font: QFont, role: str) -> None:
    painter.setFont(font)
    painter.setPen(theme.colour(role))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, tile.width())
    painter.drawText(QRect(tile.left(), top, tile.width(), 18), Qt.AlignmentFlag.AlignCenter, text)


def paint_badge(painter: QPainter, picture: QRect, icon_name: str) -> None:
    disc = QRectF(picture.right() - 26, picture.bottom() - 26, 22, 22)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(SHADE)
    painter.drawEllipse(disc)
    draw_icon(painter, icon_name, disc.adjusted(4, 4, -4, -4), QColor("white"))


def paint_state(painter: QPainter, picture: QRect, radius: float, state: TileState) -> None:
    """Paint the frame and tick of a selected tile, and the focus ring of the current one."""
    if not any(state):
        return
    rect, accent = QRectF(picture), theme.colour("accent")
    if state.selected:
        painter.setPen(QPen(accent, 3))
        painter.setBrush(theme.colour("accent", 0.18))
        painter.drawRoundedRect(rect.adjusted(1.5, 1.5, -1.5, -1.5), radius - 1.5, radius - 1.5)
    if state.focused:
        painter.setPen(QPen(theme.colour("text") if state.selected else accent, 2.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(rect.adjusted(-2.75, -2.75, 2.75, 2.75), radius + 2.75, radius + 2.75)
    if state.selected or state.hovered:
        disc = QRectF(rect.left() + 9, rect.top() + 9, 20, 20)
        painter.setPen(QPen(QColor("white"), 1.5))
        painter.setBrush(accent if state.selected else QColor(0, 0, 0, 60))
        painter.drawEllipse(disc)
        if state.selected:
            draw_icon(painter, "check", disc.adjusted(3, 3, -3, -3), theme.colour("on_accent"))


class FindTiles(TilePainter):
    gap = 10
    caption = 22

    def paint(self, painter: QPainter, rect: QRect, item: Find, state: TileState) -> None:
        picture = rect.adjusted(0, 0, 0, -self.caption)
        self.previews.draw(painter, (item.photo_id, item.box), picture, 10)
        paint_state(painter, picture, 10, state)
        if item.status != "confirmed":
            paint_line(painter, rect, picture.bottom() + 5, self.describe(item), theme.font(12), "muted")

    def describe(self, item: Find) -> str:
        return f"{int(100 * item.score)}%"


class DetectorTiles(CardTiles):
    def cover(self, item: DetectorCard) -> int:
        return item.id

    def detail(self, item: DetectorCard) -> str:
        if item.reliability is None:
            return "Not learnt yet"
        if item.suggested and not item.photos:
            return f"{item.suggested:,} suggested"
        return super().detail(item)
