"""How well scores put positives above negatives."""

import numpy as np


def average_precision(positives: np.ndarray, negatives: np.ndarray, weight: float = 1.0) -> float:
    """The mean precision at each positive. One at -inf was missed. A negative counts `weight` times."""
    ranked = np.sort(positives)[::-1]
    hits = np.arange(1, len(ranked) + 1)
    false = len(negatives) - np.searchsorted(np.sort(negatives), ranked)
    return float(np.mean(np.isfinite(ranked) * hits / (hits + weight * false)))
