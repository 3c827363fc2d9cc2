"""What the user took back stays taken back, and someone forgotten leaves no trace."""

import json
import random
import shutil
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from photo_tagger.catalog import detectors
from photo_tagger.errors import UserError
from photo_tagger.geometry import Box
from photo_tagger.library import Library
from photo_tagger.library.transfer import backups
from tests.fakes import add_family, finish
from tests.pictures import RED, mwg, packet, region, save
from tests.scans import appearance_of, confirmed, scan, tag


@pytest.fixture
def tagged(library, album):
    """Ann is in a and b, Bob in c, and Zelda in d."""
    for seed, name in enumerate("abcd"):
        save(album / f"{name}.png", seed=seed)
    scan(library, album)
    for file, name in zip("abcd", ["Ann", "Ann", "Bob", "Zelda"], strict=True):
        tag(library, album / f"{file}.png", name, RED)
    for title, query in {"Hers": "Ann", "Zelda": "Zelda", "Bob and Zelda": "Bob or Zelda"}.items():
        library.albums.save_search(title, query)
    return library


def who(library, name):
    return library.people.called(name).id


def state(library):
    tags = {file: [name for name, _ in found] for file, found in confirmed(library).items()}
    return (
        tags,
        sorted(library.people.names()),
        {album.name: album.query for album in library.albums.all()},
    )


def files_holding(library, trace):
    """The files in the library's folder that hold these bytes, even in an archive."""

    def read(path):
        return (
            zipfile.Path(path, "decisions.json").read_bytes() if path.suffix == ".zip" else path.read_bytes()
        )

    readable = (
        p for p in library.folder.rglob("*") if p.is_file() and p.stat().st_size and "-shm" not in p.name
    )
    return [path.name for path in readable if trace in read(path)]


def swap(library, _):
    ann, bob = who(library, "Ann"), who(library, "Bob")
    for card, name in ((ann, "Spare"), (bob, "Ann"), (ann, "Bob")):
        library.decide.rename(card, name)


def reuse(library, album):
    library.decide.rename(who(library, "Ann"), "Anna")
    tag(library, album / "c.png", "Ann", RED)


def split_and_merge(library, album):
    other = library.decide.split_off([appearance_of(library, album / "b.png", "Ann")]).card
    library.backups.save(album.parent / "between.zip")
    library.decide.merge([other], who(library, "Ann"))


def untag_and_tag(library, album):
    library.decide.untag(who(library, "Ann"), [(library.photos.at(album / "b.png"), None)])
    library.backups.save(album.parent / "between.zip")
    tag(library, album / "b.png", "Ann", RED)


def there_and_back(library, album):
    ann = library.decide.rename(who(library, "Ann"), "Anna").card
    library.backups.save(album.parent / "between.zip")
    library.decide.rename(ann, "Ann")


def forget_and_reuse(library, album):
    library.decide.forget(who(library, "Zelda"))
    tag(library, album / "c.png", "Zelda", RED)


def forget_and_retag(library, album):
    library.decide.forget(who(library, "Zelda"))
    tag(library, album / "d.png", "Bea", RED)


def untag_and_tag_elsewhere(library, album):
    library.decide.untag(who(library, "Ann"), [(library.photos.at(album / "b.png"), None)])
    tag(library, album / "b.png", "Ann", Box(0.6, 0.6, 0.9, 0.9))


CHANGES = {
    "untag": lambda lib, album: lib.decide.untag(who(lib, "Ann"), [(lib.photos.at(album / "b.png"), None)]),
    "reject": lambda lib, album: lib.decide.reject([appearance_of(lib, album / "b.png", "Ann")]),
    "retag": lambda lib, album: tag(lib, album / "b.png", "Bob", RED),
    "rename": lambda lib, _: lib.decide.rename(who(lib, "Ann"), "Anna"),
    "merge": lambda lib, _: lib.decide.merge([who(lib, "Ann")], who(lib, "Bob")),
    "hide": lambda lib, _: lib.decide.hide([who(lib, "Ann")]),
    "forget": lambda lib, _: lib.decide.forget(who(lib, "Zelda")),
    **{change.__name__: change for change in (swap, reuse, split_and_merge, untag_and_tag, there_and_back)},
    **{change.__name__: change for change in (forget_and_reuse, forget_and_retag, untag_and_tag_elsewhere)},
}


