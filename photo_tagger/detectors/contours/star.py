"""The star model: fragments that each vote for the centre of the thing, from near where they belong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np
from numba import njit

from photo_tagger.detectors.contours.boosting import matched
from photo_tagger.detectors.contours.chamfer import STRIDE, chamfer, edges, point_costs
from photo_tagger.vision.distance_transform import distance_transform, prices

STRAYING_COST = 0.05  # in chamfer distance, at the limit of a fragment's reach
MOST_REACH = 6  # places


class Feature(NamedTuple):
    """A fragment with the parameters of its matching."""

    points: np.ndarray  # y, x and orientation bin, from the centre
    blend: float  # the paper's λ
    reach: int  # the paper's σ, in places


class EdgeMap:
    """A picture made ready for fragments whose points lie within `radius` pixels of the centre."""

    def __init__(self, pixels: np.ndarray, radius: int) -> None:
        self.margin = -(-radius // STRIDE) + MOST_REACH
        self.costs = point_costs(*edges(pixels), self.margin)
        self.rows, self.columns = (side - 2 * self.margin for side in self.costs.shape[3:])

    def distances(self, feature: Feature) -> np.ndarray:
        """With the centre at each place, the fragment's best match within reach, straying included."""
        rim = feature.reach
        rigid = chamfer(
            self.costs,
            feature.points,
            feature.blend,
            self.margin - rim,
            self.rows + 2 * rim,
            self.columns + 2 * rim,
        )
        return -distance_transform(-rigid, _PRICES[rim], _PRICES[rim])


@dataclass(frozen=True, eq=False)
class Star:
    """The score is the bias plus the vote of each feature whose distance is under its threshold."""

    features: Sequence[Feature]
    thresholds: np.ndarray
    votes: np.ndarray
    bias: float

    @cached_property
    def radius(self) -> int:
        return radius_of(self.features)

    def scores(self, edge_map: EdgeMap) -> np.ndarray:
        """For the centre at each place."""
        total = np.full((edge_map.rows, edge_map.columns), self.bias, np.float32)
        for feature, threshold, vote in zip(self.features, self.thresholds, self.votes, strict=True):
            _add_votes(total, edge_map.distances(feature), threshold, vote)
        return cv2.GaussianBlur(total, (0, 0), 1.0)

    def peaks(self, pixels: np.ndarray, apart: float) -> tuple[np.ndarray, np.ndarray]:
        return peaks(self.scores(EdgeMap(pixels, self.radius)), apart)

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            "points": np.concatenate([feature.points for feature in self.features]),
            "lengths": np.array([len(feature.points) for feature in self.features]),
            "blends": np.array([feature.blend for feature in self.features]),
            "reaches": np.array([feature.reach for feature in self.features]),
            "thresholds": self.thresholds,
            "votes": self.votes,
            "bias": np.array(self.bias),
        }

    @classmethod
    def load(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        fragments = np.split(arrays["points"], np.cumsum(arrays["lengths"])[:-1])
        features = list(map(Feature, fragments, arrays["blends"].tolist(), arrays["reaches"].tolist()))
        return cls(features, arrays["thresholds"], arrays["votes"], float(arrays["bias"]))


def radius_of(features: Sequence[Feature]) -> int:
    return max(int(np.abs(feature.points[:, :2]).max()) for feature in features) + 1


def peaks(scores: np.ndarray, apart: float) -> tuple[np.ndarray, np.ndarray]:
    """The y and x in pixels, and the score, of each place that is best within `apart`. Best first."""
    side = 2 * round(apart / STRIDE) + 1
    places = np.argwhere(scores == cv2.dilate(scores, np.ones((side, side), np.uint8)))
    heights = scores[tuple(places.T)]
    order = np.argsort(-heights, kind="stable")
    return places[order] * STRIDE, heights[order]


@njit(cache=True, fastmath=True, nogil=True)
def _add_votes(total: np.ndarray, distances: np.ndarray, threshold: float, vote: float) -> None:
    for y in range(len(total)):
        for x in range(total.shape[1]):
            total[y, x] += vote * matched(distances[y, x], threshold)


_PRICES = {reach: prices(0, STRAYING_COST / reach**2, reach) for reach in range(1, MOST_REACH + 1)}
