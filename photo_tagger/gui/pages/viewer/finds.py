"""What detectors have found in the viewer's photo."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from photo_tagger.geometry import WHOLE
from photo_tagger.gui.pages.galleries import STATUSES, answer_finds
from photo_tagger.gui.pictures import region_of
from photo_tagger.gui.widgets.canvas import BoxMarker
from photo_tagger.gui.widgets.commands import Command
from photo_tagger.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    LayoutButton,
    PreviewLabel,
    button,
    column,
    frame,
    refill,
    row,
)
from photo_tagger.gui.widgets.wording import isolated
from photo_tagger.gui.workspace import Workspace
from photo_tagger.records.detectors import Find


class FindsInPhoto(QWidget):
    clicked = Signal(object)  # the key of a find's marker

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._finds: list[Find] = []
        self._picked: Find | None = None
        self._rows = column(spacing=2)
        self.setLayout(self._rows)
        self.hide()
        self.commands = [
            Command("Confirm", partial(self._answer, True), "check", ("Y",), self._is_unconfirmed),
            Command("Reject", partial(self._answer, False), "close", ("N",), lambda: self._picked),
            Command("All finds", self._open, "detectors", when=lambda: self._picked),
        ]

    def present(self, finds: list[Find], picked: Hashable | None) -> None:
        shown = finds, next((find for find in finds if _key(find) == picked), None)
        if shown != (self._finds, self._picked):
            self._finds, self._picked = shown
            refill(
                self._rows,
                [self._opened(each) if each == self._picked else self._row(each) for each in finds],
            )
            self.setVisible(bool(finds))

    def markers(self, everything: bool) -> list[BoxMarker]:
        """A find of the whole photo is outlined only while it is picked."""
        return [_marker(f) for f in self._finds if (everything and f.box != WHOLE) or f == self._picked]

    def _is_unconfirmed(self) -> bool:
        return self._picked is not None and self._picked.status != "confirmed"

    def _answer(self, yes: bool) -> None:
        if self._picked:
            answer_finds(self._workspace, [self._picked], yes)

    def _open(self) -> None:
        if self._picked:
            self._workspace.detector_requested.emit(self._picked.detector)

    def _row(self, find: Find) -> QWidget:
        status = STATUSES[find.status]
        words = column(
            STRETCH, ElidedLabel(_caption(find), "strong"), ElidedLabel(status, "small"), STRETCH, spacing=1
        )
        crop = PreviewLabel(self._workspace.previews.finds, region_of(find), 38, 9)
        layout = row(crop, words, spacing=10, margins=(7, 5, 9, 5))
        layout.setStretchFactor(words, 1)
        return LayoutButton(f"{_caption(find)}, {status}", layout, lambda: self.clicked.emit(_key(find)))

    def _opened(self, find: Find) -> QWidget:
        buttons = (button(each.text, each.run, "item", each.icon) for each in self.commands if each.when())
        return frame(
            column(self._row(find), row(*buttons, spacing=0, margins=(5, 0, 5, 6)), spacing=0), "picked"
        )


def _key(find: Find) -> Hashable:
    return find.detector, find.box


def _marker(find: Find) -> BoxMarker:
    tone = "unsure" if find.status == "suggested" else "plain"
    return BoxMarker(_key(find), find.box, _caption(find), tone, "detectors", movable=False)


def _caption(find: Find) -> str:
    return f"{isolated(find.name)}?" if find.status == "suggested" else find.name
