"""Finding people and animals with DETR (Carion and others, 2020)."""

from collections.abc import Sequence

import numpy as np

from photo_tagger.appearance import PERSON
from photo_tagger.geometry import Box
from photo_tagger.models.runtime import open_network
from photo_tagger.models.store import ModelStore
from photo_tagger.vision.boxes import suppress
from photo_tagger.vision.jobs import Face, Figure
from photo_tagger.vision.pixels import resize

ANIMALS = {16: "bird", 17: "cat", 18: "dog", 19: "horse", 20: "sheep", 21: "cow"}


class DetrFigures:
    def __init__(self, store: ModelStore) -> None:
        self._network = open_network(store.path("detr"))

    def find(self, pixels: np.ndarray, faces: Sequence[Face]) -> list[Figure]:
        height, width = pixels.shape[:2]
        scale = (150 / height / width) ** 0.5
        view = resize(pixels, 32 * max(round(width * scale), 1), 32 * max(round(height * scale), 1))
        scores, boxes = (output[0] for output in self._network.run(None, {"image": view[None]}))
        boxes = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2]).clip(0, 1)
        figures = []
        for kinds in ({1: PERSON}, ANIMALS):
            chances = scores[:, list(kinds)]
            sure = np.flatnonzero(chances.sum(1) > 0.85)
            for query in sure[suppress(boxes[sure], chances[sure].sum(1), 0.6)]:
                kind = list(kinds.values())[chances[query].argmax()]
                figures.append(Figure(Box(*boxes[query].tolist()), float(chances[query].sum()), kind))
        return figures
