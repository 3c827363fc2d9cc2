"""A picture of a part model: the gradients that its filters look for."""

import cv2
import numpy as np

from photo_tagger.vision.hog import UNSIGNED
from photo_tagger.vision.parts import PartModel

GLYPH = 24  # the pixels of a part's cell
PAPER, INK, FRAME = (28, 30, 36), (240, 240, 235), (90, 170, 255)


def draw_parts(model: PartModel) -> np.ndarray:
    """The first component: its root, and beside it the parts at their anchors."""
    root = _glyphs(model.roots[0], 2 * GLYPH)
    if not model.parts.size:
        return _inked(root)
    parts, side = np.zeros_like(root), GLYPH * model.parts.shape[2]
    corners = model.anchors[0] * GLYPH
    for part, (top, left) in zip(model.parts[0], corners, strict=True):
        window = parts[top : top + side, left : left + side]
        np.maximum(window, _glyphs(part, GLYPH), out=window)
    framed = _inked(parts)
    for top, left in corners.tolist():
        cv2.rectangle(framed, (left, top), (left + side - 1, top + side - 1), FRAME)
    return np.hstack([_inked(root), _inked(np.zeros((len(root), GLYPH))), framed])


def _glyphs(weights: np.ndarray, size: int) -> np.ndarray:
    """In each cell, a stroke along each edge direction, as bright as the filter wants that edge."""
    wanted = (weights[..., :9] + weights[..., 9:18] + 2 * weights[..., UNSIGNED]).clip(0)
    strokes = np.zeros((9, size, size), np.uint8)
    for stroke, angle in zip(strokes, (np.arange(9) + 0.5) * np.pi / 9, strict=True):
        reach = 0.45 * np.array([-np.sin(angle), np.cos(angle)])
        start, end = np.rint((size - 1) * (0.5 + np.stack([reach, -reach]))).astype(int).tolist()
        cv2.line(stroke, start, end, 255, max(size // 20, 1), cv2.LINE_AA)
    cells = (wanted[..., None, None] * strokes).max(axis=2)
    return cells.swapaxes(1, 2).reshape(len(cells) * size, -1) / max(cells.max(), 1e-9)


def _inked(brightness: np.ndarray) -> np.ndarray:
    return (PAPER + brightness[..., None] * np.subtract(INK, PAPER)).astype(np.uint8)
