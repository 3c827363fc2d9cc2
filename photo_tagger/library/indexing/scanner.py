"""A scan: survey the folders, run the stale stages, recognise who is who, and then run the detectors."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from importlib import import_module
from itertools import islice, pairwise
from pathlib import Path

from photo_tagger.catalog import files, places
from photo_tagger.catalog import stages as record
from photo_tagger.catalog.database import Catalog
from photo_tagger.catalog.people import appearances
from photo_tagger.catalog.stages import METADATA, PREVIEW, TAGS
from photo_tagger.library.events import Events, Steps
from photo_tagger.library.indexing.backlog import Backlog
from photo_tagger.library.indexing.engines import Engines
from photo_tagger.library.indexing.geocoding import update_places
from photo_tagger.library.indexing.runner import Runner
from photo_tagger.library.indexing.stages import Stage
from photo_tagger.library.indexing.survey import Survey
from photo_tagger.library.indexing.workers import Workers
from photo_tagger.library.models import Fetch
from photo_tagger.library.sources.folders import Folders
from photo_tagger.photos.finding import PhotoFile
from photo_tagger.plurals import count
from photo_tagger.records.jobs import Activity, Progress

SCREENFUL = 24
PREVIEWS_IN_A_ROUND = 10 * SCREENFUL
SECONDS_BETWEEN_GROUPINGS = 3
SHARE_OF_TIME_GROUPING = 0.05


class Scanner:
    """Every job here may stop anywhere, and the next scan carries on.

    A scanner that is told which photos are `on_screen` is interactive. It shows thumbnails and groups as
    early as it can, and keeps long computations out of its own process, which has a window to draw.
    `revision` is the catalogue's latest when it was opened.
    """

    def __init__(
        self,
        catalog: Catalog,
        folders: Folders,
        engines: Engines,
        search_detectors: Steps,
        events: Events,
        revision: int,
        on_screen: deque[int] | None,
    ) -> None:
        self._catalog, self._folders, self._engines, self._events = catalog, folders, engines, events
        self._search_detectors, self._on_screen = search_detectors, on_screen
        self._interactive = on_screen is not None
        self._caught_up_to = revision
        self._recognition_worker = Workers(1)

    def scan(self, folders: Sequence[Path] = ()) -> Iterator[Progress]:
        """Add these folders and bring them up to date; with none, all the library's folders."""
        yield Progress("finding")
        chosen = self._folders.add(*folders) or self._folders.roots()
        fetching = self._engines.fetching(self._engines.needs_dinov2())
        with fetching as fetch, closing(Workers(self._engines.worker_count())) as workers:
            survey = Survey(self._catalog)
            for folder in _outermost(chosen):
                yield from survey.walk(folder)
            self._events.emit("photos", "people")
            if self._on_screen is None:
                yield from fetch.follow() if fetch else ()
                for step in self._read(*self._runner(workers), survey.to_read):
                    if survey.to_read:
                        _import_recognition()
                    yield step
            else:
                backlog = Backlog(self._catalog, survey.to_read, self._on_screen)
                yield from self._read_thumbnails_first(workers, backlog, fetch)
            runner, stages = self._runner(workers)
            without_analysis = [stage for stage in stages if stage.name in (METADATA, PREVIEW, TAGS)]
            yield from self._read(runner, without_analysis, survey.unread_raws())
            yield from self._analyse(runner, stages, everything=True)
            if self._engines.needs_dinov2():  # as it may now for the first time
                yield from self._engines.fetch_dinov2()
                if self._engines.current() != runner.setup.engine:
                    yield from self._analyse(*self._runner(workers), everything=True)
            workers.wind_down()
            with self._catalog.writing() as db:
                appearances.switch_to_pending_embeddings(db)
            yield from self._recognise()
        yield from self._search_detectors()

    def catch_up(self) -> Iterator[Progress]:
        """What follows from an edit: run the stages that it invalidated, and spread names."""
        with closing(Workers(self._engines.worker_count())) as workers:
            yield from self._analyse(*self._runner(workers))
        yield from self._recognise()

    def regroup(self) -> Iterator[Progress]:
        """Group everyone afresh. Decisions stay."""
        return self._recognise(afresh=True)

    def close(self) -> None:
        self._recognition_worker.close()

    def _runner(self, workers: Workers) -> tuple[Runner, list[Stage]]:
        setup = self._engines.worker_setup()
        return Runner(self._catalog, setup, workers), self._engines.stages(setup.engine)

    def _read_thumbnails_first(
        self, workers: Workers, backlog: Backlog, fetch: Fetch | None
    ) -> Iterator[Progress]:
        """This decodes most new files twice, which is the price of seeing them all so much sooner."""
        total = len(backlog)
        for step in self._report("reading", self._preview(workers, backlog, fetch), total):
            yield fetch.progress if fetch and not fetch.done() and fetch.progress.total else step
        yield from fetch.follow() if fetch else ()
        runner, stages = self._runner(workers)
        analysed = total - len(backlog)
        running = (analysed + done for done in runner.run_on_files(stages, backlog))
        yield from self._report("analysing", running, total)

    def _preview(self, workers: Workers, backlog: Backlog, fetch: Fetch | None) -> Iterator[int]:
        """Thumbnails of the new files. Between rounds a screenful is analysed, so people show early too."""

        def is_new(file: PhotoFile) -> bool:
            with self._catalog.reading() as db:
                return files.photo_at(db, file.path) is None

        found = backlog.newest_first
        for first, end in pairwise([0, *range(SCREENFUL, len(found), PREVIEWS_IN_A_ROUND), len(found)]):
            has_models = not fetch or fetch.done()
            runner, stages = self._runner(workers)
            if first and has_models:
                yield from (first for _ in runner.run_on_files(stages, islice(backlog, SCREENFUL)))
            yield from (first + done for done in runner.preview(stages, filter(is_new, found[first:end])))

    def _read(self, runner: Runner, stages: list[Stage], found: Sequence[PhotoFile]) -> Iterator[Progress]:
        return self._report("reading", runner.run_on_files(stages, found), len(found))

    def _analyse(self, runner: Runner, stages: list[Stage], everything: bool = False) -> Iterator[Progress]:
        """Run the stale stages of the photos that were invalidated lately, or of all photos.

        Storing a result can invalidate its photo again, as when a tag is imported where nobody was detected.
        """
        while True:
            with self._catalog.reading() as db:
                invalidated = record.invalidated_since(db, self._caught_up_to)
                self._caught_up_to = record.latest_revision(db)
            if not (stale := runner.stale(stages, None if everything else invalidated)):
                break
            yield from self._report("analysing", runner.run(stages, stale), len(stale))
            self._events.emit("pictures")
            everything = False
        if runner.failed:
            notice = f"{count(len(runner.failed), 'file')} could not be analysed; the next scan tries again."
            yield Progress("analysing", notice=notice)

    def _report(self, activity: Activity, running: Iterator[int], total: int) -> Iterator[Progress]:
        """Announce a runner's results as they are stored, and group what there is now and then."""
        announced, next_grouping = 0, time.monotonic() + SECONDS_BETWEEN_GROUPINGS
        for done in running:
            if done > announced:
                announced = done
                self._events.emit("photos", "people")
            yield (progress := Progress(activity, done, total))
            if self._interactive and (began := time.monotonic()) > next_grouping:
                yield from (progress for _ in self._recognise())
                pause = (time.monotonic() - began) / SHARE_OF_TIME_GROUPING
                next_grouping = time.monotonic() + max(pause, SECONDS_BETWEEN_GROUPINGS)

    def _recognise(self, afresh: bool = False) -> Iterator[Progress]:
        with self._catalog.reading() as db:
            if not (afresh or appearances.awaits_recognition(db) or places.last_queued(db)):
                return
        yield Progress("grouping")
        request = (self._catalog.path, afresh)
        if self._interactive:
            yield from (Progress("grouping") for _ in self._recognition_worker.call(_recognise, request))
        else:
            _recognise(request)
        self._events.emit("photos", "people")


def _outermost(folders: Sequence[Path]) -> list[Path]:
    return [f for f in dict.fromkeys(folders) if not any(other in f.parents for other in folders)]


def _import_recognition() -> None:
    """Import the slow modules while the workers are busy, so that the end of the scan need not wait."""
    import_module("photo_tagger.library.recognition")
    import_module("photo_tagger.library.duplicates.finding")


def _recognise(request: tuple[Path, bool]) -> None:
    from photo_tagger.library.recognition import recognise  # slow to import

    path, afresh = request
    with closing(Catalog(path)) as catalog:
        recognise(catalog, afresh=afresh)
        update_places(catalog)
