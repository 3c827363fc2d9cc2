"""Detectors as indexing stages: training those that changed, and searching the likeliest photos first."""

import heapq
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from photo_tagger.catalog import detectors, hits, photos, videos
from photo_tagger.catalog import stages as record
from photo_tagger.catalog.database import Catalog, Connection
from photo_tagger.catalog.detectors import StoredDetector
from photo_tagger.catalog.stages import SCENE, search_stage
from photo_tagger.detectors.interface import unpack
from photo_tagger.geometry import WHOLE, Box
from photo_tagger.library.events import Events
from photo_tagger.library.indexing.engines import Engines
from photo_tagger.library.indexing.inputs import PhotoInputs, WorkerSetup
from photo_tagger.library.indexing.runner import Runner
from photo_tagger.library.indexing.stages import Stage
from photo_tagger.library.indexing.workers import HEARTBEAT_SECONDS, Workers
from photo_tagger.plurals import count
from photo_tagger.records.jobs import Progress

SEARCHES_A_ROUND, SCENES_A_ROUND = 8, 24  # for each worker
# A detector is trained again once the number of photos that it has searched has grown by these factors.
GROWTH_WHILE_SEARCHING, GROWTH_AT_REST = 5.0, 1.1
FIRST_RETRAINING = 40  # photos

log = logging.getLogger(__name__)


def search(catalog: Catalog, engines: Engines, events: Events) -> Iterator[Progress]:
    """Bring every detector up to date. One search runs at a time, in any process; others wait their turn."""
    with closing(Workers(engines.worker_count())) as workers:
        job = _Search(catalog, Runner(catalog, engines.worker_setup(), workers), events)
        if not job.has_work():
            return
        lock = FileLock(catalog.path.with_suffix(".searching"), thread_local=False)
        try:
            while not lock.is_locked:
                yield Progress("searching")
                with suppress(Timeout):
                    lock.acquire(HEARTBEAT_SECONDS)
            yield from job.run()
        finally:
            lock.release()


