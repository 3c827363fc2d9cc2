"""What stands where there is nothing to show: why, and what to do next."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from photo_tagger.gui.widgets.controls import STRETCH, Glyph, button, column, label, row
from photo_tagger.gui.wording import for_button


class Emptiness(NamedTuple):
    icon: str
    title: str
    text: str
    verb: str = ""
    act: Callable[[], object] = lambda: None


class EmptyState(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.emptiness = Emptiness("photos", "", "")
        self._glyph = Glyph("photos", 72, "accent", "tint")
        self._title = label(look="heading", centred=True)
        self._text = label(look="lead", wrap=True, centred=True)
        self._text.setFixedWidth(400)
        self.button = button("", lambda: self.emptiness.act(), "primary")
        glyph, text, action = (row(STRETCH, each, STRETCH) for each in (self._glyph, self._text, self.button))
        self.setLayout(column(STRETCH, glyph, 10, self._title, text, 10, action, STRETCH, 48))

    def say(self, emptiness: Emptiness) -> None:
        self.emptiness = emptiness
        self._glyph.name = emptiness.icon
        self._title.setText(emptiness.title)
        self._text.setText(emptiness.text)
        self._text.ensurePolished()
        self._text.setFixedHeight(
            self._text.fontMetrics()
            .boundingRect(0, 0, 400, 0, Qt.TextFlag.TextWordWrap, emptiness.text)
            .height()
        )
        self.button.setText(for_button(emptiness.verb))
        self.button.setAccessibleName(emptiness.verb)
        self.button.setVisible(bool(emptiness.verb))
        self.update()
