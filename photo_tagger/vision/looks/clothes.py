"""The built-in body descriptor: the three MPEG-7 descriptors of the clothing patch, as one vector."""

from collections.abc import Sequence

import numpy as np

from photo_tagger.appearance import PERSON, Appearance, Descriptor
from photo_tagger.vision.looks import mpeg7
from photo_tagger.vision.looks.patch import cut_clothes

MAKER = "mpeg7"


class Clothes:
    def describe(self, pixels: np.ndarray, appearances: Sequence[Appearance]) -> list[Descriptor | None]:
        return [
            Descriptor(MAKER, mpeg7.color_structure(*cut_clothes(pixels, a.body, a.face)), 1.0)
            if a.kind == PERSON and a.body
            else None
            for a in appearances
        ]
