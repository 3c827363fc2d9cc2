import shutil
import time

import numpy as np
import pytest
from PySide6.QtGui import QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog

from photo_tagger.gui import app
from photo_tagger.gui.window.destinations import DESTINATIONS
from photo_tagger.gui.window.status import JobBar, progress_text
from photo_tagger.gui.workspace import Notice
from photo_tagger.library import Library, default_folder
from photo_tagger.photos import finding
from photo_tagger.records.jobs import Progress
from tests import pictures
from tests.fakes import embedding
from tests.gui.driving import LEFT, breathe, files, wait_until
from tests.scans import RedPatchAnalyser


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    monkeypatch.setenv("PHOTO_TAGGER_MODELS", str(tmp_path / "models"))


def drop_name_and_reopen(use, folder, preferences, library_folder):
    user = use(app.open_window(Library(library_folder, interactive=True), preferences))
    assert user.sees("Drop a folder of photos here")
    assert user.drop(files(folder)) == f"Add the folder “{folder.name}”"
    assert len(user.items) == len(list(folder.iterdir()))
    user.go("people")
    group = user.items[0]
    user.press("Right", "T")
    user.enter("Ann")
    user.window.close()

    user = use(app.open_window(Library(library_folder, interactive=True), preferences))
    assert user.window.destination == "people"
    assert (user.items[0].name, user.items[0].photos) == ("Ann", group.photos)
    return group


def test_drop_a_folder_name_a_group_and_find_it_after_reopening(
    use, preferences, album, tmp_path, monkeypatch
):
    ann = embedding("face", "ann", np.random.default_rng(0))
    monkeypatch.setattr(RedPatchAnalyser, "embed_faces", lambda *_: [ann])
    for n in range(3):
        pictures.save(album / f"IMG_20190704_15000{n}.jpg", seed=n)
    assert drop_name_and_reopen(use, album, preferences, tmp_path / "library").photos == 3


def test_the_same_with_real_photos_models_and_workers(use, preferences, data, models, tmp_path):
    (tmp_path / "Walk").mkdir()
    for path in sorted((data / "outings").rglob("*.jpg"))[:6]:
        shutil.copy(path, tmp_path / "Walk")
    assert drop_name_and_reopen(use, tmp_path / "Walk", preferences, tmp_path / "library").photos > 1


def test_missing_models_are_explained_and_stop_nothing(no_models, album, newcomer, monkeypatch):
    pictures.save(album / "a.jpg")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(album))
    newcomer.click("Choose a folder…")
    assert len(newcomer.items) == 1
    newcomer.click("Details")
    assert newcomer.sees("Missing")
    newcomer.click("Download")
    assert newcomer.sees("Could not fetch YuNet")
    newcomer.click("Import…")
    assert newcomer.toast == "None of the missing models is in that folder"


def test_sideways_photos_are_turned_upright_only_if_the_user_agrees(album, newcomer):
    user = newcomer
    for seed in range(2):
        pictures.save(album / f"{seed}.jpg", seed=seed)
    user.drop(files(album))
    assert user.button("Turn upright…") is None
    with user.library.catalog.writing() as db:
        db.execute("UPDATE photos SET upright = 6 WHERE id = ?", [user.items[0].id])
    user.press("Ctrl+R")
    assert user.sees("1 photo may be sideways")
    for answer, portraits in (("Cancel", 0), ("Turn upright", 1)):
        user.click("Turn upright…")
        user.click(answer)
        assert sum(tile.aspect < 1 for tile in user.items) == portraits
    assert (user.toast, user.sees("may be sideways")) == ("Turned 1 photo upright", False)


def test_folders_list_problems_go_offline_and_can_be_removed(album, newcomer, tmp_path):
    user = newcomer
    pictures.save(album / "a.jpg")
    (album / "broken.jpg").write_bytes(b"not a picture")
    user.drop(files(album))
    user.go("folders")
    user.click("Problems")
    assert user.sees("1 file could not be read")
    assert "broken.jpg" in user.page.problems.model().index(0, 0).data()
    user.click("Folders")
    tree = user.page.tree
    user.click_at(tree.viewport(), tree.visualRect(tree.model().index(0, 0)).center())
    user.click("Show photos")
    assert (user.page.search.chips[0].text(), len(user.items)) == ("in album", 1)
    user.go("photos")

    album.rename(tmp_path / "unplugged")
    user.go("folders")
    user.click("Look for changes")
    assert user.sees("Offline")
    assert user.library.photos.count() == 1
    user.click("Remove from the library")
    user.click("Remove")
    assert user.sees("No folders yet")


