"""What the user said, where features meet: marks and albums with exports, copies, edits, undo and backups."""

import json
from contextlib import contextmanager
from itertools import count
from zipfile import ZipFile

import pytest

from photo_tagger.library import Library
from photo_tagger.library.edits.dates import read_date, read_shift
from photo_tagger.records.exchange import CopyChoices
from photo_tagger.records.marks import Marks
from tests.copying import scene, shoot, shrunk
from tests.exchange.programs import edit
from tests.fakes import finish
from tests.located import PARIS, save_at
from tests.pictures import RED, bag, packet, picture, save
from tests.scans import confirmed, exported, scan, tag
from tests.videos import save_video

SHOT = "2019-07-04T12:00:00"


@pytest.fixture
def new_library(tmp_path):
    """Opens another library."""
    numbers, opened = count(), []

    def new_library():
        opened.append(Library(tmp_path / f"library {next(numbers)}"))
        return opened[-1]

    yield new_library
    for each in opened:
        each.close()


@pytest.fixture
def backup(library, tmp_path):
    """Saves a backup of a library as it is now, and returns its path."""
    numbers = count()

    def backup(of=library):
        of.backups.save(path := tmp_path / f"{next(numbers)}.zip")
        return path

    return backup


def ids(library, *paths):
    return [library.photos.at(path) for path in paths]


def scanned(library, *paths):
    scan(library, paths[0].parent)
    return ids(library, *paths)


def dates(library):
    scan(library)
    return [entry["taken"] for entry in exported(library).values()]


def export(library, **options):
    finish(library.exports.xmp(**options))


def retouch(path):
    edit(path, lambda image: image.point(lambda level: level * 0.98))


def albums(library):
    return {card.album.name: card.photos for card in library.albums.cards()}


def library_bytes(library):
    return b"".join(path.read_bytes() for path in library.folder.glob("catalog*")).lower()


# Corrected dates


@pytest.mark.parametrize("embed", [False, True])
def test_a_new_library_reads_our_correction_and_can_take_it_back(library, album, new_library, embed):
    photo = scanned(library, path := shoot(album / "a.jpg", scene()))
    library.marks.set_date(photo, read_date("1978"))
    export(library, embed=embed)
    scan(other := new_library(), album)
    assert (dates(other), other.exports.out_of_date()) == (["1978"], [])
    other.marks.set_date(ids(other, path), None)
    assert dates(other) == [SHOT]
    export(other, embed=embed)
    scan(third := new_library(), album)
    assert dates(third) == [SHOT]


def test_another_picture_that_takes_the_name_gets_none_of_our_date(library, album):
    photo = scanned(library, path := shoot(album / "a.jpg", scene()))
    library.marks.set_date(photo, read_date("1978"))
    export(library)
    shoot(path, scene(1), second=30)
    assert dates(library) == ["2019-07-04T12:00:30"]


def test_an_exported_shift_leaves_the_cameras_time_to_tell_copies_by(library, album, new_library):
    photo = scanned(library, path := shoot(album / "a.jpg", scene()))
    library.marks.shift_dates(photo, read_shift("+2h"))
    export(library)
    shoot(album / "small.jpg", scene().resize((450, 300)))
    scan(other := new_library(), album)
    assert (other.photos.find(""), dates(other)) == ([path], ["2019-07-04T14:00:00"] * 2)


def test_a_date_that_another_program_changes_after_our_export_comes_in(library, album):
    photo = scanned(library, shoot(album / "a.jpg", scene()))
    library.marks.set_date(photo, read_date("1978-08"))
    export(library)
    sidecar = album / "a.jpg.xmp"
    sidecar.write_bytes(sidecar.read_bytes().replace(b"1978-08", b"1981-05"))
    assert dates(library) == ["1981-05"]


# Replaced and edited files


def test_another_programs_sidecar_says_nothing_of_the_picture_that_takes_the_name(library, album):
    path = shoot(album / "a.jpg", scene())
    place = "<exif:GPSLatitude>48,51.5N</exif:GPSLatitude><exif:GPSLongitude>2,17.7E</exif:GPSLongitude>"
    fields = "<xmp:Rating>4</xmp:Rating>", f"<exif:DateTimeOriginal>{SHOT}</exif:DateTimeOriginal>"
    (album / "a.jpg.xmp").write_bytes(packet(bag("dc:subject", "cake"), place, *fields))
    (album / "a.jpg.json").write_text(json.dumps({"description": "Six candles"}))
    (album / ".picasa.ini").write_text("[a.jpg]\nhidden=yes\nrotate=rotate(1)\n")
    scan(library, album)
    shoot(path, scene(1), second=30)
    for _ in range(2):
        assert library.marks.of(*scanned(library, path)) == Marks()
        assert (dates(library), exported(library)["a.jpg"]["place"]) == (["2019-07-04T12:00:30"], None)
        assert exported(library)["a.jpg"]["width"] == 600
        library.marks.set_favourite(ids(library, path))
        export(library)
        library.history.undo()


