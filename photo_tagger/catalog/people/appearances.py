"""Storing what analysis finds in a photo: its appearances, with their portraits and embeddings."""

import struct
from collections.abc import Iterable, Sequence

from photo_tagger.appearance import Appearance, Detection, Embedding
from photo_tagger.catalog import tracks, videos
from photo_tagger.catalog.database import Connection, Row, column, rows, value
from photo_tagger.catalog.duplicates import likenesses
from photo_tagger.catalog.editing import match_decisions
from photo_tagger.catalog.editing.match_decisions import StoredAppearance

_LANDMARKS = struct.Struct("<10f")
_FULL_SIZE_FACE = 144  # pixels; a larger face makes no better a cover
_EMBEDDING = "appearance_id, cue, model, quality, vector"


def detection(db: Connection, photo_id: int) -> Detection:
    """What was last detected in the photo."""
    upright = value(db, "SELECT upright FROM photos WHERE id = ?", photo_id)
    return Detection([_as_appearance(row) for row in _boxed(db, photo_id, detected=True)], upright)


def undetected(db: Connection, photo_id: int) -> list[Appearance]:
    """The boxes that were drawn or imported where nobody was detected."""
    return [_as_appearance(row) for row in _boxed(db, photo_id, detected=False)]


def put_detection(db: Connection, photo_id: int, found: Detection) -> None:
    """Replace the photo's detected appearances, and match its decisions to the new ones.

    One that is found again keeps its id, name and embeddings until later stages replace them.
    """
    earlier = [each for each in match_decisions.appearances_in(db, photo_id) if each.detected]
    ids = _same_as_before(found.appearances, earlier)
    lost = {each.id for each in earlier} - set(ids.values())
    db.executemany("DELETE FROM appearances WHERE id = ?", [(i,) for i in lost])
    for index, one in enumerate(found.appearances):
        landmarks = one.landmarks and _LANDMARKS.pack(*one.landmarks)
        stored = db.execute(
            """INSERT INTO appearances
                (id, photo_id, kind, face, body, landmarks, face_score, time, detected, shown)
            SELECT ?, id, ?, ?, ?, ?, ?, ?, 1, listed FROM photos WHERE id = ?
            ON CONFLICT DO UPDATE SET kind = excluded.kind, face = excluded.face, body = excluded.body,
                landmarks = excluded.landmarks, face_score = excluded.face_score, time = excluded.time""",
            (ids.get(index), one.kind, one.face, one.body, landmarks, one.face_score, one.time, photo_id),
        )
        if one.track and (appearance_id := ids.get(index) or stored.lastrowid):
            tracks.put(db, photo_id, appearance_id, one.track)
    db.execute("UPDATE photos SET upright = ?1 WHERE id = ?2 AND upright != ?1", (found.upright, photo_id))
    if found.frames:
        videos.put_frames(db, photo_id, found.frames)
    match_decisions.settle(db, photo_id, just_analysed=True)
    match_decisions.queue_for_recognition(db, "analysis", [photo_id])


def put_portraits(db: Connection, photo_id: int, portraits: Iterable[tuple[Appearance, bytes]]) -> None:
    for appearance, jpeg in portraits:
        if appearance_id := _id_of(db, photo_id, appearance):
            db.execute("INSERT OR REPLACE INTO portraits VALUES (?, ?)", (appearance_id, jpeg))
    _rate_as_covers(db, photo_id)


def put_embeddings(
    db: Connection, photo_id: int, embeddings: Iterable[tuple[Appearance, Embedding | None]], cue: str
) -> None:
    """Store the "face" or "body" embedding of each of these appearances that is still there.

    One from another model than the appearance has now is held back until `switch_to_pending_embeddings`.
    """
    changed = False
    for appearance, embedding in embeddings:
        if not (appearance_id := _id_of(db, photo_id, appearance)):
            continue
        key, where = (appearance_id, cue), "WHERE appearance_id = ? AND cue = ?"
        db.execute(f"DELETE FROM standby_embeddings {where} AND pending", key)
        if embedding is None:
            changed |= db.execute(f"DELETE FROM embeddings {where}", key).rowcount > 0
            continue
        row = (*key, embedding.model, float(embedding.quality), embedding.vector.astype("<f2").tobytes())
        if value(db, f"SELECT model FROM embeddings {where}", *key) in (None, embedding.model):
            db.execute("INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?, ?, ?)", row)
            changed = True
        else:
            db.execute("INSERT OR REPLACE INTO standby_embeddings VALUES (?, ?, ?, ?, ?, 1)", row)
    if changed:
        _rate_as_covers(db, photo_id)
        match_decisions.queue_for_recognition(db, "analysis", [photo_id])


