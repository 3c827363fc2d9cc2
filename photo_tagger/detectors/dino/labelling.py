"""Labelling what nobody labelled. The library and the stored background may both hold positives.

One vector is too noisy to judge, so its neighbours' mean is judged: the cosine between that mean and
the positives' mean, corrected for attenuation (Spearman, 1904), is near 1 only if both are of one kind.
What is neither clearly positive nor clearly negative is left out.
"""

from typing import NamedTuple

import numpy as np

from photo_tagger.detectors.dino.views import with_bias
from photo_tagger.detectors.svm import adaptive_svm

NEIGHBOURS = 10
CONTENDERS = 1000  # all but this many, the likest, are negative without a hearing
USUAL_COHESION = 0.5  # the cosine between two things of a kind
USUAL_WORTH = 4  # in positives, when their own cohesion is estimated
KINDRED = 0.9  # what is this like the positives, against their likeness to each other, is never negative
AS_VARIED = 0.06  # in cohesion
POSITIVES_COST = 50.0  # in all, against 1 for each negative


class Limits(NamedTuple):
    """Of a neighbourhood's corrected cosine."""

    positive: float
    negative: float


class Labelled(NamedTuple):
    positives: np.ndarray
    negatives: np.ndarray


def label(samples: np.ndarray, rejections: np.ndarray, unlabelled: np.ndarray, limits: Limits) -> Labelled:
    """Sort unit vectors into further positives and negatives."""
    order = np.argsort(-unlabelled @ samples.mean(axis=0))
    contenders, rest = unlabelled[order[:CONTENDERS]], unlabelled[order[CONTENDERS:]]
    everything = np.vstack([samples, rejections, contenders])
    count = min(NEIGHBOURS, len(everything))
    neighbours = np.argpartition(-contenders @ everything.T, count - 1)[:, :count]
    means = everything[neighbours].mean(axis=1)
    refused = (contenders @ rejections.T).max(axis=1, initial=-1)

    positives = samples
    for _ in range(2):
        centre = positives.mean(axis=0)
        cohesion = _likely_cohesion(positives)
        kinship = means @ centre / np.sqrt(_cohesion(means, count) * cohesion)
        own = contenders @ centre / cohesion
        free = refused < (contenders @ samples.T).max(axis=1)  # not more like a rejection than like a sample
        positive = (kinship > limits.positive) & (own > 0.6) & free
        positives = np.vstack([samples, contenders[positive]])
    negative = (kinship < limits.negative) & (own < KINDRED)

    # A first SVM sees more than the mean does, and has the last word.
    judge = train(positives, np.vstack([contenders[negative], rest]), rejections)
    scores = with_bias(everything) @ judge
    own, around = scores[-len(contenders) :], scores[neighbours].mean(axis=1)
    positive, negative = (own > 0) & (around > 0) & free, (own < -0.3) & (around < -0.5)
    return Labelled(contenders[positive], np.vstack([contenders[negative], rest]))


def label_by_group(samples: np.ndarray, unlabelled: np.ndarray, judge: np.ndarray) -> Labelled | None:
    """Samples that vary as much as all else that a judge accepts mean its whole group."""
    accepted = with_bias(unlabelled) @ judge > 0
    if len(samples) < 3 or (with_bias(samples) @ judge < 0).any():
        return None
    of_samples, of_group = (
        _cohesion(each.mean(axis=0), len(each)) for each in (samples, unlabelled[accepted])
    )
    return (
        Labelled(unlabelled[accepted], unlabelled[~accepted]) if of_samples < of_group + AS_VARIED else None
    )


def of_another_kind(rivals: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Another detector's samples, less any that may be of this kind too."""
    centre, cohesion = samples.mean(axis=0), _likely_cohesion(samples)
    kinship = rivals.mean(axis=0) @ centre / np.sqrt(_likely_cohesion(rivals) * cohesion)
    return rivals[(rivals @ centre / cohesion < KINDRED) & (kinship < KINDRED)]


def train(
    positives: np.ndarray, negatives: np.ndarray, rejections: np.ndarray, prior: np.ndarray | None = None
) -> np.ndarray:
    """An SVM's weights and bias. A rejection, being certain and close, outweighs any other negative."""
    counts = [len(positives), len(negatives), len(rejections)]
    labels = np.repeat([1, -1, -1], counts)
    costs = np.repeat([max(POSITIVES_COST / len(positives), 0.5), 1.0, 10.0], counts)
    return adaptive_svm(with_bias(np.vstack([positives, negatives, rejections])), labels, costs, prior)


def _likely_cohesion(vectors: np.ndarray) -> float:
    measured = _cohesion(vectors.mean(axis=0), len(vectors))
    return float(np.average([measured, USUAL_COHESION], weights=[len(vectors), USUAL_WORTH]))


def _cohesion(mean: np.ndarray, count: int) -> np.ndarray:
    """The mean cosine between distinct unit vectors, from their mean."""
    if count < 2:
        return np.array(USUAL_COHESION)
    return ((count * np.square(mean).sum(axis=-1) - 1) / (count - 1)).clip(0.05)
