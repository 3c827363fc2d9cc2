"""A plain list of two columns, of any length."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTreeView

from photo_tagger.gui import theme
from photo_tagger.gui.wording import for_tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _Rows(QAbstractTableModel):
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


class Table(QTreeView):
    def __init__(self, name: str, second_width: int) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True, headerHidden=True)
        self._rows = _Rows(self)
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
