"""The one door between the window's thread and anything that can take time.

Take a snapshot of what the work needs, compute on another thread, and apply the result on the window's.
"""

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal

from photo_tagger.errors import UserError

T = TypeVar("T")

# Each lane has its own threads, so that slow work in one never holds up another.
# Edits have one thread, which keeps them in order.
LANES = {
    "reads": 2,
    "edits": 1,
    "previews": 1,
    "pictures": 1,
    "sharpening": 1,
    "polling": 1,
    "comparing": 1,  # with everyone in the library, which takes much memory
    "slow": 2,
    "jobs": 8,
}


@dataclass(eq=False)
class _Request:
    owner: QObject
    topic: str | None
    apply: Callable[[Any], object] | None
    failed: Callable[[str], object] | None
    future: Future


class Background(QObject):
    failed = Signal(str)  # a UserError that its request did not handle
    refused = Signal(object)  # every UserError
    _done = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._lanes = {name: ThreadPoolExecutor(threads, name) for name, threads in LANES.items()}
        self._requests: list[_Request] = []
        self._closed = False
        self._done.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._requests

    def run(
        self,
        owner: QObject,
        compute: Callable[[], T],
        apply: Callable[[T], object] | None = None,
        *,
        topic: str | None = None,
        lane: str = "reads",
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Compute, then apply the result if the owner is still there.

        A request supersedes the owner's earlier ones on the same topic. `failed` gets a UserError's message.
        """
        if self._closed:
            return
        if topic is not None:
            self.drop(owner, topic)
        future = self._lanes[lane].submit(compute)
        self._requests.append(_Request(owner, topic, apply, failed, future))
        future.add_done_callback(lambda _: self._done.emit())

    def drop(self, owner: QObject, topic: str) -> None:
        for request in [each for each in self._requests if each.owner is owner and each.topic == topic]:
            request.future.cancel()
            self._requests.remove(request)

    def close(self) -> None:
        """Finish the edits that were asked for, abandon the rest, and leave no thread."""
        self._closed = True
        self._requests.clear()
        for name, lane in self._lanes.items():
            lane.shutdown(cancel_futures=name != "edits")

    def _deliver(self) -> None:
        while request := next((each for each in self._requests if each.future.done()), None):
            self._requests.remove(request)
            if not shiboken6.isValid(request.owner):
                continue
            error = request.future.exception()
            if error is None:
                if request.apply:
                    request.apply(request.future.result())
            elif isinstance(error, UserError):
                self.refused.emit(error)
                (request.failed or self.failed.emit)(str(error))
            else:
                (request.failed or self.failed.emit)("Something went wrong.")
                sys.excepthook(type(error), error, error.__traceback__)
