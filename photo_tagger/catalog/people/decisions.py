"""Recording what the user says about subjects and appearances, as undoable edits."""

from collections.abc import Iterable, Sequence
from datetime import date

from photo_tagger.appearance import ANIMAL, PERSON
from photo_tagger.catalog import photos
from photo_tagger.catalog.database import AMONG, Connection, column, json_ids, value
from photo_tagger.catalog.editing import match_decisions, merge_decisions
from photo_tagger.catalog.editing.clock import now, now_after
from photo_tagger.catalog.editing.edits import Edit
from photo_tagger.catalog.editing.match_decisions import (
    DECISIONS,
    Decision,
    StoredAppearance,
    appearances,
    appearances_in,
    decisions_in,
)
from photo_tagger.catalog.people import individuals, subjects
from photo_tagger.catalog.photos import LATEST_TIME
from photo_tagger.errors import UserError
from photo_tagger.geometry import Box
from photo_tagger.track import POSTER_TIME

PhotoBox = tuple[int, Box | None]  # a photo's id and a box in it; None is the whole photo


def about(db: Connection, appearance: StoredAppearance) -> list[Decision]:
    """The decisions attached to it, and those on its very boxes that this edit has yet to attach."""
    sql = f"""{DECISIONS} LEFT JOIN attachments ON decision_id = id
        WHERE photo_id = :photo_id AND coalesce(
            appearance_id = :id,
            (face, body, time) IS (:face, :body, :time) AND coalesce(face, body) IS NOT NULL
        ) ORDER BY id"""
    return list(map(Decision._make, db.execute(sql, appearance._asdict())))


def claim_on(db: Connection, appearance: StoredAppearance) -> Decision | None:
    return next((d for d in reversed(about(db, appearance)) if d.verdict != "is not"), None)


def claim(edit: Edit, appearance: StoredAppearance, verdict: str, subject_id: int | None = None) -> int:
    """Say who an appearance is, or that it is to be ignored, in place of anything to the contrary."""
    refusals = [d for d in about(edit.db, appearance) if d.verdict == "is not"]
    edit.delete("decisions", [d.id for d in refusals if d.subject_id == subject_id])
    if earlier := claim_on(edit.db, appearance):
        decision, imported = earlier.id, earlier.imported and earlier.subject_id == subject_id
        said = {"verdict": verdict, "subject_id": subject_id, "imported": int(imported), "made": now()}
        edit.update("decisions", decision, **said)
        if verdict == "is" and earlier.subject_id and earlier.subject_id != subject_id:
            refuse(edit, appearance, earlier.subject_id)  # so that no backup or copy brings that name back
    else:
        decision = _record(edit, appearance, verdict, subject_id)
    if verdict == "is":
        _unanchor_in(edit, appearance.photo_id, subject_id)
    return decision


def confirm(edit: Edit, appearance_ids: Iterable[int], subject_id: int) -> None:
    """Say that these appearances are the subject, even in photos where the subject was said not to be."""
    for appearance in appearances(edit.db, appearance_ids):
        withdraw_denials(edit, appearance.photo_id, subject_id)
        claim(edit, appearance, "is", subject_id)


def draw(
    edit: Edit,
    photo_id: int,
    subject_id: int,
    kind: str,
    face: Box | None,
    body: Box | None,
    time: float | None = None,
) -> None:
    """Say that the subject is where nobody was detected or, with no box, somewhere in the photo."""
    decision = Decision(photo_id, "is", subject_id, kind, face, body, drawn=True, time=time)
    merge_decisions.adopt(edit, decision, decisions_in(edit.db, photo_id))
    if face or body:
        _unanchor_in(edit, photo_id, subject_id)


def move_box(
    edit: Edit, appearance: StoredAppearance, face: Box | None, body: Box | None, time: float | None = None
) -> int:
    """Confirm an appearance with the user's own boxes, and return its subject, who is new if it had none.

    In a video they hold at `time`, which by default is that of the boxes that it has.
    """
    if time is None or appearance.time is None:
        earlier = claim_on(edit.db, appearance)
        time = earlier.time if earlier and earlier.drawn else appearance.time
    subject_id = appearance.subject_id if appearance.status != "suggested" else None
    fits = match_decisions.fit(face, body, appearance.at(time))
    is_elsewhere = subject_id and appearance.detected and not fits
    subject_id = subject_id or subjects.add(edit, None, appearance.kind != PERSON)
    decision = claim(edit, appearance, "is", subject_id)
    if is_elsewhere:
        refuse(edit, appearance, subject_id)
    edit.update(
        "decisions", decision, face=face and usable(face), body=body and usable(body), drawn=1, time=time
    )
    return subject_id


