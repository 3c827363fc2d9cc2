"""Finding where the parts of a picture went when it was turned, mirrored, cropped, scaled or retouched.

Small copies are lined up whole in each of the eight orientations, or else by SIFT features (Lowe, 2004) and a
similarity transform fitted with RANSAC. Each box is then checked alone, as a backdrop may have new sitters.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from photo_tagger.geometry import WHOLE, Box
from photo_tagger.photos.orientation import ORIENTATIONS, STEPS

_LINED_UP = 0.97  # correlations of grey levels
_SAME_PICTURE = 0.75
_SAME_PART = 0.6
_LEAST_MATCHES = 10
_RATIO_TEST = 0.8


class Retouch:
    """The way from an old picture to a new one. Both are RGB and about the size of thumbnails."""

    def __init__(self, old: np.ndarray, new: np.ndarray) -> None:
        self._old, self._new = (cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) for pixels in (old, new))
        self._matrix = max(_turns(), key=self._likeness)  # maps fractions of the old picture to the new
        if self._likeness(self._matrix) < _LINED_UP:
            self._matrix = max([self._matrix, *self._by_features()], key=self._likeness)

    @property
    def is_same_picture(self) -> bool:
        return self._likeness(self._matrix) >= _SAME_PICTURE

    def moved(self, box: Box) -> Box | None:
        """Where the box is now; None if most of it was cropped away or it shows something else."""
        there = _bounds(box, self._matrix)
        if there.share_in(WHOLE) < 0.3 or self._likeness(self._matrix, box) < _SAME_PART:
            return None
        return there.clipped()

    def _likeness(self, matrix: np.ndarray, box: Box = WHOLE, side: int = 24) -> float:
        """The correlation of the two pictures over the part of an old box that both show."""
        steps = (np.arange(4 * side) + 0.5) / (4 * side)
        box = box.intersection(_bounds(WHOLE, np.linalg.pinv(matrix))).clipped()
        x, y = np.meshgrid(box.left + steps * box.width, box.top + steps * box.height)
        points = np.stack([x, y, np.ones_like(x)], axis=-1)
        old, new = _sampled(self._old, points, side), _sampled(self._new, points @ matrix.T, side)
        if not box.area:
            return 0.0
        if min(old.std(), new.std()) < 1:  # flat, so nothing to correlate
            return float(abs(old - new).max() < 8) * _SAME_PICTURE
        return float(np.corrcoef(old, new)[0, 1])

    def _by_features(self) -> Iterator[np.ndarray]:
        sift = cv2.SIFT.create(contrastThreshold=0.02)
        to_points, to_features = sift.detectAndCompute(self._new, None)
        for old, mirror in ((self._old, np.eye(3)), (self._old[:, ::-1].copy(), _turns()[1])):
            points, features = sift.detectAndCompute(old, None)
            if min(len(points), len(to_points)) < _LEAST_MATCHES:
                return
            pairs = cv2.BFMatcher().knnMatch(features, to_features, k=2)
            good = [best for best, second in pairs if best.distance < _RATIO_TEST * second.distance]
            if len(good) < _LEAST_MATCHES:
                continue
            source = np.array([points[match.queryIdx].pt for match in good], np.float32) + 0.5
            target = np.array([to_points[match.trainIdx].pt for match in good], np.float32) + 0.5
            fitted, agreeing = cv2.estimateAffinePartial2D(source, target)
            if fitted is not None and agreeing.sum() >= _LEAST_MATCHES:
                in_pixels = np.vstack([fitted, [0, 0, 1]])
                yield np.linalg.inv(_scale(self._new)) @ in_pixels @ _scale(old) @ mirror


def _turns() -> list[np.ndarray]:
    """The matrix of each orientation."""
    matrices = []
    for swap, *mirrors in map(STEPS.__getitem__, ORIENTATIONS):
        matrix = np.eye(3)[[1, 0, 2] if swap else [0, 1, 2]]
        for axis in np.flatnonzero(mirrors):
            matrix[axis] = matrix[2] - matrix[axis]
        matrices.append(matrix)
    return matrices


def _scale(picture: np.ndarray) -> np.ndarray:
    return np.diag([picture.shape[1], picture.shape[0], 1.0])


def _bounds(box: Box, matrix: np.ndarray) -> Box:
    corners = np.array([[x, y, 1] for x in (box.left, box.right) for y in (box.top, box.bottom)]) @ matrix.T
    return Box(*corners[:, :2].min(axis=0).tolist(), *corners[:, :2].max(axis=0).tolist())


def _sampled(picture: np.ndarray, points: np.ndarray, side: int) -> np.ndarray:
    where = ((points @ _scale(picture))[..., :2] - 0.5).astype(np.float32)
    fine = cv2.remap(picture, where[..., 0], where[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA).ravel().astype(float)
