"""Average precision against the number of samples, for each strategy and for the selected one.

    python -m benchmarks.samples DATA

The five breeds are outside the pool. As in a library, a detector is learnt, searches the album, and is learnt
again with the album's unlabelled proposals.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.labels import labelled
from photo_tagger.detectors.detector import Detector
from photo_tagger.detectors.dino.method import Dino
from photo_tagger.detectors.dino.views import View, Viewer
from photo_tagger.detectors.method import BREED, Candidate, Lesson, Sample, Strategy
from photo_tagger.detectors.ranking import average_precision
from photo_tagger.detectors.selection import scale_of, select
from photo_tagger.geometry import WHOLE, Box
from photo_tagger.models.store import ModelStore
from photo_tagger.photos.reading import read_photo

COUNTS = (1, 3, 5, 10)


class Pet(NamedTuple):
    breed: str
    sample: Sample


class Offer(NamedTuple):
    """A method whose candidates are made already."""

    made: Iterable[Candidate]
    name: str = Dino.name

    def candidates(self, _: Lesson) -> Iterator[Candidate]:
        return iter(self.made)


class RememberingViewer(Viewer):
    """Every detector looks at the same whole photos."""

    def __init__(self) -> None:
        super().__init__(ModelStore())
        self._seen: dict[tuple[int, int], View] = {}

    def view(self, pixels: np.ndarray, region: Box, patches: int) -> View:
        if region != WHOLE:
            return super().view(pixels, region, patches)
        if (key := (id(pixels), patches)) not in self._seen:
            self._seen[key] = super().view(pixels, region, patches)
        return self._seen[key]


def pets_in(data: Path, part: str) -> list[Pet]:
    return [
        Pet(pet["id"], Sample(read_photo(path, 512).pixels, Box(*pet["box"])))
        for path, (pet,) in labelled(data / "breeds", part).items()
    ]


def precision_of(detector: Detector, proposals: list[np.ndarray], album: list[Pet], breed: str) -> float:
    hits, false = [], []
    for pet, rows in zip(album, proposals, strict=True):
        scores = detector.model.score(rows[:, 4:]).tolist() if len(rows) else []
        if pet.breed == breed:
            on_head = [i for i, row in enumerate(rows) if Box(*row[:4].tolist()).iou(pet.sample.box) >= 0.5]
            hits.append(scores.pop(max(on_head, key=scores.__getitem__)) if on_head else -np.inf)
        false += scores
    return average_precision(np.array(hits), np.array(false))


def main(data: Path) -> None:
    given, album = pets_in(data, "samples"), pets_in(data, "album")
    samples = {}
    for breed in sorted({pet.breed for pet in given}):
        samples[breed] = [pet.sample for pet in given + album if pet.breed == breed][: max(COUNTS)]
    album = [pet for pet in album if pet.sample not in samples.get(pet.breed, ())]

    dino, proposals = Dino(RememberingViewer()), {}
    table = defaultdict(lambda: defaultdict(list))
    for breed in samples:
        for count in COUNTS:
            lesson = Lesson(BREED, samples[breed][:count])
            first = list(dino.candidates(lesson))
            locator = select([Offer(first)], lesson).candidate.model.locator
            for detector in map(as_detector, first):
                if detector.locator not in proposals:
                    proposals[detector.locator] = [detector.propose(pet.sample.pixels) for pet in album]
            features = {
                key: np.vstack([rows[:, 4:] for rows in found if len(rows)])
                for key, found in proposals.items()
            }
            candidates = list(dino.candidates(replace(lesson, proposals=features)))
            kept = [candidate for candidate in candidates if candidate.model.locator == locator]
            rows = {c.strategy.value: c for c in candidates} | {
                "selected": select([Offer(kept)], lesson).candidate
            }
            for row, candidate in rows.items():
                detector = as_detector(candidate)
                table[row][count].append(precision_of(detector, proposals[detector.locator], album, breed))

    print("| strategy |", " | ".join(f"{count} samples" for count in COUNTS), "|")
    print("|---" * (len(COUNTS) + 1) + "|")
    for row in [*(strategy.value for strategy in Strategy), "selected"]:
        print(
            f"| {row} |", " | ".join(f"{sum(table[row][count]) / len(samples):.3f}" for count in COUNTS), "|"
        )


def as_detector(candidate: Candidate) -> Detector:
    return Detector(Dino.name, candidate.model, scale_of(candidate))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
