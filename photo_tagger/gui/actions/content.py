"""Searching by what photos show: offering it, keeping its index filled, and teaching a search."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from photo_tagger.gui.background import BackgroundJob
from photo_tagger.gui.widgets.commands import Command
from photo_tagger.gui.widgets.dialogs import ask_text, confirm
from photo_tagger.gui.widgets.gallery import EmptyMessage
from photo_tagger.gui.widgets.wording import isolated
from photo_tagger.gui.workspace import Notice, Workspace
from photo_tagger.names import LONGEST_NAME
from photo_tagger.records.jobs import Progress

_TITLE = "Search by what photos show"
_PROMISE = "Find a beach, a birthday cake or a red tractor, with no tagging."


class ContentIndexing(QObject):
    """Fills the index after each scan, and makes way for the next, so that it never delays people."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._job: BackgroundJob | None = None
        self._is_due = self._was_asked = False
        workspace.scan_finished.connect(self._request)
        workspace.content_indexing_requested.connect(partial(self._request, asked=True))

    @property
    def is_fetching(self) -> bool:
        return self._job is not None and self._workspace.library.content.download_size() > 0

    def _request(self, asked: bool = False) -> None:
        self._is_due, self._was_asked = True, self._was_asked or asked
        self._start_if_due()

    def _start_if_due(self) -> None:
        if self._job or not self._is_due:
            return
        library, asked = self._workspace.library, self._was_asked
        self._is_due = self._was_asked = False
        self._job = self._workspace.start(lambda: library.content_indexer.run(asked), stoppable=False)
        self._job.progressed.connect(self._make_way)
        self._job.ended.connect(self._on_ended)

    def _make_way(self, step: Progress) -> None:
        if self._job and step.stage == "indexing" and self._workspace.scanning:
            self._job.stop()

    def _on_ended(self) -> None:
        self._job = None
        self._start_if_due()


def _turn_on(workspace: Workspace) -> None:
    workspace.notice_posted.emit(Notice("indexing", ""))
    workspace.write(
        partial(workspace.library.content.turn, True), lambda _: workspace.content_indexing_requested.emit()
    )


def _cost(workspace: Workspace) -> tuple[str, str]:
    """A sentence or two, and the text of the button that agrees to them."""
    indexing = "Photos are indexed in the background, on this computer."
    if size := workspace.library.content.download_size():
        megabytes = f"{size / 1e6:,.0f} MB"
        return f"It needs a model of {megabytes}, downloaded once. {indexing}", f"Download {megabytes}"
    return indexing, "Turn on"


def offer_message(workspace: Workspace) -> EmptyMessage:
    """What to show in place of the results of a search that raised ContentSearchOff."""
    if (indexing := workspace.findChild(ContentIndexing)) and indexing.is_fetching:
        return EmptyMessage("download", "Fetching the model", "Matches will appear as photos are indexed.")
    cost, verb = _cost(workspace)
    return EmptyMessage("things", _TITLE, f"{_PROMISE} {cost}", verb, partial(_turn_on, workspace))


def offer_content_search(workspace: Workspace, parent: QWidget) -> None:
    cost, verb = _cost(workspace)
    confirm(parent, f"{_TITLE}?", f"{_PROMISE} {cost}", verb, partial(_turn_on, workspace))


def more_like_this_command(workspace: Workspace, owner: QWidget, photo_id: Callable[[], int]) -> Command:
    def search() -> None:
        query = partial(workspace.library.photos.more_like, photo_id())
        workspace.background.run(owner, query, workspace.search_requested.emit)

    return Command("More like this", search, "search", ("L",))


def teach(workspace: Workspace, parent: QWidget, description: str) -> None:
    """Ask for a name, save the search as a detector, and open that."""

    def save(name: str) -> None:
        workspace.edit(
            partial(workspace.library.detectors.describe, name, description),
            f"Saved the search as {isolated(name)}",
            lambda outcome: workspace.detector_requested.emit(outcome.card),
        )

    text = "It becomes a detector, which you correct with Y and N. Search for its name to find its photos."
    article, _, rest = description.partition(" ")
    name = rest if rest and article.lower() in ("a", "an", "the") else description
    ask_text(parent, "Teach this search", text, "Save", (name[:1].upper() + name[1:])[:LONGEST_NAME], save)
