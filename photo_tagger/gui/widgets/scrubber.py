"""A scroll bar that shows the years."""

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QFont, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollBar, QToolTip

from photo_tagger.gui import theme
from photo_tagger.gui.widgets.grid_view import GridView
from photo_tagger.gui.wording import for_tooltip

_WIDTH, _INSET, _LABEL_HEIGHT = 56, 16, 18


class Scrubber(QScrollBar):
    """Marks where each of the sections' landmarks begins. A click on one goes exactly there."""

    def __init__(self, grid: GridView) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._grid = grid
        self._landmarks: dict[str, int] = {}
        self._pointed: str | None = None
        self.setAccessibleName("Years")
        self.setStyleSheet(f"QScrollBar:vertical {{ width: {_WIDTH}px; }}")
        self.setMouseTracking(True)
        grid.setVerticalScrollBar(self)
        grid.rearranged.connect(self._find_landmarks)

    def labels(self) -> dict[str, QRect]:
        """Where the landmarks that have room are written."""
        placed, free = {}, 0
        for landmark, value in self._landmarks.items():
            top = max(round(self._y_of(value)) - _LABEL_HEIGHT // 2, 0)
            if top >= free:
                placed[landmark] = QRect(0, top, _WIDTH - 14, _LABEL_HEIGHT)
                free = top + _LABEL_HEIGHT
        return placed

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("page"))
            if not self.maximum():
                return
            reached = [landmark for landmark, value in self._landmarks.items() if value <= self.value()]
            for landmark, rect in self.labels().items():
                lit = landmark == self._pointed or [landmark] == reached[-1:]
                painter.setFont(theme.font(11, QFont.Weight.DemiBold if lit else QFont.Weight.Normal))
                painter.setPen(theme.colour("text" if lit else "muted"))
                painter.drawText(rect, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, landmark)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("line"))
            painter.drawRoundedRect(QRectF(_WIDTH - 8, 4, 2, self.height() - 8), 1, 1)
            painter.setBrush(theme.colour("accent"))
            painter.drawRoundedRect(QRectF(_WIDTH - 10, self._y_of(self.value()) - 13, 6, 26), 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if landmark := self._landmark_at(event):
            self.setValue(self._landmarks[landmark])
        else:
            self._follow(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self._follow(event)
            self._name_the_spot(event)
        self._pointed = self._landmark_at(event)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)
        self._grid.redraw()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointed = None
        self.update()

    def _landmark_at(self, event: QMouseEvent) -> str | None:
        point = event.position().toPoint()
        return next((landmark for landmark, rect in self.labels().items() if rect.contains(point)), None)

    def _follow(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self.setValue(round((event.position().y() - _INSET) / (self.height() - 2 * _INSET) * self.maximum()))

    def _name_the_spot(self, event: QMouseEvent) -> None:
        for index in self._grid.indexes_in(self._grid.viewport().rect())[:1]:
            title = self._grid.contents.section_of(index).title
            QToolTip.showText(event.globalPosition().toPoint(), for_tooltip(title), self)

    def _y_of(self, value: int) -> float:
        return _INSET + min(value / max(self.maximum(), 1), 1) * (self.height() - 2 * _INSET)

    def _find_landmarks(self) -> None:
        self._landmarks = {}
        for heading in self._grid.arrangement.headings:
            if landmark := self._grid.contents.sections[heading.section].landmark:
                self._landmarks.setdefault(landmark, min(heading.top, self.maximum()))
        self.update()