def as_format_1(path):
    tables = json.loads(zipfile.Path(path, "decisions.json").read_bytes()) | {"version": 1}
    del tables["aliases"], tables["album_aliases"], tables["detector_aliases"]
    added = ("uid", "made", "state", "origin", "date_precision", "utc_offset", "date_source")
    for rows in filter(lambda rows: isinstance(rows, list), tables.values()):
        rows[:] = [{field: value for field, value in row.items() if field not in added} for row in rows]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("decisions.json", json.dumps(tables))


@pytest.mark.parametrize("change", CHANGES)
def test_older_backups_change_nothing(tagged, album, tmp_path, change):
    tagged.backups.save(tmp_path / "before.zip")
    CHANGES[change](tagged, album)
    expected = state(tagged)
    for backup in tmp_path.glob("*.zip"):
        tagged.backups.restore(backup)
        assert state(tagged) == expected


@pytest.mark.parametrize("change", ["untag", "reject", "retag", "rename", "merge", "forget", "swap", "reuse"])
def test_a_backup_in_format_1_changes_nothing(tagged, album, tmp_path, change):
    with tagged.catalog.writing() as db:  # as the migration leaves them
        db.execute("UPDATE subjects SET uid = format_1_uid(name)")
        db.execute("UPDATE decisions SET made = 0")
    tagged.backups.save(old := tmp_path / "before.zip")
    as_format_1(old)
    CHANGES[change](tagged, album)
    expected = state(tagged)
    tagged.backups.restore(old)
    assert state(tagged) == expected


def test_someone_forgotten_in_format_1_stays_forgotten(tagged, tmp_path):
    tagged.backups.save(old := tmp_path / "before.zip")
    as_format_1(old)
    tagged.decide.forget(who(tagged, "Zelda"))
    with tagged.catalog.writing() as db:
        db.execute("DELETE FROM aliases")
        db.execute("UPDATE decisions SET made = 0")
    expected = state(tagged)
    tagged.backups.restore(old)
    assert state(tagged) == expected


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("steps", [["scan", "new"], ["new", "scan"], ["old", "scan", "new"]], ids=" ".join)
def test_a_new_library_agrees_with_the_backup_whatever_the_sidecars_say(
    tagged, album, tmp_path, change, steps
):
    finish(tagged.exports.xmp())
    tagged.backups.save(tmp_path / "old.zip")
    CHANGES[change](tagged, album)
    tagged.backups.save(tmp_path / "new.zip")
    with Library(tmp_path / "other") as other:
        for step in steps:
            scan(other, album) if step == "scan" else other.backups.restore(tmp_path / f"{step}.zip")
        scan(other, album)
        expected, found = state(tagged), state(other)
        assert found[:2] == expected[:2]
        assert set(found[2].values()) == set(expected[2].values())
        assert change != "forget" or not files_holding(other, b"Zelda")


@pytest.mark.parametrize(("change", "names"), [("rename", ["Anna"]), ("forget", [])])
def test_a_backup_overrules_a_name_that_came_from_another_programs_file(
    library, album, tmp_path, change, names
):
    save(album / "a.png")
    (album / "a.png.xmp").write_bytes(packet(mwg(region("Ann"))))
    scan(library, album)
    library.decide.rename(who(library, "Ann"), "Anna") if names else library.decide.forget(
        who(library, "Ann")
    )
    library.backups.save(tmp_path / "tags.zip")
    with Library(tmp_path / "other") as other:
        scan(other, album)
        other.backups.restore(tmp_path / "tags.zip")
        assert state(other)[:2] == ({"a.png": names}, names)


def test_a_rejected_tag_that_began_without_a_box_does_not_return(tagged, album, tmp_path):
    tag(tagged, album / "c.png", "Cat")
    tagged.backups.save(tmp_path / "old.zip")
    tag(tagged, album / "c.png", "Cat", RED)
    tagged.decide.reject([appearance_of(tagged, album / "c.png", "Cat")])
    tagged.backups.restore(tmp_path / "old.zip")
    assert tagged.photos.find("Cat") == []


def add_detector(library, name):
    with library.history.step("Register") as edit:
        return detectors.add(edit, name, "object")


