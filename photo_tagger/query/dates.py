"""Dates in everyday English: `July 2019`, `last Christmas`, `the 1980s`, `between 2018 and 2020`.

A date that depends on today is fixed as it is read, so a saved search keeps the days that it showed.
"""

import re
from calendar import monthrange
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

from photo_tagger.errors import UserError
from photo_tagger.query.fields import read_period
from photo_tagger.query.lexicon import Lexicon
from photo_tagger.query.terms import AnyOf, EveryYear, Period, Query, simplest

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
NUMBER = rf"[0-9]{{1,3}}|{'|'.join(NUMBERS)}"
LONGEST_DATE = 12  # words

Occasion = Callable[[int], Period]  # something that comes round every year, given the year

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH_NUMBERS = {name.lower()[:n]: number for number, name in enumerate(MONTHS, 1) for n in (3, None)}
_MONTH_NUMBERS["sept"] = 9
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # first months, in the north
_THIRDS = {"early": ("01", "04"), "mid": ("05", "08"), "late": ("09", "12")}
_HOLIDAYS = {
    "christmas": ("12-24", "12-26"),
    "xmas": ("12-24", "12-26"),
    "christmas eve": ("12-24", "12-24"),
    "christmas day": ("12-25", "12-25"),
    "boxing day": ("12-26", "12-26"),
    "new year": ("12-31", "01-01"),
    "new years": ("12-31", "01-01"),
    "new years eve": ("12-31", "12-31"),
    "new years day": ("01-01", "01-01"),
    "valentines day": ("02-14", "02-14"),
    "halloween": ("10-31", "10-31"),
}
_YEAR = "(?:18|19|20)[0-9]{2}"
_MONTH = "|".join(_MONTH_NUMBERS)
_DAY = "([0-9]{1,2})(?:st|nd|rd|th)?"
_UNIT = "(day|week|month|year)s?"
_LEAP_YEAR = 2000


def read_date(words: str, lexicon: Lexicon) -> Query | None:
    """The dates that all of these words name, if they name any."""
    text = re.sub("['’]([0-9]{2})$", lambda found: _full_year(found[1], lexicon.today), words.lower())
    text = re.sub("['’]", "", text)
    try:
        single = _range(text, lexicon) or _period(text, lexicon) or _numeric(text) or _any_year(text, lexicon)
        return single or _several(text, lexicon)
    except (ValueError, OverflowError):
        raise UserError(f"“{words}” is not a date.") from None


def is_occasion(words: str, lexicon: Lexicon) -> bool:
    """Whether they are just a month, a season, a holiday or a day of the year."""
    return _occasion(re.sub("['’]", "", words.lower()), lexicon) is not None


def number_of(word: str) -> int:
    return int(word) if word.isdigit() else NUMBERS.index(word) if word in NUMBERS else 1  # "a"


def _range(text: str, lexicon: Lexicon) -> Period | EveryYear | None:
    found = re.fullmatch("(before|until|till|up to|after|since) (.+)", text)
    if found and (period := _period(found[2], lexicon) or _latest(found[2], lexicon)):
        if found[1] in ("after", "since"):
            return Period(_shifted(period.last, 1) if found[1] == "after" else period.first, "")
        return Period("", _shifted(period.first, -1) if found[1] == "before" else period.last)
    found = (
        re.fullmatch("between (.+) and (.+)", text)
        or re.fullmatch("(.+) (?:to|until|till|through|-|–) (.+)", text)
        or re.fullmatch(f"({_YEAR})[-–]({_YEAR})", text)
    )
    if found and (end := _period(found[2], lexicon)):
        start = _before(found[1], end, lexicon)
        return start and Period(min(start.first, end.first), max(start.last, end.last))
    if found and (first := _any_year(found[1], lexicon)) and (last := _any_year(found[2], lexicon)):
        return EveryYear(first.first, last.last)  # June to August
    return None


def _several(text: str, lexicon: Lexicon) -> AnyOf | None:
    """`June and July 2019`, where the last gives the others their year, or `June, July or August`."""
    found = re.fullmatch("(.+?),? (?:and|or) (.+)", text)
    if not found or re.search(_YEAR, found[1]):
        return None
    words = re.split(",? ", found[1])
    earlier = words if all(_occasion(word, lexicon) for word in words) else found[1].split(", ")
    end = _period(found[2], lexicon)
    parts: list[Query | None] = [
        _before(each, end, lexicon) if end else _any_year(each, lexicon) for each in earlier
    ]
    parts.append(end or _any_year(found[2], lexicon))
    return AnyOf(tuple(filter(None, parts))) if all(parts) else None


def _before(text: str, end: Period, lexicon: Lexicon) -> Period | None:
    """A date that may leave out what it shares with a later one: `4` to 10 July, or `June` to August 2019."""
    if re.fullmatch(f"(?:the )?{_DAY}", text) and end.first.count("-") == 2:
        text += f" {MONTHS[int(end.first[5:7]) - 1].lower()}"
    if (period := _period(text, lexicon)) or not (occasion := _occasion(text, lexicon)):
        return period
    year = int(end.last[:4])
    return occasion(year - (occasion(year).first > f"{end.last}~"))


def _period(text: str, lexicon: Lexicon) -> Period | None:
    today, text = lexicon.today, text.removeprefix("the ")
    if re.fullmatch(f"{_YEAR}(-[0-9]{{2}}){{0,2}}", text):
        return read_period(text)
    if found := re.fullmatch("(18|19|20)?([0-9]0)s", text):
        first = found[1] + found[2] if found[1] else _full_year(found[2], today)
        return Period(first, _shifted(first, 9))
    if found := re.fullmatch(f"({'|'.join(_THIRDS)})[ -]({_YEAR})", text):
        return Period(*(f"{found[2]}-{month}" for month in _THIRDS[found[1]]))
    if period := _relative(text, today):
        return period
    found = re.fullmatch(f"(?P<what>.+?)(?: of)? (?P<year>{_YEAR}|last year|this year)", text)
    found = found or re.fullmatch(f"(?P<year>{_YEAR}|last years|this years) (?P<what>.+)", text)
    if found and (occasion := _occasion(found["what"], lexicon)):
        year = found["year"]
        return occasion(int(year) if year.isdigit() else today.year - year.startswith("last"))
    which, _, what = text.partition(" ")
    if which in ("last", "this") and (occasion := _occasion(what, lexicon)):
        over = [each for each in _around(occasion, today.year) if f"{each.last}~" < today.isoformat()]
        under_way = [each for each in _around(occasion, today.year) if each not in over]
        if which == "last":
            return over[-1]
        return next((each for each in under_way if each.first <= today.isoformat()), occasion(today.year))
    return None


def _full_year(digits: str, today: date) -> str:
    """The latest year so far that ends in these two digits."""
    return str(today.year - (today.year - int(digits)) % 100)


def _latest(text: str, lexicon: Lexicon) -> Period | None:
    """The last time that an occasion began, as in `since Christmas`."""
    today, occasion = lexicon.today, _occasion(text, lexicon)
    begun = _around(occasion, today.year) if occasion else []
    return next((each for each in reversed(begun) if each.first <= today.isoformat()), None)


def _around(occasion: Occasion, year: int) -> list[Period]:
    periods = []
    for each in range(year - 4, year + 2):
        with suppress(ValueError):  # 29 February
            periods.append(occasion(each))
    return periods or [occasion(year)]


def _relative(text: str, today: date) -> Period | None:
    if text in ("today", "yesterday"):
        return _ago(today, int(text == "yesterday"), "day")
    if found := re.fullmatch(f"(this|last) {_UNIT}", text):
        return _ago(today, int(found[1] == "last"), found[2]) if found[2] != "day" else None
    if found := re.fullmatch(f"(a|{NUMBER}) {_UNIT} ago", text):
        return _ago(today, number_of(found[1]), found[2])
    if found := re.fullmatch(f"(?:last|past) (?:({NUMBER}) )?{_UNIT}", text):
        days = number_of(found[1] or "a") * {"day": 1, "week": 7, "month": 30, "year": 365}[found[2]]
        return _days(today - timedelta(days), today) if found[1] or text.startswith("past") else None
    if found := re.fullmatch(f"last (weekend|{'|'.join(_WEEKDAYS)})", text):
        weekday = 6 if found[1] == "weekend" else _WEEKDAYS.index(found[1])
        day = today - timedelta((today.weekday() - weekday) % 7 or 7)
        return _days(day - timedelta(found[1] == "weekend"), day)
    return None


def _ago(today: date, count: int, unit: str) -> Period:
    """A whole day, month or year, or a week from Monday to Sunday."""
    if unit == "week":
        monday = today - timedelta(today.weekday() + 7 * count)
        return _days(monday, monday + timedelta(6))
    when = _shifted(today.isoformat()[: {"year": 4, "month": 7, "day": 10}[unit]], -count)
    return Period(when, when)


def _numeric(text: str) -> Query | None:
    """Countries disagree about `4/7/2019`, so it is either of the days that it may be."""
    if found := re.fullmatch(f"({_YEAR})[/.]([0-9]{{1,2}})[/.]([0-9]{{1,2}})", text):
        readings = [found.groups()]
    elif found := re.fullmatch(f"([0-9]{{1,2}})[-/.]([0-9]{{1,2}})[-/.]({_YEAR})", text):
        both = [found.group(3, 2, 1), found.group(3, 1, 2)]
        readings = [each for each in both if int(each[1]) <= 12] or both
    else:
        return None
    days = sorted({date(*map(int, each)) for each in readings})
    return simplest(AnyOf(tuple(_days(day, day) for day in days)))


def _any_year(text: str, lexicon: Lexicon) -> EveryYear | None:
    """Only for what falls on the same days every year."""
    if text in _MOVABLE or not (occasion := _occasion(text, lexicon)):
        return None
    period = occasion(_LEAP_YEAR)
    first, last = f"{period.first}-01"[5:10], period.last[5:]
    return EveryYear(first, last if "-" in last else f"{last}-{monthrange(_LEAP_YEAR, int(last))[1]}")


def _occasion(text: str, lexicon: Lexicon) -> Occasion | None:
    """One that crosses the New Year belongs to the year in which it starts, except for New Year itself."""
    text = text.removeprefix("the ")
    if month := _MONTH_NUMBERS.get(text):
        return lambda year: Period(f"{year}-{month:02}", f"{year}-{month:02}")
    if found := re.fullmatch(f"{_DAY} (?:of )?({_MONTH})|({_MONTH}) (?:the )?{_DAY}", text):
        numbers = _MONTH_NUMBERS[found[2] or found[3]], int(found[1] or found[4])
        return lambda year: _days(date(year, *numbers), date(year, *numbers))
    if text in _SEASONS:
        start = (_SEASONS[text] - 1 + 6 * lexicon.is_southern) % 12 + 1
        return lambda year: Period(f"{year}-{start:02}", _shifted(f"{year}-{start:02}", 2))
    if text in _HOLIDAYS:
        first, last = _HOLIDAYS[text]
        return lambda year: Period(f"{year - (first > last)}-{first}", f"{year}-{last}")
    return _MOVABLE.get(text)


def _easter(year: int) -> Period:
    """From Good Friday to Easter Monday, in the Western churches, by the anonymous Gregorian computus."""
    golden, (century, within) = year % 19, divmod(year, 100)
    lunar = (century - (century + 8) // 25 + 1) // 3
    to_full_moon = (19 * golden + century - century // 4 - lunar + 15) % 30
    to_sunday = (32 + 2 * (century % 4) + 2 * (within // 4) - to_full_moon - within % 4) % 7
    correction = 7 * ((golden + 11 * to_full_moon + 22 * to_sunday) // 451)
    sunday = date(year, 3, 22) + timedelta(to_full_moon + to_sunday - correction)
    return _days(sunday - timedelta(2), sunday + timedelta(1))


def _thanksgiving(year: int) -> Period:
    """The fourth Thursday of November, as in the United States."""
    day = date(year, 11, 22 + (3 - date(year, 11, 22).weekday()) % 7)
    return _days(day, day)


_MOVABLE: dict[str, Occasion] = {"easter": _easter, "thanksgiving": _thanksgiving}


def _days(first: date, last: date) -> Period:
    return Period(first.isoformat(), last.isoformat())


def _shifted(when: str, steps: int) -> str:
    """A year, a month or a day, moved by so many of the same."""
    if len(when) == 4:
        return str(int(when) + steps)
    if len(when) == 7:
        year, month = divmod(12 * int(when[:4]) + int(when[5:]) - 1 + steps, 12)
        return f"{year}-{month + 1:02}"
    return (date.fromisoformat(when) + timedelta(steps)).isoformat()