def test_a_picture_that_takes_the_name_joins_its_folders_album_but_not_picasas(library, album):
    path, ini = (
        shoot(album / "a.jpg", scene()),
        "[.album:1]\nname=Party\n[.album:2]\nname=Best\n[a.jpg]\nalbums=1",
    )
    (album / ".picasa.ini").write_text(ini)
    (album / "metadata.json").write_text(json.dumps({"title": "Trip", "access": "protected"}))

    def holding():
        return [each.name for each in library.albums.holding(*scanned(library, path))]

    scan(library, album)
    assert holding() == ["Party", "Trip"]
    shoot(path, scene(1), second=30)
    assert holding() == ["Trip"]
    (album / ".picasa.ini").write_text(f"{ini},2")
    assert holding() == ["Best", "Trip"]


def test_an_edit_keeps_what_was_imported_although_the_editor_strips_it(library, album):
    scene().save(path := album / "a.jpg", xmp=packet(bag("dc:subject", "cake")))
    (album / "a.jpg.json").write_text(json.dumps({"description": "Six candles"}))
    scan(library, album)
    scene().point(lambda level: level * 0.9).save(path)
    assert library.marks.of(*scanned(library, path)) == Marks(caption="Six candles", keywords=("cake",))


def test_an_edit_keeps_a_rotation(library, album):
    library.rotations.rotate(scanned(library, path := shoot(album / "a.jpg", scene())))
    scan(library)
    retouch(path)
    scan(library)
    assert exported(library)["a.jpg"]["width"] == 400


def test_a_photo_that_is_converted_to_another_format_keeps_what_was_said(library, album):
    photo = scanned(library, path := shoot(album / "a.jpg", scene()))
    tag(library, path, "Ann", RED)
    library.marks.set_hidden(photo)
    path.unlink()
    scene().save(converted := album / "a.webp")
    scene(1).save(other := album / "a.png")
    scan(library)
    assert (library.photos.find("Ann is:hidden"), library.photos.find("")) == ([converted], [other])


def test_an_edit_is_still_not_a_copy(library, album):
    paths = shoot(album / "a.jpg", scene()), shrunk(scene(), album / "b.jpg")
    library.duplicates.separate(scanned(library, *paths)[1:])
    shrunk(scene(), paths[1], 0.7)
    scan(library)
    assert library.photos.count() == 2