@pytest.mark.parametrize("verdicts", [("no", "yes"), ("yes", "no")])
def test_of_two_answers_about_one_find_the_later_holds(tagged, tmp_path, verdicts):
    kites = add_detector(tagged, "Kites")
    for verdict, box in zip(verdicts, (Box(0, 0, 0.5, 0.5), Box(0, 0, 0.5, 0.7)), strict=True):
        with tagged.history.step("Answer") as edit:
            detectors.decide(edit, kites, 1, box, verdict)
        tagged.backups.save(tmp_path / f"{verdict}.zip")
    for verdict in (*verdicts, verdicts[0]):
        tagged.backups.restore(tmp_path / f"{verdict}.zip")
        assert len(tagged.detectors.finds(kites)) == (verdicts[1] == "yes")
    with tagged.catalog.reading() as db:
        assert len(detectors.decisions(db, kites)) == 1


def test_a_person_cannot_take_a_detectors_name(tagged, album):
    add_detector(tagged, "Kites")
    for edit in (
        lambda: tag(tagged, album / "a.png", "kites"),
        lambda: tagged.decide.rename(who(tagged, "Ann"), "KITES"),
        lambda: tagged.decide.name([appearance_of(tagged, album / "a.png", "Ann")], "Kites"),
    ):
        with pytest.raises(UserError, match="name of a detector"):
            edit()


@pytest.mark.parametrize("detector_first", [False, True])
def test_a_detector_makes_way_for_a_restored_person(tagged, tmp_path, detector_first):
    with Library(tmp_path / "other") as other:
        other.follow_ups.run = lambda _: None
        add_detector(other, "Bob")
        other.albums.save_search("Sleighs", "Bob")
        source, target = (tagged, other) if detector_first else (other, tagged)
        source.backups.save(tmp_path / "tags.zip")
        for _ in range(2):
            target.backups.restore(tmp_path / "tags.zip")
        assert [detector.name for detector in target.detectors.all()] == ["Bob (object)"]
        albums = state(target)[2]
        assert (albums["Sleighs"], albums["Bob and Zelda"]) == ('"Bob (object)"', '"Bob" or "Zelda"')


def test_forgetting_takes_the_name_out_of_albums_backups_and_catalogues_set_aside(tagged):
    tagged.decide.rename(who(tagged, "Zelda"), "Zelda Quill")
    tagged.backups.roll()
    tagged.catalog.shred()
    (tagged.folder / "damaged-2020-01-01-000000.000").mkdir()
    for aside in ("catalog-version-1.sqlite", "damaged-2020-01-01-000000.000/catalog.sqlite"):
        shutil.copy(tagged.catalog.path, tagged.folder / aside)
    assert len(files_holding(tagged, b"Zelda")) == 4
    before = state(tagged)
    tagged.decide.forget(who(tagged, "Zelda Quill"))
    assert files_holding(tagged, b"Zelda") == files_holding(tagged, b"zelda") == []
    assert state(tagged)[2] == {"Hers": '"Ann"', "Bob and …": '"Bob"'}
    assert len(tagged.backups.all()) == 1
    tagged.history.undo()
    scan(tagged)
    assert state(tagged) == before
    tagged.backups.roll(now=True)
    tagged.history.redo()
    tagged.backups.roll()
    assert files_holding(tagged, b"Zelda") == []


@pytest.mark.parametrize("room_once_deleted", [False, True])
def test_old_backups_go_even_if_the_disk_is_full(tagged, monkeypatch, room_once_deleted):
    tagged.backups.roll()
    write = backups._write

    def write_if_room(*arguments):
        if tagged.backups.all() or not room_once_deleted:
            raise UserError("The disk is full.")
        write(*arguments)

    monkeypatch.setattr(backups, "_write", write_if_room)
    if room_once_deleted:
        tagged.decide.forget(who(tagged, "Zelda"))
    else:
        with pytest.raises(UserError, match="new one cannot be written"):
            tagged.decide.forget(who(tagged, "Zelda"))
    assert (files_holding(tagged, b"Zelda"), len(tagged.backups.all())) == ([], room_once_deleted)


