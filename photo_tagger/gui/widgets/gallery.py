"""A grid with all that goes with it: commands for its selection, and something to say when it is empty."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QRect, QTimer
from PySide6.QtWidgets import QPushButton, QWidget

from photo_tagger.gui.commands import Action, Command, menu_of
from photo_tagger.gui.widgets.arrangement import Contents
from photo_tagger.gui.widgets.controls import button, column, icon_button, label, on_screen, row
from photo_tagger.gui.widgets.empty_state import Emptiness, EmptyState
from photo_tagger.gui.widgets.floating import Hovering
from photo_tagger.gui.widgets.grid import Grid

_LOADING = Emptiness("photos", "One moment", "Reading the library…")
_PATIENCE_MS = 400  # a quicker answer is not worth a flash of text


class Gallery(QWidget):
    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self.grid, self.empty = grid, EmptyState()
        self.empty.hide()
        self.setLayout(column(grid, self.empty))
        self.setFocusProxy(grid)
        self.bar = Hovering(self, lift=18)
        self._count = label(look="strong")
        self._commands: list[Command | None] = []
        self._buttons: dict[Command, QPushButton] = {}
        self._button_row = row(spacing=0)
        self._more = icon_button("more", "More", self._show_more)
        clear = icon_button("close", "Select none", lambda: grid.select([]))
        self.bar.setLayout(row(clear, 2, self._count, 12, self._button_row, self._more, spacing=2, margins=6))
        grid.selection_changed.connect(self._update_bar)
        grid.menu_wanted.connect(lambda point: menu_of(self._commands, self).popup(point))
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(lambda: self.present(Contents(), _LOADING))
        self._patience.start()

    def add_commands(self, *commands: Command | None) -> None:
        """Commands for the grid's `targets`. They get keys, a context menu and, if prominent, buttons."""
        for given in commands:
            command = given and self._needing_targets(given)
            self._commands.append(command)
            if command:
                action = Action(command, self)
                if command.prominent:
                    self._buttons[command] = button(command.text, action.trigger, "quiet", command.icon)
                    self._buttons[command].setToolTip(action.toolTip())
                    self._button_row.addWidget(self._buttons[command])

    def present(self, contents: Contents, emptiness: Emptiness) -> None:
        self._patience.stop()
        if not contents.items:
            self.empty.say(emptiness)
        self.empty.setVisible(not contents.items)
        self.grid.setMaximumHeight(2**24 - 1 if contents.items else 0)  # hiding it would move the focus
        self.grid.set_contents(contents)

    def near_targets(self) -> QRect:
        """Where on the screen a question about the targets belongs."""
        grid = self.grid
        index = min(grid.indexes_of_targets(), key=lambda index: index != grid.current)
        grid.scroll_to(index)
        rect = grid.tile_rect(index).adjusted(0, 0, 0, -grid.tiles.caption)
        return on_screen(grid.viewport(), rect)

    def _needing_targets(self, command: Command) -> Command:
        return replace(command, when=lambda: self.grid.target_count and command.when())

    def _update_bar(self) -> None:
        if not (selected := self.grid.selected_count):
            self.bar.hide()
            return
        self._count.setText(f"{selected:,} selected")
        for command, each in self._buttons.items():
            each.setVisible(bool(command.when()))
        self._more.setVisible(any(command and command.when() for command in self._others()))
        self._button_row.invalidate()
        self.bar.appear()

    def _others(self) -> list[Command | None]:
        return [command for command in self._commands if command not in self._buttons]

    def _show_more(self) -> None:
        menu = menu_of(self._others(), self)
        menu.popup(self._more.mapToGlobal(QPoint(0, -menu.sizeHint().height() - 10)))
