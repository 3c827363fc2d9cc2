"""The first thing that a newcomer sees."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from photo_tagger.gui.widgets.controls import MARGIN, STRETCH, Glyph, button, column, frame, label, row


class Welcome(QWidget):
    def __init__(self, choose_folder: Callable[[], object]) -> None:
        super().__init__()
        self.button = button("Choose a folder…", choose_folder, "primary", "folder")
        self.button.setMinimumSize(180, 40)
        promise = (
            "Name each person or pet once.\nThey are found everywhere, even with their faces turned away."
        )
        privacy = label("Your photos stay where they are, unchanged, and never leave this computer.", "small")
        download = "The first scan downloads any missing models, up to 280 MB. Settings can switch that off."
        contents = column(
            STRETCH,
            row(STRETCH, Glyph("app", 96), STRETCH),
            14,
            label("Drop a folder of photos here", "hero", centred=True),
            label(promise, "lead", centred=True),
            18,
            row(STRETCH, self.button, STRETCH),
            STRETCH,
            row(STRETCH, Glyph("lock", 15), privacy, STRETCH, spacing=6),
            label(download, "small", centred=True),
            margins=MARGIN,
        )
        self.setLayout(column(frame(contents, "drop"), margins=MARGIN))
