"""An unexpected error, on whichever thread, is written to a log and shown in a dialog."""

import logging
import platform
import sys
import threading
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

import platformdirs
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication

from photo_tagger.gui import desktop
from photo_tagger.gui.widgets.controls import Line, button, column, frame
from photo_tagger.gui.widgets.dialogs import Dialog

_LOG_BYTES = 1_000_000
_TEXT = (
    "What you were doing may not have finished, but the names and tags that you gave are saved. "
    "The details are in a log on this computer, and are sent nowhere."
)


def log_path() -> Path:
    return platformdirs.user_log_path("photo-tagger", appauthor=False) / "errors.log"


class CrashReporter(QObject):
    """Takes over Python's hooks. A fault shows only once, as one in painting recurs without end."""

    _caught = Signal(str, str)  # one line, and the whole report

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._path = log_path()
        self._lock = threading.Lock()
        self._seen: set[object] = set()
        self._showing = False
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = self._report
        threading.excepthook = lambda fault: self._report(
            fault.exc_type, fault.exc_value, fault.exc_traceback
        )

    def _report(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        report = "".join(traceback.format_exception(kind, error, trace))
        fault = kind, *((each.filename, each.lineno) for each in traceback.extract_tb(trace))
        with self._lock:
            self._write(report)
            if fault in self._seen:
                return
            self._seen.add(fault)
        self._caught.emit(f"{kind.__name__}: {error}".splitlines()[0], report)

    def _write(self, report: str) -> None:
        if sys.stderr:  # there is none without a console
            print(report, file=sys.stderr)
        with suppress(OSError):  # the dialog can still give the details
            self._path.parent.mkdir(
                mode=0o700, parents=True, exist_ok=True
            )  # a report may hold names and paths
            log = RotatingFileHandler(
                self._path, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8", errors="backslashreplace"
            )
            log.setFormatter(logging.Formatter("{asctime} on {system}\n{message}", style="{"))
            system = f"{platform.system()} {platform.release()}, Python {platform.python_version()}"
            log.emit(logging.makeLogRecord({"msg": report, "system": system}))
            log.close()

    def _show(self, summary: str, report: str) -> None:
        if self._showing:
            return
        self._showing = True
        facts = frame(
            column(Line(summary, "entry"), Line(str(self._path), "small", path=True), spacing=3, margins=12),
            "picked",
        )
        facts.setFixedWidth(440)
        parent = QApplication.activeModalWidget() or QApplication.activeWindow()
        self._dialog = dialog = Dialog(parent, "Something went wrong", _TEXT, "Close", facts, width=440)
        dialog.cancel_button.hide()
        dialog.buttons.insertWidget(
            0, button("Copy the details", lambda: QApplication.clipboard().setText(report))
        )
        dialog.buttons.insertWidget(1, button("Show the log", lambda: desktop.reveal(self._path)))
        dialog.destroyed.connect(self._let_another_show)
        dialog.open()

    def _let_another_show(self) -> None:
        self._showing = False
