"""A picture that can be zoomed and panned."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QNativeGestureEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

_GREATEST_ZOOM = 16.0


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
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set_image(self, image: QImage) -> None:
        self.image, self._fitted = image, QImage()
        self.update()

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
        if self.image.isNull():
            return
        rect = self.picture_rect()
        pixels = (rect.size() * self.devicePixelRatioF()).toSize()
        with QPainter(self) as painter:
            if self.zoom == 1:  # scaled once and well, as the painter's own scaling is rough when it shrinks
                if self._fitted.size() != pixels:
                    self._fitted = self.image.scaled(pixels, mode=Qt.TransformationMode.SmoothTransformation)
                painter.drawImage(rect, self._fitted)
            else:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(rect, self.image)

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.set_zoom(self.zoom * (1 + event.value()), event.position())
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.set_zoom(self.zoom * 1.25 ** (event.angleDelta().y() / 120), event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._clicked_before:  # or this is the end of the double click that opened the picture
            self.set_zoom(1 if self.zoom > 1 else 2.5, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._panning_from = self.fraction_at(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._panning_from is not None:
            self._pin(self._panning_from, event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._panning_from, self._clicked_before = None, True

    def _pin(self, fraction: QPointF, point: QPointF) -> None:
        """Put this point of the picture under this point of the view."""
        size, offset = self.picture_rect().size(), QRectF(self.rect()).center() - point
        self._centre = fraction + QPointF(offset.x() / size.width(), offset.y() / size.height())
        self.update()


def _placed(room: float, length: float, centre: float) -> float:
    """Where a picture starts: in the middle if it fits, and otherwise with no gap at either end."""
    if length <= room:
        return (room - length) / 2
    return min(max(room / 2 - centre * length, room - length), 0)
