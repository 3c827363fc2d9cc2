import random
from datetime import date

import pytest

from photo_tagger.catalog.people import recognition
from photo_tagger.identity import candidates
from photo_tagger.library.recognition.names import rename
from tests.identity.albums import Seen

ANN, BOB = Seen("ann", "red"), Seen("bob", "blue")
ANNS_BACK = Seen(None, "red")


@pytest.fixture
def two_days(album):
    album.add("first", 0, ANN, BOB)
    album.add("face", 30, Seen("ann", "green"))
    album.add("back", 30, Seen(None, "green"))
    return album


def test_a_name_reaches_a_back_view_on_another_day_through_that_days_face(two_days):
    two_days.name("first", "Ann")
    assert two_days.names() == {"face": "Ann", "back": "Ann"}
    reasons = [(two_days[key]["reason_id"], two_days[key]["reason_cue"]) for key in ("face", "back")]
    assert reasons == [(two_days["first"]["id"], "face"), (two_days["face"]["id"], "body")]


def test_a_name_given_to_a_back_view_reaches_the_faces(two_days):
    two_days.name("back", "Ann")
    assert two_days.names() == {"face": "Ann", "first": "Ann"}


def test_a_name_reaches_later_photos_but_not_the_same_clothes_on_another_day(two_days):
    two_days.name("first", "Ann")
    two_days.add("new", 60, Seen("ann", "white"))
    two_days.add("same clothes", 90, ANNS_BACK)
    assert two_days.names() == {"face": "Ann", "back": "Ann", "new": "Ann"}


def test_undo_takes_back_all_that_followed(two_days):
    two_days.name("first", "Ann")
    assert two_days.names()
    two_days.library.history.undo()
    assert two_days.names() == {}


def test_of_look_alikes_who_are_always_together_only_one_a_photo_is_tagged(album):
    for day in range(3):
        album.add(f"twins{day}", day, ANN, ANN)
    album.name("twins0", "Ann")
    assert sorted(key.split(".")[0] for key in album.names()) == ["twins1", "twins2"]


def test_a_rejection_survives_a_rescan(two_days):
    two_days.name("first", "Ann")
    two_days.reject("back")
    two_days.add("back", 30, Seen(None, "green"))
    assert two_days.names() == two_days.names(afresh=True) == {"face": "Ann"}


def test_rejecting_a_face_puts_what_its_clothes_carried_in_doubt(two_days):
    two_days.name("first", "Ann")
    two_days.reject("face")
    assert two_days.names() == {"back": "Ann?"}


def test_a_rejected_look_alike_teaches_what_to_leave_alone(album):
    cousin = Seen({"ann": 9, "cousin": 8})
    for day, (title, seen) in enumerate(
        {"ann": ANN, "ann2": ANN, "cousin": cousin, "cousin2": cousin}.items()
    ):
        album.add(title, day, seen)
    album.name("ann", "Ann")
    assert album.names()["cousin2"] == "Ann"
    album.reject("cousin")
    assert album.names() == {"ann2": "Ann", "cousin2": "Ann?"}


def test_a_fair_likeness_is_suggested_until_one_of_its_group_is_rejected(album):
    album.add("ann", 0, ANN)
    for day in (1, 2):
        album.add(f"maybe{day}", day, Seen({"ann": 14, "other": 15}))
    album.name("ann", "Ann")
    assert album.names() == {"maybe1": "Ann?", "maybe2": "Ann?"}
    album.reject("maybe1")
    assert album.names() == {}


def test_correcting_a_back_view_leaves_the_faces_their_name(two_days):
    two_days.name("first", "Ann")
    two_days.name("back", "Cat")
    assert two_days.names() == {"face": "Ann"}


def test_a_back_view_in_a_team_shirt_is_only_suggested(album):
    album.add("team", 0, Seen("ann", "team"), Seen("bob", "team"))
    album.add("back", 0, Seen(None, "team"))
    album.name("team", "Ann")
    album.name("team.1", "Bob")
    assert album.names() in ({"back": "Ann?"}, {"back": "Bob?"})


def test_a_back_view_in_nearly_the_same_clothes_is_suggested_but_not_grouped(album):
    album.add("face", 0, ANN)
    album.add("back", 0, Seen(None, {"red": 52, "shade": 85}))
    album.name("face", "Ann")
    assert (album.groups(), album.names()) == ([], {"back": "Ann?"})


def test_a_look_alike_who_is_seen_beside_the_subject_is_only_suggested(album):
    ann, twin = Seen({"twins": 2, "ann": 1}), Seen({"twins": 2, "bea": 1})
    album.add("ann", 0, ann)
    album.add("both", 1, ann, twin)
    album.add("twin", 2, twin)
    album.name("ann", "Ann")
    assert album.names() == {"both": "Ann", "twin": "Ann?"}


