"""Dense maps of what the surroundings of each pixel look like, and patches taken from them."""

import cv2
import numpy as np

DIRECTIONS = 8
_ANGLES = 2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS
_RECTIFIER = np.stack([np.cos(_ANGLES), np.sin(_ANGLES), np.full(DIRECTIONS, -0.6)]).astype(np.float32)
_COS, _SIN = np.cos(_ANGLES[:4]), np.sin(_ANGLES[:4])
_STEERING = np.kron([1, -1], [_COS**2, _SIN**2, 2 * _SIN * _COS]).astype(np.float32)


def edges(grey: np.ndarray) -> np.ndarray:
    """The strength of the gradient in each of eight directions: (height, width, 8)."""
    across, down = (cv2.Sobel(grey, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    gradients = cv2.merge([across, down, cv2.magnitude(across, down)])
    return np.maximum(gradients.reshape(-1, 3) @ _RECTIFIER, 0).reshape(*grey.shape, DIRECTIONS)


def lines(grey: np.ndarray) -> np.ndarray:
    """The strength of dark lines, then of light ones, in each of four directions: (height, width, 8)."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.8)
    curvatures = cv2.merge([cv2.Sobel(smooth, cv2.CV_32F, *order) for order in ((2, 0), (0, 2), (1, 1))])
    return np.maximum(curvatures.reshape(-1, 3) @ _STEERING, 0).reshape(*grey.shape, DIRECTIONS)


def halved(maps: np.ndarray) -> np.ndarray:
    """The maps at half the size, smoothed enough to be sampled at every second pixel."""
    half = cv2.resize(maps, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(half, (5, 5), 0.8)


def patches(maps: np.ndarray, centres: np.ndarray, cells: int) -> np.ndarray:
    """Every second value of the maps in a square around each complex centre, as (*centres.shape, values)."""
    steps = (np.arange(cells) - (cells - 1) / 2) * 2
    height, width, depth = maps.shape
    rows = (centres.imag[..., None] + steps).astype(np.intp).clip(0, height - 1)
    columns = (centres.real[..., None] + steps).astype(np.intp).clip(0, width - 1)
    places = rows[..., :, None] * width + columns[..., None, :]
    return maps.reshape(-1, depth).take(places, axis=0).reshape(*centres.shape, -1)
