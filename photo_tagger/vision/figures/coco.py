"""Finding people and animals with a network that learnt COCO's classes: YOLOX-Nano, or DETR as its stand-in.

YOLOX is by Ge and others (2021), and DETR by Carion and others (2020). Departures: the pictures are smaller
than the papers'; overlapping boxes are merged by vote; and the animal classes pool their probabilities.
"""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import cv2
import numpy as np

from photo_tagger.appearance import PERSON
from photo_tagger.geometry import Box
from photo_tagger.models.runtime import open_network
from photo_tagger.models.store import ModelStore
from photo_tagger.vision.boxes import Measure, corners, grid_cells, iou, overlap, suppress
from photo_tagger.vision.jobs import CLEAR_FACE, Face, Figure
from photo_tagger.vision.pairing import pair
from photo_tagger.vision.pixels import resize

# COCO's animals, in its own order, and how much commoner each is in an album: a white, woolly thing is
# likelier a dog than a sheep.
ANIMALS = {
    "bird": 1,
    "cat": 10,
    "dog": 30,
    "horse": 1,
    "sheep": 1,
    "cow": 1,
    "elephant": 1,
    "bear": 0.1,
    "zebra": 1,
    "giraffe": 1,
}
SAME_PERSON = 0.6  # the IoU beyond which two boxes are of one person
SAME_ANIMAL = 0.72  # the same for animals, over the smaller box, since half of one is often boxed too
PART_OF = 0.5  # a doubtful figure that overlaps another by more, over the smaller box, is part of it
FOREGROUND = 0.15  # of the photo's height, for a person
CLOSE_UP = 0.25  # of the photo's area, for an animal
CROWD = 5  # sure figures; among so many, a doubtful one is mostly pieces of the others
MOST_ELONGATED = 16  # a panorama beyond this is squeezed


class Candidates(NamedTuple):
    """A network's boxes before they are merged."""

    boxes: np.ndarray  # (n, 4), in fractions of the picture
    person: np.ndarray  # (n,) probabilities
    animals: np.ndarray  # (n, len(ANIMALS)) probabilities


class Thresholds(NamedTuple):
    sure: float  # enough by itself
    possible: float  # enough with other evidence


class Yolox:
    VIEW, SMALL_VIEW, DISTANT_VIEW = 360, 256, 160  # the square root of a view's area, in pixels
    LARGE_FACE = 0.08  # the square root of its share of the photo; the small view is enough for such people
    MARGIN = 32  # pixels around the distant view
    PADDING = (114, 114, 114)  # the grey that it was trained with
    THRESHOLDS = Thresholds(sure=0.5, possible=0.25)

    def __init__(self, store: ModelStore) -> None:
        self._network = open_network(store.path("yolox"))

    def find(self, pixels: np.ndarray, faces: Sequence[Face]) -> list[Figure]:
        all_near = _has_a_clear_face(faces) and all(sqrt(face.box.area) >= self.LARGE_FACE for face in faces)
        seen = self.candidates(pixels, self.SMALL_VIEW if all_near else self.VIEW)
        if not _shows_a_person_clearly(seen, faces, self.THRESHOLDS):
            # An animal that fills the picture is clearer from afar. People are not.
            distant = self.candidates(pixels, self.DISTANT_VIEW, self.MARGIN)
            distant.person[:] = 0
            seen = Candidates(*map(np.concatenate, zip(seen, distant, strict=True)))
        return figures(seen, faces, self.THRESHOLDS)

    def candidates(self, pixels: np.ndarray, side: int, margin: int = 0) -> Candidates:
        width, height = view_size(pixels, side)
        right, below = (margin + -(length + 2 * margin) % 32 for length in (width, height))
        view = resize(pixels, width, height)
        view = cv2.copyMakeBorder(view, margin, below, margin, right, cv2.BORDER_CONSTANT, value=self.PADDING)
        planes = np.array([cv2.split(view)[::-1]], np.float32)  # the network takes BGR
        rows = self._network.run(None, {"images": planes})[0][0]
        cells = np.flatnonzero(rows[:, 4] > 0.1)  # by objectness, which no class's probability exceeds
        origins, strides = (each[cells] for each in grid_cells(*view.shape[:2]))
        offsets, log_sizes, objectness, classes = np.split(rows[cells], [2, 4, 5], axis=1)
        centred = np.hstack([origins + strides * offsets - margin, strides * np.exp(log_sizes)])
        classes = objectness * classes
        return Candidates(corners(centred / ((width, height) * 2)), classes[:, 0], classes[:, 14:24])


