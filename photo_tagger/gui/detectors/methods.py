"""The advanced choice of how a detector is learnt."""

from PySide6.QtWidgets import QComboBox, QStyledItemDelegate

from photo_tagger.library.registration.detectors import METHODS


class MethodBox(QComboBox):
    def __init__(self, method: str | None = None) -> None:
        super().__init__()
        self.setAccessibleName("Method")
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setMinimumWidth(200)
        self.addItem("Whichever does best", None)
        for name, title in METHODS.items():
            self.addItem(title[0].upper() + title[1:], name)
        self.setCurrentIndex(max(self.findData(method), 0))

    @property
    def method(self) -> str | None:
        return self.currentData()
