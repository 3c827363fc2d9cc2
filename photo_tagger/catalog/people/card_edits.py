"""Edits to whole cards: making a group a subject, merging, hiding and forgetting."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from photo_tagger.appearance import Tie
from photo_tagger.catalog.database import AMONG, Connection, column, json_ids, rows, value
from photo_tagger.catalog.editing import clock, merge_decisions
from photo_tagger.catalog.editing.edits import Edit, Renaming
from photo_tagger.catalog.editing.match_decisions import Decision, appearances
from photo_tagger.catalog.people import decisions, forgetting, individuals, subjects
from photo_tagger.catalog.people.individuals import CardMember
from photo_tagger.catalog.people.subjects import Removal
from photo_tagger.errors import UserError
from photo_tagger.records.people import Card

GONE = "Those photos have been regrouped meanwhile; please try again."
ANCHORS_IN_A_GROUP = 40  # enough, at one an event, for the name to survive a change of model


class MergePlan(NamedTuple):
    """What becomes of one card's appearances when it is merged into another."""

    joining: list[CardMember]
    staying: list[CardMember]
    overruled: list[int]  # appearances to confirm, as recognition would otherwise take the name off again
    shared_photos: set[int]


def existing_card(db: Connection, card_id: int) -> Card:
    """Raises UserError if the card has vanished, as when a scan has joined its group to another."""
    if card := individuals.card(db, card_id):
        return card
    raise UserError(GONE)


def merge_order(db: Connection, card_ids: Sequence[int]) -> list[Card]:
    """The cards, with the one that will remain first: the first named one, or else the first subject."""
    cards = [existing_card(db, card_id) for card_id in dict.fromkeys(card_ids)]
    return sorted(cards, key=lambda card: (card.name is None, card.is_group))


def promote(edit: Edit, card: Card, leaving_out: Collection[int] = ()) -> None:
    """Make a group's card a nameless subject with the same id, so that decisions can be about it."""
    if not card.is_group:
        return
    members = [each for each in individuals.card_members(edit.db, card.id) if each.id not in leaving_out]
    group_id = value(edit.db, "SELECT group_id FROM cards WHERE id = ?", card.id)
    edit.insert("subjects", id=card.id, pet=card.pet)
    _name_members(edit, members, card.id, confirm_cover=not leaving_out)
    edit.update("cards", card.id, group_id=None)
    edit.insert("cards", group_id=group_id)


def accept(edit: Edit, appearance_id: int, subject_id: int) -> int:
    """Confirm an appearance as the subject and name the rest of its group. Returns the photos reached."""
    reached = individuals.reached_by_yes(edit.db, appearance_id, subject_id)
    decisions.confirm(edit, [appearance_id], subject_id)
    _name_members(edit, [each for each in reached if each.id != appearance_id], subject_id)
    return len({each.photo_id for each in reached if each.shown})


def plan_merge(db: Connection, target_id: int, source_ids: Sequence[int]) -> list[MergePlan]:
    """A plan for each source. It changes nothing, so that a preview can say just what `merge` will do.

    An unconfirmed appearance is in doubt if it was rejected for the target, or is in a photo with it. A few
    such are mistakes in the source, and stay behind. If they are most of it, the user can only mean them too,
    as with a collage or a mirror. Nothing unconfirmed joins from before the target's birth.
    """
    present = defaultdict(list)  # by photo, the appearances that the merged card has so far
    for member in individuals.card_members(db, target_id):
        if member.has_box:
            present[member.photo_id].append(member.id)
    plans = []
    for source_id in source_ids:
        members = individuals.card_members(db, source_id, compared_with=target_id)
        possible = [each for each in members if each.confirmed or not each.before_birth]
        shared = {each.photo_id for each in members if each.has_box and each.photo_id in present}
        in_doubt = [each for each in possible if each.rejected or each.photo_id in shared]
        if 2 * len(in_doubt) > len(possible):
            joining = possible
            overruled = [i for each in in_doubt for i in (each.id, *present.get(each.photo_id, ()))]
        else:
            left = {each.id for each in in_doubt if not each.confirmed}
            joining, overruled = [each for each in possible if each.id not in left], []
        plans.append(MergePlan(joining, list({*members} - {*joining}), overruled, shared))
        for member in joining:
            if member.has_box:
                present[member.photo_id].append(member.id)
    return plans


def merge(edit: Edit, target: Card, sources: Sequence[Card]) -> int:
    """Give the sources' appearances to the target, and return in how many photos they are."""
    plans = plan_merge(edit.db, target.id, [source.id for source in sources])
    promote(edit, target)
    for source, plan in zip(sources, plans, strict=True):
        if source.is_group:
            _name_members(edit, plan.joining, target.id, confirm_cover=True)
        else:
            for appearance in appearances(edit.db, [each.id for each in plan.staying]):
                decisions.withdraw(edit, appearance)
            edit.apply(Renaming([each.id for each in plan.staying], source.id, None))
            absorb(edit, source.id, target.id)
    decisions.confirm(edit, [i for plan in plans for i in plan.overruled], target.id)
    return len({each.photo_id for plan in plans for each in plan.joining if each.shown})


