"""A learnt detector: a part model proposes boxes, and their colour and texture add to its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from photo_tagger.detectors.method import Find
from photo_tagger.detectors.parts.drawing import draw_parts
from photo_tagger.detectors.windows import SizePrior, reduced
from photo_tagger.geometry import Box
from photo_tagger.vision import surface
from photo_tagger.vision.figures.pet_faces import Proposals, pool
from photo_tagger.vision.parts import PartModel, Span, place, scales

MOST_PROPOSALS = 6
SURELY_A_HEAD = 0.4


def finds(proposals: Proposals, look: np.ndarray) -> list[Find]:
    scores = proposals.scores + proposals.surfaces @ look
    return [Find(Box(*proposals.boxes[i].tolist()), float(scores[i])) for i in np.argsort(-scores)]


@dataclass(frozen=True, eq=False)
class Finder:
    model: PartModel
    span: Span
    prior: SizePrior | None  # None for the pool's models and their adaptations, which find any pet's head

    def propose(self, pixels: np.ndarray) -> Proposals:
        """Best first. Being a fine head says nothing of the breed, so a head's score has a ceiling."""
        pixels = reduced(pixels)
        found = place(self.model, scales(pixels, self.model.shape, self.span), self.prior).distinct(
            MOST_PROPOSALS
        )
        if self.prior:
            return Proposals(found.boxes, found.scores, surface.describe(pixels, found.boxes))
        heads = pool().checked(pixels, found)
        return heads._replace(scores=np.minimum(heads.scores, SURELY_A_HEAD))


@dataclass(frozen=True, eq=False)
class PartDetector:
    finder: Finder
    look: np.ndarray  # weights on `surface.describe`

    def find(self, pixels: np.ndarray, animals: Sequence[Box] = ()) -> list[Find]:
        return finds(self.finder.propose(pixels), self.look)

    def draw(self) -> np.ndarray:
        return draw_parts(self.finder.model)

    def arrays(self) -> dict[str, np.ndarray]:
        span, prior = self.finder.span, self.finder.prior
        return self.finder.model.arrays() | {
            "span": np.array([span.smallest, span.largest, *span.stretches]),
            "prior": np.array(prior or ()),
            "look": self.look,
        }

    @classmethod
    def load(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        (smallest, largest, *stretches), prior = arrays["span"].tolist(), arrays["prior"].tolist()
        span = Span(smallest, largest, tuple(stretches))
        return cls(Finder(PartModel.load(arrays), span, SizePrior(*prior) if prior else None), arrays["look"])