def switch_to_pending_embeddings(db: Connection) -> None:
    """Have recognition use a new model's embeddings, for all photos at once.

    The old ones are kept while any appearance still has only the old model, such as one on an unplugged
    drive, so that it can still be compared with those that the user named.
    """
    pending = "FROM standby_embeddings WHERE pending"
    photo_ids = column(
        db, f"SELECT DISTINCT photo_id FROM appearances WHERE id IN (SELECT appearance_id {pending})"
    )
    if not photo_ids:
        return
    for photo_id in photo_ids:
        own = "appearance_id IN (SELECT id FROM appearances WHERE photo_id = ?)"
        for new in rows(db, f"SELECT {_EMBEDDING} {pending} AND {own}", photo_id):
            db.execute(
                f"""INSERT OR REPLACE INTO standby_embeddings
                SELECT {_EMBEDDING}, 0 FROM embeddings WHERE appearance_id = ? AND cue = ?""",
                new[:2],
            )
            db.execute("INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?, ?, ?)", new)
        _rate_as_covers(db, photo_id)
    db.execute("DELETE FROM standby_embeddings WHERE model NOT IN (SELECT DISTINCT model FROM embeddings)")
    match_decisions.queue_for_recognition(db, "analysis", photo_ids)


def has_animals(db: Connection) -> bool:
    """Whether any animal has been detected or drawn."""
    return bool(value(db, "SELECT EXISTS (SELECT 1 FROM appearances WHERE kind != 'person')"))


def sideways_photos(db: Connection) -> dict[int, int]:
    """The photos whose faces are not upright, each with the EXIF orientation that would put that right."""
    return dict(rows(db, "SELECT id, upright FROM photos WHERE upright != 1 AND listed AND id NOT IN turned"))


def awaits_recognition(db: Connection) -> bool:
    return bool(value(db, "SELECT EXISTS (SELECT 1 FROM changes)")) or likenesses.are_due(db)


def portrait(db: Connection, appearance_id: int) -> bytes | None:
    """The appearance's crop or, if it has none, its photo's thumbnail."""
    crop = "SELECT jpeg FROM portraits WHERE appearance_id = ?"
    whole = "SELECT jpeg FROM thumbnails JOIN appearances USING (photo_id) WHERE id = ?"
    return value(db, crop, appearance_id) or value(db, whole, appearance_id)


def _boxed(db: Connection, photo_id: int, detected: bool) -> list[Row]:
    sql = """SELECT * FROM appearances
        WHERE photo_id = ? AND detected = ? AND coalesce(face, body) IS NOT NULL ORDER BY id"""
    return db.execute(sql, (photo_id, detected)).fetchall()


def _as_appearance(row: Row) -> Appearance:
    landmarks = row["landmarks"] and _LANDMARKS.unpack(row["landmarks"])
    return Appearance(
        row["kind"],
        row["face"],
        row["body"],
        landmarks=landmarks,
        face_score=row["face_score"] or 0,
        time=row["time"],
    )


def _id_of(db: Connection, photo_id: int, appearance: Appearance) -> int | None:
    """Workers know an appearance by its boxes, as a new one has no id yet."""
    sql = "SELECT id FROM appearances WHERE photo_id = ? AND (kind, face, body, time) IS (?, ?, ?, ?)"
    return value(db, sql, photo_id, appearance.kind, appearance.face, appearance.body, appearance.time)


def _same_as_before(found: Sequence[Appearance], earlier: Sequence[StoredAppearance]) -> dict[int, int]:
    """The id of the earlier appearance that each new one overlaps most, by the index of the new one."""
    overlaps = [
        (match_decisions.fit(one.face, one.body, old.at(one.time)), index, old.id)
        for index, one in enumerate(found)
        for old in earlier
        if (one.kind == "person") == (old.kind == "person")
    ]
    ids: dict[int, int] = {}
    for overlap, index, appearance_id in sorted(overlaps, reverse=True):
        if overlap and index not in ids and appearance_id not in ids.values():
            ids[index] = appearance_id
    return ids


def _rate_as_covers(db: Connection, photo_id: int) -> None:
    """Any face makes a better cover than any body. After that, the clear, large and uncrowded ones do."""
    quality = "(SELECT quality FROM embeddings WHERE appearance_id = a.id AND cue = '{}')".format
    everyone = db.execute(
        f"""SELECT a.id, face, body, time, height,
            {quality("face")} AS face_quality, {quality("body")} AS body_quality
        FROM appearances a JOIN photos p ON p.id = photo_id
        WHERE photo_id = ? AND coalesce(face, body) IS NOT NULL""",
        (photo_id,),
    ).fetchall()
    for row in everyone:
        others = [other for other in everyone if other is not row and other["time"] == row["time"]]
        if row["face"] and row["face_quality"] is not None:
            portrait = row["face"].part(-0.3, -0.3, 1.3, 1.3)
            crowding = 3 * sum(portrait.share_in(other["face"]) for other in others if other["face"])
            size = min(row["face"].height * row["height"] / _FULL_SIZE_FACE, 1)
            clarity = 1 + row["face_quality"] * max(1 - crowding, 0) + 0.3 * size
        else:
            box = row["body"] or row["face"]
            crowding = max((box.share_in(other["body"]) for other in others if other["body"]), default=0)
            clarity = 0.9 * (row["body_quality"] or 0) * (1 - crowding) + 0.1 * box.height
        db.execute("UPDATE appearances SET clarity = ? WHERE id = ?", (clarity, row["id"]))
