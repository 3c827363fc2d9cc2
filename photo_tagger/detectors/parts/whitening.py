"""Whitening HOG by the statistics of ordinary photos (Hariharan, Malik and Ramanan, 2012).

The covariance of two cells depends only on the offset between them, so one stored table serves filters of
any shape. In whitened features, the mean of a few samples is already a linear discriminant.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import cholesky, lapack, solve_triangular

from photo_tagger.assets import resource
from photo_tagger.vision.hog import DEPTH

STATISTICS = "hog_background.npz"
LONGEST_SIDE = 12  # of a filter, in cells
RIDGE = 0.01


@dataclass(frozen=True, eq=False)
class Whitening:
    """For windows of one shape, flattened along their last axis."""

    mean: np.ndarray
    matrix: np.ndarray

    def whiten(self, windows: np.ndarray) -> np.ndarray:
        return (windows - self.mean) @ self.matrix.T

    def filters(self, weights: np.ndarray) -> np.ndarray:
        """The filters that do to centred cells what these weights do to whitened ones."""
        return weights @ self.matrix

    def weights(self, filters: np.ndarray) -> np.ndarray:
        return solve_triangular(self.matrix, filters.T, trans="T", lower=True, check_finite=False).T


@cache
def whitening(rows: int, columns: int) -> Whitening:
    with np.load(resource(STATISTICS)) as stored:
        mean, downwards = stored["mean"], stored["covariances"].astype(np.float32)
    by_offset = np.concatenate([downwards[:0:-1, ::-1].swapaxes(2, 3), downwards])
    y, x = np.indices((rows, columns)).reshape(2, -1)
    blocks = by_offset[y - y[:, None] + LONGEST_SIDE - 1, x - x[:, None] + LONGEST_SIDE - 1]
    covariance = blocks.swapaxes(1, 2).reshape(len(y) * DEPTH, -1)
    covariance[np.diag_indices_from(covariance)] += RIDGE
    inverse, _ = lapack.strtri(cholesky(covariance, lower=True), lower=True)
    return Whitening(np.tile(mean, len(y)), inverse)
