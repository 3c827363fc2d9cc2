"""The files that describe a photo: XMP sidecars, Google Takeout's JSON, and Picasa's ini and contacts."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from unicodedata import normalize

from platformdirs import user_data_path

from photo_tagger.paths import exists, folded, is_placeholder
from photo_tagger.photos import xmp
from photo_tagger.photos.formats import HEIF, PICTURES, RAW, READABLE, split_name
from photo_tagger.photos.metadata.takeout import TakeoutNames, parse_takeout

MOST_SIDECAR_BYTES = 32_000_000
SIDECARS = frozenset({"xmp", "json", "xml"})
PICASA_INIS = (".picasa.ini", "picasa.ini", "Picasa.ini")
PICASA_CONTACTS = ("contacts.xml", "contacts/contacts.xml")

# How the name of a Takeout album's JSON starts, in the user's language.
_TAKEOUT_ALBUM = tuple(
    map(folded, ("meta", "méta", "мета", "メタデータ", "元数据", "中繼資料", "메타데이터"))
)
_COARSEST_CLOCK = 2  # seconds, on FAT disks
_LARGE_FOLDER = 200  # files
_REUSE_SECONDS_PER_FILE = 1e-4  # some twenty times what it costs to list a file


class Sidecars:
    """What lies beside the photos of one folder.

    A sidecar belongs to one file. Names match in any letter case, unless another file matches more exactly.
    """

    def __init__(self, folder: Path, names: Collection[str]) -> None:
        self.folder = folder
        self.may_have_changed = False  # since the names were listed
        self._names = names
        self._xmp: dict[str, list[str]] = defaultdict(list)  # by folded stem
        self._ini: list[str] = []
        self._has_json = False
        self._album_json: list[str] = []
        for name in [name for name in names if name.lower().endswith((".xmp", ".json", ".ini"))]:
            stem, extension = split_name(name)
            if extension == "xmp":
                self._xmp[folded(stem)].append(name)
            elif extension == "json":
                self._has_json = True
                if "." not in stem and folded(stem).startswith(_TAKEOUT_ALBUM):
                    self._album_json = sorted([*self._album_json, name])
            elif extension == "ini" and name.lower() in PICASA_INIS:
                self._ini = sorted([*self._ini, name])

    @cached_property
    def _media(self) -> dict[str, list[str]]:
        """The pictures and videos, by folded stem."""
        media = defaultdict(list)
        for name in self._names:
            stem, extension = split_name(name)
            if extension in READABLE:
                media[folded(stem)].append(name)
        return media

    def xmp(self, name: str) -> list[Path]:
        """The file's `photo.jpg.xmp`, then its `photo.xmp`: those that exist and are its own."""
        if not (self._xmp or self.may_have_changed):
            return []
        own = [each for each in self._xmp_called(name) if self.means(each[:-4], name)]
        own += [each for each in self._xmp_called(split_name(name)[0]) if self._owner(each, name) == name]
        return [self.folder / each for each in own]

    def own_xmp(self, name: str) -> Path | None:
        """The sidecar that counts first."""
        return next(iter(self.xmp(name)), None)

    def adobe_xmp(self, name: str) -> Path | None:
        """The file's `photo.xmp`, whether or not it exists; None if that would be another file's."""
        stem = split_name(name)[0]
        existing = self._xmp_called(stem)
        sidecar = next((each for each in existing if self._owner(each, name) == name), f"{stem}.xmp")
        return self.folder / sidecar if self._owner(sidecar, name) == name else None

    def ambiguous_xmp(self, name: str) -> list[Path]:
        """Any `photo.xmp` that is not read because it could as well be another file's."""
        found = self._xmp_called(split_name(name)[0])
        return [self.folder / each for each in found if self._owner(each, name) is None]

    def means(self, spelling: str, name: str) -> bool:
        """Whether a name, as a sidecar spells it, means this file rather than any other."""
        matches = [each for each in self.namesakes(name) if folded(each) == folded(spelling)]
        matches = _preferring(
            matches, (_same(split_name(each)[0], split_name(spelling)[0]) for each in matches)
        )
        return _preferring(matches, (_same(each, spelling) for each in matches)) == [name]

    def namesakes(self, name: str) -> list[str]:
        """The pictures and videos with this file's stem in any letter case, itself among them."""
        return sorted({name, *self._media.get(folded(split_name(name)[0]), ())})

    def _xmp_called(self, stem: str) -> list[str]:
        exact, listed = f"{stem}.xmp", self._xmp.get(folded(stem), [])
        if self.may_have_changed:
            listed = [each for each in {exact, *listed} if exists(self.folder / each)]
        return sorted(listed, key=lambda each: (each != exact, each))

    def _owner(self, sidecar: str, namesake: str) -> str | None:
        """Whose `photo.xmp` this is. Adobe's programs write one for a camera's RAW file, or else a HEIC."""
        files = self.namesakes(namesake)
        files = _preferring(files, (_same(split_name(each)[0], sidecar[:-4]) for each in files))
        if len(files) > 1 or split_name(files[0])[1] not in RAW:
            packet = xmp.parse_xmp(read_sidecar(self.folder / sidecar))
            stated = "" if packet is None else xmp.text(packet, "photoshop:SidecarForExtension").lower()
            if stated in RAW and not any(split_name(each)[1] in RAW for each in files):
                return None  # its RAW file has gone, and may have been of another shot
            for extensions in ({stated}, RAW - {"dng"}, RAW, HEIF, PICTURES):
                files = _preferring(files, (split_name(each)[1] in extensions for each in files))
        return files[0] if len(files) == 1 else None

    def takeout(self, name: str) -> Path | None:
        """The file's JSON from Google Takeout."""
        found = self._takeout.json_of(name) if self._has_json else None
        return self.folder / found if found else None

    @property
    def takeout_albums(self) -> list[Path]:
        """The JSON files that may say which Google Photos album this folder is."""
        return [self.folder / name for name in self._album_json]

    def all_that_may_apply(self, name: str) -> list[Path]:
        """The files whose change could change what is known of this one. Seldom is any of them read."""
        if not (self._xmp or self._ini or self._has_json or self.may_have_changed):
            return []
        json = self._takeout.candidates(name) + self._album_json if self._has_json else []
        return [*self.picasa_contacts, *self.xmp(name), *(self.folder / each for each in json)]

    @cached_property
    def _takeout(self) -> TakeoutNames:
        return TakeoutNames(self._names, lambda name: parse_takeout(read_sidecar(self.folder / name)).title)

    @property
    def picasa_ini(self) -> Path | None:
        return self.folder / self._ini[0] if self._ini else None

    @cached_property
    def picasa_contacts(self) -> list[Path]:
        """The files that may name the ini's contacts, the most reliable first."""
        if not self._ini:
            return []
        folders = [self.folder, *self.folder.parents]
        picasa_homes = [
            user_data_path(name, appauthor=False) for name in ("Google/Picasa2", "Google/Picasa3")
        ]
        lists = [folder / name for folder in folders + picasa_homes for name in PICASA_CONTACTS]
        inis = [folder / name for folder in folders[1:] for name in PICASA_INIS]
        candidates = [*lists, self.folder / self._ini[0], *inis]
        return [path for path in candidates if os.path.isfile(path)]  # noqa: PTH113  Path.is_file may raise


