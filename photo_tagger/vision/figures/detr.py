"""Finding people and animals with DETR (Carion and others, 2020).

Departures: the picture is far smaller than the paper's, and no larger than the people in it need, since this
is the dearest step of a scan. At such sizes DETR repeats itself, so its boxes are merged by vote.
"""

from collections.abc import Mapping, Sequence
from math import sqrt

import numpy as np

from photo_tagger.appearance import PERSON
from photo_tagger.geometry import Box
from photo_tagger.models.runtime import open_network
from photo_tagger.models.store import ModelStore
from photo_tagger.vision.boxes import iou, suppress
from photo_tagger.vision.jobs import Face, Figure
from photo_tagger.vision.pairing import pair
from photo_tagger.vision.pixels import resize

PEOPLE = {1: PERSON}  # by COCO's class numbers
ANIMALS = {
    **{16: "bird", 17: "cat", 18: "dog", 19: "horse", 20: "sheep", 21: "cow"},
    **{22: "elephant", 23: "bear", 24: "zebra", 25: "giraffe"},
}

CELL = 32  # pixels along the side of what the network sees as one token; cost goes with their number
GLANCE, CLOSE = 54, 160  # cells in a view
LONGEST = 48  # cells along a side, which only a panorama reaches
LEAST_ROWS = 5
CELLS_A_FACE = 0.65  # the height that the largest face should have in the view
SMALL = 3.5  # a figure of fewer cells than this from end to end is poorly seen

POSSIBLE, SURE_ANIMAL, SURE_PERSON = 0.5, 0.7, 0.93
SAME = 0.55  # the overlap (IoU) beyond which two boxes are of one figure


class DetrFigures:
    def __init__(self, store: ModelStore) -> None:
        self._network = open_network(store.path("detr"))

    def find(self, pixels: np.ndarray, faces: Sequence[Face]) -> list[Figure]:
        aspect = pixels.shape[1] / pixels.shape[0]
        cells = _cells_for(faces, aspect)
        figures = self._look(pixels, cells)
        if cells < CLOSE * 3 / 4 and _calls_for_closer_look(figures, faces, cells, aspect):
            figures = self._look(pixels, CLOSE)
        return _accepted(figures, faces)

    def _look(self, pixels: np.ndarray, cells: float) -> list[Figure]:
        """All possible figures, in a view of about this many cells."""
        columns, rows = grid(cells, pixels.shape[1] / pixels.shape[0])
        view = resize(pixels, columns * CELL, rows * CELL)
        scores, boxes = (output[0] for output in self._network.run(None, {"image": view[None]}))
        centres, reaches = boxes[:, :2], boxes[:, 2:] / 2
        boxes = np.hstack([centres - reaches, centres + reaches]).clip(0, 1)
        return merged(scores, boxes, PEOPLE) + merged(scores, boxes, ANIMALS)


def grid(cells: float, aspect: float) -> tuple[int, int]:
    """Columns and rows in the picture's proportions. A panorama gets more cells, so as to keep its height."""
    proportion = max(aspect, 1 / aspect)
    short = max(round(sqrt(cells / proportion)), round(LEAST_ROWS * sqrt(cells / GLANCE)))
    long = round(max(short * proportion * 0.92, min(cells / short, short * proportion * 1.08)))
    if long > LONGEST:
        short, long = max(round(LONGEST / proportion), 1), LONGEST
    return (long, short) if aspect >= 1 else (short, long)


def merged(scores: np.ndarray, boxes: np.ndarray, kinds: Mapping[int, str]) -> list[Figure]:
    """One figure for each cluster of queries. Kinds pool their chances: half dog, half cat is surely a pet."""
    chances = scores[:, list(kinds)]
    possible = (chances.sum(axis=1) >= POSSIBLE) & (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
    chances, boxes = chances[possible], boxes[possible]
    certainty = chances.sum(axis=1)
    odds = certainty / np.maximum(1 - certainty, 1e-3)
    figures = []
    for best in suppress(boxes, certainty, SAME):
        votes = odds * (iou(boxes[best], boxes)[0] > SAME)
        box, kind = (
            Box(*(votes @ boxes / votes.sum()).tolist()),
            list(kinds.values())[(votes @ chances).argmax()],
        )
        figures.append(Figure(box.clipped(), min(float(certainty[best]), 1.0), kind))
    return figures


def _cells_for(faces: Sequence[Face], aspect: float) -> float:
    """The smaller the largest face, the farther off everyone is."""
    if not faces:
        return GLANCE
    needed = aspect * (CELLS_A_FACE / max(face.box.height for face in faces)) ** 2
    return min(max(needed, GLANCE), CLOSE)


def _calls_for_closer_look(figures: list[Figure], faces: Sequence[Face], cells: float, aspect: float) -> bool:
    """Whether the photo is of small figures, or of more people than faces: bodies must then tell who is who."""
    columns, rows = grid(cells, aspect)
    likely = [figure for figure in figures if figure.score >= SURE_ANIMAL]
    lengths = [max(figure.box.width * columns, figure.box.height * rows) for figure in likely]
    people = sum(figure.kind == PERSON and figure.score >= SURE_PERSON for figure in figures)
    return (not faces and 0 < max(lengths, default=0) < SMALL) or people >= max(
        2 * len(faces), len(faces) + 3
    )


def _accepted(figures: list[Figure], faces: Sequence[Face]) -> list[Figure]:
    """The sure figures, and doubtful people that a face left over vouches for."""
    sure = [each for each in figures if each.score >= (SURE_PERSON if each.kind == PERSON else SURE_ANIMAL)]
    doubtful = [each for each in figures if each.kind == PERSON and each not in sure]
    claimed = pair([face.box for face in faces], [each.box for each in sure if each.kind == PERSON])
    spare = [face.box for index, face in enumerate(faces) if index not in claimed]
    return sure + [doubtful[index] for index in pair(spare, [each.box for each in doubtful]).values()]
