"""Videos and Live Photos in the viewer. Each video is coded here, and a red patch in it passes for a face."""

import importlib
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtGui import QDesktopServices, QImage

from photo_tagger.geometry import WHOLE, Box
from photo_tagger.gui.pages.viewer import slideshow
from photo_tagger.gui.pages.viewer.timeline import lanes_of
from photo_tagger.records.people import Crop, Tag
from photo_tagger.track import Moment
from tests.gui.driving import wait_until
from tests.gui.viewing import tags, tick, view
from tests.pictures import RED, red_patch, save
from tests.scans import scan
from tests.videos import save_video

PLAYBACK = "photo_tagger.gui.pages.viewer.playback"


@pytest.fixture
def playback():
    try:
        return importlib.import_module(PLAYBACK)
    except ImportError as error:
        pytest.skip(f"Qt Multimedia cannot be loaded: {error}")


@pytest.fixture
def no_playback(monkeypatch):
    """Qt Multimedia is missing. Returns the files that are handed to the system's player."""
    opened = []
    monkeypatch.setitem(sys.modules, PLAYBACK, None)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(url.toLocalFile()))
    return opened


def visitor(time):
    """Green that brightens with time. Someone is there from the 10th second to the 20th."""
    image = Image.new("RGB", (96, 64), (0, round(8 * time), 0))
    if 10 <= time < 20:
        image.paste("red", (12, 16, 36, 32))
    return image


@pytest.fixture
def clip(album, library):
    path = save_video(album / "clip.mp4", 30, visitor, rate=2, sound=True)
    scan(library, album)
    return path


def pixels(canvas):
    image = canvas.image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3]


def time_on(canvas):
    """The second of `visitor` that the canvas shows."""
    return pytest.approx(pixels(canvas)[-1, -1, 1] / 8, abs=1)


def open_first(user):
    return view(user, user.items[0].id), user.page.player


def click_timeline(user, time):
    timeline = user.page.player_bar.timeline
    user.click_at(timeline, QPoint(round(timeline.x_of(time)), 15))


def test_a_video_plays_pauses_and_seeks(playback, clip, newcomer, preferences):
    user = newcomer
    canvas, player = open_first(user)
    assert user.sees("In this video")
    wait_until(lambda: player.time > 0.2, 20)
    click_timeline(user, 12)
    wait_until(lambda: pixels(canvas)[20, 20, 0] > 128, 20)
    assert player.playing
    assert canvas.markers == []

    user.click_at(canvas)
    assert not player.playing
    assert time_on(canvas) == player.time
    click_timeline(user, 25)
    user.press("Shift+Left", "Shift+Left")
    assert time_on(canvas) == 23
    assert canvas.markers == []

    user.press("M")
    assert user.page.findChild(playback.QAudioOutput).isMuted()
    assert preferences.value("muted")
    click_timeline(user, 29.5)
    user.press("Space")
    wait_until(lambda: not player.playing, 20)
    assert user.sees("0:30 / 0:30")
    user.click("Play  (Space)")
    wait_until(lambda: 0 < player.time < 10, 20)


@pytest.mark.parametrize("orientation", [6, 7])
def test_a_video_plays_upright_and_as_the_user_turned_it(playback, album, library, orientation, request):
    save_video(album / "clip.mov", 30, rate=2, orientation=orientation)
    scan(library, album)
    user = request.getfixturevalue("newcomer")
    canvas, player = open_first(user)
    wait_until(lambda: player.time > 0.6, 20)
    assert red_patch(pixels(canvas)) == pytest.approx(RED, abs=0.04)
    user.press("]", "Space")
    wait_until(lambda: player.playing and player.time > 0.6, 20)
    assert red_patch(pixels(canvas)) == pytest.approx((0.5, 0.125, 0.75, 0.375), abs=0.04)


def test_ten_bit_frames_keep_their_colours(playback, qapp):
    from PySide6.QtCore import QSize

    frame_format = playback.QVideoFrameFormat(QSize(50, 30), playback.PixelFormat.Format_YUV420P10)
    frame_format.setColorSpace(frame_format.ColorSpace.ColorSpace_BT601)
    frame = playback.QVideoFrame(frame_format)
    frame.map(frame.MapMode.WriteOnly)
    for number, value in enumerate((326, 361, 960)):  # red
        playback._plane(frame, number)[:] = value
    frame.unmap()
    image = playback._as_p010(frame).toImage()
    assert image.pixelColor(49, 29).getRgb()[:3] == pytest.approx((255, 0, 0), abs=12)


def test_names_and_crops_lead_to_their_moment_where_they_can_be_corrected(no_playback, clip, newcomer):
    user = newcomer
    canvas, player = open_first(user)
    (lane,) = user.page.player_bar.timeline.lanes
    assert lane.tags[0].spans == [pytest.approx((10, 20), abs=1)]
    user.click("Go to Someone")
    assert 10 <= player.time < 20
    assert time_on(canvas) == player.time
    user.click_at(canvas, canvas.rect_of(RED).center().toPoint())
    user.enter("Ann")
    assert user.button("Go to Ann")

    click_timeline(user, 3)
    assert canvas.markers == []
    rect = canvas.rect_of(Box(0.5, 0.2, 0.8, 0.9)).toRect()
    user.drag(canvas, rect.topLeft(), rect.bottomRight())
    user.enter("Bob")
    assert [each.text for each in canvas.markers] == ["Bob"]
    ann, bob = sorted(tags(user), key=lambda tag: tag.name)
    assert bob.time == pytest.approx(3, abs=0.1)
    user.click("Ann, Confirmed")
    assert [each.text for each in canvas.markers] == ["Ann"]

    user.press("Esc")
    user.window.workspace.viewer_requested.emit([Crop(ann.id, ann.photo_id, ann.status, False)], 0)
    user.wait()
    assert not user.page.player.playing
    assert time_on(user.page.canvas) == ann.time


