"""Merging our tags into XMP, in the forms that Lightroom, digiKam, Immich and Windows read.

A face becomes an MWG and a Microsoft region; a pet, an MWG region of type Pet. A person seen without a face
gets no rectangle, as a body called a face would mislead other recognisers. Every name is also a keyword.
"""

from collections.abc import Callable, Collection, Sequence
from xml.etree.ElementTree import Element

from photo_tagger.exchange import regions
from photo_tagger.exchange.packet import add_item, put, remove, remove_items
from photo_tagger.exchange.tag import Tag, digest
from photo_tagger.geometry import Box
from photo_tagger.photos import xmp
from photo_tagger.photos.orientation import inverse, turn_size

_KEYWORD_TREES = {"lr:hierarchicalSubject": "|", "digiKam:TagsList": "/"}
_GUESSED_KEYWORDS = "PhotoTagger:AutomaticKeywords"  # those that were not there before we guessed
_UNMOVED = 0.98  # intersection over union


def merge_tags(
    packet: Element, tags: Sequence[Tag], removed: Collection[str], orientation: int, size: tuple[int, int]
) -> None:
    """Write these tags, and take out our earlier guesses and the names with these digests.

    `size` is the upright picture's, and `orientation` stands the packet's frame upright.
    """
    old_guesses = regions.digests(packet, regions.AUTOMATIC)
    theirs = _names_in(packet) - old_guesses - set(removed)
    confirmed = {digest(tag.name) for tag in tags if not tag.automatic}
    tags = [
        tag.turned(inverse(orientation))
        for tag in tags
        if not (tag.automatic and digest(tag.name) in confirmed | theirs)
    ]
    ours = {digest(tag.name) for tag in tags} | old_guesses | set(removed)
    people = [tag for tag in tags if not tag.pet]

    _merge_mwg(packet, tags, ours, turn_size(*size, orientation))
    _merge_microsoft(packet, people, ours)
    _merge_names(packet, regions.PERSON_IN_IMAGE, [tag.name for tag in people], ours)
    for region in xmp.items(packet, regions.IPTC_REGIONS):
        _merge_names(region, regions.PERSON_IN_IMAGE, [], set(removed) - confirmed)
    _merge_keywords(packet, tags, set(removed) - confirmed)
    _merge_names(packet, regions.PETS, [tag.name for tag in tags if tag.pet], ours)
    _merge_bodies(packet, tags, ours)
    _set_list(packet, regions.AUTOMATIC, [tag.name for tag in tags if tag.automatic])
    _set_list(
        packet, regions.REMOVED, sorted({*regions.names(packet, regions.REMOVED), *removed} - confirmed)
    )


def _names_in(packet: Element) -> set[str]:
    tags = regions.mwg_tags(packet) + regions.microsoft_tags(packet) + regions.boxless_tags(packet)
    return {digest(tag.name) for tag in tags}


def _merge_mwg(packet: Element, tags: Sequence[Tag], ours: set[str], size: tuple[int, int]) -> None:
    def is_ours(region: Element) -> bool:
        return regions.is_face_or_pet(region) and digest(xmp.text(region, "mwg-rs:Name")) in ours

    wanted = [tag._replace(box=box) for tag in tags if (box := tag.box or (tag.body if tag.pet else None))]
    for tag, region in _entries(packet, regions.MWG_REGIONS, "mwg-rs:Name", wanted, is_ours):
        put(region, "mwg-rs:Type", "Pet" if tag.pet else "Face")
        if tag.box and _has_moved(regions.mwg_box(region, packet), tag.box):
            put(region, "mwg-rs:Area", _area(tag.box))
    for info in xmp.fields(packet, "mwg-rs:Regions"):
        if wanted and not xmp.text(info, "mwg-rs:AppliedToDimensions", "stDim:w"):
            dimensions = {"stDim:w": str(size[0]), "stDim:h": str(size[1]), "stDim:unit": "pixel"}
            put(info, "mwg-rs:AppliedToDimensions", dimensions)


def _merge_microsoft(packet: Element, people: Sequence[Tag], ours: set[str]) -> None:
    for tag, entry in _microsoft_entries(packet, regions.MICROSOFT_REGIONS, people, ours):
        _put_rectangle(entry, tag.box)


