"""Features from DINOv2 ViT-S/14 (Oquab and others, 2023), with int8 weights."""

from functools import cache

import numpy as np

from photo_tagger.models.runtime import open_network
from photo_tagger.models.store import ModelStore

PATCH = 14

_shared_network = cache(open_network)  # one session serves any number of blocks


class Dinov2:
    """Runs the first `blocks` of the 12 blocks, at a cost in proportion, and then the final normalisation."""

    def __init__(self, store: ModelStore, blocks: int = 12) -> None:
        self._network = _shared_network(store.path("dinov2"))
        self._blocks = np.array(blocks, np.int64)

    def tokens(self, images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of uint8 images (n, h, w, 3): the class token after each block (n, 12, 384), and the last patch
        tokens (n, h/14, w/14, 384).
        """
        count, height, width, _ = images.shape
        summaries, patches = self._network.run(None, {"images": images, "blocks": self._blocks})
        return summaries, patches.reshape(count, height // PATCH, width // PATCH, -1)