def absorb(edit: Edit, source_id: int, target_id: int) -> None:
    """Make two subjects one."""
    db = edit.db
    edit.apply(Renaming(individuals.members(db, source_id), source_id, target_id))
    for decision_id in column(db, "SELECT id FROM decisions WHERE subject_id = ?", source_id):
        edit.update("decisions", decision_id, subject_id=target_id)
    told_apart = db.execute(
        """SELECT no.id, yes.id FROM decisions no
        JOIN decisions yes ON yes.photo_id = no.photo_id AND +yes.subject_id = ?1 AND yes.verdict != 'is not'
        WHERE no.subject_id = ?1 AND no.verdict = 'is not' AND (
            coalesce(no.face, no.body) IS NULL OR (no.face, no.body) IS (yes.face, yes.body)
            OR (SELECT appearance_id FROM attachments WHERE decision_id = no.id)
                = (SELECT appearance_id FROM attachments WHERE decision_id = yes.id)
        )""",
        (target_id,),
    )
    for rejection, tag in told_apart.fetchall():
        edit.delete("decisions", [rejection])
        edit.update("decisions", tag, imported=0, made=clock.now())  # to outrank a backup's rejection
    if born := value(db, "SELECT min(born) FROM subjects WHERE id IN (?, ?)", source_id, target_id):
        edit.update("subjects", target_id, born=born)
    subjects.retire(edit, source_id, target_id)


def remove(edit: Edit, card_id: int, removal: Removal, made: float | None = None) -> int:
    """Hide or forget everyone on a card, and return how many appearances that is.

    `made` is when the user did so, if that was earlier and a backup tells of it.
    """
    db, made = edit.db, clock.now() if made is None else made
    members = [each.id for each in individuals.card_members(db, card_id) if each.has_box]
    tagged = column(db, "SELECT photo_id FROM decisions WHERE subject_id = ? AND verdict = 'is'", card_id)
    for appearance in appearances(db, members):
        edit.update("decisions", decisions.claim(edit, appearance, removal.value), made=made)
    # The tags that are left have no appearance at present, as in a folder that was removed or an earlier
    # version of a photo. Each keeps its time, so that a later name for that face still outranks it.
    sql = """SELECT id FROM decisions
        WHERE subject_id = ? AND verdict != 'is not' AND coalesce(face, body) IS NOT NULL"""
    for tag in column(db, sql, card_id):
        edit.update("decisions", tag, verdict=removal.value, subject_id=None, imported=0)
    edit.delete("decisions", column(db, "SELECT id FROM decisions WHERE subject_id = ?", card_id))
    sql = """SELECT photo_id, time, kind, face, body FROM absent_tags WHERE subject_uid IN (
        SELECT uid FROM subjects WHERE id = ?1 UNION SELECT alias FROM aliases WHERE subject_id = ?1)"""
    for photo_id, seconds, *figure in rows(db, sql, card_id):
        guess = Decision(photo_id, removal.value, None, *figure)._replace(time=seconds)
        merge_decisions.adopt(edit, guess._replace(made=0), [])  # any tag outranks it
    decisions.drop_unused_samples(edit, tagged)
    if subject := individuals.subject(db, card_id):
        subjects.retire(edit, card_id, removal, made)
    if removal is Removal.FORGOTTEN:
        forgetting.drop_forgotten_keywords(edit)
        edit.apply(forgetting.Forgetting(in_backups=subject is not None))
    return len(members)


def _name_members(
    edit: Edit, members: Sequence[CardMember], subject_id: int, *, confirm_cover: bool = False
) -> None:
    """Give a subject these members of a group, which come clearest first.

    Only the clearest in each event gets a decision; recognition keeps the name on the rest. The first is the
    cover, which the user has seen. Where recognition has another name for those clothes, each gets one.
    """
    ids = [member.id for member in members]
    best_by_event: dict[int | None, int] = {}
    for member in members:
        best_by_event.setdefault(member.event_id, member.id)
    anchors = ids if _all_doubtful(edit.db, ids) else list(best_by_event.values())[:ANCHORS_IN_A_GROUP]
    for anchor in appearances(edit.db, {*anchors, *_contested(edit.db, ids, subject_id)}):
        decisions.claim(
            edit, anchor, "is" if confirm_cover and anchor.id == ids[0] else "grouped", subject_id
        )
    if ids:
        edit.apply(Renaming(ids, None, subject_id))


def _all_doubtful(db: Connection, ids: list[int]) -> bool:
    """Whether only doubtful clothes hold these together. Recognition would never name them on its own."""
    sql = f"SELECT 1 FROM sighted WHERE appearance_id {AMONG} AND tie < {Tie.DOUBTFUL:d} LIMIT 1"
    return not value(db, sql, json_ids(ids))


def _contested(db: Connection, ids: list[int], subject_id: int) -> list[int]:
    """Those of these appearances in whose sighting another is tagged as someone else."""
    sql = f"""SELECT appearance_id FROM sighted WHERE appearance_id {AMONG} AND sighting_id IN (
        SELECT sighting_id FROM sighted JOIN appearances a ON a.id = appearance_id
        WHERE sighting_id IN (SELECT sighting_id FROM sighted WHERE appearance_id {AMONG})
        AND +a.subject_id != ? AND {individuals.TAGGED})"""
    return column(db, sql, *[json_ids(ids)] * 2, subject_id)
