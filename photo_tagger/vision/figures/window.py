"""The detection window: where a figure and its parts lie in it, and how it slides over a picture."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from photo_tagger.vision.figures.edges import pyramid

ROWS, COLUMNS = 48, 24  # cells
CROWN, HEIGHT, WIDTH = 5.0, 37.5, 13.5  # of the figure in the window, in cells

# From where to where down the figure each part reaches.
PARTS = {
    "body": (0.0, 1.0),
    "upper half": (0.0, 0.5),
    "head and shoulders": (0.0, 0.3),
    "torso": (0.26, 0.74),
    "legs": (0.5, 1.0),
}
# These slide over the picture; the other parts are asked only where they fire.
PROPOSERS = ("body", "upper half")

ABOVE, BESIDE, BELOW = 6, 7, 27  # cells by which a window may overhang the picture
LEAST_SHOWN = 0.85  # of a part's height, for it to count as inside the picture


class Level(NamedTuple):
    """One size of a picture. A window on it is known by the flat index of its top left corner in `maps`."""

    maps: np.ndarray  # edge maps, with blank margins for the overhang
    rows: int  # without the margins
    columns: int

    def corners(self, part: str) -> np.ndarray:
        """The grid of windows that have this part inside the picture."""
        reach = CROWN + HEIGHT * PARTS[part][1] * LEAST_SHOWN
        rows = np.arange(int(ABOVE + self.rows - reach) + 1)
        return rows[:, None] * self.maps.shape[2] + np.arange(self.maps.shape[2] - COLUMNS + 1)

    def boxes(self, corners: np.ndarray) -> np.ndarray:
        """The whole figures in these windows, (n, 4) in fractions of the picture, not clipped to it."""
        row, column = np.divmod(corners, self.maps.shape[2])
        left, top = column - BESIDE + (COLUMNS - WIDTH) / 2, row - ABOVE + CROWN
        return np.stack([left, top, left + WIDTH, top + HEIGHT], axis=1) / ([self.columns, self.rows] * 2)


def levels(pixels: np.ndarray, scale: float) -> Iterator[Level]:
    """The picture at this scale and smaller, until half a figure fills it."""
    for maps in pyramid(pixels, scale, least_side=ROWS - ABOVE - BELOW):
        yield Level(np.pad(maps, ((0, 0), (ABOVE, BELOW), (BESIDE, BESIDE))), *maps.shape[1:])