def _merge_bodies(packet: Element, tags: Sequence[Tag], ours: set[str]) -> None:
    for tag, entry in _microsoft_entries(packet, (regions.BODIES,), [tag for tag in tags if tag.body], ours):
        _put_rectangle(entry, tag.body)


def _microsoft_entries(
    packet: Element, path: tuple[str, ...], tags: Sequence[Tag], ours: set[str]
) -> list[tuple[Tag, Element]]:
    field = "MPReg:PersonDisplayName"
    return _entries(packet, path, field, tags, lambda entry: digest(xmp.text(entry, field)) in ours)


def _entries(
    packet: Element,
    path: tuple[str, ...],
    name_field: str,
    tags: Sequence[Tag],
    is_ours: Callable[[Element], bool],
) -> list[tuple[Tag, Element]]:
    """An entry for each tag: the one that has its name, with whatever else that holds, or a new one."""
    spare = list(filter(is_ours, xmp.items(packet, *path)))
    pairs = []
    for tag in tags:
        entry = next((each for each in spare if digest(xmp.text(each, name_field)) == digest(tag.name)), None)
        if entry is None:
            entry = add_item(packet, path, {name_field: tag.name})
        else:
            spare.remove(entry)
        if xmp.text(entry, name_field) != tag.name:
            put(entry, name_field, tag.name)
        pairs.append((tag, entry))
    remove_items(packet, path, spare.__contains__)
    return pairs


def _has_moved(old: Box | None, new: Box) -> bool:
    return old is None or old.iou(new) < _UNMOVED


def _area(box: Box) -> dict[str, str]:
    numbers = {"x": box.left + box.width / 2, "y": box.top + box.height / 2, "w": box.width, "h": box.height}
    return {f"stArea:{key}": f"{number:.6f}" for key, number in numbers.items()} | {
        "stArea:unit": "normalized"
    }


def _put_rectangle(entry: Element, box: Box | None) -> None:
    if box is None:
        remove(entry, "MPReg:Rectangle")
    elif _has_moved(regions.microsoft_box(entry), box):
        numbers = (box.left, box.top, box.width, box.height)
        put(entry, "MPReg:Rectangle", ", ".join(f"{number:.6f}" for number in numbers))


def _merge_names(structure: Element, field: str, names: Sequence[str], unwanted: set[str]) -> None:
    old = regions.names(structure, field)
    stale = unwanted - set(map(digest, names))
    kept = [name for name in old if digest(name) not in stale]
    present = set(map(digest, kept))
    if (new := kept + [name for name in dict.fromkeys(names) if digest(name) not in present]) != old:
        _set_list(structure, field, new)


def _merge_keywords(packet: Element, tags: Sequence[Tag], removed: set[str]) -> None:
    """Keyword trees are extended but never started: where there is one, readers ignore the plain keywords."""
    our_keywords = regions.digests(packet, _GUESSED_KEYWORDS) | removed
    users_keywords = regions.digests(packet, regions.KEYWORDS) - our_keywords
    stale = our_keywords - {digest(tag.name) for tag in tags}
    for field, separator in _KEYWORD_TREES.items():
        if xmp.items(packet, field):
            _merge_tree(packet, field, separator, tags, stale)
    _merge_names(packet, regions.KEYWORDS, [tag.name for tag in tags], stale)
    guessed = [tag.name for tag in tags if tag.automatic and digest(tag.name) not in users_keywords]
    _set_list(packet, _GUESSED_KEYWORDS, guessed)


def _merge_tree(packet: Element, field: str, separator: str, tags: Sequence[Tag], stale: set[str]) -> None:
    def leaf(item: Element) -> str:
        return digest(xmp.content(item).rpartition(separator)[2])

    remove_items(packet, (field,), lambda item: leaf(item) in stale)
    for tag in tags:
        if separator not in tag.name and digest(tag.name) not in map(leaf, xmp.items(packet, field)):
            add_item(packet, (field,), f"{'Pets' if tag.pet else 'People'}{separator}{tag.name}")


def _set_list(structure: Element, field: str, values: Sequence[str]) -> None:
    remove(structure, field)
    for value in dict.fromkeys(values):
        add_item(structure, (field,), value)
