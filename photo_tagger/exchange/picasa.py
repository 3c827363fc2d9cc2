"""Picasa's `.picasa.ini` and `contacts.xml`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from photo_tagger.exchange.tag import Tag, usable
from photo_tagger.geometry import Box
from photo_tagger.names import key_of
from photo_tagger.photos.sidecars import read_sidecar
from photo_tagger.photos.xmp import parse_xml

Sections = dict[str, dict[str, str]]

_FACE = re.compile(r"rect64\(([0-9a-f]{1,16})\)\s*,\s*([0-9a-f]+)", re.IGNORECASE)
_NOBODY = ("", "f" * 16)


def picasa_tags(name: str, ini: Path, contact_files: Sequence[Path]) -> list[Tag]:
    """The named faces of the file with this name. The first contact file to know a contact names it."""
    faces = parse_faces(parse_ini(read_sidecar(ini)).get(key_of(name), {}).get("faces", ""))
    books = [parse_contacts(read_sidecar(path)) for path in contact_files] if faces else []
    return [
        Tag(next((book[contact] for book in books if contact in book), ""), box=box) for box, contact in faces
    ]


@lru_cache(maxsize=8)
def parse_ini(data: bytes) -> Sections:
    """Repeated sections are merged and broken lines passed over, as Picasa leaves both behind."""
    sections: Sections = defaultdict(dict)
    section = ""
    for line in map(str.strip, data.decode("utf-8-sig", "replace").splitlines()):
        if line.startswith("[") and line.endswith("]"):
            section = key_of(line[1:-1])
        elif "=" in line:
            key, _, value = line.partition("=")
            sections[section][key.strip().lower()] = value.strip()
    return dict(sections)


def parse_faces(value: str) -> list[tuple[Box | None, str]]:
    """Each face's box and contact. A box is four 16-bit fractions, with its leading zeros dropped."""
    faces = []
    for digits, contact in _FACE.findall(value):
        sides = [(int(digits, 16) >> shift & 0xFFFF) / 0xFFFF for shift in (48, 32, 16, 0)]
        if _contact_key(contact) not in _NOBODY:
            faces.append((usable(Box(*sides)), _contact_key(contact)))
    return faces


@lru_cache(maxsize=8)
def parse_contacts(data: bytes) -> dict[str, str]:
    """Names by contact, from `contacts.xml` or from an ini."""
    if (root := parse_xml(data)) is not None:
        pairs = [(contact.get("id", ""), contact.get("name", "")) for contact in root.iter("contact")]
    else:
        pairs = [
            (key, value.partition(";")[0]) for key, value in parse_ini(data).get("contacts2", {}).items()
        ]
    return {_contact_key(contact): name for contact, name in pairs if name.strip()}


@lru_cache(maxsize=8)
def contacts_in(ini: bytes) -> frozenset[str]:
    """Every contact whose face the ini places."""
    lists = (section.get("faces", "") for section in parse_ini(ini).values())
    return frozenset(contact for faces in lists for _, contact in parse_faces(faces))


def _contact_key(contact: str) -> str:
    return contact.lower().lstrip("0")
