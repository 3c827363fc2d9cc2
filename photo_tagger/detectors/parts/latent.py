"""The latent SVM (Felzenszwalb, Girshick, McAllester and Ramanan, 2010).

Each round fixes every positive's best placement, mines hard negatives, and solves the convex problem.
Departures: the SVM works on whitened cells, with a squared hinge, and is drawn towards a prior model
rather than towards zero, so the same code trains a model and adapts one.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from photo_tagger.detectors.method import Sample
from photo_tagger.detectors.parts.evidence import Evidence, fit, scores_of, vector_at, whitened
from photo_tagger.detectors.windows import around, aspect_of
from photo_tagger.geometry import Box
from photo_tagger.vision.boxes import iou
from photo_tagger.vision.parts import PartModel, Placements, Scale, Span, place, scales

POSITIVE_OVERLAP = 0.7
NEGATIVE_OVERLAP = 0.3
EASY = -1.02  # a negative this far beyond the margin is forgotten


class Scene(NamedTuple):
    """A picture that holds no positive outside these boxes."""

    pixels: np.ndarray
    boxes: Sequence[Box] = ()


@dataclass(frozen=True)
class Schedule:
    rounds: int
    cost: float
    positive_weight: float
    negatives_a_scene: int
    scenes_a_round: int


def train(
    prior: PartModel,
    samples: Sequence[Sample],
    scenes: Sequence[Scene],
    span: Span,
    schedule: Schedule,
    rejections: Sequence[Sample] = (),
) -> tuple[PartModel, Evidence]:
    """The model, and what it was last fitted to: a positive for each sample, in order, and negatives."""
    model = prior
    kept = _gather(model, -1, (on_box(model, rejection, span) for rejection in rejections))
    for turn in range(schedule.rounds):
        first = turn * schedule.scenes_a_round
        batch = [(first + n) % len(scenes) for n in range(min(schedule.scenes_a_round, len(scenes)))]
        positives = _gather(model, 1, (on_box(model, sample, span) for sample in samples))
        mined = (_hardest(model, scenes[n], span, schedule.negatives_a_scene) for n in batch)
        evidence = Evidence.joined([positives, kept, _gather(model, -1, mined)])
        model = fit(prior, evidence, schedule.cost, schedule.positive_weight)
        kept = evidence.only((evidence.labels < 0) & (scores_of(model, evidence) > EASY))
    return model, evidence


def on_box(model: PartModel, sample: Sample, span: Span) -> tuple[list[Scale], Placements]:
    """The best placement that overlaps the sample's box well, or as well as any can."""
    close = around(sample)
    height, width = close.pixels.shape[:2]
    size = math.sqrt(close.box.area * width * height) / max(width, height)
    wider = aspect_of(sample) * model.shape[0] / model.shape[1]
    stretch = min(span.stretches, key=lambda stretch: abs(math.log(stretch / wider)))
    pyramid = scales(close.pixels, model.shape, Span(size / 1.19, size * 1.2, (stretch,)))

    def allowed(boxes: np.ndarray) -> np.ndarray:
        overlaps = iou(boxes, close.box)[:, 0]
        return np.where(overlaps >= min(POSITIVE_OVERLAP, overlaps.max(initial=0) - 0.05), 0, -np.inf)

    return pyramid, place(model, pyramid, allowed).distinct(1)


def _hardest(model: PartModel, scene: Scene, span: Span, most: int) -> tuple[list[Scale], Placements]:
    def allowed(boxes: np.ndarray) -> np.ndarray:
        return np.where((iou(boxes, scene.boxes) < NEGATIVE_OVERLAP).all(axis=1), 0, -np.inf)

    pyramid = scales(scene.pixels, model.shape, span)
    return pyramid, place(model, pyramid, allowed).distinct(most)


def _gather(model: PartModel, label: int, found: Iterable[tuple[list[Scale], Placements]]) -> Evidence:
    vectors, components = [], []
    for pyramid, placements in found:
        vectors += [vector_at(model, pyramid, where) for where in placements.places]
        components += list(placements.places[:, 1] % len(model.roots))
    length = model.roots[0].size + model.parts[0].size + model.costs[0].size
    rows = whitened(model, np.array(vectors, np.float32).reshape(-1, length))
    return Evidence(rows, np.array(components, int), np.full(len(rows), label))
