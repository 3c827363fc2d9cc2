import threading
from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtGui import QDrag
from PySide6.QtWidgets import QFileDialog

from photo_tagger.errors import UserError
from photo_tagger.gui.pages import page
from photo_tagger.gui.window.main import MainWindow
from photo_tagger.gui.workspace import Workspace
from photo_tagger.library import Library
from tests import content, pictures
from tests.fakes import add_photo
from tests.gui.driving import SHIFT, breathe, files, wait_until


def search(user, text):
    user.press("Ctrl+F")
    user.enter(text)


def chips(user):
    return [chip.accessibleName() for chip in user.page.search.chips]


def test_photos_are_shown_by_event_with_who_was_there(named, user):
    assert user.sections == {"Saturday 20 March 2021": 4, "Thursday 4 July 2019": 5}
    assert user.grid.detail_of(user.grid.contents.sections[1]) == "Ann, Bob and Rex"
    picture = user.grid.viewport().grab().toImage()
    colours = {picture.pixel(user.grid.tile_rect(index).center()) for index in range(9)}
    assert len(colours) > 3  # pictures, not stand-ins


def test_the_size_can_be_changed(user):
    height = user.grid.tile_rect(0).height()
    user.press("-", "-")
    assert user.grid.tile_rect(0).height() < height


def test_a_click_on_a_year_goes_there(user, tmp_path):
    for year in range(2001, 2009):
        add_photo(user.library, tmp_path / "Old" / f"{year}.jpg", f"{year}-06-01T10:00")
    user.press("Ctrl+F", "Esc", *["+"] * 8)
    user.qtbot.waitUntil(lambda: len(user.items) == 17)  # noticed by polling
    scrubber = user.page.gallery.scrubber
    user.click_at(scrubber, scrubber.labels()["2008"].center())
    first = user.grid.indexes_in(user.grid.viewport().rect())[0]
    assert user.grid.contents.section_of(first).landmark == "2008"


def test_selecting_by_mouse_heading_sweep_and_keys(user):
    grid = user.grid
    user.select(1)
    user.click_tile(3, SHIFT)
    user.click_tile(5)
    assert grid.indexes_of_targets() == [1, 2, 3, 5]
    assert user.sees("4 selected")
    user.press("Esc")
    assert not user.page.gallery.bar.isVisible()
    user.click_at(grid.viewport(), grid.tile_rect(4).topLeft() + QPoint(20, -20))
    assert grid.indexes_of_targets() == [4, 5, 6, 7, 8]
    user.drag(grid.viewport(), QPoint(4, 4), grid.tile_rect(1).center())
    assert grid.indexes_of_targets() == [0, 1]
    user.press("Esc", "Home", "Down", "Shift+Right")
    assert grid.indexes_of_targets() == [4, 5]
    assert grid.accessibleDescription() == "Photo, Thursday 4 July 2019, 6 of 9"


def test_tagging_many_photos_is_one_step(user):
    user.press("Ctrl+A", "T")
    user.enter("Cleo")
    assert len(user.library.photos.find("Cleo")) == 9
    user.press("Ctrl+Z")
    assert user.library.people.names() == []


@pytest.mark.parametrize(
    ("typed", "shown", "photos"),
    [
        ("ann bob", ["Ann", "Bob"], 3),
        ("Ann not Bob 2019", ["Ann", "not Bob", "2019"], 2),
        ("Rex or Bob in:Family", ["Rex or Bob", "in Family"], 5),
        ("re", ["Rex"], 3),
        ("photos of ann with Rex in July 2019", ["Ann", "Rex", "July 2019"], 1),
        ("dogs from summer 2019", ["with a dog", "June – August 2019"], 2),
        ("family people:3..", ["folders named “family”", "3 people or more"], 0),
    ],
)
def test_a_search_becomes_chips(named, user, typed, shown, photos):
    search(user, typed)
    assert (chips(user), len(user.items)) == (shown, photos)


def test_suggestions_complete_the_last_word(named, user):
    user.press("Ctrl+F")
    user.type("not b")
    user.press("Down", "Return")
    user.type("202")
    user.press("Down", "Return")
    assert (chips(user), len(user.items)) == (["not Bob", "2021"], 3)
    user.press("Backspace")
    assert chips(user) == ["not Bob"]


def test_all_any_none_and_only(named, user):
    search(user, "Ann Rex")
    found = {}
    for mode in ("Any", "None", "Only", "All"):
        user.click(mode)
        found[mode] = len(user.items)
    assert found == {"Any": 8, "None": 1, "Only": 1, "All": 2}
    user.click("Rex")
    user.choose("Exclude")
    assert (chips(user), len(user.items)) == (["Ann", "not Rex"], 5)


def test_a_bad_or_fruitless_search_says_what_to_do(named, user):
    search(user, "Annn")
    assert "did you mean “Ann”?" in user.toast
    user.press("Ctrl+A")
    user.enter("1999")
    assert user.sees("No photo matches")
    user.click("Clear the search")
    assert len(user.items) == 9


def test_a_near_miss_offers_the_name(named, user):
    search(user, "Anne with Rex")
    assert chips(user) == []
    user.press("Down", "Return")
    assert (chips(user), len(user.items)) == (["Ann", "Rex"], 2)


def test_a_click_takes_a_suggestion(named, user):
    user.press("Ctrl+F")
    user.type("Ann with r")
    popup = user.page.search.completer.popup()
    user.click_at(popup.viewport(), popup.visualRect(popup.model().index(0, 0)).center())
    assert (chips(user), user.page.search.field.text(), popup.isVisible()) == (["Ann", "Rex"], "", False)


