"""The downloaded body descriptor: DINOv2's patch tokens pooled in bands."""

from collections.abc import Sequence

import numpy as np

from photo_tagger.appearance import PERSON, Appearance, Descriptor
from photo_tagger.geometry import Box
from photo_tagger.models.store import ModelStore
from photo_tagger.vision.dinov2 import Dinov2
from photo_tagger.vision.pixels import cut, resize

MAKER = "dinov2-bands"


class Bands:
    def __init__(self, store: ModelStore) -> None:
        self._network = Dinov2(store, blocks=4)

    def describe(self, pixels: np.ndarray, appearances: Sequence[Appearance]) -> list[Descriptor | None]:
        return [self._describe(pixels, a.body) if a.kind == PERSON and a.body else None for a in appearances]

    def _describe(self, pixels: np.ndarray, body: Box) -> Descriptor:
        _, tokens = self._network.tokens(resize(cut(pixels, body), 70, 168)[None])
        return Descriptor(MAKER, tokens[0, 2:6, 1:4].mean(axis=(0, 1)), 1.0)
