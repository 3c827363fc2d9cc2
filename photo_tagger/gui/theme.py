"""The colours and the type of the window, light and dark."""

import sys
from dataclasses import dataclass
from importlib.resources import files
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from photo_tagger.assets import resource


@dataclass(frozen=True)
class Colours:
    page: str
    panel: str  # the sidebar and cards
    raised: str  # whatever floats: menus, toasts
    well: str  # fields, buttons and pictures yet to load
    pressed: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    tint: str  # a wash of the accent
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
    """Today's colour for a field of `Colours`."""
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
    """Dress the application in one of `SCHEMES`."""
    global _scheme
    if scheme == _scheme:
        return
    if not _scheme:
        QApplication.setStyle("Fusion")
        if sys.platform == "linux" and QFontDatabase.hasFamily("Inter"):
            QApplication.setFont(QFont("Inter"))
        QApplication.setFont(font())
        QApplication.styleHints().colorSchemeChanged.connect(_dress)
    _scheme = scheme
    # The title bar and the system's own dialogs follow this hint, on the platforms that take it.
    forced = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    QApplication.styleHints().setColorScheme(forced.get(scheme, Qt.ColorScheme.Unknown))
    _dress()


def _dress() -> None:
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
