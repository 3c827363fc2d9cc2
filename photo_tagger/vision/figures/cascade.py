"""A boosted cascade of edgelets, after Wu and Nevatia (2005).

An edgelet is a short chain of cells, each with an orientation. Its affinity is the mean of the edge maps
along it, and its vote is looked up from that. A window's score is the sum of the votes.

Departure: a window may be rejected after any edgelet, not only at the end of a stage (a soft cascade).
"""

from typing import NamedTuple

import numpy as np
from numba import njit

BINS = 16  # of affinity


class Cascade(NamedTuple):
    points: np.ndarray  # (p, 3) orientation, row and column in the window, edgelet after edgelet
    lengths: np.ndarray  # (n,) how many points each edgelet has
    votes: np.ndarray  # (n, BINS) float32
    floors: np.ndarray  # (n,) float32: a window whose running score falls below this is rejected

    def scan(self, maps: np.ndarray, corners: np.ndarray) -> np.ndarray:
        """Score the windows with top left corners at these ascending flat indices: -inf where rejected."""
        offsets = np.ravel_multi_index(tuple(self.points.T), maps.shape).astype(np.uint32)
        return _scan(maps.ravel(), corners.astype(np.uint32), offsets, self.lengths, self.votes, self.floors)

    def score(self, maps: np.ndarray, corners: np.ndarray) -> np.ndarray:
        """As `scan`, but rejecting nothing."""
        return self._replace(floors=np.full_like(self.floors, -np.inf)).scan(maps, corners)


@njit(cache=True, inline="always")
def affinity_bin(total: int, length: int) -> int:
    """The bin of the mean of `length` bytes. A multiplication and a shift stand in for the division."""
    return total * (BINS * 256 // length) >> 16


@njit(cache=True)
def _scan(
    maps: np.ndarray,
    corners: np.ndarray,
    offsets: np.ndarray,
    lengths: np.ndarray,
    votes: np.ndarray,
    floors: np.ndarray,
) -> np.ndarray:
    """Edgelet by edgelet over the surviving windows, which leaves the processor no branch to mispredict."""
    scores = np.full(len(corners), -np.inf, np.float32)
    batch = 2048  # windows whose cells stay in the cache together
    totals, running = np.empty(batch, np.uint16), np.empty(batch, np.float32)
    for first in range(0, len(corners), batch):
        alive = corners[first : first + batch].copy()
        count, start = len(alive), 0
        running[:] = 0
        for edgelet, length in enumerate(lengths):
            totals[:count] = 0
            for offset in offsets[start : start + length]:
                shifted = maps[offset:]
                for window in range(count):
                    totals[window] += shifted[alive[window]]
            start += length
            kept, vote, floor = np.uint64(0), votes[edgelet], floors[edgelet]
            for window in range(count):
                score = running[window] + vote[np.uint64(affinity_bin(totals[window], length))]
                alive[kept], running[kept] = alive[window], score
                kept += np.uint64(score >= floor)
            count = int(np.int64(kept))
            if not count:
                break
        scores[first + np.searchsorted(corners[first : first + batch], alive[:count])] = running[:count]
    return scores
