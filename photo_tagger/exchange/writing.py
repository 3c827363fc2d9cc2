"""Putting tags beside a photo or into it. Nothing else in the program rewrites a file in a photo folder."""

import os
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element

from photo_tagger.atomic import replacing
from photo_tagger.errors import UserError
from photo_tagger.exchange.merging import merge_tags, names_in
from photo_tagger.exchange.provenance import StoredPhoto, read_provenance
from photo_tagger.exchange.regions import turned_plan
from photo_tagger.exchange.tags import stored_photo
from photo_tagger.paths import is_placeholder
from photo_tagger.photos import xmp
from photo_tagger.photos.decoders import jpeg
from photo_tagger.photos.formats import HEIF, RAW, TIFF_STARTS, is_video, split_name
from photo_tagger.photos.metadata.sidecars import MOST_SIDECAR_BYTES, read_sidecar, sidecars_in
from photo_tagger.photos.orientation import inverse
from photo_tagger.photos.reading import Photo, read_bytes
from photo_tagger.records.exchange import ExportPlan, NameChanges

_PNG, _PNG_XMP = b"\x89PNG\r\n\x1a\n", b"iTXtXML:com.adobe.xmp\0"
_WEBP_HAS_XMP, _WEBP_HAS_ALPHA = 0x04, 0x10
_EMBEDDABLE_STARTS = (jpeg.START, _PNG, b"RIFF", *TIFF_STARTS)
_TIFF_XMP_TAG, _TIFF_BYTE = 700, 1
_NOT_FOR_A_SIDECAR = ("tiff:Orientation", "xmpNote:HasExtendedXMP")
_DATE_FIELD = re.compile(r"\{.*\}(.*Date.*|GPSTimeStamp|SourceImageCreateTime)")
_UNSAFE = "The tags cannot be embedded in it safely, so it was left as it is."


def write_tags(path: Path, photo: Photo, plan: ExportPlan, embed: bool = False) -> dict[Path, NameChanges]:
    """Carry out a plan for the file at `path`, which holds `photo`, and return the files that changed.

    The plan's boxes are upright. `embed` writes where Adobe's programs look: into the file if it is a JPEG,
    PNG, WebP, TIFF or DNG, and in `photo.xmp` for other RAW files and HEIC. Sidecars that the file has are
    always brought up to date. Raises UserError for a file that cannot be written, which is left as it was.
    """
    plan, stored = turned_plan(plan, inverse(photo.metadata.orientation)), stored_photo(path, photo)
    changes: dict[Path, NameChanges | None] = {}
    try:
        if embedded := embed and _can_embed(path):
            changes[path] = _write_embedded(path, photo, plan, stored)
        for sidecar in _sidecars_to_write(path, for_adobe=embed and not embedded, required=not embedded):
            changes[sidecar] = _write_sidecar(sidecar, path, photo, plan, stored)
    except OSError as error:
        raise UserError(f"The tags cannot be written: {error.strerror}.") from error
    return {file: names for file, names in changes.items() if names}


def holds_removed_name(path: Path, photo: Photo, plan: ExportPlan) -> bool:
    """Whether the file itself has a name that the user removed, and that embedding would take out."""
    packet = xmp.parse_xmp(photo.xmp[0]) if photo.xmp and plan.removed else None
    if packet is None:
        return False
    names = names_in(packet, stored_photo(path, photo), read_provenance(packet))
    with suppress(OSError):
        return not names.isdisjoint(plan.removed) and _can_embed(path)
    return False


def _can_embed(path: Path) -> bool:
    if is_video(path) or split_name(path.name)[1] in RAW - {"dng"}:
        return False
    with path.open("rb") as file:
        return file.read(len(_PNG)).startswith(_EMBEDDABLE_STARTS)


