"""Detectors, what the user has said about them, and their finds."""

from collections.abc import Sequence
from typing import NamedTuple

from photo_tagger.catalog.aliases import Aliases
from photo_tagger.catalog.database import Connection, column, value
from photo_tagger.catalog.editing.clock import now_after
from photo_tagger.catalog.editing.edits import Edit
from photo_tagger.catalog.people import subjects
from photo_tagger.catalog.people.decisions import drop_unused_samples
from photo_tagger.geometry import Box
from photo_tagger.names import key_of
from photo_tagger.records.detectors import Find

ALIASES = Aliases("detector")
SAME_THING = 0.5  # the least overlap of two boxes that are about one thing
_FINDS = """SELECT detector_id, name, photo_id, box, score, status
    FROM finds JOIN detectors d ON d.id = detector_id JOIN photos p ON p.id = photo_id"""


class StoredDetector(NamedTuple):
    """A detector. The fields from `basis` on describe its model, and are None until it has been trained."""

    id: int
    name: str
    kind: str
    method: str | None  # if the user forced one
    strictness: float
    description: str | None  # if it starts from that rather than from samples
    basis: str
    answers: str
    informed: int | None
    chosen_method: str
    strategy: str
    auxiliary: str
    reliability: float
    reliable: bool
    locator: str


class DetectorDecision(NamedTuple):
    """A sample, or an answer about a find."""

    id: int
    detector_id: int
    photo_id: int
    box: Box
    verdict: str  # "sample", "yes" or "no"
    made: float  # in seconds since 1970


class FindTally(NamedTuple):
    tagged: int  # photos
    videos: int  # how many of those are videos
    suggested: int  # finds


def everything(db: Connection) -> list[StoredDetector]:
    """In order of name."""
    sql = """SELECT id, name, kind, d.method, strictness, description,
        basis, answers, informed, m.method, strategy, auxiliary, reliability, reliable, locator
        FROM detectors d LEFT JOIN detector_models m ON detector_id = id ORDER BY key"""
    return list(map(StoredDetector._make, db.execute(sql)))


def with_samples(db: Connection) -> list[StoredDetector]:
    """Those that learn from samples, and so search the photos' pixels."""
    return [detector for detector in everything(db) if detector.description is None]


def get(db: Connection, detector_id: int) -> StoredDetector | None:
    return next((detector for detector in everything(db) if detector.id == detector_id), None)


def called(db: Connection, name: str) -> int | None:
    return value(db, "SELECT id FROM detectors WHERE key = ?", key_of(name))


def decisions(db: Connection, detector_id: int) -> list[DetectorDecision]:
    """Oldest first."""
    return _decisions(db, "detector_id = ? ORDER BY id", detector_id)


def decisions_in(db: Connection, detector_id: int, photo_id: int) -> list[DetectorDecision]:
    return _decisions(db, "photo_id = ? AND detector_id = ?", photo_id, detector_id)


def answers_in(db: Connection, photo_id: int) -> list[DetectorDecision]:
    """What the user told any detector about the photo."""
    return _decisions(db, "photo_id = ?", photo_id)


def _decisions(db: Connection, condition: str, *parameters: int) -> list[DetectorDecision]:
    sql = f"SELECT {', '.join(DetectorDecision._fields)} FROM detector_decisions WHERE {condition}"
    return list(map(DetectorDecision._make, db.execute(sql, parameters)))


def finds(db: Connection, detector_id: int, limit: int = -1) -> list[Find]:
    sql = f"{_FINDS} WHERE detector_id = ? AND listed ORDER BY score DESC, photo_id LIMIT ?"
    return [Find(*row) for row in db.execute(sql, (detector_id, limit))]


def finds_in(db: Connection, photo_id: int) -> list[Find]:
    return [Find(*row) for row in db.execute(f"{_FINDS} WHERE photo_id = ? ORDER BY score DESC", (photo_id,))]


def tally(db: Connection, detector_id: int) -> FindTally:
    counts = db.execute(
        """SELECT count(DISTINCT iif(status = 'suggested', NULL, photo_id)),
        count(DISTINCT iif(status = 'suggested' OR duration IS NULL, NULL, photo_id)),
        count(nullif(status = 'suggested', 0))
        FROM finds JOIN photos p ON p.id = photo_id WHERE detector_id = ? AND listed""",
        (detector_id,),
    ).fetchone()
    return FindTally._make(counts)


def add(edit: Edit, name: str, kind: str, description: str | None = None) -> int:
    detector_id = edit.insert("detectors", name=name, key=key_of(name), kind=kind, description=description)
    ALIASES.add(edit, detector_id)
    return detector_id


def rename(edit: Edit, detector_id: int, name: str, made: float | None = None) -> None:
    """The saved searches that name it follow. Without `made`, it is renamed now."""
    old = value(edit.db, "SELECT name FROM detectors WHERE id = ?", detector_id)
    if name != old:
        _note_change(edit, detector_id, made)
        subjects.rename_in_albums(edit, {old: name})
        edit.update("detectors", detector_id, name=name, key=key_of(name))


def delete(edit: Edit, detector_id: int, made: float | None = None) -> None:
    """With its samples and answers. Without `made`, it is deleted now."""
    _note_change(edit, detector_id, made)
    withdraw(edit, decisions(edit.db, detector_id))
    edit.delete("detectors", [detector_id])


def last_changed(db: Connection, detector_id: int) -> float:
    """When the user last renamed it, or gave it a sample or an answer."""
    return max([ALIASES.last_named(db, detector_id), *(each.made for each in decisions(db, detector_id))])


def _note_change(edit: Edit, detector_id: int, made: float | None) -> None:
    ALIASES.note_change(edit, detector_id, made or now_after([last_changed(edit.db, detector_id)]))


def decide(
    edit: Edit, detector_id: int, photo_id: int, box: Box, verdict: str, made: float | None = None
) -> None:
    """Record a sample or an answer, in place of any earlier one about the same thing.

    A yes leaves a sample one. `made` is the time of a decision from elsewhere, such as a backup, which gives
    way to a later one here. Those from format 1 have no time, and among them a no holds.
    """
    others = [d for d in decisions_in(edit.db, detector_id, photo_id) if d.box.iou(box) >= SAME_THING]
    if verdict == "yes" and any(other.verdict == "sample" for other in others):
        return
    made = now_after(other.made for other in others) if made is None else made
    rivals = [other for other in others if (verdict, other.verdict) != ("sample", "yes")]
    if any((rival.made, rival.verdict == "no") >= (made, verdict == "no") for rival in rivals):
        return
    if verdict != "sample":  # `finds` knows an answered hit by its very box
        sql = "SELECT box FROM hits WHERE photo_id = ? AND detector_id = ?"
        hits = [hit for hit in column(edit.db, sql, photo_id, detector_id) if hit.iou(box) >= SAME_THING]
        box = max(hits, key=box.iou, default=box)
    place = {"detector_id": detector_id, "photo_id": photo_id, "box": box}
    edit.insert("detector_decisions", verdict=verdict, made=made, **place)
    withdraw(edit, others)


def withdraw(edit: Edit, withdrawn: Sequence[DetectorDecision]) -> None:
    """Take decisions back, with the copies of the samples that nothing else needs."""
    edit.delete("detector_decisions", [decision.id for decision in withdrawn])
    drop_unused_samples(edit, [decision.photo_id for decision in withdrawn])
