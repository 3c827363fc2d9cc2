"""Pictures for the preview caches that the library does not store as they are wanted."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QImage

from photo_tagger.geometry import WHOLE
from photo_tagger.library import Library

FIGURE_ASPECT = 0.75
_HEADROOM = 0.06
_LARGEST = 2000  # pixels on a photo's longer side


def large_thumbnail(library: Library, photo: int, pixels: int) -> bytes:
    return library.photos.picture(photo, pixels * 3 // 2)  # room to crop a very wide one


def cover_called(library: Library, name: str) -> bytes | None:
    card = library.people.called(name)
    return library.photos.portrait(card.cover) if card and card.cover else None


def figure(library: Library, appearance: int, pixels: int = 0) -> QImage | None:
    """The upper body, from the thumbnail or, to be about this many pixels high, from the original."""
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
