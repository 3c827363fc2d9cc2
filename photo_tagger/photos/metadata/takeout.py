"""The JSON file that Google Takeout puts beside a photo: what it says, and which photo it is about.

Takeout names the JSON `TITLE.supplemental-metadata.json` (once `TITLE.json`), cuts what stands before `.json`
to 46 characters, and only then numbers duplicates: `a(1).jpg` goes with `a.jpg(1).json`. The photo's own name
is cut as well, gains an extension if the title has none, and has `_` for characters that a disk might refuse.
An edited copy, `a-edited.jpg`, shares the original's JSON.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from photo_tagger.paths import folded
from photo_tagger.photos.formats import MEDIA, split_name

_SUFFIX = ".supplemental-metadata"
_SHORTEST_CUT = 42  # bytes; the limit has varied a little over the years
_NUMBERED = re.compile(r"(.*?)(?:\((\d{1,6})\))?", re.DOTALL)
_UNSAFE = re.compile(r"""[&?;:*'"<>|/\\%]""")
_NO_ALBUM = re.compile(r"(?:Ph|F)oto'?s? (?:from|von|de|da|del|uit|fra|från) \d{4}|\d{4}-\d\d-\d\d(?: #\d+)?")
_EDITED = [
    folded(f"-{word}")
    for word in (
        *("edited", "effects", "smile", "mix", "bearbeitet", "modifié", "editado", "editada", "ha editado"),
        *("editat", "modificato", "bewerkt", "edytowane", "redigerad", "redigeret", "redigert", "muokattu"),
        *("upraveno", "upravené", "szerkesztve", "düzenlendi", "изменено", "編集済み", "已修改", "编辑"),
        *("已編輯", "수정됨", "편집됨"),
    )
]


class Takeout(NamedTuple):
    taken: datetime | None  # in UTC: Takeout keeps no time zone
    people: list[str]
    title: str = ""  # the photo's name when it was uploaded
    uploaded: datetime | None = None  # which Google also gives as `taken` if it found no date
    positions: tuple[tuple[float, float], ...] = ()  # Google's, then the file's; zeros if there was none
    description: str = ""
    favourite: bool = False


def parse_takeout(data: bytes) -> Takeout:
    """What the file says. Any other program's JSON says nothing."""
    record, people = _record(data), []
    if isinstance(entries := record.get("people"), list):
        people = [entry.get("name") for entry in entries if isinstance(entry, dict)]
    title, description = (_text(record.get(key)) for key in ("title", "description"))
    taken, uploaded = (_time(record.get(key)) for key in ("photoTakenTime", "creationTime"))
    positions = tuple(filter(None, (_position(record.get(key)) for key in ("geoData", "geoDataExif"))))
    names, favourite = [name for name in people if isinstance(name, str)], record.get("favorited") is True
    return Takeout(taken, names, title, uploaded, positions, description, favourite)


def parse_album(data: bytes) -> str:
    """The title in an album's JSON. It is empty for a folder that Takeout made of a year or a day."""
    record = _record(data)
    match record.get("albumData", record):
        case {"title": str(title), "date": {"timestamp": _}} | {"title": str(title), "access": str()}:
            return "" if _NO_ALBUM.fullmatch(title) else title
    return ""


def _record(data: bytes) -> dict:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(data), dict):
            return record
    return {}


def _text(field: object) -> str:
    return field if isinstance(field, str) else ""


def _position(field: object) -> tuple[float, float] | None:
    match field:
        case {"latitude": latitude, "longitude": longitude}:
            with suppress(TypeError, ValueError, OverflowError):
                return float(latitude), float(longitude)
    return None


def _time(field: object) -> datetime | None:
    match field:
        case {"timestamp": str() | int() | float() as seconds}:
            with suppress(ValueError, OverflowError):
                return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=int(seconds))
    return None


class _Original(NamedTuple):
    """What a photo may have been called before Takeout renamed it."""

    stem: str
    extension: str
    copy: int  # 0 for the first file of that name


