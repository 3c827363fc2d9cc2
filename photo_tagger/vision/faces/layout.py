"""Where the components of a face lie.

Points are complex (see `alignment`), from the middle of an upright face, in distances between its eyes.
"""

import numpy as np

from photo_tagger.vision.faces.alignment import Frame

LANDMARKS = np.array([-0.5 - 0.3j, 0.5 - 0.3j, 0.27j, -0.43 + 0.73j, 0.43 + 0.73j])  # of the average face
BOX = 2.2 + 2.9j  # the width and height of its box

# Each component is a blend of the five landmarks, moved by an offset.
COMPONENTS: dict[str, tuple[list[float], complex]] = {
    "left eye": ([1, 0, 0, 0, 0], 0),
    "right eye": ([0, 1, 0, 0, 0], 0),
    "nose": ([0, 0, 1, 0, 0], 0),
    "left mouth corner": ([0, 0, 0, 1, 0], 0),
    "right mouth corner": ([0, 0, 0, 0, 1], 0),
    "left brow": ([1, 0, 0, 0, 0], -0.3j),
    "right brow": ([0, 1, 0, 0, 0], -0.3j),
    "bridge": ([0.4, 0.4, 0.2, 0, 0], -0.1j),
    "left cheek": ([0.5, 0, 0, 0.5, 0], -0.1),
    "right cheek": ([0, 0.5, 0, 0, 0.5], 0.1),
    "mouth": ([0, 0, 0.2, 0.4, 0.4], 0.1j),
}
_BLENDS = np.array([blend for blend, _ in COMPONENTS.values()])
_OFFSETS = np.array([offset for _, offset in COMPONENTS.values()])


class Window:
    """A square cut-out with the average face in its middle. Both lengths are in its pixels."""

    def __init__(self, side: int, eye_distance: float) -> None:
        self.side, self.eye_distance = side, eye_distance
        self.middle = side * (0.5 + 0.5j)
        self.landmarks = self.middle + eye_distance * LANDMARKS

    def frame(self, landmarks: np.ndarray) -> Frame:
        """Where the window lies for a face with these landmarks in the picture."""
        return Frame.fitting(self.landmarks, landmarks)

    def components(self, landmarks: np.ndarray) -> np.ndarray:
        """The centres of the components of a face with these landmarks in the window."""
        return _BLENDS @ landmarks + self.eye_distance * _OFFSETS
