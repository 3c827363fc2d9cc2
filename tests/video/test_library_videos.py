"""Videos in a library, from the scan to names. A patch of pure colour stands for a person's face."""

import io
import subprocess
import sys
from datetime import datetime

import numpy as np
import pytest
from PIL import Image

from photo_tagger.appearance import PERSON, Appearance, Detection
from photo_tagger.catalog import stages, videos
from photo_tagger.errors import UserError
from photo_tagger.geometry import Box
from photo_tagger.library import Library
from photo_tagger.library.indexing import inputs, video_stages
from photo_tagger.photos.formats import UnreadablePhoto
from photo_tagger.vision.engine import SCAN_SIZE
from photo_tagger.vision.pixels import cut
from tests.fakes import embedding, finish
from tests.pictures import exif, red_patch
from tests.scans import exported, scan
from tests.videos import IN_UTC, save_video

SIZE = (160, 96)
ANN, BOB, UNSEEN_ANN = (255, 0, 0), (0, 255, 0), (100, 0, 0)  # the last is too dark to be detected


class ColourAnalyser:
    def __init__(self):
        self.frames = 0

    def detect(self, decode):
        self.frames += 1
        channels = (decode(SCAN_SIZE)[..., [n]] for n in range(2))
        return Detection([Appearance(PERSON, red_patch(each)) for each in channels if (each > 128).any()])

    def embed_faces(self, decode, detection):
        colours = (cut(decode(SCAN_SIZE), each.face).mean(axis=(0, 1)) for each in detection.appearances)
        return [embedding("face", str(colour.argmax()), np.random.default_rng(0)) for colour in colours]

    def embed_clothes(self, decode, detection):
        return [None] * len(detection.appearances)

    embed_animals = embed_clothes


@pytest.fixture(autouse=True)
def analyser(album, monkeypatch):
    monkeypatch.setattr(inputs, "load_analyser", lambda *_, one=ColourAnalyser(): one)  # noqa: B008
    return inputs.load_analyser()


def box_at(left):
    return Box(left, 0.25, left + 0.2, 0.6)


def scene(*people):
    image = Image.new("RGB", SIZE, (0, 0, 40))
    for colour, left in people:
        image.paste(colour, tuple(round(side) for side in np.multiply(box_at(left), SIZE * 2)))
    return image


def walk(seconds):
    """Ann crosses the picture, is in the dark for a second and leaves. Bob then stands where she began."""
    if seconds < 4:
        return scene((ANN, 0.15 * seconds))
    return scene((BOB, 0), *[(UNSEEN_ANN, 0.7)] * (6 <= seconds < 7))


def still(path, *people, taken=None, offset=None):
    tags = {"DateTimeOriginal": taken, "OffsetTimeOriginal": offset}
    scene(*people).save(path, exif=exif(**{name: text for name, text in tags.items() if text}))
    return path


@pytest.fixture
def video(library, album):
    path = save_video(album / "walk.mp4", 8, walk, tags=IN_UTC)
    scan(library, album)
    return library.photos.at(path)


def tags(library, photo_id):
    finish(library.scanner.catch_up())
    return library.photos.details(photo_id).tags


def names(library, photo_id):
    return [(tag.name, tag.status, tag.start, tag.end) for tag in tags(library, photo_id)]


def analyse_again(library, photo_id, monkeypatch):
    """With other frames than before, and nothing kept of the first analysis."""
    monkeypatch.setattr("photo_tagger.photos.video.sampling.SECONDS_BETWEEN_FRAMES", 0.4)
    with library.catalog.writing() as db:
        db.execute("DELETE FROM appearances")
        stages.invalidate(db, [photo_id])
    scan(library)


def test_each_person_is_one_appearance_with_a_start_an_end_and_a_portrait(library, video):
    ann, bob = tags(library, video)
    assert (ann.spans, bob.spans) == ([(0, 3.5)], [(3.5, 8)])
    assert ann.at(2.5).face.iou(box_at(0.375)) > 0.8
    assert bob.at(2.5) is None
    for tag, channel in ((ann, 0), (bob, 1)):
        for jpeg in (library.photos.portrait(tag.id), library.photos.large_portrait(tag.id, 64)):
            assert np.asarray(Image.open(io.BytesIO(jpeg))).mean(axis=(0, 1)).argmax() == channel
    with library.catalog.reading() as db:
        assert len(videos.frames(db, video)) == 4


