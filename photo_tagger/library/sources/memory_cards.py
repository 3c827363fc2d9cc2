"""Copying a memory card's new photos and videos into dated folders. The card is only ever read."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path

from platformdirs import user_pictures_path

from photo_tagger.atomic import check_writable_place
from photo_tagger.catalog import exclusions, files, settings
from photo_tagger.catalog.database import Catalog
from photo_tagger.errors import UserError
from photo_tagger.names import numbered
from photo_tagger.paths import exists, foreign_library, is_folder, is_placeholder, resolved
from photo_tagger.photos import memory_cards
from photo_tagger.photos.finding import size_in_stamp
from photo_tagger.photos.formats import RAW, VIDEOS, UnreadablePhoto, split_name
from photo_tagger.photos.memory_cards import card_of, copy_verified, is_media, shots_in, signature
from photo_tagger.plurals import count_media
from photo_tagger.records.jobs import Progress
from photo_tagger.records.photos import NewShots, Precision

Shot = list[Path]


class MemoryCards:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def is_card(self, folder: Path) -> bool:
        """Whether this is a card or a folder of its photos, and not yet part of the library."""
        folder = resolved(folder)
        return bool(card_of(folder)) and not any(map(folder.is_relative_to, self._roots()))

    def mounted(self) -> list[Path]:
        return list(filter(self.is_card, memory_cards.mounted_cards()))

    def new_on(self, source: Path) -> NewShots:
        source = resolved(source)
        shots, card = self._new_shots(source), card_of(source) or source
        videos = sum(map(_is_video, shots))
        name = card.name or str(card)
        return NewShots(source, name, len(shots) - videos, videos, _size(shots), self.destination())

    def destination(self) -> Path:
        """Where the last copies went, or else the first of the library's folders that can take them."""
        with self._catalog.reading() as db:
            roots, last = files.roots(db), files.as_path(settings.get(db, "card_destination"))
        known = [last, *roots] if any(map(last.is_relative_to, roots)) else roots
        return next(filter(_is_home, known), None) or user_pictures_path() / "Imported"

    def copy(self, source: Path, destination: Path) -> Iterator[Progress]:
        """Copy each new shot into a folder named after its day, and add the destination to the library.

        The last step's `detail` says how many were copied. If any was not, UserError says so instead.
        """
        source, destination = resolved(source), resolved(destination)
        yield Progress("finding")
        shots = self._new_shots(source)
        self._prepare(source, destination, _size(shots))
        copied, reasons = [], []
        for done, shot in enumerate(shots):
            try:
                pairs = _with_targets(shot, destination / _day_of(shot).isoformat())
                for path, target in pairs:
                    yield from (Progress("copying", done, len(shots)) for _ in copy_verified(path, target))
            except OSError as error:
                reasons.append(f"{shot[0].name} could not be copied: {error.strerror}.")
            else:
                copied += [shot] if pairs else []
        what = count_media(len(copied), sum(map(_is_video, copied))) if copied else "nothing"
        said = f"Copied {what} to {destination.name or destination}"
        if reasons:
            raise UserError(f"{said}, but {len(reasons):,} failed, so keep the card as it is. {reasons[0]}")
        yield Progress("copying", len(shots), len(shots), said if copied else "Nothing on the card is new")

    def _roots(self) -> list[Path]:
        with self._catalog.reading() as db:
            return files.roots(db)

    def _new_shots(self, source: Path) -> list[Shot]:
        """Without the files that the library has a copy of. One on an unplugged drive does not count."""
        if not is_folder(source):
            raise UserError(f"{source} is not a folder.")
        card, by_size = card_of(source) or source, defaultdict(list)
        with self._catalog.reading() as db:
            for root in files.roots(db):
                for path, stamp in files.stamps(db, root).items():
                    by_size[size_in_stamp(stamp)].append(path)

        @cache
        def signatures(size: int) -> set[object]:
            others = (path for path in map(Path, by_size[size]) if not path.is_relative_to(card))
            return {signature(path) for path in others if not is_placeholder(path)}

        def is_new(path: Path) -> bool:
            alike = signatures(_file_size(path)) - {None}  # most have none, and so are not opened
            return not alike or signature(path) not in alike

        shots = (list(filter(is_new, shot)) for shot in shots_in(source))
        return [shot for shot in shots if any(map(is_media, shot))]

    def _prepare(self, source: Path, destination: Path, size: int) -> None:
        check_writable_place(destination)
        if destination.is_relative_to(card_of(source) or source):
            raise UserError("Choose a folder that is not on the card.")
        with self._catalog.writing() as db:
            exclusions.check_not_excluded(db, destination)
            try:
                if shutil.disk_usage(next(filter(exists, (destination, *destination.parents)))).free < size:
                    raise UserError(f"The copies need {size / 1e6:,.0f} MB, and {destination} has less free.")
                destination.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise UserError(f"{destination} cannot be written to: {error.strerror}.") from error
            files.add_folder(db, destination)
            settings.put(db, "card_destination", os.fsencode(destination))


def _is_home(root: Path) -> bool:
    return os.access(root, os.W_OK) and not (foreign_library(root) or card_of(root))


def _is_video(shot: Shot) -> bool:
    return all(split_name(path.name)[1] in VIDEOS for path in shot if is_media(path))


def _size(shots: Sequence[Shot]) -> int:
    return sum(_file_size(path) for shot in shots for path in shot)


def _file_size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:  # copying it will say why
        return 0


def _day_of(shot: Shot) -> date:
    """By its metadata, or else by when the camera wrote it. A JPEG is quicker to read than its RAW file."""
    from photo_tagger.photos.reading import read_metadata  # slow to import

    path = min(filter(is_media, shot), key=lambda path: split_name(path.name)[1] in RAW | VIDEOS)
    with suppress(UnreadablePhoto):
        if (taken := read_metadata(path).taken) and taken.precision >= Precision.DAY:
            return taken.local.date()
    return date.fromtimestamp(path.stat().st_mtime)


def _with_targets(shot: Shot, folder: Path) -> list[tuple[Path, Path]]:
    """The files that are not there yet. If another has one's name, all get a number, and so stay paired."""
    for number in numbered(""):
        pairs = [(path, folder / _with_number(path.name, number)) for path in shot]
        taken = [(path, target) for path, target in pairs if os.path.lexists(target)]
        if all(signature(path) == (signature(target) or ()) for path, target in taken):
            break
    return [pair for pair in pairs if pair not in taken]


def _with_number(name: str, number: str) -> str:
    stem, dot, extensions = name.partition(".")
    return f"{stem}{number}{dot}{extensions}"