class Detr:
    VIEW = 400
    THRESHOLDS = Thresholds(sure=0.95, possible=0.8)

    def __init__(self, store: ModelStore) -> None:
        self._network = open_network(store.path("detr"))

    def find(self, pixels: np.ndarray, faces: Sequence[Face]) -> list[Figure]:
        return figures(self.candidates(pixels, self.VIEW), faces, self.THRESHOLDS)

    def candidates(self, pixels: np.ndarray, side: int) -> Candidates:
        width, height = (32 * max(round(length / 32), 1) for length in view_size(pixels, side))
        (classes,), (boxes,) = self._network.run(None, {"image": resize(pixels, width, height)[None]})
        return Candidates(corners(boxes), classes[:, 1], classes[:, 16:26])


def view_size(pixels: np.ndarray, side: int) -> tuple[int, int]:
    """A width and height in the picture's proportions, with the area of a square of this side.

    A panorama gets more, since it keeps the shorter side of a picture twice as wide as high.
    """
    height, width = pixels.shape[:2]
    elongation = min(max(width / height, height / width), MOST_ELONGATED)
    short = side / sqrt(min(elongation, 2))
    size = round(short * elongation), round(short)
    return size if width >= height else size[::-1]


def figures(seen: Candidates, faces: Sequence[Face], thresholds: Thresholds) -> list[Figure]:
    """The sure people and animals, and possible people who have a face that is nobody else's.

    A photo that shows nobody clearly is still likely to be of someone. There, possible figures count too if
    they are large enough to be its subject, and are not part of another.
    """
    people, animals = _people(seen, thresholds.possible), _animals(seen, thresholds.possible)
    found = [each for each in people + animals if each.score >= thresholds.sure]
    if len(found) < CROWD and not _shows_a_person_clearly(seen, faces, thresholds):
        for animal in animals:
            far_surer = [each.box for each in people if each.score > 2 * animal.score]
            if animal.box.area > CLOSE_UP and animal not in found and not _is_part(animal, far_surer):
                found.append(animal)
        for person in people:
            if person.box.height > FOREGROUND and not _is_part(person, [each.box for each in found]):
                found.append(person)
    claimed = pair([face.box for face in faces], [each.box for each in found if each.kind == PERSON])
    spare = [face.box for index, face in enumerate(faces) if index not in claimed]
    others = [each for each in people if each not in found]
    return found + [others[index] for index in pair(spare, [each.box for each in others]).values()]


def _shows_a_person_clearly(seen: Candidates, faces: Sequence[Face], thresholds: Thresholds) -> bool:
    return _has_a_clear_face(faces) and bool((seen.person >= thresholds.sure).any())


def _has_a_clear_face(faces: Sequence[Face]) -> bool:
    return any(face.score >= CLEAR_FACE for face in faces)


def _is_part(figure: Figure, others: Sequence[Box]) -> bool:
    return bool((overlap([figure.box], others) > PART_OF).any())


def _people(seen: Candidates, least: float) -> list[Figure]:
    kept = np.flatnonzero(seen.person >= least)
    boxes, scores = seen.boxes[kept], seen.person[kept]
    clusters = _best_boxes(boxes, scores, SAME_PERSON, iou)
    voted = [Box(*(_votes(boxes, scores, best) @ boxes).tolist()).clipped() for best in clusters]
    distinct = suppress(voted, scores[clusters], SAME_PERSON)  # the vote can draw two boxes together
    return [Figure(voted[i], float(scores[clusters[i]]), PERSON) for i in distinct]


def _animals(seen: Candidates, least: float) -> list[Figure]:
    """Each of the kind that is likeliest in an album. Half dog and half cat is surely an animal."""
    kept = np.flatnonzero(seen.animals.sum(axis=1) >= least)
    boxes, kinds = seen.boxes[kept], seen.animals[kept]
    scores, animals = kinds.sum(axis=1).clip(0, 1), []
    for best in _best_boxes(boxes, scores, SAME_ANIMAL, overlap):
        votes = _votes(boxes, scores, best)
        kind = list(ANIMALS)[(votes @ kinds * list(ANIMALS.values())).argmax()]
        animals.append(Figure(Box(*(votes @ boxes).tolist()).clipped(), float(scores[best]), kind))
    return animals


def _best_boxes(boxes: np.ndarray, scores: np.ndarray, limit: float, measure: Measure) -> list[int]:
    """The best of each cluster, best first. A box that lies wholly in the padding has no area."""
    return [best for best in suppress(boxes, scores, limit, measure) if Box(*boxes[best]).area]


def _votes(boxes: np.ndarray, scores: np.ndarray, best: int) -> np.ndarray:
    """The weight of each box in the average that replaces the best. They sum to 1."""
    weights = scores * (iou(boxes[best], boxes)[0] > SAME_PERSON)
    return weights / weights.sum()