def test_names_flow_both_ways(library, album, video):
    of_ann, of_bob = still(album / "ann.png", (ANN, 0.4)), still(album / "bob.png", (BOB, 0.4))
    scan(library)
    library.decide.tag("Ann", [(library.photos.at(of_ann), box_at(0.4))])
    library.decide.tag("Bob", [(video, box_at(0))], time=5)
    assert names(library, video) == [("Ann", "automatic", 0, 3.5), ("Bob", "confirmed", 3.5, 8)]
    assert set(library.photos.find("Bob")) == {of_bob, album / "walk.mp4"}


def test_a_name_given_at_one_moment_survives_reanalysis_and_can_be_undone(library, video, monkeypatch):
    library.decide.tag("Bob", [(video, box_at(0))], time=5.2)  # where Ann was at first
    analyse_again(library, video, monkeypatch)
    ann, bob = tags(library, video)
    assert (ann.name, bob.name, bob.status) == (None, "Bob", "confirmed")
    assert len(bob.track) > 4
    library.history.undo()
    assert [tag.name for tag in tags(library, video)] == [None, None]


@pytest.fixture
def twins(library, album):
    """Nothing tells them apart, and one takes the other's place."""
    path = save_video(album / "twins.mp4", 8, lambda seconds: scene((ANN, 0.01 * seconds)))
    scan(library, album)
    return library.photos.at(path)


DIVIDED = [("Ann", "confirmed", 0, 4.25), ("Eve", "confirmed", 4.25, 8)]


def in_order(library, photo_id):
    return sorted(names(library, photo_id), key=lambda each: each[2])


