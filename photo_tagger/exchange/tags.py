"""Every name that other programs have put on a photo, each once, with upright boxes."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element

from photo_tagger.exchange import regions
from photo_tagger.exchange.picasa import picasa_tags
from photo_tagger.exchange.tag import Tag, digest
from photo_tagger.names import LONGEST_NAME, key_of, tidy
from photo_tagger.photos import xmp
from photo_tagger.photos.formats import RAW, split_name
from photo_tagger.photos.orientation import inverse, parse_orientation, turn_box, turn_size
from photo_tagger.photos.reading import Photo
from photo_tagger.photos.sidecars import Sidecars, read_sidecar, sidecars_in
from photo_tagger.photos.takeout import parse_takeout

__all__ = ["Tag", "read_tags"]

MOST_TAGS = 1000  # from one source, on one photo
_SAME_PLACE = 0.5  # intersection over union
_PLACEHOLDERS = {"", "unknown", "unnamed", "ignored", "unconfirmed", "_unknown_"}


def read_tags(path: Path | str, photo: Photo) -> list[Tag]:
    """Sidecars come before the file itself; MWG before Microsoft, Picasa, and names with no box."""
    path = Path(path)
    sidecars = sidecars_in(path.parent)
    tags: list[Tag] = []
    removed: set[str] = set()  # by a packet of higher rank
    for packet, orientation in _packets(path, photo, sidecars):
        left_out = removed | regions.digests(packet, regions.AUTOMATIC)
        for source in _sources(packet, orientation, photo):
            tags = _merged(tags, source, left_out)
        tags = [_with_body(tag, packet, orientation) for tag in tags]
        removed.update(regions.names(packet, regions.REMOVED))
    tags = _merged(tags, _from_picasa(path.name, photo, sidecars), removed)
    takeout = parse_takeout(read_sidecar(sidecars.takeout(path.name)))
    return _merged(tags, map(Tag, takeout.people), removed)


def _packets(path: Path, photo: Photo, sidecars: Sidecars) -> Iterable[tuple[Element, int]]:
    """Each XMP packet, with the orientation of the frame that its boxes are in."""
    for sidecar in sidecars.xmp(path.name):
        if (packet := xmp.parse_xmp(read_sidecar(sidecar))) is not None:
            shared = sidecar != sidecars.own_xmp(path.name)  # its RAW file may be stored another way up
            stated = parse_orientation(xmp.text(packet, "tiff:Orientation")) if shared else None
            yield packet, stated or photo.orientation
    for embedded in photo.xmp:
        if (packet := xmp.parse_xmp(embedded)) is not None:
            yield packet, photo.orientation


def _sources(packet: Element, orientation: int, photo: Photo) -> Iterable[list[Tag]]:
    width, height = turn_size(photo.width, photo.height, orientation)
    yield [_upright(tag, orientation) for tag in regions.mwg_tags(packet, width / height)]
    yield [_upright(tag, orientation) for tag in regions.microsoft_tags(packet)]
    yield regions.boxless_tags(packet)


def _from_picasa(name: str, photo: Photo, sidecars: Sidecars) -> list[Tag]:
    """Picasa's boxes are in the stored frame, except on RAW files."""
    if not sidecars.picasa_ini:
        return []
    return [
        _upright(tag, 1 if split_name(file)[1] in RAW else photo.orientation)
        for file in filter(None, (name, sidecars.raw_twin(name)))
        for tag in picasa_tags(file, sidecars.picasa_ini, sidecars.picasa_contacts)
    ]


def _upright(tag: Tag, orientation: int) -> Tag:
    """The other frames: already upright, turned the wrong way, or left behind when the pixels were turned."""
    if tag.box is None:
        return tag
    others = dict.fromkeys(other for other in (1, inverse(orientation), 6, 8, 3) if other != orientation)
    frames = tuple(turn_box(tag.box, other) for other in others)
    return tag._replace(box=turn_box(tag.box, orientation), other_frames=frames)


def _with_body(tag: Tag, packet: Element, orientation: int) -> Tag:
    for entry in regions.microsoft_tags(packet, (regions.BODIES,)):
        if entry.box and not tag.body and key_of(entry.name) == key_of(tag.name):
            body = turn_box(entry.box, orientation)
            if not tag.box or (tag.pet and tag.box.iou(body) > _SAME_PLACE):
                return Tag(tag.name, tag.pet, body=body)
    return tag


def _merged(known: list[Tag], source: Iterable[Tag], left_out: set[str]) -> list[Tag]:
    """Add what a source of lower rank has to add. One source may put a name on two faces (a mirror)."""
    tags = list(known)
    placed = {key_of(tag.name) for tag in known if tag.box or tag.body}
    for tag in islice(source, MOST_TAGS):
        tag = tag._replace(name=tidy(tag.name)[:LONGEST_NAME].strip())
        key = key_of(tag.name)
        if key in _PLACEHOLDERS or key in placed or digest(tag.name) in left_out:
            continue
        if _is_taken(tag, known):
            left_out.add(digest(tag.name))  # the face was renamed, and this source was not told
            continue
        namesakes = [other for other in tags if key_of(other.name) == key]
        if not namesakes:
            tags.append(tag)
        elif (first := namesakes[0]).box is None:
            tags[tags.index(first)] = tag._replace(name=first.name, pet=first.pet or tag.pet)
        elif tag.box and not _is_taken(tag, namesakes):
            tags.append(tag)
    return tags


def _is_taken(tag: Tag, others: list[Tag]) -> bool:
    return any(tag.box and other.box and other.box.iou(tag.box) > _SAME_PLACE for other in others)
