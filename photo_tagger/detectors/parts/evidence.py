"""Placements as feature vectors, and the SVM that turns them into a part model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from photo_tagger.detectors.parts.whitening import whitening
from photo_tagger.detectors.svm import adaptive_svm
from photo_tagger.vision import hog
from photo_tagger.vision.parts import REACH, PartModel, Scale, responses

LEAST_QUADRATIC_COST = 0.01
_FIRST_COSTS = (0, 0, 0.02, 0.02)
_BIAS_UNIT = 30.0  # large, so that the bias is hardly held back


class Evidence(NamedTuple):
    """Placements to learn from, one a row."""

    vectors: np.ndarray  # whitened
    components: np.ndarray
    labels: np.ndarray  # 1 or -1

    def only(self, which: np.ndarray) -> "Evidence":
        return Evidence(*(column[which] for column in self))

    @staticmethod
    def joined(pieces: Sequence["Evidence"]) -> "Evidence":
        return Evidence(*(np.concatenate(columns) for columns in zip(*pieces, strict=True)))


def vector_at(model: PartModel, pyramid: Sequence[Scale], place: np.ndarray) -> np.ndarray:
    """The root's cells, each part's cells where it fits best, and minus the parts' displacements.

    A mirrored component's are mirrored back. Times the filters and costs, it is the unbiased score.
    """
    scale, component, row, column = place
    both, side = model.both_ways, model.parts.shape[2]
    windows = [pyramid[scale].coarse[row : row + model.shape[0], column : column + model.shape[1]]]
    shifts = np.zeros((model.parts.shape[1], 2))
    for part, (top, left) in enumerate(both.anchors[component] + (2 * row, 2 * column)):
        around = pyramid[scale].fine[top : top + side + 2 * REACH, left : left + side + 2 * REACH]
        down, across = both.prices[component, part]
        gains = responses(around, both.parts[component, part, None])[0] - down[:, None] - across
        y, x = divmod(int(gains.argmax()), len(across))
        windows.append(around[y : y + side, x : x + side])
        shifts[part] = y - REACH, x - REACH
    if component >= len(model.roots):
        windows, shifts = [hog.mirrored(window) for window in windows], shifts * (1, -1)
    return np.concatenate([*windows, -np.hstack([shifts, shifts**2])], axis=None, dtype=np.float32)


def whitened(model: PartModel, vectors: np.ndarray) -> np.ndarray:
    """Vectors as the SVM sees them, with a last column for the bias."""
    roots, parts, shifts = _split(model, vectors)
    pieces = [
        whitening(*model.shape).whiten(roots),
        whitening(*model.parts.shape[2:4]).whiten(parts).reshape(len(vectors), model.parts[0].size),
        shifts,
        np.full((len(vectors), 1), _BIAS_UNIT),
    ]
    return np.hstack(pieces, dtype=np.float32)


def fit(prior: PartModel, evidence: Evidence, cost: float, positive_weight: float) -> PartModel:
    """The model that best fits the evidence while staying near the prior, whose anchors it keeps."""
    weights = weights_of(prior)
    for component in np.unique(evidence.components):
        own = evidence.only(evidence.components == component)
        costs = cost * np.where(own.labels > 0, positive_weight, 1.0)
        weights[component] = adaptive_svm(own.vectors, own.labels, costs, weights[component])
    return with_weights(prior, weights)


def discriminant(model: PartModel, positives: np.ndarray) -> PartModel:
    """A model of one component, with these anchors, whose filters are the mean of some whitened vectors.

    It scores about 1 on them and -1.5 on the average window.
    """
    direction = positives[:, : model.roots.size + model.parts.size].mean(axis=0)
    costs = np.tile(_FIRST_COSTS, model.parts.shape[1])
    weights = np.r_[2.5 * direction / (direction @ direction + 1e-6), costs, -1.5 / _BIAS_UNIT]
    return with_weights(model, weights[None].astype(np.float32))


def scores_of(model: PartModel, evidence: Evidence) -> np.ndarray:
    return (evidence.vectors @ weights_of(model).T)[np.arange(len(evidence.labels)), evidence.components]


def weights_of(model: PartModel) -> np.ndarray:
    """For each component, the weights that give its score on whitened vectors."""
    root, part = whitening(*model.shape), whitening(*model.parts.shape[2:4])
    count = len(model.roots)
    roots, parts = model.roots.reshape(count, -1), model.parts.reshape(-1, len(part.mean))
    biases = model.biases + roots @ root.mean + (parts @ part.mean).reshape(count, -1).sum(axis=1)
    pieces = [
        root.weights(roots),
        part.weights(parts).reshape(count, -1),
        model.costs.reshape(count, -1),
        biases[:, None] / _BIAS_UNIT,
    ]
    return np.hstack(pieces, dtype=np.float32)


def with_weights(model: PartModel, weights: np.ndarray) -> PartModel:
    """The inverse of `weights_of`, but that straying is never free."""
    root, part = whitening(*model.shape), whitening(*model.parts.shape[2:4])
    roots, parts, costs = _split(model, weights[:, :-1])
    roots, parts = root.filters(roots), part.filters(parts)
    costs = costs.reshape(model.costs.shape).copy()
    costs[..., 2:] = costs[..., 2:].clip(LEAST_QUADRATIC_COST)
    centre = roots @ root.mean + (parts @ part.mean).reshape(len(weights), -1).sum(axis=1)
    return replace(
        model,
        roots=roots.reshape(model.roots.shape),
        parts=parts.reshape(model.parts.shape),
        costs=costs,
        biases=weights[:, -1] * _BIAS_UNIT - centre,
    )


def _split(model: PartModel, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Roots, one a row; parts, one a row; and displacements."""
    roots, parts, shifts = np.split(rows, np.cumsum([model.roots[0].size, model.parts[0].size]), axis=1)
    return roots, parts.reshape(-1, np.prod(model.parts.shape[2:])), shifts
