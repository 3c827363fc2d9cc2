"""Which face belongs to which figure (Dohnal and Matecny, 2014), and where its body is if none does.

Their rule admits a pair when face and the figure's top third overlap by a tenth of the smaller. Departures: a
face that lies inside a half-length or reclining figure is admitted too, and one that is low at the edge of an
upright figure is not. An assignment that prefers faces at the top and middle settles the ties, one to one.
"""

from collections.abc import Sequence
from math import inf

import dlib
import numpy as np

from photo_tagger.geometry import Box

LEAST_OVERLAP = 0.10
LEAST_INSIDE = 0.5  # of the face, within the figure
TALLEST = 16  # heights of the face; a taller figure is someone nearer to the camera
UNPAIRED = 3.0  # the misfit at which a face is better left alone
HAIR, HEIGHT, WIDTH = 0.25, 8.5, 2.7  # of a standing adult, in heights of the face (brow to chin)


def pair(faces: Sequence[Box], figures: Sequence[Box]) -> dict[int, int]:
    """The index of each paired face's figure, by the index of the face."""
    if not (faces and figures):
        return {}
    gains = np.zeros((max(len(faces), len(figures)),) * 2)  # square, and 0 for no pair
    gains[: len(faces), : len(figures)] = [
        [max(UNPAIRED - _misfit(face, figure), 0) for figure in figures] for face in faces
    ]
    best = dlib.max_cost_assignment(dlib.matrix(gains.tolist())) if gains.any() else []
    return {face: figure for face, figure in enumerate(best) if gains[face, figure] > 0}


def body_from_face(face: Box, aspect: float) -> Box:
    """An upright body under the face, cut off by the photo's edges. `aspect` is its width / height."""
    middle, half_width = (face.left + face.right) / 2, WIDTH / 2 * face.height / aspect
    crown = face.top - HAIR * face.height
    return Box(middle - half_width, crown, middle + half_width, crown + HEIGHT * face.height).clipped()


def _misfit(face: Box, figure: Box) -> float:
    """0 for a face just under the top of the figure, in its middle; infinite where the rule forbids it."""
    inside, top_third = face.share_in(figure), figure.part(0, 0, 1, 1 / 3)
    if inside < LEAST_INSIDE or figure.height > TALLEST * face.height:
        return inf
    at_top = max(face.share_in(top_third), top_third.share_in(face)) >= LEAST_OVERLAP
    drop = (face.top - figure.top) / face.height
    sideways = abs((face.left + face.right) - (figure.left + figure.right)) / 2 / figure.width
    is_upright = figure.height * face.width > figure.width * face.height
    if is_upright and drop > 1 and sideways > 1 / 3:  # it is seen over the figure's shoulder
        return inf
    return min(abs(drop - HAIR), 2.0) + 1.5 * sideways + 2 * (1 - inside) + (0 if at_top else 0.3)
