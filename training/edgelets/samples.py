"""Training windows: people, varied at random, and false alarms from scenes that hold nobody."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from photo_tagger.vision.figures.cascade import Cascade
from photo_tagger.vision.figures.edges import CELL, edge_maps
from photo_tagger.vision.figures.window import COLUMNS, ROWS, Level, levels
from photo_tagger.vision.pixels import resize

HELD_OUT = 0.12
WINDOWS_PER_ALARM = 6000  # a scene gives its worst false alarm among each run of this many windows


@dataclass(frozen=True)
class Pictures:
    people: list[np.ndarray]  # 64×128 crops, each followed by its mirror image
    clutter: list[np.ndarray]  # 64×128 crops
    rooms: list[np.ndarray]
    pets: list[np.ndarray]


def read_pictures(train: Path) -> tuple[Pictures, Pictures]:
    """Those to train on, and those held out. Neighbouring files may be of one scene, so each set is cut once."""
    folders = "figures/people", "figures/clutter", "backgrounds/photos", "pet-heads/photos"
    sets = [
        [cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) for path in sorted((train / folder).iterdir())]
        for folder in folders
    ]
    cuts = [2 * round(len(pictures) * HELD_OUT / 2) for pictures in sets]
    return (
        Pictures(*(pictures[cut:] for pictures, cut in zip(sets, cuts, strict=True))),
        Pictures(*(pictures[:cut] for pictures, cut in zip(sets, cuts, strict=True))),
    )


def people_windows(crops: list[np.ndarray], copies: int, random: np.random.Generator) -> np.ndarray:
    """(orientation, row, column, sample), each crop moved by about what the sliding window's steps leave."""
    return np.stack([edge_maps(_varied(crop, random)) for crop in crops * copies], axis=-1)


def _varied(crop: np.ndarray, random: np.random.Generator) -> np.ndarray:
    height, width = crop.shape[:2]
    centre = np.array([width - 1, height - 1]) / 2
    warp = cv2.getRotationMatrix2D((0, 0), random.normal(0, 1.5), random.uniform(0.95, 1.05))
    warp[0] *= random.uniform(0.93, 1.12)
    warp[:, 2] = centre - warp[:, :2] @ centre + random.uniform(-1.3, 1.3, 2)
    moved = cv2.warpAffine(crop, warp, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    return resize(_relit(moved, random), COLUMNS * CELL, ROWS * CELL)


def _relit(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return cv2.LUT(pixels, (255 * np.linspace(0, 1, 256) ** random.uniform(0.6, 1.3)).astype(np.uint8))


def empty_scenes(pictures: Pictures, count: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Scenes with no upright person of a size that the window could match, never the same twice."""

    def one_of(choices: list[np.ndarray]) -> np.ndarray:
        return choices[random.integers(len(choices))]

    def mosaic(crops: list[np.ndarray], rows: int, columns: int) -> np.ndarray:
        return np.vstack([np.hstack([one_of(crops) for _ in range(columns)]) for _ in range(rows)])

    makers = (
        (0.40, lambda: one_of(pictures.rooms)),
        (0.08, lambda: np.rot90(one_of(pictures.rooms), random.integers(1, 4))),
        (0.30, lambda: one_of(pictures.pets)),
        (0.14, lambda: mosaic(pictures.clutter, 3, 7)),
        (0.08, lambda: mosaic(pictures.people, 2, 6)[::-1]),
    )
    for maker in random.choice(len(makers), count, p=[share for share, _ in makers]):
        scene = makers[maker][1]()[:, :: random.choice([1, -1])]
        height, width = (round(side * random.uniform(0.85, 1.1)) for side in scene.shape[:2])
        yield _relit(resize(np.ascontiguousarray(scene), width, height), random)


def limb_levels(crops: list[np.ndarray], count: int, random: np.random.Generator) -> Iterator[Level]:
    """People far too large for the window, so that a leg or a sleeve is not taken for a whole figure."""
    for _ in range(count):
        row = np.hstack([crops[index][24:120, 12:52] for index in random.integers(len(crops), size=10)])
        yield next(levels(row, random.uniform(1.5, 2.4)))


def empty_levels(pictures: Pictures, count: int, random: np.random.Generator) -> Iterator[Level]:
    for scene in empty_scenes(pictures, count, random):
        yield from levels(scene, 1)
    yield from limb_levels(pictures.people, count // 2, random)


def false_alarms(
    proposers: dict[str, Cascade], scenes: Iterable[Level], count: int, random: np.random.Generator
) -> np.ndarray:
    """(orientation, row, column, sample): the windows that the cascades most take for people, `count` for each.

    Cascades with no edgelets yet give random windows.
    """
    alarms = {part: [] for part in proposers}
    for level in scenes:
        for part, cascade in proposers.items():
            corners = level.corners("body")
            if not len(corners):
                continue
            scores = cascade.scan(level.maps, corners) + random.uniform(0, 1e-4, len(corners))
            for run in np.array_split(np.arange(len(corners)), len(corners) // WINDOWS_PER_ALARM + 1):
                worst = run[scores[run].argmax()]
                if np.isfinite(scores[worst]):
                    row, column = divmod(corners[worst], level.maps.shape[2])
                    alarms[part].append(
                        (scores[worst], level.maps[:, row : row + ROWS, column : column + COLUMNS].copy())
                    )
    hardest = (sorted(found, key=lambda alarm: -alarm[0])[:count] for found in alarms.values())
    return np.stack([window for found in hardest for _, window in found], axis=-1)