def test_a_scan_shows_progress_pauses_and_stops_when_the_window_closes(newcomer, monkeypatch):
    steps, closed = [], []

    def endless(_):
        try:
            while True:
                steps.append(time.sleep(0.005))
                yield Progress("reading", len(steps), 100_000)
        finally:
            closed.append(True)

    monkeypatch.setattr(newcomer.library.scanner, "scan", endless)
    newcomer.window.workspace.scan()
    wait_until(lambda: newcomer.sees("of 100,000"))
    pause = newcomer.window.findChild(JobBar).pause_button
    QTest.mouseClick(pause, LEFT)
    paused_at = len(steps)
    breathe(100)
    assert newcomer.sees("paused")
    assert len(steps) <= paused_at + 1
    newcomer.window.go_to("folders")
    QTest.mouseClick(newcomer.page.views.buttons["problems"], LEFT)
    wait_until(lambda: newcomer.sees("No problems so far"), 10)
    QTest.mouseClick(pause, LEFT)
    wait_until(lambda: len(steps) > paused_at + 2)
    newcomer.window.close()
    assert closed


def test_progress_counts_from_the_first_photo_that_is_done():
    message = [progress_text(Progress("reading", done, total)) for done, total in ((0, 0), (0, 1), (2, 30))]
    assert message == ["Reading…", "Reading · 0 of 1", "Reading · 2 of 30"]


def test_choosing_the_built_in_engine_withdraws_the_notice_about_models(album, newcomer):
    newcomer.go("settings")
    newcomer.window.notices.post(Notice("models", "Some models could not be fetched."))
    newcomer.click("Built in")
    assert not newcomer.sees("could not be fetched")


def test_settings_take_effect(album, newcomer):
    newcomer.go("settings")
    newcomer.click("Dark")
    assert QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 50
    newcomer.click("Built in")
    newcomer.page.cores.setFocus()
    newcomer.press("Down")
    engines = newcomer.library.engines
    assert (engines.choice(), engines.cores()) == ("builtin", 1)


def test_another_library_can_be_chosen_without_mixing_with_other_files(
    use, library, preferences, tmp_path, monkeypatch
):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    monkeypatch.setattr(app, "_windows", [])
    user = use(app.open_window(library, preferences))
    user.go("settings")
    QTest.mouseClick(user.button("Use another…"), LEFT)
    assert not user.window.isVisible()
    assert use(app._windows[-1]).library.folder == tmp_path / "Photo Tagger library"
    assert default_folder() == tmp_path / "Photo Tagger library"


def test_every_button_has_a_name_and_every_page_fits_the_smallest_window(named, user):
    def check():
        assert all(
            each.accessibleName() for each in user.page.findChildren(QAbstractButton) if each.isVisible()
        )
        assert user.window.centralWidget().minimumSizeHint().width() <= user.window.minimumWidth()

    for destination in DESTINATIONS:
        user.go(destination)
        check()
    user.go("people")
    user.click_tile(0)
    check()
    user.press("Right", "Return")
    check()


@pytest.mark.parametrize("direction", [1, -1])
def test_notices_stand_in_one_order_however_they_arrive(newcomer, direction):
    notices = [
        Notice("failure", "a"),
        Notice("cloud", "b", is_offer=True),
        Notice("news", "c", is_offer=True),
    ]
    for notice in notices[::direction]:
        newcomer.window.notices.post(notice)
    newcomer.wait()
    for left in ({"cloud", "news"}, {"news"}):
        newcomer.click("Dismiss")
        assert set(newcomer.window.notices.notices) == left


def test_files_in_the_cloud_are_counted_and_read_only_if_the_user_agrees(album, newcomer, monkeypatch):
    def download():
        in_the_cloud.clear()
        yield from download_placeholders()

    user, in_the_cloud = newcomer, {pictures.save(album / f"{n}.jpg", seed=n).stat().st_ino for n in (1, 2)}
    pictures.save(album / "local.jpg")
    download_placeholders = user.library.folders.download_placeholders
    monkeypatch.setattr(user.library.folders, "download_placeholders", download)
    monkeypatch.setattr(finding, "is_placeholder", lambda status: status.st_ino in in_the_cloud)
    user.drop(files(album))
    assert (len(user.items), user.sees("2 files are only in the cloud")) == (1, True)
    user.click("Dismiss")
    user.press("Ctrl+R")
    assert not user.sees("only in the cloud")
    user.go("folders")
    user.click("Problems")
    assert user.sees("2 files are only in the cloud.")
    user.click("Download…")
    user.click("Download")
    assert user.sees("No problems")
    assert user.library.photos.count() == 3
