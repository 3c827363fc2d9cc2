"""Cards: their ids, their order, merging and dividing them, and what a question reaches."""

from datetime import date

import pytest

from photo_tagger.appearance import PERSON
from photo_tagger.errors import UserError
from photo_tagger.geometry import Box
from tests.fakes import Figure, add_family, add_photo, boxes, finish


@pytest.fixture
def family(library, tmp_path):
    return add_family(library, tmp_path / "photos")


def settle(library):
    finish(library.scanner.catch_up())


def listing(library):
    return [(card.id, card.name, card.photos) for card in library.people.cards()]


def crop_in(library, card, photo):
    return next(crop.id for crop in library.people.crops(card) if crop.photo_id == photo)


def execute(library, sql, *parameters):
    with library.catalog.writing() as db:
        return [tuple(row) for row in db.execute(sql, parameters)]


def test_a_group_keeps_its_id_when_it_is_named_and_when_that_is_undone(library, family):
    before, group = listing(library), library.people.cards()[0]
    assert group.is_group
    assert library.decide.rename(group.id, "Ann").card == group.id
    for step, name in ((settle, "Ann"), (lambda _: library.history.undo(), None), (settle, None)):
        step(library)
        assert listing(library) == [(group.id, name, 7), before[1]]
        assert library.people.card(group.id).is_group == (name is None)
    library.history.redo()
    assert library.people.called("Ann").id == group.id


def test_those_who_leave_a_named_group_get_a_card_of_their_own(library, family):
    taken = {card.id for card in library.people.cards() + library.people.cards(pets=True)}
    ann = library.decide.rename(library.people.cards()[0].id, "Ann").card
    leaving = [crop_in(library, ann, family[n]) for n in (1, 4)]
    library.decide.reject(leaving)
    (card,) = {tag.card for tag in library.people.tags(leaving)}
    assert card not in taken
    assert (library.people.card(card).is_group, library.people.card(ann).photos) == (True, 5)


@pytest.mark.parametrize("named", [False, True])
def test_an_edit_on_a_card_that_has_vanished_is_refused(library, family, tmp_path, named):
    ann, bob = (card.id for card in library.people.cards())
    if named:
        library.decide.rename(bob, "Bob")
    library.decide.forget(bob)
    settle(library)
    for n in range(3):  # a newcomer must not inherit the id
        add_photo(library, tmp_path / f"photos/new{n}.jpg", f"2022-01-01T10:0{n}", Figure("cat", "pink"))
    settle(library)
    library.backups.roll(now=True)
    before = listing(library), execute(library, "SELECT * FROM decisions"), library.backups.all()
    decide = library.decide
    for edit in (
        lambda: decide.forget(bob),
        lambda: decide.hide([ann, bob]),
        lambda: decide.rename(bob, "Robert"),
        lambda: decide.merge([bob], ann),
        lambda: decide.set_born(bob, date(2000, 1, 1)),
        lambda: decide.untag(bob, [(family[0], None)]),
    ):
        with pytest.raises(UserError, match="meanwhile"):
            edit()
    assert (listing(library), execute(library, "SELECT * FROM decisions"), library.backups.all()) == before


def put_group(library, group, kind, face, body, photos):
    for photo in photos:
        sql = """INSERT INTO appearances (photo_id, kind, face, body, detected, shown)
            VALUES (?, ?, ?, ?, 1, 1) RETURNING id"""
        ((added,),) = execute(library, sql, photo, kind, face, body)
        execute(library, "UPDATE appearances SET group_id = ? WHERE id = ?", group, added)
    return library.people.tags([added])[0].card


def test_those_who_matter_come_first_and_passers_by_are_folded_away(library, family):
    (ann, bob), (dog,) = library.people.cards(), library.people.cards(pets=True)
    back = put_group(library, 100, PERSON, None, Box(0.9, 0.3, 1, 0.7), family[:5])
    pigeon = put_group(library, 101, "bird", None, Box(0.1, 0.9, 0.16, 0.96), family)
    assert (ann.days, bob.days) == (2, 2)
    for pets, expected in ((False, [ann.id, bob.id, back]), (True, [dog.id, pigeon])):
        cards = library.people.cards(pets)
        assert [card.id for card in cards] == expected
        assert [card.id for card in cards if card.is_minor] == expected[-1:]
    library.decide.rename(pigeon, "Speckles")
    assert not library.people.card(pigeon).is_minor


