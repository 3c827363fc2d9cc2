"""Albums in backups, matched by their aliases or else by name. The later renaming or deletion holds."""

from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter

from photo_tagger.catalog import albums
from photo_tagger.catalog.albums import ALIASES
from photo_tagger.catalog.backup_lists import BackupList, Restoring, Tables
from photo_tagger.catalog.editing.edits import Edit, Values
from photo_tagger.catalog.people import subjects
from photo_tagger.names import checked
from photo_tagger.query.renaming import with_album_renamed


def restore(edit: Edit, tables: Tables, names: Mapping[str, str | None]) -> dict[str, int]:
    """Returns the id here of each album that remains, by its name in the backup.

    `names` holds what the backup's subjects and detectors are called here.
    """
    db = edit.db
    backed_up = {checked(row["name"]): row for row in tables["albums"]}
    aliases, deleted = ALIASES.read_backup(edit, tables.get("album_aliases", []), backed_up)
    for album_id, made in deleted.items():
        if made > albums.last_changed(db, album_id):
            albums.delete(edit, album_id, made)

    ids, new = {}, {}
    for name, row in backed_up.items():
        own = aliases[name]
        if not (said := subjects.album_with_names(db, name, str(row["query"]), names)):
            continue
        if not (known := [each for alias in own if (each := ALIASES.known_as(db, alias))]):
            new[name] = said
        elif album := next(filter(None, (albums.get(db, each) for each in known)), None):
            ids[name], made = album.id, max(own.values())
            if made > ALIASES.last_named(db, album.id) and not albums.called(db, said["name"]):
                albums.rename(edit, album, said["name"], made)

    renamed = {name: album.name for name, album_id in ids.items() if (album := albums.get(db, album_id))}
    for name, said in new.items():  # last, as a renaming may have freed the name
        query = said["query"]
        for old in (old for old in renamed if query and renamed[old] != old):
            query = with_album_renamed(query, old, renamed[old])
        alias, made = max(aliases[name].items(), key=itemgetter(1))
        ids[name] = albums.find_or_create(edit, said["name"], query, alias, made)
    for name, album_id in ids.items():
        for alias, made in aliases[name].items():
            ALIASES.add(edit, album_id, alias, made)
    return ids


def _restore_photos(restoring: Restoring, picked: list[Values]) -> None:
    """An album that is here already keeps its order, and gets the backup's other photos after its own."""
    edit = restoring.edit
    for name, members in groupby(picked, itemgetter("album")):
        if album_id := restoring.album_ids.get(name):
            last = albums.last_position(edit.db, album_id)
            for row in members:
                position = row["position"] and last + int(row["position"])
                albums.put(
                    edit, album_id, row["photo_id"], position, bool(row["removed"]), float(row["made"])
                )


def _restore_covers(restoring: Restoring, covers: list[Values]) -> None:
    edit = restoring.edit
    for row in covers:
        if (album_id := restoring.album_ids.get(row["album"])) and not albums.cover(edit.db, album_id):
            albums.set_cover(edit, album_id, row["photo_id"])


def _with_album_name(table: str) -> str:
    return f"(SELECT t.*, name AS album FROM {table} t JOIN albums a ON a.id = album_id ORDER BY album_id)"


BACKUP_LISTS = [
    BackupList(
        "album_photos",
        "album, photo_id, position, removed, made",
        _with_album_name("album_photos"),
        _restore_photos,
    ),
    BackupList("album_covers", "album, photo_id", _with_album_name("album_covers"), _restore_covers),
]
