"""Tags out: as XMP beside the photos or in them, or as JSON or CSV."""

import io
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TextIO

from photo_tagger.atomic import check_output, replacing
from photo_tagger.catalog import files, photos, settings
from photo_tagger.catalog.database import Catalog
from photo_tagger.catalog.exchange import exports, sidecar_states
from photo_tagger.catalog.exchange.sidecar_states import SidecarState
from photo_tagger.catalog.people import subjects
from photo_tagger.errors import UserError
from photo_tagger.library.transfer import plans, tables
from photo_tagger.library.transfer.importing_marks import import_marks, record_as_read
from photo_tagger.paths import foreign_library
from photo_tagger.photos.formats import is_video
from photo_tagger.photos.orientation import compose, inverse
from photo_tagger.plurals import count, count_media
from photo_tagger.records.exchange import (
    ExportChoices,
    ExportPlan,
    FileTag,
    NameChanges,
    TagCounts,
)
from photo_tagger.records.jobs import Progress

_QUIET_PHOTOS = 10  # so few sidecars are kept current without showing progress


class Exports:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._writing = threading.Lock()  # an export may run while sidecars are being kept current
        self._failed: dict[int, SidecarState] = {}

    def choices(self) -> ExportChoices:
        """What the user last chose in the export dialog."""
        with self._catalog.reading() as db:
            options = (bool(settings.get(db, name)) for name in ("export_automatic", "keep_sidecars_current"))
            return ExportChoices(settings.get(db, "export_form"), *options)

    def remember(self, choices: ExportChoices) -> None:
        with self._catalog.writing() as db:
            settings.put(db, "export_form", choices.form)
            settings.put(db, "export_automatic", int(choices.automatic))
            settings.put(db, "keep_sidecars_current", int(choices.keep_current))

    def counts(self, photo_ids: Sequence[int] | None = None) -> TagCounts:
        """How many tags these photos have, or the whole library."""
        with self._catalog.reading() as db:
            return exports.tag_counts(db, photo_ids)

    def json(self, stream: TextIO) -> None:
        with self._catalog.reading() as db:
            tables.write_json(tables.entries(db), stream)

    def csv(self, stream: TextIO) -> None:
        with self._catalog.reading() as db:
            tables.write_csv(tables.entries(db), stream)

    def save(self, path: Path, form: Literal["json", "csv"]) -> None:
        """Write a new file, or replace an earlier export. Raises UserError for any other file.

        A CSV file starts with a byte-order mark, without which Excel misreads accents.
        """
        write, encoding = (self.csv, "utf-8-sig") if form == "csv" else (self.json, "utf-8")
        check_output(path, "an export of tags", tables.is_export, self._catalog.path)
        try:
            with replacing(path) as file:
                write(stream := io.TextIOWrapper(file, encoding, newline=""))
                stream.detach()
        except OSError as error:
            raise UserError(f"{path} cannot be written: {error.strerror}.") from error

    def xmp(
        self,
        *,
        automatic: bool = False,
        embed: bool = False,
        photo_ids: Sequence[int] | None = None,
        failures: list[Path] | None = None,
    ) -> Iterator[Progress]:
        """Bring the XMP of the photos' files up to date. The last step's notice sums up.

        A file that cannot be written gets a notice of its own, and is added to `failures`.
        """
        with self._catalog.reading() as db:
            ids = exports.photos_to_export(db) if photo_ids is None else photo_ids
        totals = _Totals([] if failures is None else failures)
        for done, photo_id in enumerate(ids):
            yield Progress("exporting", done, len(ids))
            for notice in self._write_photo(photo_id, automatic, embed, totals):
                yield Progress("exporting", done, len(ids), notice=notice)
        yield Progress("exporting", len(ids), len(ids), notice=totals.summary())

    def out_of_date(self) -> list[int]:
        """The photos whose names, marks or finds have changed since their files last had them."""
        return list(self._out_of_date())

    def keep_current(self) -> Iterator[Progress]:
        """If the user has chosen so, write the sidecars that are out of date.

        A file that cannot be written is reported once. It is tried again when its photo changes, or when
        the library is next opened.
        """
        choices = self.choices()
        due = self._out_of_date().items() - self._failed.items() if choices.keep_current else ()
        totals = _Totals([])
        for done, (photo_id, state) in enumerate(sorted(due)):
            if done >= _QUIET_PHOTOS:
                yield Progress("exporting", done, len(due))
            if not self.choices().keep_current:
                return
            if reasons := self._write_photo(photo_id, choices.automatic, False, totals):
                self._failed[photo_id], last_reason = state, reasons[0]
        if totals.failures:
            notice = (
                f"{count(len(totals.failures), 'sidecar')} could not be brought up to date. {last_reason}"
            )
            yield Progress("exporting", len(due), len(due), notice=notice)

    def _out_of_date(self) -> dict[int, SidecarState]:
        choices = self.choices()
        with self._catalog.reading() as db:
            return sidecar_states.out_of_date(db, choices.automatic)

    def _write_photo(self, photo_id: int, automatic: bool, embed: bool, totals: "_Totals") -> list[str]:
        """Returns a sentence for each file that cannot be written."""
        with self._writing:
            with self._catalog.writing() as db:
                paths, state = files.paths_of(db, photo_id), sidecar_states.now(db, photo_id, automatic)
                plan = plans.names_plan(db, photo_id, automatic)._replace(current_uid=self._current_uid)
                plans.record_intention(db, photo_id, plan)
                if not exports.has_exchanged(db, photo_id):  # nothing to write, and nothing to take out
                    paths = []
            changes: list[NameChanges] = []
            reasons, has_record = [], []
            for path in paths:
                if foreign_library(path):
                    totals.in_other_libraries += 1
                    continue
                try:
                    has_record.append(self._write_file(photo_id, path, plan, embed, changes, totals))
                except UserError as error:
                    totals.failures.append(path)
                    reasons.append(f"{path}: {error}")
            totals.add(changes, any(map(is_video, paths)))
            if not reasons:
                with self._catalog.writing() as db:
                    is_ours = len(has_record) == len(paths) and all(has_record)
                    sidecar_states.record(db, photo_id, state, written=is_ours)
            return reasons

    def _write_file(
        self,
        photo_id: int,
        path: Path,
        plan: ExportPlan,
        embed: bool,
        changes: list[NameChanges],
        totals: "_Totals",
    ) -> bool:
        """Returns whether the file or its sidecars now hold our record."""
        from photo_tagger.exchange.regions import turned_plan  # these are slow to import
        from photo_tagger.exchange.signatures import size_needed
        from photo_tagger.exchange.tags import read_tags
        from photo_tagger.exchange.writing import holds_removed_name, write_tags
        from photo_tagger.photos.reading import read_photo

        photo = read_photo(path, size_needed(filter(None, (tag.box or tag.body for tag in plan.tags))))
        found, has_names = (
            read_tags(path, photo),
            any(plan.add_automatic or not tag.automatic for tag in plan.tags),
        )
        with self._catalog.writing() as db:
            upright = photos.orientation_of(db, photo_id, photo.fingerprint)
            if upright is None:
                raise UserError("It has changed since the last scan.")
            import_marks(db, photo_id, found)  # so that nothing written since the last scan is overwritten
            marks_plan = plans.marks_plan(db, photo_id, found, has_names)
        # From the way up that the user chose to the way up that the file says.
        turn = compose(inverse(upright), photo.metadata.orientation)
        written = write_tags(path, photo, turned_plan(plan, turn)._replace(marks=marks_plan), embed)
        if written:
            found = read_tags(path, read_photo(path, 1) if path in written else photo)
            with self._catalog.writing() as db:
                record_as_read(db, photo_id, found)
        changes += written.values()
        totals.with_removed_names += not embed and holds_removed_name(path, photo, plan)
        return found.exported

    def _current_uid(self, tag: FileTag) -> str | None:
        with self._catalog.reading() as db:
            subject = subjects.resolve(db, tag.uid, tag.name)
            return subjects.uid_of(db, subject) if isinstance(subject, int) else None