def _sidecars_to_write(path: Path, *, for_adobe: bool, required: bool) -> list[Path]:
    sidecars, extension = sidecars_in(path.parent), split_name(path.name)[1]
    wanted, adobe = [sidecars.own_xmp(path.name)], sidecars.adobe_xmp(path.name)
    if adobe and (adobe in sidecars.xmp(path.name) or (for_adobe and extension in RAW | HEIF)):
        wanted.append(adobe)
    if required and not any(wanted):
        wanted.append(path.with_name(f"{path.name}.xmp"))
    return list(dict.fromkeys(filter(None, wanted)))


def _write_sidecar(
    sidecar: Path, path: Path, photo: Photo, plan: ExportPlan, stored: StoredPhoto
) -> NameChanges | None:
    is_new = not sidecar.exists()
    packet = _new_sidecar(path, photo) if is_new else _existing_sidecar(sidecar)
    changes = merge_tags(packet.structure, plan, stored, "sidecar")
    if is_new and not changes and any(not tag.automatic for tag in plan.tags):
        changes = NameChanges(set(), set())  # the file itself holds them all, but a sidecar was asked for
    if changes:
        _replace(sidecar, packet.to_bytes(), readable_as=path)
    return changes


def _existing_sidecar(path: Path) -> xmp.Packet:
    if is_placeholder(path):
        raise UserError("Its sidecar is only in the cloud, so it was left as it is.")
    if not path.is_file() or path.stat().st_size > MOST_SIDECAR_BYTES:
        raise UserError("Its sidecar is too large or is not a file, so it was left as it is.")
    return xmp.Packet(path.read_bytes())


def _new_sidecar(path: Path, photo: Photo) -> xmp.Packet:
    """A copy of the file's own XMP, which some programs ignore once there is a sidecar.

    Any date in a sidecar overrides the file's, so the only dates are those of the file's other sidecar.
    """
    sidecars = sidecars_in(path.parent)
    packet = xmp.Packet(next((each for each in photo.xmp if xmp.parse_xmp(each) is not None), b""))
    for field in _NOT_FOR_A_SIDECAR:
        xmp.remove(packet.structure, field)
    for field, _ in list(_dates(packet.structure)):
        xmp.remove(packet.structure, field)
    for sidecar in sidecars.xmp(path.name)[:1]:
        if (hidden := xmp.parse_xmp(read_sidecar(sidecar))) is not None:
            for field, date in _dates(hidden):
                xmp.put(packet.structure, field, date)
    return packet


def _dates(packet: Element) -> Iterator[tuple[str, str]]:
    for holder in xmp.holders(packet):
        fields = [*holder.attrib.items(), *((child.tag, child.text or "") for child in holder)]
        yield from ((field, value) for field, value in fields if _DATE_FIELD.fullmatch(field))


def _write_embedded(path: Path, photo: Photo, plan: ExportPlan, stored: StoredPhoto) -> NameChanges | None:
    packet = xmp.Packet(photo.xmp[0] if photo.xmp else b"")
    if changes := merge_tags(packet.structure, plan, stored, "embedded"):
        data = path.read_bytes()
        rewritten = _embedded(data, packet.to_bytes(), stored.size)
        before, after = read_bytes(data, 1), read_bytes(rewritten, 1)
        if after.fingerprint != before.fingerprint or before.xmp != photo.xmp or not any(after.xmp):
            raise UserError(_UNSAFE)
        _replace(path, rewritten)
    return changes


def _embedded(data: bytes, packet: bytes, size: tuple[int, int]) -> bytes:
    """The packet is spliced in, as metadata libraries also rewrite a file's EXIF in their own way."""
    if data.startswith(jpeg.START):
        if len(packet) > jpeg.MOST_XMP_BYTES:
            raise UserError("Its XMP would be too long for a JPEG file; export sidecars instead.")
        return jpeg.with_xmp(data, packet)
    try:
        if data.startswith(TIFF_STARTS):
            return _tiff_with_xmp(data, packet)
        return _png_with_xmp(data, packet) if data.startswith(_PNG) else _webp_with_xmp(data, packet, size)
    except struct.error as error:
        raise UserError(_UNSAFE) from error


