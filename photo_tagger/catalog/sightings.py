"""What grouping reads and writes: events, descriptors, sightings and groups. Rows here are plain tuples."""

from collections.abc import Iterable, Sequence

from photo_tagger.catalog.database import AMONG, Connection, column, listed, value


def rows(db: Connection, sql: str, *parameters: object) -> list[tuple]:
    """As tuples, which are twice as quick to make as named rows."""
    cursor = db.cursor()
    cursor.row_factory = None
    return cursor.execute(sql, parameters).fetchall()


def timeline(db: Connection) -> list[tuple]:
    """Each photo's id, seconds (None if undated), folder (None for a mere sample) if undated, and event."""
    return rows(
        db,
        """SELECT id, CAST(strftime('%s', taken) AS REAL), iif(taken IS NULL, directory, NULL),
        coalesce(event_id, 0) FROM photos ORDER BY id""",
    )


def lacks_events(db: Connection) -> bool:
    return bool(value(db, "SELECT EXISTS (SELECT 1 FROM photos WHERE event_id IS NULL)"))


def put_events(db: Connection, events_and_photos: Iterable[tuple[int, int]]) -> None:
    db.executemany("UPDATE photos SET event_id = ? WHERE id = ?", events_and_photos)


def appearances_in(db: Connection, photo_ids: Iterable[int]) -> list[tuple]:
    """The id and photo of those with a box, in an order that does not depend on when they were scanned."""
    return rows(
        db,
        f"""SELECT a.id, photo_id FROM appearances a JOIN photos p ON p.id = photo_id
        WHERE photo_id {AMONG} AND coalesce(face, body) IS NOT NULL ORDER BY taken, fingerprint, a.id""",
        listed(photo_ids),
    )


def descriptors(db: Connection, appearance_ids: Iterable[int]) -> list[tuple]:
    """The appearance, its kind, and the maker, quality and vector of each descriptor."""
    sql = f"""SELECT id, kind, maker, quality, vector FROM descriptors JOIN appearances ON id = appearance_id
        WHERE appearance_id {AMONG}"""
    return rows(db, sql, listed(appearance_ids))


def occasions_of(db: Connection, photo_ids: Iterable[int]) -> list[int]:
    """Where these photos' appearances were when last grouped."""
    sql = f"SELECT DISTINCT occasion FROM sighted JOIN sightings ON id = sighting_id WHERE photo_id {AMONG}"
    return column(db, sql, listed(photo_ids))


def on_occasions(db: Connection, occasions: Iterable[int]) -> list[tuple]:
    """Each appearance with its sighting and its group."""
    sql = f"""SELECT appearance_id, id, group_id FROM sightings JOIN sighted ON sighting_id = id
        WHERE occasion {AMONG}"""
    return rows(db, sql, listed(occasions))


def with_looks(db: Connection, maker: str) -> list[tuple]:
    """The id, group, weight and look of every sighting that this maker described."""
    return rows(db, "SELECT id, group_id, weight, look FROM sightings WHERE maker = ?", maker)


def in_groups(db: Connection, group_ids: Iterable[int]) -> list[tuple]:
    """The id, group, maker, weight and look of these groups' sightings."""
    sql = f"SELECT id, group_id, maker, weight, look FROM sightings WHERE group_id {AMONG} ORDER BY group_id, id"
    return rows(db, sql, listed(group_ids))


def sightings_of(db: Connection, appearance_ids: Iterable[int]) -> list[tuple]:
    """Each appearance with its sighting."""
    sql = f"SELECT appearance_id, sighting_id FROM sighted WHERE appearance_id {AMONG}"
    return rows(db, sql, listed(appearance_ids))


def photos_of(db: Connection, sighting_ids: Iterable[int]) -> list[tuple]:
    """A sighting and a photo for each of their appearances."""
    return rows(
        db, f"SELECT sighting_id, photo_id FROM sighted WHERE sighting_id {AMONG}", listed(sighting_ids)
    )


def last_group(db: Connection) -> int:
    return value(db, "SELECT coalesce(max(group_id), 0) FROM sightings")


def replace(
    db: Connection, gone: Iterable[int], sightings: Iterable[tuple], sighted: Iterable[tuple]
) -> None:
    db.execute(f"DELETE FROM sightings WHERE id {AMONG}", (listed(gone),))
    db.executemany("INSERT INTO sightings VALUES (?, ?, ?, ?, ?, ?)", sightings)
    db.executemany("INSERT INTO sighted VALUES (?, ?, ?, ?)", sighted)


def move(db: Connection, groups_and_sightings: Iterable[tuple[int, int]]) -> None:
    db.executemany("UPDATE sightings SET group_id = ? WHERE id = ?", groups_and_sightings)


def publish(db: Connection, group_ids: Sequence[int]) -> None:
    """Tell these groups' appearances their group, or that they are alone, and leave the groups to be named."""
    members = "sightings s JOIN sighted ON sighting_id = s.id"
    db.execute(
        f"""WITH numbers AS MATERIALIZED (
            SELECT value AS id, iif(
                (SELECT 1 FROM {members} WHERE s.group_id = value LIMIT 1 OFFSET 1), value, NULL
            ) AS number
            FROM json_each(?)
        )
        UPDATE appearances SET group_id = number FROM numbers n CROSS JOIN {members}
        WHERE s.group_id = n.id AND appearances.id = appearance_id AND appearances.group_id IS NOT number""",
        (listed(group_ids),),
    )
    db.execute("INSERT OR IGNORE INTO regrouped SELECT value FROM json_each(?)", (listed(group_ids),))


def groups_outliving(db: Connection, group_ids: Iterable[int], gone: Iterable[int]) -> list[int]:
    """Those of the groups that have a sighting besides the ones gone."""
    sql = f"SELECT DISTINCT group_id FROM sightings WHERE group_id {AMONG} AND NOT id {AMONG}"
    return column(db, sql, listed(group_ids), listed(gone))
