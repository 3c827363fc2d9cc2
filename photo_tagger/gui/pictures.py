"""Pictures that the library does not store ready-made: crops of photos, and the viewer's large pictures."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QRect, QRectF, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from photo_tagger.geometry import WHOLE, Box
from photo_tagger.gui.background import Background
from photo_tagger.gui.widgets.previews import PreviewCache
from photo_tagger.library import Library
from photo_tagger.records.detectors import Find

FIGURE_ASPECT = 0.75
_HEADROOM = 0.06
_LARGEST = 2000  # pixels on a photo's longer side
_ROOM = 1.25  # a square crop's side, over the longer side of its box
_CACHED_PICTURES = 3
_ZOOMED_SIZE = 5000  # pixels on the longer side, which bounds the memory


class Previews:
    """The window's preview caches, each with its own kind of key."""

    def __init__(self, library: Library, background: Background) -> None:
        def cropped(load: Callable[..., QImage | None]) -> PreviewCache:
            return PreviewCache(background, partial(load, library), partial(load, library))

        photos, large_thumbnail = library.photos, partial(_large_thumbnail, library)
        self.thumbnails = PreviewCache(background, photos.thumbnail, large_thumbnail)  # photo
        self.portraits = PreviewCache(background, photos.portrait, photos.large_portrait)  # appearance
        self.figures = cropped(_figure)  # appearance
        self.finds = cropped(_region_crop)  # PhotoRegion
        self.name_covers = PreviewCache(background, partial(_name_cover, library))  # name
        self.album_covers = PreviewCache(background, partial(_album_cover, library))  # album's name
        self.detector_covers = cropped(_detector_cover)  # detector

    def invalidate(self) -> None:
        for cache in vars(self).values():
            cache.invalidate()

    def invalidate_covers(self) -> None:
        self.name_covers.invalidate()
        self.album_covers.invalidate()
        self.detector_covers.invalidate()


def _large_thumbnail(library: Library, photo: int, pixels: int) -> bytes:
    return library.photos.picture(photo, pixels * 3 // 2)  # room to crop a very wide one


def _name_cover(library: Library, name: str) -> bytes | None:
    card = library.people.called(name)
    return library.photos.portrait(card.cover) if card and card.cover else None


def _album_cover(library: Library, name: str) -> bytes | None:
    album = library.albums.called(name)
    cover = album and library.albums.card(album).cover
    return library.photos.thumbnail(cover) if cover else None


def _figure(library: Library, appearance: int, pixels: int = 0) -> QImage | None:
    """Crop the upper body from the thumbnail, or from the original to be about `pixels` high."""
    for tag in library.people.tags([appearance]):
        box, photos = (tag.body or tag.face or WHOLE).part(0, -_HEADROOM, 1, 1), library.photos
        longest = min(round(2 * pixels / box.height), _LARGEST)
        jpeg = photos.picture(tag.photo_id, longest) if pixels else photos.thumbnail(tag.photo_id)
        image = QImage.fromData(jpeg or b"")
        across, down = box.width * image.width(), box.height * image.height()
        height = min(max(across / FIGURE_ASPECT, 0.6 * down), image.height())
        width = height * FIGURE_ASPECT
        left = box.left * image.width() + (across - width) / 2
        top = box.top * image.height() + min(down - height, 0) / 2
        return image.copy(QRect(*map(round, (left, top, width, height))).intersected(image.rect()))
    return None


class PhotoRegion(NamedTuple):
    photo_id: int
    box: Box


def region_of(find: Find) -> PhotoRegion:
    return PhotoRegion(find.photo_id, find.box)


def rect_in(image: QImage, box: Box) -> QRectF:
    width, height = image.width(), image.height()
    return QRectF(box.left * width, box.top * height, box.width * width, box.height * height)


def square_around(image: QImage, box: Box, room: float = _ROOM) -> QRect:
    """A square inside the image, centred on the box as nearly as possible."""
    rect = rect_in(image, box)
    side = min(room * max(rect.width(), rect.height()), image.width(), image.height())
    left = min(max(rect.center().x() - side / 2, 0), image.width() - side)
    top = min(max(rect.center().y() - side / 2, 0), image.height() - side)
    return QRect(int(left), int(top), max(int(side), 1), max(int(side), 1))


def _region_crop(library: Library, region: PhotoRegion, pixels: int = 0) -> QImage:
    """Crop a square from the thumbnail, or from the original to be about `pixels` wide."""
    photo, box = region
    longest = min(round(1.5 * pixels / max(box.width, box.height, 0.01)), _LARGEST)
    jpeg = library.photos.picture(photo, longest) if pixels else library.photos.thumbnail(photo)
    image = QImage.fromData(jpeg or b"")
    return image if image.isNull() else image.copy(square_around(image, box))


def _detector_cover(library: Library, detector: int, pixels: int = 0) -> QImage | None:
    cover = library.detectors.cover(detector)
    return _region_crop(library, region_of(cover), pixels) if cover else None


def screen_pixels(widget: QWidget) -> int:
    """The longer side of the screen that a widget is on, in device pixels."""
    screen = widget.screen()
    return round(max(screen.size().width(), screen.size().height()) * screen.devicePixelRatio())


class PictureLoader(QObject):
    """Loads the viewer's photo: the stored preview at once, then the original, then the next photo."""

    arrived = Signal(QImage)  # emitted again whenever a larger picture of the current photo is ready

    def __init__(self, library: Library, background: Background, parent: QObject) -> None:
        super().__init__(parent)
        self._background, self._photos = background, library.photos
        self._ready: OrderedDict[int, QImage] = OrderedDict()
        self._photo, self._size, self._zoomed = 0, 0, False

    def show(self, photo: int, size: int, likely_next: int) -> None:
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
        if likely_next != photo and likely_next not in self._ready:
            self._load(likely_next, size, "next")

    def zoom(self) -> None:
        if not self._zoomed:
            self._zoomed = True
            self._load(self._photo, _ZOOMED_SIZE, "zoomed")

    def clear(self) -> None:
        self._ready.clear()

    def _load(self, photo: int, size: int, topic: str) -> None:
        def keep(image: QImage) -> None:
            if topic != "zoomed":
                self._ready[photo] = image
                if len(self._ready) > _CACHED_PICTURES:
                    self._ready.popitem(last=False)
            if photo == self._photo:
                self._background.drop(self, "preview")
                self.arrived.emit(image)

        self._background.run(
            self,
            lambda: QImage.fromData(self._photos.picture(photo, size)),
            keep,
            topic=topic,
            pool="pictures",
            failed=lambda _: None,  # the preview stays, and the details say why
        )
