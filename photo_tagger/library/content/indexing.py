"""Filling the index of what photos show: the last and slowest job, which only runs if the user wants it."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import takewhile

from photo_tagger.catalog import content
from photo_tagger.catalog.content import CONTENT, IndexedPhoto
from photo_tagger.catalog.database import Catalog
from photo_tagger.library.content.search import ContentSearch
from photo_tagger.library.content.vocabulary import vocabulary
from photo_tagger.library.events import Events, Steps
from photo_tagger.library.indexing.engines import Engines
from photo_tagger.library.indexing.inputs import PhotoInputs, WorkerSetup
from photo_tagger.library.indexing.runner import Runner
from photo_tagger.library.indexing.stages import Stage
from photo_tagger.library.indexing.workers import Workers
from photo_tagger.models.known import float_form
from photo_tagger.plurals import count
from photo_tagger.records.jobs import Progress

VERSION = "siglip 1"  # rises when the network, the vocabulary or the measure of relevance changes
MOST_WORKERS_ON_AN_ACCELERATOR = 4  # each takes about 400 MB of its memory


class ContentIndexer:
    """It can take hours, so a front end runs it after a scan, and stops it to make way for the next."""

    def __init__(
        self,
        catalog: Catalog,
        content: ContentSearch,
        engines: Engines,
        search_detectors: Steps,
        events: Events,
    ) -> None:
        self._catalog, self._content, self._engines, self._events = catalog, content, engines, events
        self._search_detectors = search_detectors

    def run(self, asked: bool = False) -> Iterator[Progress]:
        """Fetch the model if need be, and index the photos that are left, for as long as the feature is on.

        Only if the user has just `asked` is a failed download reported, or tried again within the hour.
        """
        if self._content.is_on():
            with closing(self._run(asked)) as steps:
                yield from takewhile(lambda _: self._content.is_on(), steps)

    def _run(self, asked: bool) -> Generator[Progress, None, None]:
        if not self._content.is_ready():
            yield from (step for step in self._engines.fetch_siglip(insist=asked) if asked or not step.notice)
            if not self._content.is_ready():
                return
        self._events.emit("content")
        with self._catalog.reading() as db:
            waiting = content.waiting(db, VERSION)
        if waiting:
            yield Progress("indexing")
            with closing(Workers(self._worker_count())) as workers:
                yield from self._index(Runner(self._catalog, self._engines.worker_setup(), workers), waiting)
        yield from self._search_detectors()

    def _worker_count(self) -> int:
        count, network = self._engines.worker_count(), self._engines.models.store.path("siglip")
        return min(count, MOST_WORKERS_ON_AN_ACCELERATOR) if float_form(network).is_file() else count

    def _index(self, runner: Runner, photo_ids: list[int]) -> Iterator[Progress]:
        with self._catalog.reading() as db:
            embedded = content.vocabulary_embeddings(db)
        if embedded.keys() != {entry.description for entry in vocabulary()}:
            yield from (Progress("indexing") for _ in runner.workers.call(_embed_vocabulary, runner.setup))
        announced = 0
        for done in runner.run([Stage(CONTENT, VERSION, _index_photo, content.put)], photo_ids):
            if done > announced:
                announced = done
                self._events.emit("content")
            yield Progress("indexing", done, len(photo_ids))
        if runner.failed:
            notice = f"{count(len(runner.failed), 'file')} could not be indexed; the next scan tries again."
            yield Progress("indexing", notice=notice)


def _embed_vocabulary(setup: WorkerSetup) -> None:
    from photo_tagger.library.content.stage import embed_vocabulary  # only workers load the decoders

    embed_vocabulary(setup)


def _index_photo(inputs: PhotoInputs) -> IndexedPhoto:
    from photo_tagger.library.content.stage import index_photo

    return index_photo(inputs)
