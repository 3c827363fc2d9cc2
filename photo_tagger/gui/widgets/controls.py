"""Labels, buttons, tables and layouts, styled by theme.qss. Their text is always plain, never HTML."""

from collections.abc import Callable, Hashable, Mapping, Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyledItemDelegate,
    QToolButton,
    QTreeView,
    QVBoxLayout,
    QWidget,
)

from photo_tagger.gui.widgets import theme
from photo_tagger.gui.widgets.previews import PreviewCache
from photo_tagger.gui.widgets.theme import draw_icon, icon
from photo_tagger.gui.widgets.wording import for_button, for_tooltip

MARGIN = 24  # around a page's contents
STRETCH = None
Part = QWidget | QLayout | int | None  # a number is a gap
Margins = int | tuple[int, int, int, int]
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


def row(*parts: Part, spacing: int = 8, margins: Margins = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 8, margins: Margins = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margins: Margins) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def refill(layout: QLayout, widgets: list[QWidget]) -> None:
    """Replace the widgets in a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)


def frame(layout: QLayout | None = None, variant: str = "") -> QFrame:
    widget = QFrame()
    widget.setProperty("variant", variant)
    if layout is not None:
        widget.setLayout(layout)
    return widget


def scrolled(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    contents = frame(layout, "scrolled")
    contents.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)  # scroll, not squash
    area.setWidget(contents)
    return area


def side_panel(layout: QLayout, width: int) -> QFrame:
    panel = frame(column(scrolled(layout)), "details")
    panel.setFixedWidth(width)
    return panel


def on_screen(widget: QWidget, rect: QRect | None = None) -> QRect:
    """Where a widget, or a rectangle in it, is on the screen."""
    rect = rect or widget.rect()
    return QRect(widget.mapToGlobal(rect.topLeft()), rect.size())


def label(text: str = "", variant: str = "", *, wrap: bool = False, centred: bool = False) -> QLabel:
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setText(text)
    widget.setProperty("variant", variant)
    if centred:
        widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget


def button(text: str, run: Callable[[], object], variant: str = "", icon_name: str = "") -> QPushButton:
    widget = QPushButton((" " if icon_name else "") + for_button(text))
    widget.setAccessibleName(text)
    widget.setProperty("variant", variant)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAutoDefault(False)
    if icon_name:
        roles = {"primary": "on_accent", "link": "accent", "chip": "accent"}
        widget.setIcon(icon(icon_name, roles.get(variant, "text")))
    widget.clicked.connect(lambda: run())
    return widget


def icon_button(icon_name: str, text: str, run: Callable[[], object]) -> QToolButton:
    widget = _tool_button(text)
    relabel(widget, icon_name, text)
    widget.clicked.connect(lambda: run())
    return widget


def relabel(widget: QToolButton, icon_name: str, text: str) -> None:
    """Give an icon button another meaning, as from Play to Pause."""
    widget.setIcon(icon(icon_name))
    widget.setAccessibleName(text)
    widget.setToolTip(for_tooltip(text))


def action_button(action: QAction) -> QToolButton:
    widget = _tool_button(action.iconText())
    widget.setDefaultAction(action)
    return widget


def _tool_button(name: str) -> QToolButton:
    widget = QToolButton()
    widget.setAccessibleName(name)
    widget.setIconSize(QSize(19, 19))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def progress_bar(width: int = 0) -> QProgressBar:
    """It shows that work is going on, until it is given a range."""
    bar = QProgressBar(maximum=0, textVisible=False)
    bar.setAccessibleName("Progress")
    if width:
        bar.setFixedWidth(width)
    return bar


class ComboBox(QComboBox):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the style sheet


class ElidedLabel(QLabel):
    """One line of text, shortened with an ellipsis if it does not fit."""

    def __init__(self, text: str = "", variant: str = "", *, path: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._cut = Qt.TextElideMode.ElideMiddle if path else Qt.TextElideMode.ElideRight
        self.setProperty("variant", variant)
        self.setText(text)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(2, 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), self._cut, self.width())
        self.setToolTip(for_tooltip(self.text() if text != self.text() else ""))
        with QPainter(self) as painter:
            painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
            painter.drawText(self.rect(), self.alignment(), text)


class IconLabel(QWidget):
    """An icon that cannot be clicked, on a disc if it has a background colour."""

    def __init__(self, name: str, size: int = 18, role: str = "muted", backing: str = "") -> None:
        super().__init__()
        self.name, self.role, self._backing = name, role, backing
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        inset = self.width() // 4 if self._backing else 0
        with QPainter(self) as painter:
            if self._backing:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour(self._backing))
                painter.drawEllipse(self.rect())
            inner = self.rect().adjusted(inset, inset, -inset, -inset)
            draw_icon(painter, self.name, inner, theme.colour(self.role))


class PreviewLabel(QWidget):
    """One square preview."""

    def __init__(self, previews: PreviewCache, key: Hashable, size: int, radius: int | None = None) -> None:
        super().__init__()
        self._previews, self._key, self._radius = previews, key, size // 2 if radius is None else radius
        self.setFixedSize(size, size)
        previews.arrived.connect(self._redraw)

    def show_key(self, key: Hashable) -> None:
        self._key = key
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._previews.draw(painter, self._key, self.rect(), self._radius)

    def _redraw(self) -> None:
        self.update()


class PreviewStrip(QWidget):
    """A row of up to `most` previews: the first, and others spread evenly over the rest."""

    def __init__(
        self, previews: PreviewCache, keys: Sequence[Hashable], size: int = 70, most: int = 5
    ) -> None:
        super().__init__()
        shown = min(len(keys), most)
        self.keys = [keys[n * len(keys) // shown] for n in range(shown)]
        self.setLayout(row(*(PreviewLabel(previews, key, size, 10) for key in self.keys), STRETCH, spacing=6))


class LayoutButton(QPushButton):
    """A button that contains a layout of other widgets."""

    def __init__(self, name: str, layout: QLayout, run: Callable[[], object], variant: str = "plate") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("variant", variant)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setLayout(layout)
        self.clicked.connect(lambda: run())

    def sizeHint(self) -> QSize:
        return QWidget.sizeHint(self)

    def minimumSizeHint(self) -> QSize:
        return QWidget.minimumSizeHint(self)


class SegmentedControl(QFrame):
    """A row of buttons of which exactly one is checked."""

    chosen = Signal(str)

    def __init__(self, choices: Mapping[str, str]) -> None:
        super().__init__()
        self.setProperty("variant", "segments")
        self.setFixedHeight(32)
        self.buttons = {key: self._segment(key, text) for key, text in choices.items()}
        self.setLayout(row(*self.buttons.values(), spacing=0, margins=2))
        group = QButtonGroup(self)
        for each in self.buttons.values():
            group.addButton(each)
        self.set_choice(next(iter(choices)))

    @property
    def choice(self) -> str:
        return next(key for key, each in self.buttons.items() if each.isChecked())

    def set_choice(self, key: str) -> None:
        self.buttons[key].setChecked(True)

    def _segment(self, key: str, text: str) -> QPushButton:
        segment = button(text, lambda: self.chosen.emit(key), "segment")
        segment.setCheckable(True)
        return segment


class _TableModel(QAbstractTableModel):
    rows: Sequence[tuple[str, str]] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 2

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        text = self.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return text
        if role == Qt.ItemDataRole.ToolTipRole:
            return for_tooltip(text)
        return theme.colour("muted") if role == Qt.ItemDataRole.ForegroundRole and index.column() else None


class TwoColumnTable(QTreeView):
    def __init__(self, name: str, second_width: int) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True, headerHidden=True)
        self._rows = _TableModel(self)
        self.setModel(self._rows)
        self.setAccessibleName(name)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(1, second_width)

    def set_rows(self, rows: Sequence[tuple[str, str]]) -> None:
        if rows != self._rows.rows:
            place = self.verticalScrollBar().value()
            self._rows.beginResetModel()
            self._rows.rows = rows
            self._rows.endResetModel()
            self.verticalScrollBar().setValue(place)
