"""One detection a face."""

from collections.abc import Sequence

from photo_tagger.vision.boxes import overlap, suppress
from photo_tagger.vision.jobs import Face

MOST_OVERLAP = 0.55  # of the smaller box: cheek to cheek is less, and a box within a box is more


def distinct(faces: Sequence[Face]) -> list[Face]:
    """The best of each cluster of overlapping detections, best first. Empty boxes are dropped."""
    faces = [face for face in faces if face.box.area]
    kept = suppress([face.box for face in faces], [face.score for face in faces], MOST_OVERLAP, overlap)
    return [faces[index] for index in kept]
