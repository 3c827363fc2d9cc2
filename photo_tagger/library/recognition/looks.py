"""Looks, on their way between the catalogue and `identity`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from photo_tagger.appearance import PERSON, Descriptor
from photo_tagger.catalog import sightings
from photo_tagger.catalog.database import Connection
from photo_tagger.catalog.recognition import Exemplar
from photo_tagger.catalog.sightings import Sighting
from photo_tagger.identity.calibration import calibrations
from photo_tagger.identity.evidence import Looks, looks_of
from photo_tagger.identity.exemplars import Gallery

HALF = np.dtype("<f2")
Stored = TypeVar("Stored", Sighting, Exemplar)


def appearance_looks(db: Connection, appearance_ids: Sequence[int]) -> list[Looks]:
    """For each maker found, a row for each appearance."""
    kinds = dict.fromkeys(appearance_ids, PERSON)
    descriptors: dict[int, list[Descriptor]] = {i: [] for i in appearance_ids}
    for appearance_id, kind, maker, quality, vector in sightings.descriptors(db, appearance_ids):
        kinds[appearance_id] = kind
        descriptors[appearance_id].append(Descriptor(maker, np.frombuffer(vector, HALF), quality))
    return looks_of([kinds[i] for i in appearance_ids], [descriptors[i] for i in appearance_ids])


def packed(looks: Looks, row: int = 0) -> tuple[str, float, bytes]:
    return looks.calibration.maker, float(looks.weights[row]), looks.means[row].astype(HALF).tobytes()


def unpacked(stored: Sequence[Stored]) -> Looks:
    """All must be of one maker."""
    means = np.frombuffer(b"".join([one.look for one in stored]), HALF).reshape(len(stored), -1)
    weights = np.array([one.weight for one in stored], np.float32)
    return Looks(calibrations()[stored[0].maker], means.astype(np.float32), weights)


def by_maker(stored: Iterable[Stored]) -> dict[str, list[Stored]]:
    """Leaves out those with no look."""
    found = defaultdict(list)
    for one in stored:
        found[one.maker].append(one)
    return {maker: found[maker] for maker in sorted(found) if maker in calibrations()}


def galleries(db: Connection, exemplars: Iterable[Exemplar]) -> dict[str, Gallery]:
    found = {}
    for maker, own in by_maker(exemplars).items():
        subjects, refused, appearances = np.array([(e.subject, e.refused, e.appearance) for e in own]).T
        found[maker] = Gallery(unpacked(own), subjects, refused > 0, appearances, sightings.count(db, maker))
    return found
