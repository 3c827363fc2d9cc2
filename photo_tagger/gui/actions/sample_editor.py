"""A grid of the samples, with the current one shown large so that its box can be adjusted."""

from collections.abc import Hashable

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QWidget

from photo_tagger.geometry import WHOLE, Box
from photo_tagger.gui.actions.samples import DraftSample, DraftSamples
from photo_tagger.gui.pictures import rect_in, square_around
from photo_tagger.gui.widgets import theme
from photo_tagger.gui.widgets.arrangement import GridContents, GridSection
from photo_tagger.gui.widgets.canvas import BoxMarker, Canvas
from photo_tagger.gui.widgets.commands import Command, CommandAction
from photo_tagger.gui.widgets.controls import MARGIN, ElidedLabel, action_button, column, frame, row
from photo_tagger.gui.widgets.grid import Grid
from photo_tagger.gui.widgets.grid_view import TilePainter, TileState
from photo_tagger.gui.widgets.previews import PreviewCache
from photo_tagger.gui.widgets.theme import draw_icon
from photo_tagger.gui.widgets.tiles import paint_line, paint_state
from photo_tagger.gui.workspace import Workspace

_TILE, _COLUMNS, _RADIUS = 96, 3, 10
_OWN = "own"  # the key of the sample's box; the others' keys are their boxes


class SampleTiles(TilePainter):
    gap = 10

    def __init__(self, previews: PreviewCache, samples: DraftSamples) -> None:
        super().__init__(previews)
        self._samples = samples

    def paint(self, painter: QPainter, rect: QRect, item: DraftSample, state: TileState) -> None:
        draft, waiting = item.draft, self._samples.is_waiting(item)
        painter.setOpacity(0.5 if waiting or (draft.jpeg and not draft.box) else 1)
        self.previews.draw(painter, (draft.jpeg, None if waiting else draft.box), rect, _RADIUS)
        painter.setOpacity(1)
        if not draft.jpeg:
            paint_line(
                painter,
                rect.adjusted(6, 0, -6, 0),
                rect.center().y() - 12,
                draft.label,
                theme.font(12),
                "muted",
            )
        if draft.flaw and not waiting:
            disc = QRectF(rect.right() - 28, rect.bottom() - 28, 24, 24)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.DARK.caution))  # drawn on a photo, so the same in both schemes
            painter.drawEllipse(disc)
            draw_icon(painter, "warning", disc.adjusted(4, 3.5, -4, -4.5), QColor(theme.DARK.page))
        paint_state(painter, rect, _RADIUS, state)

    def describe(self, item: DraftSample) -> str:
        return ", ".join(filter(None, [item.draft.label, item.draft.flaw]))


class SampleEditor(QWidget):
    def __init__(self, workspace: Workspace, samples: DraftSamples) -> None:
        super().__init__()
        self._background, self._samples = workspace.background, samples
        self._shown: DraftSample | None = None
        previews = PreviewCache(workspace.background, _boxed_picture)
        previews.setParent(self)
        self.grid = Grid("Samples", SampleTiles(previews, samples), _TILE)
        self.grid.setFixedWidth(_COLUMNS * (_TILE + SampleTiles.gap) + 2 * MARGIN - SampleTiles.gap)
        self.grid.activated.connect(lambda sample: self.grid.go_to(self.grid.contents.index_of[sample]))
        self.grid.current_changed.connect(self._show_current)
        self.canvas = Canvas(margin=12)
        self.canvas.setAccessibleName("Sample")
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.clicked.connect(self._clicked)
        self.canvas.moved.connect(lambda _, box: self._set_box(box))
        self.canvas.drawn.connect(self._set_box)
        self._label, self._advice, self._flaw = (
            ElidedLabel(variant="entry", path=True),
            ElidedLabel(variant="small"),
            ElidedLabel(variant="caution"),
        )
        remove = CommandAction(Command("Leave out", self._remove, "trash", ("Del", "Backspace")), self)
        words = column(self._label, self._advice, self._flaw, spacing=2)
        foot = row(words, action_button(remove), margins=(14, 0, 10, 10))
        foot.setStretchFactor(words, 1)
        card = frame(column(self.canvas, foot, spacing=0), "card")
        self.setLayout(row(self.grid, column(card, margins=(0, 6, MARGIN, 0)), spacing=0))
        samples.changed.connect(self._present)

    def _present(self) -> None:
        self.grid.set_contents(GridContents([GridSection(self._samples.items)]))
        if self._samples.items and self.grid.current is None:
            self.grid.go_to(0)
        self._show_current()

    def _show_current(self) -> None:
        sample = None if self.grid.current is None else self.grid.contents.items[self.grid.current]
        if sample is not self._shown:
            self._shown = sample
            self.canvas.set_zoom(1)
            self.canvas.set_image(QImage())
            jpeg = sample.draft.jpeg if sample else b""
            self._background.run(self, lambda: QImage.fromData(jpeg), self.canvas.set_image, topic="picture")
        if sample is None:
            return
        draft, waiting = sample.draft, self._samples.is_waiting(sample)
        others = [BoxMarker(box, box, "Use this one", "faint") for box in draft.others if box != draft.box]
        self.canvas.set_markers(
            [] if waiting else others + ([BoxMarker(_OWN, draft.box)] if draft.box else [])
        )
        self.canvas.pick(_OWN)
        flaw = "" if waiting else draft.flaw
        left_out = " Draw a box, or it is left out." if draft.jpeg else " It is left out."
        self._label.setText(draft.label)
        self._flaw.setText(flaw + ("" if draft.box else left_out))
        self._flaw.setVisible(bool(flaw))
        self._advice.setText(
            "Looking for what the samples share…"
            if waiting
            else "Drag the box or its edges, or draw another."
            + (" Click a faint box to use it." if others else "")
        )
        self._advice.setVisible(not flaw)

    def _clicked(self, key: Hashable | None) -> None:
        if isinstance(key, Box):
            self._set_box(key)
        self.canvas.pick(_OWN)

    def _set_box(self, box: Box) -> None:
        if self._shown:
            self._samples.set_box(self._shown, box)

    def _remove(self) -> None:
        self._samples.remove(self.grid.selected or ([self._shown] if self._shown else []))


def _boxed_picture(key: tuple[bytes, Box | None]) -> QImage:
    """A square crop around the box, with everything outside the box dimmed."""
    jpeg, box = key
    image = QImage.fromData(jpeg).convertToFormat(QImage.Format.Format_RGB32)
    if image.isNull():
        return image
    square = square_around(image, box or WHOLE, room=1.6)
    if box:
        unit, inside, outside = square.width() / _TILE, QPainterPath(), QPainterPath()
        room = square.toRectF().adjusted(4 * unit, 4 * unit, -4 * unit, -4 * unit)
        inside.addRoundedRect(rect_in(image, box) & room, 6 * unit, 6 * unit)
        outside.addRect(image.rect())
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(outside - inside, QColor(0, 0, 0, 80))
            painter.strokePath(inside, QPen(QColor("white"), 1.5 * unit))
    return image.copy(square)
