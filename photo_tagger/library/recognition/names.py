"""The second step of recognition: names, for the groups that a change could affect."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from photo_tagger.catalog import recognition, sightings
from photo_tagger.catalog.database import Catalog, Connection
from photo_tagger.catalog.recognition import Changes, Exemplar
from photo_tagger.catalog.sightings import Sighting
from photo_tagger.identity.calibration import calibrations
from photo_tagger.identity.candidates import within_reach
from photo_tagger.identity.exemplars import Gallery, viewpoints
from photo_tagger.identity.naming import Group, Member, Name, Namer, Objections, hints_from, one_name_a_photo
from photo_tagger.library.recognition.looks import appearance_looks, by_maker, galleries, packed, unpacked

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
        unlearnt = [exemplar for exemplar in stored if exemplar.subject in subjects.targets]
        kept = [exemplar for exemplar in stored if exemplar.subject not in subjects.targets]
        groups.update(
            recognition.groups_in(db, photos.targets), recognition.groups_holding(db, subjects.targets)
        )
        for maker, gallery in galleries(db, learnt + unlearnt).items():
            groups |= _groups_near(sightings.made_by(db, maker), gallery)
        names = _changed_names(db, sightings.in_groups(db, groups), galleries(db, kept + learnt))

    with catalog.writing() as db:
        if _changes(db) != changes:
            return False
        recognition.replace_exemplars(db, subjects.targets, learnt)
        recognition.put_names(db, names)
        recognition.clear_regrouped(db)
        recognition.clear_changes(db, "decision", photos.last)
        recognition.clear_changes(db, "subject", subjects.last)
    return True


def _changes(db: Connection) -> tuple[Changes, Changes]:
    return recognition.changes(db, "decision"), recognition.changes(db, "subject")


def _exemplars(db: Connection, subject: int) -> Iterator[Exemplar]:
    for refused in (False, True):
        examples = np.array(recognition.examples(db, subject, refused, MOST_EXAMPLES), int)
        for looks in appearance_looks(db, examples.tolist()):
            if looks.calibration.lasts and (shown := looks.weights > 0).any():
                exemplars, likest = viewpoints(looks[shown])
                for row, appearance in enumerate(examples[shown][likest].tolist()):
                    yield Exemplar(subject, refused, appearance, *packed(exemplars, row))


def _groups_near(stored: Sequence[Sighting], gallery: Gallery) -> set[int]:
    reached = np.flatnonzero(within_reach(unpacked(stored), gallery)).tolist() if stored else []
    return {stored[row].group for row in reached}


def _changed_names(db: Connection, stored: list[Sighting], known: dict[str, Gallery]) -> list[tuple]:
    """For `put_names`: the appearances in these sightings whose names are not as they should be."""
    members: dict[int, list[Member]] = defaultdict(list)
    had: dict[int, tuple] = {}
    for sighting, i, photo, tie, taken, decided, *name in recognition.members(db, [s.id for s in stored]):
        members[sighting].append(Member(i, photo, tie, taken, name[0] if decided else None))
        if name[0] and not decided:
            had[i] = tuple(name)

    proposed = list(_proposals(db, stored, members, known))
    held = recognition.names_held(db, {m.photo for m, _ in proposed}, {name.subject for _, name in proposed})
    names = one_name_a_photo(proposed, {(photo, subject) for i, photo, subject in held if i not in had})
    return [(*names.get(i, NO_NAME), i) for i in sorted({*names, *had}) if names.get(i) != had.get(i)]


def _proposals(
    db: Connection, stored: list[Sighting], members: dict[int, list[Member]], known: dict[str, Gallery]
) -> Iterator[tuple[Member, Name]]:
    hints = hints_from(recognition.beside_boxless_tags(db))
    refusals, absences = _sets(recognition.refusals(db)), _sets(recognition.absences(db))
    objections = Objections(refusals, absences, recognition.births(db))
    hopeful = {*hints, *(s.group for s in stored for member in members[s.id] if member.told)}
    for maker, own in by_maker(s for s in stored if s.group not in hopeful).items():
        if maker in known:
            hopeful |= _groups_near(own, known[maker])

    for group_id, found in groupby([s for s in stored if s.group in hopeful], lambda s: s.group):
        own = list(found)
        looks = unpacked(own) if own[0].maker in calibrations() else None
        group = Group({s.id: members[s.id] for s in own}, looks, hints.get(group_id, ()))
        yield from Namer(group, known.get(own[0].maker), objections, partial(appearance_looks, db)).names()


def _sets(pairs: Iterable[tuple]) -> dict[int, set[int]]:
    sets = defaultdict(set)
    for key, item in pairs:
        sets[key].add(item)
    return dict(sets)
