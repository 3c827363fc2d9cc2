"""When a photo was taken: choosing among the dates in its EXIF, its XMP, its sidecars and its name."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from fractions import Fraction
from operator import attrgetter
from xml.etree.ElementTree import Element

from photo_tagger.photos import xmp
from photo_tagger.photos.metadata.takeout import Takeout
from photo_tagger.records.exchange import mark_digest
from photo_tagger.records.marks import Mark
from photo_tagger.records.photos import CaptureTime, DateSource, Precision

_FIRST_PHOTOGRAPH = datetime(1826, 1, 1)
_RESET_YEARS = (1900, 1904, 1980, 2000, 2001, 2002)  # many clocks restart on 1 January of one of these
_RESET_HOURS = 12
_UNIX_ZERO_DAYS = (date(1969, 12, 31), date(1970, 1, 1))  # in any time zone
WIDEST_OFFSET = timedelta(hours=14)  # of a time zone from UTC

_XMP_FIELDS = {
    "exif:DateTimeOriginal": DateSource.ORIGINAL,
    "photoshop:DateCreated": DateSource.ORIGINAL,
    "xmp:CreateDate": DateSource.DIGITISED,
}
_WRITTEN = re.compile(
    r"""(\d{4}) (?: [-:/.](\d\d) (?: [-:/.](\d\d)
    (?: [ T:]+(\d\d)[:.](\d\d) (?:[:.](\d\d))? (?:\.\d+)?
    \s* (?P<offset>Z|[-+]\d\d:?\d\d)? )? )? )? (?!\d)""",
    re.VERBOSE | re.ASCII,
)
_IN_NAME = re.compile(
    r"""(?<![0-9]) (?<![0-9][a-f]) ((?:19|20)\d\d) (?P<gap>[-_.]?) (\d\d) (?P=gap) (\d\d)
    (?: (?:[-_T ]|\ \w{1,5}\ (?:las\ )?)? (\d\d|\d(?=[.:])) [-_.:h]? (\d\d) [-_.:m]? (\d\d) (?:\d{3})?
        (?:\s?(?P<half>[AP]M))? )?
    (?![0-9]) (?![a-f][0-9a-f])""",
    re.VERBOSE,
)
_TELEGRAM_DAY = re.compile(r"@(\d\d)-(\d\d)-(\d{4})")  # day first, which elsewhere would be a guess
_UNIX_TIME_NAME = re.compile(r"(?:FB_IMG_|mmexport|wx_camera_|IMG_)?(1\d{9})\d{3}(?:\D.*)?")


def capture_time(
    exif: Mapping[str, str],
    embedded: Sequence[Element] = (),
    sidecars: Sequence[Element] = (),
    takeout: Takeout | None = None,
    name: str = "",
) -> CaptureTime | None:
    """The most trusted of a file's plausible dates, with any detail that an agreeing date adds.

    `exif` holds tags by name, `embedded` and `sidecars` are parsed XMP packets, and `name` is the file's.
    """
    in_file = [*_in_exif(exif), *_in_xmp(embedded)]
    in_sidecars = [found for packet in sidecars for found in _in_xmp([packet])]
    believed = [found for found in in_file if _is_plausible(found)]
    others = [*_corrections(in_sidecars, in_file), _in_name(name, exif)]
    if (by_gps := _gps_time(exif)) and not _is_near(by_gps, believed):
        others.append(_from_utc(by_gps, DateSource.GPS, exif))
    if takeout and takeout.taken and not _is_near(takeout.taken, in_file):
        # Google reads the file's date in a zone of its own choosing, so only a larger gap is a correction.
        is_corrected = takeout.taken != takeout.uploaded and any(found.is_cameras for found in believed)
        others.append(
            _from_utc(takeout.taken, DateSource.CORRECTION if is_corrected else DateSource.TAKEOUT, exif)
        )
    elsewhere = [found for found in others if found and _is_plausible(found)]
    candidates = [max(believed, key=attrgetter("source")), *elsewhere] if believed else elsewhere
    best = max(map(_doubted, candidates), key=attrgetter("source"), default=None)
    if best is None:
        return None
    agreeing = [found for found in (*believed, *in_sidecars, *elsewhere) if found.agrees_with(best)]
    fullest = max([best, *filter(_is_plausible, agreeing)], key=_detail)
    return fullest._replace(source=best.source)


def _detail(found: CaptureTime) -> tuple[Precision, bool]:
    return found.precision, found.utc_offset is not None


def _corrections(in_sidecars: Sequence[CaptureTime], in_file: Sequence[CaptureTime]) -> list[CaptureTime]:
    """The sidecars' dates that do not merely repeat the file's. When it was digitised counts only alone.

    Where the file's EXIF and XMP differ, a sidecar that sides with the XMP corrects the EXIF.
    """
    originals = [found for found in in_sidecars if found.source == DateSource.ORIGINAL]
    said = [found for found in in_file if found.source == DateSource.ORIGINAL][:1] if originals else []
    new = [found for found in originals or in_sidecars if not any(map(found.agrees_with, said or in_file))]
    return [found._replace(source=DateSource.CORRECTION) for found in new]


def _is_near(moment: datetime, dates: Iterable[CaptureTime]) -> bool:
    """Whether this time in UTC could be one of these local times."""
    exact = (found.local for found in dates if found.precision == Precision.SECOND)
    return any(abs(local - moment.replace(tzinfo=None)) <= WIDEST_OFFSET for local in exact)


def parse_date(text: str, source: DateSource = DateSource.ORIGINAL) -> CaptureTime | None:
    """A date as EXIF or XMP writes it. It may stop after the year, month or day, or give zeros for them."""
    found = _WRITTEN.match(text.strip())
    if not found:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    try:
        if not (month and day):
            precision = Precision.MONTH if month else Precision.YEAR
            return CaptureTime(datetime(year, month or 1, 1), precision, source=source)
        precision = Precision.SECOND if found[4] else Precision.DAY
        local = datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
    return CaptureTime(local, precision, _parse_offset(found["offset"] or ""), source)


def _parse_offset(text: str) -> timedelta | None:
    with suppress(ValueError):
        offset = datetime.strptime(text.strip("\0 "), "%z").utcoffset()
        return offset if offset is not None and abs(offset) <= WIDEST_OFFSET else None
    return None


def _in_exif(exif: Mapping[str, str]) -> Iterable[CaptureTime]:
    fields = [("Original", DateSource.ORIGINAL), ("Digitized", DateSource.DIGITISED)]
    if "Make" in exif or "Model" in exif or "Software" not in exif:  # or else it is when an editor saved it
        fields.append(("", DateSource.MODIFIED))
    for field, source in fields:
        if found := parse_date(exif.get(f"DateTime{field}", ""), source):
            offset = _parse_offset(exif.get(f"OffsetTime{field}", ""))
            if offset is None and exif.get("DateTime") in (None, exif[f"DateTime{field}"]):  # not saved since
                offset = _parse_offset(exif.get("OffsetTime", ""))
            yield found if offset is None else found._replace(utc_offset=offset)


def _gps_time(exif: Mapping[str, str]) -> datetime | None:
    day = parse_date(exif.get("GPSDateStamp", ""))
    if day and day.precision >= Precision.DAY:
        with suppress(ValueError, ZeroDivisionError, OverflowError):
            hours, minutes, seconds = map(Fraction, exif.get("GPSTimeStamp", "").split())
            return day.local.replace(tzinfo=UTC) + timedelta(
                seconds=int(3600 * hours + 60 * minutes + seconds)
            )
    return None


def _in_xmp(packets: Sequence[Element]) -> Iterable[CaptureTime]:
    for field, source in _XMP_FIELDS.items():
        yield from filter(None, (parse_date(_uncorrected(packet, field), source) for packet in packets))


def _uncorrected(packet: Element, field: str) -> str:
    """The field as it was before we exported a correction. That is read as a mark, so it can be cleared."""
    written, record = xmp.text(packet, field), next(xmp.fields(packet, "PhotoTagger:Export"), None)
    if record is None or mark_digest(Mark("date", written)) not in xmp.texts(record, "PhotoTagger:Marks"):
        return written
    replaced = (each.partition("=") for each in xmp.texts(record, "PhotoTagger:ReplacedDates"))
    return next((text for name, _, text in replaced if name == field), "")


def is_correction(text: str) -> bool:
    """Whether this is a date in the form that a mark has."""
    found = parse_date(text)
    return found is not None and found.isoformat() == text


def _in_name(name: str, exif: Mapping[str, str]) -> CaptureTime | None:
    """The date in a name such as `IMG_20190704_153000.jpg` or `IMG-20190704-WA0001.jpg`."""
    source = DateSource.FILE_NAME
    if found := _UNIX_TIME_NAME.fullmatch(name):
        return _from_utc(datetime.fromtimestamp(int(found[1]), UTC), source, exif)
    found = _IN_NAME.search(_TELEGRAM_DAY.sub(r"@\3-\2-\1", name))
    if not found:
        return None
    year, _, month, day, hour, minute, second, half = found.groups()
    whole_day = parse_date(f"{year}-{month}-{day}", source)
    if not whole_day or whole_day.precision < Precision.DAY:
        return None
    if not hour:
        return whole_day
    hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour)
    moment = parse_date(f"{year}-{month}-{day}T{hours:02}:{minute}:{second}", source)
    if moment and name.startswith("PXL_"):  # Pixel phones name their photos in UTC
        return _from_utc(moment.local.replace(tzinfo=UTC), source, exif)
    return moment or whole_day


def _from_utc(moment: datetime, source: DateSource, exif: Mapping[str, str]) -> CaptureTime | None:
    """In the time zone that the file records, or else in this computer's."""
    offset = _parse_offset(exif.get("OffsetTimeOriginal") or exif.get("OffsetTime", ""))
    try:
        local = moment.astimezone(None if offset is None else timezone(offset))
    except OSError:  # Windows knows no local times before 1970
        local = moment
    except (OverflowError, ValueError):
        return None
    return CaptureTime(local.replace(tzinfo=None), Precision.SECOND, local.utcoffset(), source)


def _is_plausible(found: CaptureTime) -> bool:
    """False for a date in the future, before photography, or in the first hours of a reset clock."""
    local = found.local
    if not _FIRST_PHOTOGRAPH <= local <= datetime.now() + timedelta(days=2):
        return False
    if found.precision < Precision.SECOND:
        return True
    if local.date() in _UNIX_ZERO_DAYS:
        return False
    is_typed = found.source == DateSource.CORRECTION and not local.second  # and not copied from the camera
    return is_typed or not (local.year in _RESET_YEARS and _starts_a_year(local))


def _doubted(found: CaptureTime) -> CaptureTime:
    """Some cameras restart in the year that they were made. That may also be a party, so it is kept."""
    by_camera = found.source in (DateSource.ORIGINAL, DateSource.DIGITISED, DateSource.FILE_NAME)
    is_digital = found.precision == Precision.SECOND and found.local.year > _RESET_YEARS[-1]
    if by_camera and is_digital and _starts_a_year(found.local):
        return found._replace(source=DateSource.DOUBTFUL)
    return found


def _starts_a_year(local: datetime) -> bool:
    return (local.month, local.day) == (1, 1) and local.hour < _RESET_HOURS
