"""Registering samples of a person, a pet, a breed or an object: read them, propose boxes, and keep them."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event
from typing import NamedTuple, get_args

from photo_tagger.appearance import Appearance
from photo_tagger.catalog import detectors, photos
from photo_tagger.catalog import stages as record
from photo_tagger.catalog.database import Catalog
from photo_tagger.catalog.editing.edits import Edit
from photo_tagger.catalog.people import individuals
from photo_tagger.catalog.people.decisions import tag_boxes
from photo_tagger.catalog.stages import ANIMALS, CLOTHES, DETECT, FACES, PREVIEW
from photo_tagger.errors import UserError
from photo_tagger.geometry import Box
from photo_tagger.library.detectors.detectors import Detectors
from photo_tagger.library.detectors.sample_boxes import box_individuals, box_things, guess_kind
from photo_tagger.library.edits.history import History
from photo_tagger.library.indexing import stages
from photo_tagger.library.indexing.engines import Engines
from photo_tagger.library.indexing.inputs import PhotoInputs, WorkerSetup, open_catalog
from photo_tagger.library.indexing.stages import Results, Stage
from photo_tagger.library.indexing.workers import Failure, Workers
from photo_tagger.names import checked
from photo_tagger.photos.finding import pictures_in
from photo_tagger.records.detectors import Draft, Proposal, SampleKind
from photo_tagger.records.jobs import Outcome
from photo_tagger.records.photos import Metadata
from photo_tagger.vision.engine import DECODE_SIZE

Source = Path | bytes | int  # a file, the contents of one, or a photo of the library

MOST_SAMPLES = 200  # at once
LEAST_SIDE = 8  # pixels
LEAST_CONTRAST = 4  # grey levels between the darkest and the lightest pixel of a box
SECONDS_TO_PROPOSE = 900
INDIVIDUALS = ("person", "pet")


class SampleReading(NamedTuple):
    """A sample's picture and the results of its stages, which are stored only if it is registered."""

    fingerprint: str
    metadata: Metadata
    stages: Sequence[Stage]
    results: Results

    @property
    def appearances(self) -> list[Appearance]:
        """With their embeddings."""
        faces = dict(self.results.get(FACES) or ())
        bodies = dict([*(self.results.get(CLOTHES) or ()), *(self.results.get(ANIMALS) or ())])
        found = self.results[DETECT].appearances if DETECT in self.results else []
        return [replace(a, face_embedding=faces.get(a), body_embedding=bodies.get(a)) for a in found]


class Registration:
    def __init__(self, catalog: Catalog, history: History, engines: Engines, detectors: Detectors) -> None:
        self._catalog, self._history, self._engines, self._detectors = catalog, history, engines, detectors

    def read(self, sources: Sequence[Source], *, analyse: bool = True) -> Iterator[list[Draft]]:
        """Yield at every heartbeat the drafts newly read, in order.

        Boxed samples of a breed or an object need no analysis.
        """
        pictures = list(islice(_pictures(sources), MOST_SAMPLES + 1))
        if not pictures:
            raise UserError("There are no pictures there.")
        _check_count(pictures)
        setup = self._engines.worker_setup()
        wanted = [
            stage
            for stage in self._engines.stages(setup.engine)
            if stage.name == PREVIEW or (analyse and stage.name not in stages.FILE_STAGES)
        ]
        ready, given = dict[int, Draft](), 0
        with closing(Workers(min(self._engines.worker_count(), len(pictures)))) as workers:
            for finished in workers.map(partial(_read_sample, setup, wanted), enumerate(pictures)):
                ready |= {index: _draft(index, source, result) for (index, source), result in finished}
                batch = []
                while given in ready:
                    batch.append(ready.pop(given))
                    given += 1
                yield batch

    def propose(
        self, drafts: Sequence[Draft], kind: SampleKind | None = None, stop: Event | None = None
    ) -> Proposal:
        """Guess the kind if none is given, box what the samples share, and flag those that do not fit.

        Once `stop` is set, the drafts come back as they are.
        """
        readable = [draft for draft in drafts if draft.jpeg]
        kind = kind or guess_kind(readable)
        boxed = iter(
            box_individuals(readable, kind) if kind in INDIVIDUALS else self._box_things(readable, kind, stop)
        )
        return Proposal(kind, [next(boxed) if draft.jpeg else draft for draft in drafts])

    def register(
        self, name: str, kind: SampleKind, drafts: Sequence[Draft], method: str | None = None
    ) -> Outcome:
        """Keep the samples under a new name, or add them to a known one."""
        self.check(name, kind, method)
        if not drafts:
            raise UserError("At least one sample is needed.")
        _check_count(drafts)
        boxes = [_checked_box(draft) for draft in drafts]
        name = checked(name)
        with self._history.step(label := f"Register {name}") as edit:
            photo_boxes = [(_keep(edit, draft), box) for draft, box in zip(drafts, boxes, strict=True)]
            if kind in INDIVIDUALS:
                return Outcome(label, len(photo_boxes), tag_boxes(edit, name, photo_boxes, pet=kind == "pet"))
            detector_id = detectors.called(edit.db, name) or detectors.add(edit, name, kind)
            if method:
                edit.update("detectors", detector_id, method=method)
            for photo_id, box in photo_boxes:
                detectors.decide(edit, detector_id, photo_id, box, "sample")
        return Outcome(label, len(photo_boxes), detector_id)

    def check(self, name: str, kind: str, method: str | None = None) -> None:
        """Refuse what can be refused before any sample is read."""
        name = checked(name)
        if kind not in get_args(SampleKind):
            raise UserError(f"The kind is one of {', '.join(get_args(SampleKind))}, not {kind}.")
        if method and kind in INDIVIDUALS:
            raise UserError("A method can be chosen only for a breed or an object.")
        self._detectors.check_method(method)
        if (detector := self._detectors.called(name)) and detector.description:
            raise UserError(f"{name} learns from its description and your answers, and takes no samples.")
        if (known := self.kind_of(name)) not in (None, kind):
            raise UserError(f"{name} is already the name of {'an' if known == 'object' else 'a'} {known}.")

    def kind_of(self, name: str) -> SampleKind | None:
        """What the name stands for, if it is known."""
        if detector := self._detectors.called(name):
            return "breed" if detector.kind == "breed" else "object"
        with self._catalog.reading() as db:
            subject = individuals.subject(db, individuals.called(db, name) or 0)
        return ("pet" if subject.pet else "person") if subject else None

    def _box_things(self, drafts: list[Draft], kind: str, stop: Event | None) -> list[Draft]:
        for _ in self._engines.fetch_dinov2():
            if stop and stop.is_set():
                return drafts
        propose = partial(box_things, self._engines.worker_setup(), kind)
        with closing(Workers(1)) as workers:
            for finished in workers.map(propose, [drafts] if drafts else [], SECONDS_TO_PROPOSE):
                for _, result in finished:
                    if isinstance(result, Failure):
                        raise UserError(f"No boxes could be proposed. {result.reason}")
                    return result
                if stop and stop.is_set():
                    break
        return drafts


