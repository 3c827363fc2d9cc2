import io
import shutil
from contextlib import closing

import pytest
from PIL import Image

from photo_tagger.catalog import hits
from photo_tagger.cli import app
from photo_tagger.errors import UserError
from photo_tagger.geometry import WHOLE, Box
from photo_tagger.library.detectors import search, training
from photo_tagger.library.indexing.engines import Engines
from photo_tagger.vision.engine import Engine
from tests.discs import disc_at, scene
from tests.fakes import Figure, finish
from tests.registering import DISC, add_discs, disc_samples, make_registering_cheap, read, register
from tests.scans import exported
from tests.videos import save_video


@pytest.fixture(autouse=True)
def casting(album, monkeypatch, tmp_path):
    return make_registering_cheap(monkeypatch, tmp_path)


@pytest.fixture
def samples(tmp_path):
    return disc_samples(tmp_path)


@pytest.fixture
def discs(library, album, samples):
    return add_discs(library, album, samples)


def tagged(library):
    statuses = {
        name: [find["status"] for find in entry["finds"]] for name, entry in exported(library).items()
    }
    return {name: found[0] for name, found in statuses.items() if found and found[0] != "suggested"}


def has_work(library):
    with closing(library.detectors.search()) as job:
        return next(job, None) is not None


def find_in(library, path):
    return library.detectors.finds_in(library.photos.at(path))[0]


def test_finds_are_exported(library, discs):
    assert tagged(library).keys() == {"red0.png", "red1.png", "orange0.png", "orange1.png"}
    assert exported(library)["red0.png"]["finds"][0]["box"] == pytest.approx(DISC, abs=0.04)
    card = library.detectors.get(discs)
    assert (card.samples, card.photos, card.unsearched, card.reliable) == (3, 4, 0, True)
    assert Image.open(io.BytesIO(library.detectors.picture(discs))).width > 200
    assert not has_work(library)


def test_a_no_shows_at_once_retrains_without_searching_and_is_undone(library, album, discs, monkeypatch):
    before = tagged(library)
    monkeypatch.setattr(search, "search_photo", lambda *_: pytest.fail("searched again"))
    library.detectors.answer([find_in(library, album / "orange0.png")], yes=False)
    assert tagged(library).keys() == before.keys() - {"orange0.png"}
    finish(library.detectors.search())
    assert tagged(library).keys() == {"red0.png", "red1.png"}
    library.history.undo()
    finish(library.detectors.search())
    assert tagged(library) == before


def test_a_yes_outlives_strictness_and_new_samples(library, album, discs, tmp_path):
    library.detectors.answer([find_in(library, album / "orange0.png")], yes=True)
    scene(50, DISC).save(tmp_path / "more.png")
    assert register(library, " discs", [tmp_path / "more.png"]) == discs
    library.detectors.set_strictness(discs, 0.99)
    finish(library.detectors.search())
    assert [find["status"] for find in exported(library)["orange0.png"]["finds"]] == ["confirmed"]


def test_strictness_turns_weak_finds_into_suggestions(library, album, discs):
    with library.catalog.writing() as db:
        hits.put_hits(db, discs, library.photos.at(album / "empty0.png"), [(DISC, 0.7)])
    for strictness, statuses in ((0.5, ["automatic"]), (0.8, ["suggested"]), (0.9, [])):
        library.detectors.set_strictness(discs, strictness)
        assert [find["status"] for find in exported(library)["empty0.png"]["finds"]] == statuses
    with pytest.raises(UserError):
        library.detectors.set_strictness(discs, float("nan"))


def test_an_unreliable_detector_only_suggests(library, discs, monkeypatch):
    monkeypatch.setattr(training, "RELIABLE", 2)
    library.detectors.retrain(discs)
    finish(library.detectors.search())
    assert {find.status for find in library.detectors.finds(discs)} == {"suggested"}
    assert "only suggests" in library.detectors.get(discs).summary


def test_new_photos_are_searched_by_the_scan(library, album, discs):
    scene(30, disc_at(80, 80)).save(album / "new.png")
    finish(library.scanner.scan())
    assert tagged(library)["new.png"] == "automatic"


