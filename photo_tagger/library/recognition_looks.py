"""Looks, on their way between the catalogue and `identity`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from photo_tagger.appearance import PERSON, Descriptor
from photo_tagger.catalog import sightings
from photo_tagger.catalog.database import Connection
from photo_tagger.identity.calibration import calibrations
from photo_tagger.identity.evidence import Looks, looks_of
from photo_tagger.identity.exemplars import Gallery

STORED = np.dtype("<f2")


def appearance_looks(db: Connection, appearance_ids: Sequence[int]) -> list[Looks]:
    """For each maker found, a row for each appearance."""
    kinds = dict.fromkeys(appearance_ids, PERSON)
    descriptors: dict[int, list[Descriptor]] = {i: [] for i in appearance_ids}
    for appearance_id, kind, maker, quality, vector in sightings.descriptors(db, appearance_ids):
        kinds[appearance_id] = kind
        descriptors[appearance_id].append(Descriptor(maker, np.frombuffer(vector, STORED), quality))
    return looks_of([kinds[i] for i in appearance_ids], [descriptors[i] for i in appearance_ids])


def packed(looks: Looks, row: int = 0) -> tuple[str, float, bytes]:
    return looks.calibration.maker, float(looks.weights[row]), looks.means[row].astype(STORED).tobytes()


def unpacked(maker: str, rows: Sequence[tuple]) -> Looks:
    """From rows that end in a weight and a look."""
    means = np.frombuffer(b"".join([row[-1] for row in rows]), STORED).reshape(len(rows), -1)
    weights = np.array([row[-2] for row in rows], np.float32)
    return Looks(calibrations()[maker], means.astype(np.float32), weights)


def by_maker(rows: Iterable[tuple]) -> dict[str, list[tuple]]:
    """Sort rows that end in a maker, a weight and a look."""
    sorted_rows = defaultdict(list)
    for row in rows:
        if row[-3] in calibrations():
            sorted_rows[row[-3]].append(row)
    return sorted_rows


def galleries(exemplars: Iterable[tuple]) -> dict[str, Gallery]:
    found = {}
    for maker, rows in by_maker(exemplars).items():
        subjects, refused, appearances = np.array([row[:3] for row in rows]).T
        found[maker] = Gallery(unpacked(maker, rows), subjects, refused.astype(bool), appearances)
    return found
