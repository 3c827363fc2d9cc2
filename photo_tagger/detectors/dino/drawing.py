"""A picture of what a locator responds to."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from photo_tagger.detectors.dino.views import View, Viewer, square_around
from photo_tagger.detectors.method import Sample
from photo_tagger.vision.pixels import cut, resize

TILE, PATCHES = 224, 100


def heat_maps(viewer: Viewer, heat: Callable[[View], np.ndarray], samples: Sequence[Sample]) -> np.ndarray:
    """The samples in a row, in grey, each glowing where the response is strong."""
    tiles = []
    for sample in samples:
        view = viewer.view(sample.pixels, square_around(sample.box, sample.pixels, 1.7), PATCHES)
        picture = cut(sample.pixels, view.region)
        size = round(TILE * float(np.clip(picture.shape[1] / picture.shape[0], 0.5, 2))), TILE
        grey = cv2.cvtColor(resize(picture, *size), cv2.COLOR_RGB2GRAY)[..., None]
        strength = cv2.resize(heat(view), size, interpolation=cv2.INTER_CUBIC).clip(0, 1)
        glow = cv2.applyColorMap((255 * strength).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
        tiles.append((0.5 * grey + 0.5 * glow).astype(np.uint8))
    return np.hstack(tiles) if tiles else np.zeros((TILE, TILE, 3), np.uint8)
