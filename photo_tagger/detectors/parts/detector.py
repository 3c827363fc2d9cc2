"""A learnt detector: a part model proposes boxes, and their colour and texture add to its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from photo_tagger.detectors.method import Find
from photo_tagger.detectors.parts.drawing import draw_parts
from photo_tagger.detectors.windows import FramingPrior, reduced
from photo_tagger.geometry import Box
from photo_tagger.vision import surface
from photo_tagger.vision.boxes import overlap
from photo_tagger.vision.figures.pet_faces import HEAD_SIZES, Proposals, pool
from photo_tagger.vision.parts import PartModel, Span, place, scales

MOST_PROPOSALS = 6
SURELY_A_HEAD = 0.4
POOLED = 120  # placements facing each way
SOFTNESS = 2  # in log odds; more than 1, as neighbouring placements see much the same
PET_ODDS = 4  # the log odds against a thing, for each point of score of a pet's head in it


@dataclass(frozen=True, eq=False)
class HeadFinder:
    """One of the pool's models, or an adaptation of one."""

    model: PartModel

    def propose(self, pixels: np.ndarray) -> Proposals:
        """Best first. Being a fine head says nothing of the breed, so scores have a ceiling."""
        found = place(self.model, scales(pixels, self.model.shape, HEAD_SIZES)).distinct(MOST_PROPOSALS)
        heads = pool().checked(pixels, found)
        return heads._replace(scores=np.minimum(heads.scores, SURELY_A_HEAD))

    def arrays(self) -> dict[str, np.ndarray]:
        return self.model.arrays()


@dataclass(frozen=True, eq=False)
class ThingFinder:
    """A model from the samples alone. Dogs and cats, common in photos, are most of what fools a weak one."""

    model: PartModel
    span: Span
    prior: FramingPrior
    pet_likeness: float  # the score of a pet's head that the samples themselves reach

    def propose(self, pixels: np.ndarray) -> Proposals:
        found = place(self.model, scales(pixels, self.model.shape, self.span), self.prior.gains, POOLED)
        heads, unit = pool().heads_in(pixels, self.pet_likeness - 0.5), self.prior.weight
        excess = (overlap(found.boxes, heads.boxes) > 0.5) * (heads.scores - self.pet_likeness)
        found = found._replace(scores=found.scores - PET_ODDS * unit * excess.max(axis=1, initial=0))
        boxes, scores = found.pooled(MOST_PROPOSALS, SOFTNESS * unit)
        return Proposals(boxes, scores, surface.describe(pixels, boxes))

    def arrays(self) -> dict[str, np.ndarray]:
        return self.model.arrays() | {
            "sizes": np.array(self.span[:2]),
            "stretches": np.array(self.span.stretches),
            "prior": np.array(self.prior),
            "pet_likeness": np.array(self.pet_likeness),
        }


Finder = HeadFinder | ThingFinder


@dataclass(frozen=True, eq=False)
class PartDetector:
    finder: Finder
    look: np.ndarray  # weights on `surface.describe`

    def find(self, pixels: np.ndarray, animals: Sequence[Box] = ()) -> list[Find]:
        return finds(self.finder.propose(reduced(pixels)), self.look)

    def draw(self) -> np.ndarray:
        return draw_parts(self.finder.model)

    def arrays(self) -> dict[str, np.ndarray]:
        return self.finder.arrays() | {"look": self.look}

    @classmethod
    def load(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        model = PartModel.load(arrays)
        if "prior" not in arrays:
            return cls(HeadFinder(model), arrays["look"])
        smallest, largest = arrays["sizes"].tolist()
        span, prior = Span(smallest, largest, tuple(arrays["stretches"].tolist())), arrays["prior"].tolist()
        return cls(
            ThingFinder(model, span, FramingPrior(*prior), float(arrays["pet_likeness"])), arrays["look"]
        )


def finds(proposals: Proposals, look: np.ndarray) -> list[Find]:
    scores = proposals.scores + proposals.surfaces @ look
    return [Find(Box(*proposals.boxes[i].tolist()), float(scores[i])) for i in np.argsort(-scores)]
