"""Taking in decisions made elsewhere: in another program, a backup, or an earlier edit of a photo."""

from collections.abc import Sequence

from photo_tagger.catalog.database import Connection, value
from photo_tagger.catalog.editing.clock import now_after
from photo_tagger.catalog.editing.edits import Edit
from photo_tagger.catalog.editing.match_decisions import Decision, appearances_in, best_fit
from photo_tagger.track import SAME_MOMENT

TAGS = ("is", "grouped")  # the verdicts that give a name
_SAME_PLACE = 0.5  # the intersection over union


def adopt(edit: Edit, decision: Decision, present: Sequence[Decision]) -> int | None:
    """Record a decision in place of those `present` that it contradicts, unless one of them outranks it.

    The user's decisions outrank imported ones, and later ones earlier; one without `made` is made now.
    Returns its id, which may be that of one that already says the same, or None if it was outranked.
    """
    if decision.made is None:
        decision = decision._replace(made=now_after(other.made for other in present))
    here = [other for other in present if _is_same_figure(edit.db, decision, other)]
    says = (decision.verdict, decision.subject_id)
    same = next((other for other in here if (other.verdict, other.subject_id) == says), None)
    if same and _rank(same) >= _rank(decision):
        return same.id
    rivals = [other for other in present if contradict(decision, other, other in here)]
    if any(_rank(rival) >= _rank(decision) for rival in rivals):
        return same.id if same else None
    edit.delete("decisions", [rival.id for rival in rivals])
    values = {field: said for field, said in decision._asdict().items() if field != "id"}
    if same and value(edit.db, "SELECT 1 FROM decisions WHERE id = ?", same.id):
        edit.update("decisions", same.id, **values)
        return same.id
    return edit.insert("decisions", **values)


def divide_a_track(one: Decision, other: Decision) -> bool:
    """Whether they give two names at two moments of a video."""
    are_two_names = one.verdict == other.verdict == "is" and one.subject_id != other.subject_id
    return are_two_names and _at_two_moments(one, other)


def _at_two_moments(one: Decision, other: Decision) -> bool:
    return one.time is not None and other.time is not None and abs(one.time - other.time) > SAME_MOMENT


def same_place(one: Decision, other: Decision) -> bool:
    if _at_two_moments(one, other):
        return False
    for ours, theirs in ((one.face, other.face), (one.body, other.body)):
        if ours and theirs:
            return ours.iou(theirs) > _SAME_PLACE
    return not (one.has_box or other.has_box) and one.subject_id == other.subject_id


def contradict(one: Decision, other: Decision, same_figure: bool) -> bool:
    """Whether two decisions about one photo cannot both hold."""
    verdicts = {one.verdict, other.verdict}
    if one.subject_id != other.subject_id:
        return same_figure and "is not" not in verdicts
    if len(verdicts) == 1:
        return False
    denied = any(each.verdict == "is not" and not each.has_box for each in (one, other))
    # A tag that the user picked replaces one that was only part of a group.
    picked = verdicts == {*TAGS} and one.has_box and other.has_box
    return same_figure or denied or picked


def _is_same_figure(db: Connection, one: Decision, other: Decision) -> bool:
    """An imported box counts by whom it lies on, as other programs frame a face their own way.

    So does a box in a video, where people move. But two names at two moments divide a track, and both hold.
    """
    if same_place(one, other):
        return True
    if not (one.imported or other.imported or one.time is not None):
        return False
    if divide_a_track(one, other):
        return False
    detected = [appearance for appearance in appearances_in(db, one.photo_id) if appearance.detected]
    first, second = (best_fit(each.face, each.body, detected, each.time) for each in (one, other))
    return first is not None and first is second


def _rank(decision: Decision) -> tuple[bool, float, bool, bool]:
    """Decisions from format 1 have no time. Among them, taking a name away outranks giving it."""
    verdict = decision.verdict
    return not decision.imported, decision.made or 0, verdict not in TAGS, verdict != "grouped"
