"""The whole program on real photos. The floors leave room for another processor's rounding."""

from collections import deque

import pytest

from benchmarks.accuracy import measure
from benchmarks.effort import User
from photo_tagger.library import Library


@pytest.mark.parametrize(
    ("trial", "floors"),
    [
        ("street", {"figures": (0.95, 0.95), "pairs": (0.95, 0.98)}),
        ("hidden", {"names": (0.7, 0.96)}),
        ("wedding", {"pairs": (0.93, 0.99)}),
        ("collages", {"names": (0.85, 0.98)}),
        ("sideways", {"names": (0.85, 0.98)}),
        ("street:builtin", {"figures": (0.8, 0.9), "pairs": (0.65, 0.93)}),
        ("profiles:builtin", {"pairs": (0.05, 0.9)}),
    ],
)
def test_recall_and_precision(data, models, trial, floors):
    figures = {counted: (recall, precision) for counted, recall, precision in measure(data, trial)}
    for counted, (least_recall, least_precision) in floors.items():
        assert figures[counted][0] >= least_recall, figures
        assert figures[counted][1] >= least_precision, figures


def test_naming_a_street_takes_no_more_than_an_action_for_each_person(data, models, tmp_path):
    with Library(tmp_path) as library:
        deque(library.scanner.scan([data / "street/album"]))
        user = User(library, data / "street")
        assert user.actions_needed() <= len({label.name for label in user.labels})
