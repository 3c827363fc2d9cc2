"""Learning a judge, and cross-validating it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from photo_tagger.detectors.dino.labelling import Labelled, train
from photo_tagger.detectors.dino.views import with_bias

MOST_FOLDS = 5
HARDEST = 300  # the negatives that a judge is tried against; the rest would only flatter it


class Tried(NamedTuple):
    judge: np.ndarray
    held_out: np.ndarray
    negatives: np.ndarray


@dataclass(frozen=True, eq=False)
class Trial:
    samples: np.ndarray
    located: np.ndarray  # for each sample, whether a locator that had not seen it found it
    rejections: np.ndarray
    others: Labelled

    def as_is(self, judge: np.ndarray) -> Tried:
        return self._tried(lambda *_: judge)

    def learnt(self, prior: np.ndarray | None = None) -> Tried:
        return self._tried(partial(train, rejections=self.rejections, prior=prior))

    def _tried(self, fit: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Tried:
        """Each sample and each negative is scored by a judge that was fitted without it."""
        positives, negatives = np.vstack([self.samples, self.others.positives]), self.others.negatives
        held_out, false = np.zeros(len(self.samples)), np.zeros(len(negatives))
        parts = folds(len(self.samples))
        for index, fold in enumerate(parts):
            left_out = np.arange(len(negatives)) % len(parts) == index
            rest = np.delete(positives, fold, axis=0)
            judge = fit(rest if len(rest) else positives, negatives[~left_out])
            held_out[fold] = with_bias(self.samples[fold]) @ judge
            false[left_out] = with_bias(negatives[left_out]) @ judge
        held_out[~self.located] = -np.inf
        return Tried(fit(positives, negatives), held_out, np.sort(false)[-HARDEST:])


def folds(count: int) -> list[list[int]]:
    """One sample each while they are few. There are at least two, for the negatives' sake."""
    number = min(max(count, 2), MOST_FOLDS)
    return [list(range(first, count, number)) for first in range(number)]
