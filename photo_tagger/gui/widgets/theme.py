"""The window's colours, fonts and icons, in a light and a dark scheme."""

import sys
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from photo_tagger.assets import resource


@dataclass(frozen=True)
class Colours:
    page: str
    panel: str  # the sidebar and cards
    raised: str  # menus and floating panels
    well: str  # fields, buttons and pictures yet to load
    pressed: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    tint: str  # a pale shade of the accent
    caution: str
    caution_tint: str


LIGHT = Colours(
    page="#ffffff",
    panel="#f6f6f4",
    raised="#ffffff",
    well="#ededea",
    pressed="#e1e1dd",
    line="#e0e0dc",
    text="#1d1f21",
    muted="#64686d",
    accent="#08746f",
    on_accent="#ffffff",
    tint="#dceeec",
    caution="#96590a",
    caution_tint="#fdf2dc",
)
DARK = Colours(
    page="#161719",
    panel="#1e2022",
    raised="#26282b",
    well="#2f3236",
    pressed="#3b3e43",
    line="#34373b",
    text="#ecedee",
    muted="#9ba0a6",
    accent="#45c7bb",
    on_accent="#062926",
    tint="#1b3b3a",
    caution="#f2bb5c",
    caution_tint="#372d19",
)
SCHEMES = {"system": "System", "light": "Light", "dark": "Dark"}

_colours = LIGHT
_scheme = ""


def colour(role: str, alpha: float = 1.0) -> QColor:
    """The current scheme's colour for a field of `Colours`."""
    result = QColor(getattr(_colours, role))
    result.setAlphaF(alpha)
    return result


def font(pixels: int = 13, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    result = QApplication.font()
    result.setPixelSize(pixels)
    result.setWeight(weight)
    return result


def scheme() -> str:
    return _scheme


def use(scheme: str) -> None:
    """Switch the application to one of `SCHEMES`."""
    global _scheme
    if scheme == _scheme:
        return
    if not _scheme:
        QApplication.setStyle("Fusion")
        if sys.platform == "linux" and QFontDatabase.hasFamily("Inter"):
            QApplication.setFont(QFont("Inter"))
        QApplication.setFont(font())
        QApplication.styleHints().colorSchemeChanged.connect(_apply_scheme)
    _scheme = scheme
    # The title bar and the system's own dialogs follow this hint, on the platforms that take it.
    forced = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    QApplication.styleHints().setColorScheme(forced.get(scheme, Qt.ColorScheme.Unknown))
    _apply_scheme()


def _apply_scheme() -> None:
    global _colours
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _colours = DARK if _scheme == "dark" or (_scheme == "system" and system_is_dark) else LIGHT
    QApplication.setPalette(_palette())
    sheet = Template((files(__package__) / "theme.qss").read_text(encoding="utf-8"))
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setStyleSheet(sheet.substitute(vars(_colours), icons=resource("icons").as_posix()))


def _palette() -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(colour("well"), colour("page"))
    for name, roles in {
        "page": [role.Window, role.Base],
        "panel": [role.AlternateBase],
        "raised": [role.ToolTipBase],
        "text": [role.WindowText, role.Text, role.ButtonText, role.ToolTipText],
        "muted": [role.PlaceholderText],
        "accent": [role.Highlight, role.Accent, role.Link],
        "on_accent": [role.HighlightedText],
    }.items():
        for each in roles:
            palette.setColor(each, colour(name))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, colour("muted", 0.6))
    return palette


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
        draw_icon(painter, self._name, rect, colour(role))
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap
