"""Formatting numbers, dates and users' text for display."""

import html
import unicodedata
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache

from PySide6.QtCore import QLocale

from photo_tagger.plurals import count, joined
from photo_tagger.records.photos import Precision


@cache  # a search formats thousands of event headings at once
def day(moment: date) -> str:
    return moment.strftime(f"%A {moment.day} %B %Y")


def date_text(moment: datetime, precision: Precision) -> str:
    """As much of the date as is known: "1978", "August 1978" or "Tuesday 15 August 1978"."""
    if precision == Precision.YEAR:
        return str(moment.year)
    return f"{moment:%B} {moment.year}" if precision == Precision.MONTH else day(moment.date())


def event_title(names: Sequence[str], start: datetime, precision: Precision) -> str:
    """Such as "Paris · 4 July 2019". Names take the weekday's place."""
    when = date_text(start, precision)
    if names and precision >= Precision.DAY:
        when = when.partition(" ")[2]
    return " · ".join([*map(isolated, names), when])


def duration(seconds: float) -> str:
    """A span of time in its largest round unit."""
    for unit, length in (("year", 31_557_600), ("month", 2_629_800), ("day", 86_400), ("hour", 3600)):
        if seconds >= 1.5 * length:
            return count(round(seconds / length), unit)
    return count(round(seconds / 60), "minute") if seconds >= 60 else count(round(seconds), "second")


def clock_text(seconds: float) -> str:
    """A length of time or a moment in a video: "0:07" or "1:02:07"."""
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def file_size(size: int) -> str:
    """Such as "162 kB" or "1.5 GB"."""
    english = QLocale(QLocale.Language.English)
    return english.formattedDataSize(size, int(size >= 10**6), QLocale.DataSizeFormat.DataSizeSIFormat)


def listing(names: Sequence[str], most: int = 3) -> str:
    """Such as "Ann, Rex and 2 more"."""
    shown = [isolated(name) for name in names[:most]]
    if len(names) > most:
        shown[-1] = f"{len(names) - most + 1} more"
    return joined(shown)


def isolated(name: str) -> str:
    """Wrap a right-to-left name in Unicode isolates, so that it does not reorder the sentence around it."""
    right_to_left = any(unicodedata.bidirectional(each) in ("R", "AL", "RLO", "RLE", "RLI") for each in name)
    return f"\u2068{name}\u2069" if right_to_left else name


def for_tooltip(text: str) -> str:
    """Escape text, because Qt reads a tooltip as HTML if it looks like HTML."""
    return f"<p style='white-space:pre'>{html.escape(text)}</p>" if text else ""


def for_button(text: str) -> str:
    """Escape text, because Qt reads an ampersand in a button or a menu as a shortcut."""
    return text.replace("&", "&&")
