"""A learnt contour detector: a star model, tried at every scale."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from photo_tagger.detectors.contours.chamfer import ORIENTATIONS
from photo_tagger.detectors.contours.star import Star
from photo_tagger.detectors.method import Find
from photo_tagger.detectors.windows import FramingPrior, reduced
from photo_tagger.geometry import Box
from photo_tagger.vision.boxes import suppress
from photo_tagger.vision.pixels import fit

SIZE = 100  # pixels: the square root of the area of a thing's box, as the star sees it
SMALLEST = 0.22  # that size in a photo, over the photo's longer side
SCALES_AN_OCTAVE = 3
MOST_FINDS = 6
ZOOM = 4
PAPER, INK = (28, 30, 36), (255, 205, 110)


@dataclass(frozen=True, eq=False)
class ContourDetector:
    star: Star
    aspect: float  # the width of a thing's box over its height
    prior: FramingPrior

    def find(self, pixels: np.ndarray, animals: Sequence[Box] = ()) -> list[Find]:
        return self.ranked(*self.peaks(pixels))

    def peaks(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The best boxes at each scale, and their scores."""
        pixels, half = reduced(pixels), SIZE / 2 * self.aspect ** np.array([0.5, -0.5])
        boxes, scores = [], []
        for level in range(1 - math.ceil(SCALES_AN_OCTAVE * math.log2(SMALLEST))):
            scaled = fit(pixels, round(SIZE / SMALLEST * 2 ** (-level / SCALES_AN_OCTAVE)))
            centres, heights = (best[:MOST_FINDS] for best in self.star.peaks(scaled, SIZE / 4))
            corners = np.hstack([centres[:, ::-1] - half, centres[:, ::-1] + half])
            boxes.append((corners / (scaled.shape[1::-1] * 2)).clip(0, 1))
            scores.append(heights)
        return np.vstack(boxes), np.concatenate(scores)

    def ranked(self, boxes: np.ndarray, scores: np.ndarray) -> list[Find]:
        scores = scores + self.prior.gains(boxes)
        return [
            Find(Box(*boxes[i].tolist()), float(scores[i])) for i in suppress(boxes, scores, 0.4)[:MOST_FINDS]
        ]

    def draw(self) -> np.ndarray:
        """The fragments that vote for the thing, in their places, the weightier ones brighter."""
        side, votes = 2 * ZOOM * (self.star.radius + 4), self.star.votes
        canvas = np.full((side, side, 3), PAPER, np.uint8)
        for index in np.argsort(votes)[(votes <= 0).sum() :]:
            colour = np.add(PAPER, np.subtract(INK, PAPER) * (votes[index] / votes.max()) ** 1.5).tolist()
            for y, x, orientation in self.star.features[index].points:
                angle = np.pi * orientation / ORIENTATIONS
                ends = side / 2 + ZOOM * (
                    np.array([x, y]) + np.outer([-1.2, 1.2], (-np.sin(angle), np.cos(angle)))
                )
                start, end = ends.astype(int).tolist()
                cv2.line(canvas, start, end, colour, 2, cv2.LINE_AA)
        return canvas

    def arrays(self) -> dict[str, np.ndarray]:
        return self.star.arrays() | {"aspect": np.array(self.aspect), "prior": np.array(self.prior)}

    @classmethod
    def load(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(Star.load(arrays), float(arrays["aspect"]), FramingPrior(*arrays["prior"].tolist()))
