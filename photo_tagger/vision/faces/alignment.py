"""Cutting a face out upright and at a set size.

Points are complex numbers, x + iy, in pixels from the picture's top left corner. A turn with a change of
scale is then one multiplication.
"""

from math import sqrt
from typing import NamedTuple

import cv2
import numpy as np

from photo_tagger.geometry import Box
from photo_tagger.vision.jobs import Face
from photo_tagger.vision.pixels import resize


class Frame(NamedTuple):
    """Where a cut-out lies in its picture: its point p is the picture's `origin + step * p`."""

    origin: complex
    step: complex

    @classmethod
    def around(cls, centre: complex, step: complex, side: float) -> "Frame":
        """The frame of a square cut-out with this side, centred on a point of the picture."""
        return cls(centre - step * side * (0.5 + 0.5j), step)

    @classmethod
    def upright(cls, face: Face, pixels: np.ndarray, size: float, side: float) -> "Frame":
        """The frame of a square cut-out with this side, in whose middle the face stands at this size."""
        centre, actual = centre_and_size(face, pixels)
        return cls.around(centre, roll(in_pixels(face.landmarks, pixels)) * actual / size, side)

    @classmethod
    def fitting(cls, template: np.ndarray, points: np.ndarray) -> "Frame":
        """The frame in which the points fall nearest to the template, by least squares."""
        centred = template - template.mean()
        step = np.vdot(centred, points) / np.vdot(centred, centred)
        return cls(complex(points.mean() - step * template.mean()), complex(step))

    def inverse(self) -> "Frame":
        """Where the picture lies in the cut-out."""
        return Frame(-self.origin / self.step, 1 / self.step)

    def in_picture(self, points: np.ndarray) -> np.ndarray:
        return self.origin + self.step * points

    def in_cutout(self, points: np.ndarray) -> np.ndarray:
        return (points - self.origin) / self.step

    def cut(self, pixels: np.ndarray, width: int, height: int) -> np.ndarray:
        """The cut-out, without aliasing; black where it reaches beyond the picture."""
        fineness = 2 ** round(np.log2(max(abs(self.step), 1)))
        step = self.step / fineness
        first = self.origin + (step - 1) * (0.5 + 0.5j)  # OpenCV counts from the centre of the first pixel
        matrix = np.array([[step.real, -step.imag, first.real], [step.imag, step.real, first.imag]])
        size = width * fineness, height * fineness
        cutout = cv2.warpAffine(pixels, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        return resize(cutout, width, height)


def in_pixels(fractions: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Points from pairs of x and y in fractions of the picture."""
    return fractions[..., 0] * pixels.shape[1] + 1j * fractions[..., 1] * pixels.shape[0]


def in_fractions(points: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    return np.stack([points.real / pixels.shape[1], points.imag / pixels.shape[0]], axis=-1)


def box_around(centre: complex, extent: complex, pixels: np.ndarray) -> Box:
    """The box with this centre and this width + i height, clipped to the picture."""
    corners = in_fractions(np.array([centre - extent / 2, centre + extent / 2]), pixels)
    return Box(*corners.ravel().tolist()).clipped()


def centre_and_size(face: Face, pixels: np.ndarray) -> tuple[complex, float]:
    """The centre of the face's box, and the side of a square of the same area."""
    (height, width), (left, top, right, bottom) = pixels.shape[:2], face.box
    centre = complex((left + right) * width, (top + bottom) * height) / 2
    return centre, max(sqrt(face.box.area * height * width), 1)


def roll(landmarks: np.ndarray) -> complex:
    """The turn of a face in the plane of the picture, as a number of length 1. It holds in profile too."""
    left_eye, right_eye, _, left_corner, right_corner = landmarks
    down = left_corner + right_corner - left_eye - right_eye
    return complex(np.exp(1j * np.angle(right_eye - left_eye + down / 2j)))
