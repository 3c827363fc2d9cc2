"""Finding people and animals with DETR (Carion and others, 2020).

Departures: the picture is far smaller than the paper's, and no larger than the people in it need, since this
is the dearest step of a scan. At such sizes DETR repeats itself, so its boxes are merged by vote.
Where faces show who is there, a pruned twin of the network does the work.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import sqrt
from typing import NamedTuple

import numpy as np

from photo_tagger.appearance import PERSON
from photo_tagger.errors import DamagedModel
from photo_tagger.geometry import Box
from photo_tagger.models.runtime import InferenceSession, open_network, quick_twin
from photo_tagger.models.store import ModelStore
from photo_tagger.vision.boxes import corners, iou, overlap, suppress
from photo_tagger.vision.jobs import Face, Figure
from photo_tagger.vision.pairing import pair
from photo_tagger.vision.pixels import resize


class Kind(NamedTuple):
    name: str
    coco_class: int
    prior: float = 1  # how much commoner in an album than in COCO: a white, woolly thing is likelier a dog


TOY = "teddy bear"
PEOPLE = (Kind(PERSON, 1),)
ANIMALS = (
    Kind("dog", 18, 30),
    Kind("cat", 17, 10),
    Kind("bird", 16),
    Kind("horse", 19),
    Kind("sheep", 20),
    Kind("cow", 21),
    Kind("elephant", 22),
    Kind("bear", 23, 0.1),
    Kind("zebra", 24),
    Kind("giraffe", 25),
    Kind(TOY, 88),
)

CELL = 32  # pixels along the side of what the network sees as one token; cost goes with their number
PORTRAIT, GLANCE, SEARCH, CLOSE = 35, 50, 100, 190  # cells in a view
NEAR = 60  # cells; faces that need no more are of people near enough for a glance to box well
LEAST_ROWS, LONGEST = 5, 48  # cells along a side, which only a panorama reaches
CELLS_A_FACE = 0.65  # the height that the largest face should have in the view
PORTRAIT_FACE = 0.25  # of the photo's height: with every face as large, there is little else to see
BACKGROUND = 0.2  # of the photo's height: a shorter figure is a passer-by

TELLING_FACE = 0.8  # a fainter one may be a pattern, and says nothing of who is there
CLOSE_UP = 0.25  # of the photo's area

POSSIBLE, LIKELY, SURE_ANIMAL, SURE_PERSON = 0.5, 0.8, 0.85, 0.93
PROMINENT = 0.3  # of the photo's height; a smaller figure that is merely likely is often an ornament
CROWD = 5  # sure people; among so many, a likely one is mostly pieces of the others
SAME = 0.55  # the overlap (IoU) beyond which two boxes are of one figure
PART = 0.72  # the same for animals, over the smaller box (Dohnal and Matecny, 2014)
WHOLENESS = 0.3  # what its area adds to the score of an animal's box, against one that it overlaps


class DetrFigures:
    def __init__(self, store: ModelStore) -> None:
        self._path = store.path("detr")

    @cached_property
    def _whole(self) -> InferenceSession:
        return open_network(self._path)

    @cached_property
    def _quick(self) -> InferenceSession:
        """An accelerator needs no quick twin."""
        if not quick_twin(self._path).is_file():
            return self._whole
        try:
            return open_network(quick_twin(self._path))
        except DamagedModel as error:
            raise DamagedModel(self._path) from error  # the twins are made again together

    def find(self, pixels: np.ndarray, faces: Sequence[Face]) -> list[Figure]:
        faceless = all(face.score < TELLING_FACE for face in faces)
        queries = self._without_faces(pixels) if faceless else self._among_faces(pixels, faces)
        animals = _animals(merged(queries, ANIMALS), faces)
        return _people(merged(queries, PEOPLE), faces, lenient=faceless and not animals) + animals

    def _among_faces(self, pixels: np.ndarray, faces: Sequence[Face]) -> np.ndarray:
        """The quick network is enough to give faces their bodies, and to notice what else is there."""
        cells = _cells_for(faces, aspect=pixels.shape[1] / pixels.shape[0])
        queries = _look(self._quick, pixels, cells)
        if _faceless(merged(queries, PEOPLE), faces) >= (2 if cells > NEAR else 3):
            return _look(self._whole, pixels, CLOSE)
        animals = [each for each in merged(queries, ANIMALS) if each.score >= LIKELY]
        if any(each.box.area > CLOSE_UP for each in animals):  # the face may well be its own
            return self._without_faces(pixels)
        return _look(self._whole, pixels, cells) if animals else queries

    def _without_faces(self, pixels: np.ndarray) -> np.ndarray:
        queries = _look(self._whole, pixels, SEARCH)
        if merged(queries, PEOPLE):
            return np.vstack([queries, _look(self._whole, pixels, CLOSE)])
        if any(animal.box.area > CLOSE_UP for animal in merged(queries, ANIMALS)):  # clearer from afar
            return np.vstack([queries, _look(self._whole, pixels, PORTRAIT)])
        return queries


def _look(network: InferenceSession, pixels: np.ndarray, cells: float) -> np.ndarray:
    """A row for each query, in a view of about this many cells: its box, then each class's chance."""
    columns, rows = grid(cells, pixels.shape[1] / pixels.shape[0])
    view = resize(pixels, columns * CELL, rows * CELL)
    scores, boxes = network.run(None, {"image": view[None]})
    return np.hstack([corners(boxes[0]), scores[0]])


