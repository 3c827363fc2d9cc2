"""A picture that can be zoomed and panned, with labelled boxes that can be picked, moved and drawn."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QImage,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from photo_tagger.geometry import Box
from photo_tagger.gui.widgets import theme
from photo_tagger.gui.widgets.theme import draw_icon

_GREATEST_ZOOM = 16.0
_FADE_MS = 400
Cursor = Qt.CursorShape
_GRIP = 7  # pixels from an edge within which the pointer grabs it
_SMALLEST = 8  # pixels; a smaller box was drawn by accident
_WHOLE_BOX = frozenset(Box._fields)
# Boxes lie on photos, not on the window, so their colours are the same in both schemes.
_TONES = {"plain": "#ffffff", "unsure": "#ffc24b", "faint": "#d0ffffff", "picked": theme.DARK.accent}


class ZoomView(QWidget):
    zoomed = Signal()

    def __init__(self, margin: int = 0) -> None:
        super().__init__()
        self.image = QImage()
        self.zoom = 1.0  # 1 fits the whole picture
        self._margin = margin
        self._centre = QPointF(0.5, 0.5)  # the point of the picture that is in the middle of the view
        self._panning_from: QPointF | None = None
        self._clicked_before = False
        self._fitted = QImage()
        self._background: str | None = None
        self._fading = QImage()  # a copy of the whole view, which fades to show the next picture
        self._fade = QVariantAnimation(self, startValue=1.0, endValue=0.0, duration=_FADE_MS)
        self._fade.valueChanged.connect(lambda _: self.update())
        self._fade.finished.connect(lambda: self._fading.swap(QImage()))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set_image(self, image: QImage) -> None:
        self.image, self._fitted = image, QImage()
        self.update()

    def set_surround(self, margin: int, colour: str | None) -> None:
        """With no colour, the page shows round the picture."""
        self._margin, self._background = margin, colour
        self.update()

    def fade_out(self) -> None:
        """Dissolve from what shows now to the picture that is set next."""
        scale = self.devicePixelRatioF()
        self._fading = QImage(self.size() * scale, QImage.Format.Format_ARGB32_Premultiplied)
        self._fading.setDevicePixelRatio(scale)
        self._fading.fill(Qt.GlobalColor.transparent)
        with QPainter(self._fading) as painter:
            self._paint_picture(painter)
        self._fade.start()

    def picture_rect(self) -> QRectF:
        room = QSizeF(self.size()) - QSizeF(2 * self._margin, 2 * self._margin)
        shape = QSizeF(1, 1) if self.image.isNull() else QSizeF(self.image.size())
        size = shape.scaled(room, Qt.AspectRatioMode.KeepAspectRatio) * self.zoom
        left = _placed(self.width(), size.width(), self._centre.x())
        return QRectF(QPointF(left, _placed(self.height(), size.height(), self._centre.y())), size)

    def fraction_at(self, point: QPointF) -> QPointF:
        rect = self.picture_rect()
        return QPointF((point.x() - rect.left()) / rect.width(), (point.y() - rect.top()) / rect.height())

    def set_zoom(self, zoom: float, about: QPointF | None = None) -> None:
        point = QRectF(self.rect()).center() if about is None else about
        fraction = self.fraction_at(point)
        self.zoom = min(max(zoom, 1.0), _GREATEST_ZOOM)
        self._pin(fraction, point)
        self.zoomed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint_picture(painter)
            if self._fade.state() == QVariantAnimation.State.Running:
                painter.setOpacity(self._fade.currentValue())
                painter.drawImage(0, 0, self._fading)

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.set_zoom(self.zoom * (1 + event.value()), event.position())
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.set_zoom(self.zoom * 1.25 ** (event.angleDelta().y() / 120), event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._clicked_before:  # otherwise this ends the double click that opened the picture
            self.set_zoom(1 if self.zoom > 1 else 2.5, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._panning_from = self.fraction_at(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._panning_from is not None:
            self._pin(self._panning_from, event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._panning_from, self._clicked_before = None, True

    def _paint_picture(self, painter: QPainter) -> None:
        if self._background:
            painter.fillRect(self.rect(), QColor(self._background))
        if self.image.isNull():
            return
        rect = self.picture_rect()
        pixels = (rect.size() * self.devicePixelRatioF()).toSize()
        if self.zoom == 1:  # cache a smooth copy, because QPainter shrinks images coarsely
            if self._fitted.size() != pixels:
                self._fitted = self.image.scaled(pixels, mode=Qt.TransformationMode.SmoothTransformation)
            painter.drawImage(rect, self._fitted)
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(rect, self.image)

    def _pin(self, fraction: QPointF, point: QPointF) -> None:
        """Put this point of the picture under this point of the view."""
        size, offset = self.picture_rect().size(), QRectF(self.rect()).center() - point
        self._centre = fraction + QPointF(offset.x() / size.width(), offset.y() / size.height())
        self.update()


def _placed(room: float, length: float, centre: float) -> float:
    """The picture's offset on one axis: centred if it fits, and otherwise with no gap at either end."""
    if length <= room:
        return (room - length) / 2
    return min(max(room / 2 - centre * length, room - length), 0)