def _preferring(names: list[str], preferred: Iterable[bool]) -> list[str]:
    """The preferred names or, if there are none, all."""
    return [name for name, wanted in zip(names, preferred, strict=True) if wanted] or names


def _same(one: str, other: str) -> bool:
    return normalize("NFC", one) == normalize("NFC", other)


class _Listing:
    """A folder's sidecars, listed again only as often as is needed and can be afforded."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sidecars = Sidecars(folder, ())
        self._listed_at, self._reuse_seconds = 0.0, 0.0
        self._modified: float | None = None  # None if a later change might not have changed the time

    def current(self) -> Sidecars:
        modified, age = self._folder.stat().st_mtime, time.monotonic() - self._listed_at
        if modified == self._modified and age < max(_COARSEST_CLOCK, self._reuse_seconds):
            return self._sidecars
        if age < self._reuse_seconds:
            self._sidecars.may_have_changed = True
            return self._sidecars
        names = os.listdir(self._folder)  # noqa: PTH208  names are many times cheaper than paths
        self._sidecars = sidecars = Sidecars(self._folder, names)
        self._listed_at = time.monotonic()
        self._reuse_seconds = len(names) * _REUSE_SECONDS_PER_FILE if len(names) > _LARGE_FOLDER else 0
        self._modified = modified if abs(time.time() - modified) > _COARSEST_CLOCK else None
        return sidecars


_listing_of = lru_cache(maxsize=4)(_Listing)


def sidecars_in(folder: Path) -> Sidecars:
    """A folder's sidecars, at a cost that on average does not grow with the folder.

    A large folder that keeps changing, as during an export, is not listed again for every photo.
    Meanwhile its XMP sidecars are looked for by name, so one that was just written is seen.
    """
    try:
        return _listing_of(folder).current()
    except OSError:
        return Sidecars(folder, ())


def read_sidecar(path: Path | None) -> bytes:
    """The file's bytes, or none if it is absent, unreadable, too large or only in the cloud."""
    with suppress(OSError):
        if path and path.is_file() and path.stat().st_size <= MOST_SIDECAR_BYTES and not is_placeholder(path):
            return path.read_bytes()
    return b""
