"""The registered detectors and their finds. Each edit is a step of history."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from photo_tagger.catalog import content, detectors, hits
from photo_tagger.catalog.database import Catalog, Connection
from photo_tagger.catalog.detectors import DetectorDecision, StoredDetector
from photo_tagger.catalog.editing.edits import Edit
from photo_tagger.catalog.people import individuals
from photo_tagger.errors import UserError
from photo_tagger.library.content.search import ContentSearch
from photo_tagger.library.edits.history import History
from photo_tagger.library.events import Events
from photo_tagger.names import checked
from photo_tagger.records.detectors import DetectorCard, Find
from photo_tagger.records.jobs import Outcome, Progress

if TYPE_CHECKING:
    from photo_tagger.library.indexing.engines import Engines

METHODS = {"dinov2": "DINOv2 features", "parts": "deformable parts", "contours": "contour fragments"}
STRICTNESS = (0.05, 0.99)
LONGEST_DESCRIPTION = 300  # characters; the network reads about as many
DEGREES = ((0.9, "reliable"), (0.6, "fairly reliable"), (0, "rough, so check its finds"))  # by reliability


class Detectors:
    def __init__(
        self,
        catalog: Catalog,
        history: History,
        events: Events,
        engines: Callable[[], "Engines"],
        content: ContentSearch,
    ) -> None:
        self._content = content
        self._catalog, self._history, self._events, self._engines = catalog, history, events, engines

    def all(self) -> list[DetectorCard]:
        with self._catalog.reading() as db:
            return [_card(db, detector) for detector in detectors.everything(db)]

    def get(self, detector_id: int) -> DetectorCard:
        with self._catalog.reading() as db:
            return _card(db, _stored(db, detector_id))

    def called(self, name: str) -> DetectorCard | None:
        with self._catalog.reading() as db:
            detector_id = detectors.called(db, name)
            return self.get(detector_id) if detector_id else None

    def finds(self, detector_id: int, limit: int = -1) -> list[Find]:
        """Best first."""
        with self._catalog.reading() as db:
            return detectors.finds(db, detector_id, limit)

    def finds_in(self, photo_id: int) -> list[Find]:
        with self._catalog.reading() as db:
            return detectors.finds_in(db, photo_id)

    def samples(self, detector_id: int) -> list[Find]:
        with self._catalog.reading() as db:
            name = _stored(db, detector_id).name
            return [
                Find(detector_id, name, d.photo_id, d.box, 1.0, "confirmed")
                for d in _samples(db, detector_id)
            ]

    def cover(self, detector_id: int) -> Find | None:
        """Its first sample or, if it has none, its best find."""
        return next(iter(self.samples(detector_id) or self.finds(detector_id, limit=1)), None)

    def picture(self, detector_id: int) -> bytes | None:
        """A drawing of what it learnt."""
        with self._catalog.reading() as db:
            model = hits.model(db, detector_id)
        return model.picture if model else None

    def describe(self, name: str, description: str) -> Outcome:
        """Make a detector that finds what a search for this description does, until answers correct it."""
        name, description = checked(name), " ".join(description.split())
        if len(description) > LONGEST_DESCRIPTION:
            raise UserError(f"A description can have at most {LONGEST_DESCRIPTION} characters.")
        if not (description.isprintable() and self._content.ranker().encoder().can_read(description)):
            raise UserError("Describe what to find in a few English words.")
        with self._history.step(label := f"Teach {name}") as edit:
            _check_unused(edit.db, name)
            added = detectors.add(edit, name, "object", description)
        return Outcome(label, 1, added)

    def answer(self, finds: Sequence[Find], yes: bool) -> Outcome:
        label = "Confirm" if yes else "Reject"
        with self._history.step(label) as edit:
            for find in finds:
                _stored(edit.db, find.detector)
                if not yes:
                    self._remove_sample(edit, find)
                detectors.decide(edit, find.detector, find.photo_id, find.box, "yes" if yes else "no")
        return Outcome(label, len(finds))

    def remove_samples(self, samples: Sequence[Find]) -> Outcome:
        with self._history.step("Remove samples") as edit:
            for sample in samples:
                self._remove_sample(edit, sample)
        return Outcome("Remove samples", len(samples))

    def rename(self, detector_id: int, name: str) -> Outcome:
        name = checked(name)
        with self._history.step(label := f"Name {name}") as edit:
            _check_unused(edit.db, name, detector_id)
            detectors.rename(edit, _stored(edit.db, detector_id).id, name)
        return Outcome(label, 1, detector_id)

    def delete(self, detector_id: int) -> Outcome:
        with self._history.step("Delete detector") as edit:
            detectors.delete(edit, _stored(edit.db, detector_id).id)
        return Outcome("Delete detector", 1)

    def set_strictness(self, detector_id: int, strictness: float) -> Outcome:
        if not STRICTNESS[0] <= strictness <= STRICTNESS[1]:
            raise UserError("Strictness runs from {} to {}.".format(*STRICTNESS))
        with self._history.step("Set strictness") as edit:
            edit.update("detectors", detector_id, strictness=strictness)
        return Outcome("Set strictness", 1, detector_id)

    def retrain(self, detector_id: int, method: str | None = None) -> Outcome:
        """Train it afresh, by this method or else by whichever does best."""
        self.check_method(method)
        with self._history.step("Retrain") as edit:
            if method and _stored(edit.db, detector_id).description:
                raise UserError("A method can be chosen only for a detector that has samples.")
            edit.update("detectors", detector_id, method=method)
            edit.apply(hits.Retraining(detector_id))
        return Outcome("Retrain", 1, detector_id)

    def check_method(self, method: str | None) -> None:
        if method and method not in METHODS:
            raise UserError(f"The method is one of {', '.join(METHODS)}, not {method}.")
        if method == "dinov2" and self._engines().choice() == "builtin":
            raise UserError("That method needs the DINOv2 model, which this library is not using.")

    def search(self) -> Iterator[Progress]:
        """Train the detectors whose samples or answers changed, and search the photos that are left."""
        yield from self._learn_described()
        with self._catalog.reading() as db:
            if not detectors.with_samples(db):
                return
        from photo_tagger.library.detectors.search import search  # slow to import

        yield from self._engines().fetch_dinov2()
        yield from search(self._catalog, self._engines(), self._events)

    def _learn_described(self) -> Iterator[Progress]:
        """While searching by content is off, these detectors keep the finds that they have."""
        with self._catalog.reading() as db:
            described = (each for each in detectors.everything(db) if each.description)
            due = [
                each for each in described if hits.teaching_digests(db, each) != (each.basis, each.answers)
            ]
        if due and self._content.is_ready():
            from photo_tagger.library.content.teaching import learn  # slow to import

            for detector in due:
                yield Progress("learning", detail=detector.name)
                had_cover = self.finds(detector.id, limit=1)
                learn(self._catalog, self._content.ranker(), detector.id)
                self._events.emit("detectors")
                if not had_cover:
                    self._events.emit("pictures")

    @staticmethod
    def _remove_sample(edit: Edit, find: Find) -> None:
        samples = _samples(edit.db, find.detector)
        meant = [
            d for d in samples if d.photo_id == find.photo_id and d.box.iou(find.box) >= detectors.SAME_THING
        ]
        if samples and len(meant) == len(samples):
            raise UserError("A detector needs at least one sample: add another first, or delete it.")
        detectors.withdraw(edit, meant)


def _stored(db: Connection, detector_id: int) -> StoredDetector:
    if detector := detectors.get(db, detector_id):
        return detector
    raise UserError("That detector has been deleted.")


def _check_unused(db: Connection, name: str, detector_id: int | None = None) -> None:
    if detectors.called(db, name) not in (None, detector_id) or individuals.called(db, name):
        raise UserError(f"The name {name} is in use already.")


def _samples(db: Connection, detector_id: int) -> list[DetectorDecision]:
    return [d for d in detectors.decisions(db, detector_id) if d.verdict == "sample"]


def _card(db: Connection, detector: StoredDetector) -> DetectorCard:
    tagged, videos, suggested = detectors.tally(db, detector.id)
    samples = len(_samples(db, detector.id))
    return DetectorCard(
        id=detector.id,
        name=detector.name,
        kind=detector.kind,
        forced_method=detector.method,
        strictness=detector.strictness,
        samples=samples,
        photos=tagged,
        suggested=suggested,
        unsearched=content.count_unindexed(db)
        if detector.description
        else hits.count_unsearched(db, detector.locator),
        reliability=detector.reliability,
        reliable=bool(detector.reliable),
        summary=_summary(detector, samples),
        description=detector.description,
        videos=videos,
    )


def _summary(detector: StoredDetector, samples: int) -> str:
    if detector.description:
        return f"It looks for “{detector.description}”, and learns from your answers."
    if detector.chosen_method is None:
        return "Not learnt yet."
    how = {
        "as is": f"using the ready-made model of {detector.auxiliary} as it is",
        "adapted": f"adapting the ready-made model of {detector.auxiliary} to the samples",
        "samples only": "learnt from the samples alone",
    }[detector.strategy]
    if not detector.reliable:
        verdict = "It does not look reliable, so it only suggests; more samples may help."
    elif samples == 1:
        verdict = "One sample is too few to tell how reliable it is."
    else:
        degree = next(words for least, words in DEGREES if detector.reliability >= least)
        verdict = f"Tried on samples that were left out, it looks {degree}."
    return f"Based on {METHODS[detector.chosen_method]}, {how}. {verdict}"
