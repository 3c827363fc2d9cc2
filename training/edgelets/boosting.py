"""Real AdaBoost (Schapire and Singer, 1999) over edgelets, one stage of a nested cascade at a time.

Samples are windows of edge maps with the sample as the last axis, (orientation, row, column, sample), so that
an edgelet's affinity with all of them is a sum of a few rows.

Departures from Wu and Nevatia: a stage's first weak learner is a multiple of the previous stage's score
rather than a lookup on it; each round tries a sample of the pool on a weighted sample of the examples; and
votes are smoothed.
"""

import numpy as np
from numba import njit

from photo_tagger.vision.figures.cascade import BINS, Cascade, affinity_bin

CARRIED = 0.7  # of the previous stage's score
TRIED = 600  # edgelets a round
EXAMPLES = 4000  # a round
EPSILON = 1e-3
LOST = 0.05  # the share of people that the floors may reject

EMPTY = Cascade(
    np.empty((0, 3), np.uint8),
    np.empty(0, np.uint8),
    np.empty((0, BINS), np.float32),
    np.empty(0, np.float32),
)


def binned_affinities(edgelets: list[np.ndarray], samples: np.ndarray) -> np.ndarray:
    """(edgelet, sample) uint8."""
    bins = np.empty((len(edgelets), samples.shape[-1]), np.uint8)
    for edgelet, row in zip(edgelets, bins, strict=True):
        _fill_bins(samples[tuple(edgelet.T)].sum(axis=0, dtype=np.uint16), len(edgelet), row)
    return bins


def running_scores(cascade: Cascade, samples: np.ndarray) -> np.ndarray:
    """(edgelet, sample): each sample's score after each edgelet."""
    bins = binned_affinities(np.split(cascade.points, np.cumsum(cascade.lengths, dtype=int))[:-1], samples)
    return np.take_along_axis(cascade.votes, bins, axis=1).cumsum(axis=0)


def add_stage(
    cascade: Cascade,
    pool: list[np.ndarray],
    samples: np.ndarray,
    is_person: np.ndarray,
    rounds: int,
    random: np.random.Generator,
) -> Cascade:
    """The cascade with this many more edgelets from the pool, and floors that reject nothing."""
    cascade = cascade._replace(votes=cascade.votes * np.float32(CARRIED))
    scores = running_scores(cascade, samples)[-1] if len(cascade.lengths) else np.zeros(len(is_person))
    bins, side = binned_affinities(pool, samples), is_person.astype(np.uint8)
    signs = np.where(is_person, 1, -1)
    chosen, votes = [], []
    for _ in range(rounds):
        weights = np.exp(-signs * scores, dtype=float)
        weights /= 2 * np.bincount(side, weights)[side]
        examples, counts = _resampled(weights, random)
        tried = random.choice(len(pool), min(TRIED, len(pool)), replace=False)
        best = tried[_overlaps(bins, tried, examples, side[examples] * np.uint8(BINS), counts).argmin()]
        clutter, people = np.bincount(side * BINS + bins[best], weights, 2 * BINS).reshape(2, BINS)
        vote = 0.5 * np.log((_smoothed(people) + EPSILON) / (_smoothed(clutter) + EPSILON))
        scores = scores + vote[bins[best]]
        chosen.append(pool[best])
        votes.append(vote)
    return Cascade(
        np.concatenate([cascade.points, *chosen]).astype(np.uint8),
        np.append(cascade.lengths, [len(edgelet) for edgelet in chosen]).astype(np.uint8),
        np.concatenate([cascade.votes, votes], dtype=np.float32),
        np.full(len(cascade.lengths) + rounds, -np.inf, np.float32),
    )


def with_floors(cascade: Cascade, people: np.ndarray) -> Cascade:
    """Floors as high as they can be while passing all but `LOST` of these unseen people."""
    running = running_scores(cascade, people)
    allowed = LOST * running.shape[1] * np.log1p(np.arange(len(running))) / np.log(len(running))
    alive, floors = np.ones(running.shape[1], bool), []
    for scores, losses in zip(running, allowed.astype(int), strict=True):
        floors.append(np.sort(scores[alive])[losses - np.count_nonzero(~alive)] - 1e-3)
        alive &= scores >= floors[-1]
    return cascade._replace(floors=np.array(floors, np.float32))


def _resampled(weights: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Weight trimming without bias: heavy examples all stay, and light ones stand in for one another."""
    chances = np.minimum(weights * EXAMPLES, 1)
    examples = np.flatnonzero(random.random(len(weights)) < chances)
    return examples.astype(np.uint32), (weights[examples] / chances[examples]).astype(np.float32)


def _smoothed(histogram: np.ndarray) -> np.ndarray:
    return np.convolve(np.pad(histogram, 1, "edge"), [0.25, 0.5, 0.25], "valid")


@njit(cache=True)
def _fill_bins(totals, length, bins):
    for sample, total in enumerate(totals):
        bins[sample] = affinity_bin(total, length)


@njit(cache=True, fastmath=True)
def _overlaps(bins, tried, examples, first_bins, weights):
    """For each edgelet tried, Z = Σ √(W⁺ W⁻): how much its histograms of people and of clutter overlap."""
    overlaps = np.empty(len(tried))
    for index, edgelet in enumerate(tried):
        row, histogram = bins[edgelet], np.zeros(2 * BINS, np.float32)
        for example in range(len(examples)):
            histogram[first_bins[example] + row[examples[example]]] += weights[example]
        overlaps[index] = np.sqrt((histogram[:BINS] + EPSILON) * (histogram[BINS:] + EPSILON)).sum()
    return overlaps
