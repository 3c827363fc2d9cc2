"""The five edgelet cascades, one for each part of a figure, and what they say of a picture."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from photo_tagger.vision.figures.cascade import Cascade
from photo_tagger.vision.figures.window import HEIGHT, PARTS, PROPOSERS, Level

MOST_PER_LEVEL = 20  # proposals of each cascade, which bounds the time that a crowd or a pattern takes
LEAST_BY_HALF = 0.45  # of the picture's height: smaller figures are not proposed by their upper half alone
NEIGHBOURS = np.ones((3, 3), np.uint8)


class Hypotheses(NamedTuple):
    boxes: np.ndarray  # (n, 4): where the whole figure would be, even beyond the picture
    scores: np.ndarray  # (n, part)


@dataclass(frozen=True)
class PartDetectors:
    cascades: dict[str, Cascade]  # in the order of PARTS
    weights: np.ndarray  # (view, part): with the biases, from the parts' scores to each view's log odds
    biases: np.ndarray

    @classmethod
    def load(cls, path: Path) -> "PartDetectors":
        with np.load(path) as saved:
            cascades = {
                part: Cascade(*(saved[f"{part}/{name}"] for name in Cascade._fields)) for part in PARTS
            }
            return cls(cascades, saved["weights"], saved["biases"])

    def save(self, path: Path) -> None:
        arrays: dict = {"weights": self.weights, "biases": self.biases}
        for part, cascade in self.cascades.items():
            arrays |= {f"{part}/{name}": array for name, array in cascade._asdict().items()}
        np.savez_compressed(path, **arrays)

    def log_odds(self, scores: np.ndarray) -> np.ndarray:
        """(n, view): that there is a person, judging by the parts that each view shows."""
        return scores @ self.weights.T + self.biases


def hypothesise(cascades: dict[str, Cascade], levels: Iterable[Level]) -> Hypotheses:
    """The windows at which a proposer peaks, each scored by every part."""
    boxes, scores = [np.empty((0, 4))], [np.empty((0, len(PARTS)))]
    for level in levels:
        corners = np.unique(
            np.concatenate([_peaks(cascades[part], level, part) for part in _proposers(level)])
        )
        if len(corners):
            boxes.append(level.boxes(corners))
            scores.append(np.stack([cascades[part].score(level.maps, corners) for part in PARTS], axis=1))
    return Hypotheses(np.concatenate(boxes), np.concatenate(scores))


def _proposers(level: Level) -> tuple[str, ...]:
    return PROPOSERS if HEIGHT / level.rows >= LEAST_BY_HALF else ("body",)


def _peaks(cascade: Cascade, level: Level, part: str) -> np.ndarray:
    """Search every other row and column, and then around the windows that survive."""
    scores = np.full(level.maps.shape[1:], -np.inf, np.float32)
    grid = level.corners(part)
    sparse = grid[::2, ::2].ravel()
    scores.ravel()[sparse] = cascade.scan(level.maps, sparse)
    missed = np.isfinite(cv2.dilate(scores, NEIGHBOURS)) & np.isinf(scores)
    around = grid[missed[: grid.shape[0], : grid.shape[1]]]
    scores.ravel()[around] = cascade.scan(level.maps, around)
    peaks = np.flatnonzero(np.isfinite(scores) & (scores >= cv2.dilate(scores, NEIGHBOURS)))
    return peaks[np.argsort(-scores.ravel()[peaks])[:MOST_PER_LEVEL]]
