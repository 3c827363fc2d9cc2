"""The times of decisions, in seconds since 1970.

Of two decisions the later holds, and undo knows each by its time, so no two may share one.
"""

import time
from collections.abc import Iterable
from itertools import count

_MICROSECOND = 1e-6
_latest = 0.0
_steps = count(1)


def now() -> float:
    """Later at every call, although Windows' clock ticks only 64 times a second before Python 3.13.

    It follows a clock that is set back.
    """
    global _latest
    actual = time.time()
    _latest = _latest + _MICROSECOND if 0 <= _latest - actual < 1 else actual
    return _latest


def now_after(earlier: Iterable[float | None]) -> float:
    """Later than these too, even if some clock was wrong."""
    present, last = now(), max(filter(None, earlier), default=0)
    return present if present > last else last + next(_steps) * _MICROSECOND
