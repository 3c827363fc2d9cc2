"""Nothing is cut off or out of reach in the smallest window."""

import pytest
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QScrollArea

from photo_tagger.gui.widgets.arrangement import GridContents, GridSection
from photo_tagger.gui.window import sidebar
from photo_tagger.gui.window.destinations import DESTINATIONS


@pytest.fixture
def user(user):
    user.window.resize(user.window.minimumSize())
    user.wait()
    return user


def test_the_sidebar_leaves_out_the_albums_used_longest_ago_rather_than_scroll(user, monkeypatch):
    def albums():
        user.wait()
        assert bar.findChild(QScrollArea).verticalScrollBar().maximum() == 0
        assert all(entry.isVisible() for entry in bar.entries.values())
        return [album.name for album, entry in bar.albums.items() if entry.isVisible()]

    full = {key: each._replace(contents=lambda _: 1) for key, each in DESTINATIONS.items()}
    monkeypatch.setattr(sidebar, "DESTINATIONS", full)
    bar = user.window.sidebar
    for name in "ABCD":
        user.library.albums.add(name, [user.items[0].id])
    user.window.workspace.edited.emit()
    assert albums() in (["D"], ["C", "D"])
    user.window.resize(1010, 800)
    assert albums() == ["A", "B", "C", "D"]


def test_a_heading_shows_its_count_whole_or_not_at_all(user, monkeypatch):
    painted, grid = set(), user.grid
    monkeypatch.setattr(QPainter, "drawText", lambda *parts: painted.add(parts[-1]))
    grid.detail_of = lambda _: "1 photo"
    for letters in range(10, 40):
        grid.set_contents(GridContents([GridSection(user.items[:1], "w" * letters, aspects=[1])]))
        grid.grab()
    assert {text for text in painted if not text.startswith("w")} == {"1 photo"}


def test_a_long_message_wraps_and_a_short_one_does_not(user):
    toast, show = user.window.toast, user.window.workspace.show_message
    show("The file is in use.")
    one_line = toast.height()
    show("The file is in use. " * 20)
    assert toast.parentWidget().rect().contains(toast.geometry())
    assert toast.message.height() >= toast.message.heightForWidth(toast.message.width())
    assert toast.height() > one_line
    show("The file is in use.")
    assert toast.height() == one_line


def test_the_registration_dialog_is_no_larger_than_the_window(user):
    user.press("Ctrl+N")
    assert user.window.rect().contains(user.dialog.rect())
