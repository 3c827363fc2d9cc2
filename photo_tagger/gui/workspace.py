"""What all pages share: the open library, background work, preview caches, and signals."""

import logging
from bisect import insort
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, QSettings, Qt, QTimer, Signal

from photo_tagger.gui.background import Background, BackgroundJob, Steps
from photo_tagger.gui.pictures import Previews
from photo_tagger.library import Library
from photo_tagger.plurals import count, count_media, media_noun
from photo_tagger.records.jobs import LibraryChange, Outcome, Progress

T = TypeVar("T")

_log = logging.getLogger(__name__)

_POLL_MS = 2000
_THROTTLE_MS = 300  # a job announces its changes several times a second


class Notice(NamedTuple):
    """A message that stays on view until it is dealt with. It replaces any other on the same topic."""

    topic: str
    text: str  # empty removes the topic's notice
    button_text: str = ""
    action: Callable[[], object] | None = None
    is_offer: bool = False  # an offer is styled calmly, and stays dismissed
    links: Sequence[tuple[str, str]] = ()  # titles and destinations; following one removes the notice


class PendingEdit(NamedTuple):
    """How an edit will change a grid. It shows at once, because saving the edit can take a moment."""

    before: Sequence[Any]  # the items that go: cards, questions, finds or disagreements
    after: Sequence[Any] = ()  # those that take their place


