"""The frame that a person's page and a detector's share."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QStackedLayout, QWidget

from photo_tagger.gui.pages.page import Page
from photo_tagger.gui.widgets.controls import (
    MARGIN,
    STRETCH,
    Glyph,
    Line,
    Plate,
    Segments,
    column,
    icon_button,
    row,
)

COVER_SIZE = 60


class ProfilePage(Page):
    """A cover, a name to click and a line of facts, over a choice of galleries, beside a panel."""

    def _lay_out(
        self,
        cover: QWidget,
        galleries: Mapping[str, QWidget],
        panel: QWidget,
        rename: Callable[[], object],
        show_more: Callable[[], object],
    ) -> None:
        self._name, self._facts = Line(look="title"), Line(look="muted")
        self.title = Plate("Name", row(self._name, Glyph("edit", 16), margins=(6, 1, 8, 1)), rename)
        self.title.setToolTip("Name  (F2)")
        self.views = Segments({view: view.capitalize() for view in galleries})
        self.more = icon_button("more", "More", show_more)
        self._stack = QStackedLayout()
        for gallery in galleries.values():
            self._stack.addWidget(gallery)
        words = column(STRETCH, row(self.title, STRETCH), row(6, self._facts, spacing=0), STRETCH, spacing=0)
        back = icon_button("back", "Back  (Esc)", self.workspace.back_wanted.emit)
        top = row(back, cover, words, self.views, self.more, margins=(12, 16, MARGIN - 6, 8))
        top.setStretchFactor(words, 1)
        main = column(top, self._stack, spacing=0)
        main.setStretchFactor(self._stack, 1)
        self.setLayout(row(main, panel, spacing=0))
        self.setFocusProxy(galleries[self.views.choice])

    def _introduce(self, name: str, facts: str) -> None:
        self._name.setText(name)
        self.title.updateGeometry()
        self._facts.setText(facts)
