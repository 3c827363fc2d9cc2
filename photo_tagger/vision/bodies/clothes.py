"""The built-in body embedding: the three MPEG-7 descriptors of the clothing patch, with colour bands.

After Dohnal and Matecny (2014), whose patch is a fixed part of a standing figure's box. Departures: the patch
is measured in heads from the top of the figure, with skin and background masked out. The bands bring in the
hair and the legs. In place of a sum of L1 distances, all are projected onto the directions that tell outfits
apart and that light and framing do not change.
"""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np

from photo_tagger.appearance import PERSON, Appearance, Embedding
from photo_tagger.assets import resource
from photo_tagger.geometry import Box
from photo_tagger.vision.bodies import mpeg7
from photo_tagger.vision.pixels import cut, resize

MODEL = "mpeg7"
LEAST_HEIGHT = 48  # pixels
MOST_BODIES = 16  # in a photo; the rest are a crowd

SIDE = 72  # of a patch in pixels: the least that the Edge Histogram takes without enlarging
CHEST, WAIST = 1.4, 3.5  # heads below the crown
TALLEST, SHORTEST, WIDEST = 7.5, 2.2, 2.7  # a figure's height (standing, and a bust) and width, in heads
SKIN_TOLERANCE = (45, 6, 6)  # from the face's own Y, Cr and Cb
BACKGROUND_ODDS = 3  # a colour this many times commoner beside the figure than on its chest is background
LEAST_CLOTH = 0.4  # a mask that leaves less has taken the clothes for skin or background

WIDTH, HEIGHT = 12, 27  # of the figure, in pixels, when its colour bands are measured
# Lightness, log red over green and log green over blue: the centres of the bins, in units of their widths.
BIN_WIDTHS = np.array([0.17, 0.2, 0.24])
BINS = [
    *product(np.linspace(0.1, 0.95, 5), (-0.5, -0.2, 0, 0.2, 0.5, 1), (-0.6, -0.25, 0, 0.25, 0.6))
] / BIN_WIDTHS
# How far down the box each band lies, and how far it spreads down and across.
BANDS = ((0.07, 0.05, 0.12), (0.3, 0.1, 0.17), (0.5, 0.1, 0.17), (0.75, 0.12, 0.17))
NOISE_FLOOR = 20  # keeps the ratios of dark pixels near grey


class Clothes:
    def __init__(self) -> None:
        self._weights = stored("clothes.npz")

    def embed(self, pixels: np.ndarray, appearances: Sequence[Appearance]) -> list[Embedding | None]:
        embeddings = {}
        for index, body, face, quality in worth_embedding(pixels, appearances):
            vector = project([*mpeg7_parts(pixels, body, face), colour_bands(pixels, body)], self._weights)
            embeddings[index] = Embedding(MODEL, vector, quality)
        return [embeddings.get(index) for index in range(len(appearances))]


def mpeg7_parts(pixels: np.ndarray, body: Box, face: Box | None) -> list[np.ndarray]:
    patch = cut_clothes(pixels, body, face)
    return [*colour_parts(*patch), mpeg7.edge_histogram(*patch)]


def colour_parts(patch: np.ndarray, cloth: np.ndarray) -> list[np.ndarray]:
    return [np.sqrt(mpeg7.color_structure(patch, cloth)), mpeg7.scalable_color(patch, cloth)]


def stored(name: str) -> dict[str, np.ndarray]:
    with np.load(resource(name)) as arrays:
        return {key: array.astype(np.float32) for key, array in arrays.items()}


def project(parts: Sequence[np.ndarray], weights: dict[str, np.ndarray]) -> np.ndarray:
    vector = (np.concatenate(parts) - weights["mean"]) @ weights["projection"]
    return vector / np.linalg.norm(vector)


def worth_embedding(
    pixels: np.ndarray, appearances: Sequence[Appearance]
) -> list[tuple[int, Box, Box | None, float]]:
    """The index, body, face and quality of the people whose clothes can be made out."""
    bodies = [appearance.body for appearance in appearances if appearance.body]
    people = [
        (index, one.body, one.face, _quality(one.body, one.face, bodies, len(pixels)))
        for index, one in enumerate(appearances)
        if one.kind == PERSON and one.body and one.body.height * len(pixels) >= LEAST_HEIGHT
    ]
    return sorted(people, key=lambda person: -person[1].area)[:MOST_BODIES]


def _quality(body: Box, face: Box | None, everyone: Sequence[Box], height: int) -> float:
    """Less for a small figure, for one behind another, and for a close-up that shows little but the head."""
    trunk = body.part(0.1, 0, 0.9, 0.7)
    nearer = [other.part(0.15, 0, 0.85, 1) for other in everyone if other.bottom > body.bottom + 0.02]
    hidden = max((trunk.share_in(other) for other in nearer), default=0)
    below_chin = (body.bottom - face.bottom) / face.height if face else np.inf
    return float(
        np.interp(body.height * height, [30, 110], [0.2, 1])
        * np.interp(hidden, [0.2, 0.9], [1, 0.3])
        * np.interp(below_chin, [0.2, 1.2], [0.1, 1])
    )