def _png_with_xmp(data: bytes, packet: bytes) -> bytes:
    """The packet goes right after the header chunk, as some readers stop at the pixels."""
    chunks, start, kind = [], len(_PNG), b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, start)
        if not data.startswith(_PNG_XMP, start + 4):
            chunks.append(data[start : start + length + 12])
        start += length + 12
    ours = _PNG_XMP + bytes(4) + packet  # not compressed, and in no language
    chunks.insert(1, struct.pack(">I", len(ours) - 4) + ours + struct.pack(">I", zlib.crc32(ours)))
    return b"".join([_PNG, *chunks, data[start:]])


def _webp_with_xmp(data: bytes, packet: bytes, size: tuple[int, int]) -> bytes:
    """Only the extended form, which starts with a VP8X chunk of flags, can hold metadata."""
    chunks, start, end = [], 12, 8 + int.from_bytes(data[4:8], "little")
    while start < end:
        kind, length = struct.unpack_from("<4sI", data, start)
        if kind != b"XMP ":
            chunks.append((kind, data[start + 8 : start + 8 + length]))
        start += 8 + length + length % 2
    kind, first = chunks[0]
    if kind == b"VP8X":
        chunks[0] = kind, bytes([first[0] | _WEBP_HAS_XMP]) + first[1:]
    else:
        alpha = first[4] & _WEBP_HAS_ALPHA if kind == b"VP8L" else 0  # the same bit in both headers
        canvas = b"".join((side - 1).to_bytes(3, "little") for side in size)
        chunks.insert(0, (b"VP8X", struct.pack("<I", _WEBP_HAS_XMP | alpha) + canvas))
    chunks.append((b"XMP ", packet))
    body = b"".join(
        kind + struct.pack("<I", len(each)) + each + bytes(len(each) % 2) for kind, each in chunks
    )
    return b"RIFF" + struct.pack("<I", 4 + len(body)) + b"WEBP" + body + data[start:]


def _tiff_with_xmp(data: bytes, packet: bytes) -> bytes:
    """Append the packet and erase the old one. Nothing moves, so offsets in maker notes stay right."""
    order = "<" if data.startswith(b"II") else ">"
    entry_format, rewritten = struct.Struct(f"{order}HHII"), bytearray(data)
    (directory,) = struct.unpack_from(f"{order}I", data, 4)
    (count,) = struct.unpack_from(f"{order}H", data, directory)
    end = directory + 2 + count * entry_format.size
    entries = list(entry_format.iter_unpack(data[directory + 2 : end]))
    if old := next((entry for entry in entries if entry[0] == _TIFF_XMP_TAG), None):
        entries.remove(old)
        *_, length, start = old
        if b"<" in data[start : start + length] and length > 4:  # four bytes or fewer lie in the entry
            rewritten[start : start + length] = bytes(length) if start + length < len(data) else b""
    else:  # the directory needs room for one more entry, so a longer one replaces it
        directory = len(data) + len(data) % 2
        rewritten = rewritten.ljust(directory + 2 + (count + 1) * entry_format.size + 4, b"\0")
        struct.pack_into(f"{order}I", rewritten, 4, directory)
    rewritten += bytes(len(rewritten) % 2)
    entries = sorted([*entries, (_TIFF_XMP_TAG, _TIFF_BYTE, len(packet), len(rewritten))])
    table = struct.pack(f"{order}H", len(entries)) + b"".join(entry_format.pack(*each) for each in entries)
    rewritten[directory : directory + len(table) + 4] = table + data[end : end + 4]
    return bytes(rewritten + packet)


def _replace(path: Path, data: bytes, readable_as: Path | None = None) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise UserError(f"{path.name} is read-only, so it was left as it is.")
    with replacing(path, readable_as=readable_as) as file:
        file.write(data)
