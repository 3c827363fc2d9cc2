"""The lines that say what is new: after a scan, and after an upgrade."""

from PySide6.QtCore import QObject

from photo_tagger.gui.workspace import Notice, Workspace
from photo_tagger.library.browsing.news import Arrivals

_UPGRADED = (
    "Your library has been upgraded. Its photos are analysed once more, and its videos are added. "
    "All your names and tags stay, and you can carry on meanwhile."
)


class NewsReporter(QObject):
    """The line covers every scan since it was last followed or dismissed, as a card may arrive in parts."""

    def __init__(self, workspace: Workspace, notices: dict[str, Notice]) -> None:
        super().__init__(workspace)
        self._workspace, self._notices, self._news = workspace, notices, workspace.library.news
        self._reported_from = self._reported_to = self._news.bookmark()
        workspace.scan_finished.connect(self._read)
        if workspace.library.catalog.was_migrated:
            workspace.notice_posted.emit(Notice("upgrade", _UPGRADED, is_offer=True))

    def _read(self) -> None:
        if "news" not in self._notices:
            self._reported_from = self._reported_to
        news, start = self._news, self._reported_from
        self._workspace.background.run(
            self, lambda: (news.bookmark(), news.since(start)), self._report, topic="news", pool="slow"
        )

    def _report(self, found: tuple[int, Arrivals | None]) -> None:
        self._reported_to, arrivals = found
        if arrivals:
            links = (("See what is new", "recent"), ("Name the faces", "people"), ("Review", "review"))
            numbers = arrivals.photos, arrivals.faces, arrivals.questions
            useful = [link for link, number in zip(links, numbers, strict=True) if number]
            self._workspace.notice_posted.emit(
                Notice("news", f"New: {arrivals}", is_offer=True, links=useful)
            )
