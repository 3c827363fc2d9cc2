"""Which implementations analyse this library's photos, and the models that they need."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import NamedTuple

from photo_tagger.catalog import photos, settings
from photo_tagger.catalog.database import Catalog
from photo_tagger.errors import UserError
from photo_tagger.library.workers import HEARTBEAT_SECONDS, usable_cores
from photo_tagger.models.known import MODELS, Model
from photo_tagger.models.store import ModelStore
from photo_tagger.records import Progress
from photo_tagger.vision.engine import Engine

CHOICES = ("auto", "builtin")
HOW_TO_SUPPLY = (
    "To add them, use Settings, or `photo-tagger models` when online, or `photo-tagger models --from FOLDER`."
)


class ModelState(NamedTuple):
    model: Model
    ready: bool


class Fetch:
    """Fetches the missing models on a thread of its own, from the moment it is made."""

    def __init__(self, store: ModelStore, insist: bool = False) -> None:
        self.progress = Progress("fetching")
        self._cancelled = threading.Event()
        self._thread = ThreadPoolExecutor(1, "fetch")
        self._failures = self._thread.submit(store.fetch, self._report, insist)

    def done(self, seconds: float = 0) -> bool:
        return bool(wait([self._failures], seconds).done)

    def follow(self) -> Iterator[Progress]:
        """Progress until the end, and then a notice of what could not be had."""
        while not self.done(HEARTBEAT_SECONDS):
            yield self.progress
        if failures := self._failures.result():
            lines = [
                f"• {model.title}, for {model.without}: {failures[model.name].rstrip('.')}."
                for model in MODELS
                if model.name in failures
            ]
            notice = "\n".join(["Built-in methods stand in for these models:", *lines, HOW_TO_SUPPLY])
            yield Progress("fetching", notice=notice)

    def close(self) -> None:
        self._cancelled.set()
        self._thread.shutdown()

    def _report(self, title: str, done: int, total: int) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        self.progress = Progress("fetching", done, total, title)


class Models:
    """The downloaded models, which all of a user's libraries share."""

    def __init__(self) -> None:
        self.store = ModelStore()

    def all(self) -> list[ModelState]:
        ready = self.store.ready()
        return [ModelState(model, model.name in ready) for model in MODELS]

    def fetch(self) -> Iterator[Progress]:
        with closing(Fetch(self.store, insist=True)) as fetch:
            yield from fetch.follow()

    def import_from(self, folder: Path) -> list[Model]:
        """Take any of the missing models from a folder, and return those that were there."""
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder.")
        return self.store.import_from(folder)


class Engines:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.models = Models()

    def choice(self) -> str:
        """One of CHOICES."""
        with self._catalog.reading() as db:
            return settings.get(db, "engine")

    def choose(self, choice: str) -> None:
        """After a change, the next scan analyses the photos again. Every decision stays."""
        if choice not in CHOICES:
            raise UserError(f"The engine is {' or '.join(CHOICES)}, not {choice}.")
        if choice != self.choice():
            with self._catalog.writing() as db:
                settings.put(db, "engine", choice)
                self.reanalyse()

    def current(self) -> Engine:
        return Engine.using(self.models.store.ready() if self.choice() == "auto" else set())

    def fetching(self) -> AbstractContextManager[Fetch | None]:
        """Start fetching, if this library wants any model that is missing."""
        wanted = self.choice() == "auto" and self.models.store.missing()
        return closing(Fetch(self.models.store)) if wanted else nullcontext()

    def outdated(self) -> int:
        """How many photos were analysed by another engine than would be used now."""
        with self._catalog.reading() as db:
            return len(photos.analysed_otherwise(db, self.current().signature))

    def reanalyse(self) -> None:
        """Have the next scan bring the outdated photos up to date."""
        with self._catalog.writing() as db:
            settings.put(db, "reanalyse", 1)

    def cores(self) -> int:
        """How many to use; 0 for all."""
        with self._catalog.reading() as db:
            return settings.get(db, "cores")

    def use_cores(self, cores: int) -> None:
        with self._catalog.writing() as db:
            settings.put(db, "cores", cores)

    def worker_count(self) -> int:
        return min(self.cores() or usable_cores(), usable_cores())
