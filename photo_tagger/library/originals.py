"""A library's photos at full quality, the way up that the user has them."""

from dataclasses import replace

import numpy as np

from photo_tagger.catalog import files, photos
from photo_tagger.catalog.database import Catalog
from photo_tagger.errors import UserError
from photo_tagger.paths import exists
from photo_tagger.photos.orientation import compose, inverse, turn_pixels, turn_size
from photo_tagger.photos.reading import Photo, read_bytes, read_photo


def pixels_of(catalog: Catalog, photo_id: int, size: int) -> np.ndarray:
    """A photo of the library, from any file that still holds it or else from its copy as a sample."""
    with catalog.reading() as db:
        known, sample = photos.get(db, photo_id), photos.sample(db, photo_id)
        paths = files.paths_of(db, photo_id)
    for path in filter(exists, paths):
        photo = read_photo(path, size)
        if known and photo.fingerprint == known["fingerprint"]:
            return turned(photo, known["orientation"]).pixels
    if sample:
        return read_bytes(sample, size).pixels
    raise UserError("The original cannot be reached: it has changed or moved, or its drive is unplugged.")


def turned(photo: Photo, orientation: int) -> Photo:
    """The photo as the user has turned it, where that is not how its file says."""
    if orientation == photo.orientation:
        return photo
    turn = compose(inverse(photo.orientation), orientation)
    width, height = turn_size(photo.width, photo.height, turn)
    pixels = turn_pixels(photo.pixels, turn)
    return replace(photo, width=width, height=height, orientation=orientation, pixels=pixels)