def test_a_video_is_searched_all_through_and_has_one_find(library, album, discs, monkeypatch):
    with_disc, without = scene(30, disc_at(80, 80)), scene(30)
    save_video(album / "late.mp4", 8, lambda seconds: with_disc if seconds > 4 else without, rate=2)
    save_video(album / "always.mp4", 8, lambda _: with_disc, rate=2)
    save_video(album / "never.mp4", 8, lambda _: without, rate=2)
    finish(library.scanner.scan())
    assert {name for name in tagged(library) if "mp4" in name} == {"late.mp4", "always.mp4"}
    assert len(exported(library)["always.mp4"]["finds"]) == 1
    assert library.detectors.get(discs).videos == 2

    learn, samples = training.learn, []
    monkeypatch.setattr(training, "learn", lambda s, *more: samples.append(len(s.samples)) or learn(s, *more))
    library.detectors.answer([find_in(library, album / "late.mp4")], yes=True)
    finish(library.detectors.search())
    assert tagged(library)["late.mp4"] == "confirmed"
    assert {*samples} == {3}  # its poster frame has no disc


def test_a_search_starts_with_the_likeliest_and_carries_on_where_it_stopped(
    library, album, samples, monkeypatch
):
    for seed in range(12):
        scene(seed, *[disc_at(160, 120, 90)] * (seed == 7)).save(album / f"{seed}.png")
    finish(library.scanner.scan([album]))
    looked, look = [], search.search_photo
    monkeypatch.setattr(search, "search_photo", lambda *task: looked.append(task[-1].photo_id) or look(*task))
    register(library, "Discs", samples)
    job = library.detectors.search()
    next(step for step in job if step.done == 2)
    job.close()
    assert looked[0] == library.photos.at(album / "7.png")
    assert has_work(library)
    finish(library.detectors.search())
    assert len(looked) == len(set(looked)) == 12


def test_a_detector_may_be_deleted_while_it_searches(library, discs, samples, monkeypatch):
    monkeypatch.setattr(search, "SEARCHES_A_ROUND", 2)
    other = register(library, "More", samples[:2])
    for step in library.detectors.search():
        if step.done == 1 and library.detectors.called("More"):
            library.detectors.delete(other)
    assert [card.name for card in library.detectors.all()] == ["Discs"]


def test_photos_out_of_reach_wait_for_a_later_search(library, album, discs, samples):
    (album / "red0.png").rename(album.parent / "away.png")
    other = register(library, "More", samples[:2])
    assert "could not be searched" in finish(library.detectors.search())[0]
    (album.parent / "away.png").rename(album / "red0.png")
    assert finish(library.detectors.search()) == []
    assert library.detectors.get(other).unsearched == 0


def test_an_answer_about_a_photo_that_left_does_not_stop_learning(library, album, discs):
    library.detectors.answer([find_in(library, album / "orange0.png")], yes=False)
    library.folders.remove(album)
    assert finish(library.detectors.search()) == []
    assert not has_work(library)


def test_a_detector_that_cannot_be_learnt_is_reported_and_spares_the_scan(library, discs, monkeypatch):
    monkeypatch.setattr(training, "learn", lambda *_: 1 / 0)
    library.detectors.retrain(discs)
    assert "Discs was not learnt. division by zero" in finish(library.scanner.scan())


def test_deleting_and_undoing_needs_no_original(library, discs, samples):
    before = tagged(library)
    shutil.rmtree(samples[0].parent)
    library.detectors.delete(discs)
    with library.catalog.reading() as db:
        assert not db.execute("SELECT 1 FROM samples").fetchall()
    assert tagged(library) == {}
    library.history.undo()
    finish(library.detectors.search())
    assert tagged(library) == before


def test_a_change_of_model_makes_a_detector_due(library, discs, monkeypatch):
    monkeypatch.setattr(Engines, "current", lambda _: Engine.using(()))
    assert has_work(library)
    library.engines.choose("builtin")
    with pytest.raises(UserError, match="DINOv2"):
        library.detectors.retrain(discs, "dinov2")


