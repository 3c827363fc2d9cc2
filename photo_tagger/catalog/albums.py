"""Albums, and the photos of those that are picked by hand."""

from collections.abc import Collection, Iterable, Sequence

from photo_tagger.catalog.aliases import Aliases
from photo_tagger.catalog.database import Connection, column, rows, value
from photo_tagger.catalog.editing.clock import now_after
from photo_tagger.catalog.editing.edits import Edit
from photo_tagger.names import digest_of, key_of, numbered
from photo_tagger.query.renaming import with_album_renamed
from photo_tagger.records.albums import Album

ALIASES = Aliases("album")

# A lesser copy of a picture stands for the best one, which is the one that is listed.
_MEMBERS = """SELECT m.id, coalesce(copy_of, p.id) AS photo_id, position, taken FROM album_photos m
    JOIN photos p ON p.id = m.photo_id WHERE album_id = {album_id:d} AND NOT removed"""


def everything(db: Connection) -> list[Album]:
    return _albums(db, "ORDER BY key")


def get(db: Connection, album_id: int) -> Album | None:
    return next(iter(_albums(db, "WHERE id = ?", album_id)), None)


def called(db: Connection, name: str) -> Album | None:
    return next(iter(_albums(db, "WHERE key = ?", key_of(name))), None)


def latest(db: Connection) -> list[Album]:
    """Those that the user added to last come first, and then the newest."""
    last_used = "SELECT max(made) FROM album_photos WHERE album_id = albums.id"
    return _albums(db, f"ORDER BY coalesce(({last_used}), 0) DESC, id DESC")


def holding(db: Connection, photo_id: int) -> list[Album]:
    """The albums that the photo, or a copy of it, was picked for."""
    sql = """WHERE id IN (SELECT album_id FROM album_photos WHERE NOT removed AND photo_id IN (
        SELECT ?1 UNION SELECT id FROM photos WHERE copy_of = ?1)) ORDER BY key"""
    return _albums(db, sql, photo_id)


def _albums(db: Connection, clauses: str, *parameters: object) -> list[Album]:
    return list(map(Album._make, rows(db, f"SELECT id, name, query FROM albums {clauses}", *parameters)))


def condition(album_id: int) -> str:
    """The condition on a row of `photos` that it was picked for this album."""
    return f"id IN (SELECT photo_id FROM ({_MEMBERS.format(album_id=album_id)}))"


def photos_of(db: Connection, album_id: int) -> list[int]:
    """In the album's order, including those that are hidden or have no file at present."""
    return list(dict.fromkeys(photo_id for _, photo_id in _members(db, album_id)))


def _members(db: Connection, album_id: int) -> list[tuple[int, int]]:
    """The id of each row and of its photo, in the album's order."""
    members = _MEMBERS.format(album_id=album_id)
    return rows(db, f"SELECT id, photo_id FROM ({members}) ORDER BY position, taken NULLS LAST, photo_id")


def cover(db: Connection, album_id: int) -> int | None:
    sql = """SELECT coalesce(copy_of, id) FROM album_covers JOIN photos ON id = photo_id WHERE album_id = ?"""
    return value(db, sql, album_id)


def create(edit: Edit, name: str, query: str = "") -> int:
    album_id = edit.insert("albums", name=name, key=key_of(name), query=query)
    ALIASES.add(edit, album_id)
    return album_id


def rename(edit: Edit, album: Album, name: str, made: float | None = None) -> None:
    """The saved searches that refer to it follow."""
    if name != album.name:
        _note_change(edit, album.id, made)
    edit.update("albums", album.id, name=name, key=key_of(name))
    for saved in (each for each in everything(edit.db) if not each.is_picked):
        edit.update("albums", saved.id, query=with_album_renamed(saved.query, album.name, name))


def delete(edit: Edit, album_id: int, made: float | None = None) -> None:
    if get(edit.db, album_id):
        _note_change(edit, album_id, made)
    edit.delete("album_photos", column(edit.db, "SELECT id FROM album_photos WHERE album_id = ?", album_id))
    edit.delete("album_covers", [album_id])
    edit.delete("albums", [album_id])


