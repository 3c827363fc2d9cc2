import csv
import io
import json
import os
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from photo_tagger.errors import UserError
from photo_tagger.exchange.listing import write_csv
from photo_tagger.exchange.tag import Tag, digest
from photo_tagger.exchange.tags import read_tags
from photo_tagger.exchange.writing import write_tags
from photo_tagger.geometry import Box
from photo_tagger.names import tidy
from photo_tagger.photos.orientation import ORIENTATIONS
from photo_tagger.photos.reading import read_photo
from tests import pictures
from tests.pictures import RED, bag, contents, microsoft, mwg, needs_exiftool, packet, region, save

BODY = Box(0.5, 0.125, 0.75, 1.0)
EVERY_KIND = [
    Tag("Ann", box=RED),
    Tag("Bob", body=BODY),
    Tag("Cy"),
    Tag("Rex", True, body=BODY),
    Tag("Tom", True),
]


def write(path, tags, removed=(), embed=False):
    return write_tags(path, read_photo(path, 96), tags, set(map(digest, removed)), embed)


def read(path):
    return sorted(tag._replace(other_frames=()) for tag in read_tags(path, read_photo(path, 96)))


@pytest.mark.parametrize("embed", [False, True])
@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif", "avif"])
def test_tags_come_back_and_the_picture_is_untouched(tmp_path, extension, embed):
    path = save(tmp_path / f"a.{extension}", 6)
    original, fingerprint = path.read_bytes(), read_photo(path, 96).fingerprint
    embedded = embed and extension != "avif"
    assert write(path, EVERY_KIND, embed=embed) == [path if embedded else tmp_path / f"{path.name}.xmp"]
    assert read(path) == EVERY_KIND
    assert read_photo(path, 96).fingerprint == fingerprint
    assert (path.read_bytes() == original) != embedded
    assert write(path, EVERY_KIND, embed=embed) == []


@needs_exiftool
def test_exiftool_reads_our_boxes_in_all_eight_orientations(tmp_path):
    cases = [(orientation, embed) for orientation in ORIENTATIONS for embed in (False, True)]
    written = [write(save(tmp_path / f"{o}{embed}.jpg", o), EVERY_KIND, embed=embed)[0] for o, embed in cases]
    command = ["exiftool", "-json", "-struct", "-XMP:all", "-validate", "-warning", *written]
    reports = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    for (orientation, _), report in zip(cases, reports, strict=True):
        stored = pictures.stored(pictures.picture(), orientation)
        red = pictures.red_patch(stored)
        ann, rex = report["RegionInfo"]["RegionList"]
        centre = {"X": red.left + red.width / 2, "Y": red.top + red.height / 2}
        assert ann == {
            "Name": "Ann",
            "Type": "Face",
            "Area": centre | {"W": red.width, "H": red.height, "Unit": "normalized"},
        }
        assert (rex["Name"], rex["Type"]) == ("Rex", "Pet")
        size = report["RegionInfo"]["AppliedToDimensions"]
        assert (size["W"], size["H"]) == stored.size
        with_face, *faceless = report["RegionInfoMP"]["Regions"]
        assert [*map(float, with_face["Rectangle"].split(","))] == [red.left, red.top, red.width, red.height]
        assert faceless == [{"PersonDisplayName": "Bob"}, {"PersonDisplayName": "Cy"}]
        assert report["PersonInImage"] == ["Ann", "Bob", "Cy"]
        assert report["Subject"] == ["Ann", "Bob", "Cy", "Rex", "Tom"]
        assert "XMP" not in report.get("Warning", "")


@pytest.mark.parametrize("where", ["a.jpg.xmp", "a.xmp", "embedded"])
def test_what_other_programs_wrote_is_kept(tmp_path, where):
    theirs = packet(
        '<crs:Exposure xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/">+0.5</crs:Exposure>',
        mwg(region("Ann", BODY), region("Dee", Box(0, 0, 0.125, 0.125)), region("Ann", kind="Focus")),
        microsoft("Ann", BODY, 'MPReg:PersonEmailDigest="2FD4"'),
        bag("dc:subject", "beach"),
        bag("digiKam:TagsList", "Places/beach"),
    )
    path = save(tmp_path / "a.jpg", xmp=theirs if where == "embedded" else b"")
    if where != "embedded":
        (tmp_path / where).write_bytes(theirs)
    (written,) = write(path, [Tag("Ann", box=RED)], embed=where == "embedded")
    assert written == (path if where == "embedded" else tmp_path / where)
    for kept in (b"<crs:Exposure>+0.5", b"Focus", b"2FD4", b">beach<", b"Places/beach", b"People/Ann"):
        assert kept in written.read_bytes()
    assert [(tag.name, tag.box) for tag in read(path)] == [("Ann", RED), ("Dee", (0, 0, 0.125, 0.125))]