class Workspace(QObject):
    """Turns the library's events into signals on the window's thread, and runs its jobs in the background."""

    edited = Signal()  # by the user, just now
    edit_pending = Signal()  # see `with_pending_edits`
    changed_externally = Signal()  # by a background job or another process
    message_posted = Signal(str, bool)  # a short-lived message, and whether it can be undone
    notice_posted = Signal(object)  # a Notice
    job_started = Signal(object)  # a BackgroundJob whose progress should be shown
    cards_merged = Signal(object, int)  # the ids of the cards that went, and of the one that remains
    saving_changed = Signal(bool)  # whether any change is waiting to be saved
    scan_finished = Signal()
    memory_card_chosen = Signal(object)  # a Path that the user asked to add
    content_indexing_requested = Signal()  # the user has turned on searching by what photos show
    closing = Signal()  # the library is still open

    # Navigation, which the main window carries out
    destination_requested = Signal(str)  # a key of DESTINATIONS
    back_requested = Signal()
    search_requested = Signal(str)
    card_requested = Signal(int)
    detector_requested = Signal(int)
    album_requested = Signal(int)
    slideshow_requested = Signal()  # of the page on view
    viewer_requested = Signal(object, int)  # a list of Tiles or Crops, and the index to start at
    library_requested = Signal(object)  # a Path

    # The library emits these on any thread.
    _library_changed = Signal(object)  # a LibraryChange
    _follow_up_due = Signal(object)  # Steps

    def __init__(self, library: Library, preferences: QSettings) -> None:
        super().__init__()
        self.library, self.preferences = library, preferences
        self.background = Background(self)
        self.background.failed.connect(self.show_message)
        self.previews = Previews(library, self.background)
        self.edited.connect(self.previews.invalidate_covers)
        self.models_report = ""  # why the last fetch of models failed
        self.jobs: list[BackgroundJob] = []
        self._indexing: set[BackgroundJob] = set()
        self._scan: BackgroundJob | None = None
        self._folders_to_scan: list[Sequence[Path]] = []
        self._steps = 0  # how many edits, undos and redos have been asked for
        self._saved_edits = 0  # how many edits the library has announced
        self._unsaved = 0  # how many changes are queued or being saved
        self._pending: list[PendingEdit] = []
        self._pending_undo: tuple[str, PendingEdit] | None = None  # the latest edit's label, and its reverse
        self._throttle = QTimer(self, singleShot=True, interval=_THROTTLE_MS)
        self._throttle.timeout.connect(self.changed_externally)
        self._library_changed.connect(self._on_change, Qt.ConnectionType.QueuedConnection)
        self._follow_up_due.connect(self.start_follow_up, Qt.ConnectionType.QueuedConnection)
        library.events.subscribe(self._listen)
        library.follow_ups.run = self._follow_up_due.emit
        self._videos: set[int] = set()
        self.changed_externally.connect(self._read_videos)
        self._read_videos()
        self._revision: int | None = None
        self._poll_timer = QTimer(self, singleShot=True, interval=_POLL_MS)
        self._poll_timer.timeout.connect(self._poll)
        self._poll()

    @property
    def scanning(self) -> bool:
        return self._scan is not None

    @property
    def indexing(self) -> bool:
        """True while a scan or the follow-up of an edit may still bring new results."""
        return bool(self._indexing)

    @property
    def idle(self) -> bool:
        return self.background.idle and not self._throttle.isActive()

    def show_failure(self, message: str) -> None:
        """Show a message that stays until it is dismissed. The empty message removes it."""
        self.notice_posted.emit(Notice("failure", message))

    def show_message(self, message: str) -> None:
        self.message_posted.emit(message, False)

    def count_videos(self, ids: Collection[int]) -> int:
        return len(self._videos.intersection(ids))

    def noun_for(self, ids: Collection[int]) -> str:
        return media_noun(len(set(ids)), self.count_videos(ids))

    def counted(self, ids: Collection[int], changed: int | None = None) -> str:
        """Such as "3 photos and 1 video". If an edit changed only some of them, it counts those.

        A photo's id may come once for each appearance in it.
        """
        total, videos = len(set(ids)), self.count_videos(ids)
        if changed is None or changed == len(ids):
            return count_media(total, videos)
        return count(min(changed, total), self.noun_for(ids))

    def counted_anywhere(self, number: int) -> str:
        """For some of the library, not known by id: "3 photos", or "3 items" if it has any video."""
        return count(number, "item" if self._videos else "photo")

    def close(self) -> None:
        self.closing.emit()
        self._poll_timer.stop()
        for job in self.jobs:
            job.stop()
        self.background.close()
        self.library.close()

    # Edits

    def edit(
        self,
        change: Callable[[], Outcome],
        message: str | Callable[[Outcome], str],
        then: Callable[[Outcome], object] | None = None,
        pending: PendingEdit | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Make one undoable change in the background, and then show the message.

        Edits are made in the order asked for. `pending` shows until the change is saved or has failed.
        An error shows as a short-lived message, unless `failed` is given to show it.
        """

        def make() -> tuple[Outcome, bool]:
            before = self._saved_edits
            outcome = change()
            return outcome, bool(outcome.changed) or self._saved_edits > before  # it may touch no photo

        def saved(result: tuple[Outcome, bool]) -> None:
            outcome, changed = result
            if then:
                then(outcome)
            if not changed:
                self.show_message("Nothing changed")
                return
            if pending and pending.after and number == self._steps:
                self._pending_undo = outcome.label, PendingEdit(pending.after, pending.before)
            self.message_posted.emit(message if isinstance(message, str) else message(outcome), True)

        number = self._run_step(make, saved, pending, failed)

    def undo(self) -> None:
        history, (label, reverse) = self.library.history, self._pending_undo or (None, None)
        pending = reverse if label == history.undo_label else None
        self._run_step(
            history.undo, lambda label: self.show_message(f"Undone: {label}" if label else ""), pending
        )

    def redo(self) -> None:
        self._run_step(
            self.library.history.redo, lambda label: self.show_message(f"Redone: {label}" if label else "")
        )

    def with_pending_edits(
        self, items: Sequence[T], key: Callable[[T], Hashable], order: Callable[[T], Any] = lambda _: 0
    ) -> list[T]:
        """The items as they will be once every pending edit is saved.

        New items come last or, if the items are sorted by `order`, in their places.
        """
        items = list(items)
        for edit in self._pending:
            if items and type(edit.before[0]) is type(items[0]):
                replaced = set(map(key, (*edit.before, *edit.after)))
                if len(kept := [item for item in items if key(item) not in replaced]) < len(items):
                    items = kept
                    for item in edit.after:
                        insort(items, item, key=order)
        return items

    def write(self, change: Callable[[], T], then: Callable[[T], object] | None = None) -> None:
        """Make a change that cannot be undone, such as a setting."""

        def done(result: T) -> None:
            if then:
                then(result)
            self.edited.emit()

        self._save(change, done, self.show_message)

    def _run_step(
        self,
        step: Callable[[], T],
        saved: Callable[[T], None],
        pending: PendingEdit | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> int:
        """Queue an edit, undo or redo, and return how many there have been."""

        def finish(report: Callable[[Any], object], result: Any) -> None:
            self._pending = [each for each in self._pending if each is not pending]
            report(result)
            self.edited.emit()

        self._pending_undo = None
        self._steps += 1
        if pending:
            self._pending.append(pending)
            self.edit_pending.emit()
        self._save(step, partial(finish, saved), partial(finish, failed or self.show_message))
        return self._steps

    def _save(
        self, change: Callable[[], T], saved: Callable[[T], object], failed: Callable[[str], object]
    ) -> None:
        def finish(report: Callable[[Any], object], result: Any) -> None:
            self._unsaved -= 1
            self.saving_changed.emit(bool(self._unsaved))
            report(result)

        self._unsaved += 1
        self.saving_changed.emit(True)
        self.background.run(
            self, change, partial(finish, saved), pool="edits", failed=partial(finish, failed)
        )

    # Jobs

    def start(self, steps: Steps, *, stoppable: bool = True, shown: bool = True) -> BackgroundJob:
        """Run a long job. Its progress shows in the status bar, and its failure as a notice."""
        job = BackgroundJob(steps, self, stoppable=stoppable)
        job.progressed.connect(self._post_notice_of)
        job.failed.connect(self.show_failure)
        job.ended.connect(lambda: self._on_job_ended(job))
        self.jobs.append(job)
        if shown:
            self.job_started.emit(job)
        job.start(self.background)
        return job

    def start_follow_up(self, steps: Steps) -> None:
        """Run work that an edit has made due. Recognition follows most edits, so it alone is not shown."""

        def show(step: Progress) -> None:
            if step.stage != "grouping":
                job.progressed.disconnect(show)
                self.job_started.emit(job)

        job = self.start(steps, shown=False)
        job.progressed.connect(show)
        self._indexing.add(job)

    def add_folders(self, folders: Sequence[Path]) -> None:
        """A memory card is not added: the user is asked whether to copy its photos instead."""

        def add() -> tuple[list[Path], list[Path]]:
            cards = list(filter(self.library.memory_cards.is_card, folders))
            return cards, self.library.folders.add(*(each for each in folders if each not in cards))

        def follow(result: tuple[list[Path], list[Path]]) -> None:
            cards, added = result
            for card in cards:
                self.memory_card_chosen.emit(card)
            if added:
                self.scan(added)

        self.write(add, follow)

    def scan(self, folders: Sequence[Path] = ()) -> None:
        """Bring these folders, or all, up to date, after any scan that is under way."""
        if folders not in self._folders_to_scan:
            self._folders_to_scan.append(folders)
        if self._scan is None:
            self._scan_next()

    def remove_folder(self, folder: Path) -> None:
        self.between_scans(lambda: self.library.folders.remove(folder), always_scan=True)

    def between_scans(self, change: Callable[[], object], *, always_scan: bool = False) -> None:
        """Make a change that a running scan would undo or ignore, and then let the scan carry on."""
        if self._scan is None:
            self.write(change, lambda _: self.scan() if always_scan else None)
        else:
            self._folders_to_scan.clear()
            self._scan.ended.connect(lambda: self.write(change, lambda _: self.scan()))
            self._scan.stop()

    def _scan_next(self) -> None:
        self._scan = None
        if self._folders_to_scan:
            folders = self._folders_to_scan.pop(0)
            self._scan = self.start(lambda: self.library.scanner.scan(folders), stoppable=False)
            self._scan.finished.connect(self.scan_finished)
            self._scan.ended.connect(self._scan_next)
            self._indexing.add(self._scan)
        self.changed_externally.emit()  # pages say whether a scan is running

    def _on_job_ended(self, job: BackgroundJob) -> None:
        self.jobs.remove(job)
        self._indexing.discard(job)
        job.deleteLater()
        self._throttle.stop()
        self.changed_externally.emit()

    def _post_notice_of(self, step: Progress) -> None:
        if step.notice and step.stage == "fetching":
            self.models_report = step.notice
            text = "Some models could not be fetched, so other methods stand in for now."
            show = partial(self.destination_requested.emit, "settings")
            self.notice_posted.emit(Notice("models", text, "Details", show, is_offer=True))
        elif step.notice:
            self.notice_posted.emit(Notice(step.stage, step.notice))

    # Changes

    def _listen(self, change: LibraryChange) -> None:
        """Runs on the thread that made the change."""
        if change.by_user:
            self._saved_edits += 1
        self._library_changed.emit(change)

    def _on_change(self, change: LibraryChange) -> None:
        if "pictures" in change.topics:
            self.previews.invalidate()
        if not change.by_user and not self._throttle.isActive():  # an edit reports itself
            self._throttle.start()

    def _read_videos(self) -> None:
        def keep(ids: set[int]) -> None:
            self._videos = ids

        self.background.run(self, self.library.photos.video_ids, keep, topic="videos")

    def _poll(self) -> None:
        """Notice what other processes write to the catalogue."""

        def compare(revision: int) -> None:
            self._poll_timer.start()
            previous, self._revision = self._revision, revision
            if previous not in (None, revision):
                self.changed_externally.emit()

        def try_again(message: str) -> None:
            _log.warning("The catalogue could not be checked for changes: %s", message)
            self._poll_timer.start()

        self.background.run(self, self.library.catalog.revision, compare, pool="polling", failed=try_again)
