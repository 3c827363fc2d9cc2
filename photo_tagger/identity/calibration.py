"""What the likeness of two descriptors is worth, for each maker. `training/calibration.py` measures it."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from photo_tagger.assets import resource

NEIGHBOURS = 10


@dataclass(frozen=True, eq=False)
class Calibration:
    """Two clear descriptors at a cosine of c give `slope * (c - even)` in log odds of being one individual."""

    maker: str
    cue: Literal["face", "clothes", "coat"]
    slope: float
    even: float
    cohort: np.ndarray | None = None  # strangers, to tell where in the space faces crowd together
    crowding: float = 0.0  # how much a crowded spot raises `even`
    usual_crowd: float = 0.0

    @property
    def lasts(self) -> bool:
        """Whether the cue holds from one event to the next."""
        return self.cue != "clothes"

    def crowd(self, directions: np.ndarray) -> np.ndarray:
        """How alike the nearest strangers are, as in adaptive score normalisation of speakers."""
        if self.cohort is None:
            return np.zeros(len(directions), np.float32)
        return np.partition(directions @ self.cohort.T, -NEIGHBOURS)[:, -NEIGHBOURS:].mean(axis=1)

    def evens(self, directions: np.ndarray) -> np.ndarray:
        """The cosine that says nothing either way, for each of these."""
        return self.even + self.crowding * (self.crowd(directions) - self.usual_crowd)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)


@cache
def calibrations() -> dict[str, Calibration]:
    """By maker. The descriptors of any other maker are evidence of nothing."""
    figures = json.loads(resource("calibration.json").read_text(encoding="utf-8"))
    with np.load(resource("calibration.npz")) as arrays:
        for key, array in arrays.items():
            maker, name = key.split(".")
            figures[maker][name] = array.astype(np.float32)
    return {maker: Calibration(maker, **fields) for maker, fields in figures.items()}
