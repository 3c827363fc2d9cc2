"""The second step of recognition: names, for the groups that a change could affect."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter

import numpy as np

from photo_tagger.catalog import recognition, sightings
from photo_tagger.catalog.database import Catalog, Connection
from photo_tagger.identity.calibration import calibrations
from photo_tagger.identity.candidates import within_reach
from photo_tagger.identity.exemplars import Gallery, viewpoints
from photo_tagger.identity.naming import Group, Member, Name, Namer, Objections, hints_from, one_name_a_photo
from photo_tagger.library.recognition_looks import appearance_looks, by_maker, galleries, packed, unpacked

MOST_EXAMPLES = 600
NO_NAME = (None, False, None, None, None)


def rename(catalog: Catalog) -> bool:
    """False if the user decided something meanwhile: then nothing is written, as it might contradict them."""
    with catalog.reading() as db:
        photos, subjects = changes = _changes(db)
        groups = {*recognition.regrouped(db)}
        if not (groups or photos.targets or subjects.targets):
            return True
        stored = recognition.exemplars(db)
        learnt = [exemplar for subject in sorted(subjects.targets) for exemplar in _exemplars(db, subject)]
        unlearnt = [exemplar for exemplar in stored if exemplar[0] in subjects.targets]
        groups |= {
            *recognition.groups_in(db, photos.targets),
            *recognition.groups_holding(db, subjects.targets),
        }
        groups |= {*_groups_near(db, learnt + unlearnt)}
        current = [exemplar for exemplar in stored if exemplar[0] not in subjects.targets] + learnt
        names = _changed_names(db, groups, galleries(sorted(current, key=itemgetter(0))))

    with catalog.writing() as db:
        if _changes(db) != changes:
            return False
        recognition.replace_exemplars(db, subjects.targets, learnt)
        recognition.put_names(db, names)
        recognition.clear_regrouped(db)
        recognition.clear_changes(db, "decision", photos.last)
        recognition.clear_changes(db, "subject", subjects.last)
    return True


def _changes(db: Connection) -> tuple[recognition.Changes, recognition.Changes]:
    return recognition.changes(db, "decision"), recognition.changes(db, "subject")


def _exemplars(db: Connection, subject: int) -> Iterator[tuple]:
    for refused in (False, True):
        examples = np.array(recognition.examples(db, subject, refused, MOST_EXAMPLES), int)
        for looks in appearance_looks(db, examples.tolist()):
            if looks.calibration.lasts and (shown := looks.weights > 0).any():
                exemplars, likest = viewpoints(looks[shown])
                for row, appearance in enumerate(examples[shown][likest].tolist()):
                    yield subject, refused, appearance, *packed(exemplars, row)


def _groups_near(db: Connection, exemplars: list[tuple]) -> Iterator[int]:
    for maker, rows in by_maker(exemplars).items():
        if everyone := sightings.with_looks(db, maker):
            reached = within_reach(unpacked(maker, everyone), unpacked(maker, rows))
            yield from (everyone[row][1] for row in np.flatnonzero(reached))


def _changed_names(db: Connection, group_ids: set[int], known: dict[str, Gallery]) -> list[tuple]:
    stored = sightings.in_groups(db, group_ids)
    members: dict[int, list[Member]] = defaultdict(list)
    had: dict[int, tuple] = {}
    for row in recognition.members(db, [sighting[0] for sighting in stored]):
        members[row[0]].append(Member(*row[1:6]))
        if row[6] and not row[5]:
            had[row[1]] = row[6:]

    hints = hints_from(recognition.beside_boxless_tags(db))
    objections = Objections(
        _sets(recognition.refusals(db)), _sets(recognition.absences(db)), recognition.births(db)
    )
    hopeful = {row[1] for row in stored if any(member.told for member in members[row[0]])} | {*hints}
    for maker, rows in by_maker(stored).items():
        if maker in known:
            reached = within_reach(unpacked(maker, rows), known[maker].looks)
            hopeful |= {rows[row][1] for row in np.flatnonzero(reached)}

    proposed: list[tuple[Member, Name]] = []
    for group_id, found in groupby([row for row in stored if row[1] in hopeful], itemgetter(1)):
        rows = list(found)
        maker = rows[0][2]
        looks = unpacked(maker, rows) if maker in calibrations() else None
        group = Group({row[0]: members[row[0]] for row in rows}, looks, hints.get(group_id, ()))
        proposed += Namer(group, known.get(maker), objections, partial(appearance_looks, db)).names()

    held = recognition.names_held_outside(db, {member.photo for member, _ in proposed}, group_ids)
    names = one_name_a_photo(proposed, set(held))
    return [(*names.get(i, NO_NAME), i) for i in sorted({*names, *had}) if names.get(i) != had.get(i)]


def _sets(pairs: Iterable[tuple]) -> dict[int, set[int]]:
    sets = defaultdict(set)
    for key, item in pairs:
        sets[key].add(item)
    return dict(sets)