@pytest.mark.parametrize("embed", [False, True])
def test_a_removed_name_leaves_the_file_and_is_not_read_from_the_others(tmp_path, embed):
    xmp = packet(mwg(region("Bob")), microsoft("Bob"), bag("lr:hierarchicalSubject", "Family|Bob"))
    path = save(tmp_path / "a.jpg", xmp=xmp)
    (tmp_path / "a.jpg.json").write_text('{"people": [{"name": "Bob"}]}')
    (written,) = write(path, [], ["Bob"], embed)
    assert b"Bob" not in written.read_bytes()
    assert read(path) == []
    write(path, [Tag("Bob")], embed=embed)
    assert [tag.name for tag in read(path)] == ["Bob"]


def test_our_guesses_never_come_back_as_confirmed_and_can_be_withdrawn(tmp_path):
    path = save(tmp_path / "a.jpg", xmp=packet(bag("dc:subject", "Bob")))
    (sidecar,) = write(path, [tag._replace(automatic=True) for tag in EVERY_KIND])
    assert b"Rex" in sidecar.read_bytes()
    assert read(path) == []
    write(path, EVERY_KIND[:1])
    assert read(path) == EVERY_KIND[:1]
    assert b"Rex" not in sidecar.read_bytes()
    assert sidecar.read_bytes().count(b"Bob") == 1  # the user's own keyword


@pytest.mark.parametrize("xmp_comes_last", [False, True])
def test_embedding_keeps_every_other_byte_of_a_jpeg_and_its_second_picture(tmp_path, xmp_comes_last):
    theirs = b"http://ns.adobe.com/xap/1.0/\0" + packet(bag("dc:subject", "beach"))
    comment = theirs if xmp_comes_last else b"A comment"
    path = save(tmp_path / "a.mpo", save_all=True, append_images=[pictures.picture(1)], comment=comment)
    header = (len(theirs) + 2).to_bytes(2)
    path.write_bytes(before := path.read_bytes().replace(b"\xff\xfe" + header, b"\xff\xe1" + header, 1))
    write(path, EVERY_KIND, embed=True)
    assert read(path) == EVERY_KIND
    (ours,) = read_photo(path, 96).xmp
    assert (b"beach" in ours) == xmp_comes_last
    head, _, tail = path.read_bytes().partition(ours)
    assert xmp_comes_last or head[:-33] + tail == before
    with Image.open(path) as image:
        image.seek(1)
        assert pictures.red_patch(image).iou(RED) > 0.7


def test_a_raw_file_is_never_written_to(tmp_path):
    raw = pictures.save_dng(tmp_path / "a.dng")
    assert write(raw, EVERY_KIND, embed=True) == [tmp_path / "a.xmp"]
    assert write(save(tmp_path / "a.jpg"), EVERY_KIND) == [tmp_path / "a.jpg.xmp"]


def test_a_damaged_sidecar_is_left_as_it_is(tmp_path):
    path = save(tmp_path / "a.jpg")
    (tmp_path / "a.jpg.xmp").write_text("<x:xmpmeta half an edit")
    before = contents(tmp_path)
    with pytest.raises(UserError, match="damaged"):
        write(path, EVERY_KIND)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("embed", [False, True])
def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch, embed):
    def full(_):
        raise OSError(28, "No space left on device")

    path = save(tmp_path / "a.jpg")
    write(path, EVERY_KIND[:1], embed=embed)
    before = contents(tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        write(path, EVERY_KIND, embed=embed)
    assert contents(tmp_path) == before


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text(st.characters(categories="LPSZ") | st.sampled_from("</>&\"'|.\\"), min_size=1)
    .map(tidy)
    .filter(len)
)
def test_any_name_stays_text(tmp_path, name):
    path = save(tmp_path / "a.jpg")
    (sidecar,) = write(path, [Tag(name, box=RED)])
    assert read(path) == [Tag(name, box=RED)]
    assert set(tmp_path.iterdir()) == {path, sidecar}
    sidecar.unlink()


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "＝1"])
def test_a_csv_cell_is_never_a_formula(name):
    appearance = {"name": name, "face": None, "body": [0, 0, 1, 1]}
    write_csv([{"path": 'a,"b"\udce9', "appearances": [appearance], "finds": []}], stream := io.StringIO())
    (row,) = csv.DictReader(io.StringIO(stream.getvalue()))
    assert (row["path"], row["name"], row["body_right"]) == ('a,"b"\\udce9', f"'{name}", "1")
