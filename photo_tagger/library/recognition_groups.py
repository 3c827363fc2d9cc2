"""The first step of recognition: events, the sightings in those that changed, and the groups near them.

Groups follow from the pictures alone. The user's decisions come in with the names.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from photo_tagger.catalog import attaching, recognition, sightings
from photo_tagger.catalog.database import Catalog, Connection
from photo_tagger.identity import linking
from photo_tagger.identity.events import find_events, find_occasions
from photo_tagger.identity.sightings import find_sightings
from photo_tagger.library.recognition_looks import appearance_looks, packed, unpacked


class Occasion(NamedTuple):
    id: int
    dated: bool
    photos: list[int]


class Fresh(NamedTuple):
    """A sighting that has no group yet."""

    id: int
    occasion: int
    members: list[tuple[int, int, int]]  # appearance, photo and tie
    maker: str | None = None
    weight: float | None = None
    look: bytes | None = None


def regroup(catalog: Catalog) -> None:
    with catalog.reading() as db:
        changed = recognition.changes(db, "analysis")
        if not changed.targets and not sightings.lacks_events(db):
            return
        moved, occasions, touched = _events(db, changed.targets)
        before = sightings.on_occasions(db, touched)
        fresh = [sighting for occasion in occasions for sighting in _sightings(db, occasion)]
        groups, were = _groups(db, fresh, before)

    with catalog.writing() as db:
        sightings.put_events(db, moved)
        sightings.replace(
            db,
            {sighting for _, sighting, _ in before},
            [(s.id, s.occasion, groups[s.id], s.maker, s.weight, s.look) for s in fresh],
            [(appearance, photo, s.id, tie) for s in fresh for appearance, photo, tie in s.members],
        )
        sightings.move(db, [(groups[i], i) for i, group in were.items() if groups[i] != group])
        sightings.publish(db, sorted({*groups.values(), *(group for *_, group in before)}))
        attaching.note(db, "subject", recognition.subjects_decided_in(db, changed.targets))
        recognition.clear_changes(db, "analysis", changed.last)


def _events(db: Connection, changed: set[int]) -> tuple[list[tuple[int, int]], list[Occasion], set[int]]:
    """The new event of each photo that moves; the occasions to sort again; and their ids, now and before."""
    timeline = sightings.timeline(db)
    folders: dict[bytes | int, int] = {}
    photos = np.array([row[0] for row in timeline], int)
    seconds = np.array([row[1] for row in timeline], float)
    places = [0 if when else folders.setdefault(folder or i, len(folders)) for i, when, folder, _ in timeline]
    were, undated = np.array([row[3] for row in timeline], int), np.isnan(seconds)
    events = find_events(photos, seconds, np.array(places, int))
    occasions = find_occasions(photos, events, undated)

    displaced = (occasions != find_occasions(photos, were, undated)) & (were > 0)
    stale = displaced | np.isin(photos, list(changed))
    touched = {*occasions[stale].tolist(), *sightings.occasions_of(db, changed | {*photos[stale].tolist()})}
    again: dict[int, Occasion] = {}
    chosen = np.isin(occasions, list(touched))
    for photo, occasion, dated in np.column_stack([photos, occasions, ~undated])[chosen].tolist():
        again.setdefault(occasion, Occasion(occasion, bool(dated), [])).photos.append(photo)
    moved = events != were
    return list(zip(events[moved].tolist(), photos[moved].tolist(), strict=True)), [*again.values()], touched


def _sightings(db: Connection, occasion: Occasion) -> Iterator[Fresh]:
    present = sightings.appearances_in(db, occasion.photos)
    cues = appearance_looks(db, [appearance for appearance, _ in present])
    for rows, ties, looks in find_sightings(cues, np.array([p for _, p in present], int), occasion.dated):
        members = [(*present[row], tie) for row, tie in zip(rows.tolist(), ties.tolist(), strict=True)]
        yield Fresh(members[0][0], occasion.id, members, *(packed(looks) if looks else ()))


def _groups(db: Connection, fresh: list[Fresh], before: list[tuple]) -> tuple[dict[int, int], dict[int, int]]:
    """By sighting: the group of the fresh ones and of those linked again, and the old group of the latter."""
    gone, shrunk = {row[1] for row in before}, {row[2] for row in before}
    by_maker: dict[str | None, list[Fresh]] = defaultdict(list)
    for sighting in fresh:
        by_maker[sighting.maker].append(sighting)
    labels = {sighting.id: label for label, sighting in enumerate(by_maker.pop(None, []))}
    were: dict[int, int] = {}
    heirs: Counter[tuple[int, int]] = Counter()

    for maker in sorted(filter(None, by_maker)):
        rows = [row for row in sightings.with_looks(db, maker) if row[0] not in gone]
        rows += [(s.id, linking.NEW, s.weight, s.look) for s in by_maker[maker]]
        looks, (ids, groups) = unpacked(maker, rows), np.array([row[:2] for row in rows]).T
        again = linking.unsettled(looks, groups, shrunk)
        ids, groups = ids[again].tolist(), groups[again].tolist()
        old = {i: group for i, group in zip(ids, groups, strict=True) if group != linking.NEW}
        seen = sightings.photos_of(db, old) + [(s.id, m[1]) for s in by_maker[maker] for m in s.members]
        place = {i: row for row, i in enumerate(ids)}
        pairs = np.array([(place[i], photo) for i, photo in seen])
        linked = linking.link(looks[again], np.array(groups), pairs, among=len(looks))
        labels |= zip(ids, (linked + max(labels.values(), default=-1) + 1).tolist(), strict=True)
        heirs.update((labels[i], old[i]) for i, _ in seen if i in old)
        were |= old

    old_group = {appearance: group for appearance, _, group in before}
    heirs.update((labels[s.id], old_group[m[0]]) for s in fresh for m in s.members if m[0] in old_group)
    kept = set(sightings.groups_outliving(db, shrunk - {*were.values()}, gone))
    numbers = linking.inherit_numbers(heirs, {*labels.values()}, kept, count(sightings.last_group(db) + 1))
    return {i: numbers[label] for i, label in labels.items()}, were
