"""Locating the heads of dogs and cats: each patch says how central it is to one, and votes for its box.

After FCOS (Tian and others, 2019), but with a linear read-out of frozen tokens, fitted by ridge regression.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from photo_tagger.detectors.dino.views import View, Viewer, square_around, widened
from photo_tagger.detectors.method import Find
from photo_tagger.geometry import WHOLE, Box
from photo_tagger.vision.boxes import iou, overlap, suppress

HEADS = "heads"  # the locator's name
PATCHES = 192
CONTEXT = 1.7  # a close look's side, in sides of the head
SMALL_ANIMAL = 0.3  # of the picture's area: one that is smaller gets a view to itself
LEAST_CENTRENESS = 0.45
VOTERS = 0.5  # patches vote if they have this share of the peak's centreness
MOST_HEADS = 8
PENALTY = 30.0


@dataclass(frozen=True, eq=False)
class HeadLocator:
    weights: np.ndarray  # (token + 1, 5): centreness, the centre's offset in box sizes, log width and height

    name = HEADS

    @classmethod
    def fit(cls, examples: Iterable[tuple[View, Box | None]]) -> "HeadLocator":
        """From views, each with the one head in it or none."""
        everywhere = inside = np.zeros(())
        for view, head in examples:
            tokens = view.tokens
            targets = _targets(view, head) if head else np.zeros((len(tokens), 5), np.float32)
            both, voters = np.hstack([tokens, targets]), targets[:, 0] > 0
            everywhere = everywhere + tokens.T @ both
            inside = inside + (tokens[voters] * targets[voters, :1]).T @ both[voters]
        centreness, box = (
            np.linalg.solve(sums[:, :-5] + PENALTY * np.eye(len(sums)), sums[:, -5:])
            for sums in (everywhere, inside)
        )
        return cls(np.hstack([centreness[:, :1], box[:, 1:]]).astype(np.float32))

    def propose(self, viewer: Viewer, pixels: np.ndarray, animals: Sequence[Box]) -> list[Find]:
        """Each head, confirmed and described by a close look. Its score is its centreness."""
        small = [widened(body, 1.3) for body in animals if body.area < SMALL_ANIMAL]
        views = (viewer.view(pixels, region, PATCHES) for region in [WHOLE, *small[:MOST_HEADS]])
        rough = [head for view in views for head in self.locate(view)]
        found = []
        for index in suppress([h.box for h in rough], [h.score for h in rough], 0.5, overlap)[:MOST_HEADS]:
            box = rough[index].box
            close = self.look_closely(viewer, pixels, box)
            again = max(self.locate(close), key=lambda head: head.box.iou(box), default=None)
            if again and again.box.iou(box) > 0.2:
                found.append(
                    Find(Box(*np.mean([box, again.box], axis=0).tolist()), again.score, close.summary)
                )
        return found

    @staticmethod
    def look_closely(viewer: Viewer, pixels: np.ndarray, head: Box) -> View:
        return viewer.view(pixels, square_around(head, pixels, CONTEXT), PATCHES)

    def heat(self, view: View) -> np.ndarray:
        return (view.tokens @ self.weights[:, 0]).reshape(view.grid.shape[:2])

    def locate(self, view: View) -> list[Find]:
        """Best first."""
        outputs = view.tokens @ self.weights
        centreness = outputs[:, 0].copy()
        sizes = np.exp(outputs[:, 3:].clip(-1, 4)) * view.patch_size
        centres = view.places + outputs[:, 1:3] * sizes
        votes = np.hstack([centres - sizes / 2, centres + sizes / 2])
        heads = []
        while centreness.max() > LEAST_CENTRENESS:
            peak = centreness.argmax()
            say = centreness * (centreness >= VOTERS * centreness[peak]) * (iou(votes[peak], votes)[0] > 0.3)
            box = Box(*np.average(votes, axis=0, weights=say**2).tolist()).clipped()
            if box.area:
                heads.append(Find(box, float(centreness[peak])))
            centreness[view.within(widened(box, 1.2)) | (say > 0)] = 0
        return heads


def _targets(view: View, head: Box) -> np.ndarray:
    size = np.array([head.width, head.height])
    offsets = (head[:2] + size / 2 - view.places) / size
    margins = (0.5 - np.abs(offsets)).clip(0)
    centreness = (margins / (1 - margins)).prod(axis=1) ** 0.25
    extent = np.broadcast_to(np.log(size / view.patch_size), offsets.shape)
    return np.column_stack([centreness, offsets, extent]).astype(np.float32)
