from datetime import date, timedelta

from photo_tagger.errors import UserError
from photo_tagger.gui.desktop import PhotoData
from photo_tagger.gui.pages.albums import AlbumPage, AlbumsPage
from tests.fakes import Figure, add_photo, finish
from tests.gui.driving import wait_until


def ids(user):
    return [tile.id for tile in user.items]


def listed(user):
    return [key for key, entry in user.window.sidebar.entries.items() if entry.isVisible()]


def album_entry(user, name):
    return next(entry for album, entry in user.window.sidebar.albums.items() if album.name == name)


def test_making_and_arranging_an_album_from_the_keyboard(user):
    first, second, third = ids(user)[:3]
    user.select(0, 1, 2)
    user.press("A")
    user.enter("<b>Tom & Jerry")
    assert user.toast == "Added 3 photos to <b>Tom & Jerry"
    user.click_at(album_entry(user, "<b>Tom & Jerry"))
    assert user.sees("<b>Tom & Jerry")
    user.press("Home", "Ctrl+Right", "Ctrl+Right")
    assert ids(user) == [second, third, first]
    user.press("N")
    assert ids(user) == [second, third]
    user.press("Ctrl+Z")
    assert ids(user) == [second, third, first]
    user.choose_for_tile(1, "Use as cover")
    user.press("F2")
    user.enter("Cats")
    user.press("Esc")
    assert isinstance(user.page, AlbumsPage)
    assert [(card.album.name, card.photos, card.cover) for card in user.items] == [("Cats", 3, third)]


def test_dragging_adds_to_an_album_and_reorders_it(user, family):
    hint = user.drop(PhotoData(user.library, family[:1]), user.window.sidebar.entries["albums"])
    assert hint == "Add to an album…"
    user.enter("Trip")
    assert user.drop(PhotoData(user.library, family[1:3]), album_entry(user, "Trip")) == "Add to Trip"
    user.click_at(album_entry(user, "Trip"))
    user.drop(PhotoData(user.library, family[2:3]), user.grid.viewport(), user.grid.tile_rect(0).center())
    assert ids(user) == [family[2], family[0], family[1]]
    user.click("More")
    user.choose("Sort by date")
    assert ids(user) == family[:3]


def test_deleting_the_album_on_view_leaves_its_page(user, family):
    user.window.workspace.edit(lambda: user.library.albums.save_search("Old", "2019"), "Saved")
    user.wait()
    user.click_at(album_entry(user, "Old"))
    assert isinstance(user.page, AlbumPage)
    assert sorted(ids(user)) == family[:5]
    user.click("More")
    user.choose("Delete album")
    assert user.sees("No albums yet")


def test_the_sidebar_lists_a_page_once_it_has_something_in_it(newcomer, tmp_path):
    user, library = newcomer, newcomer.library
    assert listed(user) == ["photos", "folders", "settings"]
    photo = add_photo(library, tmp_path / "new" / "0.jpg", "2019-07-04T15:00", Figure(None, "spots", "dog"))
    user.window.workspace.edit(lambda: library.marks.set_favourite([photo], True), "Done")
    user.wait()
    assert {"favourites", "recent", "pets"} <= {*listed(user)}
    assert {"people", "albums", "hidden", "review"}.isdisjoint(listed(user))
    user.go("favourites")
    assert ids(user) == [photo]


def test_after_a_scan_one_line_says_what_is_new_and_leads_to_it(user, tmp_path):
    for n in range(3):
        add_photo(
            user.library, tmp_path / "card" / f"{n}.jpg", f"2022-05-0{n + 1}T10:00", Figure("cy", "tan")
        )
    finish(user.library.scanner.catch_up())
    user.window.workspace.scan_finished.emit()
    wait_until(lambda: user.sees("New: 3 photos, 1 new face"))
    user.click("Name the faces")
    assert user.window.destination == "people"
    user.window.workspace.scan_finished.emit()
    user.wait()
    assert not user.sees("New:")


def test_people_can_be_filtered_sorted_and_pinned(named, user):
    def names():
        return [card.name for card in user.items]

    user.window.workspace.edit(
        lambda: user.library.decide.rename(user.library.people.called("Ann").id, "Zoe"), ""
    )
    user.go("people")
    assert names() == ["Zoe", "Bob"]
    user.click("Sort")
    user.choose("By name")
    assert names() == ["Bob", "Zoe"]
    user.press("End", "P")
    assert (names(), user.sections) == (["Zoe", "Bob"], {"Pinned": 1, "Others": 1})
    user.press("/")
    user.type("BO")
    assert names() == ["Bob"]
    user.type("x")
    user.click("Clear the filter")
    assert len(names()) == 2


def test_a_persons_best_photos_start_with_favourites_and_end_with_backs(named, user, family):
    user.library.marks.set_favourite([family[4]], True)
    user.go("people")
    user.click_tile(0)
    user.click("Best")
    assert ids(user)[0] == family[4]
    assert set(ids(user)[-2:]) == {family[2], family[7]}
    user.click("Years")
    assert user.sections == {"2019": 1, "2021": 1}
    assert not any(crop.faceless for crop in user.items)


def test_on_this_day_shows_todays_date_in_earlier_years(newcomer, tmp_path):
    user, today = newcomer, date.today()
    days = [today.replace(year=today.year - 8), today.replace(year=today.year - 8) + timedelta(days=1), today]
    photos = [
        add_photo(user.library, tmp_path / "old" / f"{n}.jpg", f"{day}T10:00") for n, day in enumerate(days)
    ]
    user.window.workspace.scan_finished.emit()
    user.wait()
    assert "today" in listed(user)
    user.go("today")
    assert ids(user) == photos[:1]


def test_an_album_whose_search_fails_says_why_under_its_name(named, user, monkeypatch):
    def refuse(_):
        raise UserError("That search cannot be run.")

    user.library.albums.save_search("Hers", "Ann")
    monkeypatch.setattr(user.library.photos, "events", refuse)
    user.window.workspace.album_requested.emit(user.library.albums.called("Hers").id)
    user.wait()
    assert (user.page.album.name, user.sees("That search cannot be run.")) == ("Hers", True)
