import json
import shutil
from collections import defaultdict

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDrag, QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from photo_tagger.errors import UserError
from photo_tagger.geometry import Box
from photo_tagger.gui.pages.detector import DetectorPage
from photo_tagger.gui.window.main import MainWindow
from photo_tagger.gui.workspace import Workspace
from tests.discs import scene
from tests.fakes import Figure, finish
from tests.gui.driving import LEFT, PLAIN, files, wait_until
from tests.registering import DISC, disc_samples, make_registering_cheap
from tests.scans import exported

ANN, REX = Figure("ann", ""), Figure(None, "spots", "dog")
COPY = Qt.DropAction.CopyAction


@pytest.fixture
def casting(album, monkeypatch, tmp_path):
    return make_registering_cheap(monkeypatch, tmp_path)


@pytest.fixture
def user(casting, album, library, use, preferences):
    """With a photo each of Ann, Rex, a stranger and a stray. Nobody has a name."""
    strangers = {"stranger": Figure("z", ""), "stray": Figure(None, "z", "dog")}
    for name, figure in {"ann": ANN, "rex": REX, **strangers}.items():
        casting.picture(album / f"{name}.png", figure)
    finish(library.scanner.scan([album]))
    return use(MainWindow(Workspace(library, preferences)))


@pytest.fixture
def pictures(casting, tmp_path):
    """Makes a picture of each cast."""
    return lambda *casts: [casting.picture(tmp_path / f"{len(casting.cast)}.png", *cast) for cast in casts]


def drafts(user):
    return [sample.draft for sample in user.dialog.samples.items]


def look_at(user, index):
    grid = user.dialog.editor.grid
    user.click_at(grid.viewport(), grid.tile_rect(index).center())
    return user.dialog.editor.canvas


def name_it(user, name):
    user.click_at(user.dialog.name)
    user.enter(name)


def named_files(library, name):
    entries = exported(library).items()
    return {file for file, entry in entries if any(each["name"] == name for each in entry["appearances"])}


@pytest.mark.parametrize(
    ("destination", "kind", "wanted", "others", "photo"),
    [
        ("people", "a person", ANN, [Figure(face, "") for face in "ab"], "ann.png"),
        ("pets", "a pet", REX, [Figure(None, coat, "dog") for coat in "ab"], "rex.png"),
    ],
)
def test_dropped_samples_find_the_one_that_they_share(
    user, pictures, destination, kind, wanted, others, photo
):
    paths = pictures((others[0], wanted), (wanted, others[1]), (wanted,))
    assert user.drop(files(*paths), user.window.sidebar.entries[destination]) == f"Register {kind}"
    assert [draft.box.left > 0.5 for draft in drafts(user)[:2]] == [True, False]
    assert not user.button("Register").isEnabled()
    user.enter("Max")
    assert (user.dialog, user.window.destination, user.page.shown_card.name) == (None, destination, "Max")
    assert user.toast == "Registered Max from 3 samples"
    assert named_files(user.library, "Max") == {photo}
    user.click("Undo")
    assert (user.toast, user.library.people.called("Max")) == ("Undone: Register Max", None)


def test_a_pet_who_is_in_no_photo_shows_its_samples(user, pictures):
    user.drop(files(*pictures((Figure(None, "stripes", "dog"),))), user.window.sidebar.entries["pets"])
    user.enter("Max")
    assert user.sees("Not found in your photos yet")
    assert [crop.status for crop in user.window.page.crops.grid.contents.items] == ["confirmed"]


@pytest.mark.parametrize(("destination", "name"), [("pets", "dogs"), ("people", "portraits")])
def test_the_same_with_real_photos_models_and_workers(
    models, data, use, library, preferences, tmp_path, destination, name
):
    photos = defaultdict(list)
    for path, (label, *_) in json.loads((data / name / "labels.json").read_text()).items():
        photos[label["id"]].append(data / name / path)
    wanted, other, *_ = (paths for paths in photos.values() if len(paths) >= 6)
    (tmp_path / "Album").mkdir()
    for path in (*wanted[3:6], *other[:2]):
        shutil.copy(path, tmp_path / "Album")
    finish(library.scanner.scan([tmp_path / "Album"]))
    user = use(MainWindow(Workspace(library, preferences)))
    user.drop(files(*wanted[:3]), user.window.sidebar.entries[destination])
    user.enter("Max")
    assert set() < named_files(library, "Max") <= {path.name for path in wanted}


