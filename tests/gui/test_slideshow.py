"""Full screen and the slideshow."""

import threading
from contextlib import contextmanager

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from photo_tagger.gui.pages.viewer import ViewerPage, full_screen, slideshow
from photo_tagger.gui.workspace import Notice
from tests.gui.driving import wait_until
from tests.gui.viewing import clock_of, tick, view


def words_and_buttons(user):
    shown = (*user.window.findChildren(QLabel), *user.window.findChildren(QAbstractButton))
    return [each for each in shown if each.isVisible()]


def test_full_screen_shows_only_the_picture_until_the_mouse_moves(named, user, family, monkeypatch):
    monkeypatch.setattr(full_screen, "IDLE_MS", 300)
    user.window.workspace.notice_posted.emit(Notice("failure", "Something is wrong"))
    canvas = view(user, family[0])
    user.press("F")
    assert user.window.isFullScreen()
    assert canvas.size() == user.window.size()
    assert words_and_buttons(user) == canvas.markers == []
    assert canvas.grab().toImage().pixelColor(0, 0).name() == "#000000"
    assert canvas.cursor().shape() == Qt.CursorShape.BlankCursor

    for x in (100, 120):
        QTest.mouseMove(canvas, QPoint(x, 100))
    assert user.button("Next photo")
    assert canvas.cursor().shape() == Qt.CursorShape.ArrowCursor
    wait_until(lambda: canvas.cursor().shape() == Qt.CursorShape.BlankCursor, 10)
    assert words_and_buttons(user) == []

    user.drag(canvas, QPoint(300, 200), QPoint(400, 400))
    assert user.picker is None
    user.press("B", "B", "Esc")  # what is chosen in full screen is not remembered
    assert not user.window.isFullScreen()
    assert len(canvas.markers) == 2
    assert user.sees("In this photo")
    assert user.sees("Something is wrong")


def test_the_viewer_follows_the_window_and_leaves_it_as_it_was(user, family):
    view(user, family[0])
    user.press("F11")
    assert words_and_buttons(user) == []
    user.press("F11")
    assert user.sees("In this photo")

    user.press("Esc", "F11")
    view(user, family[0])
    assert user.sees("In this photo")
    user.press("F", "Esc")
    assert user.window.isFullScreen()
    assert user.sees("In this photo")


def test_a_slideshow_goes_round_a_search_and_back_to_its_grid(named, user, monkeypatch):
    user.window.search("Bob")
    user.wait()
    photos, shown = [tile.id for tile in user.items], []
    monkeypatch.setitem(slideshow.SECONDS, "medium", 60)
    user.press("F5")
    assert user.window.isFullScreen()
    for _ in range(5):
        shown.append(user.page.photo_id)
        tick(user)
    assert shown == [*photos, photos[0]]
    user.press("Esc")
    assert not user.window.isFullScreen()
    assert user.grid.current == 1


def test_a_slideshow_shows_a_person_or_a_selection_or_nothing(named, user):
    user.select(1, 4)
    chosen = user.grid.targets
    user.press("F5")
    assert user.page.items == chosen
    user.press("Esc")

    user.go("people")
    user.press("F5")
    assert "slideshow" in user.toast
    user.window.workspace.card_requested.emit(user.library.people.called("Bob").id)
    user.wait()
    user.press("F5")
    assert len(user.page.items) == 4


def test_a_slideshow_pauses_changes_speed_and_waits_for_the_user(user, family, preferences, monkeypatch):
    monkeypatch.setattr(slideshow, "SECONDS", {"slow": 300, "medium": 200, "fast": 100})
    view(user, user.items[2].id)
    user.click("Slideshow  (F5)")
    page = user.page
    user.press(">", ">")
    assert clock_of(page).interval() == 100_000
    user.press("Space")
    assert not clock_of(page).isActive()
    user.click("Slow")
    user.click("Play the slideshow  (Space)")
    assert clock_of(page).interval() == 300_000
    assert preferences.value("slideshow speed") == "slow"

    for begin, end in (("+", "0"), ("C", "Esc"), ("T", "Esc")):
        user.press(begin)
        tick(user)
        assert page.index == 2
        user.press(end)
    user.press(".")
    assert user.library.marks.of(page.photo_id).favourite
    tick(user)
    user.press("Right", "Esc")
    assert isinstance(user.page, ViewerPage)
    assert page.index == 4
    assert not clock_of(page).isActive()


def test_the_screen_stays_on_only_while_a_slideshow_plays(user, monkeypatch):
    held = threading.Event()

    @contextmanager
    def presenting(on_fail):
        held.set()
        yield
        held.clear()

    monkeypatch.setattr("wakepy.keep.presenting", presenting)
    for start, stop in (("F5", "Space"), ("Space", "Esc")):
        user.press(start)
        wait_until(held.is_set, 10)
        user.press(stop)
        wait_until(lambda: not held.is_set(), 10)


def test_a_window_closed_during_a_slideshow_does_not_reopen_full_screen(user, preferences):
    user.press("F5")
    user.window.close()
    other = QWidget()
    other.restoreGeometry(preferences.value("geometry"))
    assert not other.isFullScreen()
