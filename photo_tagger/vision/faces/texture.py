"""Dense maps of what the surroundings of each pixel look like, and patches taken from them."""

import cv2
import numpy as np

DIRECTIONS = 8
_ANGLES = 2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS
_RECTIFIER = np.stack([np.cos(_ANGLES), np.sin(_ANGLES), np.full(DIRECTIONS, -0.6)]).astype(np.float32)


def edges(grey: np.ndarray) -> np.ndarray:
    """The strength of the gradient in each of eight directions: (height, width, 8)."""
    across, down = (cv2.Sobel(grey, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    gradients = cv2.merge([across, down, cv2.magnitude(across, down)])
    return np.maximum(gradients.reshape(-1, 3) @ _RECTIFIER, 0).reshape(*grey.shape, DIRECTIONS)


def halved(maps: np.ndarray, blur: float) -> np.ndarray:
    """The maps at half the size, smoothed over about this many of the new pixels."""
    half = cv2.resize(maps, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(half, (0, 0), blur)


def patches(maps: np.ndarray, centres: np.ndarray, cells: int, spacing: int) -> np.ndarray:
    """A square grid of the maps' values around each complex centre, as (*centres.shape, values)."""
    steps = (np.arange(cells) - (cells - 1) / 2) * spacing
    height, width, depth = maps.shape
    rows = (centres.imag[..., None] + steps).astype(np.intp).clip(0, height - 1)
    columns = (centres.real[..., None] + steps).astype(np.intp).clip(0, width - 1)
    places = rows[..., :, None] * width + columns[..., None, :]
    return maps.reshape(-1, depth).take(places, axis=0).reshape(*centres.shape, -1)