@dataclass(frozen=True)
class BoxMarker:
    key: Hashable
    box: Box
    text: str = ""
    tone: str = "plain"  # a "faint" one shows its text only when pointed at
    badge: str = ""  # an icon before the text
    movable: bool = True


@dataclass
class _Gesture:
    start: QPointF
    marker: BoxMarker | None  # None draws a new box
    edges: frozenset[str]
    box: Box | None = None  # None until the pointer has really moved


class Canvas(ZoomView):
    """A drag changes the picked box, or draws a new one; if zoomed in it pans, unless `drawing`."""

    clicked = Signal(object)  # a marker's key, or None
    moved = Signal(object, object)  # a marker's key and its new Box
    drawn = Signal(object)  # a Box

    def __init__(self, margin: int = 0) -> None:
        super().__init__(margin)
        self.markers: list[BoxMarker] = []
        self.picked: Hashable | None = None
        self.drawing = False
        self.draws_unasked = True  # whether a drag on the whole picture draws a box without `drawing`
        self._pointer_hidden = False
        self._pointed: Hashable | None = None
        self._gesture: _Gesture | None = None
        self._pressed_at: QPointF | None = None
        self.setMouseTracking(True)

    def set_markers(self, markers: Sequence[BoxMarker]) -> None:
        self.markers = list(markers)
        self.update()

    def pick(self, key: Hashable | None) -> None:
        self.picked = key
        self.update()

    def hide_pointer(self, hidden: bool) -> None:
        if hidden != self._pointer_hidden:
            self._pointer_hidden = hidden
            self.setCursor(self._cursor(frozenset(), None))

    def point_at(self, key: Hashable | None) -> None:
        if key != self._pointed:
            self._pointed = key
            self.update()

    def rect_of(self, box: Box) -> QRectF:
        picture = self.picture_rect()
        corner = picture.topLeft() + QPointF(box.left * picture.width(), box.top * picture.height())
        return QRectF(corner.x(), corner.y(), box.width * picture.width(), box.height * picture.height())

    def marker_at(self, point: QPointF) -> BoxMarker | None:
        """The marker whose label is here, or else the smallest whose box is."""
        labelled = [marker for marker, rect in self._labels(self.markers) if rect.contains(point)]
        boxed = [marker for marker in self.markers if self.rect_of(marker.box).contains(point)]
        return min(labelled or boxed, key=lambda marker: marker.box.area, default=None)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.image.isNull():
            return
        markers = self._markers_as_dragged()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for marker in markers:
                self._paint_box(painter, marker)
            for marker, rect in self._labels(markers):
                self._paint_label(painter, marker, rect)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self.image.isNull():
            event.ignore()
            return
        point = self._pressed_at = event.position()
        if edges := self._edges_at(point):
            self._gesture = _Gesture(point, self._picked_marker(), edges)
        elif self.drawing or (self.draws_unasked and self.zoom == 1):
            self._gesture = _Gesture(point, None, frozenset())
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._pressed_at is None and not event.buttons():
            marker = self.marker_at(point)
            self.point_at(marker.key if marker else None)
            self.setCursor(self._cursor(self._edges_at(point), marker))
            return
        if (
            self._pressed_at
            and (point - self._pressed_at).manhattanLength() < QApplication.startDragDistance()
        ):
            return
        self._pressed_at = None
        if self._gesture:
            self._gesture.box = self._dragged(self._gesture, point)
            self.update()
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        gesture, was_click = self._gesture, self._pressed_at is not None
        markers = self._markers_as_dragged()
        self._gesture = self._pressed_at = None
        self.update()
        if was_click:
            marker = self.marker_at(event.position())
            self.pick(marker.key if marker else None)
            self.clicked.emit(self.picked)
        elif gesture and gesture.box and min(self.rect_of(gesture.box).size().toTuple()) >= _SMALLEST:
            if gesture.marker:
                self.markers = markers
                self.moved.emit(gesture.marker.key, gesture.box)
            else:
                self.drawn.emit(gesture.box)

    def _picked_marker(self) -> BoxMarker | None:
        return next((marker for marker in self.markers if marker.key == self.picked), None)

    def _edges_at(self, point: QPointF) -> frozenset[str]:
        """The edges of the picked box that a drag from here would move."""
        marker = self._picked_marker()
        if marker is None or not marker.movable or self.drawing:
            return frozenset()
        rect = self.rect_of(marker.box)
        if not rect.adjusted(-_GRIP, -_GRIP, _GRIP, _GRIP).contains(point):
            return frozenset()
        x, y = point.x(), point.y()
        gaps = (x - rect.left(), y - rect.top(), rect.right() - x, rect.bottom() - y)
        return (
            frozenset(edge for edge, gap in zip(Box._fields, gaps, strict=True) if gap < _GRIP) or _WHOLE_BOX
        )

    def _cursor(self, edges: frozenset[str], marker: BoxMarker | None) -> Cursor:
        if self._pointer_hidden:
            return Cursor.BlankCursor
        if len(edges) == 1:
            return Cursor.SizeHorCursor if edges & {"left", "right"} else Cursor.SizeVerCursor
        if len(edges) == 2:
            return Cursor.SizeFDiagCursor if ("left" in edges) == ("top" in edges) else Cursor.SizeBDiagCursor
        if edges:
            return Cursor.SizeAllCursor
        if self.drawing:
            return Cursor.CrossCursor
        if marker:
            return Cursor.PointingHandCursor
        return Cursor.OpenHandCursor if self.zoom > 1 else Cursor.ArrowCursor

    def _dragged(self, gesture: _Gesture, point: QPointF) -> Box:
        start, end = self.fraction_at(gesture.start), self.fraction_at(point)
        left, top, right, bottom = start.x(), start.y(), end.x(), end.y()
        if gesture.marker:
            box, across, down = gesture.marker.box, right - left, bottom - top
            if gesture.edges == _WHOLE_BOX:
                across, down = (
                    min(max(across, -box.left), 1 - box.right),
                    min(max(down, -box.top), 1 - box.bottom),
                )
            left, top, right, bottom = (
                value + shift * (edge in gesture.edges)
                for edge, value, shift in zip(Box._fields, box, (across, down) * 2, strict=True)
            )
        return Box(min(left, right), min(top, bottom), max(left, right), max(top, bottom)).clipped()

    def _markers_as_dragged(self) -> list[BoxMarker]:
        gesture = self._gesture
        if gesture is None or gesture.box is None:
            return self.markers
        if gesture.marker is None:
            return [*self.markers, BoxMarker(object(), gesture.box, tone="picked")]
        return [
            replace(marker, box=gesture.box) if marker.key == gesture.marker.key else marker
            for marker in self.markers
        ]

    def _labels(self, markers: list[BoxMarker]) -> list[tuple[BoxMarker, QRectF]]:
        """Each label goes under its box, or wherever near it is free."""
        metrics, placed = QFontMetrics(_label_font()), list[tuple[BoxMarker, QRectF]]()
        view = self.picture_rect().intersected(QRectF(self.rect())).adjusted(4, 4, -4, -4)
        for marker in sorted(markers, key=lambda marker: marker.tone == "faint"):
            box, highlighted = self.rect_of(marker.box), marker.key in (self.picked, self._pointed)
            if not marker.text or (marker.tone == "faint" and not highlighted) or not box.intersects(view):
                continue
            width = min(metrics.horizontalAdvance(marker.text), 180) + (38 if marker.badge else 20)
            left = max(min(box.center().x() - width / 2, view.right() - width), view.left())
            top = min(box.bottom() + 5, view.bottom() - 24)
            places = [QRectF(left, top + 27 * step, width, 24) for step in (0, 1, -1, 2, -2, -3)]
            free = (
                place
                for place in places
                if view.contains(place) and not any(place.intersects(other) for _, other in placed)
            )
            placed.append((marker, next(free, places[0])))
        return placed

    def _paint_box(self, painter: QPainter, marker: BoxMarker) -> None:
        rect, picked = self.rect_of(marker.box), marker.key == self.picked
        colour = QColor(_TONES["picked" if picked or marker.key == self._pointed else marker.tone])
        width = 1.25 if marker.tone == "faint" and not picked else 2.0
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (QPen(QColor(0, 0, 0, 60), width + 2), QPen(colour, width)):
            painter.setPen(pen)
            painter.drawRoundedRect(rect, 6, 6)
        if picked and marker.movable:
            painter.setBrush(QColor("white"))
            for corner in (rect.topLeft(), rect.topRight(), rect.bottomLeft(), rect.bottomRight()):
                painter.drawEllipse(corner, 4.5, 4.5)

    def _paint_label(self, painter: QPainter, marker: BoxMarker, rect: QRectF) -> None:
        ink = QColor(_TONES["unsure" if marker.tone == "unsure" else "plain"])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(18, 20, 22, 205))
        painter.drawRoundedRect(rect, 12, 12)
        if marker.badge:
            draw_icon(painter, marker.badge, QRectF(rect.left() + 9, rect.top() + 5, 14, 14), ink)
        painter.setPen(ink)
        painter.setFont(_label_font())
        text = painter.fontMetrics().elidedText(marker.text, Qt.TextElideMode.ElideRight, 182)
        painter.drawText(
            rect.adjusted(18 if marker.badge else 0, 0, 0, 0), Qt.AlignmentFlag.AlignCenter, text
        )


def _label_font() -> QFont:
    return theme.font(12, QFont.Weight.Medium)
