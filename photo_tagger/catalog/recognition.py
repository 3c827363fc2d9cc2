"""What naming reads and writes: the changes that await it, the user's word, exemplars and names."""

from collections.abc import Iterable
from typing import NamedTuple

from photo_tagger.catalog.database import AMONG, Connection, column, listed, value
from photo_tagger.catalog.sightings import rows

SIGHTED = "sighted m JOIN sightings s ON s.id = m.sighting_id"
BOXLESS = "coalesce(d.face, d.body) IS NULL"


class Changes(NamedTuple):
    last: int
    targets: set[int]


def changes(db: Connection, what: str) -> Changes:
    found = rows(db, "SELECT id, target_id FROM changes WHERE what = ? ORDER BY id", what)
    return Changes(found[-1][0] if found else 0, {target for _, target in found})


def clear_changes(db: Connection, what: str, last: int) -> None:
    db.execute("DELETE FROM changes WHERE what = ? AND id <= ?", (what, last))


def note_everything(db: Connection) -> None:
    db.execute("INSERT INTO changes (what, target_id) SELECT 'analysis', id FROM photos")
    db.execute("INSERT INTO changes (what, target_id) SELECT 'subject', id FROM subjects")


def subjects_decided_in(db: Connection, photo_ids: Iterable[int]) -> list[int]:
    sql = f"SELECT DISTINCT subject_id FROM decisions WHERE photo_id {AMONG} AND subject_id IS NOT NULL"
    return column(db, sql, listed(photo_ids))


def regrouped(db: Connection) -> list[int]:
    return column(db, "SELECT group_id FROM regrouped")


def clear_regrouped(db: Connection) -> None:
    db.execute("DELETE FROM regrouped")


def groups_in(db: Connection, photo_ids: Iterable[int]) -> list[int]:
    return column(db, f"SELECT DISTINCT group_id FROM {SIGHTED} WHERE photo_id {AMONG}", listed(photo_ids))


def groups_holding(db: Connection, subject_ids: Iterable[int]) -> list[int]:
    """Those with one of these subjects' names, or in a photo with a decision about one."""
    sql = f"""SELECT s.group_id FROM appearances a JOIN {SIGHTED} WHERE m.appearance_id = a.id
        AND subject_id IN (SELECT value FROM json_each(?1))
        UNION SELECT s.group_id FROM decisions d JOIN {SIGHTED} WHERE m.photo_id = d.photo_id
        AND subject_id IN (SELECT value FROM json_each(?1))"""
    return column(db, sql, listed(subject_ids))


def examples(db: Connection, subject_id: int, refused: bool, most: int) -> list[int]:
    """Appearances that the user said are, or are not, the subject. Of too many, a fixed scatter."""
    verdicts = "('is not')" if refused else "('is', 'grouped')"
    sql = f"""SELECT appearance_id FROM decisions d JOIN attachments ON decision_id = d.id
        WHERE subject_id = ? AND verdict IN {verdicts} AND NOT {BOXLESS} ORDER BY d.id * 40503 % 65521 LIMIT ?"""
    return column(db, sql, subject_id, most)


def exemplars(db: Connection) -> list[tuple]:
    return rows(db, "SELECT * FROM exemplars ORDER BY subject_id, rowid")


def replace_exemplars(db: Connection, subject_ids: Iterable[int], new: Iterable[tuple]) -> None:
    db.execute(f"DELETE FROM exemplars WHERE subject_id {AMONG}", (listed(subject_ids),))
    db.executemany("INSERT INTO exemplars VALUES (?, ?, ?, ?, ?, ?)", new)


def refusals(db: Connection) -> list[tuple]:
    """Each appearance and a subject that it is not."""
    sql = f"""SELECT appearance_id, subject_id FROM decisions d JOIN attachments ON decision_id = id
        WHERE verdict = 'is not' AND NOT {BOXLESS}"""
    return rows(db, sql)


def absences(db: Connection) -> list[tuple]:
    """Each photo and a subject that nobody in it is."""
    return rows(db, f"SELECT photo_id, subject_id FROM decisions d WHERE verdict = 'is not' AND {BOXLESS}")


def births(db: Connection) -> dict[int, str]:
    return dict(rows(db, "SELECT id, born FROM subjects WHERE born IS NOT NULL"))


