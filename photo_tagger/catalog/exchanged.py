"""The names that photos' files are known to hold."""

from collections.abc import Iterable

from photo_tagger.catalog.database import Connection, value


def in_photo(db: Connection, photo_id: int) -> dict[str, int | None]:
    """Each name's digest, and the decision that importing it made."""
    rows = db.execute("SELECT digest, decision_id FROM exchanged WHERE photo_id = ?", (photo_id,))
    return {row["digest"]: row["decision_id"] for row in rows}


def record(db: Connection, photo_id: int, names: Iterable[tuple[str, int | None]]) -> None:
    db.executemany(
        """INSERT INTO exchanged (photo_id, digest, decision_id) VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET decision_id = coalesce(excluded.decision_id, decision_id)""",
        [(photo_id, digest, decision_id) for digest, decision_id in names],
    )


def subject_imported_as(db: Connection, digest: str) -> int | None:
    """Whom this name meant in other photos, though the user has since renamed or merged them."""
    sql = """SELECT subject_id FROM exchanged JOIN decisions d ON d.id = decision_id
        WHERE digest = ? AND imported AND verdict = 'is'"""
    return value(db, sql, digest)