class TakeoutNames:
    """Matches the photos of one folder to its JSON files. `title_of` reads the title in one of those."""

    def __init__(self, names: Collection[str], title_of: Callable[[str], str]) -> None:
        self._title_of = title_of
        self._json: dict[str, list[tuple[int, str]]] = defaultdict(list)  # copy numbers and names, by key
        self._media: dict[str, list[str]] = defaultdict(list)  # names, by the key of their stem
        for name in names:
            stem, extension = split_name(name)
            if extension in MEDIA:
                self._media[_key(stem)].append(name)
            elif extension == "json":
                for base, copy in {(stem, 0), _without_number(stem)}:
                    self._json[_key(base)].append((copy, name))

    def candidates(self, name: str) -> list[str]:
        """The JSON files that may be the photo's, judged by their names alone as far as possible."""
        found = [each for original in self._originals(name) for _, each in self._named_after(original)]
        return list(dict.fromkeys(found)) or self._titled(name)

    def json_of(self, name: str) -> str | None:
        """The name of the photo's JSON file."""
        for original in self._originals(name):
            group = self._named_after(original)
            fitting = [(copy, each) for copy, each in group if self._describes(each, original, name)]
            if len(fitting) < len(group):  # different titles were cut to one name, and numbered together
                fitting = list(enumerate(each for _, each in fitting))
            if found := next((each for copy, each in fitting if copy == original.copy), None):
                return found
        return next(iter(self._titled(name)), None)

    def _originals(self, name: str) -> Iterator[_Original]:
        stem, extension = split_name(_key(name))
        plain, copy = _without_number(stem)
        readings = [_Original(stem, extension, 0), _Original(plain, extension, copy)]
        for edited, number in ((stem, 0), (plain, copy)):
            if unedited := _without_edited(edited):
                for base, inner in ((unedited, 0), _without_number(unedited)):
                    others = (split_name(each)[1] for each in self._media.get(base, ()))  # edits are JPEGs
                    readings += [_Original(base, each, number or inner) for each in (extension, *others)]
        yield from dict.fromkeys(readings)

    def _named_after(self, original: _Original) -> list[tuple[int, str]]:
        """The JSON files whose names this title could give, with their copy numbers, in order."""
        found: list[tuple[int, str]] = []
        for title in (f"{original.stem}.{original.extension}", original.stem):
            key = title + _SUFFIX
            while key and (len(key) >= len(title) or _may_be_cut(key)):
                found += self._json.get(key, ())
                key = key[:-1]
        return sorted(dict.fromkeys(found), key=lambda each: each[0])

    def _describes(self, json_name: str, original: _Original, photo: str) -> bool:
        namesakes = [each for each in self._media.get(original.stem, ()) if each != photo]
        if any(_key(each) == _key(photo) and _nearer(json_name, each, photo) for each in namesakes):
            return False  # another photo's name differs only in letter case
        stem, extension = _split_title(self._title_of(json_name))
        if _key(json_name).startswith(f"{original.stem}.{original.extension}"):  # both may have been renamed
            return stem in ("", original.stem) or not self._has_file(stem, extension)
        if stem not in ("", original.stem) and not (
            _may_be_cut(original.stem) and stem.startswith(original.stem)
        ):
            return False
        if extension:
            return extension == original.extension
        return not any(_key(each).startswith(f"{split_name(_key(photo))[0]}.") for each in namesakes)

    def _has_file(self, stem: str, extension: str) -> bool:
        return any(split_name(each)[1] == extension for each in self._media.get(stem, ()))

    def _titled(self, name: str) -> list[str]:
        found = self._strays.get(_key(name), [])
        return found if len(found) == 1 else []

    @cached_property
    def _strays(self) -> dict[str, list[str]]:
        """By title, the JSON files whose names lead to no file here."""
        starts = {stem.partition(".")[0][:20] for stem in self._media}
        names = {name for found in self._json.values() for _, name in found}
        strays = defaultdict(list)
        for name in names:
            start = _key(name).partition(".")[0]
            if not starts & {start[:20], _without_number(start)[0][:20]}:
                strays[_key(self._title_of(name))].append(name)
        return strays


def _key(name: str) -> str:
    return _UNSAFE.sub("_", folded(name))


def _split_title(title: str) -> tuple[str, str]:
    stem, extension = split_name(_key(title))
    return (stem, extension) if extension in MEDIA else (_key(title), "")


def _without_number(stem: str) -> tuple[str, int]:
    found = _NUMBERED.fullmatch(stem) if stem.endswith(")") else None
    return (found[1], int(found[2] or 0)) if found else (stem, 0)


def _without_edited(stem: str) -> str:
    """The original's stem, or the empty string if this is no edited copy's. The suffix may be cut too."""
    base, dash, word = stem.rpartition("-")
    is_edited = dash + word in _EDITED or (
        _may_be_cut(stem) and any(suffix.startswith(dash + word) for suffix in _EDITED)
    )
    return base if is_edited else ""


def _may_be_cut(text: str) -> bool:
    return len(text.encode(errors="replace")) >= _SHORTEST_CUT


def _nearer(json_name: str, one: str, other: str) -> bool:
    """Whether the JSON's name is spelled at least as much like one photo's as like the other's."""
    return sum(map(str.__eq__, json_name, one)) >= sum(map(str.__eq__, json_name, other))
