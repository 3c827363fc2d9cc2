"""Names that stay in files and their copies after the user changed them, or the picture was replaced."""

import pytest

from photo_tagger.catalog import stages
from photo_tagger.library import Library
from photo_tagger.photos.reading import read_photo
from tests.exchange.programs import edit, halved
from tests.exchanging import CORNER, export, names_in, sidecar
from tests.pictures import RED, bag, mwg, packet, region, save
from tests.scans import appearance_of, confirmed, exported, scan, tag


def test_our_sidecar_does_not_name_a_picture_that_took_its_files_name(library, album):
    path = save(album / "a.jpg")
    scan(library, album)
    tag(library, path, "Ann", CORNER)
    export(library)
    save(path, seed=1)
    scan(library)
    assert confirmed(library) == {"a.jpg": []}
    assert export(library) == "Added 0 names and removed 1 in 1 file."


@pytest.mark.parametrize("says_so", ["the old sidecar", "a new sidecar", "the new file"])
def test_another_programs_sidecar_does_not_name_a_picture_that_took_its_files_name(library, album, says_so):
    sidecar(path := save(album / "a.jpg"), mwg(region("Ann")))
    scan(library, album)
    save(path, seed=1, xmp=packet(mwg(region("Ann"))) if says_so == "the new file" else b"")
    if says_so == "a new sidecar":
        sidecar(path, mwg(region("Ann")), bag("dc:subject", "Ann"))
    scan(library)
    assert confirmed(library) == {"a.jpg": [] if says_so == "the old sidecar" else [("Ann", RED)]}


def test_our_xmp_does_not_name_another_picture_that_it_was_copied_into(library, album):
    path = save(album / "a.jpg")
    scan(library, album)
    tag(library, path, "Ann", CORNER)
    export(library, embed=True)
    assert names_in(save(album / "b.jpg", seed=1, xmp=read_photo(path, 96).xmp[0])) == []


def test_forgetting_has_no_photo_detected_again(library, album):
    sidecar(path := save(album / "a.jpg"), mwg(region("Ann")))
    scan(library, album)
    library.decide.forget(library.people.called("Ann").id)
    photo_id = library.photos.at(path)
    with library.catalog.reading() as db:
        assert stages.DETECT in stages.completed(db, photo_id)


def test_a_plain_export_says_which_photos_still_hold_a_removed_name(library, album):
    path, other = save(album / "a.jpg"), save(album / "b.jpg", seed=1)
    scan(library, album)
    zelda, _ = tag(library, path, "Zelda", RED).card, tag(library, other, "Bea", RED)
    export(library, embed=True)
    library.decide.forget(zelda)
    untouched = path.read_bytes()
    assert "still inside 1 photo," in export(library)
    assert path.read_bytes() == untouched
    export(library, embed=True)
    assert not any(b"Zelda" in each.read_bytes() for each in album.iterdir())
    assert export(library) == "No file was changed."


def test_embedding_is_not_advised_for_a_file_that_it_cannot_change(library, album):
    save(album / "a.avif", xmp=packet(mwg(region("Zelda"))))
    scan(library, album)
    library.decide.forget(library.people.called("Zelda").id)
    assert "--embed" not in export(library)


def test_a_sidecar_from_format_1_does_not_name_a_picture_that_took_its_files_name(library, album):
    path = save(album / "a.jpg")
    scan(library, album)
    tag(library, path, "Ann", RED)
    export(library)
    with library.catalog.writing() as db:
        db.execute("UPDATE decisions SET made = 0")
    sidecar(path, mwg(region("Ann")))
    save(path, seed=1)
    scan(library)
    assert confirmed(library) == {"a.jpg": []}


def test_forgetting_reaches_a_resized_copy_with_another_programs_name_but_no_namesake(library, album):
    theirs = mwg(region("Zelda")), bag("dc:subject", "Zelda"), bag("digiKam:TagsList", "People/Family/Zelda")
    path = save(album / "a.jpg", xmp=packet(*theirs))
    scan(library, album)
    library.decide.forget(library.people.called("Zelda").id)
    edit(path, halved, album / "small.jpg")
    save(album / "namesake.jpg", seed=1, xmp=packet(*theirs))
    scan(library)
    assert exported(library)["small.jpg"]["appearances"] == exported(library)["a.jpg"]["appearances"]
    export(library, embed=True)
    assert [each.name for each in album.iterdir() if b"Zelda" in each.read_bytes()] == ["namesake.jpg"]


