"""What the exports read."""

from collections.abc import Iterator

from photo_tagger.catalog.database import Connection, Row, column


def paths(db: Connection) -> Iterator[Row]:
    """Every file that is not missing, with its photo."""
    return db.execute(
        """SELECT path, id, fingerprint, width, height, coalesce(f.taken, p.taken) AS taken
        FROM files f JOIN photos p ON id = photo_id WHERE NOT missing ORDER BY path"""
    )


def finds_in(db: Connection, photo_id: int) -> list[Row]:
    return db.execute(
        """SELECT name, box, score, status FROM finds JOIN detectors d ON d.id = detector_id
        WHERE photo_id = ? ORDER BY score DESC""",
        (photo_id,),
    ).fetchall()


def named_photos(db: Connection) -> list[int]:
    """The photos that have names, or whose files may hold some."""
    return column(
        db,
        """SELECT id FROM photos WHERE shown AND id IN (
            SELECT photo_id FROM appearances WHERE subject_id NOT NULL UNION SELECT photo_id FROM exchanged
        )""",
    )


def confirmed_names(db: Connection, photo_id: int) -> list[str]:
    """By the decisions, which are there even while the photo waits to be analysed."""
    sql = """SELECT name FROM decisions JOIN subjects s ON s.id = subject_id
        WHERE photo_id = ? AND +verdict = 'is' AND name NOT NULL"""
    return column(db, sql, photo_id)
