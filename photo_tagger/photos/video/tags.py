"""When, where and with what a video was recorded, as the EXIF tags that a photo would have."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone

from photo_tagger.photos.metadata.dates import WIDEST_OFFSET, capture_time, parse_date
from photo_tagger.photos.video import avchd
from photo_tagger.records.photos import CaptureTime, Precision

_APPLE, _ANDROID = "com.apple.quicktime.", "com.android."
_ISO_6709 = re.compile(r"([-+]\d\d?(?:\.\d+)?)([-+]\d{1,3}(?:\.\d+)?)(?![\d.])", re.ASCII)
_ZONE_STEP = timedelta(minutes=15)
_CLOCKS_AGREE = timedelta(minutes=2)


def as_exif(tags: Mapping[str, str], name: str, duration: float, first_packet: bytes = b"") -> dict[str, str]:
    """`tags` are the container's, and `name` is the file's."""

    def first(*names: str) -> str:
        return next((tags[name] for name in names if tags.get(name)), "")

    gopro = "GoPro" * ("GoPro" in tags.get("handler_name", ""))  # which it says nowhere else
    exif = {
        "Make": first(f"{_APPLE}make", f"{_ANDROID}manufacturer", "make") or gopro,
        "Model": first(f"{_APPLE}model", f"{_ANDROID}model", "model"),
    }
    if place := _ISO_6709.match(first(f"{_APPLE}location.iso6709", "location")):
        exif |= {"GPSLatitude": place[1], "GPSLongitude": place[2]}
    apples, date = first(f"{_APPLE}creationdate"), first("date")  # early iPhones write the second
    stated = _first_exact(_with_zone(apples), _with_zone(date), avchd.clock(first_packet))
    created = _first_exact(parse_date(apples)) or parse_date(first("creation_time"))
    if stated or (created and created.utc_offset is None):  # as in AVI, which has the camera's clock
        return exif | _local_time(stated or created)
    if not created:
        return exif
    utc = created.local - (created.utc_offset or timedelta())
    return exif | _from_utc(utc, tags.get("com.samsung.android.utc_offset", ""), name, duration)


def _first_exact(*times: CaptureTime | None) -> CaptureTime | None:
    return next((each for each in times if each and each.precision == Precision.SECOND), None)


def _with_zone(text: str) -> CaptureTime | None:
    """A `Z` tells the time, but not the zone."""
    found = parse_date(text)
    return found if found and found.utc_offset is not None and "Z" not in text else None


def _from_utc(utc: datetime, stated_offset: str, name: str, duration: float) -> dict[str, str]:
    """A local time in the file's name gives the zone. Phones write UTC when they start, or when they stop."""
    if not capture_time({"DateTimeOriginal": utc.isoformat()}):
        return {}  # a clock that was never set, which in another zone would not be known for one
    named = capture_time({}, name=name)
    if named and abs(named.local - utc) > WIDEST_OFFSET + timedelta(days=1):
        return {}  # the file was made from another, later
    if named and named.precision == Precision.SECOND and named.utc_offset is None:
        for start in (utc, utc - timedelta(seconds=duration)):
            offset = round((named.local - start) / _ZONE_STEP) * _ZONE_STEP
            if abs(named.local - start - offset) <= _CLOCKS_AGREE and abs(offset) <= WIDEST_OFFSET:
                # With no difference, the camera may as well have written its own clock.
                return _local_time(named._replace(utc_offset=offset or None))
        return {}
    if (zoned := parse_date(f"{utc.isoformat()}{stated_offset}")) and zoned.utc_offset is not None:
        return _local_time(zoned._replace(local=utc + zoned.utc_offset))
    return {"GPSDateStamp": f"{utc:%Y:%m:%d}", "GPSTimeStamp": f"{utc:%H %M %S}"}  # EXIF's only time in UTC


def _local_time(taken: CaptureTime | None) -> dict[str, str]:
    if taken is None:
        return {}
    zone = None if taken.utc_offset is None else timezone(taken.utc_offset)
    return {"DateTimeOriginal": taken.local.replace(tzinfo=zone).isoformat()}
