"""A detector's renaming or deletion outlasts an older backup, and a newer backup brings it."""

import pytest

from photo_tagger.catalog import detectors, photos
from photo_tagger.catalog.database import value
from photo_tagger.library import Library
from photo_tagger.records.photos import Metadata
from tests.pictures import RED


@pytest.fixture
def other(tmp_path):
    with Library(tmp_path / "other") as opened:
        opened.follow_ups.run = lambda _: None
        yield opened


@pytest.fixture(params=["new", "from format 1"])
def kites(request, library, other):
    """A detector that both libraries have."""
    library.follow_ups.run = lambda _: None
    detector = register(library, "Kites")
    library.albums.save_search("Windy", "Kites")
    if request.param == "from format 1":
        drop_aliases(library)
    merge(library, other)
    if request.param == "from format 1":
        drop_aliases(other)
    return detector


def drop_aliases(library):
    with library.catalog.writing() as db:
        db.execute("DELETE FROM detector_aliases")
        db.execute("DELETE FROM album_aliases")


def register(library, name, picture="kite"):
    with library.history.step("Register") as edit:
        photo = photos.add(edit.db, picture, Metadata(10, 10))
        edit.insert("samples", photo_id=photo, jpeg=b"JPEG")
        detector = detectors.called(edit.db, name) or detectors.add(edit, name, "object")
        detectors.decide(edit, detector, photo, RED, "sample")
    return detector


def merge(source, target):
    source.backups.save(path := source.folder.parent / "tags.zip")
    target.backups.restore(path)


def cards(library):
    return {card.name: card.samples for card in library.detectors.all()}


def assert_both_come_to_have(expected, library, other):
    for source, target in [(other, library), (library, other)] * 2:
        merge(source, target)
        assert cards(target) == expected


def test_a_deleted_detector_stays_deleted_with_its_samples(library, other, kites):
    library.detectors.delete(kites)
    assert_both_come_to_have({}, library, other)
    for each in (library, other):
        with each.catalog.reading() as db:
            assert value(db, "SELECT count(*) FROM samples") == 0


def test_a_renamed_detector_does_not_come_back_under_its_old_name(library, other, kites):
    library.detectors.rename(kites, "Sails")
    assert_both_come_to_have({"Sails": 1}, library, other)
    assert library.albums.called("Windy").query == other.albums.called("Windy").query == '"Sails"'


def test_a_new_detector_with_a_deleted_ones_name_gets_none_of_its_samples(library, other, kites):
    library.detectors.delete(kites)
    register(library, "Kites", "another kite")
    assert_both_come_to_have({"Kites": 1}, library, other)


def test_a_deletion_spares_a_detector_that_was_worked_on_since(library, other, kites):
    library.detectors.delete(kites)
    register(other, "Kites", "another kite")
    merge(library, other)
    assert cards(other) == {"Kites": 2}


def test_a_deletion_that_was_undone_leaves_no_trace(library, other, kites):
    library.detectors.delete(kites)
    library.history.undo()
    assert_both_come_to_have({"Kites": 1}, library, other)


def test_a_restored_deletion_can_be_undone(library, other, kites):
    library.detectors.delete(kites)
    merge(library, other)
    other.history.undo()
    assert cards(other) == {"Kites": 1}


@pytest.mark.usefixtures("kites")
def test_an_album_follows_the_same_rule(library, other):
    library.albums.rename(library.albums.called("Windy").id, "Breezy")
    merge(library, other)
    assert [album.name for album in other.albums.all()] == ["Breezy"]
