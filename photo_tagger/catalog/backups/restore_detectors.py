"""Detectors in backups, matched by their aliases or else by name. The later renaming or deletion holds."""

from photo_tagger.catalog import detectors
from photo_tagger.catalog.backup_lists import Tables
from photo_tagger.catalog.detectors import ALIASES
from photo_tagger.catalog.editing.edits import Edit, Values
from photo_tagger.catalog.people import individuals, subjects
from photo_tagger.names import checked, key_of


def restore(edit: Edit, tables: Tables) -> dict[int, int | None]:
    """Returns each one's id here, or None if it has been deleted, by its id in the backup."""
    db, backed_up = edit.db, {checked(row["name"]): row for row in tables["detectors"]}
    aliases, deleted = ALIASES.read_backup(edit, tables.get("detector_aliases", []), backed_up)
    for detector_id, made in deleted.items():
        if detectors.get(db, detector_id) and made > detectors.last_changed(db, detector_id):
            detectors.delete(edit, detector_id, made)

    ids: dict[int, int | None] = {}
    for name, row in backed_up.items():
        known = [each for alias in aliases[name] if (each := ALIASES.known_as(db, alias))]
        if here := next((each for each in known if detectors.get(db, each)), None):
            made, free = max(aliases[name].values()), _beside_subjects(edit, name, row)
            if made > ALIASES.last_named(db, here) and not detectors.called(db, free):
                detectors.rename(edit, here, free, made)
        if known:
            ids[row["id"]] = here
    for name, row in backed_up.items():  # the new ones last, as a renaming may have freed a name
        if row["id"] not in ids:
            ids[row["id"]] = _find_or_add(edit, _beside_subjects(edit, name, row), row)
        if here := ids[row["id"]]:
            for alias, made in aliases[name].items():
                ALIASES.add(edit, here, alias, made)
    return ids


def _beside_subjects(edit: Edit, name: str, row: Values) -> str:
    """A person or a pet keeps a name that a detector has too."""
    return subjects.with_suffix(name, row["kind"]) if individuals.called(edit.db, name) else name


def _find_or_add(edit: Edit, name: str, row: Values) -> int:
    choices = {field: row[field] for field in ("kind", "method", "strictness")}
    choices["description"] = str(row.get("description") or "") or None
    return detectors.called(edit.db, name) or edit.insert("detectors", name=name, key=key_of(name), **choices)
