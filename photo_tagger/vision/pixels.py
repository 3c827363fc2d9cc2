"""Cutting and scaling pictures."""

import cv2
import numpy as np

from photo_tagger.geometry import Box


def cut(pixels: np.ndarray, box: Box) -> np.ndarray:
    """A view of the pixels in the box, clipped to the picture and at least one pixel in size."""
    height, width = pixels.shape[:2]
    left = min(max(round(box.left * width), 0), width - 1)
    top = min(max(round(box.top * height), 0), height - 1)
    right = max(round(box.right * width), left + 1)
    bottom = max(round(box.bottom * height), top + 1)
    return pixels[top:bottom, left:right]


def resize(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """Scale without aliasing. Exact halvings come first, being many times faster than area averaging."""
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        even = pixels[: pixels.shape[0] // 2 * 2, : pixels.shape[1] // 2 * 2]
        pixels = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_LINEAR)


def fit(pixels: np.ndarray, longest: int) -> np.ndarray:
    """Scale up or down, in proportion, until the longer side has this length."""
    height, width = pixels.shape[:2]
    scale = longest / max(height, width)
    return resize(pixels, max(round(width * scale), 1), max(round(height * scale), 1))
