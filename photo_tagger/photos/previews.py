"""Small JPEGs for the window."""

from io import BytesIO

import numpy as np
from PIL import Image

from photo_tagger.geometry import WHOLE, Box

THUMBNAIL_SIZE = 400
PORTRAIT_SIZE = 144
_FACE_MARGIN = 1.6
_HEADROOM = 0.05  # of a body, whose box often starts at the ears


def thumbnail(pixels: np.ndarray) -> bytes:
    return _jpeg(_within(pixels, THUMBNAIL_SIZE), quality=70)


def encode(pixels: np.ndarray, longest: int) -> bytes:
    """A JPEG good enough to analyse again."""
    return _jpeg(_within(pixels, longest), quality=92)


def portrait(pixels: np.ndarray, face: Box | None, body: Box | None, size: int = PORTRAIT_SIZE) -> bytes:
    """A square around the face; without one, on the top of a standing body or the middle of any other."""
    height, width = pixels.shape[:2]
    box = face or body or WHOLE
    across, down = box.width * width, box.height * height
    wanted = _FACE_MARGIN * max(across, down) if face else max(across, down / 2)
    side = max(min(round(wanted), width, height), 1)
    left = round(box.left * width + (across - side) / 2)
    top = round(box.top * height + ((down - side) / 2 if face or down < side else -_HEADROOM * down))
    left, top = min(max(left, 0), width - side), min(max(top, 0), height - side)
    return _jpeg(_within(pixels[top : top + side, left : left + side], size), quality=75)


def _within(pixels: np.ndarray, longest: int) -> Image.Image:
    image = Image.fromarray(pixels)
    image.thumbnail((longest, longest), Image.Resampling.BILINEAR, reducing_gap=1)
    return image


def _jpeg(image: Image.Image, quality: int) -> bytes:
    stream = BytesIO()
    image.save(stream, "JPEG", quality=quality, optimize=True)
    return stream.getvalue()
