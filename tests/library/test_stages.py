import io
import logging
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from photo_tagger.appearance import Embedding
from photo_tagger.catalog import stages as record
from photo_tagger.catalog.database import column
from photo_tagger.geometry import Box
from photo_tagger.library import Library
from photo_tagger.library.indexing import engines, inputs, runner
from photo_tagger.photos import reading
from photo_tagger.photos.orientation import turn_box
from tests.fakes import finish
from tests.pictures import RED, exif, save
from tests.scans import RedPatchAnalyser, confirmed, scan, tag

CORNER = Box(0.6, 0.6, 0.8, 0.9)
ANALYSIS = {"detect", "faces", "clothes", "animals", "portraits"}


class CountingAnalyser(RedPatchAnalyser):
    face_model = "first"

    def __init__(self):
        self.calls = Counter()

    def detect(self, decode):
        self.calls["detect"] += 1
        return super().detect(decode)

    def embed_faces(self, decode, detection):
        self.calls["faces"] += 1
        decode(100)
        return [Embedding(self.face_model, np.ones(4), 1.0) for _ in detection.appearances]


@pytest.fixture
def analyser(album, monkeypatch):
    analyser = CountingAnalyser()
    monkeypatch.setattr(inputs, "load_analyser", lambda *_: analyser)
    return analyser


@pytest.fixture
def path(library, album, analyser):
    path = save(album / "a.jpg", exif=exif(DateTimeOriginal="2019:07:04 15:00:00"))
    scan(library, album)
    tag(library, path, "Ann", RED)
    analyser.calls.clear()
    return path


@pytest.fixture
def decodes(monkeypatch):
    """The path of every file that is decoded."""
    paths, read = [], reading._photo
    monkeypatch.setattr(reading, "_photo", lambda *words: paths.append(words) or read(*words))
    return paths


def raise_version(monkeypatch, name):
    listed = engines.photo_stages
    monkeypatch.setattr(
        engines,
        "photo_stages",
        lambda versions: [replace(s, version="next") if s.name == name else s for s in listed(versions)],
    )


def select(library, sql):
    with library.catalog.reading() as db:
        return column(db, sql)


def test_all_stages_of_a_new_photo_share_one_decode(library, album, analyser, decodes):
    save(album / "a.jpg")
    scan(library, album)
    assert (len(decodes), analyser.calls) == (1, {"detect": 1, "faces": 1})


def test_a_rescan_or_a_copy_runs_no_analysis(library, album, path, analyser):
    (album / "copy.jpg").write_bytes(path.read_bytes())
    scan(library)
    assert not analyser.calls
    assert confirmed(library).keys() == {"a.jpg", "copy.jpg"}


def test_a_new_face_model_runs_no_detector_and_keeps_appearance_ids(library, path, analyser, monkeypatch):
    ids = select(library, "SELECT id FROM appearances")
    analyser.face_model = "second"
    raise_version(monkeypatch, "faces")
    scan(library)
    assert analyser.calls == {"faces": 1}
    assert select(library, "SELECT id FROM appearances") == ids
    assert select(library, "SELECT model FROM embeddings") == ["second"]
    assert select(library, "SELECT model FROM standby_embeddings") == []


def test_a_new_detector_runs_the_stages_after_it_and_keeps_ids_and_names(
    library, path, analyser, monkeypatch
):
    before = select(library, "SELECT id FROM appearances"), confirmed(library)
    raise_version(monkeypatch, "detect")
    scan(library)
    assert analyser.calls == {"detect": 1, "faces": 1}
    assert (select(library, "SELECT id FROM appearances"), confirmed(library)) == before


def test_the_old_models_embeddings_serve_until_the_whole_library_has_new_ones(
    library, album, path, analyser, monkeypatch
):
    save(album / "b.jpg", seed=1)
    scan(library)
    analyser.face_model = "second"
    raise_version(monkeypatch, "faces")
    job = library.scanner.scan()
    next(step for step in job if step.stage == "analysing" and step.done == 1)
    job.close()
    assert select(library, "SELECT model FROM embeddings") == ["first", "first"]
    scan(library)
    assert select(library, "SELECT model FROM embeddings") == ["second", "second"]


def test_an_unplugged_folder_keeps_its_old_embeddings_and_is_not_tried(
    library, album, path, analyser, monkeypatch
):
    drive = save(album.parent / "drive/b.jpg", seed=1).parent
    scan(library, drive)
    away = drive.rename(album.parent / "away")
    analyser.face_model = "second"
    analyser.calls.clear()
    raise_version(monkeypatch, "faces")
    assert scan(library) == [f"{drive} is offline; its photos and tags are kept."]
    assert sorted(select(library, "SELECT model FROM embeddings")) == ["first", "second"]
    assert select(library, "SELECT model FROM standby_embeddings") == ["first"]
    away.rename(drive)
    scan(library)
    assert select(library, "SELECT model FROM embeddings") == ["second", "second"]
    assert select(library, "SELECT model FROM standby_embeddings") == []