def test_without_playback_frames_are_stepped_through_and_the_system_may_play_it(no_playback, clip, newcomer):
    user = newcomer
    canvas, _ = open_first(user)
    assert user.sees("This video cannot be played here")
    assert not user.button("Play  (Space)")
    for _ in range(4):
        user.click("Forward a second  (Shift+→)")
    assert time_on(canvas) == 4
    user.click("Open in the system's player")
    assert no_playback == [clip.as_posix()]


def test_a_video_that_has_become_a_playlist_is_given_to_no_player(playback, clip, newcomer, monkeypatch):
    opened = []
    monkeypatch.setattr(playback.Playback, "open", lambda *given: opened.append(given))
    other = clip.rename(clip.with_name("other.mp4"))
    clip.write_text(f"ffconcat version 1.0\nfile {other.name}\n")
    canvas, player = open_first(newcomer)
    assert opened == []
    assert not player.playing
    assert newcomer.sees("cannot be reached")
    assert not newcomer.button("Open in the system's player")
    assert not canvas.image.isNull()


@pytest.fixture
def motion_photo(album, library, tmp_path):
    film = save_video(tmp_path / "film.mp4", 1, lambda _: Image.new("RGB", (96, 64), "white")).read_bytes()
    still = save(album / "still.jpg")
    still.write_bytes(still.read_bytes() + film)
    scan(library, album)


def test_a_motion_photo_plays_its_film_and_returns_to_the_still(playback, motion_photo, newcomer):
    canvas, player = open_first(newcomer)
    assert not player.playing
    for _ in range(2):
        newcomer.click("Live")
        wait_until(lambda: pixels(canvas).min() > 200, 20)
        wait_until(lambda: not player.playing, 20)
        assert red_patch(pixels(canvas)) == pytest.approx(RED, abs=0.04)
        assert len(canvas.markers) == 1


def test_without_playback_a_film_is_offered_to_the_system(no_playback, motion_photo, newcomer):
    open_first(newcomer)
    newcomer.press("Space")
    newcomer.click("Open in the system's player")
    (path,) = map(Path, no_playback)
    assert path.read_bytes()[4:8] == b"ftyp"
    newcomer.press("Esc")
    assert not path.exists()


def test_a_slideshow_plays_a_video_to_its_end(playback, album, clip, library, request, monkeypatch):
    monkeypatch.setitem(slideshow.SECONDS, "medium", 300)
    save(album / "still.jpg")
    scan(library, album)
    user, video = request.getfixturevalue("newcomer"), library.photos.at(clip)
    view(user, video)
    user.press("F5")
    player = user.page.player
    tick(user)
    assert (user.page.photo_id, player.playing) == (video, True)
    user.press("Space")
    assert not player.playing
    click_timeline(user, 29.5)
    user.press("Space")
    wait_until(lambda: user.page.photo_id != video, 20)


@given(st.lists(st.tuples(st.none() | st.integers(1, 6), st.integers(0, 50), st.booleans()), max_size=12))
def test_everyone_on_screen_is_in_exactly_one_of_a_few_lanes(appearances):
    made = []
    for number, (card, time, ignored) in enumerate(appearances):
        name = "Ann" if card == 1 and not ignored else None
        status = "ignored" if ignored else "confirmed" if name else "unnamed"
        track = (Moment(time, time, time + 1, WHOLE, None),)
        made.append(Tag(number, 1, "person", WHOLE, None, card, name, status, None, time, track))
    lanes, shown = lanes_of(made), [tag for tag in made if tag.status != "ignored"]
    assert len(lanes) <= 4
    assert sorted(tag.id for lane in lanes for tag in lane.tags) == [tag.id for tag in shown]
    assert [lane.title for lane in lanes[:1] if lane.title == "Ann"] == list({t.name for t in shown} - {None})


@pytest.mark.parametrize("understood", ["nothing", "the sound"])
def test_a_video_that_qt_cannot_play_is_stepped_through(
    playback, clip, newcomer, monkeypatch, tmp_path, understood
):
    (tmp_path / "junk").write_bytes(bytes(100))
    if understood == "the sound":
        with wave.open(str(tmp_path / "junk"), "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(8000))
    open_file = playback.Playback.open
    monkeypatch.setattr(playback.Playback, "open", lambda self, *_: open_file(self, tmp_path / "junk", 1))
    canvas, _ = open_first(newcomer)
    wait_until(lambda: newcomer.button("Open in the system's player"), 20)
    click_timeline(newcomer, 7)
    assert time_on(canvas) == 7


def test_qt_multimedia_is_not_loaded_with_the_window():
    script = "import sys, photo_tagger.gui.app; sys.exit('PySide6.QtMultimedia' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_card_knows_how_many_of_its_photos_are_videos(clip, library):
    (tag,) = library.photos.details(library.photos.at(clip)).tags
    card = library.people.card(library.decide.name([tag.id], "Ann").card)
    assert (card.photos, card.videos) == (1, 1) and library.people.cards() == [card]
