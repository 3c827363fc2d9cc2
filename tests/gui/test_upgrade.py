import shutil
from pathlib import Path

from photo_tagger.gui.window.main import MainWindow
from photo_tagger.gui.workspace import Workspace
from photo_tagger.library import Library


def test_only_the_opening_that_upgrades_a_library_explains_it(use, preferences, tmp_path):
    def is_explained(folder):
        user = use(MainWindow(Workspace(Library(folder), preferences)))
        return user.sees("Your library has been upgraded")

    shutil.unpack_archive(Path(__file__).parents[1] / "format_1/library.zip", tmp_path / "old")
    folders = tmp_path / "old/library", tmp_path / "old/library", tmp_path / "new"
    assert list(map(is_explained, folders)) == [True, False, False]
