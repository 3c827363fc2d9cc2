"""The built-in face finder, after Heisele, Serre and Poggio's component-based detector (2007).

A linear SVM for each component searches around that component's usual place, and a second-level SVM judges
their responses and positions. Departures: dlib's HOG detector proposes the windows; the components are set,
not grown; they are seen as gradients, not grey values; and the search is repeated in a window that the first
one straightened.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import dlib
import numpy as np

from photo_tagger.assets import resource
from photo_tagger.geometry import Box
from photo_tagger.vision.faces import texture
from photo_tagger.vision.faces.alignment import Frame, box_around, in_fractions
from photo_tagger.vision.faces.layout import BOX, Window
from photo_tagger.vision.faces.overlap import distinct
from photo_tagger.vision.jobs import Face
from photo_tagger.vision.pixels import fit

WEIGHTS = "face_components.npz"
WINDOW = Window(side=88, eye_distance=22)
SEARCHED_PIXELS = 1.2e6  # dlib's detector needs 80 pixels a face, and its cost follows the area
MOST_ENLARGEMENT = 2
LEAST_PROPOSAL = -1.0  # on dlib's scale, where 0 is its own threshold
MOST_PROPOSALS = 100
ACCEPTED = 0.5
PASSES = 2
# From eye to eye, in box widths, for each of dlib's filters: frontal, two turned and two tilted.
EYE_LINES = (0.44, 0.4, 0.4, 0.39 - 0.16j, 0.39 + 0.16j)

_REACH = np.arange(-4, 5)
SHIFTS = (_REACH + 1j * _REACH[:, None]).ravel()  # where a component is sought, in cells of two pixels
USUAL_CELLS = np.floor(WINDOW.components(WINDOW.landmarks).view(float) / 2).view(complex) + 0.5 + 0.5j


class Proposal(NamedTuple):
    frame: Frame
    score: float


class Responses(NamedTuple):
    """Each component's best score, and its shift from its usual place in cells."""

    scores: np.ndarray
    shifts: np.ndarray

    def places(self) -> np.ndarray:
        """What the landmarks are regressed on: the shifts, and the same weighted by their scores."""
        trust = np.tanh(self.scores)
        return np.r_[self.shifts.view(float), (self.shifts * trust).view(float), 1]

    def evidence(self, proposal: Proposal) -> np.ndarray:
        """What the second level judges."""
        return np.r_[self.scores, np.abs(self.shifts - self.shifts.mean()), proposal.score, 1]


@dataclass(frozen=True)
class Locator:
    """The first level."""

    filters: np.ndarray  # (components, patch values)
    biases: np.ndarray
    shape: np.ndarray  # from `Responses.places` to the landmarks' shifts in the window

    def respond(self, grey: np.ndarray, frame: Frame) -> Responses:
        seen = component_patches(grey, frame, USUAL_CELLS[:, None] + SHIFTS)
        scores = (seen @ self.filters[..., None])[..., 0] + self.biases[:, None]
        best = scores.max(axis=1)
        weights = np.exp(4 * (scores - best[:, None]))  # a soft maximum places a component within its cell
        return Responses(best, weights @ SHIFTS / weights.sum(axis=1))

    def locate(self, grey: np.ndarray, frame: Frame) -> tuple[np.ndarray, Responses]:
        """The landmarks in the picture, and the responses that they came from."""
        for _ in range(PASSES):
            responses = self.respond(grey, frame)
            landmarks = frame.in_picture(WINDOW.landmarks + (responses.places() @ self.shape).view(complex))
            frame = WINDOW.frame(landmarks)
        return landmarks, responses


class ComponentFaces:
    def __init__(self) -> None:
        with np.load(resource(WEIGHTS)) as weights:
            self._locator = Locator(weights["filters"], weights["biases"], weights["shape"])
            self._second_level = weights["second_level"]
        self._proposer = Proposer()

    def find(self, pixels: np.ndarray) -> list[Face]:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        faces = [self._judge(grey, proposal) for proposal in self._proposer.propose(grey)]
        return distinct([face for face in faces if face.score >= ACCEPTED])

    def _judge(self, grey: np.ndarray, proposal: Proposal) -> Face:
        landmarks, responses = self._locator.locate(grey, proposal.frame)
        margin = responses.evidence(proposal) @ self._second_level
        score = float(1 + np.tanh(margin)) / 2
        return Face(face_box(WINDOW.frame(landmarks), grey), score, in_fractions(landmarks, grey))


class Proposer:
    @cached_property
    def _detector(self) -> dlib.fhog_object_detector:
        return dlib.get_frontal_face_detector()

    def propose(self, grey: np.ndarray) -> list[Proposal]:
        """Windows that may hold a face, the likeliest first."""
        scale = min(np.sqrt(SEARCHED_PIXELS / grey.size), MOST_ENLARGEMENT)
        searched = fit(grey, max(round(max(grey.shape) * scale), 1))
        scale = max(searched.shape) / max(grey.shape)
        proposals = []
        for box, score, view in zip(*self._detector.run(searched, 0, LEAST_PROPOSAL), strict=True):
            width = box.width() / scale
            centre = complex(box.dcenter().x, box.dcenter().y) / scale - 0.08j * width
            step = EYE_LINES[view] * width / WINDOW.eye_distance
            proposals.append(Proposal(Frame.around(centre, step, WINDOW.side), score))
        return proposals[:MOST_PROPOSALS]


def component_patches(grey: np.ndarray, frame: Frame, cells: np.ndarray) -> np.ndarray:
    """What a component's SVM sees at each of these cells of the window."""
    window = frame.cut(grey, WINDOW.side, WINDOW.side)
    edges = texture.halved(texture.edges(window), blur=0.8)
    strength = cv2.GaussianBlur(edges.sum(axis=2), (0, 0), 3)
    maps = np.sqrt(edges / (strength[..., None] + 1))
    return texture.patches(maps, cells, cells=7, spacing=2)


def face_box(frame: Frame, pixels: np.ndarray) -> Box:
    centre = frame.in_picture(np.array(WINDOW.middle))
    return box_around(complex(centre), BOX * WINDOW.eye_distance * abs(frame.step), pixels)
