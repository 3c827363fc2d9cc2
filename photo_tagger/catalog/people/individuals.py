"""Reading who is in the photos: cards, their crops, and the questions worth asking.

A card stands for a subject, or for a group that the user has not touched. Its id is never used again.
"""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from photo_tagger.appearance import PERSON
from photo_tagger.catalog.database import AMONG, Connection, Row, column, json_ids, rows, value
from photo_tagger.catalog.duplicates import copies
from photo_tagger.catalog.photos import LATEST_TIME, capture_time, get
from photo_tagger.catalog.tracks import with_track
from photo_tagger.names import key_of
from photo_tagger.records.people import Card, Company, Crop, Question, Reach, Reason, Tag
from photo_tagger.records.photos import Precision

TAGGED = "status IN ('confirmed', 'automatic')"
_NOT_HIDDEN = "(shown OR NOT (SELECT hidden FROM photos WHERE photos.id = photo_id))"  # of an appearance
UNNAMED = "status IN ('unnamed', 'suggested')"
CROP = f"a.id, a.photo_id, a.status, a.kind = '{PERSON}' AND coalesce(a.drawn_face, a.face) IS NULL"
CROPS_OF_A_REACH = 8


class Subject(NamedTuple):
    name: str | None
    pet: bool
    born: str | None  # an ISO 8601 date
    cover_decision_id: int | None


class CardMember(NamedTuple):
    """An appearance on a card, and what speaks against its being a given subject."""

    id: int
    photo_id: int
    event_id: int | None
    day: int  # such as 20190704; 0 if undated
    shown: bool
    has_box: bool
    confirmed: bool
    before_birth: bool
    rejected: bool
    beside: bool  # the subject is someone else in the same photo


def on_card(card_id: int) -> str:
    """The condition that picks a card's appearances."""
    return f"card_id = {card_id:d}"


def subject(db: Connection, subject_id: int) -> Subject | None:
    found = rows(db, f"SELECT {', '.join(Subject._fields)} FROM subjects WHERE id = ?", subject_id)
    return Subject._make(found[0]) if found else None


def called(db: Connection, name: str) -> int | None:
    return value(db, "SELECT id FROM subjects WHERE key = ?", key_of(name))


def names(db: Connection) -> dict[int, str]:
    """The named subjects, those most recently decided on first."""
    sql = """SELECT id, name FROM subjects s WHERE name IS NOT NULL
        ORDER BY (SELECT max(id) FROM decisions WHERE subject_id = s.id AND verdict = 'is') DESC"""
    return dict(db.execute(sql).fetchall())


def cards(db: Connection, only: int | None = None) -> list[Card]:
    """Every subject's card and that of every group with a photo to show, or `only` the one with this id."""
    which = "card_id > 0" if only is None else on_card(only)
    counted = rows(
        db,
        f"""SELECT card_id, kind != '{PERSON}', count(DISTINCT photo_id), id, count(DISTINCT day),
            avg(prominence), max(clarity)
        FROM appearances INDEXED BY appearances_by_card
        WHERE {which} AND shown = 1 GROUP BY card_id""",
    )
    videos = dict(
        rows(
            db,
            f"""SELECT card_id, count(DISTINCT photo_id) FROM photos p INDEXED BY videos
            CROSS JOIN appearances a ON photo_id = p.id
            WHERE duration IS NOT NULL AND +{which} AND a.shown = 1 GROUP BY +card_id""",
        )
    )
    found = {
        i: Card(i, None, bool(pet), photos, cover, 0, None, days, prominence, True, videos.get(i, 0))
        for i, pet, photos, cover, days, prominence, _ in counted
    }
    subjects = db.execute(
        f"""SELECT id, name, pet, born,
            (SELECT count(*) FROM appearances WHERE subject_id = s.id AND status = 'suggested' AND shown),
            coalesce(
                (SELECT id FROM attachments JOIN appearances ON id = appearance_id
                    WHERE decision_id = s.cover_decision_id AND {_NOT_HIDDEN}),
                (SELECT id FROM (
                    SELECT id, max(clarity) FROM appearances
                    WHERE subject_id = s.id AND status = 'confirmed' AND {_NOT_HIDDEN}
                ) JOIN portraits ON appearance_id = id),
                (SELECT id FROM (
                    SELECT id, max(clarity) FROM appearances
                    WHERE subject_id = s.id AND {TAGGED} AND {_NOT_HIDDEN}
                ))
            )
        FROM subjects s WHERE ?1 IS NULL OR id = ?1""",
        (only,),
    )
    for i, name, pet, born, suggested, cover in subjects:
        found[i] = found.get(i, Card(i, name, pet, 0, cover))._replace(
            name=name,
            pet=bool(pet),
            cover=cover,
            suggested=suggested,
            born=born and date.fromisoformat(born),
            is_group=False,
        )
    return list(found.values())