def test_loose_pictures_anywhere_have_their_kind_guessed(user, pictures):
    assert user.drop(files(*pictures((REX,), (REX,)))) == "Register from samples"
    assert user.sees("Register a pet")
    user.click("Person")
    assert user.sees("Nobody was found in it. Draw a box, or it is left out.")
    name_it(user, "Max")
    assert user.dialog
    assert user.library.people.called("Max") is None


def test_a_folder_is_samples_only_where_samples_belong(user, tmp_path):
    folder = disc_samples(tmp_path)[0].parent
    user.drop(files(folder), user.window.sidebar.entries["detectors"])
    assert len(drafts(user)) == 3
    user.press("Esc")
    assert user.drop(files(folder)) == "Add the folder “samples”"


def test_an_object_is_registered_and_its_finds_show(user, album, tmp_path):
    scene(1, DISC).save(album / "disc.png")
    user.press("Ctrl+R")
    user.go("detectors")
    user.drop(files(*disc_samples(tmp_path)))
    assert user.sees("Register an object")
    user.click("Advanced")
    user.dialog.method.setFocus()
    user.press("Down")
    name_it(user, "Discs & <b>rings</b>")
    assert isinstance(user.page, DetectorPage)
    assert (user.page.shown_card.name, user.page.shown_card.forced_method) == (
        "Discs & <b>rings</b>",
        "dinov2",
    )
    assert user.items[0].photo_id == user.library.photos.at(album / "disc.png")


def test_misfits_are_flagged_with_the_reason_and_can_be_left_out(user, pictures, tmp_path):
    (tmp_path / "note.jpg").write_text("not a picture")
    paths = [*pictures((ANN,), (ANN,), (Figure("other", ""),)), tmp_path / "note.jpg"]
    user.drop(files(*paths), user.window.sidebar.entries["people"])
    assert user.sees("1 to look at · 1 left out")
    look_at(user, 3)
    assert user.sees(f"{drafts(user)[3].flaw} It is left out.")
    look_at(user, 2)
    assert user.sees("This does not look like the same person")
    user.press("Del")
    name_it(user, "Ann")
    assert user.toast == "Registered Ann from 2 samples"


def test_a_box_can_be_swapped_resized_and_drawn(user, pictures):
    user.drop(
        files(*pictures((REX, Figure(None, "plain", "dog")), (REX,))), user.window.sidebar.entries["pets"]
    )
    canvas, (other,) = look_at(user, 0), drafts(user)[0].others
    user.click_at(canvas, canvas.rect_of(other).center().toPoint())
    assert drafts(user)[0].box == other

    canvas, wanted = look_at(user, 1), Box(0.3, 0.3, *drafts(user)[1].box[2:])
    user.drag(canvas, *(canvas.rect_of(box).topLeft().toPoint() for box in (drafts(user)[1].box, wanted)))
    assert drafts(user)[1].box == pytest.approx(wanted, abs=0.01)
    rect = canvas.rect_of(Box(0.02, 0.05, 0.2, 0.25)).toRect()
    user.drag(canvas, rect.topLeft(), rect.bottomRight())
    user.click("Object")
    assert drafts(user)[1].box == pytest.approx((0.02, 0.05, 0.2, 0.25), abs=0.01)


def test_boxes_can_be_drawn_when_none_can_be_proposed(user, tmp_path, monkeypatch):
    def refuse(*_):
        raise UserError("No boxes could be proposed.")

    monkeypatch.setattr(user.library.registration, "propose", refuse)
    user.drop(files(*disc_samples(tmp_path)))
    assert user.sees("No boxes could be proposed. Draw a box")
    canvas = look_at(user, 1)
    user.drag(canvas, canvas.rect_of(DISC).topLeft().toPoint(), canvas.rect_of(DISC).bottomRight().toPoint())
    name_it(user, "Discs")
    assert user.toast == "Registered Discs from 1 sample"