@dataclass
class _Totals:
    failures: list[Path]
    files: int = 0
    added: int = 0
    removed: int = 0
    marked: int = 0  # photos whose marks changed
    marked_videos: int = 0  # among them
    in_other_libraries: int = 0
    with_removed_names: int = 0  # inside the file, which only embedding changes

    def add(self, changes: Sequence[NameChanges], of_video: bool) -> None:
        """A name counts once for a photo, however many of its files changed."""
        self.files += len(changes)
        self.added += len({name for each in changes for name in each.added})
        self.removed += len({name for each in changes for name in each.removed})
        if any(each.marks_changed for each in changes):
            self.marked += 1
            self.marked_videos += of_video

    def summary(self) -> str:
        done = (
            f"Added {count(self.added, 'name')} and removed {self.removed:,} in {count(self.files, 'file')}"
        )
        marked = f"the captions, keywords, ratings or dates of {count_media(self.marked, self.marked_videos)}"
        if not self.marked:
            parts = [done if self.files else "No file was changed"]
        else:
            parts = [done, f"updated {marked}"] if self.added or self.removed else [f"Updated {marked}"]
        if self.failures:
            parts.append(f"{count(len(self.failures), 'file')} could not be written")
        if self.in_other_libraries:
            parts.append(f"left out {count(self.in_other_libraries, 'file')} in other programs' libraries")
        if self.with_removed_names:
            inside = count(self.with_removed_names, "photo")
            parts.append(f"names that you removed are still inside {inside}, until you export with --embed")
        return "; ".join(parts) + "."
