"""Where the body of a face probably is, for a face that no figure claims."""

from photo_tagger.geometry import Box

# A standing adult, in heights of the face (brow to chin).
HAIR, HEIGHT, WIDTH = 0.25, 8.5, 2.7


def body_from_face(face: Box, aspect: float) -> Box:
    """An upright body under the face, cut off by the photo's edges. `aspect` is its width / height."""
    middle, half_width = (face.left + face.right) / 2, WIDTH / 2 * face.height / aspect
    crown = face.top - HAIR * face.height
    return Box(middle - half_width, crown, middle + half_width, crown + HEIGHT * face.height).clipped()
