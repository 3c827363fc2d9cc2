"""Why some of the tags beside a photo could not be read, so that none goes missing in silence."""

import json
from pathlib import Path

from photo_tagger.exchange.picasa import contacts_in, parse_contacts
from photo_tagger.photos.sidecars import MOST_SIDECAR_BYTES, read_sidecar, sidecars_in
from photo_tagger.photos.xmp import parse_xmp

_UNREAD = f"Its tags were not read: it is damaged, locked or larger than {MOST_SIDECAR_BYTES // 10**6} MB."
_NAMELESS = "Some of its faces have no name; copy Picasa's contacts.xml into this folder or one above it."


def sidecar_faults(path: Path) -> dict[str, str | None]:
    """For each of the photo's sidecars, what is wrong with it, or None."""
    sidecars = sidecars_in(path.parent)
    faults = {
        each: _UNREAD if parse_xmp(read_sidecar(each)) is None else None for each in sidecars.xmp(path.name)
    }
    if takeout := sidecars.takeout(path.name):
        faults[takeout] = None if _is_json(read_sidecar(takeout)) else _UNREAD
    if ini := sidecars.picasa_ini:
        books = (parse_contacts(read_sidecar(book)) for book in sidecars.picasa_contacts)
        faults[ini] = _NAMELESS if contacts_in(read_sidecar(ini)).difference(*books) else None
    return {str(sidecar): fault for sidecar, fault in faults.items()}


def _is_json(data: bytes) -> bool:
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return False
    return True