def test_a_new_metadata_version_fills_in_old_photos_without_decoding_them(
    library, path, decodes, monkeypatch
):
    with library.catalog.writing() as db:
        db.executescript("UPDATE photos SET taken = NULL; UPDATE files SET taken = NULL;")
    scan(library)
    assert library.photos.find("2019") == []
    raise_version(monkeypatch, "metadata")
    scan(library)
    assert (library.photos.find("2019"), decodes) == ([path], [])


def test_a_rotation_invalidates_every_later_stage(library, path, analyser):
    photo = library.photos.at(path)
    with library.catalog.writing() as db:
        record.complete(db, photo, {record.search_stage("discs"): "1"})
        assert record.completed(db, photo).keys() >= ANALYSIS
    library.rotations.rotate([photo])
    assert select(library, "SELECT stage FROM completed_stages") == []
    finish(library.scanner.catch_up())
    assert analyser.calls == {"detect": 1, "faces": 1}
    assert confirmed(library) == {"a.jpg": [("Ann", pytest.approx(turn_box(RED, 6), abs=0.02))]}


@pytest.mark.parametrize("job", ["run_on_file", "run_on_photo"])
def test_a_photo_rotated_while_it_is_being_analysed(library, path, monkeypatch, job):
    photo, run = library.photos.at(path), getattr(runner, job)

    def overtaken(task):
        result = run(task)
        library.rotations.rotate([photo])
        monkeypatch.setattr(runner, job, run)
        return result

    library.rotations.rotate([photo])
    if job == "run_on_file":
        path.touch()
    monkeypatch.setattr(runner, job, overtaken)
    scan(library)
    assert confirmed(library) == {"a.jpg": [("Ann", pytest.approx(turn_box(RED, 3), abs=0.02))]}
    assert len(library.photos.details(photo).tags) == 1
    assert Image.open(io.BytesIO(library.photos.thumbnail(photo))).size == (96, 64)


def test_a_drawn_box_is_embedded_without_detecting_again(library, path, analyser):
    tag(library, path, "Bob", CORNER)
    finish(library.scanner.catch_up())
    assert analyser.calls == {"faces": 1}
    assert len(select(library, "SELECT 1 FROM embeddings JOIN portraits USING (appearance_id)")) == 2


def test_a_box_in_a_deleted_photo_waits(library, album, path, analyser):
    tag(library, path, "Bob", CORNER)
    path.unlink()
    (album / "note.txt").touch()
    assert (scan(library), analyser.calls) == ([], {})


def test_an_unreadable_first_copy_does_not_hide_a_good_second_one(library, album, path, analyser):
    (album / "b.jpg").write_bytes(path.read_bytes())
    scan(library)
    path.write_bytes(b"damaged")
    library.rotations.rotate([library.photos.at(path)])
    assert finish(library.scanner.catch_up()) == []
    assert Image.open(io.BytesIO(library.photos.picture(library.photos.at(path), 96))).size == (64, 96)


def test_a_photo_that_cannot_be_analysed_again_is_reported_and_logged(library, path, caplog):
    library.rotations.rotate([library.photos.at(path)])
    path.write_bytes(b"damaged")
    with caplog.at_level(logging.WARNING):
        assert finish(library.scanner.catch_up()) == [
            "1 file could not be analysed; the next scan tries again."
        ]
    assert "stays as it was" in caplog.text


def test_results_of_a_model_that_went_missing_are_kept_until_asked(library, path, analyser, monkeypatch):
    monkeypatch.setattr(library.engines.models.store, "ready", set)
    library.engines.choose("auto")
    with library.catalog.writing() as db:
        record.complete(db, library.photos.at(path), {"faces": "resnet/2"})
    finish(library.scanner.scan())
    assert (analyser.calls, library.engines.count_from_missing_models()) == ({}, 1)
    library.engines.reanalyse()
    finish(library.scanner.scan())
    assert (analyser.calls, library.engines.count_from_missing_models()) == ({"faces": 1}, 0)


def test_an_edit_announces_itself_and_its_follow_up_runs_unasked(tmp_path, album, analyser):
    path = save(album / "a.jpg")
    with Library(tmp_path / "own") as library:
        scan(library, album)
        changes = []
        library.events.subscribe(changes.append)
        analyser.calls.clear()
        library.rotations.rotate([library.photos.at(path)])
        assert analyser.calls == {"detect": 1, "faces": 1}
        assert not library.photos.await_grouping()
        assert ["pictures" in change.topics for change in changes if change.by_user] == [True]
        library.history.undo()
        assert analyser.calls["detect"] == 2


def test_forgetting_detects_nothing_again_but_undoing_it_does(library, path, analyser):
    library.decide.forget(library.people.called("Ann").id)
    finish(library.scanner.catch_up())
    assert not analyser.calls
    library.history.undo()
    finish(library.scanner.catch_up())
    assert analyser.calls["detect"] == 1