def withdraw(edit: Edit, appearance: StoredAppearance) -> None:
    if earlier := claim_on(edit.db, appearance):
        edit.delete("decisions", [earlier.id])


def reject(edit: Edit, appearance: StoredAppearance, subject_id: int) -> None:
    """Take a name from an appearance for good, with any tag without a box that it stood for."""
    if appearance.decided and appearance.subject_id == subject_id:
        withdraw(edit, appearance)
        photo_id = appearance.photo_id
        if _delete_boxless(edit, photo_id, subject_id, "is") and not _is_tagged(
            edit.db, photo_id, subject_id
        ):
            deny(edit, photo_id, subject_id)  # so that no backup brings that tag back
    refuse(edit, appearance, subject_id)


def refuse(edit: Edit, appearance: StoredAppearance, subject_id: int) -> None:
    repeated = [
        d.id for d in about(edit.db, appearance) if (d.verdict, d.subject_id) == ("is not", subject_id)
    ]
    edit.delete("decisions", repeated)
    _record(edit, appearance, "is not", subject_id)


def deny(edit: Edit, photo_id: int, subject_id: int) -> None:
    """Say that the subject is nowhere in the photo.

    Each of their boxes becomes a rejection, which holds even if they are later tagged elsewhere in the photo.
    """
    present = [decision for decision in decisions_in(edit.db, photo_id) if decision.subject_id == subject_id]
    denial = Decision(photo_id, "is not", subject_id, PERSON, made=now_after(d.made for d in present))
    for decision in present:
        if not decision.has_box:
            edit.delete("decisions", [decision.id])
        elif decision.verdict != "is not":
            edit.delete("decisions", [decision.id])
            rejection = denial._replace(
                kind=decision.kind, face=decision.face, body=decision.body, time=decision.time
            )
            merge_decisions.adopt(edit, rejection, [])
    merge_decisions.adopt(edit, denial, [])


def withdraw_denials(edit: Edit, photo_id: int, subject_id: int) -> None:
    """Take back any decision that the subject is nowhere in the photo."""
    _delete_boxless(edit, photo_id, subject_id, "is not")


def _unanchor_in(edit: Edit, photo_id: int, subject_id: int | None) -> None:
    """Whoever had the name in this photo only as part of a group gives way to the one the user picked."""
    sql = "SELECT id FROM decisions WHERE photo_id = ? AND +subject_id = ? AND verdict = 'grouped'"
    edit.delete("decisions", column(edit.db, sql, photo_id, subject_id))


def _delete_boxless(edit: Edit, photo_id: int, subject_id: int, verdict: str) -> list[int]:
    sql = """SELECT id FROM decisions
        WHERE photo_id = ? AND +subject_id = ? AND verdict = ? AND coalesce(face, body) IS NULL"""
    edit.delete("decisions", deleted := column(edit.db, sql, photo_id, subject_id, verdict))
    return deleted


def _is_tagged(db: Connection, photo_id: int, subject_id: int) -> bool:
    sql = "SELECT 1 FROM decisions WHERE photo_id = ? AND +subject_id = ? AND verdict != 'is not'"
    return bool(value(db, sql, photo_id, subject_id))


def _record(edit: Edit, appearance: StoredAppearance, verdict: str, subject_id: int | None) -> int:
    anchor = {name: getattr(appearance, name) for name in ("photo_id", "kind", "face", "body", "time")}
    return edit.insert("decisions", verdict=verdict, subject_id=subject_id, made=now(), **anchor)


def unanchor_before(edit: Edit, subject_id: int, day: date) -> None:
    """Withdraw the subject's unchecked tags from the photos taken before a day."""
    sql = f"""SELECT d.id FROM decisions d JOIN photos p ON p.id = photo_id
        WHERE subject_id = ? AND verdict = 'grouped' AND {LATEST_TIME} < ?"""
    edit.delete("decisions", column(edit.db, sql, subject_id, day.isoformat()))


def needs_sample(db: Connection, photo_id: int) -> bool:
    """Whether a subject or a detector would use the library's own copy of the photo."""
    sql = """SELECT 1 FROM detector_decisions WHERE photo_id = ?1 AND verdict = 'sample'
        UNION ALL SELECT 1 FROM decisions WHERE photo_id = ?1 AND verdict = 'is'"""
    return bool(value(db, sql, photo_id))


