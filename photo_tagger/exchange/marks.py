"""The marks and albums that a photo's file and sidecars give."""

from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element

from photo_tagger.exchange import keywords, regions
from photo_tagger.exchange.picasa import picasa_albums, picasa_marks, picasa_turn
from photo_tagger.exchange.provenance import Provenance
from photo_tagger.names import LONGEST_NAME, digest_of, tidy
from photo_tagger.photos import xmp
from photo_tagger.photos.formats import is_video
from photo_tagger.photos.metadata.captions import is_boilerplate, parse_rating, read_iptc_and_exif
from photo_tagger.photos.metadata.dates import is_correction
from photo_tagger.photos.metadata.sidecars import Sidecars, read_sidecar
from photo_tagger.photos.metadata.takeout import Takeout, parse_album
from photo_tagger.records.exchange import (
    IPTC_AND_EXIF,
    PICASA,
    TAKEOUT,
    FileMarks,
    SourceMarks,
    mark_digest,
    slot_of,
)
from photo_tagger.records.marks import MOST_STARS, Mark, Marks, each_mark

MOST_MARKS = 1000  # from one source, on one photo
CAPTION, TITLE, RATING = "dc:description", "dc:title", "xmp:Rating"
DATES = ("exif:DateTimeOriginal", "photoshop:DateCreated")
FAVOURITE = "xmpDM:good"  # Adobe's flag for a keeper
RATING_OF_FAVOURITE = "favourite's rating"  # in our record: the five stars only stand for a favourite


def file_marks(path: Path, sidecars: Sidecars, in_xmp: dict[str, SourceMarks], takeout: Takeout) -> FileMarks:
    """Add the other sources to those of XMP, which come first."""
    sources, albums, turn = dict(in_xmp), [], 1
    if not is_video(path):
        sources[IPTC_AND_EXIF] = by_slot(read_iptc_and_exif(path))
    if ini := sidecars.picasa_ini:
        if in_ini := by_slot(picasa_marks(path.name, ini)):  # if it has none, the photo may have moved here
            sources[PICASA] = in_ini
        albums, turn = picasa_albums(path.name, ini), picasa_turn(path.name, ini)
    if takeout.title or takeout.description or takeout.favourite:
        caption = "" if is_boilerplate(takeout.description) else takeout.description
        sources[TAKEOUT] = by_slot(Marks(takeout.favourite, caption=caption))
    folder_albums = [parse_album(read_sidecar(each)) for each in sidecars.takeout_albums]
    return FileMarks(sources, _album_names(albums), _album_names(folder_albums), turn)


def _album_names(titles: list[str]) -> list[str]:
    return [name for title in titles[:MOST_MARKS] if (name := tidy(title)[:LONGEST_NAME].strip())]


def packet_marks(packet: Element, record: Provenance, is_same_picture: bool) -> SourceMarks:
    """Without the keywords that repeat the packet's names, or what we wrote about another picture."""
    tags = [tag for source in regions.standard_tags(packet, 1) for tag in source]
    names = {digest_of(tag.name) for tag in tags} | {each.digest for each in record.exported}
    marks: SourceMarks = dict.fromkeys(record.marks.cleared if is_same_picture else ())
    for slot, mark in by_slot(written_marks(packet, record.marks.written)).items():
        assert mark
        if mark_digest(mark) in record.marks.written:
            is_wanted = is_same_picture
        else:
            is_wanted = mark.field not in ("caption", "title") or not is_boilerplate(str(mark.value))
        if is_wanted and not (mark.key and digest_of(mark.key) in names):
            marks[slot] = mark
    date = Mark("date", xmp.text(packet, DATES[0]))
    if is_same_picture and mark_digest(date) in record.marks.written and is_correction(str(date.value)):
        marks["date"] = date
    return marks


def written_marks(packet: Element, ours: frozenset[str]) -> Marks:
    """All that the packet's standard fields hold. `ours` is from our record."""
    stars = parse_rating(xmp.text(packet, RATING))
    return Marks(
        favourite=xmp.text(packet, FAVOURITE).lower() == "true",
        stars=0 if stars == MOST_STARS and RATING_OF_FAVOURITE in ours else stars,
        caption=xmp.default_text(packet, CAPTION),
        title=xmp.default_text(packet, TITLE) or xmp.text(packet, "photoshop:Headline"),
        keywords=tuple(keywords.read(packet)),
    )


def by_slot(marks: Marks) -> SourceMarks:
    return {slot_of(mark): mark for mark in islice(each_mark(marks), MOST_MARKS)}
