"""Changing an XMP packet while keeping everything in it that we do not understand."""

import re
from collections.abc import Callable
from io import BytesIO
from xml.etree.ElementTree import Element, SubElement, register_namespace, tostring

from defusedxml.ElementTree import iterparse

from photo_tagger.errors import UserError
from photo_tagger.photos import xmp
from photo_tagger.photos.xmp import qualified

_EMPTY = f'<rdf:RDF xmlns:rdf="{xmp.NAMESPACES["rdf"]}"/>'.encode()
_WRAPPER = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n{}\n<?xpacket end="w"?>'
_NOT_XML = re.compile("[\ufffe\uffff]")


class Packet:
    def __init__(self, data: bytes = b"") -> None:
        self._source = xmp.without_padding(data) or _EMPTY
        structure = xmp.parse_xmp(self._source)
        if structure is None:
            raise UserError("Its XMP is damaged, so it was left as it is.")
        self.structure = structure

    def to_bytes(self) -> bytes:
        """Other programs' namespaces keep their prefixes, as some readers go by those."""
        for _, (prefix, uri) in iterparse(BytesIO(self._source), ["start-ns"]):
            if prefix and not re.fullmatch(r"ns\d+", prefix):
                register_namespace(prefix, uri)
        for prefix, uri in xmp.NAMESPACES.items():
            register_namespace(prefix, uri)
        root = Element(qualified("x:xmpmeta"))
        root.append(self.structure)
        return _WRAPPER.format(_NOT_XML.sub("\ufffd", tostring(root, "unicode"))).encode()


def put(structure: Element, field: str, value: str | dict[str, str]) -> None:
    """Set a field to a simple value, or to a structure of them."""
    remove(structure, field)
    element = SubElement(_home(structure), qualified(field))
    if isinstance(value, str):
        element.text = value
    else:
        _fill(element, value)


def remove(structure: Element, field: str) -> None:
    for holder in xmp.holders(structure):
        holder.attrib.pop(qualified(field), None)
        for child in holder.findall(qualified(field)):
            holder.remove(child)


def add_item(structure: Element, path: tuple[str, ...], value: str | dict[str, str]) -> Element:
    """Add a member to the list at a path, which becomes a bag if it is not there yet."""
    for field in path[:-1]:
        if (inner := next(xmp.fields(structure, field), None)) is None:
            put(structure, field, {})
            inner = next(xmp.fields(structure, field))
        structure = inner
    members = next((bag for field in xmp.fields(structure, path[-1]) for bag in field), None)
    if members is None:
        lone = xmp.text(structure, path[-1])  # a single value, written without its bag
        put(structure, path[-1], "")
        members = SubElement(next(xmp.fields(structure, path[-1])), qualified("rdf:Bag"))
        if lone:
            SubElement(members, qualified("rdf:li")).text = lone
    item = SubElement(members, qualified("rdf:li"))
    if isinstance(value, str):
        item.text = value
    else:
        _fill(item, value)
    return item


def remove_items(structure: Element, path: tuple[str, ...], unwanted: Callable[[Element], bool]) -> None:
    for field in list(xmp.fields(structure, *path)):
        for members in field:
            members[:] = [item for item in members if not unwanted(item)]


def _fill(element: Element, fields: dict[str, str]) -> None:
    element.set(qualified("rdf:parseType"), "Resource")
    for field, value in fields.items():
        SubElement(element, qualified(field)).text = value


def _home(structure: Element) -> Element:
    """The element to which a field may be added. RDF lets a structure be attributes or children, not both."""
    if (description := structure.find(qualified("rdf:Description"))) is not None:
        return description
    if structure.tag == qualified("rdf:RDF"):
        return SubElement(structure, qualified("rdf:Description"), {qualified("rdf:about"): ""})
    if qualified("rdf:parseType") in structure.attrib:
        return structure
    description = Element(qualified("rdf:Description"), structure.attrib)
    description.extend(structure)
    structure.clear()
    structure.append(description)
    return description