def any_of_kind(db: Connection, pets: bool) -> bool:
    sql = f"""SELECT 1 FROM subjects WHERE pet = ?
        UNION ALL SELECT 1 FROM appearances WHERE shown = 1 AND kind {"!=" if pets else "="} '{PERSON}' """
    return bool(value(db, sql, pets))


def card(db: Connection, card_id: int) -> Card | None:
    return next(iter(cards(db, card_id)), None)


def crops(db: Connection, card_id: int) -> list[Crop]:
    """A card's appearances, its samples and those suggested for it, the newest first."""
    whose = f"subject_id = {card_id:d}" if subject(db, card_id) else on_card(card_id)
    in_view = "(a.shown OR (a.decided AND photo_id IN (SELECT photo_id FROM samples)))"
    return _crops(db, f"JOIN photos p ON p.id = photo_id WHERE {whose} AND {in_view} ORDER BY taken DESC")


def leftovers(db: Connection, pets: bool) -> list[Crop]:
    """Appearances with neither name nor group, the clearest first."""
    sql = f"WHERE card_id IS NULL AND {UNNAMED} AND shown = 1 AND (kind != '{PERSON}') = ?"
    return _crops(db, f"{sql} ORDER BY clarity DESC", pets)


def hidden(db: Connection, pets: bool) -> list[Crop]:
    sql = f"WHERE subject_id IS NULL AND status = 'ignored' AND shown AND (kind != '{PERSON}') = ?"
    return _crops(db, f"{sql} ORDER BY group_id, id", pets)


def _crops(db: Connection, clauses: str, *parameters: object) -> list[Crop]:
    return list(map(Crop._make, rows(db, f"SELECT {CROP} FROM appearances a {clauses}", *parameters)))


def members(db: Connection, card_id: int) -> list[int]:
    return column(db, f"SELECT id FROM appearances WHERE {on_card(card_id)}")


def card_members(db: Connection, card_id: int, compared_with: int | None = None) -> list[CardMember]:
    """A card's appearances, those in view first and then the clearest, each compared with a subject."""
    return _card_members(db, on_card(card_id), compared_with)


def reached_by_yes(db: Connection, appearance_id: int, subject_id: int) -> list[CardMember]:
    """An appearance, and the unnamed ones in its group that nothing rules out as the subject."""
    group = f"SELECT group_card_id FROM appearances WHERE id = {appearance_id:d} AND {UNNAMED}"
    return [
        each
        for each in _card_members(db, f"a.id = {appearance_id:d} OR card_id = ({group})", subject_id)
        if each.id == appearance_id or not (each.before_birth or each.rejected or each.beside)
    ]


def _card_members(db: Connection, condition: str, subject_id: int | None) -> list[CardMember]:
    sql = f"""SELECT a.id, a.photo_id, event_id, day, a.shown, coalesce(face, body) IS NOT NULL,
            status = 'confirmed',
            coalesce({LATEST_TIME} < (SELECT born FROM subjects WHERE id = ?1), 0),
            a.photo_id IN (
                SELECT photo_id FROM decisions
                WHERE subject_id = ?1 AND verdict = 'is not' AND coalesce(face, body) IS NULL
            ) OR a.id IN (
                SELECT appearance_id FROM decisions JOIN attachments ON decision_id = id
                WHERE subject_id = ?1 AND verdict = 'is not'
            ),
            ?1 IS NOT NULL AND EXISTS (
                SELECT 1 FROM appearances b
                WHERE b.photo_id = a.photo_id AND +b.card_id = ?1 AND coalesce(b.face, b.body) IS NOT NULL
            )
        FROM appearances a JOIN photos p ON p.id = a.photo_id WHERE {condition}
        ORDER BY a.shown DESC, clarity DESC, day, a.photo_id"""
    return list(map(CardMember._make, rows(db, sql, subject_id)))


def tags(db: Connection, appearance_ids: Iterable[int]) -> list[Tag]:
    return _tags(db, f"a.id {AMONG}", json_ids(appearance_ids))


def tags_in(db: Connection, photo_id: int) -> list[Tag]:
    own = _tags(db, "photo_id = ? ORDER BY detected DESC, a.id", photo_id)
    best = copies.best_of(db, photo_id)
    return copies.with_tags_of_best(db, photo_id, own, tags_in(db, best)) if best else own


