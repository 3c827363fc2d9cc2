"""From the parts' responses to people, after Wu and Nevatia (2005): a part that is hidden costs nothing.

A hypothesis is judged in three views: whole, cut at the knee and cut at the waist. A view that leaves out the
lower body pays for it, unless the picture's edge or a nearer figure explains why it does not show.

Departures: the parts' scores are weighed by logistic regression rather than matched as separate responses;
occluders are boxes, not ellipses; the search is greedy; large figures are favoured, there being fewer places for
them; and faces support or contradict figures.
"""

from collections.abc import Callable, Sequence

import numpy as np

from photo_tagger.geometry import WHOLE, Box
from photo_tagger.vision.boxes import iou, overlap, suppress
from photo_tagger.vision.figures.estimate import body_from_face
from photo_tagger.vision.figures.window import LEAST_SHOWN

VIEWS = np.array([1.0, 0.74, 0.5])  # how far down the figure each shows
SEATED = 0.75  # how much of a standing figure's box to give someone whose legs are not seen

# In log odds.
LEAST_ODDS = -3.0
UNEXPLAINED = 3.0  # the cost of legs that should show and do not
SIZE_PRIOR = 2.0  # for each e-fold in height
OWN_FACE = 4.0
OTHERS_FACE = 4.0

FACES_TALL = 4.5, 13  # a whole figure, from a toddler to a tall adult
MERGED_OVERLAP, MERGED_IOU = 0.72, 0.4
AVERAGED_IOU = 0.6

Merge = Callable[[np.ndarray, np.ndarray], list[int]]  # from boxes and odds to the indices of those kept


def merge(boxes: np.ndarray, odds: np.ndarray) -> list[int]:
    """Dohnal and Matecny's rule on the overlap with the smaller box, and a limit on IoU for boxes side by side."""

    def excess(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.maximum(overlap(first, second) / MERGED_OVERLAP, iou(first, second) / MERGED_IOU)

    return suppress(boxes, odds, 1, excess)


def combine(
    boxes: np.ndarray, view_odds: np.ndarray, faces: Sequence[Box], aspect: float, rule: Merge = merge
) -> list[tuple[Box, float]]:
    """The people among these hypotheses (whole figures, not clipped), each with its log odds."""
    heights = boxes[:, 3] - boxes[:, 1]
    prior = SIZE_PRIOR * np.log(heights) + _face_evidence(boxes, faces, aspect)
    in_picture = boxes[:, 1:2] + LEAST_SHOWN * VIEWS * heights[:, None] <= 1
    view_odds = np.where(in_picture, view_odds + prior[:, None], -np.inf)
    possible = view_odds.max(axis=1) >= LEAST_ODDS
    boxes, view_odds = boxes[possible], view_odds[possible]

    kept: list[int] = []
    for _ in ("with nobody in the way", "behind those found"):
        legs_show = _legs_in_view(boxes, boxes[kept])
        judged = view_odds - UNEXPLAINED * legs_show
        odds, seated = (
            judged.max(axis=1),
            np.take_along_axis(legs_show, judged.argmax(axis=1)[:, None], 1)[:, 0] > 0.5,
        )
        shown = np.where(seated[:, None], _band(boxes, 0, SEATED), boxes).clip(0, 1)
        kept = [index for index in rule(shown, odds) if odds[index] >= LEAST_ODDS]
    return [(_averaged(shown[index], shown, odds), float(odds[index])) for index in kept]


def _band(boxes: np.ndarray, start: float, end: float) -> np.ndarray:
    """The boxes between these fractions of their height."""
    left, top, right, bottom = boxes.T
    return np.stack([left, top + start * (bottom - top), right, top + end * (bottom - top)], axis=1)


def _legs_in_view(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(n, view): the share of what a view leaves out that is inside the picture and behind nobody."""
    in_front = (others[:, 3] > boxes[:, 3:]) & (overlap(_band(boxes, 0, 0.3), others) < 0.3)
    shares = np.zeros((len(boxes), len(VIEWS)))
    for view, reach in enumerate(VIEWS[1:], 1):
        left_out = _band(boxes, reach, 1)
        covered = (overlap(left_out, others) * in_front).sum(axis=1)
        shares[:, view] = (overlap(left_out, WHOLE)[:, 0] - covered).clip(0)
    return shares


def _face_evidence(boxes: np.ndarray, faces: Sequence[Box], aspect: float) -> np.ndarray:
    """For a figure with a face where its head is; against one without that lies on someone else's face or body."""
    bodies = [body_from_face(face, aspect) for face in faces]
    evidence = np.zeros(len(boxes))
    for index, figure in enumerate(map(Box._make, boxes.tolist() if faces else [])):
        head, trunk = figure.part(0.2, -0.03, 0.8, 0.19), figure.part(0.1, 0, 0.9, 0.7)
        heads = (face for face in faces if face.share_in(head) > 0.6)
        if any(FACES_TALL[0] < figure.height / face.height < FACES_TALL[1] for face in heads):
            evidence[index] = OWN_FACE
        elif any(face.share_in(trunk) > 0.5 for face in faces) or any(
            figure.clipped().share_in(body) > 0.5 for body in bodies
        ):
            evidence[index] = -OTHERS_FACE
    return evidence


def _averaged(box: np.ndarray, boxes: np.ndarray, odds: np.ndarray) -> Box:
    """The mean of the hypotheses that agree with this one, which is finer than the pyramid's steps."""
    near = iou(box, boxes)[0] > AVERAGED_IOU
    weights = np.exp((odds[near] - odds[near].max()) / 2)
    return Box(*np.average(boxes[near], axis=0, weights=weights).tolist())
