"""A first part model, with no negatives: linear discriminants of the samples warped to the root's shape."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from photo_tagger.detectors.method import Sample
from photo_tagger.detectors.parts.evidence import discriminant
from photo_tagger.detectors.parts.whitening import LONGEST_SIDE, whitening
from photo_tagger.vision import hog
from photo_tagger.vision.hog import DEPTH
from photo_tagger.vision.parts import PartModel

ROOT_AREA = 49  # cells
PART_SIDE = 5


def root_shape(aspect: float) -> tuple[int, int]:
    """Rows and columns for things whose width is this many times their height."""
    rows, columns = np.rint(np.sqrt([ROOT_AREA / aspect, ROOT_AREA * aspect])).clip(3, LONGEST_SIDE)
    return int(rows), int(columns)


def facing_away(cells: np.ndarray) -> np.ndarray:
    """Which of these windows to mirror so that all face one way: the sign of their main asymmetry."""
    white = whitening(*cells.shape[1:3])
    asymmetry = (cells - hog.mirrored(cells)).reshape(len(cells), -1) @ white.matrix.T
    asymmetry /= np.linalg.norm(asymmetry, axis=1, keepdims=True) + 1e-6
    return np.linalg.eigh(asymmetry @ asymmetry.T)[1][:, -1] < 0


def first_model(samples: Sequence[Sample], shape: tuple[int, int], parts: int) -> PartModel:
    """One component, with the samples turned to face one way."""
    coarse = np.stack([hog.window(sample.pixels, sample.box, *shape) for sample in samples])
    fine = np.stack([hog.window(sample.pixels, sample.box, 2 * shape[0], 2 * shape[1]) for sample in samples])
    away = facing_away(coarse)
    coarse[away], fine[away] = hog.mirrored(coarse[away]), hog.mirrored(fine[away])
    root = whitening(*shape).whiten(coarse.mean(axis=0).ravel())
    windows = sliding_window_view(fine.mean(axis=0), (PART_SIDE, PART_SIDE, DEPTH))
    choices = whitening(PART_SIDE, PART_SIDE).whiten(windows.reshape(*windows.shape[:2], -1))
    anchors = _anchors(np.square(choices).sum(axis=-1), parts)
    direction = np.concatenate([root, choices[tuple(anchors.T)]], axis=None)
    blank = PartModel(
        roots=np.zeros((1, *shape, DEPTH), np.float32),
        parts=np.zeros((1, parts, PART_SIDE, PART_SIDE, DEPTH), np.float32),
        anchors=anchors[None],
        costs=np.zeros((1, parts, 4), np.float32),
        biases=np.zeros(1, np.float32),
    )
    return discriminant(blank, direction[None])


def _anchors(energy: np.ndarray, count: int) -> np.ndarray:
    """The most telling windows, each counting only for what earlier ones leave uncovered.

    The middle is favoured: a rigid average blurs the features there, and the root already has the outline.
    """
    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in energy.shape), indexing="ij")
    energy = energy * np.exp(-0.8 * (y**2 + x**2))
    covered = np.zeros(np.add(energy.shape, PART_SIDE - 1))
    anchors = np.zeros((count, 2), int)
    for anchor in anchors:
        fresh = 1 - sliding_window_view(covered, (PART_SIDE, PART_SIDE)).mean(axis=(2, 3))
        anchor[:] = top, left = np.unravel_index((energy * fresh).argmax(), energy.shape)
        covered[top : top + PART_SIDE, left : left + PART_SIDE] = 1
    return anchors