def test_among_undated_photos_a_name_carried_by_clothes_is_only_suggested(album):
    for title, seen in {"named": ANN, "face": ANN, "back": ANNS_BACK}.items():
        album.add(title, None, seen)
    album.name("named", "Ann")
    assert album.names() == {"face": "Ann", "back": "Ann?"}


def test_nobody_is_named_before_their_birth(two_days):
    ann = two_days.name("face", "Ann")
    assert "first" in two_days.names()
    two_days.decide.set_born(ann, date(2020, 1, 15))
    assert two_days.names() == {"back": "Ann"}


def test_each_viewpoint_of_a_subject_finds_its_own(album):
    for day, title in enumerate(["baby", "baby2", "adult", "adult2"]):
        album.add(title, day, Seen(title.rstrip("2")))
    album.name("baby", "Ann")
    album.name("adult", "Ann")
    album.add("adult", 2, Seen("adult"))
    assert album.names() == {"baby2": "Ann", "adult2": "Ann"}


def add_twins(album, likeness, photos_each):
    for twin in ("ann", "bea"):
        for n in range(photos_each + 1):
            album.add(f"{twin}{n}", 2 * n + (twin == "bea"), Seen({"twins": likeness, twin: 1}))
    rows = album.rows()
    for twin in ("ann", "bea"):
        album.decide.name([rows[f"{twin}{n + 1}"]["id"] for n in range(photos_each)], twin.title())


def test_two_names_in_one_group_share_it_out(album):
    add_twins(album, likeness=2, photos_each=1)
    assert len(album.groups()) == 1
    assert album.names() == {"ann0": "Ann", "bea0": "Bea"}


def test_when_two_names_are_close_it_asks(album):
    add_twins(album, likeness=5, photos_each=1)
    assert album.names() == {"ann0": "Ann?", "bea0": "Bea?"}


@pytest.mark.parametrize(("least", "mark"), [(3, ""), (99, "?")])
def test_with_enough_examples_the_svm_tells_twins_apart(album, monkeypatch, least, mark):
    monkeypatch.setattr(candidates, "LEAST_FOR_SVM", least)
    add_twins(album, likeness=4, photos_each=12)
    assert album.names() == {"ann0": f"Ann{mark}", "bea0": f"Bea{mark}"}


@pytest.mark.parametrize("moved", ["sister", "ann"])
def test_correcting_a_few_faces_leaves_the_rest_alone(album, moved):
    for n in range(60):
        album.add(f"ann{n}", n, Seen({"family": 3, "ann": 2}))
    for n in range(6):
        album.add(f"sister{n}", 100 + n, Seen({"family": 3, "sister": 2}))
    album.decide.rename(album["ann0"]["card_id"], "Ann")
    rows = album.rows()
    assert {row["name"] for row in rows.values()} == {"Ann"}
    album.decide.reject([rows["ann59"]["id"]])
    album.decide.name([rows[f"{moved}{n}"]["id"] for n in range(3)], "Bea")
    now = album.rows()
    assert all((now[f"ann{n}"]["name"], now[f"ann{n}"]["status"]) != ("Ann", "suggested") for n in range(59))
    assert {now[f"ann{n}"]["name"] for n in range(3, 59)} == {"Ann"}
    free = [now[f"sister{n}"] for n in range(3, 6) if not now[f"sister{n}"]["decided"]]
    assert {row["name"] for row in free} == {"Bea" if moved == "sister" else "Ann"}


def test_a_pet_is_named_from_samples_and_other_pets_are_left_alone(album):
    album.add("sample", None, Seen(None, "spots", "dog"), folder="samples")
    album.add("park", 3, Seen(None, "spots", "dog"), Seen(None, "black", "dog"))
    album.name("sample", "Rex")
    assert album.names() == {"park": "Rex"}
    assert album["park"]["reason_cue"] == "body"


def test_tags_with_no_box_suggest_the_group_that_they_have_in_common(album):
    tagged = [album.add("a", 0, ANN, BOB), album.add("b", 1, ANN, Seen("stranger"))]
    album.add("c", 2, ANN)
    album.decide.tag("Ann", [(tagged[0], None)])
    assert album.names() == {}
    album.decide.tag("Ann", [(tagged[1], None)])
    assert album.names() == {"a": "Ann?", "b": "Ann?", "c": "Ann?"}


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_names_are_those_of_a_fresh_start(album, seed):
    chance = random.Random(seed)
    for n in range(45):
        day, present = chance.randrange(15), chance.sample(range(6), 2)
        faces = [
            {f"family{p % 2}": chance.uniform(1, 2), f"own{p}": 1, f"pose{n}": chance.random()}
            for p in present
        ]
        everyone = [
            Seen(f if chance.random() < 0.7 else None, f"{p} on {day}")
            for f, p in zip(faces, present, strict=True)
        ]
        album.add(f"photo{n}", day, *everyone)
        if n >= 15:
            key = chance.choice(list(album.rows()))
            edits = [
                lambda key: album.name(key, chance.choice("ABCD")),
                album.reject,
                lambda _: album.library.history.undo(),
            ]
            chance.choices(edits, [3, 2, 1])[0](key)
    names = album.names()
    assert names
    assert album.names(afresh=True) == names


