"""The trial that decides, once, whether a network should run on this machine's GPU or neural engine."""

import os
from collections.abc import Sequence
from time import perf_counter

import numpy as np

from photo_tagger.models.runtime import InferenceSession, open_accelerated, open_network

Inputs = Sequence[dict[str, np.ndarray]]

TOLERANCE = 0.02  # of outputs between 0 and 1; allows for half precision


def pays(precise: bytes, compact: bytes, inputs: Inputs) -> bool:
    """Whether an accelerator gets the float network right, and sooner than the cores run the 8-bit one."""
    accelerated = open_accelerated(precise)
    if not accelerated:
        return False
    try:
        results, seconds = accelerated.run(None, inputs[0]), _seconds(accelerated, inputs)
    except Exception:  # each provider fails in its own way
        return False
    expected = open_network(precise).run(None, inputs[0])
    right = all(np.abs(a - b).max() <= TOLERANCE for a, b in zip(results, expected, strict=True))
    queueing = max((os.cpu_count() or 1) / 2, 1)  # every worker shares it, for about half of its work
    return right and seconds * queueing < _seconds(open_network(compact), inputs)


def _seconds(session: InferenceSession, inputs: Inputs) -> float:
    """The second time round, since the first includes compiling."""
    for _ in range(2):
        began = perf_counter()
        for each in inputs:
            session.run(None, each)
    return perf_counter() - began