def beside_boxless_tags(db: Connection) -> list[tuple]:
    """The subject and photo of each tag with no box, with each group there that it could mean."""
    return rows(
        db,
        f"""SELECT d.subject_id, d.photo_id, s.group_id FROM decisions d JOIN subjects ON subjects.id = d.subject_id
        JOIN {SIGHTED} JOIN appearances a ON a.id = m.appearance_id
        WHERE verdict = 'is' AND {BOXLESS} AND m.photo_id = d.photo_id AND (a.kind != 'person') = pet
        AND (NOT decided OR a.subject_id = d.subject_id)""",
    )


def members(db: Connection, sighting_ids: Iterable[int]) -> list[tuple]:
    """Each appearance that is not ignored: its sighting; its id, photo, tie, time and the user's subject for
    it; and the name that it has now, as `put_names` takes one."""
    return rows(
        db,
        f"""SELECT sighting_id, a.id, a.photo_id, tie, taken, iif(decided, subject_id, NULL),
            subject_id, status = 'automatic', confidence, reason_id, reason_cue
        FROM sighted JOIN appearances a ON a.id = appearance_id JOIN photos p ON p.id = a.photo_id
        WHERE sighting_id {AMONG} AND status != 'ignored'""",
        listed(sighting_ids),
    )


def names_held_outside(db: Connection, photo_ids: Iterable[int], group_ids: Iterable[int]) -> list[tuple]:
    """Each of these photos with each subject in it, whether by the user's word or from another group."""
    return rows(
        db,
        f"""SELECT a.photo_id, subject_id FROM appearances a WHERE a.photo_id {AMONG} AND subject_id IS NOT NULL
        AND iif(decided, coalesce(face, body) IS NOT NULL, status = 'automatic' AND NOT (
            SELECT s.group_id FROM {SIGHTED} WHERE appearance_id = a.id) {AMONG})""",
        listed(photo_ids),
        listed(group_ids),
    )


def put_names(db: Connection, names: Iterable[tuple]) -> None:
    """From the subject (or None), whether it is sure, the confidence, the reason, the cue and the appearance."""
    db.executemany(
        """UPDATE appearances SET subject_id = ?1, confidence = ?3, reason_id = ?4, reason_cue = ?5,
            status = CASE WHEN ?1 IS NULL THEN 'unnamed' WHEN ?2 THEN 'automatic' ELSE 'suggested' END
        WHERE id = ?6 AND NOT decided""",
        names,
    )


def sighting_looks(db: Connection, appearance_ids: Iterable[int]) -> list[tuple]:
    """The maker, weight and look of the sightings that these are in."""
    sql = f"""SELECT maker, weight, look FROM sightings WHERE maker IS NOT NULL
        AND id IN (SELECT sighting_id FROM sighted WHERE appearance_id {AMONG})"""
    return rows(db, sql, listed(appearance_ids))


def named_on_occasion(db: Connection, appearance_id: int, most: int) -> list[tuple]:
    """The id and subject of named appearances in the same event, the surest first."""
    sql = f"""SELECT a.id, subject_id FROM {SIGHTED} JOIN appearances a ON a.id = appearance_id
        WHERE occasion = (SELECT occasion FROM {SIGHTED} WHERE appearance_id = ?1)
        AND individual > 0 AND a.id != ?1 ORDER BY decided DESC, confidence DESC LIMIT ?2"""
    return rows(db, sql, appearance_id, most)


def ruled_out(db: Connection, appearance_id: int) -> list[int]:
    """The subjects refused for it, elsewhere in its photo, or not yet born."""
    sql = f"""WITH here AS (SELECT p.id, taken FROM photos p JOIN appearances a ON photo_id = p.id WHERE a.id = ?1)
        SELECT subject_id FROM decisions d JOIN here ON photo_id = here.id LEFT JOIN attachments ON decision_id = d.id
        WHERE verdict = 'is not' AND ({BOXLESS} OR appearance_id = ?1)
        UNION SELECT subject_id FROM appearances d JOIN here ON photo_id = here.id
        WHERE individual > 0 AND d.id != ?1 AND NOT {BOXLESS}
        UNION SELECT subjects.id FROM subjects, here WHERE taken < born"""
    return column(db, sql, appearance_id)


def card_of_group(db: Connection, group_id: int) -> int | None:
    """The individual that most of a group's appearances are."""
    sql = f"""SELECT individual FROM {SIGHTED} JOIN appearances a ON a.id = appearance_id
        WHERE s.group_id = ? AND individual IS NOT NULL GROUP BY individual ORDER BY count(*) DESC"""
    return value(db, sql, group_id)