class _Search:
    def __init__(self, catalog: Catalog, runner: Runner, events: Events) -> None:
        self._catalog, self._runner, self._events = catalog, runner, events
        self._untrainable: set[tuple[int, tuple[str, str]]] = set()  # with the digests that were tried
        self._generation = self._done = 0

    def has_work(self) -> bool:
        with self._catalog.reading() as db:
            rows = detectors.with_samples(db)
            return bool(self._next_to_train(searching=False)) or any(
                hits.unsearched(db, r.locator) for r in rows
            )

    def run(self) -> Iterator[Progress]:
        while True:
            if detector := self._next_to_train(searching=True):
                yield from self._train(detector)
            elif queue := self._queue():
                yield from self._search(queue)
            elif detector := self._next_to_train(searching=False):
                yield from self._train(detector)
            else:
                break
        if failed := len(self._runner.failed):
            notice = f"{count(failed, 'file')} could not be searched; the next scan tries again."
            yield Progress("searching", notice=notice)

    def _digests(self, db: Connection, detector: StoredDetector) -> tuple[str, str]:
        return hits.training_digests(db, detector, self._runner.setup.engine.has_dinov2)

    def _is_trained(self, db: Connection, detector: StoredDetector) -> bool:
        return self._digests(db, detector) == (detector.basis, detector.answers)

    def _next_to_train(self, searching: bool) -> StoredDetector | None:
        with self._catalog.reading() as db:
            for row in detectors.with_samples(db):
                is_due = not self._is_trained(db, row) or _has_more_to_learn_from(db, row, searching)
                if is_due and (row.id, self._digests(db, row)) not in self._untrainable:
                    return row
        return None

    def _train(self, detector: StoredDetector) -> Iterator[Progress]:
        self._generation += 1
        with self._catalog.reading() as db:
            attempt = detector.id, self._digests(db, detector)
        yield (progress := Progress("learning", detail=detector.name))
        try:
            training = self._runner.workers.call(partial(_train, self._runner.setup), detector.id)
            yield from (progress for _ in training)
        except Exception as error:  # one detector must not cost the user the others, or the scan
            log.exception("Detector %d could not be trained.", detector.id)
            self._untrainable.add(attempt)
            yield progress._replace(notice=f"{detector.name} was not learnt. {error}")
        self._events.emit("detectors")

    def _queue(self) -> "SearchQueue":
        with self._catalog.reading() as db:
            trained = [row for row in detectors.with_samples(db) if self._is_trained(db, row)]
            return SearchQueue(db, trained, leaving_out=self._runner.failed)

    def _search(self, queue: "SearchQueue") -> Iterator[Progress]:
        """Alternately rank many photos by their scene and search the best few, until a detector changes."""
        total, workers = self._done + len(queue), self._runner.workers.count
        stages = [_search_stage(locator, ids, self._generation) for locator, ids in queue.detectors.items()]
        unranked = iter(self._runner.stale([SCENE_STAGE], queue.photo_ids) if queue.uses_scenes else ())
        scenes = (
            0 if queue.has_likely_photos else SCENES_A_ROUND * workers
        )  # so that first finds come at once
        while queue and not self._next_to_train(searching=True) and self._none_deleted(queue):
            ranked = list(islice(unranked, scenes))
            yield from (
                Progress("searching", self._done, total) for _ in self._runner.run([SCENE_STAGE], ranked)
            )
            with self._catalog.reading() as db:
                queue.rank(SCENE, hits.scene_embeddings(db, ranked))
            before = self._done
            for done in self._runner.run(stages, queue.take(SEARCHES_A_ROUND * workers)):
                if self._done != (now := before + done):
                    self._done = now
                    self._events.emit("detectors")
                yield Progress("searching", self._done, total)
            scenes = SCENES_A_ROUND * workers

    def _none_deleted(self, queue: "SearchQueue") -> bool:
        with self._catalog.reading() as db:
            return {*chain(*queue.detectors.values())} <= {row.id for row in detectors.with_samples(db)}


def _has_more_to_learn_from(db: Connection, detector: StoredDetector, searching: bool) -> bool:
    """True if enough photos have been searched since it was trained to tell it more about the library."""
    if detector.informed is None:
        return False
    searched = hits.count_searched(db, detector.locator)
    if searching:
        return searched > FIRST_RETRAINING + GROWTH_WHILE_SEARCHING * detector.informed
    return searched > GROWTH_AT_REST * detector.informed


class SearchQueue:
    """The photos left to search. Those whose stored embeddings are most like the samples come first."""

    UNKNOWN = 0.1  # the priority of a photo with no embedding, on the scale of a cosine
    HAS_AN_ANIMAL = 1.0  # added for a breed
    HAD_A_HIT = 2.0  # added to the score of a hit by the detector's previous model

    def __init__(self, db: Connection, trained: Sequence[StoredDetector], leaving_out: set[int]) -> None:
        self.detectors: dict[str, list[int]] = defaultdict(list)  # by locator
        for row in trained:
            self.detectors[row.locator].append(row.id)
        waiting = {locator: hits.unsearched(db, locator) for locator in self.detectors}
        self.photo_ids = dict.fromkeys(i for i in chain(*waiting.values()) if i not in leaving_out)

        self._priority: dict[int, float] = {}
        self._samples: dict[str, list[tuple[np.ndarray, float]]] = defaultdict(list)  # by embedding model
        for row in trained:
            if waiting[row.locator] and (stored := hits.model(db, row.id)):
                self._priority |= {i: self.HAD_A_HIT + s for i, s in hits.best_scores(db, row.id).items()}
                for model, vector in unpack(stored.cues).items():
                    self._samples[model].append((vector, self.HAS_AN_ANIMAL * (row.kind == "breed")))
        for model in self._samples:
            self.rank(
                model, hits.scene_embeddings(db, self.photo_ids) if model == SCENE else hits.coats(db, model)
            )

    def __len__(self) -> int:
        return len(self.photo_ids)

    @property
    def uses_scenes(self) -> bool:
        return SCENE in self._samples

    @property
    def has_likely_photos(self) -> bool:
        return any(self._priority.get(photo_id, 0) > 2 * self.UNKNOWN for photo_id in self.photo_ids)

    def rank(self, model: str, embeddings: Iterable[tuple[int, bytes]]) -> None:
        for photo_id, stored in embeddings:
            vector = np.frombuffer(stored, "<f2")
            scores = [float(vector @ v) + bonus for v, bonus in self._samples[model] if len(v) == len(vector)]
            self._priority[photo_id] = max([self._priority.get(photo_id, -1.0), *scores])

    def take(self, most: int) -> list[int]:
        best = heapq.nlargest(most, self.photo_ids, key=lambda i: self._priority.get(i, self.UNKNOWN))
        for photo_id in best:
            del self.photo_ids[photo_id]
        return best


