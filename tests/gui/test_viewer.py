import shutil

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QDesktopServices, QWheelEvent
from PySide6.QtWidgets import QAbstractButton, QApplication

from photo_tagger.geometry import Box
from photo_tagger.gui.pages.viewer import tag_list
from tests.fakes import SIZE
from tests.gui.driving import PLAIN, wait_until
from tests.gui.viewing import tags, view


def mark(user, text):
    return next(each for each in user.page.canvas.markers if each.text == text)


def test_stepping_through_photos_and_back_to_the_grid(user):
    photos = [tile.id for tile in user.items]
    canvas = view(user, photos[0])
    assert canvas.image.size().toTuple() == SIZE  # the original, not the preview
    assert not user.window.sidebar.isVisible()
    user.press("Left", "Right", "Right")
    assert user.page.photo_id == photos[2]
    assert user.sees("3 of 9")
    user.click("Previous photo")
    user.press("End", "Right", "Esc")
    assert user.grid.current == 8


def test_zoom_keeps_the_point_under_the_pointer_and_a_drag_then_pans(user, family):
    canvas, point = view(user, family[8]), QPointF(400, 300)
    before = canvas.fraction_at(point)
    phase = Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(point, point, QPoint(), QPoint(0, 600), Qt.MouseButton.NoButton, PLAIN, phase, False)
    QApplication.sendEvent(canvas, wheel)
    assert canvas.zoom > 3
    assert canvas.fraction_at(point).toTuple() == pytest.approx(before.toTuple())
    user.drag(canvas, QPoint(400, 300), QPoint(480, 340))
    assert canvas.fraction_at(QPointF(480, 340)).toTuple() == pytest.approx(before.toTuple())
    assert user.picker is None
    user.press("0")
    assert canvas.zoom == 1


def test_names_can_be_hidden_and_stay_so(named, user, family):
    canvas = view(user, family[0])
    assert {each.text for each in canvas.markers} == {"Ann", "Bob"}
    user.press("B")
    assert canvas.markers == []
    user.press("Esc")
    assert view(user, family[1]).markers == []


def test_a_click_on_a_box_offers_the_likeliest_names_first(named, user, family):
    canvas = view(user, family[0])
    for name in ("Ann", "Bob"):
        user.click_at(canvas, canvas.rect_of(mark(user, name).box).center().toPoint())
        assert user.picker.choices[0].name == name
        user.press("Esc")
    user.press("Return")
    user.enter("Cleo")
    assert {tag.name for tag in tags(user)} == {"Ann", "Cleo"}


def test_a_tag_made_by_clothes_has_a_badge_and_shows_its_evidence(named, user, family):
    view(user, family[2])
    assert (mark(user, "Ann").badge, mark(user, "Bob").badge) == ("clothes", "")
    user.click("Ann, Tagged automatically")
    reason = user.library.people.why(user.page.picked.id)
    assert user.sees("The same clothes as here")
    assert user.sees(f"{abs(reason.seconds_earlier) / 60:.0f} minutes")
    user.click("Open the matching photo")
    assert user.page.picked.id == reason.other.id
    user.press("Esc")
    user.click("Reject")
    assert "Ann" not in {tag.name for tag in tags(user)}


def test_drawing_moving_and_resizing_a_box(album, user, family):
    canvas = view(user, family[8])
    rect = canvas.rect_of(Box(0.2, 0.2, 0.4, 0.8)).toRect()
    user.drag(canvas, rect.bottomRight(), rect.topLeft())
    user.enter("Cleo")
    (tag,) = tags(user)
    assert (tag.name, tag.body) == ("Cleo", pytest.approx((0.2, 0.2, 0.4, 0.8), abs=0.01))

    user.press("Down")
    user.drag(canvas, rect.center(), QPoint(5000, rect.center().y()))
    assert tags(user)[0].body == pytest.approx((0.8, 0.2, 1, 0.8), abs=0.01)
    corner = canvas.rect_of(tags(user)[0].body).topLeft().toPoint()
    user.drag(canvas, corner, canvas.rect_of(Box(0.5, 0.1, 1, 1)).topLeft().toPoint())
    assert tags(user)[0].body == pytest.approx((0.5, 0.1, 1, 0.8), abs=0.01)
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert tags(user) == canvas.markers == []


def test_a_box_left_without_a_name_is_dropped(user, family):
    canvas = view(user, family[8])
    user.drag(canvas, QPoint(300, 200), QPoint(400, 400))
    assert len(canvas.markers) == 1
    user.press("Esc")
    assert tags(user) == canvas.markers == []


def test_a_pet_can_be_tagged_with_no_box(user, family):
    view(user, family[8])
    user.click("Tag with no box…")
    user.type("Tibs")
    user.press("Up", "Return")
    assert user.sees("Confirmed, with no box")
    assert user.library.people.called("Tibs").pet


def test_the_original_can_be_shown_in_the_file_manager(user, family, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    view(user, family[0])
    assert user.sees("480 × 320")
    user.click("Show in file manager")
    assert [url.toLocalFile() for url in opened] == [(tmp_path / "Family").as_posix()]


def test_a_photo_deleted_while_it_shows_keeps_its_preview(user, family, tmp_path):
    shutil.rmtree(tmp_path / "Family")
    canvas = view(user, family[0])
    assert not canvas.image.isNull()
    assert user.sees("The original is offline")


def test_a_photo_that_a_scan_finds_gone_while_it_shows_says_so(album, user, family):
    view(user, family[0])
    user.library.photos.details(family[0]).paths[0].unlink()
    user.press("Ctrl+R")
    wait_until(lambda: user.sees("its file has gone"), 10)
    assert not user.page.canvas.image.isNull()


def test_rotating_turns_the_picture_and_undoes(album, user, family):
    canvas = view(user, family[8])
    user.press("]")
    assert canvas.image.size().toTuple() == SIZE[::-1]
    user.press("Ctrl+Z")
    assert canvas.image.size().toTuple() == SIZE


def test_a_crowd_is_listed_in_part_until_the_rest_is_asked_for(user, family, monkeypatch):
    def rows():
        names = (
            each.accessibleName() for each in user.page.findChildren(QAbstractButton) if each.isVisible()
        )
        return sum(name.endswith("Not named yet") for name in names)

    monkeypatch.setattr(tag_list, "_FIRST_ROWS", 1)
    view(user, family[6])
    assert rows() == 1
    user.press("Up")  # picks the last
    assert rows() == 2
    user.click("Show 1 more")
    assert rows() == 3