def test_a_refusal_keeps_the_dialog_and_its_samples(user, pictures):
    user.library.decide.tag("Max", [(user.items[0].id, None)])
    user.drop(files(*pictures((REX,))), user.window.sidebar.entries["pets"])
    user.enter("max")
    assert user.sees("max is already the name of a person.")
    user.click_at(user.dialog.name)
    user.enter("ine")
    assert user.library.people.called("maxine").pet


def test_pictures_come_from_a_browser_the_clipboard_and_a_file_dialog(user, pictures, monkeypatch):
    dragged, pasted, dropped, chosen = pictures(*[(REX,)] * 4)
    data = QMimeData()
    data.setUrls([QUrl("https://example.invalid/rex.png")])
    data.setData('application/octet-stream;name="rex.png"', dragged.read_bytes())
    user.drop(data)
    QApplication.clipboard().setImage(QImage(pasted))
    user.press("Ctrl+V")
    QApplication.clipboard().clear()
    data = files(dropped, dropped)
    for event in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(user.dialog, event(QPointF(50, 50), COPY, data, LEFT, PLAIN))
    user.wait()
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(chosen)], ""))
    user.click("Add pictures…")
    name_it(user, "Rex")
    assert user.toast == "Registered Rex from 4 samples"


def test_a_pasted_picture_opens_the_dialog(user, pictures):
    QApplication.clipboard().setImage(QImage(pictures((ANN,))[0]))
    user.press("Ctrl+V")
    QApplication.clipboard().clear()
    user.enter("Ann")
    assert named_files(user.library, "Ann") == {"ann.png"}


def test_a_link_alone_is_not_followed(user):
    data = QMimeData()
    data.setUrls([QUrl("https://example.invalid/rex.png")])
    user.drop(data, user.window.sidebar.entries["pets"])
    assert user.dialog is None
    assert "nothing is fetched" in user.toast


def test_photos_dragged_from_the_grid_reach_a_card_by_resting_on_the_sidebar(user, album, monkeypatch):
    user.library.decide.tag("Rex", [(user.library.photos.at(album / "rex.png"), None)], pet=True)
    dragged, stray = [], user.library.photos.at(album / "stray.png")
    monkeypatch.setattr(QDrag, "exec", lambda drag, _: dragged.append(drag.mimeData()))
    user.drag(
        user.grid.viewport(), user.grid.tile_rect(user.grid.contents.index_of[stray]).center(), QPoint(2, 2)
    )
    assert user.drop(dragged[0]) is None

    entry = user.window.sidebar.entries["pets"]
    point = entry.mapTo(user.window, entry.rect().center())
    QApplication.sendEvent(user.window, QDragEnterEvent(point.toPointF(), COPY, dragged[0], LEFT, PLAIN))
    wait_until(lambda: user.window.destination == "pets")
    user.wait()
    assert (
        user.drop(dragged[0], user.grid.viewport(), user.grid.tile_rect(0).center()) == "Add samples to Rex"
    )
    user.click("Add samples")
    assert named_files(user.library, "Rex") == {"rex.png", "stray.png"}


def test_five_hundred_samples_are_refused_with_a_way_out(user, pictures, tmp_path, monkeypatch):
    (tmp_path / "many").mkdir()
    (picture,) = pictures((REX,))
    paths = [shutil.copy(picture, tmp_path / f"many/{n}.png") for n in range(500)]
    monkeypatch.setattr(user.library.scanner, "scan", lambda _: [])
    user.drop(files(*paths), user.window.sidebar.entries["pets"])
    assert user.sees("At most 200 samples")
    user.click("Add the folder to the library instead")
    assert tmp_path / "many" in user.library.folders.roots()


def test_the_dialog_and_the_window_can_close_while_samples_are_read(user, monkeypatch):
    started, closed = [], []

    def endless(_):
        started.append(True)
        try:
            while True:
                yield []
        finally:
            closed.append(True)

    monkeypatch.setattr(user.library.registration, "read", endless)
    for times, close in enumerate(
        [lambda: QTest.keyClick(user.dialog, Qt.Key.Key_Escape), user.window.close], 1
    ):
        user.go("detectors")
        user.click("Register…")
        user.dialog.add([b""])
        wait_until(lambda times=times: len(started) == times and user.sees("Reading the pictures"))
        close()
        wait_until(lambda times=times: len(closed) == times)
