"""The files that speak for a photo: XMP sidecars, Google Takeout's JSON, and Picasa's ini and contacts."""

import os
import re
import time
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from platformdirs import user_data_path

from photo_tagger.photos.formats import DEVELOPED, PICTURES, RAW, split_name

MOST_SIDECAR_BYTES = 32_000_000
SIDECARS = frozenset({"xmp", "json", "xml"})
PICASA_INIS = (".picasa.ini", "picasa.ini", "Picasa.ini")
PICASA_CONTACTS = ("contacts.xml", "contacts/contacts.xml")

_TAKEOUT_SUFFIX = ".supplemental-metadata"
_TAKEOUT_SHORTEST_CUT = 42  # Takeout cuts long names, at about 46 characters
_COPY_NUMBER = re.compile(r"\(\d+\)$")
_EDITED = re.compile(
    r"-(edited|effects|bearbeitet|modifié|editado|ha editado|editat|modificato|bewerkt|edytowane"
    r"|redigerad|redigeret|redigert|muokattu|upraveno|изменено|編集済み|已修改|수정됨)(?=(\(\d+\))?$)"
)
_LISTING_SECONDS = 2  # also the coarsest clock of any file system


class Sidecars:
    """What lies beside the photos of one folder. Names match in any letter case."""

    def __init__(self, folder: Path, names: Collection[str]) -> None:
        self.folder = folder
        self._xmp: dict[str, str] = {}
        self._json: dict[str, str] = {}
        self._raw: dict[str, str] = {}
        self._ini: list[str] = []
        self._names = names
        for name in sorted(names):
            stem, extension = split_name(name)
            if extension == "xmp":
                self._xmp[stem.lower()] = name
            elif extension == "json":
                self._json[stem.lower()] = name
            elif extension in RAW:
                self._raw[stem.lower()] = name
            elif name.lower() in PICASA_INIS:
                self._ini.append(name)

    def raw_twin(self, name: str) -> str | None:
        """The name of the RAW file that this JPEG or HEIC was developed from."""
        stem, extension = split_name(name)
        return self._raw.get(stem.lower()) if extension in DEVELOPED else None

    def xmp(self, name: str) -> list[Path]:
        """`photo.jpg.xmp`, then `photo.xmp`, then its RAW twin's `photo.cr2.xmp`: those that exist."""
        if not self._xmp:
            return []
        keys = (key.lower() for key in (name, split_name(name)[0], self.raw_twin(name)) if key)
        return [self.folder / self._xmp[key] for key in keys if key in self._xmp]

    def own_xmp(self, name: str) -> Path | None:
        """The sidecar that is this file's alone. A shared `photo.xmp` is the RAW file's, or else nobody's."""
        stem, extension = split_name(name.lower())
        if name.lower() in self._xmp:
            return self.folder / self._xmp[name.lower()]
        if stem in self._xmp and (extension in RAW or self._pictures_by_stem[stem] == 1):
            return self.folder / self._xmp[stem]
        return None

    @cached_property
    def _pictures_by_stem(self) -> Counter[str]:
        parts = (split_name(name.lower()) for name in self._names)
        return Counter(stem for stem, extension in parts if extension in PICTURES)

    def takeout(self, name: str) -> Path | None:
        """`a(1)-edited.jpg` is described by `a.jpg.supplemental-metadata(1).json`, cut short anywhere."""
        if not self._json:
            return None
        stem, extension = split_name(name.lower())
        original = _EDITED.sub("", stem)
        number = found.group() if (found := _COPY_NUMBER.search(original)) else ""
        readings = (stem, ""), (original, ""), (original.removesuffix(number), number)
        for title, copy in dict.fromkeys(readings):
            whole = f"{title}.{extension}{_TAKEOUT_SUFFIX}"
            shortest = min(len(whole) - len(_TAKEOUT_SUFFIX), _TAKEOUT_SHORTEST_CUT)
            for cut in (*range(len(whole), shortest - 1, -1), len(title)):
                if (key := whole[:cut] + copy) in self._json:
                    return self.folder / self._json[key]
        return None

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


def sidecars_in(folder: Path) -> Sidecars:
    """A folder's sidecars. An unchanged folder is listed once every few seconds, not once a photo."""
    try:
        changed, now = folder.stat().st_mtime, time.time()
        if abs(now - changed) < _LISTING_SECONDS:
            return _listed.__wrapped__(folder, ())
        return _listed(folder, (changed, now // _LISTING_SECONDS))
    except OSError:
        return Sidecars(folder, ())


@lru_cache(maxsize=4)
def _listed(folder: Path, _version: tuple[float, ...]) -> Sidecars:
    return Sidecars(folder, os.listdir(folder))  # noqa: PTH208  names are many times cheaper than paths


def read_sidecar(path: Path | None) -> bytes:
    """The file's bytes. One that is absent, unreadable or past the limit says nothing."""
    with suppress(OSError):
        if path and path.is_file() and path.stat().st_size <= MOST_SIDECAR_BYTES:
            return path.read_bytes()
    return b""