def grid(cells: float, aspect: float) -> tuple[int, int]:
    """Columns and rows in the picture's proportions. A panorama gets more cells, so as to keep its height."""
    proportion = max(aspect, 1 / aspect)
    short = max(round(sqrt(cells / proportion)), round(LEAST_ROWS * sqrt(cells / GLANCE)))
    long = round(max(short * proportion * 0.92, min(cells / short, short * proportion * 1.08)))
    if long > LONGEST:
        short, long = max(round(LONGEST / proportion), 1), LONGEST
    return (long, short) if aspect >= 1 else (short, long)


def merged(queries: np.ndarray, kinds: Sequence[Kind]) -> list[Figure]:
    """One figure for each cluster of queries. Kinds pool their chances: half dog, half cat is a pet."""
    boxes, chances = queries[:, :4], queries[:, [4 + kind.coco_class for kind in kinds]]
    possible = (chances.sum(axis=1) >= POSSIBLE) & (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
    chances, boxes = chances[possible], boxes[possible]
    certainty = chances.sum(axis=1).clip(0, 1)
    odds = certainty / np.maximum(1 - certainty, 1e-3)
    figures = []
    for best in suppress(boxes, certainty, SAME):
        votes = odds * (iou(boxes[best], boxes)[0] > SAME)
        box = Box(*(votes @ boxes / votes.sum()).tolist()).clipped()
        likeliest = kinds[(votes @ chances * [kind.prior for kind in kinds]).argmax()]
        figures.append(Figure(box, float(certainty[best]), likeliest.name))
    return figures


def _cells_for(faces: Sequence[Face], aspect: float) -> float:
    """The smaller the largest face, the farther off everyone is."""
    if min(face.box.height for face in faces) >= PORTRAIT_FACE:
        return PORTRAIT
    needed = aspect * (CELLS_A_FACE / max(face.box.height for face in faces)) ** 2
    return min(max(needed, GLANCE), CLOSE)


def _faceless(people: list[Figure], faces: Sequence[Face]) -> int:
    """How many more people are in the foreground than have faces. Bodies must tell who those are."""
    return sum(each.score >= LIKELY and each.box.height >= BACKGROUND for each in people) - len(faces)


def _people(figures: list[Figure], faces: Sequence[Face], lenient: bool) -> list[Figure]:
    """The sure ones, and doubtful ones that a spare face vouches for. Hidden heads make DETR unsure, so
    where neither a face nor an animal explains the photo, the likely ones count.
    """
    sure = [each for each in figures if each.score >= SURE_PERSON]
    doubtful = [each for each in figures if each.score < SURE_PERSON]
    if lenient and len(sure) < CROWD:
        return sure + [each for each in doubtful if each.score >= LIKELY and each.box.height >= PROMINENT]
    claimed = pair([face.box for face in faces], [each.box for each in sure])
    spare = [face.box for index, face in enumerate(faces) if index not in claimed]
    return sure + [doubtful[index] for index in pair(spare, [each.box for each in doubtful]).values()]


def _animals(figures: list[Figure], faces: Sequence[Face]) -> list[Figure]:
    """DETR often boxes half of an animal as well as the whole. People, by contrast, do overlap that much."""
    sure = [each for each in figures if each.score >= SURE_ANIMAL]
    kept = suppress(
        [each.box for each in sure], [each.score + WHOLENESS * each.box.area for each in sure], PART, overlap
    )
    animals = [_unmasked(sure[index], faces) for index in kept]
    return [animal for animal in animals if animal.kind != TOY]


def _unmasked(animal: Figure, faces: Sequence[Face]) -> Figure:
    """A teddy bear whose face is lifelike enough for a face finder is a groomed dog."""
    lifelike = animal.kind == TOY and any(face.box.share_in(animal.box) > 0.9 for face in faces)
    return replace(animal, kind="dog") if lifelike else animal
