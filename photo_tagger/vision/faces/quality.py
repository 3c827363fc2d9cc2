"""How far a face's descriptor can be trusted."""

import cv2
import numpy as np

from photo_tagger.vision.faces.alignment import centre_and_size, in_pixels, roll
from photo_tagger.vision.jobs import Face
from photo_tagger.vision.pixels import resize

HOPELESS = 0.05  # a face of less quality than this is not described


def promise(face: Face, pixels: np.ndarray) -> float:
    """From 0 to 1, what the face's size, pose and detector score allow."""
    _, size = centre_and_size(face, pixels)
    turn = _turn(in_pixels(face.landmarks, pixels))
    return float(
        np.interp(size, [20, 36, 64], [0, 0.5, 1])
        * np.interp(turn, [0.3, 0.7, 1.3], [1, 0.5, 0.1])
        * np.interp(face.score, [0.5, 0.85], [0.2, 1])
    )


def sharpness(chip: np.ndarray) -> float:
    """From 0 to 1: the fine detail in the middle of an aligned face, against its coarse detail."""
    margin = len(chip) // 5
    middle = resize(chip[margin:-margin, margin:-margin], 64, 64).astype(np.float32)
    smooth, smoother = (cv2.GaussianBlur(middle, None, sigma) for sigma in (1, 3))
    detail = np.abs(middle - smooth).mean() / (np.abs(smooth - smoother).mean() + 1)
    return float(np.interp(detail, [0.1, 0.25], [0, 1]))


def _turn(landmarks: np.ndarray) -> float:
    """How far the nose lies to one side, in distances between the eyes: 0.5 puts it under an eye."""
    left_eye, right_eye, nose, left_corner, right_corner = (landmarks / roll(landmarks)).real
    middle = (left_eye + right_eye + left_corner + right_corner) / 4
    return abs(nose - middle) / max(right_eye - left_eye, 1)