def test_a_corrected_date_changes_the_days_seen(library, family):
    execute(library, "UPDATE photos SET taken = '2010-01-01T10:00:00' WHERE id = ?", family[4])
    assert library.people.cards()[0].days == 3


@pytest.mark.parametrize("named", [[], [0], [0, 1]])
def test_two_cards_that_share_their_photos_merge_as_the_preview_says(library, family, named):
    cards = [card.id for card in library.people.cards()]
    for n in named:
        library.decide.rename(cards[n], f"Name {n}")
    preview = library.people.merge_preview(cards[1:], cards[0])
    assert (preview.into.id, preview.joining, preview.together, preview.staying) == (cards[0], 4, 3, 0)
    assert library.decide.merge(cards[1:], cards[0]).changed == 4
    settle(library)
    assert [(card, photos) for card, _, photos in listing(library)] == [(cards[0], 8)]
    assert len(library.people.crops(cards[0])) == 11


def test_a_few_in_doubt_stay_behind_as_the_preview_says(library, family):
    ann = library.people.cards()[0].id
    bob = library.decide.rename(library.people.cards()[1].id, "Bob").card
    preview = library.people.merge_preview([bob], ann)
    assert (preview.into.name, preview.joining, preview.together, preview.staying) == ("Bob", 4, 3, 3)
    assert library.decide.merge([bob], ann).changed == 4
    assert (library.people.card(bob).photos, library.people.card(ann).photos) == (8, 3)


@pytest.mark.parametrize("intruder_first", [False, True])
def test_dividing_leaves_the_name_with_the_confirmed_crops(library, tmp_path, intruder_first):
    photos = [
        add_photo(library, tmp_path / f"p/{n}.jpg", f"2020-0{n + 1}-01T10:00", Figure(face, f"coat {n}"))
        for n, face in enumerate(["ann"] * 2 + ["bea"] * 3)
    ]
    settle(library)
    crops = [library.photos.details(photo).tags[0].id for photo in photos]
    ann = library.decide.name(crops[:1], "Ann").card
    execute(library, "UPDATE appearances SET subject_id = ?, status = 'automatic' WHERE NOT decided", ann)
    seeds = [crops[2], crops[1]] if intruder_first else [crops[1], crops[2]]
    staying, leaving = library.people.division(ann, *seeds)
    assert [crop.id for crop in staying] == [crops[1], crops[0]]
    assert {crop.id for crop in leaving} == {*crops[2:]}


def test_a_question_tells_all_that_a_yes_will_reach(library, family):
    group = library.people.cards()[0].id
    ann = library.decide.tag("Ann", [(family[8], Box(0.1, 0.1, 0.3, 0.9))]).card
    library.decide.untag(ann, [(family[1], None)])
    suggested = crop_in(library, group, family[4])
    execute(
        library, "UPDATE appearances SET subject_id = ?, status = 'suggested' WHERE id = ?", ann, suggested
    )
    execute(library, "UPDATE photos SET duration = 5 WHERE id IN (?, ?)", family[0], family[1])
    (question,) = library.people.questions()
    assert (question.reach[:3], question.reach.videos) == ((6, 2, (2019, 2021)), 1)
    assert {crop.photo_id for crop in question.reach.others} == {family[n] for n in (0, 2, 5, 6, 7)}
    assert library.decide.answer([question], yes=True).changed == 6
    assert library.people.card(ann).photos == 7


@pytest.mark.parametrize("yes", [False, True])
def test_review_asks_about_the_automatic_tag_that_fits_least(library, family, yes):
    ann = library.decide.tag("Ann", [(family[0], boxes(0, 2)[0])]).card
    settle(library)
    assert library.people.questions() == []
    execute(library, "UPDATE appearances SET confidence = 0.6 WHERE card_id = ? AND day > 20200000", ann)
    (question,) = library.people.questions()
    assert (question.name, question.crop.status, question.reach.photos) == ("Ann", "automatic", 1)
    library.decide.answer([question], yes)
    assert library.people.tags([question.crop.id])[0].status == ("confirmed" if yes else "unnamed")
    assert library.people.questions() == []
