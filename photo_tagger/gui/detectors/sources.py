"""The pictures that a drop, a paste or a file dialog brings. A link is never fetched."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData, QStandardPaths
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from photo_tagger.gui.dragging import PhotoData

Source = (
    Path | bytes | int | QImage
)  # a file or a folder, a file's contents, a photo of the library, or pixels

ONLY_A_LINK = "That is only a link, and nothing is fetched. Copy the picture, and paste it here."

# How a browser hands over an image's own file: on Linux, and on Windows.
_FILE_CONTENTS = ("application/octet-stream", 'application/x-qt-windows-mime;value="FileContents"')


def paths_in(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def has_picture(data: QMimeData) -> bool:
    """Whether it holds a picture itself, and not only the name of one."""
    return bool(_encoded_formats(data)) or data.hasImage()


def sources_in(data: QMimeData) -> list[Source]:
    if isinstance(data, PhotoData):
        return list(dict.fromkeys(data.photos))
    if paths := paths_in(data):
        return list(paths)
    for name in _encoded_formats(data):
        if contents := bytes(data.data(name).data()):
            return [contents]
    return [QImage(data.imageData())] if data.hasImage() else []


def for_library(source: Source) -> Path | bytes | int:
    """Slow for pixels, which it has to encode."""
    if not isinstance(source, QImage):
        return source
    buffer = QBuffer()
    source.save(buffer, "PNG", 90)  # type: ignore[call-overload]  # the stubs ask for bytes, which Qt refuses
    return bytes(buffer.data().data())


def choose_pictures(parent: QWidget) -> list[Source]:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation)
    chosen, _ = QFileDialog.getOpenFileNames(parent, "Choose samples", folder)
    return list(map(Path, chosen))


def _encoded_formats(data: QMimeData) -> list[str]:
    return [
        name
        for name in data.formats()
        if name.startswith(("image/jpeg", "image/png", "image/webp", *_FILE_CONTENTS))
    ]
