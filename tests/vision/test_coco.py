import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photo_tagger.appearance import PERSON
from photo_tagger.geometry import Box
from photo_tagger.vision.figures.coco import (
    ANIMALS,
    MOST_ELONGATED,
    Candidates,
    Thresholds,
    figures,
    view_size,
)
from photo_tagger.vision.jobs import Face

LEFT, RIGHT, WHOLE = Box(0.1, 0.1, 0.3, 0.9), Box(0.6, 0.1, 0.8, 0.9), Box(0, 0, 1, 1)


def found(*rows, faces=()):
    """The figures among candidates that are each a box and some classes' probabilities."""
    classes = np.array([[scores.get(kind, 0) for kind in (PERSON, *ANIMALS)] for _, scores in rows])
    seen = Candidates(np.array([box for box, _ in rows], float), classes[:, 0], classes[:, 1:])
    heads = [Face(body.part(0.3, 0.02, 0.7, 0.15), 0.93, np.zeros((5, 2))) for body in faces]
    return figures(seen, heads, Thresholds(sure=0.5, possible=0.25))


@given(st.integers(1, 30_000), st.integers(1, 30_000))
def test_the_view_is_bounded_and_keeps_the_proportions(width, height):
    columns, rows = view_size(np.broadcast_to(0, (height, width, 3)), 360)
    assert 250 < min(columns, rows) <= 360
    assert columns / rows == pytest.approx(
        np.clip(width / height, 1 / MOST_ELONGATED, MOST_ELONGATED), rel=0.01
    )


def test_repeated_boxes_become_one_animal_of_the_likeliest_kind_in_an_album():
    woolly = {"sheep": 0.4, "dog": 0.15}
    (figure,) = found(((0.1, 0.1, 0.5, 0.5), woolly), ((0.1, 0.1, 0.6, 0.5), woolly))
    assert figure.kind == "dog"
    assert figure.box == pytest.approx((0.1, 0.1, 0.55, 0.5))


@pytest.mark.parametrize(("faces", "count"), [((), 2), ((LEFT,), 1), ((LEFT, RIGHT), 2)])
def test_a_doubtful_person_counts_with_a_face_or_where_nobody_has_one(faces, count):
    assert len(found((LEFT, {PERSON: 0.9}), (RIGHT, {PERSON: 0.3}), faces=faces)) == count


def test_a_doubtful_part_of_someone_does_not_count():
    assert len(found((LEFT, {PERSON: 0.9}), (LEFT.part(0, 0, 1, 0.4), {PERSON: 0.3}))) == 1


def test_a_doubtful_animal_counts_only_in_close_up_and_not_on_a_sure_person():
    assert [each.kind for each in found((WHOLE, {"dog": 0.3}), (WHOLE, {PERSON: 0.3}))] == ["dog"]
    assert [each.kind for each in found((WHOLE, {"dog": 0.3}), (WHOLE, {PERSON: 0.9}))] == [PERSON]
    assert found((LEFT, {"dog": 0.3})) == []


def test_a_box_with_no_area_is_nobody():
    assert found(((1, 0, 1, 1), {PERSON: 0.9, "dog": 0.9})) == []


def test_two_boxes_that_the_vote_draws_together_are_one_person():
    short, middle, tall = (Box(0.2, 0.1, 0.5, bottom) for bottom in (0.5, 0.65, 0.8))
    assert len(found((short, {PERSON: 0.9}), (middle, {PERSON: 0.8}), (tall, {PERSON: 0.7}))) == 1
