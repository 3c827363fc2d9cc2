"""The built-in finder of people: boosted edgelet part detectors, after Wu and Nevatia (2005).

`edges`, `cascade` and `combining` each name their departures from the paper.
"""

import math
from collections.abc import Sequence

import numpy as np

from photo_tagger.appearance import PERSON
from photo_tagger.assets import resource
from photo_tagger.vision.figures.combining import Merge, combine, merge
from photo_tagger.vision.figures.part_detectors import PartDetectors, hypothesise
from photo_tagger.vision.figures.window import levels
from photo_tagger.vision.jobs import Face, Figure

WEIGHTS = "edgelets.npz"
SEARCHED_AREA = 240_000  # pixels; the least figure is then about a fifth of a landscape photo's height
MOST_ENLARGED = 1.5


class EdgeletFigures:
    def __init__(self, rule: Merge = merge) -> None:
        self._detectors = PartDetectors.load(resource(WEIGHTS))
        self._rule = rule

    def find(self, pixels: np.ndarray, faces: Sequence[Face]) -> list[Figure]:
        """Upright people, whole or seen down to the waist at least."""
        height, width = pixels.shape[:2]
        scale = min(math.sqrt(SEARCHED_AREA / (width * height)), MOST_ENLARGED)
        boxes, scores = hypothesise(self._detectors.cascades, levels(pixels, scale))
        hints = [face.box for face in faces]
        people = combine(boxes, self._detectors.log_odds(scores), hints, width / height, self._rule)
        return [Figure(box, 1 / (1 + math.exp(-odds)), PERSON) for box, odds in people]
