import gc
import threading

import pytest
from PySide6.QtCore import QSettings

from photo_tagger.gui.widgets import theme
from photo_tagger.gui.window.main import MainWindow
from photo_tagger.gui.workspace import Workspace
from tests.fakes import add_family
from tests.gui.driving import User


@pytest.fixture(autouse=True)
def no_thread_left():
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before


@pytest.fixture(autouse=True)
def _collect_garbage_on_this_thread():
    """As the app does: on any other, a collection could destroy a widget."""
    gc.disable()
    yield
    gc.collect()
    gc.enable()


@pytest.fixture
def preferences(tmp_path):
    return QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat)


@pytest.fixture
def use(qtbot, no_thread_left, library):
    """Sit a user before a window. It is closed afterwards, before the library that its threads read."""
    users = []

    def use(window):
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        users.append(User(qtbot, window))
        users[-1].wait()
        return users[-1]

    theme.use("light")
    yield use
    for user in users:
        user.window.close()
        user.window.deleteLater()


@pytest.fixture
def newcomer(use, library, preferences):
    """A user with an empty library."""
    return use(MainWindow(Workspace(library, preferences)))


@pytest.fixture
def family(library, tmp_path):
    """The ids of the photos of `add_family`. Nobody has a name."""
    return add_family(library, tmp_path / "Family")


@pytest.fixture
def user(family, use, library, preferences):
    return use(MainWindow(Workspace(library, preferences)))


@pytest.fixture
def named(family, library):
    """Ann, Bob and Rex have their names. Ask for this before `user`."""
    (ann, bob, *_), (rex,) = library.people.cards(), library.people.cards(pets=True)
    for card, name in ((ann, "Ann"), (bob, "Bob"), (rex, "Rex")):
        library.decide.rename(card.id, name)
    list(library.scanner.catch_up())
