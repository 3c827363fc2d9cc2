"""What every decoder returns."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image


@dataclass(frozen=True)
class Decoded:
    image: Image.Image  # sRGB, perhaps reduced
    size: tuple[int, int]  # of the whole picture as it is stored
    content: Sequence[bytes | memoryview]  # what the picture is made from, whatever size was asked for
    orientation: int  # as the file says
    turned: int = 1  # the orientation that the decoder has already applied to the image
    orientation_is_final: bool = False  # no sidecar may overrule it
    original_date: str = ""
    digitised_date: str = ""
    xmp: Sequence[bytes] = ()