@pytest.mark.parametrize("change", ["rename", "forget"])
def test_a_name_that_format_1_exported_and_then_gave_up_leaves_the_files(library, album, change):
    path = save(album / "a.jpg")
    scan(library, album)
    olga = tag(library, path, "Olga", RED).card
    export(library)
    library.decide.rename(olga, "Olive") if change == "rename" else library.decide.forget(olga)
    with library.catalog.writing() as db:  # all that format 1 would know
        for sql in (
            "DELETE FROM aliases",
            "UPDATE decisions SET made = 0",
            "UPDATE exchanged SET state = 'seen'",
        ):
            db.execute(sql)
    sidecar(path, mwg(region("Olga")))
    scan(library)
    export(library)
    assert names_in(path) == (["Olive"] if change == "rename" else [])
    assert b"Olga" not in (album / "a.jpg.xmp").read_bytes()


@pytest.mark.parametrize("change", ["rename", "swap", "merge", "untag", "forget"])
def test_a_resized_copy_brings_back_nothing_that_the_user_changed(library, album, change):
    path, other = save(album / "a.jpg"), save(album / "b.jpg", seed=1)
    scan(library, album)
    ann, bea = tag(library, path, "Ann", RED).card, tag(library, other, "Bea", RED).card
    export(library, embed=True)
    if change in ("rename", "swap"):
        library.decide.rename(ann, "Anna")
    if change == "swap":
        library.decide.rename(bea, "Ann")
    if change == "merge":
        library.decide.merge([ann], bea)
    if change == "untag":
        library.decide.untag(ann, [(library.photos.at(path), None)])
    if change == "forget":
        library.decide.forget(ann)
    small = edit(path, halved, album / "small.jpg")
    scan(library)
    expected = {"rename": ["Anna"], "swap": ["Anna"], "merge": ["Bea"]}.get(change, [])
    assert [name for name, _ in confirmed(library)["small.jpg"]] == expected
    export(library, embed=True)
    assert names_in(small) == expected


@pytest.mark.parametrize("scan_first", [False, True])
def test_an_untag_in_a_backup_holds_against_the_files_and_their_copies(library, album, tmp_path, scan_first):
    path = save(album / "a.jpg")
    scan(library, album)
    ann = tag(library, path, "Ann", RED).card
    export(library, embed=True)
    library.decide.untag(ann, [(library.photos.at(path), None)])
    library.backups.save(tmp_path / "tags.zip")
    edit(path, halved, album / "small.jpg")
    with Library(tmp_path / "new") as new:
        if scan_first:
            scan(new, album)
        new.backups.restore(tmp_path / "tags.zip")
        scan(new, album)
        assert confirmed(new) == {"a.jpg": [], "small.jpg": []}


def test_another_programs_name_that_was_rejected_is_asked_about_in_a_resized_copy(library, album):
    path = save(album / "a.jpg", xmp=packet(mwg(region("Ann"))))
    scan(library, album)
    library.decide.reject([appearance_of(library, path, "Ann")])
    small = edit(path, halved, album / "small.jpg")
    save(album / "other.jpg", seed=1, xmp=packet(mwg(region("Ann"))))
    scan(library)
    assert confirmed(library) == {"a.jpg": [], "other.jpg": [("Ann", RED)], "small.jpg": []}
    assert [(asked.path, asked.ours) for asked in library.disagreements.all()] == [(small, None)]


@pytest.mark.parametrize("copy", ["0.jpg", "z.jpg"])
def test_a_new_library_takes_the_later_name_whichever_copy_it_reads_first(library, album, tmp_path, copy):
    path = save(album / "a.jpg")
    scan(library, album)
    ann = tag(library, path, "Ann", RED).card
    export(library, embed=True)
    edit(path, halved, album / copy)
    library.decide.rename(ann, "Anna")
    export(library, embed=True)
    with Library(tmp_path / "new") as new:
        scan(new, album)
        assert [name for tags in confirmed(new).values() for name, _ in tags] == ["Anna", "Anna"]
