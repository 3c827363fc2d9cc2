"""Reading XMP as XML by namespace, however a program chose to serialise it.

A *structure* is an element whose fields may be attributes or children, its own or those of an
`rdf:Description` inside it. The `rdf:RDF` element is the outermost structure.
"""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "PhotoTagger": "urn:photo-tagger:xmp:1.0/",
}


def qualified(name: str) -> str:
    """`dc:subject` as ElementTree spells it."""
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def without_padding(data: bytes) -> bytes:
    """Cameras pad packets and even values with zeros, and editors leave old bytes after a packet's end."""
    if data.startswith((BOM_UTF16_BE, BOM_UTF16_LE)):
        return data
    return data.partition(b"<?xpacket end=")[0].replace(b"\0", b"").strip()


def parse_xml(data: bytes) -> Element | None:
    """The root element, or None if the data is not well-formed XML or declares entities."""
    try:
        return fromstring(without_padding(data))
    except (ParseError, ValueError, LookupError):
        return None


def parse_xmp(packet: bytes) -> Element | None:
    """The packet's outermost structure."""
    root = parse_xml(packet)
    return None if root is None else next(root.iter(qualified("rdf:RDF")), None)


def holders(structure: Element) -> list[Element]:
    """The elements on which a structure's fields may sit."""
    return [structure, *structure.findall(qualified("rdf:Description"))]


def fields(structure: Element, *path: str) -> Iterator[Element]:
    """The elements at a path of field names."""
    if not path:
        yield structure
        return
    for holder in holders(structure):
        for child in holder.findall(qualified(path[0])):
            yield from fields(child, *path[1:])


def text(structure: Element, *path: str) -> str:
    """The simple value at a path, or the empty string."""
    for parent in fields(structure, *path[:-1]):
        for holder in holders(parent):
            if (value := holder.get(qualified(path[-1]))) is not None:
                return value.strip()
        for child in fields(parent, path[-1]):
            return content(child)
    return ""


def content(element: Element) -> str:
    """An element's text; of several languages, the first."""
    return next((part.strip() for part in element.itertext() if part.strip()), "")


def items(structure: Element, *path: str) -> list[Element]:
    """The members of the bag or sequence at a path."""
    return [item for field in fields(structure, *path) for item in field.findall(f"*/{qualified('rdf:li')}")]
