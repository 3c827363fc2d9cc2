"""Putting tags beside a photo or into it. Nothing else in the program writes in a photo folder."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from photo_tagger.atomic import replacing
from photo_tagger.errors import UserError
from photo_tagger.exchange import regions
from photo_tagger.exchange.merging import merge_tags
from photo_tagger.exchange.packet import Packet, remove
from photo_tagger.exchange.tag import Tag
from photo_tagger.photos import jpeg, xmp
from photo_tagger.photos.formats import RAW, split_name
from photo_tagger.photos.reading import Photo, read_bytes
from photo_tagger.photos.sidecars import MOST_SIDECAR_BYTES, sidecars_in

_EMBEDDABLE_STARTS = (jpeg.START, b"\x89PNG", b"RIFF", b"II*\0", b"MM\0*")
_NOT_FOR_A_SIDECAR = ("tiff:Orientation", "xmpNote:HasExtendedXMP")


def write_tags(
    path: Path, photo: Photo, tags: Sequence[Tag], removed: Collection[str] = (), embed: bool = False
) -> list[Path]:
    """Merge the tags in, take out the names with the `removed` digests, and return the files that changed.

    RAW, HEIC, AVIF, GIF and BMP files are never written to: they get a sidecar even with `embed`.
    """
    sidecar = sidecars_in(path.parent).own_xmp(path.name)
    is_raw = split_name(path.name)[1] in RAW
    changed = []
    try:
        if embed and not is_raw and (data := path.read_bytes()).startswith(_EMBEDDABLE_STARTS):
            changed += _write_embedded(path, data, photo, tags, removed)
        elif not sidecar:  # embedding is for Adobe's programs, which look for `photo.xmp` beside a RAW file
            sidecar = path.with_suffix(".xmp") if embed and is_raw else path.with_name(f"{path.name}.xmp")
        if sidecar:
            changed += _write_sidecar(sidecar, photo, tags, removed)
    except OSError as error:
        raise UserError(f"The tags cannot be written: {error.strerror}.") from error
    return changed


def _write_sidecar(path: Path, photo: Photo, tags: Sequence[Tag], removed: Collection[str]) -> list[Path]:
    if path.exists() and (not path.is_file() or path.stat().st_size > MOST_SIDECAR_BYTES):
        raise UserError("Its sidecar is too large or is not a file, so it was left as it is.")
    packet = Packet(path.read_bytes()) if path.exists() else _first_sidecar(photo)
    if not _merge(packet, photo, tags, removed) and (path.exists() or not tags):
        return []
    _replace(path, packet.to_bytes())
    return [path]


def _first_sidecar(photo: Photo) -> Packet:
    """A copy of the file's own XMP, which some programs ignore once there is a sidecar."""
    packet = Packet(next((each for each in photo.xmp if xmp.parse_xmp(each) is not None), b""))
    for field in _NOT_FOR_A_SIDECAR:
        remove(packet.structure, field)
    return packet


def _write_embedded(
    path: Path, data: bytes, photo: Photo, tags: Sequence[Tag], removed: Collection[str]
) -> list[Path]:
    packet = Packet(photo.xmp[0] if photo.xmp else b"")
    if not _merge(packet, photo, tags, removed):
        return []
    rewritten = _embedded(data, packet.to_bytes())
    before, after = read_bytes(data, 1), read_bytes(rewritten, 1)
    if after.fingerprint != before.fingerprint or before.xmp != photo.xmp or not after.xmp:
        raise UserError("The tags cannot be embedded in it safely, so it was left as it is.")
    _replace(path, rewritten)
    return [path]


def _merge(packet: Packet, photo: Photo, tags: Sequence[Tag], removed: Collection[str]) -> bool:
    """Merge, and say whether that made a difference."""
    before = _facts(packet)
    merge_tags(packet.structure, tags, removed, photo.orientation, (photo.width, photo.height))
    return _facts(packet) != before


def _facts(packet: Packet) -> tuple[object, ...]:
    structure = packet.structure
    lists = (regions.AUTOMATIC, regions.REMOVED, regions.KEYWORDS)
    return (
        regions.mwg_tags(structure),
        regions.microsoft_tags(structure),
        regions.microsoft_tags(structure, (regions.BODIES,)),
        regions.boxless_tags(structure),
        [regions.names(structure, field) for field in lists],
    )


def _embedded(data: bytes, packet: bytes) -> bytes:
    """Exiv2 would also rewrite a JPEG's IPTC and EXIF in its own way, so that format is spliced here."""
    if data.startswith(jpeg.START):
        if len(packet) > jpeg.MOST_XMP_BYTES:
            raise UserError("Its XMP would be too long for a JPEG file; export sidecars instead.")
        return jpeg.with_xmp(data, packet)
    import exiv2

    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    try:
        file = exiv2.ImageFactory.open(data)
        file.readMetadata()
        file.setXmpPacket(packet.decode())
        file.writeXmpFromPacket(True)
        file.writeMetadata()
        return bytes(file.data())
    except exiv2.Exiv2Error as error:
        raise UserError("The tags cannot be embedded in it, so it was left as it is.") from error


def _replace(path: Path, data: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise UserError(f"{path.name} is read-only, so it was left as it is.")
    with replacing(path, private=False) as file:
        file.write(data)
