import threading

import pytest

from photo_tagger.gui.window.main import MainWindow
from photo_tagger.gui.workspace import Workspace
from photo_tagger.library.models import Models
from photo_tagger.records.jobs import Progress
from tests.content import ColourEncoder, add_colours, index, install_siglip, make_content_search_cheap
from tests.gui.driving import wait_until


@pytest.fixture
def store(monkeypatch, tmp_path):
    return make_content_search_cheap(monkeypatch, tmp_path)


@pytest.fixture
def ids(store, library, album):
    return add_colours(library, album)


@pytest.fixture
def indexed(store, library, ids):
    """Ask for this before `user`."""
    install_siglip(store)
    index(library)


@pytest.fixture
def user(ids, use, library, preferences):
    return use(MainWindow(Workspace(library, preferences)))


def test_settings_offers_the_download_with_its_size_and_then_indexes(user, store, monkeypatch):
    def fetch(self, insist):
        yield Progress("fetching")
        install_siglip(store)

    monkeypatch.setattr(Models, "fetch_siglip", fetch)
    user.library.engines.choose("auto")
    user.go("settings")
    user.click("On")
    user.click("Cancel")
    assert (user.library.content.is_on(), user.page.content_search.choice) == (False, "off")
    user.click("On")
    user.click("Download 813 MB")
    assert (user.library.content.count_unindexed(), user.page.content_search.choice) == (0, "on")
    user.click("Off")
    assert not user.library.content.is_on()


def test_indexing_makes_way_for_a_scan_and_carries_on_after_it(user, store, monkeypatch):
    workspace, embed = user.window.workspace, ColourEncoder.embed
    may_index, may_scan = threading.Event(), threading.Event()

    def scan(folders):
        assert may_scan.wait(60)
        yield Progress("finding")

    def embed_slowly(self, pixels):
        may_index.wait(0.5)
        return embed(self, pixels)

    monkeypatch.setattr(user.library.scanner, "scan", scan)
    monkeypatch.setattr(ColourEncoder, "embed", embed_slowly)
    install_siglip(store)
    user.library.content.turn(True)
    workspace.content_indexing_requested.emit()
    workspace.scan()
    wait_until(lambda: len(workspace.jobs) == 1)
    left = user.library.content.count_unindexed()
    may_index.set()
    may_scan.set()
    user.wait()
    assert left > 0 == user.library.content.count_unindexed()


def test_a_thing_opens_its_photos_best_first(indexed, user, ids):
    user.go("things")
    assert [(thing.title, thing.photos) for thing in user.items] == [
        ("Forests", 3),
        ("Flowers", 3),
        ("Sea", 1),
    ]
    user.click_tile(0)
    assert [tile.id for tile in user.items] == [ids["green"], ids["amber"], ids["orange"]]


def test_l_finds_more_like_a_photo_in_the_grid_and_in_the_viewer(indexed, user, ids):
    user.select([tile.id for tile in user.items].index(ids["red"]))
    user.press("L")
    assert [tile.id for tile in user.items] == [ids["red"], ids["orange"], ids["amber"]]
    user.click_tile(2)
    user.press("L")
    assert [tile.id for tile in user.items[:2]] == [ids["amber"], ids["orange"]]


def test_a_thing_is_taught_with_y_and_n(indexed, user, ids):
    user.go("things")
    user.choose_for_tile(0, "Teach…")
    user.click("Save")
    assert user.page.shown_card.name == "Forest"
    assert user.sees("It looks for “a forest”, and learns from your answers.")
    assert user.sections == {"Found automatically": 3, "Suggested": 1}
    user.press("Y")
    user.select([find.photo_id for find in user.items].index(ids["orange"]))
    user.press("N")
    tagged = {find.photo_id: find.status for find in user.items if find.status != "suggested"}
    assert tagged == {ids["green"]: "confirmed"}  # amber is much like orange


def test_a_description_offers_the_model_and_shows_its_matches_once_that_is_here(
    user, ids, store, monkeypatch
):
    arrived = threading.Event()

    def fetch(self, insist):
        while not arrived.wait(0.01):
            yield Progress("fetching")
        install_siglip(store)

    monkeypatch.setattr(Models, "fetch_siglip", fetch)
    user.library.engines.choose("auto")
    user.window.search("shows:flowers")
    user.wait()
    user.button("Download 813 MB").click()
    wait_until(lambda: user.sees("Fetching the model"))
    arrived.set()
    user.wait()
    assert [tile.id for tile in user.items] == [ids["red"], ids["orange"], ids["amber"]]


def test_a_search_does_not_give_up_on_photos_that_are_not_indexed(user, store):
    install_siglip(store)
    user.library.content.turn(True)
    user.window.search("shows:flowers")
    user.wait()
    assert (user.sees("No match so far"), user.sees("No photo matches")) == (True, False)


def test_an_album_of_a_description_offers_to_turn_the_search_back_on(indexed, user):
    user.library.albums.save_search("Garden", "shows:flowers")
    user.library.content.turn(False)
    user.window.workspace.album_requested.emit(user.library.albums.called("Garden").id)
    user.wait()
    assert (user.sees("Garden"), user.toast) == (True, None)
    user.click("Turn on")
    assert user.items
