"""The icons in `resources/icons`, drawn in the theme's colours at whatever size the screen needs."""

from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from photo_tagger.assets import resource
from photo_tagger.gui import theme


@cache
def icon(name: str, role: str = "text") -> QIcon:
    """An icon in one of the theme's colours. It follows a change of scheme."""
    return QIcon(_ThemedIcon(name, role))


def app_icon() -> QIcon:
    result = QIcon()
    for side in (16, 32, 48, 64, 128, 256):
        result.addPixmap(icon("app").pixmap(side))
    return result


def draw_icon(painter: QPainter, name: str, rect: QRect | QRectF, colour: QColor) -> None:
    _renderer(name, colour.name()).render(painter, QRectF(rect))


@cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    drawing = resource(f"icons/{name}.svg").read_bytes()
    return QSvgRenderer(drawing.replace(b"currentColor", colour.encode()))


class _ThemedIcon(QIconEngine):
    def __init__(self, name: str, role: str) -> None:
        super().__init__()
        self._name, self._role = name, role

    def clone(self) -> QIconEngine:
        return _ThemedIcon(self._name, self._role)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        role = "accent" if state == QIcon.State.On else self._role
        painter.save()
        painter.setOpacity(0.4 if mode == QIcon.Mode.Disabled else 1)
        draw_icon(painter, self._name, rect, theme.colour(role))
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap
