"""Embedding bodies with Intel's re-identification network, with MPEG-7's colours as a light second cue.

The network learnt from people seen from all sides, but normalises colour away at its input. The colours of
the clothing patch put some back. They do not depend on how much of a figure shows, so they help most with
half-length ones.
"""

from collections.abc import Sequence

import numpy as np

from photo_tagger.appearance import Appearance, Embedding
from photo_tagger.geometry import Box
from photo_tagger.models.runtime import open_network
from photo_tagger.models.store import ModelStore
from photo_tagger.vision.bodies.clothes import colour_parts, cut_clothes, project, stored, worth_embedding
from photo_tagger.vision.pixels import cut, resize

MODEL = "reid"
WIDTH, HEIGHT = 96, 256
TRIM = 1 / 16  # of the box on each side, which is mostly background and other people
COLOURS_SHARE = 0.2  # of the cosine between two embeddings


class Reid:
    def __init__(self, store: ModelStore) -> None:
        self._network, self._weights = open_network(store.path("reid")), stored("colours.npz")

    def embed(self, pixels: np.ndarray, appearances: Sequence[Appearance]) -> list[Embedding | None]:
        people = worth_embedding(pixels, appearances)
        # The network runs on one figure after another, while its weights are in the processor's cache.
        figures = [self._figure(pixels, body) for _, body, _, _ in people]
        embeddings = {}
        for (index, body, face, quality), figure in zip(people, figures, strict=True):
            colours = project(colour_parts(*cut_clothes(pixels, body, face)), self._weights)
            vector = np.concatenate([figure * np.sqrt(1 - COLOURS_SHARE), colours * np.sqrt(COLOURS_SHARE)])
            embeddings[index] = Embedding(MODEL, vector, quality)
        return [embeddings.get(index) for index in range(len(appearances))]

    def _figure(self, pixels: np.ndarray, body: Box) -> np.ndarray:
        image = resize(cut(pixels, body.part(TRIM, 0, 1 - TRIM, 1)), WIDTH, HEIGHT)
        vector = self._network.run(None, {"data": image.transpose(2, 0, 1)[None].astype(np.float32)})[0][0]
        return vector / np.linalg.norm(vector)
