"""Keeps Python's own housekeeping from holding up the window."""

import gc
import sys
from itertools import count

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication

_SWITCH_SECONDS = 0.0005  # how long another thread may keep the interpreter from the window's
_COLLECT_MS = 1000
_FULL_COLLECTION_EVERY = 600  # collections; it takes a few frames in a large library
_ACTIVE = Qt.ApplicationState.ApplicationActive


def tune(application: QGuiApplication) -> None:
    """Call once, when the modules are loaded.

    Left alone, the garbage collector walks all of a large library several times while a page loads,
    and may destroy a widget on a background thread. So it runs by the clock instead, on the window's thread.
    """
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.disable()
    gc.freeze()
    ticks = count(1)
    timer = QTimer(application, interval=_COLLECT_MS)
    timer.timeout.connect(lambda: gc.collect(1 if next(ticks) % _FULL_COLLECTION_EVERY else 2))
    timer.start()
    application.applicationStateChanged.connect(lambda state: gc.collect(1 if state == _ACTIVE else 2))
