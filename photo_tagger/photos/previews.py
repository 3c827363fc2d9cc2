"""Small JPEGs for the window."""

from collections.abc import Iterable
from io import BytesIO

import numpy as np
from PIL import Image

from photo_tagger.geometry import WHOLE, Box

THUMBNAIL_SIZE = 400
PORTRAIT_SIZE = 144
_FACE_MARGIN = 1.6
_HEAD_MARGIN = 0.15  # of a face, on each side
_INTRUDING = 0.25  # the share of another face that makes a portrait ambiguous
_DIMMED = [round(0.35 * level) for level in range(256)]
_HEADROOM = 0.05  # of a body, whose box often starts at the ears


def thumbnail(pixels: np.ndarray) -> bytes:
    return _jpeg(_within(pixels, THUMBNAIL_SIZE), quality=70)


def encode(pixels: np.ndarray, longest: int) -> bytes:
    """A JPEG good enough to analyse again."""
    return _jpeg(_within(pixels, longest), quality=92)


def portrait(
    pixels: np.ndarray,
    face: Box | None,
    body: Box | None,
    size: int = PORTRAIT_SIZE,
    other_faces: Iterable[Box] = (),
) -> bytes:
    """A square around the face; without one, on the top of a standing body or the middle of any other.

    To show whom it means, the surroundings of a body are dimmed, as are those of a face if others show too.
    """
    height, width = pixels.shape[:2]
    box, square = face or body or WHOLE, portrait_square(face, body, width, height)
    left, top, right, bottom = np.multiply(square, (width, height) * 2).round().astype(int)
    image = _within(pixels[top:bottom, left:right], size)
    if not face:
        image = _spotlit(image, square, box)
    elif any(other != face and other.share_in(square) > _INTRUDING for other in other_faces):
        margin = _HEAD_MARGIN * np.array([-box.width, -box.height, box.width, box.height])
        image = _spotlit(image, square, Box(*(margin + box)))
    return _jpeg(image, quality=75)


def portrait_square(face: Box | None, body: Box | None, width: int, height: int) -> Box:
    """The part of a picture of this size that its portrait shows."""
    box = face or body or WHOLE
    across, down = box.width * width, box.height * height
    wanted = _FACE_MARGIN * max(across, down) if face else max(across, down / 2)
    side = max(min(round(wanted), width, height), 1)
    left = round(box.left * width + (across - side) / 2)
    top = round(box.top * height + ((down - side) / 2 if face or down < side else -_HEADROOM * down))
    left, top = min(max(left, 0), width - side), min(max(top, 0), height - side)
    return Box(left / width, top / height, (left + side) / width, (top + side) / height)


def _spotlit(image: Image.Image, shown: Box, lit: Box) -> Image.Image:
    """Dim all but one box. Both boxes are in fractions of the whole photo."""
    sides = np.subtract(lit, shown[:2] * 2) / ((shown.width, shown.height) * 2) * (image.size * 2)
    left, top, right, bottom = sides.round().clip(0, image.width).astype(int).tolist()
    dimmed = image.point(_DIMMED * len(image.getbands()))
    dimmed.paste(image.crop((left, top, right, bottom)), (left, top))
    return dimmed


def _within(pixels: np.ndarray, longest: int) -> Image.Image:
    image = Image.fromarray(pixels)
    image.thumbnail((longest, longest), Image.Resampling.BILINEAR, reducing_gap=1)
    return image


def _jpeg(image: Image.Image, quality: int) -> bytes:
    stream = BytesIO()
    image.save(stream, "JPEG", quality=quality)
    return stream.getvalue()
