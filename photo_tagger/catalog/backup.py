"""Reading the precious tables out as plain rows."""

import os
from collections.abc import Iterator
from typing import Any

from photo_tagger.catalog.database import Connection, column

Tables = dict[str, list[dict[str, Any]]]

_QUERIES = {
    "photos": """SELECT id, fingerprint, width, height, orientation, taken,
        id IN (SELECT photo_id FROM samples) AS sample, id IN turned AS turned FROM photos
        WHERE id IN (
            SELECT photo_id FROM decisions UNION SELECT photo_id FROM samples
            UNION SELECT photo_id FROM exchanged UNION SELECT photo_id FROM turned
            UNION SELECT photo_id FROM detector_decisions
        )""",
    "subjects": "SELECT id, name, pet, born, cover_decision_id FROM subjects",
    "decisions": "SELECT * FROM decisions",
    "exchanged": "SELECT photo_id, digest, decision_id FROM exchanged",
    "detectors": "SELECT id, name, kind, method, strictness FROM detectors",
    "detector_decisions": "SELECT detector_id, photo_id, box, verdict FROM detector_decisions",
    "albums": "SELECT name, query FROM albums",
}


def tables(db: Connection) -> Tables:
    found = {name: [dict(row) for row in db.execute(sql)] for name, sql in _QUERIES.items()}
    found["folders"] = [{"path": os.fsdecode(path)} for path in column(db, "SELECT path FROM folders")]
    found["settings"] = [dict(row) for row in db.execute("SELECT * FROM settings WHERE name = 'engine'")]
    return found


def samples(db: Connection) -> Iterator[tuple[str, bytes]]:
    return db.execute("SELECT fingerprint, jpeg FROM samples JOIN photos ON id = photo_id")


def is_sound(db: Connection) -> bool:
    return column(db, "PRAGMA quick_check(1)") == ["ok"]