def clothing_patch(body: Box, face: Box | None, aspect: float) -> Box:
    """The chest and belly of a standing, seated or cut figure. `aspect` is the photo's width / height."""
    middle = (body.left + body.right) / 2
    if face:
        head, crown = 1.15 * face.height, face.top - 0.15 * face.height
        middle = (middle + face.left + face.right) / 3
        half_width = min(0.7 * head / aspect, 0.35 * body.width)
    else:
        head = min(max(body.width * aspect / WIDEST, body.height / TALLEST), body.height / SHORTEST)
        crown, half_width = body.top, 0.25 * body.width
    top = min(crown + CHEST * head, body.bottom - 0.15 * body.height)
    middle = min(max(middle, body.left + half_width), body.right - half_width)
    top = max(top, body.top)
    return Box(middle - half_width, top, middle + half_width, min(top + (WAIST - CHEST) * head, body.bottom))


def cut_clothes(pixels: np.ndarray, body: Box, face: Box | None) -> tuple[np.ndarray, np.ndarray]:
    """The clothing patch at a standard size, and a mask of what is neither skin nor background."""
    box = clothing_patch(body, face, pixels.shape[1] / pixels.shape[0])
    patch = resize(cut(pixels, box), SIDE, SIDE)
    cloth = np.ones((SIDE, SIDE), bool)
    unwanted = [_skin(patch, cut(pixels, face.part(0.25, 0.45, 0.75, 0.7)))] if face else []
    unwanted.append(_background(patch, _surroundings(pixels, body, box)))
    for region in unwanted:
        if (cloth & ~region).mean() >= LEAST_CLOTH:
            cloth &= ~region
    return patch, cloth


def _skin(patch: np.ndarray, cheeks: np.ndarray) -> np.ndarray:
    """Pixels of the colour of this person's own cheeks, which holds for any complexion and any light."""
    tone = np.median(cv2.cvtColor(resize(cheeks, 8, 8), cv2.COLOR_RGB2YCrCb), axis=(0, 1))
    return (
        cv2.inRange(cv2.cvtColor(patch, cv2.COLOR_RGB2YCrCb), tone - SKIN_TOLERANCE, tone + SKIN_TOLERANCE)
        > 0
    )


def _surroundings(pixels: np.ndarray, body: Box, patch: Box) -> list[np.ndarray]:
    """The strips to the left and right of the figure, level with its patch, where the photo has them."""
    level = Box(body.left, patch.top, body.right, patch.bottom)
    strips = level.part(-0.2, 0, 0, 1).clipped(), level.part(1, 0, 1.2, 1).clipped()
    return [resize(cut(pixels, strip), 8, 32) for strip in strips if strip.area]


def _background(patch: np.ndarray, surroundings: list[np.ndarray]) -> np.ndarray:
    """Pixels whose colour belongs to the surroundings rather than to the middle of the patch."""
    colours = _coarse_colours(patch)
    outside = sum((_shares(_coarse_colours(strip)) for strip in surroundings), np.zeros(512)) / 2
    return (outside > BACKGROUND_ODDS * _shares(colours[:, SIDE // 4 : -SIDE // 4]))[colours]


def _coarse_colours(pixels: np.ndarray) -> np.ndarray:
    red, green, blue = (pixels >> 5).astype(np.intp).transpose(2, 0, 1)
    return 64 * red + 8 * green + blue


def _shares(colours: np.ndarray) -> np.ndarray:
    return np.bincount(colours.ravel(), minlength=512) / colours.size


def _band_weights() -> np.ndarray:
    down, across = (np.indices((HEIGHT, WIDTH)).reshape(2, -1) + 0.5) / [[HEIGHT], [WIDTH]]
    distances = [((down - at) / tall) ** 2 + ((across - 0.5) / wide) ** 2 for at, tall, wide in BANDS]
    weights = np.exp(-np.array(distances) / 2)
    return weights / weights.sum(axis=1, keepdims=True)


BAND_WEIGHTS = _band_weights()


def colour_bands(pixels: np.ndarray, body: Box) -> np.ndarray:
    """Soft histograms from head to legs: the square roots of each band's shares of the bins.

    The bins overlap, and lie along ratios of the channels, so a change of light moves little between them.
    """
    colours = resize(cut(pixels, body), WIDTH, HEIGHT).reshape(-1, 3).astype(float)
    ratios = -np.diff(np.log(colours + NOISE_FLOOR), axis=1)
    places = np.column_stack([np.sqrt(colours.mean(axis=1) / 255), ratios]) / BIN_WIDTHS
    nearness = (BINS @ places.T - (BINS**2).sum(axis=1, keepdims=True) / 2).astype(np.float32)
    nearness -= nearness.max(axis=0)
    shares = np.exp(nearness.clip(min=-60))  # smaller numbers are slow to work with
    return np.sqrt((BAND_WEIGHTS / shares.sum(axis=0)).astype(np.float32) @ shares.T).ravel()