def test_a_trimmed_video_keeps_its_marks_and_albums_but_another_gets_none(library, album):
    def frames(start):
        return lambda seconds: picture(int(seconds + start) // 2)

    video = scanned(library, path := save_video(album / "a.mp4", 8, frames(0)))
    library.marks.set_hidden(video)
    library.albums.add("Trip", video)
    save_video(path, 4, frames(4))
    scan(library)
    assert library.photos.find("is:hidden album:Trip") == [path]
    save_video(path, 3, frames(20))
    assert library.marks.of(*scanned(library, path)) == Marks()


# Live Photos


def test_a_live_photo_and_its_film_pass_on_their_marks(library, album):
    video = scanned(library, film := save_video(album / "a.mov", 2))
    library.marks.set_favourite(video)
    library.albums.add("Trip", video)
    library.marks.set_hidden(scanned(library, still := save(album / "a.jpg")))
    assert library.photos.find("is:hidden is:favourite album:Trip") == [still]
    still.unlink()
    scan(library)
    assert library.photos.find("is:hidden is:favourite album:Trip") == [film]


@pytest.mark.parametrize(("still", "film"), [("a.jpg", "a.MOV"), ("a.MP.jpg", "a.MP")])
def test_a_live_photos_copy_is_a_live_photo(library, album, tmp_path, new_library, still, film):
    save_video(tmp_path / "film.mov", 2, tags={"location": "+48.8584+002.2945/"}).rename(album / film)
    photo, gift = scanned(library, save(album / still)), tmp_path / "gift"
    assert library.giving.count_located(photo) == 1
    for _ in range(2):
        assert list(library.giving.copy(photo, gift))[-1].detail == "Copied 1 photo to gift"
    assert (gift / film).read_bytes() == (album / film).read_bytes()
    scan(other := new_library(), gift)
    assert (len(list(gift.iterdir())), other.photos.count()) == (4, 1)
    finish(library.giving.copy(photo, tmp_path / "small.zip", CopyChoices(48)))
    assert ZipFile(tmp_path / "small.zip").namelist() == [still]


# Undo


@pytest.mark.parametrize("arrival", ["better copy", "edit"])
def test_undo_reaches_what_a_scan_has_passed_on_since(library, album, arrival):
    photo = scanned(library, path := shrunk(scene(), album / "a.jpg"))
    library.marks.set_stars(photo, 2)
    library.marks.set_stars(photo, 5)
    tag(library, path, "Ann", RED)
    library.albums.add("Trip", photo)
    library.marks.set_hidden(photo)
    path = shoot(album / "b.jpg", scene()) if arrival == "better copy" else retouch(path) or path
    photo = scanned(library, path)
    for _ in range(4):
        library.history.undo()
    scan(library)
    assert (library.marks.of(*photo), albums(library)) == (Marks(stars=2), {})
    assert not any(confirmed(library).values())
    while library.history.redo():
        pass
    assert library.photos.find("Ann is:hidden stars:5 album:Trip") == [path]


def test_undoing_a_step_of_several_changes_takes_all_from_a_later_copy(library, album):
    scanned(library, path := shrunk(scene(), album / "a.jpg"))
    tag(library, path, "Ann", RED)
    with library.history.step("Correct the name"):
        tag(library, path, "Anne", RED)
        library.decide.rename(library.people.called("Anne").id, "Bob")
        tag(library, path, "Robert")
        library.decide.merge([library.people.called("Bob").id], into=library.people.called("Robert").id)
    scanned(library, shoot(album / "b.jpg", scene()))
    library.history.undo()
    scan(library)
    assert [name for name, _ in confirmed(library)["a.jpg"]] == ["Ann"]
    assert library.people.names() == ["Ann"]


@pytest.fixture
def wrong_clock(monkeypatch):
    """Within the block, the computer's clock stands at a time in the future."""

    @contextmanager
    def wrong_clock():
        with monkeypatch.context() as patched:
            patched.setattr("time.time", lambda: 4e9)
            yield

    return wrong_clock


def test_steps_within_one_tick_of_the_clock_are_undone_one_by_one(library, album, wrong_clock):
    paths = [save(album / f"{seed}.jpg", seed=seed) for seed in range(2)]
    scanned(library, *paths)
    with wrong_clock():
        for path in paths:
            library.marks.set_stars(ids(library, path), 5)
            tag(library, path, "Ann", RED)
        library.history.undo()
        library.history.undo()
    assert library.photos.find("stars:5") == paths[:1]
    assert [len(names) for names in confirmed(library).values()] == [1, 0]


def test_undo_takes_back_only_its_own_step_after_the_clock_was_wrong(library, album, wrong_clock):
    photos = scanned(library, *(save(album / f"{seed}.jpg", seed=seed) for seed in range(3)))
    with wrong_clock():
        library.albums.add("Trip", photos)
        library.marks.set_stars(photos, 2)
    library.albums.move(trip := library.albums.called("Trip").id, photos[1:2], photos[0], after=False)
    library.history.undo()
    assert library.albums.photos_of(trip) == photos
    for photo in photos:
        library.marks.set_stars([photo], 5)
    library.history.undo()
    assert [marks.stars for marks in library.marks.of_each(photos)] == [5, 5, 2]


# Backups


def test_a_backup_made_by_a_wrong_clock_pins_nobody_again(library, album, backup, wrong_clock):
    scanned(library, path := save(album / "a.jpg"))
    tag(library, path, "Ann", RED)
    with wrong_clock():
        library.people.set_pinned([card := library.people.called("Ann").id], True)
    older = backup()
    library.people.set_pinned([card], False)
    library.backups.restore(older)
    assert library.people.pinned() == set()


def test_an_older_backup_brings_back_no_renamed_or_deleted_album(library, album, backup, new_library):
    photos = scanned(library, save(album / "a.jpg"), save(album / "b.jpg", seed=1))
    for name in ("Trip", "Mistake"):
        library.albums.add(name, photos)
        library.albums.set_cover(library.albums.called(name).id, photos[1])
    library.albums.save_search("Old", "is:undated")
    older = backup()
    library.albums.rename(library.albums.called("Trip").id, "Journey")
    library.albums.add("Trip", photos[:1])
    for name in ("Mistake", "Old"):
        library.albums.delete(library.albums.called(name).id)
    newer = backup()
    library.backups.restore(older)
    assert albums(library) == {"Journey": 2, "Trip": 1}
    for order in ((older, newer), (newer, older)):
        scan(other := new_library(), album)
        for each in order:
            other.backups.restore(each)
        assert albums(other) == {"Journey": 2, "Trip": 1}


@pytest.mark.parametrize("scan_first", [False, True])
def test_a_backup_outranks_what_the_files_still_say(library, album, backup, new_library, scan_first):
    (album / "metadata.json").write_text(json.dumps({"title": "Rome", "date": {"timestamp": "0"}}))
    photo = scanned(library, path := shoot(album / "a.jpg", scene()))
    library.marks.set_date(photo, read_date("1978"))
    export(library)
    library.marks.set_date(photo, None)
    library.albums.rename(library.albums.called("Rome").id, "Roma")
    other = new_library()
    if scan_first:
        scan(other, album)
    other.backups.restore(backup())
    assert (dates(other), albums(other)) == ([SHOT], {"Roma": 1})
    assert other.exports.out_of_date() == ids(other, path)


def test_an_older_backup_does_not_exclude_a_folder_again(library, album, backup):
    save(album / "Private" / "a.jpg")
    scan(library, album)
    library.exclusions.exclude(album / "Private")
    older = backup()
    library.exclusions.include(album / "Private")
    scan(library)
    library.backups.restore(older)
    assert (library.exclusions.all(), library.photos.count()) == ([], 1)


@pytest.mark.parametrize("move", ["rename", "another computer"])
def test_an_excluded_folder_stays_so_when_it_moves(library, album, tmp_path, backup, new_library, move):
    shown = save(album / "a.jpg")
    for number in range(3):
        save(album / "Private" / "Deeper" / f"{number}.jpg", seed=number + 1)
    scan(library, album)
    library.exclusions.exclude(album / "Private")
    if move == "rename":
        private = (album / "Private").rename(album / "Receipts")
    else:
        saved, library, album = backup(), new_library(), album.rename(tmp_path / "Pictures")
        library.backups.restore(saved)
        private, shown = album / "Private", album / shown.name
    scan(library, album)
    assert library.photos.find("") == [shown]
    library.exclusions.include(private)
    scan(library)
    assert library.photos.count() == 4


# Traces


def test_forgetting_someone_leaves_their_name_in_no_index_of_words(library, album):
    photo = scanned(library, path := save(album / "a.jpg"))
    tag(library, path, "Zebedee", RED)
    library.marks.change_keywords(photo, ["Zebedee"])
    library.people.set_pinned([card := library.people.called("Zebedee").id], True)
    export(library)
    library.decide.forget(card)
    export(library)
    assert b"zebedee" not in library_bytes(library) + (album / "a.jpg.xmp").read_bytes().lower()


def test_removing_a_folder_leaves_nothing_that_its_files_said(library, album):
    save_at(album / "zanzibar.jpg", PARIS, "2019-07-04 12:00")
    (album / "zanzibar.jpg.json").write_text(json.dumps({"description": "Quince"}))
    scan(library, album)
    library.folders.remove(album)
    assert [word for word in (b"zanzibar", b"quince", b"paris") if word in library_bytes(library)] == []


# Copies


def test_a_rotation_passes_to_a_better_copy_and_back(library, album):
    library.rotations.rotate(scanned(library, shrunk(scene(), album / "b.jpg")))
    best = scanned(library, path := shoot(album / "a.jpg", scene()))
    assert [entry["width"] for entry in exported(library).values()] == [400, 240]
    library.rotations.rotate(best)
    path.unlink()
    scan(library)
    assert exported(library)["b.jpg"]["width"] == 360


def test_every_copy_is_exported_with_the_pictures_marks(library, album):
    shoot(album / "a.jpg", scene()), shrunk(scene(), album / "b.jpg")
    (album / "a.jpg.xmp").write_bytes(packet(bag("dc:subject", "cake")))
    scan(library, album)
    assert [entry["keywords"] for entry in exported(library).values()] == [["cake"]] * 2


def test_a_shift_of_the_best_copy_is_not_a_second_shift(library, album):
    best = scanned(library, shoot(album / "a.jpg", scene()), shrunk(scene(), album / "b.jpg"))
    library.marks.shift_dates(best, read_shift("+2h"))
    assert dates(library) == ["2019-07-04T14:00:00"] * 2


def test_hidden_photos_are_given_only_when_asked_for(library, album):
    paths = shoot(album / "a.jpg", scene()), shrunk(scene(), album / "b.jpg"), save(album / "c.jpg", seed=3)
    photos = scanned(library, *paths)
    library.albums.add("Trip", photos)
    library.marks.set_favourite(photos)
    library.marks.set_hidden(photos[1:2])
    library.albums.save_search("All", "is:favourite")
    for query in ("", "album:Trip", "album:All", "not is:video", "is:favourite", "not is:hidden"):
        assert library.photos.matching(query) == photos[2:], query
    assert library.folders.all()[0].photos == 1
    paths[0].unlink()
    scan(library)
    assert library.photos.matching("") == photos[2:]


def test_positions_are_counted_before_a_library_from_version_0_1_is_scanned_again(library, album):
    photos = scanned(library, save_at(album / "a.jpg", PARIS), save(album / "b.jpg", seed=1))
    with library.catalog.writing() as db:  # as the migration leaves them
        db.execute("UPDATE photos SET latitude = NULL, longitude = NULL")
        db.execute("DELETE FROM completed_stages WHERE stage = 'metadata'")
    assert library.giving.count_located(photos) == 1
