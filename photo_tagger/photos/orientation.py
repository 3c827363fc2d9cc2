"""The eight EXIF orientations, which say how the stored pixels are turned to stand upright."""

from typing import TYPE_CHECKING

from photo_tagger.geometry import Box

if TYPE_CHECKING:
    import numpy as np

ORIENTATIONS = range(1, 9)

# To stand upright: whether to swap x and y, then whether to mirror x, and y.
STEPS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


def parse_orientation(value: object) -> int | None:
    return next((orientation for orientation in ORIENTATIONS if str(value) == str(orientation)), None)


def inverse(orientation: int) -> int:
    return {6: 8, 8: 6}.get(orientation, orientation)


def compose(first: int, second: int) -> int:
    """The one orientation that does what these two do in turn."""
    probe = Box(0, 0.125, 0.25, 0.5)
    return next(
        both for both in ORIENTATIONS if turn_box(probe, both) == turn_box(turn_box(probe, first), second)
    )


def turn_box(box: Box, orientation: int) -> Box:
    """From the stored frame to the upright one. The inverse orientation goes back."""
    swap, mirror_x, mirror_y = STEPS[orientation]
    left, top, right, bottom = (box.top, box.left, box.bottom, box.right) if swap else box
    if mirror_x:
        left, right = 1 - right, 1 - left
    if mirror_y:
        top, bottom = 1 - bottom, 1 - top
    return Box(left, top, right, bottom)


def turn_pixels(pixels: "np.ndarray", orientation: int) -> "np.ndarray":
    if orientation == 1:
        return pixels
    import cv2  # many times faster at this than NumPy, and slow to import

    swap, mirror_x, mirror_y = STEPS[orientation]
    pixels = cv2.transpose(pixels) if swap else pixels
    return (
        cv2.flip(pixels, -1 if mirror_x and mirror_y else int(mirror_x)) if mirror_x or mirror_y else pixels
    )


def turn_size(width: int, height: int, orientation: int) -> tuple[int, int]:
    return (height, width) if STEPS[orientation][0] else (width, height)