def test_the_last_sample_cannot_be_removed(library, discs):
    with pytest.raises(UserError, match="at least one"):
        library.detectors.remove_samples(library.detectors.samples(discs))
    library.detectors.remove_samples(library.detectors.samples(discs)[1:])
    assert library.detectors.get(discs).samples == 1


def test_samples_come_as_files_folders_bytes_and_photos(library, album, discs, samples):
    drafts = read(
        library,
        [samples[0], samples[0].parent, samples[1].read_bytes(), library.photos.at(album / "red0.png")],
    )
    assert [draft.label for draft in drafts] == ["0.png", "0.png", "1.png", "2.png", "Picture 5", "Picture 6"]
    kind, boxed = library.registration.propose(drafts)
    assert kind == "object"
    assert all(draft.box.iou(DISC) > 0.6 and not draft.flaw for draft in boxed)


@pytest.mark.parametrize(
    ("source", "box", "complaint"),
    [
        ("note.jpg", DISC, "note.jpg"),
        ("0.png", Box(0.5, 0.5, 0.5, 0.9), "empty"),
        ("blank.png", WHOLE, "flat"),
    ],
)
def test_a_bad_sample_changes_nothing(library, samples, source, box, complaint):
    folder = samples[0].parent
    (folder / "note.jpg").write_text("not a picture")
    Image.new("RGB", (99, 99), "white").save(folder / "blank.png")
    drafts = [
        d._replace(box=b)
        for d, b in zip(read(library, [samples[1], folder / source]), (DISC, box), strict=True)
    ]
    with pytest.raises(UserError, match=complaint):
        library.registration.register("Discs", "object", drafts)
    assert (library.detectors.all(), library.history.undo_label) == ([], None)


def test_too_many_samples_are_refused_unread(library):
    with pytest.raises(UserError, match="At most 200"):
        next(library.registration.read([b""] * 500))


def test_a_name_stands_for_one_kind(library, discs, samples):
    with pytest.raises(UserError, match="already the name of an object"):
        register(library, "DISCS", samples, kind="pet")


@pytest.mark.parametrize(
    ("kind", "wanted", "others"),
    [
        ("person", Figure("ann", ""), [Figure(name, "") for name in "abc"]),
        ("pet", Figure(None, "spots", "dog"), [Figure(None, coat, "dog") for coat in "abc"]),
    ],
)
def test_the_shared_individual_is_proposed_and_then_recognised(
    library, album, casting, tmp_path, kind, wanted, others
):
    casting.picture(album / "wanted.png", wanted)
    casting.picture(album / "other.png", others[0])
    finish(library.scanner.scan([album]))
    casts = [(others[0], wanted), (wanted, others[1]), (wanted,), (others[2],)]
    sources = [casting.picture(tmp_path / f"{n}.png", *cast) for n, cast in enumerate(casts)]
    guess, drafts = library.registration.propose(read(library, sources))
    assert guess == kind
    assert [draft.box.left > 0.5 for draft in drafts[:2]] == [True, False]
    assert [bool(draft.flaw) for draft in drafts] == [False, False, False, True]

    library.registration.register("Max", kind, drafts[:3])
    finish(library.scanner.catch_up())
    names = {file: entry["appearances"][0]["name"] for file, entry in exported(library).items()}
    assert names == {"wanted.png": "Max", "other.png": None}
    library.history.undo()
    assert library.people.names() == []


def test_a_sample_with_nobody_in_it_is_flagged(library, samples):
    (draft,) = library.registration.propose(read(library, samples[:1]), "person").drafts
    assert (draft.box, draft.flaw) == (None, "Nobody was found in it.")


def test_the_commands(library, discs, samples, capfd):
    def command(*words):
        with pytest.raises(SystemExit) as ended:
            app.run([*map(str, words), "--library", str(library.folder)])
        assert ended.value.code == 0
        return capfd.readouterr()

    command("detectors", "Discs", "--delete")
    place = f"{samples[0]}@{','.join(map(str, DISC))}"
    assert "Found in 4 photos" in command("register", "Balls", samples[1], place, "--as", "object").err
    command("detectors", "balls", "--rename", "Spots")
    assert command("detectors").out.startswith("Spots\tobject\t2 samples\t4 photos\t")
    assert len(command("find", "spots").out.splitlines()) == 4
