"""Choosing among the subjects that a face or coat may be. Scores are evidence less the bar: 0 is enough."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from photo_tagger.identity.evidence import Looks
from photo_tagger.identity.exemplars import Gallery

BAR = 6.0  # the evidence at which a subject's exemplars name a stranger
LIKELY = -3.5  # the least score worth a question
UNSURE = -0.5  # the score of what is likely but may not be named unasked
CLEAR_LEAD = 2.0  # over the runner-up
HINT = 2.0  # what a tag with no box adds to the group that it seems to mean
SURE_ODDS = 3.0  # the log odds of being right at a score of 0


class Candidate(NamedTuple):
    score: float
    reason: int | None  # the appearance that speaks for it


class Choice(NamedTuple):
    subject: int
    sure: bool
    confidence: float
    reason: int | None


class Claims(NamedTuple):
    """What the user's decisions say of a group. The mappings give an appearance for each subject."""

    direct: Mapping[int, int]  # named on a face or coat of the group
    indirect: Mapping[int, int]  # named on a back view, which may be in the group by mistake
    hinted: Mapping[int, int | None]
    refused: Collection[int]


class _Match(NamedTuple):
    """How each of some looks matches one subject."""

    scores: np.ndarray
    reasons: list
    recognised: bool  # the group as a whole is sure to be the subject
    refuted: np.ndarray  # it is clearly more like something that the user said is not the subject


def candidates_for(
    looks: Looks | None, whole: Looks | None, gallery: Gallery | None, claims: Claims
) -> list[dict[int, Candidate]]:
    """The likely subjects of each row of `looks`, which are parts of a group that looks like `whole`."""
    count = len(looks) if looks else 1
    anchors = {**claims.hinted, **claims.indirect, **claims.direct}
    matches = {
        subject: _Match(np.full(count, -BAR), [anchor] * count, False, np.zeros(count, bool))
        for subject, anchor in anchors.items()
    }
    if looks and whole and gallery:
        matches |= _matches(looks, whole, gallery, anchors)
    entitled = {*claims.direct, *(s for s, match in matches.items() if match.recognised)} or {
        *claims.indirect
    }
    # The name of a group holds even for its poorest views: lift them until the best of its names is enough.
    lift = -np.max([matches[subject].scores for subject in entitled], axis=0).clip(max=0) if entitled else 0

    found: list[dict[int, Candidate]] = [{} for _ in range(count)]
    for subject, (scores, reasons, _, refuted) in sorted(matches.items()):
        if subject in entitled:
            scores = scores + lift
        elif subject in claims.refused:
            continue
        elif subject in claims.hinted:
            scores = np.maximum(scores + HINT, UNSURE - CLEAR_LEAD)
        scores = np.where(refuted, scores.clip(max=UNSURE), scores)
        for row in np.flatnonzero(scores > LIKELY).tolist():
            found[row][subject] = Candidate(float(scores[row]), reasons[row])
    return found


def _matches(looks: Looks, whole: Looks, gallery: Gallery, claimed: Collection[int]) -> dict[int, _Match]:
    """A look scores half by itself and half by its group, each against the exemplar that suits it best."""
    own, together = looks.evidence(gallery.looks) - BAR, whole.evidence(gallery.looks)[0] - BAR
    near = gallery.subjects[np.maximum(own.max(axis=0), together) > LIKELY]
    matches = {}
    for subject in {*claimed, *near.tolist()}:
        if len(rows := gallery.rows_of(subject)):
            best, group_score = own[:, rows].max(axis=1), together[rows].max()
            against = own[:, gallery.rows_of(subject, refused=True)].max(axis=1, initial=-np.inf)
            matches[subject] = _Match(
                (best + group_score) / 2,
                gallery.appearances[rows[own[:, rows].argmax(axis=1)]].tolist(),
                group_score >= 0,
                against > np.maximum(best + CLEAR_LEAD, 0),
            )
    return matches


def within_reach(looks: Looks, exemplars: Looks) -> np.ndarray:
    """Which of these could make their group a candidate for any of the exemplars, however large the group."""
    trusted = looks.weighing(np.full(len(looks), 1000))
    reached = np.zeros(len(looks), bool)
    for first in range(0, len(exemplars), 128):
        reached |= exemplars[first : first + 128].evidence(trusted).max(axis=0) > BAR + LIKELY
    return reached


def choose(
    candidates: Mapping[int, Candidate], look: Looks | None = None, gallery: Gallery | None = None
) -> Choice | None:
    """The best candidate. It is sure only with enough evidence, and a clear lead or the SVMs on its side."""
    if not candidates:
        return None
    best, *others = sorted(candidates, key=lambda subject: -candidates[subject].score)
    score = candidates[best].score
    close = [other for other in others if score - candidates[other].score < CLEAR_LEAD]
    if score >= 0 and len(close) == 1 and look and gallery and gallery.prefers(look, best, close[0]) == best:
        close = []
    odds = score + SURE_ODDS
    if close:
        odds = min(odds, score - candidates[close[0]].score)
    confidence = round(1 / (1 + math.exp(-odds)), 2)
    return Choice(best, score >= 0 and not close, confidence, candidates[best].reason)
