"""Projections that shrink the ways in which members of one class differ."""

import numpy as np


def within_class_whitening(vectors: np.ndarray, classes: np.ndarray, shrinkage: float) -> np.ndarray:
    """A square matrix. The shrinkage is in units of the mean variance, and more of it whitens less."""
    residues = np.concatenate(
        [vectors[classes == c] - vectors[classes == c].mean(0) for c in np.unique(classes)]
    )
    variances, axes = np.linalg.eigh(residues.T @ residues / len(residues))
    return axes / np.sqrt(variances + shrinkage * variances.mean())


def principal_axes(centred: np.ndarray, count: int) -> np.ndarray:
    return np.linalg.eigh(centred.T @ centred)[1][:, : -count - 1 : -1]