def test_a_decision_made_while_names_are_worked_out_is_never_contradicted(two_days, monkeypatch):
    first, back = two_days["first"]["id"], two_days["back"]["id"]
    two_days.decide.name([first], "Ann")
    writing = two_days.catalog.writing

    def undo_first():
        monkeypatch.undo()
        two_days.library.history.undo()
        return writing()

    monkeypatch.setattr(two_days.catalog, "writing", undo_first)
    assert not rename(two_days.catalog)
    assert two_days.library.people.tags([back])[0].name is None


def test_a_name_on_a_back_view_does_not_reach_a_face_that_other_days_show_to_be_another(album):
    album.add("bob", 0, BOB)
    album.add("wedding", 30, Seen("carl", "suit"))
    album.add("back", 30, Seen(None, "suit"))
    album.add("years later", 1500, Seen("carl"))
    album.name("bob", "Bob")
    album.name("back", "Bob")
    assert album.names() == {}


def test_a_passer_bys_face_on_the_wrong_body_does_not_hold_back_the_name_of_the_backs(album):
    album.add("bob", 0, BOB)
    album.add("mispaired", 30, Seen("bob", "red"))
    for n in range(5):
        album.add(f"back {n}", 30, ANNS_BACK)
    album.name("bob", "Bob")
    ann = album.name("back 0", "Ann")
    album.decide.untag(ann, [(album["mispaired"]["photo_id"], None)])
    assert "Ann" not in album.names().values()
    album.name("back 1", "Ann")
    assert album.names() == {"mispaired": "Bob", "back 2": "Ann", "back 3": "Ann", "back 4": "Ann"}


def test_a_merge_holds_for_backs_that_two_names_contest(album):
    album.add("bob", 0, BOB)
    album.add("mispaired", 30, Seen("bob", "red"))
    for n in range(6):
        album.add(f"back {n}", 30, ANNS_BACK)
    album.name("bob", "Bob")
    ann = album.name("back 0", "Ann")
    contested = [f"back {n}" for n in range(1, 6)]
    assert {album[key]["status"] for key in contested} == {"suggested"}
    album.decide.merge([album["back 1"]["card_id"]], ann)
    rows = album.rows(afresh=True)
    assert {rows[key]["card_id"] for key in contested} == {ann}
    assert rows["mispaired"]["name"] == "Bob"


def test_of_two_sisters_who_looked_alike_at_one_age_the_nearer_in_time_is_meant(album):
    toddler = {"family": 2, "toddler": 3}
    album.add("ann", 0, Seen(toddler | {"ann": 1}))
    album.add("bea", 1500, Seen(toddler | {"bea": 1}))
    album.add("early", 20, Seen(toddler))
    album.add("late", 1520, Seen(toddler))
    rows = album.rows()
    for key in ("ann", "bea"):
        album.decide.name([rows[key]["id"]], key.title())
    assert album.names() == {"early": "Ann", "late": "Bea"}


def test_the_tags_that_fit_least_are_offered_for_checking_until_they_are_confirmed(album):
    for day in range(4):
        album.add(f"ann{day}", day, ANN)
    album.add("odd", 10, Seen({"ann": 5, "odd": 4}, "green"))
    album.add("odd back", 10, Seen(None, "green"))
    album.name("ann0", "Ann")

    def least_fitting():
        rows = album.rows()
        with album.catalog.reading() as db:
            return [key for i in recognition.least_fitting(db, 10) for key in rows if rows[key]["id"] == i]

    assert album.names()["odd"] == "Ann"
    assert least_fitting() == ["odd"]
    album.name("odd", "Ann")
    assert least_fitting() == []


def test_a_photo_that_still_waits_for_a_new_model_keeps_its_tag(two_days):
    two_days.name("first", "Ann")
    assert two_days.names() == {"face": "Ann", "back": "Ann"}
    two_days.add("first", 0, *(seen._replace(face_model="other face") for seen in (ANN, BOB)))
    two_days.add("new", 60, Seen("ann", face_model="other face"))
    assert two_days.names() == {"face": "Ann", "back": "Ann", "new": "Ann"}
