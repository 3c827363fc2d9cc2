"""Whole photos for the viewer: the stored preview at once, then the original, then the next one."""

from collections import OrderedDict

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from photo_tagger.gui.workspace import Workspace

_KEPT = 3
_ZOOMED_SIZE = 5000  # pixels on the longer side, which bounds the memory


class Pictures(QObject):
    arrived = Signal(QImage)  # ever better pictures of the photo last asked for

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._background, self._photos = workspace.background, workspace.library.photos
        self._ready: OrderedDict[int, QImage] = OrderedDict()
        self._photo, self._size, self._zoomed = 0, 0, False

    def show(self, photo: int, size: int, likely_next: int | None) -> None:
        self._photo, self._size, self._zoomed = photo, size, False
        for topic in ("preview", "zoomed", "next", "original"):
            self._background.drop(self, topic)
        if photo in self._ready:
            self._ready.move_to_end(photo)
            self.arrived.emit(self._ready[photo])
        else:
            self._background.run(
                self,
                lambda: QImage.fromData(self._photos.thumbnail(photo) or b""),
                self.arrived.emit,
                topic="preview",
            )
            self._load(photo, size, "original")
        if likely_next is not None and likely_next not in self._ready:
            self._load(likely_next, size, "next")

    def zoom(self) -> None:
        if not self._zoomed:
            self._zoomed = True
            self._load(self._photo, _ZOOMED_SIZE, "zoomed")

    def forget(self) -> None:
        self._ready.clear()

    def _load(self, photo: int, size: int, topic: str) -> None:
        def keep(image: QImage) -> None:
            if topic != "zoomed":
                self._ready[photo] = image
                if len(self._ready) > _KEPT:
                    self._ready.popitem(last=False)
            if photo == self._photo:
                self._background.drop(self, "preview")
                self.arrived.emit(image)

        self._background.run(
            self,
            lambda: QImage.fromData(self._photos.picture(photo, size)),
            keep,
            topic=topic,
            lane="pictures",
            failed=lambda _: None,  # the preview stays, and the details say why
        )
