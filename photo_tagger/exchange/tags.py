"""Every name that other programs have put on a photo, each once, with upright boxes."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element

from photo_tagger.exchange import regions
from photo_tagger.exchange.picasa import picasa_tags
from photo_tagger.exchange.tag import Tag, clean_name, name_key
from photo_tagger.photos import xmp
from photo_tagger.photos.formats import RAW, split_name
from photo_tagger.photos.orientation import inverse, parse_orientation, turn_box, turn_size
from photo_tagger.photos.reading import Photo
from photo_tagger.photos.sidecars import Sidecars, read_sidecar, sidecars_in
from photo_tagger.photos.takeout import parse_takeout

__all__ = ["Tag", "read_tags"]

_SAME_PLACE = 0.5  # intersection over union
_PLACEHOLDERS = {"", "unknown", "unnamed", "ignored", "unconfirmed", "_unknown_"}


def read_tags(path: Path | str, photo: Photo) -> list[Tag]:
    """Sidecars come before the file itself; MWG before Microsoft, Picasa, and names with no box."""
    path = Path(path)
    sidecars = sidecars_in(path.parent)
    tags: list[Tag] = []
    overruled: set[str] = set()  # names that a packet of higher rank marks as removed or as our own guess
    for packet, orientation in _packets(path, photo, sidecars):
        guesses = regions.name_keys(packet, regions.AUTOMATIC)
        for source in _sources(packet, orientation, photo):
            tags = _merged(tags, source, overruled | guesses)
        overruled |= regions.name_keys(packet, regions.REMOVED)
    tags = _merged(tags, _from_picasa(path.name, photo, sidecars), overruled)
    takeout = parse_takeout(read_sidecar(sidecars.takeout(path.name)))
    return _merged(tags, map(Tag, takeout.people), overruled)


def _packets(path: Path, photo: Photo, sidecars: Sidecars) -> Iterable[tuple[Element, int]]:
    """Each XMP packet, with the orientation of the frame that its boxes are in."""
    for sidecar in sidecars.xmp(path.name):
        if (packet := xmp.parse_xmp(read_sidecar(sidecar))) is not None:
            yield packet, parse_orientation(xmp.text(packet, "tiff:Orientation")) or photo.orientation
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


def _merged(known: list[Tag], source: Iterable[Tag], overruled: set[str]) -> list[Tag]:
    """Add what a source of lower rank has to add. One source may put a name on two faces (a mirror)."""
    tags = list(known)
    placed = {name_key(tag.name) for tag in known if tag.box}
    for tag in source:
        key = name_key(tag.name)
        if key in _PLACEHOLDERS or key in overruled:
            continue
        tag = tag._replace(name=clean_name(tag.name))
        namesakes = [index for index, other in enumerate(tags) if name_key(other.name) == key]
        if tag.box and any(other.box and other.box.iou(tag.box) > _SAME_PLACE for other in known):
            continue  # the face was renamed, and this source was not told
        if not namesakes:
            tags.append(tag)
        elif (first := tags[namesakes[0]]).box is None:
            tags[namesakes[0]] = tag._replace(name=first.name, pet=first.pet or tag.pet)
        elif tag.box and key not in placed:
            boxes = filter(None, (tags[index].box for index in namesakes))
            if all(box.iou(tag.box) <= _SAME_PLACE for box in boxes):
                tags.append(tag)
    return tags