def test_a_backup_that_cannot_be_deleted_is_reported_and_goes_later(tagged, monkeypatch):
    def refuse(path, **_):
        if path.suffix == ".zip":
            raise PermissionError(13, "In use", str(path))

    tagged.backups.roll()
    with monkeypatch.context() as patch, pytest.raises(UserError, match="Traces"):
        patch.setattr(Path, "unlink", refuse)
        tagged.decide.forget(who(tagged, "Zelda"))
    tagged.close()
    assert files_holding(tagged, b"Zelda") == []


def test_forgetting_reaches_photos_in_a_removed_folder(tagged, album):
    tagged.folders.remove(album)
    tagged.decide.forget(who(tagged, "Zelda"))
    scan(tagged, album)
    assert tagged.photos.details(tagged.photos.at(album / "d.png")).tags == []


def test_forgetting_reaches_automatic_tags_in_a_removed_folder(library, album):
    photos = add_family(library, album)
    ann = library.decide.rename(library.people.cards()[0].id, "Ann").card
    library.folders.remove(album)
    library.decide.forget(ann)
    assert add_family(library, album) == photos
    assert [card.photos for card in library.people.cards()] == [4]
    assert len(library.people.leftovers()) == 1


def test_forgetting_leaves_no_stray_copy_in_a_well_used_file(tagged, monkeypatch):
    chance = random.Random(0)
    rows = {f"stray {n}": chance.randbytes(chance.randrange(500, 1000)).hex() for n in range(1000)}
    gone = chance.sample(list(rows), 500)
    with tagged.catalog.writing() as db:
        db.execute("CREATE TABLE strays (id INTEGER PRIMARY KEY, name, text)")
        ids = chance.sample(range(len(rows)), len(rows))
        db.executemany("INSERT INTO strays VALUES (?, ?, ?)", zip(ids, rows, rows.values(), strict=True))
        db.executemany("DELETE FROM strays WHERE name = ?", [(name,) for name in gone])
    with monkeypatch.context() as patch, pytest.raises(UserError, match="as soon as there is room"):
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        tagged.decide.forget(who(tagged, "Zelda"))
    tagged.backups.roll()
    stored = tagged.catalog.path.read_bytes()
    assert [name for name in gone if rows[name][:32].encode() in stored] == []


@pytest.mark.parametrize("what", ["person", "group", "folder"])
def test_no_crop_or_embedding_is_left_on_disk_while_the_library_is_open(library, album, what):
    add_family(library, album)
    card = tag(library, album / "4.jpg", "Ann").card if what == "person" else library.people.cards()[0].id
    finish(library.scanner.catch_up())
    with library.catalog.writing() as db:
        db.execute(
            "INSERT INTO standby_embeddings SELECT appearance_id, cue, '', 1, randomblob(99), 0 "
            "FROM embeddings"
        )
        theirs = f"(SELECT id FROM appearances WHERE card_id = {card})"
        traces = [
            blob[len(blob) // 2 :][:32]
            for sql in (
                f"SELECT vector FROM embeddings WHERE appearance_id IN {theirs}",
                f"SELECT vector FROM standby_embeddings WHERE appearance_id IN {theirs}",
                f"SELECT substr(jpeg, -300, 100) FROM portraits WHERE appearance_id IN {theirs}",
                f"SELECT vector FROM sightings WHERE id IN {theirs} AND length(vector)",
                "SELECT vector FROM exemplars",
            )
            for (blob,) in db.execute(sql)
        ]
    assert all(files_holding(library, trace) for trace in traces)
    if what == "folder":
        library.follow_ups.run = lambda steps: finish(steps())
        library.folders.remove(album)
    else:
        library.decide.forget(card)
    assert [trace for trace in traces if files_holding(library, trace)] == []


def test_removing_a_folder_leaves_no_embedding_or_average_on_disk(library, tmp_path):
    add_family(library, tmp_path / "Family")
    with library.catalog.reading() as db:
        sql = "SELECT vector FROM embeddings UNION SELECT vector FROM sightings WHERE length(vector)"
        vectors = [vector for (vector,) in db.execute(sql)]
    library.folders.remove(tmp_path / "Family")
    stored = b"".join(path.read_bytes() for path in library.folder.glob("catalog.sqlite*"))
    assert vectors and not [vector for vector in vectors if vector[:32] in stored]