def _pictures(sources: Sequence[Source]) -> Iterator[Source]:
    for source in sources:
        if isinstance(source, Path) and source.is_dir():
            yield from pictures_in(source)
        else:
            yield source


def _check_count(samples: Sequence[object]) -> None:
    if len(samples) > MOST_SAMPLES:
        raise UserError(
            f"At most {MOST_SAMPLES} samples can be registered at once, and ten are usually enough."
        )


def _read_sample(
    setup: WorkerSetup, wanted: Sequence[Stage], task: tuple[int, Source]
) -> tuple[bytes, SampleReading]:
    """In a worker. Returns a JPEG copy of the picture, rotated as in the library, and its analysis."""
    from photo_tagger.library.originals import read_original, rotated
    from photo_tagger.photos.previews import encode
    from photo_tagger.photos.reading import read_bytes, read_photo

    catalog, source = open_catalog(setup.catalog), task[1]
    if isinstance(source, int):
        photo = read_original(catalog, source, DECODE_SIZE)[1]
        with catalog.reading() as db:  # a RAW twin or a sample's copy has a fingerprint of its own
            photo = replace(photo, fingerprint=photos.fingerprint(db, source))
    else:
        photo = (
            read_bytes(source, DECODE_SIZE) if isinstance(source, bytes) else read_photo(source, DECODE_SIZE)
        )
        with catalog.reading() as db:
            if known := photos.id_of(db, photo.fingerprint):
                photo = rotated(photo, photos.orientation(db, known))
    results = stages.compute(wanted, PhotoInputs(setup, None, photo))
    return encode(photo.pixels, DECODE_SIZE), SampleReading(
        photo.fingerprint, photo.metadata, wanted, results
    )


def _draft(index: int, source: Source, result: tuple[bytes, SampleReading] | Failure) -> Draft:
    label = source.name if isinstance(source, Path) else f"Picture {index + 1}"
    if isinstance(result, Failure):
        return Draft(label, b"", flaw=result.reason)
    return Draft(label, result[0], reading=result[1])


def _checked_box(draft: Draft) -> Box:
    from photo_tagger.photos.reading import read_bytes
    from photo_tagger.vision.pixels import cut

    if not draft.jpeg or not draft.box:
        raise UserError(f"{draft.label}: {draft.flaw or 'It has no box.'}")
    box, photo = draft.box.clipped(), draft.reading.metadata
    if not min(box.width * photo.width, box.height * photo.height) >= LEAST_SIDE:
        raise UserError(f"{draft.label}: The box is empty, or under {LEAST_SIDE} pixels across.")
    inside = cut(read_bytes(draft.jpeg, 400).pixels, box)
    if (inside.max(axis=(0, 1)) - inside.min(axis=(0, 1))).max() < LEAST_CONTRAST:
        raise UserError(f"{draft.label}: The box holds nothing but one flat colour.")
    return box


def _keep(edit: Edit, draft: Draft) -> int:
    """Store the sample as a photo with a copy of its own, and return the photo's id."""
    reading: SampleReading = draft.reading
    photo_id = photos.add(edit.db, reading.fingerprint, reading.metadata)
    if not photos.sample(edit.db, photo_id):
        edit.insert("samples", photo_id=photo_id, jpeg=draft.jpeg)
    lacking = stages.due(reading.stages, record.completed(edit.db, photo_id))
    stages.store(edit.db, photo_id, lacking, reading.results)
    return photo_id