class Searched(NamedTuple):
    """What one locator proposed in a photo, and what each of its detectors made of that."""

    length: int
    proposals: bytes
    hits: dict[int, list[tuple[Box, float]]]


def _search_stage(locator: str, detector_ids: Sequence[int], generation: int) -> Stage:
    """Detectors with the same locator propose the same boxes, and so share a stage."""
    compute, store = partial(search_photo, detector_ids, generation), partial(_store_searched, locator)
    return Stage(search_stage(locator), "1", compute, store)


def search_photo(detector_ids: Sequence[int], generation: int, inputs: PhotoInputs) -> Searched:
    from photo_tagger.library.detectors.training import SEARCH_SIZE, load_detector
    from photo_tagger.photos.reading import read_bytes

    loaded = {i: detector for i in detector_ids if (detector := load_detector(inputs.setup, i, generation))}
    if not loaded:
        return Searched(0, b"", {})
    animals = [each.body for each in inputs.detection().appearances if each.kind != "person" and each.body]
    propose = next(iter(loaded.values())).propose
    rows = propose(inputs.pixels(SEARCH_SIZE), animals)
    with inputs.catalog.reading() as db:
        frames = videos.frames(db, inputs.photo_id or 0)
    for frame in frames:
        if len(more := propose(read_bytes(frame, SEARCH_SIZE).pixels)):
            more[:, :4] = WHOLE  # a find has no time, so only the poster frame can give it a box
            rows = np.vstack([rows, more]) if len(rows) else more
    found = {
        i: [(each.box, each.score) for each in detector.score_proposals(rows)]
        for i, detector in loaded.items()
    }
    return Searched(len(rows), rows.astype("<f2").tobytes(), found)


def _store_searched(locator: str, db: Connection, photo_id: int, searched: Searched) -> None:
    if not searched.hits:  # its detectors were deleted before it ran, and an undo may bring them back
        record.invalidate(db, [photo_id], search_stage(locator))
    hits.put_proposals(db, locator, photo_id, searched.length, searched.proposals)
    for detector_id, found in searched.hits.items():
        if detectors.get(db, detector_id):
            hits.put_hits(db, detector_id, photo_id, found)


def _embed_scene(inputs: PhotoInputs) -> bytes:
    from photo_tagger.detectors.dino.features import shared_extractor
    from photo_tagger.photos.previews import THUMBNAIL_SIZE
    from photo_tagger.photos.reading import read_bytes

    with inputs.catalog.reading() as db:
        thumbnail = photos.thumbnail(db, inputs.photo_id or 0) or b""
    pixels = read_bytes(thumbnail, THUMBNAIL_SIZE // 2).pixels
    return shared_extractor(inputs.setup.models).embed_thumbnail(pixels).astype("<f2").tobytes()


SCENE_STAGE = Stage(SCENE, "1", _embed_scene, hits.put_scene_embedding)


def _train(setup: WorkerSetup, detector_id: int) -> None:
    from photo_tagger.library.detectors.training import train_and_store

    train_and_store(setup, detector_id)
