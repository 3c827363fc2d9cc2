"""A picture of what a locator responds to."""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from photo_tagger.detectors.dino.views import View, Viewer, square_around
from photo_tagger.detectors.method import Sample
from photo_tagger.vision.pixels import cut, fit

TILE, COLUMNS, PATCHES = 224, 3, 100


def heat_maps(viewer: Viewer, heat: Callable[[View], np.ndarray], samples: Sequence[Sample]) -> np.ndarray:
    """The samples in grey, each glowing where the response is strong."""
    columns = min(max(len(samples), 1), COLUMNS)
    sheet = np.zeros((max(math.ceil(len(samples) / columns), 1) * TILE, columns * TILE, 3), np.uint8)
    for index, sample in enumerate(samples):
        view = viewer.view(sample.pixels, square_around(sample.box, sample.pixels, 1.7), PATCHES)
        grey = cv2.cvtColor(fit(cut(sample.pixels, view.region), TILE), cv2.COLOR_RGB2GRAY)
        height, width = grey.shape
        strength = cv2.resize(heat(view), (width, height), interpolation=cv2.INTER_CUBIC)
        strength = (strength / np.clip(strength.max(), 0.3, 1)).clip(0, 1)  # a layout's mean never nears 1
        glow = cv2.applyColorMap((255 * strength).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
        row, column = divmod(index, columns)
        top, left = row * TILE + (TILE - height) // 2, column * TILE + (TILE - width) // 2
        sheet[top : top + height, left : left + width] = grey[..., None] // 2 + glow // 2
    return sheet
