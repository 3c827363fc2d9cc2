"""Counts tell videos from photos, and agree from page to page."""

import pytest
from PIL import Image

from photo_tagger.gui.window.main import MainWindow
from photo_tagger.gui.workspace import Workspace
from photo_tagger.plurals import count_items, count_media
from tests.located import save_at
from tests.scans import scan
from tests.videos import save_video

PARIS = (48.8566, 2.3522)


@pytest.mark.parametrize(
    ("total", "videos", "in_full", "in_brief"),
    [
        (0, 0, "0 photos", "0 photos"),
        (1, 0, "1 photo", "1 photo"),
        (1, 1, "1 video", "1 video"),
        (1202, 2, "1,200 photos and 2 videos", "1,202 items"),
    ],
)
def test_the_wording(total, videos, in_full, in_brief):
    assert (count_media(total, videos), count_items(total, videos)) == (in_full, in_brief)


@pytest.fixture
def mixed(album, library):
    """Two photos in Paris, and a video."""
    for seed in (1, 2):
        save_at(album / f"{seed}.jpg", PARIS, seed=seed)
    save_video(album / "clip.mp4", 2, lambda _: Image.new("RGB", (96, 64), "green"), rate=2)
    scan(library, album)


def test_videos_are_not_called_photos(mixed, newcomer, album):
    user = newcomer
    assert user.sees("3 items")
    user.press("Ctrl+A", ".")
    assert user.toast == "Added 2 photos and 1 video to favourites"
    user.press("A")
    user.enter("Trip")
    assert user.toast == "Added 2 photos and 1 video to Trip"
    user.press("Esc")
    user.select(user.grid.contents.index_of[user.library.photos.at(album / "clip.mp4")])
    user.press("3")
    assert user.toast == "Gave 1 video 3 stars"
    user.go("favourites")
    assert user.sees("2 photos and 1 video")
    user.go("albums")
    assert user.grid.tiles.describe(user.items[0]) == "Trip, 3 items"


def test_hidden_photos_are_counted_neither_in_places_nor_in_folders(mixed, newcomer, album):
    user = newcomer
    user.select(user.grid.contents.index_of[user.library.photos.at(album / "1.jpg")])
    user.press("H")
    user.go("places")
    assert user.grid.tiles.describe(user.items[0]).endswith("France, 1 photo")
    user.go("folders")
    assert user.sees("1 photo and 1 video") and user.page.tree.topLevelItem(0).text(1) == "2 items"


def test_names_exports_and_folders_call_a_video_a_video(album, library, use, preferences):
    def visitor(_):
        image = Image.new("RGB", (96, 64), "green")
        image.paste("red", (12, 16, 36, 32))
        return image

    save_video(album / "clip.mp4", 4, visitor, rate=2)
    scan(library, album)
    user = use(MainWindow(Workspace(library, preferences)))
    user.select(0)
    user.choose_for_tile(0, "Export tags…")
    assert user.sees("Export the tags of 1 video")
    user.click("Cancel")
    user.go("people")
    user.click("Leftovers")
    user.select(0)
    user.press("T")
    user.enter("Ann")
    assert user.toast == "Tagged 1 video as Ann"
    user.go("folders")
    user.click("Remove from the library")
    assert user.sees("Its 1 video will leave")


def test_several_appearances_in_one_video_count_once(mixed, newcomer, album):
    clip, photo = (newcomer.library.photos.at(album / name) for name in ("clip.mp4", "1.jpg"))
    counted = newcomer.window.workspace.counted
    assert counted([clip, clip, photo], changed=3) == "1 photo and 1 video"
    assert counted([clip, clip, clip], changed=2) == "1 video"