def drop_unused_samples(edit: Edit, photo_ids: Iterable[int]) -> None:
    copies = column(edit.db, f"SELECT photo_id FROM samples WHERE photo_id {AMONG}", json_ids(photo_ids))
    unused = [photo_id for photo_id in copies if not needs_sample(edit.db, photo_id)]
    edit.delete("samples", unused)
    sql = f"SELECT id FROM photos WHERE id {AMONG} AND directory IS NULL"
    edit.delete("thumbnails", column(edit.db, sql, json_ids(unused)))


# Tagging by a photo and perhaps a box in it, where someone may or may not have been detected.


def tag_boxes(
    edit: Edit,
    name: str,
    photo_boxes: Sequence[PhotoBox],
    *,
    pet: bool,
    missed: bool = False,
    time: float | None = None,
) -> int:
    """Name the appearance at each box, or a new one, and return the subject. `time` is for videos."""
    photo_boxes = [(photo, box and usable(box)) for photo, box in photo_boxes]
    found = [box and _at(edit.db, photo, box, time) for photo, box in photo_boxes]
    if missed:
        found = [there if there and there.status != "confirmed" else None for there in found]
    subject = subjects.find_or_add(edit, name, pet or any(a and a.kind != PERSON for a in found))
    kind = ANIMAL if (row := individuals.subject(edit.db, subject)) and row.pet else PERSON
    for (photo, box), at_box in zip(photo_boxes, found, strict=True):
        withdraw_denials(edit, photo, subject)
        moment = _time_in(edit.db, photo, time) if box else None
        if at_box and at_box.detected and moment is not None:
            _claim_at(edit, at_box, subject, moment)
        elif there := at_box if box else _presumed(edit.db, photo, subject, kind):
            claim(edit, there, "is", subject)
        else:
            face, body = (box, None) if box and _is_a_head(edit.db, photo, box, kind) else (None, box)
            draw(edit, photo, subject, kind, face, body, moment)
    return subject


def _claim_at(edit: Edit, appearance: StoredAppearance, subject_id: int, time: float) -> None:
    """Name someone in a video by their boxes at the moment that the user saw, as the track may be wrong.

    If the user gave it another name at another moment, both hold, and it will be divided.
    """
    then, earlier = appearance.at(time), claim_on(edit.db, appearance)
    name = Decision(then.photo_id, "is", subject_id, then.kind, then.face, then.body, time=time)
    if earlier and merge_decisions.divide_a_track(earlier, name):
        merge_decisions.adopt(edit, name, decisions_in(edit.db, then.photo_id))
        return
    decision = claim(edit, appearance, "is", subject_id)
    if not (earlier and earlier.drawn):
        edit.update("decisions", decision, face=name.face, body=name.body, time=time)


def untag_boxes(edit: Edit, subject: int, photo_boxes: Sequence[PhotoBox], time: float | None = None) -> None:
    for photo, box in photo_boxes:
        if box is None:
            deny(edit, photo, subject)
        elif there := _at(edit.db, photo, box, time):
            reject(edit, there, subject)
        else:
            raise UserError("Nobody is at that box.")


def usable(box: Box) -> Box:
    if not box.clipped().area > 0:
        raise UserError("A box needs some width and height inside the picture.")
    return box.clipped()


def _at(db: Connection, photo_id: int, box: Box, time: float | None) -> StoredAppearance | None:
    return match_decisions.at_box(box, appearances_in(db, photo_id), _time_in(db, photo_id, time))


def _time_in(db: Connection, photo_id: int, time: float | None) -> float | None:
    """The time of a box: None in a photo, and in a video the poster's unless one is given."""
    duration = value(db, "SELECT duration FROM photos WHERE id = ?", photo_id)
    if duration is None:
        return None
    if time is not None and not 0 <= time <= duration + 1:  # a player's clock may run a little longer
        raise UserError(f"The video is only {duration:.1f} seconds long.")
    return min(POSTER_TIME if time is None else time, duration)


def _presumed(db: Connection, photo_id: int, subject: int, kind: str) -> StoredAppearance | None:
    """Whom a tag with no box must mean: the one who has the name already, or the only one in the photo."""
    present = [a for a in appearances_in(db, photo_id) if a.status != "ignored"]
    alike = [a for a in present if (a.kind == PERSON) == (kind == PERSON)]
    match alike:
        case [only] if only.status in ("unnamed", "suggested") and (only.face or kind != PERSON):
            return only
    return next((a for a in present if a.card_id == subject), None)


def _is_a_head(db: Connection, photo_id: int, box: Box, kind: str) -> bool:
    """A box drawn round a person is a head if it is about square, and otherwise a body."""
    photo = photos.get(db, photo_id)
    if not photo or kind != PERSON:
        return False
    return 0.6 < box.height * photo["height"] / (box.width * photo["width"]) < 1.6
