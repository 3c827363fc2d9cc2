"""When a photo was taken, by the camera's own clock: time zones are dropped, not converted."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from xml.etree.ElementTree import Element

from photo_tagger.photos import xmp
from photo_tagger.photos.takeout import parse_takeout

_FIRST_PHOTOGRAPH = datetime(1826, 1, 1)
_CLOCK_ZEROS = {datetime(year, 1, 1) for year in (1900, 1904, 1980, 2000, 2001, 2002)}
_UNIX_ZERO_DAYS = {date(1969, 12, 31), date(1970, 1, 1)}  # in any time zone

_WRITTEN = re.compile(r"(\d{4})[-:/.](\d\d)[-:/.](\d\d)(?:[ T:]+(\d\d)[:.](\d\d)(?:[:.](\d\d))?)?")
_IN_NAME = re.compile(
    r"""(?<![0-9]) (?<![0-9][a-f]) ((?:19|20)\d\d) (?P<gap>[-_.]?) (\d\d) (?P=gap) (\d\d)
    (?: (?:[-_T ]|\ \w{1,5}\ (?:las\ )?)? (\d\d|\d(?=[.:])) [-_.:h]? (\d\d) [-_.:m]? (\d\d) (?:\d{3})?
        (?:\s?(?P<half>[AP]M))? )?
    (?![0-9]) (?![a-f][0-9a-f])""",
    re.VERBOSE,
)
_TELEGRAM_DAY = re.compile(r"@(\d\d)-(\d\d)-(\d{4})")  # day first, which elsewhere would be a guess
_UNIX_TIME_NAME = re.compile(r"(?:FB_IMG_|mmexport|wx_camera_|IMG_)?(1\d{9})\d{3}(?:\D.*)?")


def date_taken(
    original: str, digitised: str, packets: Sequence[Element], takeout: bytes, name: str
) -> datetime | None:
    """The first plausible date among EXIF's two, the XMP packets', Takeout's and the file name's."""

    def candidates() -> Iterator[datetime | None]:
        yield parse_date(original)
        for field in ("exif:DateTimeOriginal", "photoshop:DateCreated"):
            yield from (parse_date(xmp.text(packet, field)) for packet in packets)
        yield parse_date(digitised)
        yield from (parse_date(xmp.text(packet, "xmp:CreateDate")) for packet in packets)
        yield parse_takeout(takeout).taken
        yield date_in_name(name)

    return next((moment for moment in candidates() if moment and _is_plausible(moment)), None)


def parse_date(text: str) -> datetime | None:
    """A date as EXIF or XMP writes it."""
    found = _WRITTEN.match(text.strip())
    return _moment(found.groups()) if found else None


def date_in_name(name: str) -> datetime | None:
    """The date in a name such as `IMG_20190704_153000.jpg` or `IMG-20190704-WA0001.jpg`."""
    if found := _UNIX_TIME_NAME.fullmatch(name):
        return datetime.fromtimestamp(int(found[1]))
    found = _IN_NAME.search(_TELEGRAM_DAY.sub(r"@\3-\2-\1", name))
    if not found:
        return None
    year, _, month, day, hour, minute, second, half = found.groups()
    if half:
        hour = str(int(hour) % 12 + 12 * (half == "PM"))
    moment = _moment((year, month, day, hour, minute, second)) or _moment((year, month, day))
    if moment and name.startswith("PXL_"):  # Pixel phones name their photos in UTC
        return moment.replace(tzinfo=UTC).astimezone().replace(tzinfo=None)
    return moment


def _moment(parts: Sequence[str | None]) -> datetime | None:
    year, month, day, hour, minute, second, *_ = [int(part or 0) for part in parts] + [0, 0, 0]
    try:
        return datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None


def _is_plausible(moment: datetime) -> bool:
    in_range = _FIRST_PHOTOGRAPH <= moment <= datetime.now() + timedelta(days=2)
    return in_range and moment not in _CLOCK_ZEROS and moment.date() not in _UNIX_ZERO_DAYS