def set_cover(edit: Edit, album_id: int, photo_id: int) -> None:
    if cover(edit.db, album_id):
        edit.update("album_covers", album_id, photo_id=photo_id)
    else:
        edit.insert("album_covers", album_id=album_id, photo_id=photo_id)


def add(edit: Edit, album_id: int, photo_ids: Iterable[int]) -> int:
    """Put the photos at the end, and return how many were not there already."""
    present = set(photos_of(edit.db, album_id))
    new = [photo_id for photo_id in dict.fromkeys(photo_ids) if photo_id not in present]
    now = _now(edit.db, album_id)
    for position, photo_id in enumerate(new, last_position(edit.db, album_id) + 1):
        put(edit, album_id, photo_id, position, removed=False, made=now)
    return len(new)


def remove(edit: Edit, album_id: int, photo_ids: Collection[int]) -> int:
    """Returns how many of the photos were there."""
    leaving = [(row, photo_id) for row, photo_id in _members(edit.db, album_id) if photo_id in photo_ids]
    now = _now(edit.db, album_id)
    for row, _ in leaving:
        edit.update("album_photos", row, removed=1, made=now)
    return len({photo_id for _, photo_id in leaving})


def last_position(db: Connection, album_id: int) -> int:
    return value(db, "SELECT max(position) FROM album_photos WHERE album_id = ?", album_id) or 0


def _now(db: Connection, album_id: int) -> float:
    return now_after([last_changed(db, album_id)])


def arrange(edit: Edit, album_id: int, order: Sequence[int]) -> None:
    """Put the album's photos in this order or, if it is empty, in that of their dates."""
    positions = {photo_id: position for position, photo_id in enumerate(order, 1)}
    for row, photo_id in _members(edit.db, album_id):
        edit.update("album_photos", row, position=positions.get(photo_id))


def put(edit: Edit, album_id: int, photo_id: int, position: int | None, removed: bool, made: float) -> None:
    """Record that a photo is in an album or was taken out, unless something later says otherwise."""
    sql = "SELECT id, made FROM album_photos WHERE album_id = ? AND photo_id = ?"
    values = {"position": position, "removed": int(removed), "made": made}
    if not (known := edit.db.execute(sql, (album_id, photo_id)).fetchone()):
        edit.insert("album_photos", album_id=album_id, photo_id=photo_id, **values)
    elif made > known["made"]:
        edit.update("album_photos", known["id"], **values)


def carry_over(edit: Edit, old_id: int, new_id: int) -> None:
    """Give a photo the places of one that it replaces."""
    sql = "SELECT album_id, position, removed, made FROM album_photos WHERE photo_id = ?"
    for album_id, *place in rows(edit.db, sql, old_id):
        put(edit, album_id, new_id, *place)
    for album_id in column(edit.db, "SELECT album_id FROM album_covers WHERE photo_id = ?", old_id):
        set_cover(edit, album_id, new_id)


def import_into(edit: Edit, name: str, photo_id: int) -> None:
    """Add a photo to another program's album. What the user has removed, renamed or deleted stays so."""
    if not (album_id := ALIASES.known_as(edit.db, digest_of(name))):
        album_id = find_or_create(edit, name, "", digest_of(name))
    if get(edit.db, album_id):
        put(edit, album_id, photo_id, None, removed=False, made=0)


def find_or_create(edit: Edit, name: str, query: str, alias: str, made: float = 0) -> int:
    """The album of this name and kind, which gains the alias. It is numbered if the name is taken."""
    for title in numbered(name):
        if not (album := called(edit.db, title)) or album.is_picked != bool(query):
            break
    album_id = album.id if album else edit.insert("albums", name=title, key=key_of(title), query=query)
    ALIASES.add(edit, album_id, alias, made)
    return album_id


def last_changed(db: Connection, album_id: int) -> float:
    last = value(db, "SELECT max(made) FROM album_photos WHERE album_id = ?", album_id) or 0
    return max(last, ALIASES.last_named(db, album_id))


def _note_change(edit: Edit, album_id: int, made: float | None) -> None:
    """Before a renaming or a deletion. One without `made` is made now."""
    ALIASES.note_change(edit, album_id, made or _now(edit.db, album_id))
