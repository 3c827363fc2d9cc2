"""Small questions. They never block: the answer goes to a callback."""

from collections.abc import Callable
from datetime import date, datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLayout, QLineEdit, QWidget

from photo_tagger.gui.widgets.controls import STRETCH, Part, button, column, label, row
from photo_tagger.names import LONGEST_NAME


class Dialog(QDialog):
    """A heading, some text, any other parts, and Cancel beside a button that says what will happen."""

    def __init__(
        self, parent: QWidget | None, title: str, text: str, verb: str, *parts: Part, width: int = 380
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


def confirm(parent: QWidget, title: str, text: str, verb: str, then: Callable[[], object]) -> None:
    dialog = Dialog(parent, title, text, verb)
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
