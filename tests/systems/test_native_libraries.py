"""Compiled libraries as they behave on Windows and macOS, simulated."""

import gc
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from photo_tagger import cli
from photo_tagger.errors import BrokenInstallation, DamagedModel
from photo_tagger.geometry import Box
from photo_tagger.library.indexing.workers import Workers
from photo_tagger.models.store import ModelStore
from photo_tagger.photos.metadata.captions import read_iptc_and_exif
from photo_tagger.vision.faces.resnet import FaceResnet
from photo_tagger.vision.jobs import Face
from tests.pictures import save, save_dng
from tests.videos import save_video

DLL = "DLL load failed while importing {}: The specified module could not be found."


@pytest.mark.parametrize(("module", "make", "name"), [("dlib", save, "a.jpg"), ("rawpy", save_dng, "a.dng")])
def test_a_library_that_cannot_load_is_one_error_and_no_photos_fault(tmp_path, library, module, make, name):
    for folder in ("broken", "album"):
        (tmp_path / folder).mkdir()
    (tmp_path / f"broken/{module}.py").write_text(f"raise ImportError({DLL.format(module)!r})")
    make(tmp_path / "album" / name)
    paths = os.pathsep.join([str(tmp_path / "broken"), *sys.path])
    words = ["scan", tmp_path / "album", "--engine", "builtin", "--library", library.folder]
    done = subprocess.run(
        [sys.executable, "-m", "photo_tagger", *words],
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1
    (said,) = done.stderr.splitlines()
    assert said.startswith("Install Microsoft's Visual C++ runtime")
    assert module in said
    assert library.folders.problems() == []


def test_with_no_console_an_error_is_shown_in_a_box(monkeypatch):
    shown = []
    windows = SimpleNamespace(platform="win32", stderr=None, argv=["", "no such folder"], exit=sys.exit)
    user32 = SimpleNamespace(MessageBoxW=lambda _window, text, *_: shown.append(text))
    monkeypatch.setattr(cli, "sys", windows)
    monkeypatch.setattr("ctypes.windll", SimpleNamespace(user32=user32), raising=False)
    with pytest.raises(SystemExit):
        cli.main()
    assert shown == ["no such folder is neither a folder nor a command; see photo-tagger --help."]


def test_only_a_missing_dll_calls_for_microsofts_runtime():
    assert "Visual C++" in str(BrokenInstallation(ImportError(f"IMPORTANT\n\nIt was: {DLL}\n")))
    said = str(BrokenInstallation(ModuleNotFoundError("No module named 'av'")))
    assert said == "Part of Photo Tagger cannot be loaded, so install it again (No module named 'av')."


@pytest.mark.skipif(sys.platform != "linux", reason="needs a name that is not Unicode")
def test_dlibs_model_loads_from_a_path_that_dlib_cannot_open(models, tmp_path):
    store = ModelStore(tmp_path / os.fsdecode(b"Jos\xe9"))
    store.folder.mkdir()
    copy = shutil.copy(models.path("dlib-landmarks"), store.path("dlib-landmarks"))
    pixels = np.random.default_rng(0).integers(0, 255, (200, 200, 3), np.uint8)
    face = Face(Box(0.2, 0.2, 0.8, 0.8), 1.0, np.array([(4, 4), (6, 4), (5, 5), (4, 6), (6, 6)]) / 10)
    assert np.array_equal(FaceResnet(store).chip(pixels, face), FaceResnet(models).chip(pixels, face))
    os.truncate(copy, 1000)
    with pytest.raises(DamagedModel):
        FaceResnet(store).chip(pixels, face)


def opencv_threads(_):
    import cv2

    return cv2.getNumThreads()


def test_a_worker_limits_opencv_whatever_the_environment_says(monkeypatch):
    monkeypatch.setenv("OPENCV_FOR_THREADS_NUM", "4")
    with closing(Workers(1)) as workers:
        assert [threads for done in workers.map(opencv_threads, [0]) for _, threads in done] == [1]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's memory maps")
def test_reading_leaves_no_file_open_as_windows_could_not_move_it(tmp_path):
    from photo_tagger.photos.formats import UnreadablePhoto
    from photo_tagger.photos.reading import read_photo

    save(tmp_path / "a.jpg")
    save(tmp_path / "a.webp")
    save_dng(tmp_path / "a.dng")
    save_video(tmp_path / "a.mp4", 1)
    gc.disable()  # as in the window
    try:
        for path in list(tmp_path.iterdir()):
            (cut := path.with_stem("cut")).write_bytes(path.read_bytes()[:40])
            read_photo(path, 64)
            with pytest.raises(UnreadablePhoto):
                read_photo(cut, 64)
            read_iptc_and_exif(path), read_iptc_and_exif(cut)
        held = [*psutil.Process().open_files(), *psutil.Process().memory_maps()]
    finally:
        gc.enable()
    assert [each.path for each in held if Path(each.path).parent == tmp_path] == []
