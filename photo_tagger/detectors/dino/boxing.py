"""What might be meant in samples that have no box yet."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from photo_tagger.detectors.dino.heads import HeadLocator
from photo_tagger.detectors.dino.pool import shipped_pool
from photo_tagger.detectors.dino.things import Patches, ThingLocator
from photo_tagger.detectors.dino.views import View, Viewer
from photo_tagger.detectors.method import Sample
from photo_tagger.geometry import WHOLE, Box

PATCHES = 256
MIDDLE = Box(0.2, 0.2, 0.8, 0.8)
MOST_TEACHERS, MOST_OPTIONS = 12, 4


class Unboxed(NamedTuple):
    pixels: np.ndarray
    chosen: Box | None  # the user's box, if there is one after all
    animals: Sequence[Box]


class Options(NamedTuple):
    boxes: list[Box]  # the most prominent first
    vectors: np.ndarray


def head_options(viewer: Viewer, pictures: Sequence[Unboxed]) -> list[Options]:
    locator = shipped_pool().locator
    options = []
    for pixels, chosen, animals in pictures:
        heads = [chosen] if chosen else [head.box for head in locator.propose(viewer, pixels, animals)]
        options.append(_described(viewer, HeadLocator, pixels, heads))
    return options


def thing_options(viewer: Viewer, pictures: Sequence[Unboxed]) -> list[Options]:
    """Learn a locator from the user's boxes, or else from what the pictures' middles share."""
    views = [viewer.view(picture.pixels, WHOLE, PATCHES) for picture in pictures]
    boxed = [Patches.of(viewer, Sample(p.pixels, p.chosen)) for p in pictures[:MOST_TEACHERS] if p.chosen]
    guessed = [Patches.seen_in([view], MIDDLE) for view in views[:MOST_TEACHERS]]
    locator = ThingLocator.fit(boxed or guessed, shipped_pool().patch_moments)
    if not boxed:
        found = [(view, _regions(locator, view, ())) for view in views[:MOST_TEACHERS]]
        locator = ThingLocator.fit(
            [Patches.seen_in([v], boxes[0]) for v, boxes in found], shipped_pool().patch_moments
        )
    return [
        _described(viewer, ThingLocator, pixels, [chosen] if chosen else _regions(locator, view, animals))
        for (pixels, chosen, animals), view in zip(pictures, views, strict=True)
    ]


def _regions(locator: ThingLocator, view: View, animals: Sequence[Box]) -> list[Box]:
    """The largest first; the whole picture if there are none."""
    return sorted((find.box for find in locator.locate(view, animals)), key=lambda box: -box.area) or [WHOLE]


def _described(
    viewer: Viewer, locator: type[HeadLocator | ThingLocator], pixels: np.ndarray, boxes: list[Box]
) -> Options:
    boxes = sorted(boxes, key=lambda box: -box.area)[:MOST_OPTIONS]
    summaries = [locator.look_closely(viewer, pixels, box).summary for box in boxes]
    return Options(boxes, shipped_pool().directions(summaries))
