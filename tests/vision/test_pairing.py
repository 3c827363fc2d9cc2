import pytest
from hypothesis import given
from hypothesis import strategies as st

from photo_tagger.geometry import Box
from photo_tagger.vision.boxes import iou, overlap, suppress
from photo_tagger.vision.pairing import pair

steps = st.integers(0, 20).map(lambda n: n / 40)
boxes = st.lists(
    st.builds(lambda x, y, w, h: Box(x, y, x + w, y + h), steps, steps, steps, steps), max_size=6
)


@given(boxes, boxes)
def test_arrays_of_boxes_agree_with_single_boxes(first, second):
    pairs = [(a, b) for a in first for b in second]
    assert iou(first, second).shape == (len(first), len(second))
    assert iou(first, second).ravel() == pytest.approx([a.iou(b) for a, b in pairs])
    assert overlap(first, second).ravel() == pytest.approx(
        [max(a.share_in(b), b.share_in(a)) for a, b in pairs]
    )


@given(boxes)
def test_a_box_is_suppressed_exactly_when_a_better_one_that_was_kept_overlaps_it(found):
    kept = suppress(found, range(len(found)), 0.31)
    for index, box in enumerate(found):
        assert (index in kept) != any(box.iou(found[better]) > 0.31 for better in kept if better > index)


@given(boxes, boxes)
def test_pairs_are_one_to_one_with_each_face_in_its_figure(faces, figures):
    paired = pair(faces, figures)
    assert len(set(paired.values())) == len(paired)
    assert all(faces[face].share_in(figures[figure]) >= 0.5 for face, figure in paired.items())


def test_a_child_in_arms_and_the_adult_each_get_their_own_figure():
    adult, child = Box(0.3, 0.1, 0.7, 1), Box(0.45, 0.2, 0.68, 0.6)
    adults_face, childs_face = Box(0.4, 0.13, 0.5, 0.25), Box(0.52, 0.22, 0.6, 0.31)
    assert pair([childs_face, adults_face], [adult, child]) == {0: 1, 1: 0}


def test_a_close_portrait_and_someone_lying_down_keep_their_faces():
    assert pair([Box(0.3, 0.36, 0.7, 0.9)], [Box(0.1, 0, 0.9, 1)]) == {0: 0}
    assert pair([Box(0.12, 0.62, 0.22, 0.74)], [Box(0.1, 0.5, 0.9, 0.8)]) == {0: 0}


def test_a_distant_face_over_a_shoulder_is_not_the_near_figures():
    assert pair([Box(0.32, 0.12, 0.34, 0.15)], [Box(0.3, 0.1, 0.7, 1)]) == {}


@pytest.mark.parametrize(
    ("face", "figure", "is_its_own"),
    [
        (Box(0.3, 0.22, 0.35, 0.3), Box(0.3, 0.1, 0.7, 1), False),
        (Box(0.47, 0.22, 0.52, 0.3), Box(0.3, 0.1, 0.7, 1), True),
        (Box(0.3, 0.13, 0.35, 0.21), Box(0.3, 0.1, 0.7, 1), True),
        (Box(0.1, 0.62, 0.17, 0.7), Box(0.1, 0.5, 0.9, 0.8), True),
    ],
    ids=["over a shoulder", "under raised arms", "leaning", "lying down"],
)
def test_a_face_low_at_the_edge_of_an_upright_figure_is_someone_elses(face, figure, is_its_own):
    assert bool(pair([face], [figure])) == is_its_own