@pytest.mark.parametrize("missed", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_a_second_name_at_another_moment_divides_a_track(library, twins, monkeypatch, missed, order):
    for name, time in [("Ann", 1.3), ("Eve", 4.5)][::order]:
        assert len(tags(library, twins)) == 1
        library.decide.tag(name, [(twins, box_at(0.01 * time))], missed=missed, time=time)
    assert in_order(library, twins) == DIVIDED
    analyse_again(library, twins, monkeypatch)
    assert [each[:2] for each in in_order(library, twins)] == [each[:2] for each in DIVIDED]
    library.history.undo()
    assert [status for _, status, *_ in names(library, twins)].count("confirmed") == 1


def test_a_backup_divides_a_track_again(library, album, twins, tmp_path):
    for name, time in ("Ann", 1.3), ("Eve", 4.5):
        library.decide.tag(name, [(twins, box_at(0.01 * time))], time=time)
    library.backups.save(backup := tmp_path / "backup.zip")
    with Library(tmp_path / "other") as other:
        other.follow_ups.run = lambda _: None
        scan(other, album)
        other.backups.restore(backup)
        assert in_order(other, other.photos.at(album / "twins.mp4")) == DIVIDED


def test_renaming_at_the_same_moment_or_rejecting_at_any_is_of_the_whole_track(library, twins):
    library.decide.tag("Ann", [(twins, box_at(0.05))], time=5)
    eve = library.decide.tag("Eve", [(twins, box_at(0.05))], time=5).card
    assert names(library, twins) == [("Eve", "confirmed", 0, 8)]
    library.decide.untag(eve, [(twins, box_at(0.01))], time=1)
    assert names(library, twins) == [(None, "unnamed", 0, 8)]


def test_a_backup_restores_names_to_their_moments(library, album, video, tmp_path):
    ann, bob = tags(library, video)
    library.decide.name([bob.id], "Bob")
    library.decide.ignore([ann.id])
    library.backups.save(backup := tmp_path / "backup.zip")
    with Library(tmp_path / "other") as other:
        other.follow_ups.run = lambda _: None
        other.backups.restore(backup)
        scan(other, album)
        found = sorted(names(other, other.photos.at(album / "walk.mp4")), key=lambda each: each[2])
    assert found == [(None, "ignored", 0, 3.5), ("Bob", "confirmed", 3.5, 8)]


def test_a_box_drawn_where_someone_was_missed_names_the_rest_of_them(library, video, analyser):
    frames = analyser.frames
    library.decide.tag("Ann", [(video, box_at(0.7))], missed=True, time=6.5)
    assert names(library, video) == [
        ("Ann", "automatic", 0, 3.5),
        (None, "unnamed", 3.5, 8),
        ("Ann", "confirmed", 6, 7),
    ]
    assert analyser.frames == frames
    with pytest.raises(UserError, match="seconds long"):
        library.decide.tag("Ann", [(video, box_at(0.7))], time=60)


def test_a_box_from_an_export_or_the_poster_picks_out_its_appearance(library, video):
    _, bob = (entry := exported(library)["walk.mp4"])["appearances"]
    assert (entry["duration"], bob["start"], bob["end"]) == (8, 3.5, 8)
    library.decide.tag("Bob", [(video, Box(*bob["face"]))], time=bob["time"])
    library.decide.tag("Ann", [(video, box_at(0.15))])  # in the poster frame
    assert [name for name, *_ in names(library, video)] == ["Ann", "Bob"]


def test_a_moved_box_holds_at_its_moment(library, video):
    ann = tags(library, video)[0]
    library.decide.move_box(ann.id, box_at(0.5), None, time=3.2)
    moved = tags(library, video)[0]
    assert (moved.id, moved.time, moved.spans) == (ann.id, 3.2, ann.spans)
    assert moved.at(3.2).face == pytest.approx(box_at(0.5))
    assert moved.at(1).face == ann.at(1).face


def test_someone_forgotten_stays_forgotten(library, video, monkeypatch):
    library.decide.forget(library.decide.tag("Bob", [(video, box_at(0))], time=5).card)
    analyse_again(library, video, monkeypatch)
    assert [tag.start for tag in tags(library, video)] == [0]


def test_a_new_model_analyses_the_video_afresh(library, video, analyser):
    before, frames = tags(library, video), analyser.frames
    with library.catalog.writing() as db:
        stages.complete(db, video, {stages.FACES: "gone/0"})
    scan(library)
    assert (analyser.frames, tags(library, video)) == (2 * frames, before)


def test_rotating_turns_the_names_and_leaves_the_file(library, album, video):
    data = (album / "walk.mp4").read_bytes()
    library.decide.tag("Bob", [(video, box_at(0))], time=5)
    library.rotations.rotate([video])
    _, bob = tags(library, video)
    assert bob.name == "Bob"
    assert bob.at(5).face.iou(Box(0.4, 0, 0.75, 0.2)) > 0.8
    assert Image.open(io.BytesIO(library.videos.frame(video, 5, 500))).size == SIZE[::-1]
    assert (album / "walk.mp4").read_bytes() == data


def test_names_survive_a_move_and_recoding_but_not_trimming(library, album, video, analyser):
    library.decide.tag("Bob", [(video, box_at(0))], time=5)
    frames, path = analyser.frames, (album / "walk.mp4").rename(album / "moved.mov")
    scan(library)
    assert (library.photos.find("Bob"), analyser.frames) == ([path], frames)
    save_video(path, 8, walk, codec="mpeg4")
    scan(library)
    assert names(library, library.photos.at(path))[1][:2] == ("Bob", "confirmed")
    save_video(path, 6, lambda seconds: walk((seconds + 4) % 8))
    scan(library)
    assert "confirmed" not in {tag.status for tag in tags(library, library.photos.at(path))}


def test_frames_analysed_in_threads_come_in_order(analyser):
    frames = [(n, lambda _, n=n: np.asarray(walk(n))) for n in range(8)]
    alone, shared = (
        [(t, a[0].face) for t, _, a in video_stages._analysed(analyser, frames, n)] for n in (1, 3)
    )
    assert alone == shared


@pytest.mark.parametrize(
    ("photo", "offset", "expected"),
    [
        ("2019:07:05 09:00:00", "+09:00", "2019-07-05T07:30"),
        ("2019:07:04 15:00:00", "-07:00", "2019-07-04T15:30"),
        ("2019:07:04 22:10:00", None, "2019-07-04T22:30"),  # the camera wrote its own clock
    ],
)
def test_a_time_in_utc_joins_the_event_of_the_photos_around_it(
    library, album, video, photo, offset, expected
):
    still(album / "near.jpg", taken=photo, offset=offset)
    still(album / "far.jpg", (BOB, 0), taken="2019:07:06 20:00:00", offset=offset and "+01:00")
    scan(library)
    assert library.photos.details(video).metadata.taken.local == datetime.fromisoformat(expected)
    assert [len(event.photos) for event in library.photos.events()] == [1, 2]


@pytest.mark.parametrize("first", ["IMG_1.jpg", "IMG_1.MOV", None])
def test_a_live_photo_is_one_item_until_its_still_goes(library, album, tmp_path, analyser, first):
    photo = still(tmp_path / "IMG_1.jpg", (ANN, 0), taken="2019:07:05 07:30:01", offset="+09:00")
    film = save_video(tmp_path / "IMG_1.MOV", 3, walk, tags=IN_UTC)
    for path in sorted((photo, film), key=lambda each: each.name != first):
        path.rename(album / path.name)
        if first:
            scan(library, album)
    scan(library, album)
    assert set(exported(library)) == {"IMG_1.jpg"}
    assert library.videos.film(library.photos.at(album / photo.name)) == (album / film.name).read_bytes()
    assert "reading" not in {step.stage for step in library.scanner.scan()}
    assert first == film.name or analyser.frames == 1
    (album / photo.name).unlink()
    scan(library)
    assert library.photos.find("is:video") == [album / film.name]
    assert library.photos.thumbnail(library.photos.at(album / film.name))


def test_a_namesake_that_is_long_or_of_another_day_is_no_film(library, album):
    for number, seconds, day in ((1, 8, 4), (2, 3, 9)):
        still(album / f"{number}.jpg", (ANN, number / 10), taken=f"2019:07:0{day} 22:30:00")
        save_video(album / f"{number}.mov", seconds, walk, tags=IN_UTC)
    scan(library, album)
    assert len(exported(library)) == 4


def test_a_motion_photo_plays_its_own_film(library, album, tmp_path):
    film, plain = save_video(tmp_path / "film.mp4").read_bytes(), still(album / "plain.jpg")
    (path := still(album / "motion.MP.jpg", (ANN, 0))).write_bytes(path.read_bytes() + film)
    (album / "motion.MP").write_bytes(film)  # as Google Takeout adds it
    scan(library, album)
    assert [library.videos.film(library.photos.at(each)) for each in (path, plain)] == [film, None]
    assert library.photos.count() == 2


def test_videos_that_are_cut_off_or_fail_midway_are_problems_and_not_tried_again(library, album, monkeypatch):
    cut_off = save_video(album / "cut.mp4", 8, walk, movflags="faststart")
    cut_off.write_bytes(cut_off.read_bytes()[:-200])
    save_video(album / "midway.mp4", 7, walk)
    tries = []

    def fail(video, *_):
        tries.append(video)
        raise UnreadablePhoto("It is damaged.")

    monkeypatch.setattr(video_stages, "sample_with", fail)
    assert scan(library, album) == scan(library) == []
    assert {problem.path.name: problem.reason[:20] for problem in library.folders.problems()} == {
        "cut.mp4": "The video is cut off",
        "midway.mp4": "It is damaged.",
    }
    assert (len(tries), library.photos.count()) == (1, 0)


def test_a_file_that_has_become_a_playlist_is_not_played(library, album, video):
    assert library.videos.playable(video) == album / "walk.mp4"
    (album / "walk.mp4").rename(album / "other.mp4")
    (album / "walk.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(UserError):
        library.videos.playable(video)


def test_photos_alone_need_no_video_decoder(tmp_path):
    code = """import sys
from photo_tagger.library.indexing import runner, scanner
from photo_tagger.photos.reading import read_photo
read_photo(sys.argv[1], 8)
sys.exit("av" in sys.modules)"""
    assert (
        subprocess.run([sys.executable, "-c", code, still(tmp_path / "a.jpg")], check=False).returncode == 0
    )


def test_an_export_counts_videos_apart_from_photos(library, album):
    path = save_video(album / "a.mp4", 1)
    scan(library, album)
    library.marks.set_stars([library.photos.at(path)], 3)
    assert finish(library.exports.xmp())[-1].endswith(" of 1 video.")
