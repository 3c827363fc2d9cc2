"""Progress bars for running jobs, and notices of things that need attention."""

import time
from collections import deque
from functools import partial

from PySide6.QtCore import QSettings, QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from photo_tagger.gui.background import BackgroundJob
from photo_tagger.gui.widgets.controls import (
    MARGIN,
    STRETCH,
    ElidedLabel,
    IconLabel,
    button,
    column,
    frame,
    icon_button,
    label,
    progress_bar,
    refill,
    row,
)
from photo_tagger.gui.widgets.theme import icon
from photo_tagger.gui.widgets.wording import duration, isolated
from photo_tagger.gui.workspace import Notice
from photo_tagger.records.jobs import Progress

_ACTIVITIES = {
    "finding": "Looking for photos",
    "fetching": "Fetching models",
    "reading": "Reading",
    "analysing": "Analysing",
    "grouping": "Working out who is who",
    "searching": "Searching",
    "indexing": "Indexing what photos show",
    "copying": "Copying",
    "binning": "Moving to the bin",
    "exporting": "Exporting",
}
_SHOW_AFTER_MS = 500  # a job that ends sooner is never shown
_SLOW_SAVE_MS = 1500
_RATE_SECONDS = 60
_BAR_WIDTH = 180


def progress_text(step: Progress) -> str:
    if step.stage == "fetching" and step.total:
        return f"Fetching {step.detail} · {step.done / 1e6:,.0f} of {step.total / 1e6:,.0f} MB"
    if step.stage == "learning":
        return f"Learning {isolated(step.detail)}…"
    doing = _ACTIVITIES[step.stage]
    if step.total:
        return f"{doing} · {step.done:,} of {step.total:,}"
    return f"{doing} · {step.done:,} found" if step.done else f"{doing}…"


class JobBar(QFrame):
    def __init__(self, job: BackgroundJob) -> None:
        super().__init__()
        self._job, self._step = job, job.last_step
        self._history: deque[tuple[float, int]] = deque()  # recent (time, done) pairs, for the rate
        self.setProperty("variant", "status")
        self.message = ElidedLabel()
        self._bar = progress_bar(_BAR_WIDTH)
        self.pause_button = button("Pause", self._toggle, "quiet", "pause")
        self.pause_button.setMinimumWidth(96)
        layout = row(self._bar, 6, self.message, STRETCH, self.pause_button, margins=(20, 3, 10, 3))
        if job.stoppable:
            layout.addWidget(button("Stop", job.stop, "quiet", "close"))
        self.setLayout(layout)
        self.hide()
        QTimer.singleShot(_SHOW_AFTER_MS, self, self.show)
        self._progress(job.last_step)
        job.progressed.connect(self._progress)
        job.ended.connect(self.deleteLater)

    def _progress(self, step: Progress) -> None:
        if (step.stage, step.total) != (self._step.stage, self._step.total) or step.done < self._step.done:
            self._history.clear()
        self._step, now = step, time.monotonic()
        if step.done:
            self._history.append((now, step.done))
        while self._history and now - self._history[0][0] > _RATE_SECONDS:
            self._history.popleft()
        self._bar.setRange(0, 1000 if step.total else 0)
        self._bar.setValue(1000 * step.done // max(step.total, 1))
        self._show_text()

    def _show_text(self) -> None:
        self.message.setText(" · ".join(filter(None, [progress_text(self._step), self._time_left()])))

    def _time_left(self) -> str:
        if self._job.paused:
            return "paused"
        if not self._history or not self._step.total:
            return ""
        (then, done_then), (now, done) = self._history[0], self._history[-1]
        if now - then < 5 or done == done_then:
            return ""
        seconds = (self._step.total - done) * (now - then) / (done - done_then)
        return f"{duration(seconds)} left" if seconds >= 60 else "less than a minute left"

    def _toggle(self) -> None:
        (self._job.resume if self._job.paused else self._job.pause)()
        self._history.clear()
        text, icon_name = ("Resume", "play") if self._job.paused else ("Pause", "pause")
        self.pause_button.setText(f" {text}")
        self.pause_button.setAccessibleName(text)
        self.pause_button.setIcon(icon(icon_name))
        self._show_text()


class SavingBar(QFrame):
    """Shows when saving is slow, as when forgetting someone rewrites a large catalogue."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("variant", "status")
        bar = progress_bar(_BAR_WIDTH)
        self.setLayout(row(bar, 6, label("Saving your changes…"), STRETCH, margins=(20, 10, 10, 10)))
        self._timer = QTimer(self, singleShot=True, interval=_SLOW_SAVE_MS)
        self._timer.timeout.connect(self.show)
        self.hide()

    def set_saving(self, saving: bool) -> None:
        if not saving:
            self._timer.stop()
            self.hide()
        elif not self._timer.isActive():
            self._timer.start()


class NoticeList(QWidget):
    """A dismissed offer is not shown again until its text changes. A failure is shown each time."""

    destination_requested = Signal(str)

    def __init__(self, preferences: QSettings) -> None:
        super().__init__()
        self.notices: dict[str, Notice] = {}
        self._preferences = preferences
        self._rows = column(spacing=6, margins=(MARGIN, 10, MARGIN, 8))
        self.setLayout(self._rows)
        self.hide()

    def post(self, notice: Notice) -> None:
        self.notices.pop(notice.topic, None)
        if notice.text and notice.text != self._preferences.value(f"dismissed/{notice.topic}"):
            self.notices[notice.topic] = notice
        # Failures first, and then by topic, so that the order does not depend on which job ends first.
        ordered = sorted(self.notices.values(), key=lambda each: (each.is_offer, each.topic))
        refill(self._rows, [self._row(each) for each in ordered])
        self.setVisible(bool(self.notices))

    def _row(self, notice: Notice) -> QWidget:
        def dismiss() -> None:
            if notice.is_offer and not notice.links:
                self._preferences.setValue(f"dismissed/{notice.topic}", notice.text)
            self.post(notice._replace(text=""))

        def follow(destination: str) -> None:
            self.post(notice._replace(text=""))
            self.destination_requested.emit(destination)

        text = label(notice.text, wrap=True)
        symbol = IconLabel("info", 18, "accent") if notice.is_offer else IconLabel("warning", 18, "caution")
        layout = row(symbol, text, spacing=10, margins=(12, 4, 6, 4))
        layout.setStretchFactor(text, 1)
        if notice.action:
            layout.addWidget(button(notice.button_text, notice.action, "link"))
        for title, destination in notice.links:
            layout.addWidget(button(title, partial(follow, destination), "link"))
        layout.addWidget(icon_button("close", "Dismiss", dismiss))
        return frame(layout, "card" if notice.is_offer else "notice")
