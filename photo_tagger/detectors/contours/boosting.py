"""GentleBoost (Friedman, Hastie and Tibshirani, 2000), which picks features and their thresholds at once.

Departures, all against overfitting a few samples: a stump is a short ramp rather than a step, its vote is
shrunk, and each round tries a random share of the features.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

LEVELS = 64  # distances from 0 to 1 are compared in so many steps
RAMP = 0.12
SHARE_TRIED = 0.1
SHRINKAGE = 0.4


class Stumps(NamedTuple):
    features: np.ndarray
    thresholds: np.ndarray
    votes: np.ndarray  # for a distance well under the threshold
    bias: float


@njit(cache=True, inline="always")
def matched(distance: Any, threshold: Any) -> Any:
    """1 well under the threshold, and 0 well over it. For numbers or arrays."""
    slope = np.float32(0.5) + (threshold - distance) * np.float32(1 / RAMP)
    return np.minimum(np.maximum(slope, np.float32(0)), np.float32(1))


def levels_of(distances: np.ndarray) -> np.ndarray:
    return np.rint(distances * LEVELS).clip(0, LEVELS - 1).astype(np.uint8)


def gentle_boost(levels: np.ndarray, labels: np.ndarray, rounds: int, random: np.random.Generator) -> Stumps:
    """`levels` is (features, examples), and labels are 1 or -1. The two classes start with equal weight."""
    steps = np.arange(LEVELS) / LEVELS
    outputs = matched(steps[:, None], steps)  # by level, then threshold
    weights = 1 / np.where(labels > 0, (labels > 0).sum(), (labels < 0).sum())
    features, thresholds, votes, bias = [], [], [], 0.0
    for _ in range(rounds):
        weights /= weights.sum()
        tried = random.choice(len(levels), max(round(SHARE_TRIED * len(levels)), 1), replace=False)
        against, in_favour = _histograms(levels, tried, weights, (labels > 0).view(np.uint8))
        mean_label, means = weights @ labels, (in_favour + against) @ outputs
        covariances = (in_favour - against) @ outputs - mean_label * means
        slopes = covariances / ((in_favour + against) @ outputs**2 - means**2 + 1e-3)
        best = np.unravel_index((slopes * covariances).argmax(), slopes.shape)
        vote, offset = SHRINKAGE * slopes[best], SHRINKAGE * (mean_label - slopes[best] * means[best])
        weights *= np.exp(-labels * (vote * outputs[levels[tried[best[0]]], best[1]] + offset))
        features.append(tried[best[0]])
        thresholds.append(steps[best[1]])
        votes.append(vote)
        bias += offset
    return Stumps(np.array(features), np.array(thresholds, np.float32), np.array(votes, np.float32), bias)


@njit(cache=True, nogil=True)
def _histograms(
    levels: np.ndarray, tried: np.ndarray, weights: np.ndarray, positive: np.ndarray
) -> np.ndarray:
    """The weight of the negatives, and of the positives, at each level of each feature tried."""
    histograms = np.zeros((2, len(tried), LEVELS))
    for row, feature in enumerate(tried):
        for example, level in enumerate(levels[feature]):
            histograms[positive[example], row, level] += weights[example]
    return histograms
