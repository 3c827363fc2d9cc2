"""Panels that float over the window's contents."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QColor
from PySide6.QtWidgets import QFrame, QGraphicsDropShadowEffect, QWidget

from photo_tagger.gui.widgets.controls import button, label, row

_TOAST_MS = 6000


class Floating(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("look", "floating")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setGraphicsEffect(
            QGraphicsDropShadowEffect(self, blurRadius=28, xOffset=0, yOffset=5, color=QColor(0, 0, 0, 60))
        )
        self.hide()


class Hovering(Floating):
    """Stays centred, some way above the foot of its parent."""

    def __init__(self, parent: QWidget, lift: int) -> None:
        super().__init__(parent)
        self._lift = lift
        parent.installEventFilter(self)

    def appear(self) -> None:
        self.show()
        self._place()
        self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        if (parent := self.parentWidget()) and (layout := self.layout()):
            layout.activate()
            self.resize(self.sizeHint().boundedTo(parent.size()))
            self.move((parent.width() - self.width()) // 2, parent.height() - self.height() - self._lift)


class Toast(Hovering):
    """One sentence that goes away by itself."""

    def __init__(self, parent: QWidget, undo: Callable[[], object] = lambda: None) -> None:
        super().__init__(parent, lift=76)
        self.message = label()
        self.message.setMinimumHeight(32)
        self.undo_button = button("Undo", undo, "link")
        self.setLayout(row(8, self.message, 8, self.undo_button, spacing=0, margins=(8, 4, 8, 4)))
        self._timer = QTimer(self, singleShot=True, interval=_TOAST_MS)
        self._timer.timeout.connect(self.hide)

    def say(self, message: str, undoable: bool = False) -> None:
        if not message:
            self.hide()
            return
        if message != self.message.text() or self.isHidden():
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, message))
        self.message.setText(message)
        self.undo_button.setVisible(undoable)
        self.appear()
        self._timer.start()
