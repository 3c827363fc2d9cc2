"""Running a deformable part model (Felzenszwalb, Girshick, McAllester and Ramanan, 2010).

A placement scores its root filter's response, plus each part's best response at twice the resolution less
the cost of its displacement, plus a bias. Every component is also tried mirrored. Departures: components
share one root size, and things of other proportions are found by stretching the picture instead; and parts
are tried only where the roots respond best.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from photo_tagger.vision import hog
from photo_tagger.vision.boxes import iou, suppress
from photo_tagger.vision.distance_transform import distance_transform, prices
from photo_tagger.vision.hog import DEPTH, LEVELS_AN_OCTAVE

REACH = 3  # how many of its cells a part may stray
OVERHANG = 1  # how many of its cells a root may lie outside the picture
OVERLAP = 0.4
AGREEING = 0.5  # the overlap beyond which two placements are of one thing
SHORTLIST = 60  # places for each root

Prior = Callable[[np.ndarray], np.ndarray]  # boxes to what their scores gain; -inf rules one out


@dataclass(frozen=True, eq=False)
class PartModel:
    """A mixture of components: the first axis of every array. There may be no parts."""

    roots: np.ndarray  # (components, rows, columns, DEPTH)
    parts: np.ndarray  # (components, parts, side, side, DEPTH)
    anchors: np.ndarray  # (components, parts, 2): row and column in the root, in the parts' cells
    costs: np.ndarray  # (components, parts, 4): of dy, dx, dy² and dx²
    biases: np.ndarray  # (components,)

    @property
    def shape(self) -> tuple[int, int]:
        return self.roots.shape[1], self.roots.shape[2]

    def arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        return {prefix + field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def load(cls, arrays: Mapping[str, np.ndarray], prefix: str = "") -> Self:
        stored = [arrays[prefix + field.name] for field in fields(cls)]
        return cls(*(array.astype(np.float32) if array.dtype.kind == "f" else array for array in stored))

    @classmethod
    def mixture(cls, models: Sequence["PartModel"]) -> Self:
        return cls(*(np.concatenate([getattr(m, field.name) for m in models]) for field in fields(cls)))

    @cached_property
    def prices(self) -> np.ndarray:
        """Of each part's displacements: (components, parts, down or across, displacement)."""
        return prices(self.costs[..., :2], self.costs[..., 2:], REACH)

    @cached_property
    def both_ways(self) -> "PartModel":
        """These components, then their mirror images."""
        anchors = self.anchors * [1, -1] + [0, 2 * self.shape[1] - self.parts.shape[3]]
        costs = self.costs * np.array([1, -1, 1, 1], np.float32)
        mirror = PartModel(hog.mirrored(self.roots), hog.mirrored(self.parts), anchors, costs, self.biases)
        return PartModel.mixture([self, mirror])


class Span(NamedTuple):
    """The things to look for. A size is the square root of a box's area, over the picture's longer side."""

    smallest: float
    largest: float = 1.0
    stretches: tuple[float, ...] = (1.0,)  # how much wider than the root they may be


class Scale(NamedTuple):
    """A level of the pyramid for roots and the one an octave finer for parts, both padded."""

    coarse: np.ndarray
    fine: np.ndarray
    step: tuple[float, float]


class Placements(NamedTuple):
    boxes: np.ndarray  # (n, 4), clipped to the picture
    scores: np.ndarray
    places: np.ndarray  # (n, 4): scale, component of `both_ways`, row, column

    def only(self, which: np.ndarray | list[int] | slice) -> "Placements":
        return Placements(self.boxes[which], self.scores[which], self.places[which])

    def distinct(self, most: int) -> "Placements":
        """The best few, best first, with overlaps suppressed."""
        best = self.only(np.argsort(-self.scores)[: 25 * most])
        return best.only(suppress(best.boxes, best.scores, OVERLAP)[:most])

    def pooled(self, most: int, softness: float) -> tuple[np.ndarray, np.ndarray]:
        """The best few boxes and their scores, each a soft maximum over the placements that overlap it.

        A weak model's best placement is mostly luck, but a thing raises all those around it.
        """
        agreeing = (iou(self.boxes, self.boxes) > AGREEING) | np.eye(len(self.boxes), dtype=bool)
        odds = np.where(agreeing, self.scores / softness, -np.inf)
        totals = np.logaddexp.reduce(odds, axis=1)
        boxes = np.exp(odds - totals[:, None]) @ self.boxes
        best = suppress(boxes, totals, OVERLAP)[:most]
        return boxes[best], softness * totals[best]


