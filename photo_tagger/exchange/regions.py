"""Reading names from XMP: MWG regions, Microsoft's regions and IPTC's PersonInImage.

Boxes are returned as written, in the frame of the stored pixels.
"""

from xml.etree.ElementTree import Element

from photo_tagger.exchange.tag import Tag, digest, usable
from photo_tagger.geometry import Box
from photo_tagger.photos import xmp

MWG_REGIONS = ("mwg-rs:Regions", "mwg-rs:RegionList")
MICROSOFT_REGIONS = ("MP:RegionInfo", "MPRI:Regions")
IPTC_REGIONS = "Iptc4xmpExt:ImageRegion"
KEYWORDS = "dc:subject"
PERSON_IN_IMAGE = "Iptc4xmpExt:PersonInImage"

# Our own fields, for what the standard ones cannot say.
AUTOMATIC = "PhotoTagger:Automatic"  # the names that are guesses
PETS = "PhotoTagger:Pets"
BODIES = "PhotoTagger:Bodies"  # where those without a face are, in entries like Microsoft's
REMOVED = "PhotoTagger:Removed"  # digests of names that the file itself or another sidecar may still hold


def names(structure: Element, field: str) -> list[str]:
    """The members of a bag of names. Some programs write a single name without the bag."""
    found = [xmp.content(item) for item in xmp.items(structure, field)] or [xmp.text(structure, field)]
    return [name for name in found if name]


def digests(packet: Element, field: str) -> set[str]:
    return {digest(name) for name in names(packet, field)}


def is_face_or_pet(region: Element) -> bool:
    return xmp.text(region, "mwg-rs:Type").lower() in ("face", "pet", "")


def mwg_tags(packet: Element, aspect: float = 1.0) -> list[Tag]:
    return [
        Tag(xmp.text(region, "mwg-rs:Name"), xmp.text(region, "mwg-rs:Type").lower() == "pet", box)
        for region in xmp.items(packet, *MWG_REGIONS)
        if is_face_or_pet(region)
        for box in [mwg_box(region, packet, aspect)]
    ]


def mwg_box(region: Element, packet: Element, aspect: float = 1.0) -> Box | None:
    """An area is a centre with a size or a diameter. `aspect` is the stored width over the height."""

    def area(field: str) -> str:
        return xmp.text(region, "mwg-rs:Area", f"stArea:{field}")

    def applied_to(field: str) -> float:
        in_pixels = area("unit").lower() == "pixel"
        path = ("mwg-rs:Regions", "mwg-rs:AppliedToDimensions", f"stDim:{field}")
        return _number(xmp.text(packet, *path)) if in_pixels else 1.0

    try:
        x, y = _number(area("x")) / applied_to("w"), _number(area("y")) / applied_to("h")
        if area("d") and not area("w"):
            diameter = _number(area("d"))  # a fraction of the shorter side
            width, height = diameter / max(aspect, 1), diameter * min(aspect, 1)
        else:
            width, height = _number(area("w")) / applied_to("w"), _number(area("h")) / applied_to("h")
    except (ValueError, ZeroDivisionError):
        return None
    return usable(Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2))


def microsoft_tags(packet: Element, path: tuple[str, ...] = MICROSOFT_REGIONS) -> list[Tag]:
    return [
        Tag(xmp.text(region, "MPReg:PersonDisplayName"), box=microsoft_box(region))
        for region in xmp.items(packet, *path)
    ]


def microsoft_box(region: Element) -> Box | None:
    try:
        left, top, width, height = map(float, xmp.text(region, "MPReg:Rectangle").split(","))
    except ValueError:
        return None
    return usable(Box(left, top, left + width, top + height))


def boxless_tags(packet: Element) -> list[Tag]:
    """PersonInImage, of the photo and of IPTC's regions, and our own pets, which it cannot hold."""
    structures = [packet, *xmp.items(packet, IPTC_REGIONS)]
    people = [Tag(name) for structure in structures for name in names(structure, PERSON_IN_IMAGE)]
    return people + [Tag(name, pet=True) for name in names(packet, PETS)]


def _number(text: str) -> float:
    """Some programs write their locale's decimal comma."""
    return float(text.replace(",", "."))
