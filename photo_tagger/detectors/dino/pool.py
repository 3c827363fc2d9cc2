"""The auxiliary models and the background that ship with the program. `training/head_pool.py` makes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from photo_tagger.assets import resource
from photo_tagger.detectors.dino.heads import HeadLocator
from photo_tagger.detectors.dino.views import with_bias
from photo_tagger.vision.tokens import unit

POOL_FILE = "head_pool.npz"


@dataclass(frozen=True, eq=False)
class Pool:
    locator: HeadLocator
    judges: dict[str, np.ndarray]  # by title, an SVM that tells a group's heads from all else
    centre: np.ndarray  # of summaries
    background: np.ndarray  # summaries of pets' heads, whole pets, rooms, houses and people
    patch_moments: np.ndarray  # the mean outer product of background patch tokens

    def directions(self, features: Sequence | np.ndarray) -> np.ndarray:
        """Of the summaries that these rows start with."""
        summaries = np.array([row[: len(self.centre)] for row in features], np.float32)
        return unit(summaries.reshape(-1, len(self.centre)) - self.centre)

    def score(self, summaries: np.ndarray, judge: np.ndarray) -> np.ndarray:
        return with_bias(self.directions(summaries)) @ judge


@cache
def shipped_pool() -> Pool:
    with np.load(resource(POOL_FILE)) as stored:
        return Pool(
            HeadLocator(stored["locator"], stored["correction"]),
            dict(zip(stored["titles"].tolist(), stored["judges"], strict=True)),
            stored["centre"],
            unit(stored["background"].astype(np.float32)),
            stored["patch_moments"].astype(np.float32),
        )
