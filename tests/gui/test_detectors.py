import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from photo_tagger.gui.widgets.canvas import ZoomView
from photo_tagger.gui.window.main import MainWindow
from photo_tagger.gui.workspace import Workspace
from photo_tagger.library.detectors import search
from tests.discs import scene
from tests.gui.driving import files, wait_until
from tests.registering import DISC, add_discs, disc_samples, make_registering_cheap


@pytest.fixture
def user(album, library, use, preferences, monkeypatch, tmp_path):
    """On the page of a detector of red discs, which also takes two orange ones."""
    make_registering_cheap(monkeypatch, tmp_path)
    add_discs(library, album, disc_samples(tmp_path))
    user = use(MainWindow(Workspace(library, preferences)))
    user.go("detectors")
    user.click_tile(0)
    return user


def shown(user):
    """Each find's status, by the name of its file."""
    return {user.library.photos.paths([find.photo_id])[0].stem: find.status for find in user.items}


def test_the_page_tells_what_was_found_best_first_and_how(user):
    assert user.sections == {"Found automatically": 4}
    assert [find.score for find in user.items] == sorted((find.score for find in user.items), reverse=True)
    assert user.sees("Object · 4 photos")
    assert user.sees(user.page.shown_card.summary)
    user.click("Enlarge")
    assert not user.dialog.findChild(ZoomView).image.isNull()


def test_yes_and_no_move_on_retrain_and_undo(user):
    before, (first, second, *_) = shown(user), shown(user)
    user.press("Y")
    assert shown(user)[first] == "confirmed"
    assert user.grid.targets == [user.items[list(shown(user)).index(second)]]
    user.select(next(index for index, name in enumerate(shown(user)) if name.startswith("orange")))
    user.click("No")
    assert {name for name, status in shown(user).items() if status != "suggested"} == {"red0", "red1"}
    user.press("Ctrl+Z", "Ctrl+Z")
    assert shown(user) == before


def test_quick_keys_answer_different_finds(user):
    first, second, *_ = shown(user)
    QTest.keyClick(user.grid, Qt.Key.Key_Y)
    QTest.keyClick(user.grid, Qt.Key.Key_N)
    user.wait()
    assert (shown(user)[first], shown(user).get(second)) == ("confirmed", None)


def test_the_slider_sets_the_strictness_in_one_step(user):
    slider = user.page.panel.slider
    user.drag(slider, slider.rect().center() - QPoint(5, 0), QPoint(slider.width(), 10))
    assert user.page.shown_card.strictness == 0.99
    assert all(find.score >= 0.99 for find in user.items if find.status == "automatic")
    user.press("Ctrl+Z")
    assert (slider.value(), user.library.history.undo_label) == (50, "Register Discs")


def test_finds_show_while_the_search_runs_and_a_stopped_one_carries_on(user, album, tmp_path, monkeypatch):
    looked, look, go_on = [], search.search_photo, threading.Event()

    def slowly(*task):
        looked.append(task)
        assert len(looked) != 3 or go_on.wait(120)
        return look(*task)

    monkeypatch.setattr(search, "search_photo", slowly)
    scene(50, DISC).save(tmp_path / "more.png")
    assert user.drop(files(tmp_path / "more.png")) == "Add samples to Discs"
    with user.library.catalog.writing() as db:
        db.execute("DELETE FROM hits")
    QTest.keyClick(user.dialog, Qt.Key.Key_Return)
    wait_until(
        lambda: (
            len(looked) == 3 and user.page.shown_card.unsearched == 4 and user.items and user.button("Stop")
        )
    )
    QTest.mouseClick(user.button("Stop"), Qt.MouseButton.LeftButton)
    go_on.set()
    user.wait()
    assert user.sees("3 photos not searched yet")
    user.click("Search them")
    assert {"red0", "red1"} <= shown(user).keys()
    assert user.button("Search them") is None


def test_samples_can_be_removed_but_for_the_last(user):
    user.click("Samples")
    user.select(0, 1)
    user.click("Remove")
    assert user.sections == {"1 sample": 1}
    user.select(0)
    user.press("Del")
    assert "at least one sample" in user.toast


def test_renaming_retraining_searching_and_deleting(user):
    user.press("F2")
    user.enter("Red spots")
    user.click("Retrain…")
    user.press("Tab", "Down")
    user.click("Retrain")
    assert (user.page.shown_card.name, user.page.shown_card.forced_method) == ("Red spots", "dinov2")
    user.click("More")
    user.choose("Find its photos")
    assert (user.window.destination, len(user.items)) == ("photos", 4)

    user.go("detectors")
    user.click_tile(0)
    user.click("More")
    user.choose("Delete…")
    user.click("Delete")
    assert user.sees("Find anything")
    user.click("Undo")
    assert [(card.name, card.photos) for card in user.items] == [("Red spots", 4)]


def test_a_find_shows_in_the_viewer_and_is_answered_there(user):
    find = user.items[0]
    user.press("Return")
    canvas = user.page.canvas
    assert [(mark.text, mark.box) for mark in canvas.markers] == [("Discs", find.box)]
    user.click_at(canvas, canvas.rect_of(find.box).center().toPoint())
    user.press("Y")
    assert user.button("Discs, Confirmed")
    user.click("Reject")
    assert canvas.markers == user.library.detectors.finds_in(find.photo_id) == []
