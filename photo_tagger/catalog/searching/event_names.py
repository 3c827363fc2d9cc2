"""What to call an event besides its date: its place, and its folder where that says more."""

import calendar
import os
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain

from photo_tagger.catalog import files, places
from photo_tagger.catalog.database import AMONG, Connection, json_ids, rows, value
from photo_tagger.paths import folded
from photo_tagger.records.photos import Event
from photo_tagger.records.places import Place

SAMPLES = 3  # photos that speak for an event
LONGEST_OCCASION = 60  # days; a folder that spans more is a collection, whose name says nothing of one event

_SEPARATOR = os.fsencode(os.sep)
_WORD = re.compile(r"[^\W\d_]+")
_CAMERA_FOLDER = re.compile(r"\d{3}[0-9A-Z_]{5}")  # as the DCF standard has it, such as 100CANON
_DATE = r"(?:19|20)\d\d(?:[-_. ]?\d\d){0,2}"
_DATE_AT_AN_END = re.compile(rf"^{_DATE}(?!\w)[-_., ]*|^{_DATE}_|[-_., ]+{_DATE}$")
_SAYS_NOTHING = {
    *"""album albums all backup camera copy dcim desktop documents download downloads edited export exports
    folder foto fotos from google icloud image images import imported imports iphone jpeg jpg library masters
    media misc movies my new of originals phone photo photos pics pictures raw roll saved scans screenshots
    sent takeout temp tmp unsorted untitled uploads video videos whatsapp""".split(),  # noqa: SIM905
    *map(folded, (*calendar.month_name, *calendar.month_abbr)),
}


def with_names(db: Connection, events: Sequence[Event]) -> list[Event]:
    """Fill in `names`, judging each dated event by a few photos spread over it.

    A page has thousands of events, so paths stay bytes here, which is several times quicker.
    """
    samples = [_spread(event) for event in events]
    sql = f"SELECT id, place_id, directory FROM photos WHERE id {AMONG}"
    found = {row[0]: row for row in rows(db, sql, json_ids(chain.from_iterable(samples)))}
    known, roots = places.by_id(db), set(map(os.fsencode, files.roots(db)))

    @cache
    def occasion_of(folder: bytes) -> str:
        """The name of the nearest folder that someone named, if that holds one occasion."""
        parent, _, last = folder.rpartition(_SEPARATOR)
        if name := _given_name(last):
            return name if _days_spanned(db, folder) <= LONGEST_OCCASION else ""
        return occasion_of(parent) if parent and folder not in roots else ""

    def names(ids: list[int]) -> tuple[str, ...]:
        place = _place_name([known[place_id] for each in ids if (place_id := found[each][1])])
        return _combined(_majority([occasion_of(found[each][2] or b"") for each in ids]), place)

    return [event._replace(names=names(ids)) for event, ids in zip(events, samples, strict=True)]


def _spread(event: Event) -> list[int]:
    """The photo in the middle of each of a few equal parts."""
    tiles, parts = event.photos, min(len(event.photos), SAMPLES) if event.start else 0
    return [tiles[(2 * n + 1) * len(tiles) // (2 * parts)].id for n in range(parts)]


def _majority(names: Sequence[str | None]) -> str:
    for name in names:
        if name and 2 * names.count(name) > len(names):
            return name
    return ""


def _place_name(found: Sequence[Place]) -> str:
    """The town of most of them, or else their region or country."""
    return next(filter(None, map(_majority, zip(*found, strict=True))), "")


@lru_cache(10_000)
def _given_name(folder_name: bytes) -> str:
    """Without its date; empty if it is a name such as cameras and programs give."""
    name = _DATE_AT_AN_END.sub("", folder_name.decode(errors="replace"))
    says_nothing = _CAMERA_FOLDER.fullmatch(name) or _words(name) <= _SAYS_NOTHING
    return "" if says_nothing else " ".join(name.replace("_", " ").split())


def _days_spanned(db: Connection, folder: bytes) -> float:
    sql = f"SELECT julianday(max(taken)) - julianday(min(taken)) FROM files WHERE {files.UNDER}"
    return value(db, sql, *files.span(files.as_path(folder))) or 0


def _combined(occasion: str, place: str) -> tuple[str, ...]:
    """Either is left out if the other says all that it does."""
    if not occasion or _words(occasion) - _SAYS_NOTHING <= _words(place):
        return (place,) if place else ()
    return (occasion,) if _words(place) <= _words(occasion) else (occasion, place)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(folded(text)))