def _tags(db: Connection, condition: str, parameter: object) -> list[Tag]:
    found = db.execute(
        f"SELECT a.*, name FROM appearances a LEFT JOIN subjects s ON s.id = subject_id WHERE {condition}",
        (parameter,),
    )
    return [with_track(db, _as_tag(row), row["time"]) for row in found.fetchall()]


def _as_tag(row: Row) -> Tag:
    """From a row of appearances with its subject's name. A subject with no name tags nothing."""
    nameless = row["name"] is None and row["status"] != "ignored"
    return Tag(
        row["id"],
        row["photo_id"],
        row["kind"],
        row["drawn_face"] or row["face"],
        row["drawn_body"] or row["body"],
        row["card_id"],
        row["name"],
        "unnamed" if nameless else row["status"],
        row["confidence"],
    )


def reason(db: Connection, appearance_id: int) -> Reason | None:
    """Why recognition named or suggested the appearance, if it did."""
    found = db.execute(
        """SELECT a.reason_cue, b.id, a.photo_id, b.photo_id
        FROM appearances a JOIN appearances b ON b.id = a.reason_id
        WHERE a.id = ? AND a.status IN ('automatic', 'suggested')""",
        (appearance_id,),
    ).fetchone()
    if not found:
        return None
    cue, other_id, *photo_ids = found
    taken = [(photo := get(db, photo_id)) and capture_time(photo) for photo_id in photo_ids]
    times = [time.local for time in taken if time and time.precision >= Precision.DAY]
    apart = (times[0] - times[1]).total_seconds() if len(times) == 2 else None
    return Reason(cue, tags(db, [other_id])[0], apart)


def present_in(db: Connection, photo_ids: Iterable[int]) -> list[Company]:
    """Everyone with a card in these photos, the most frequent first."""
    found = db.execute(
        f"""SELECT card_id, name, count(*) FROM appearances LEFT JOIN subjects s ON s.id = card_id
        WHERE photo_id {AMONG} AND card_id IS NOT NULL GROUP BY card_id ORDER BY count(*) DESC""",
        (json_ids(photo_ids),),
    )
    return list(map(Company._make, found))


def photos_of(db: Connection, card_id: int) -> list[int]:
    return column(db, f"SELECT photo_id FROM appearances WHERE {on_card(card_id)} AND shown = 1")


def suggestions(db: Connection) -> list[Question]:
    """A question for each suggested group or lone appearance, those that reach the most photos first."""
    found = db.execute(
        f"""SELECT {CROP}, s.id, s.name, coalesce(confidence, 0), max(clarity)
        FROM subjects s CROSS JOIN appearances a ON subject_id = s.id AND status = 'suggested' AND shown = 1
        WHERE name IS NOT NULL GROUP BY s.id, group_id, iif(group_id IS NULL, a.id, NULL)"""
    )
    questions = [_question(db, row) for row in found.fetchall()]
    return sorted(questions, key=lambda question: (-question.reach.photos, -question.confidence))


def doubts(db: Connection, appearance_ids: Iterable[int]) -> list[Question]:
    """A question for each of these automatic tags that has a name, the least confident first."""
    found = db.execute(
        f"""SELECT {CROP}, s.id, s.name, confidence FROM appearances a JOIN subjects s ON s.id = subject_id
        WHERE a.id {AMONG} AND name IS NOT NULL ORDER BY confidence""",
        (json_ids(appearance_ids),),
    )
    return [_question(db, row) for row in found.fetchall()]


def _question(db: Connection, row: Row) -> Question:
    crop, (subject_id, name, confidence) = Crop._make(row[:4]), row[4:7]
    reached = [each for each in reached_by_yes(db, crop.id, subject_id) if each.shown]
    others = sorted((each for each in reached if each.id != crop.id), key=lambda each: each.day)
    shown = min(len(others), CROPS_OF_A_REACH)
    spread = [others[n * (len(others) - 1) // max(shown - 1, 1)].id for n in range(shown)]
    days = {each.day for each in reached if each.day}
    photo_ids = {each.photo_id for each in reached}
    reach = Reach(
        len(photo_ids),
        len(days),
        (min(days) // 10_000, max(days) // 10_000) if days else None,
        tuple(_crops(db, f"WHERE id {AMONG} ORDER BY day", json_ids(spread))),
        value(db, f"SELECT count(duration) FROM photos WHERE id {AMONG}", json_ids(photo_ids)),
    )
    return Question(crop, subject_id, name, reach, confidence)
