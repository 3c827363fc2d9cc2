"""Offering to copy the new photos of a memory card that is plugged in, or added as a folder."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from photo_tagger.gui import desktop
from photo_tagger.gui.widgets.controls import ElidedLabel, IconLabel, button, frame, row
from photo_tagger.gui.widgets.dialogs import Dialog
from photo_tagger.gui.widgets.wording import file_size, isolated
from photo_tagger.gui.workspace import Notice, Workspace
from photo_tagger.plurals import count_media
from photo_tagger.records.photos import NewShots

POLL_MS = 3000
_DIALOG_WIDTH = 440


class MemoryCardOffers(QObject):
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._workspace, self._window, self._cards = workspace, window, workspace.library.memory_cards
        self._mounted: set[Path] = set()
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self.look_for_cards)
        self._timer.start()
        workspace.closing.connect(self._timer.stop)
        workspace.memory_card_chosen.connect(self._ask)

    def look_for_cards(self) -> None:
        self._workspace.background.run(self, self._cards.mounted, self._compare, topic="cards", pool="slow")

    def _compare(self, mounted: list[Path]) -> None:
        before, self._mounted = self._mounted, set(mounted)
        for card in before - self._mounted:
            self._workspace.notice_posted.emit(Notice(_topic(card), ""))
        for card in self._mounted - before:
            self._workspace.background.run(self, partial(self._cards.new_on, card), self._offer, pool="slow")

    def _offer(self, new: NewShots) -> None:
        if new.photos + new.videos and new.source in self._mounted:
            text = f"The memory card {isolated(new.name)} has {_what(new)} that the library lacks."
            ask = partial(self._ask, new.source)
            self._workspace.notice_posted.emit(Notice(_topic(new.source), text, "Copy…", ask, is_offer=True))

    def _ask(self, source: Path) -> None:
        self._workspace.show_message("Looking at the memory card…")
        self._workspace.background.run(self, partial(self._cards.new_on, source), self._show, pool="slow")

    def _show(self, new: NewShots) -> None:
        self._workspace.show_message("")
        MemoryCardDialog(self._workspace, self._window, new).open()


class MemoryCardDialog(Dialog):
    def __init__(self, workspace: Workspace, window: QWidget, new: NewShots) -> None:
        self._workspace, self._source = workspace, new.source
        self._destination = ElidedLabel(str(new.destination), path=True)
        place = row(IconLabel("folder"), self._destination, margins=(12, 4, 6, 4))
        place.setStretchFactor(self._destination, 1)
        card, name = frame(place, "picked"), isolated(new.name)
        card.setFixedWidth(_DIALOG_WIDTH)
        if has_new := bool(new.photos + new.videos):
            title = f"Copy {_what(new)} from {name}?"
            text = (
                f"These are not in the library yet, and take {file_size(new.size)}. They go into a folder "
                "for each day, and every copy is checked. Nothing on the card is changed or deleted."
            )
        else:
            title, text = (
                f"Nothing on {name} is new",
                "The library has a copy of every photo and video on it.",
            )
        super().__init__(window, title, text, "Copy", card, width=_DIALOG_WIDTH)
        place.addWidget(button("Change…", self._choose, "link"))
        self.buttons.insertWidget(0, button("Add without copying", self._add_in_place, "link"))
        for each in (card, self.accept_button):
            each.setVisible(has_new)
        self.accepted.connect(self._copy)

    def _choose(self) -> None:
        if folder := desktop.choose_folder(self, "Copy the card's photos to"):
            self._destination.setText(str(folder))

    def _add_in_place(self) -> None:
        self._workspace.write(
            partial(self._workspace.library.folders.add, self._source), self._workspace.scan
        )
        self.reject()

    def _copy(self) -> None:
        workspace, destination = self._workspace, Path(self._destination.text())
        workspace.notice_posted.emit(Notice(_topic(self._source), ""))
        workspace.show_failure("")
        job = workspace.start(partial(workspace.library.memory_cards.copy, self._source, destination))
        job.finished.connect(lambda: workspace.show_message(job.last_step.detail))
        job.ended.connect(workspace.scan)


def _topic(card: Path) -> str:
    return f"memory card {card.name or card.drive}"


def _what(new: NewShots) -> str:
    return count_media(new.photos + new.videos, new.videos)
