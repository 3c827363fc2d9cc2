"""Real scans made cheap: no worker processes, and an analyser that takes a red patch for a face."""

import io
import json
import os
import time
from pathlib import Path

from photo_tagger.appearance import PERSON, Appearance, Detection
from photo_tagger.catalog.database import Catalog
from photo_tagger.errors import UserError
from photo_tagger.library.indexing import inputs, runner, scanner
from photo_tagger.library.indexing.workers import Failure, Workers
from photo_tagger.vision.engine import SCAN_SIZE
from tests.fakes import finish
from tests.pictures import red_patch


class RedPatchAnalyser:
    def detect(self, decode):
        pixels = decode(SCAN_SIZE)
        return Detection([Appearance(PERSON, red_patch(pixels))] if (pixels[..., 0] > 128).any() else [])

    def embed_faces(self, decode, detection):
        return [None] * len(detection.appearances)

    embed_clothes = embed_animals = embed_faces


class InProcess(Workers):
    def map(self, function, tasks, seconds=None):
        for task in tasks:
            try:
                result = function(task)
            except UserError as error:
                result = Failure(str(error), lasting=False)
            yield [(task, result)]


class PassingCatalog(Catalog):
    """A new connection each time, as a test may replace the file."""

    __del__ = Catalog.close


def make_scans_cheap(monkeypatch):
    monkeypatch.setattr(scanner, "Workers", InProcess)
    monkeypatch.setattr(inputs, "load_analyser", lambda *_: RedPatchAnalyser())
    for module in (inputs, runner):
        monkeypatch.setattr(module, "open_catalog", PassingCatalog)


def run_with_a_faulty_decoder(task):
    """For a real worker process."""
    match Path(task.file.path).stem:
        case "crash":
            os._exit(139)
        case "hang":
            time.sleep(600)
    inputs.load_analyser = lambda *_: RedPatchAnalyser()
    return runner.run_on_file(task)


def scan(library, *folders):
    """Returns the notices."""
    library.engines.choose("builtin")
    return finish(library.scanner.scan(folders))


def exported(library):
    """Each file's entry, by the file's name."""
    library.exports.json(stream := io.StringIO())
    return {Path(entry["path"]).name: entry for entry in json.loads(stream.getvalue())["photos"]}


def confirmed(library):
    """By file name, each confirmed name and its face."""
    return {
        file: sorted(
            (each["name"], each["face"] and tuple(each["face"]))
            for each in entry["appearances"]
            if each["status"] == "confirmed"
        )
        for file, entry in exported(library).items()
    }


def tag(library, path, name, box=None, **options):
    return library.decide.tag(name, [(library.photos.at(path), box)], **options)


def appearance_of(library, path, name):
    return next(each.id for each in library.photos.details(library.photos.at(path)).tags if each.name == name)