def scales(pixels: np.ndarray, shape: tuple[int, int], span: Span) -> list[Scale]:
    """The pyramid in which to look for a root of this shape. It has at least one scale for each stretch."""
    height, width = pixels.shape[:2]
    cell = span.smallest * max(height, width) / math.sqrt(shape[0] * shape[1])
    found = []
    for stretch in span.stretches:
        across, down = width / cell / math.sqrt(stretch), height / cell * math.sqrt(stretch)
        room = min((across + 2 * OVERHANG) / shape[1], (down + 2 * OVERHANG) / shape[0])
        count = 1 + max(int(LEVELS_AN_OCTAVE * math.log2(min(room, span.largest / span.smallest))), 0)
        levels = hog.pyramid(pixels, 2 * across, 2 * down, count + LEVELS_AN_OCTAVE)
        for fine, coarse in zip(levels, levels[LEVELS_AN_OCTAVE:], strict=False):
            extent = np.maximum(np.add(coarse.cells.shape[:2], 2 * OVERHANG), shape)
            fine_cells = _padded(fine.cells, 2 * OVERHANG + REACH, 2 * (extent + REACH))
            found.append(Scale(_padded(coarse.cells, OVERHANG, extent), fine_cells, coarse.step))
    return found


def place(
    model: PartModel,
    pyramid: Sequence[Scale],
    prior: Prior | None = None,
    shortlist: int = SHORTLIST,
) -> Placements:
    """The whole model's scores where its roots respond best, with what the prior adds."""
    model = model.both_ways
    found = _place_roots(model, pyramid, prior, shortlist)
    if model.parts.size:
        for scale, component in np.unique(found.places[:, :2], axis=0):
            group = (found.places[:, :2] == (scale, component)).all(axis=1)
            found.scores[group] += _part_scores(model, component, pyramid[scale], found.places[group, 2:])
    return found


def responses(cells: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """Each filter's correlation with the cells wherever it fits: (filters, rows, columns)."""
    count, height, width = filters.shape[:3]
    rows, columns = cells.shape[0] - height + 1, cells.shape[1] - width + 1
    strips = sliding_window_view(cells.reshape(len(cells), -1), width * DEPTH, axis=1)[:, ::DEPTH]
    strips = strips.reshape(-1, width * DEPTH)
    by_row = filters.swapaxes(0, 1).reshape(height * count, width * DEPTH) @ strips.T
    by_row = by_row.reshape(height, count, len(cells), columns)
    total = by_row[0, :, :rows].copy()
    for row in range(1, height):
        total += by_row[row, :, row : row + rows]
    return total


def _place_roots(model: PartModel, pyramid: Sequence[Scale], prior: Prior | None, most: int) -> Placements:
    boxes, scores, places = [], [], []
    for index, scale in enumerate(pyramid):
        maps = responses(scale.coarse, model.roots)
        rows, columns = np.indices(maps.shape[1:]).reshape(2, -1)
        corners = np.column_stack([columns, rows]) - OVERHANG
        boxes.append(np.hstack([corners, corners + model.shape[::-1]]) * (scale.step * 2))
        scores.append(maps.reshape(len(maps), -1).T + model.biases)
        places.append(np.column_stack([np.full_like(rows, index), rows, columns]))
    every = Placements(np.concatenate(boxes).clip(0, 1), np.concatenate(scores), np.concatenate(places))
    if prior:
        added = prior(every.boxes)
        every = every._replace(scores=every.scores + added[:, None]).only(np.isfinite(added))
    most = min(most, len(every.scores))
    best = (
        np.argpartition(-every.scores, most - 1, axis=0)[:most] if most else np.empty((0, 0), int)
    )  # all ruled out
    where, components = best.ravel(), np.indices(best.shape)[1].ravel()
    chosen = np.insert(every.places[where], 1, components, axis=1)
    return Placements(every.boxes[where], every.scores[where, components], chosen)


def _part_scores(model: PartModel, component: int, scale: Scale, corners: np.ndarray) -> np.ndarray:
    """What the parts add to roots at these rows and columns."""
    first, last = 2 * corners.min(axis=0), 2 * (corners.max(axis=0) + model.shape + REACH)
    maps = responses(scale.fine[first[0] : last[0], first[1] : last[1]], model.parts[component])
    total = np.zeros(len(corners))
    for response, anchor, price_list in zip(
        maps, model.anchors[component], model.prices[component], strict=True
    ):
        rows, columns = (2 * corners - first + anchor).T
        total += distance_transform(response, *price_list)[rows, columns]
    return total


def _padded(cells: np.ndarray, margin: int, extent: np.ndarray) -> np.ndarray:
    padded = np.zeros((*extent, DEPTH), np.float32)
    padded[margin : margin + cells.shape[0], margin : margin + cells.shape[1]] = cells
    return padded
