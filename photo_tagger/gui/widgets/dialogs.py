"""Small dialogs and floating panels. The answer to a question goes to a callback."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import date, datetime
from typing import TypeVar

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QColor
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QGraphicsDropShadowEffect,
    QLayout,
    QLineEdit,
    QWidget,
)

from photo_tagger.gui.widgets.controls import STRETCH, Part, button, column, label, progress_bar, row
from photo_tagger.names import LONGEST_NAME

T = TypeVar("T")

DIALOG_WIDTH = 380
_QUICK_SECONDS = 0.4
_TOAST_MS = 6000
_WIDEST_MESSAGE = 600


class Dialog(QDialog):
    """A heading, some text, any other parts, and Cancel beside a button that says what will happen."""

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        text: str,
        verb: str,
        *parts: Part,
        width: int = DIALOG_WIDTH,
    ) -> None:
        super().__init__(parent.window() if parent else None)
        self.setWindowTitle("Photo Tagger")
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.accept_button = button(verb, self.accept, "primary")
        self.accept_button.setDefault(True)
        self.cancel_button = button("Cancel", self.reject)
        self.buttons = row(STRETCH, self.cancel_button, self.accept_button)
        words = [label(title, "heading", wrap=True), label(text, "muted", wrap=True)]
        for each in words:
            each.setFixedWidth(width)
            each.ensurePolished()
            each.setMinimumHeight(each.heightForWidth(width))
        layout = column(*words, *parts, 10, self.buttons, spacing=10, margins=24)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.accept_button.setFocus()


class _WaitingDialog(Dialog):
    def __init__(self, title: str) -> None:
        super().__init__(None, title, "This can take a minute.", "", progress_bar(), width=440)
        self.setModal(True)
        self.accept_button.hide()
        self.cancel_button.hide()

    def done(self, result: int) -> None:
        """Neither a key nor the title bar closes it."""


def wait_for(work: Callable[[], T], title: str) -> T:
    """Do work on another thread, behind a progress dialog if it is slow. For use before a window exists."""
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(work)
        if not wait([future], _QUICK_SECONDS).done:
            dialog, loop, timer = _WaitingDialog(title), QEventLoop(), QTimer(interval=50)
            timer.timeout.connect(lambda: loop.quit() if future.done() else None)
            timer.start()
            dialog.show()
            loop.exec()
            dialog.hide()
            dialog.deleteLater()
    return future.result()


def confirm(
    parent: QWidget, title: str, text: str, verb: str, then: Callable[[], object], *parts: Part
) -> None:
    dialog = Dialog(parent, title, text, verb, *parts)
    dialog.accepted.connect(then)
    dialog.open()


def inform(parent: QWidget, title: str, text: str, *parts: Part) -> None:
    dialog = Dialog(parent, title, text, "Close", *parts)
    dialog.cancel_button.hide()
    dialog.open()


def ask_text(
    parent: QWidget, title: str, text: str, verb: str, start: str, then: Callable[[str], object]
) -> None:
    field = QLineEdit(start, maxLength=LONGEST_NAME)
    field.setAccessibleName(title)
    dialog = Dialog(parent, title, text, verb, field)
    field.textChanged.connect(lambda typed: dialog.accept_button.setEnabled(bool(typed.strip())))
    dialog.accepted.connect(lambda: then(field.text()))
    field.selectAll()
    field.setFocus()
    dialog.open()


def ask_date(
    parent: QWidget, title: str, text: str, start: date | None, then: Callable[[date | None], object]
) -> None:
    """An empty field gives None."""
    field = QLineEdit(
        start.isoformat() if start else "", placeholderText="Year-month-day, such as 2016-05-27"
    )
    field.setAccessibleName(title)
    dialog = Dialog(parent, title, text, "Save", field)
    field.textChanged.connect(
        lambda typed: dialog.accept_button.setEnabled(not typed or bool(_past_date(typed)))
    )
    dialog.accepted.connect(lambda: then(_past_date(field.text())))
    field.selectAll()
    field.setFocus()
    dialog.open()


def _past_date(text: str) -> date | None:
    try:
        day = datetime.strptime(text.strip(), "%Y-%m-%d").date()
    except ValueError:
        return None
    return day if day <= date.today() else None


class FloatingPanel(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("variant", "floating")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setGraphicsEffect(
            QGraphicsDropShadowEffect(self, blurRadius=28, xOffset=0, yOffset=5, color=QColor(0, 0, 0, 60))
        )
        self.hide()


class BottomPanel(FloatingPanel):
    """Stays centred, `lift` pixels above the bottom of its parent."""

    def __init__(self, parent: QWidget, lift: int) -> None:
        super().__init__(parent)
        self._lift = lift
        parent.installEventFilter(self)

    def appear(self) -> None:
        self.show()
        self._place()
        self.raise_()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # its contents have changed size
            self._place()
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        if (parent := self.parentWidget()) and (layout := self.layout()):
            layout.activate()
            self.resize(self.sizeHint().boundedTo(parent.size()))
            self.move((parent.width() - self.width()) // 2, parent.height() - self.height() - self._lift)


class Toast(BottomPanel):
    """A short message that hides itself after a few seconds."""

    def __init__(self, parent: QWidget, undo: Callable[[], object] = lambda: None) -> None:
        super().__init__(parent, lift=76)
        self.message = label()
        self.message.setMinimumHeight(32)
        self.message.setContentsMargins(0, 6, 0, 6)
        self.undo_button = button("Undo", undo, "link")
        self.setLayout(row(8, self.message, 8, self.undo_button, spacing=0, margins=(8, 4, 8, 4)))
        self._timer = QTimer(self, singleShot=True, interval=_TOAST_MS)
        self._timer.timeout.connect(self.hide)

    def show_message(self, message: str, undoable: bool = False) -> None:
        if not message:
            self.hide()
            return
        if message != self.message.text() or self.isHidden():
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, message))
        self._set_text(message)
        self.undo_button.setVisible(undoable)
        self.appear()
        self._timer.start()

    def _set_text(self, message: str) -> None:
        """A long message wraps. Left to itself, a wrapping label would break short ones too."""
        text = self.message
        text.ensurePolished()
        width = text.fontMetrics().horizontalAdvance(message) + 2
        text.setWordWrap(width > _WIDEST_MESSAGE)
        text.setText(message)
        text.setFixedWidth(min(width, _WIDEST_MESSAGE))
