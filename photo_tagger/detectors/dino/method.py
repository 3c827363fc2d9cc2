"""The DINOv2 method: a locator proposes boxes, and a linear SVM judges the class token of each.

The pool's detectors share one locator of heads and differ in their judges. After Ruan and others (2014), a
judge is taken as it is, adapted to the samples, or learnt, with its locator, from the samples alone. Their
features and their exact SVM are not known to us.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from photo_tagger.detectors.dino.drawing import heat_maps
from photo_tagger.detectors.dino.heads import HEADS, HeadLocator
from photo_tagger.detectors.dino.labelling import Labelled, Limits, label, train
from photo_tagger.detectors.dino.pool import Pool, shipped_pool
from photo_tagger.detectors.dino.things import Patches, ThingLocator
from photo_tagger.detectors.dino.views import Viewer, widened, with_bias
from photo_tagger.detectors.method import BREED, OBJECT, Candidate, Find, Lesson, Sample, Strategy
from photo_tagger.geometry import Box
from photo_tagger.vision.tokens import unit

LIMITS = {BREED: Limits(0.85, 0.7), OBJECT: Limits(0.7, 0.45)}  # a kind of object is broader than a breed
TRUST = 0.3  # the share of the auxiliary model that adaptation is drawn towards
# An SVM with few positives draws its boundary, 0, too close to them. An object's locator is choosy too.
BOUNDARIES = {BREED: -0.08, OBJECT: -0.3}
MOST_FOLDS = 5
LOCATED = 0.4  # the least overlap with a sample's box, which users draw freely
HARDEST = 300  # the negatives that a candidate is tried against; the rest would only flatter it
DRAWN = 6
SAME_PICTURE = 0.97  # a cosine: such a proposal is a sample or a rejection, met again in the library


@dataclass(frozen=True, eq=False)
class DinoModel:
    viewer: Viewer
    pool: Pool
    finder: HeadLocator | ThingLocator
    judge: np.ndarray
    samples: Sequence[Sample] = ()  # for drawing; not stored

    @property
    def locator(self) -> str:
        return self.finder.name

    def find(self, pixels: np.ndarray, animals: Sequence[Box] = ()) -> list[Find]:
        proposed = self.finder.propose(self.viewer, pixels, animals)
        return [find._replace(score=float(self.score(np.array([find.features]))[0])) for find in proposed]

    def score(self, features: np.ndarray) -> np.ndarray:
        return self.pool.score(features, self.judge)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"judge": self.judge} | ({} if self.locator == HEADS else {"locator": self.finder.weights})

    def draw(self) -> np.ndarray:
        """Where the locator responds in the first samples."""
        return heat_maps(self.viewer, self.finder.heat, self.samples[:DRAWN])


class Dino:
    name = "dinov2"

    def __init__(self, viewer: Viewer) -> None:
        self._viewer, self._pool = viewer, shipped_pool()

    def load(self, arrays: Mapping[str, np.ndarray]) -> DinoModel:
        finder = ThingLocator(arrays["locator"]) if "locator" in arrays else self._pool.locator
        return DinoModel(self._viewer, self._pool, finder, arrays["judge"])

    def candidates(self, lesson: Lesson) -> Iterator[Candidate]:
        if lesson.kind == BREED and lesson.locator in (None, HEADS):
            yield from self._from_pool(lesson)
        if lesson.locator != HEADS:
            yield self._from_samples(lesson)

    def _from_pool(self, lesson: Lesson) -> Iterator[Candidate]:
        heads = [self._head_at(sample) for sample in lesson.samples]
        located = np.array([head is not None for head in heads])
        if located.mean() < 0.5 and not lesson.locator:  # these are not the heads of dogs or cats
            return
        finder = self._pool.locator
        summaries = [
            self._summary(finder, sample) if head is None else head
            for sample, head in zip(lesson.samples, heads, strict=True)
        ]
        trial = self._trial(lesson, finder, summaries, located)
        alone = trial.judge()[:-1]
        title = max(self._pool.judges, key=lambda title: unit(self._pool.judges[title][:-1]) @ alone)
        auxiliary = self._pool.judges[title]
        as_is = trial.scores(lambda *_: auxiliary)
        yield Candidate(
            Strategy.AS_IS, self._model(finder, auxiliary, lesson), *as_is, title, BOUNDARIES[BREED]
        )
        judge, scores = trial.learn(TRUST * auxiliary)
        yield Candidate(
            Strategy.ADAPTED, self._model(finder, judge, lesson), *scores, title, BOUNDARIES[BREED]
        )

    def _from_samples(self, lesson: Lesson) -> Candidate:
        """Confirmed finds teach the judge alone, since a new locator means a new search."""
        chosen = [sample for sample in lesson.samples if not sample.confirmed]
        patches = [Patches.of(self._viewer, sample) for sample in chosen]
        finder = ThingLocator.fit(patches, self._pool.patch_moments)
        located = dict.fromkeys(lesson.samples, True)
        for fold in _folds(len(chosen)) if len(chosen) > 1 else ():
            without = ThingLocator.fit(
                [p for i, p in enumerate(patches) if i not in fold], self._pool.patch_moments
            )
            for i in fold:
                located[chosen[i]] = any(
                    f.box.iou(chosen[i].box) > LOCATED for f in without.locate(patches[i].view)
                )
        summaries = [self._summary(finder, sample) for sample in lesson.samples]
        judge, scores = self._trial(lesson, finder, summaries, np.array([*located.values()])).learn(None)
        return Candidate(
            Strategy.SAMPLES_ONLY,
            self._model(finder, judge, lesson),
            *scores,
            boundary=BOUNDARIES[lesson.kind],
        )

    def _head_at(self, sample: Sample) -> np.ndarray | None:
        """The summary of the head that the pool's locator finds at the sample's box."""
        found = self._pool.locator.propose(self._viewer, sample.pixels, [widened(sample.box, 2)])
        return next((head.features for head in found if head.box.iou(sample.box) > LOCATED), None)

    def _summary(self, finder: HeadLocator | ThingLocator, sample: Sample) -> np.ndarray:
        return finder.look_closely(self._viewer, sample.pixels, sample.box).summary

    def _model(self, finder: HeadLocator | ThingLocator, judge: np.ndarray, lesson: Lesson) -> DinoModel:
        return DinoModel(self._viewer, self._pool, finder, judge, lesson.samples)

    def _trial(
        self,
        lesson: Lesson,
        finder: HeadLocator | ThingLocator,
        summaries: list[np.ndarray],
        located: np.ndarray,
    ) -> "Trial":
        def directions(vectors: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
            return self._pool.directions(np.reshape(vectors, (-1, len(self._pool.centre))))

        samples = directions(summaries)
        rejections = directions([self._summary(finder, rejection) for rejection in lesson.rejections])
        library = directions(lesson.proposals.get(finder.name, []))
        library = library[(library @ np.vstack([samples, rejections]).T).max(axis=1) < SAME_PICTURE]
        unlabelled = np.vstack([library, directions(self._pool.background)])
        labelled = label(samples, rejections, unlabelled, LIMITS[lesson.kind])
        clean = [
            f.features for pixels in lesson.backgrounds for f in finder.propose(self._viewer, pixels, ())
        ]
        labelled = labelled._replace(negatives=np.vstack([labelled.negatives, directions(clean)]))
        return Trial(samples, located, rejections, labelled)


@dataclass(frozen=True, eq=False)
class Trial:
    """Cross-validation of a judge."""

    samples: np.ndarray
    located: np.ndarray  # for each sample, whether a locator that had not seen it found it
    rejections: np.ndarray
    others: Labelled

    def judge(self, prior: np.ndarray | None = None) -> np.ndarray:
        return train(
            np.vstack([self.samples, self.others.positives]), self.others.negatives, self.rejections, prior
        )

    def learn(self, prior: np.ndarray | None) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """The judge, and how judges learnt in the same way score what they had not seen."""
        return self.judge(prior), self.scores(partial(train, rejections=self.rejections, prior=prior))

    def scores(self, fit: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Of the samples and of the negatives, each by a judge that was fitted without it."""
        negatives = self.others.negatives
        held_out, false = np.zeros(len(self.samples)), np.zeros(len(negatives))
        folds = _folds(len(self.samples))
        for index, fold in enumerate(folds):
            left_out = np.arange(len(negatives)) % len(folds) == index
            positives = np.vstack([np.delete(self.samples, fold, axis=0), self.others.positives])
            judge = fit(positives if len(positives) else self.samples, negatives[~left_out])
            held_out[fold] = with_bias(self.samples[fold]) @ judge
            false[left_out] = with_bias(negatives[left_out]) @ judge
        return np.where(self.located, held_out, -np.inf), np.sort(false)[-HARDEST:]


def _folds(count: int) -> list[list[int]]:
    """One sample each while they are few. There are at least two, for the negatives' sake."""
    number = min(max(count, 2), MOST_FOLDS)
    return [list(range(first, count, number)) for first in range(number)]
