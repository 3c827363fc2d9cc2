"""Endless made-up photos for recipes that need no labels. The training sets hold no group photo."""

import random
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

# What is pasted into a scene, with its chance and the range of its height in heights of the scene.
PASTED = {
    "figures/people": (12, (0.3, 1.9)),
    "figures/clutter": (2, (0.2, 0.7)),
    "faces": (4, (0.25, 0.9)),
    "dogs": (1, (0.25, 0.7)),
    "pet-heads": (1, (0.3, 0.8)),
}


class Scenes:
    def __init__(self, train: Path, seed: int = 0) -> None:
        self._train, self._chance = train, random.Random(seed)

    def endless(self, *sizes: tuple[int, int]) -> Iterator[np.ndarray]:
        """A fifth are real pets and portraits, and the rest are gatherings. Sizes are width and height."""
        while True:
            size = self._chance.choice(sizes)
            if self._chance.random() < 0.2:
                scene = ImageOps.fit(self._any_of(self._chance.choice(["dogs", "faces", "pet-heads"])), size)
            else:
                scene = self._gathering(*size)
            yield np.asarray(self._in_other_light(scene))

    def _gathering(self, width: int, height: int) -> Image.Image:
        """A room, or a patchwork of streets and parks, with people and pets pasted in, the nearest last."""
        chance = self._chance
        room, bleed = self._any_of("backgrounds"), chance.uniform(0, 0.3)
        scene = ImageOps.fit(room, (width, height), bleed=bleed, centering=(chance.random(), chance.random()))
        if chance.random() < 0.5:
            for left in range(0, width, height // 2):
                scene.paste(self._any_of("figures/clutter").resize((height // 2, height)), (left, 0))
        names = chance.choices(list(PASTED), [odds for odds, _ in PASTED.values()], k=chance.randint(1, 7))
        for tall, name in sorted((round(height * chance.uniform(*PASTED[name][1])), name) for name in names):
            piece = ImageOps.contain(self._any_of(name), (2 * tall, tall))
            left = chance.randint(0, width) - piece.width // 2
            top = round(chance.uniform(0, max(height - 0.8 * tall, 0.2 * height)) - 0.1 * tall)
            scene.paste(piece, (left, top), _soft_edges(piece.size))
        return scene

    def _in_other_light(self, scene: Image.Image) -> Image.Image:
        for enhancer in ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Sharpness:
            scene = enhancer(scene).enhance(self._chance.uniform(0.7, 1.3))
        return ImageEnhance.Color(scene).enhance(max(self._chance.gauss(1, 0.5), 0))

    def _any_of(self, name: str) -> Image.Image:
        picture = Image.open(self._chance.choice(_pictures_in(self._train / name))).convert("RGB")
        return ImageOps.mirror(picture) if self._chance.random() < 0.5 else picture


@cache
def _pictures_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".jpg", ".png"))


def _soft_edges(size: tuple[int, int]) -> Image.Image:
    return ImageOps.expand(Image.new("L", (26, 28), 255), (3, 2)).filter(ImageFilter.BoxBlur(2)).resize(size)