def test_a_chip_is_switched_to_another_meaning(named, family, library, user):
    library.marks.change_keywords(family[-1:], ["Rex"], [])
    search(user, "rex")
    user.click("Rex")
    user.choose("Keyword Rex")
    assert (chips(user), len(user.items)) == (["keyword Rex"], 1)


def test_a_description_offers_the_model_and_then_shows_the_best_first(
    library, album, use, preferences, monkeypatch, tmp_path
):
    content.install_siglip(content.make_content_search_cheap(monkeypatch, tmp_path))
    ids = content.add_colours(library, album)
    user = use(MainWindow(Workspace(library, preferences)))
    search(user, "photos of a forest")
    assert chips(user) == ["shows a forest"]
    assert not user.sees("Save as album…")
    user.click("Turn on")
    wait_until(lambda: len(user.items) == 3 and not user.sees("not indexed"), 20)
    assert [tile.id for tile in user.items] == [ids["green"], ids["amber"], ids["orange"]]
    user.click("Show weaker matches")
    assert user.sections == {"Best matches": 3, "Weaker matches": 1}
    add_photo(library, album / "new.jpg", None)
    user.page.refresh()
    wait_until(lambda: user.sees("1 photo not indexed yet"))


def test_a_search_is_saved_as_an_album_and_deleted(named, user):
    search(user, "Ann Rex")
    user.click("Save as album…")
    user.enter("Walks")
    user.go("photos")
    assert len(user.items) == 9
    user.go("people")
    user.click("Walks")
    assert len(user.items) == 2
    assert user.button("Walks").isChecked()
    user.right_click(user.button("Walks"), QPoint(9, 9))
    user.choose("Delete album")
    assert user.button("Walks") is None


def test_the_photos_found_are_copied_to_a_folder(named, user, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "Out"))
    search(user, "Rex")
    user.click("Copy all…")
    user.click("Copy…")
    assert {path.name for path in (tmp_path / "Out").iterdir()} == {"1.jpg", "3.jpg", "6.jpg"}
    assert user.toast == "Copied 3 photos to Out"


def test_copying_from_an_unplugged_card_says_that_nothing_was_copied(named, user, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "Out"))
    (tmp_path / "Family").rename(tmp_path / "unplugged")
    search(user, "Rex")
    user.click("Copy all…")
    user.click("Copy…")
    assert (user.toast, user.sees("Copied none of 3 photos")) == (None, True)


@pytest.mark.parametrize(
    ("written", "title", "detail"),
    [("1978", "1978", "Only the year is known"), ("1978-08", "August 1978", "Only the month is known")],
)
def test_a_partial_date_shows_no_day_and_no_time(album, newcomer, written, title, detail):
    pictures.save(album / "scan.jpg")
    (album / "scan.jpg.xmp").write_text(
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" '
        f'photoshop:DateCreated="{written}"/></rdf:RDF></x:xmpmeta>'
    )
    newcomer.drop(files(album))
    assert newcomer.sections == {title: 1}
    newcomer.click_tile(0)
    assert newcomer.sees(detail)
    assert not newcomer.sees("January")


def test_photos_are_dragged_out_as_files(user, tmp_path, monkeypatch):
    dragged = []
    monkeypatch.setattr(QDrag, "exec", lambda drag, _: dragged.extend(drag.mimeData().urls()))
    user.select(0, 1)
    user.drag(user.grid.viewport(), user.grid.tile_rect(0).center(), QPoint(2, 2))
    assert dragged == [QUrl.fromLocalFile(tmp_path / "Family" / name) for name in ("5.jpg", "6.jpg")]


def test_every_chip_can_be_read_in_the_smallest_window(named, user):
    user.window.resize(user.window.minimumSize())
    search(user, "Ann not Bob not Rex 2018..2022 not 2020-03 not 2020-04 not 2020-05 in:Family")
    box = user.page.search
    assert [chip.text() for chip in box.chips] == chips(user)
    assert all(chip.width() >= chip.sizeHint().width() for chip in box.chips)
    rects = [each.geometry() for each in (*box.chips, box.field)]
    assert all(box.rect().contains(rect) for rect in rects)
    assert not any(one.intersects(other) for one, other in combinations(rects[:-1], 2))
    assert user.window.size() == user.window.minimumSize()


def test_other_processes_are_still_noticed_after_a_failed_check(user, tmp_path, monkeypatch):
    def fail_once():
        monkeypatch.delattr(user.library.catalog, "revision")
        failed.append(True)
        raise UserError("The catalogue is busy.")

    failed = []
    monkeypatch.setattr(user.library.catalog, "revision", fail_once)
    wait_until(lambda: failed)
    with Library(user.library.folder) as other:
        add_photo(other, tmp_path / "Family/new.jpg", "2022-06-01T10:00")
    wait_until(lambda: len(user.items) == 10, 20)


def test_a_page_rests_between_reads_during_a_job_and_catches_up_when_it_ends(user, monkeypatch):
    workspace, may_end, reads = user.window.workspace, threading.Event(), []
    monkeypatch.setattr(page, "_BACKOFF", 10**7)
    user.page.refresh()
    user.wait()
    user.page.presented.connect(lambda: reads.append(True))
    workspace.start(lambda: [] if may_end.wait(60) else None)
    workspace.changed_externally.emit()
    breathe(100)
    reads_during_the_job = len(reads)
    may_end.set()
    wait_until(lambda: reads, seconds=20)
    assert reads_during_the_job == 0
