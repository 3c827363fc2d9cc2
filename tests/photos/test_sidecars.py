import json
import os
import sys
from pathlib import Path
from unicodedata import normalize
from unittest.mock import Mock

import pytest

from photo_tagger.exchange.faults import sidecar_faults
from photo_tagger.exchange.picasa import picasa_tags
from photo_tagger.photos.metadata import sidecars
from photo_tagger.photos.metadata.sidecars import Sidecars, sidecars_in
from photo_tagger.photos.metadata.takeout import TakeoutNames
from tests.pictures import packet

LONG = "a very long name that the user gave to this photo of theirs"


@pytest.mark.parametrize(
    ("pictures", "sidecar", "owner"),
    [
        (["a.JPG"], "A.jpg.XMP", "a.JPG"),
        (["a.jpg", "A.jpg"], "A.jpg.xmp", "A.jpg"),
        (["a.jpg", "a.JPG"], "a.JPG.xmp", "a.JPG"),
        (["a.jpg", "A.jpg"], "a.xmp", "a.jpg"),
        (["Ab.jpg", "aB.jpg"], "ab.jpg.xmp", None),
        (["a.jpg", "a.CR2"], "a.xmp", "a.CR2"),
        (["a.jpg", "a.CR2"], "a.CR2.xmp", "a.CR2"),
        (["a.dng", "a.nef"], "a.xmp", "a.nef"),
        (["a.jpg", "a.heic"], "a.xmp", "a.heic"),
        (["a.jpg", "a.png"], "a.xmp", None),
        (["a.jpg", "a.mov"], "a.xmp", "a.jpg"),
        (["a.mp4", "a.mov"], "a.xmp", None),
        (["a.mov", "A.mov"], "A.mov.xmp", "A.mov"),
        ([normalize("NFD", "été.jpg")], "été.jpg.xmp", normalize("NFD", "été.jpg")),
    ],
)
def test_a_sidecar_belongs_to_one_file(pictures, sidecar, owner):
    beside = Sidecars(Path(), [*pictures, sidecar])
    assert [name for name in pictures if beside.own_xmp(name)] == ([owner] if owner else [])


def test_a_sidecar_that_could_be_either_files_is_reported_unless_it_says_whose_it_is(tmp_path):
    for name in ("a.jpg", "a.png"):
        (tmp_path / name).touch()
    (sidecar := tmp_path / "a.xmp").write_bytes(packet())
    assert "another photo" in sidecar_faults(tmp_path / "a.png")[str(sidecar)]
    sidecar.write_bytes(packet("<photoshop:SidecarForExtension>PNG</photoshop:SidecarForExtension>"))
    assert sidecar_faults(tmp_path / "a.png") == {str(sidecar): None}
    assert sidecars_in(tmp_path).xmp("a.jpg") == []


def test_a_stills_sidecar_is_no_problem_for_the_video_of_its_name(tmp_path):
    for name in ("a.jpg", "a.mov"):
        (tmp_path / name).touch()
    (tmp_path / "a.xmp").write_bytes(packet())
    assert sidecar_faults(tmp_path / "a.mov") == {}


def test_a_raw_files_sidecar_does_not_pass_to_a_jpeg_of_its_name(tmp_path):
    (sidecar := tmp_path / "a.xmp").write_bytes(
        packet("<photoshop:SidecarForExtension>CR2</photoshop:SidecarForExtension>")
    )
    assert Sidecars(tmp_path, ["a.jpg", "a.xmp"]).xmp("a.jpg") == []
    assert Sidecars(tmp_path, ["a.dng", "a.xmp"]).xmp("a.dng") == [sidecar]


def test_adobes_name_is_offered_to_one_file_only():
    beside = Sidecars(Path(), ["a.heic", "a.dng", "b.heic", "b.jpg"])
    assert [beside.adobe_xmp(name) for name in ("a.heic", "a.dng", "b.heic")] == [
        None,
        Path("a.xmp"),
        Path("b.xmp"),
    ]


def test_a_large_changing_folder_is_not_listed_for_every_photo(tmp_path, monkeypatch):
    names = [f"{n}.jpg" for n in range(300)]
    for name in names:
        (tmp_path / name).touch()
    monkeypatch.setattr(os, "listdir", listdir := Mock(wraps=os.listdir))
    monkeypatch.setattr(sidecars, "time", Mock(monotonic=lambda: 1.0, time=lambda: 0))
    for name in names:
        assert sidecars_in(tmp_path).xmp(name) == []
        (tmp_path / f"{name}.xmp").touch()
        os.utime(tmp_path, (0, 0))
        assert sidecars_in(tmp_path).xmp(name) == [tmp_path / f"{name}.xmp"]
    assert listdir.call_count == 1


def json_of(photo, titles, others=()):
    return TakeoutNames([photo, *others, *titles], titles.__getitem__).json_of(photo)


@pytest.mark.parametrize(
    ("photo", "name", "title"),
    [
        ("a.JPG", "a.JPG.json", "a.JPG"),
        ("a.jpg", "a.json", "a"),
        ("a.jpg", "a.json", ""),
        ("a.jpg", "a.supplemental-metadata.json", "a"),
        ("a.jpg", "a.jpg.supplemental-metadata.json", "a.jpg"),
        ("a.jpg", "a.jpg.supplem.json", "a.jpg"),
        ("a.jpg", "a.jpg..json", "a.jpg"),
        ("a.jpg", "a.jpg.json", "renamed since.jpg"),
        ("a.jpg", "misnamed.json", "a.jpg"),
        ("a(1).JPG", "a.JPG(1).json", "a.JPG"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json", "a.jpg"),
        ("a(1).jpg", "a.supplemental-metadata(1).json", "a"),
        ("a (2).jpg", "a (2).jpg.json", "a (2).jpg"),
        ("a(2)(1).jpg", "a(2).jpg(1).json", "a(2).jpg"),
        ("Ann_s day.jpg", "Ann's day.jpg.json", "Ann's day.jpg"),
        ("a-edited.jpg", "a.jpg.json", "a.jpg"),
        (normalize("NFD", "a-modifié.jpg"), "a.jpg.json", "a.jpg"),
        ("a-bearbeitet(1).jpg", "a.jpg(1).json", "a.jpg"),
        ("a(1)-edited.jpg", "a.jpg(1).json", "a.jpg"),
        (f"{LONG[:43]}-edi.jpg", f"{LONG[:43]}.jp.json", f"{LONG[:43]}.jpg"),
        (f"{LONG[:47]}.jpg", f"{LONG[:46]}.json", f"{LONG}.jpg"),
        (f"{LONG}.jpg", f"{LONG[:46]}.json", f"{LONG}.jpg"),
        (f"{LONG[:47]}(1).jpg", f"{LONG[:46]}(1).json", f"{LONG}.jpg"),
    ],
)
def test_takeouts_names(photo, name, title):
    decoys = {
        "metadata.json": "Album",
        "a.jpg(3).json": "a.jpg",
        "a.png.json": "a.png",
        "ab.jpg.json": "ab.jpg",
    }
    assert json_of(photo, decoys | {name: title}) == name
    assert json_of(photo, decoys) is None


def test_the_title_tells_apart_names_that_were_cut_alike():
    cut = LONG[:46]
    titles = {f"{cut}.json": f"{cut}y.jpg", f"{cut}(1).json": f"{cut}x.jpg", f"{cut}(2).json": f"{cut}x.jpg"}
    photos = [f"{cut}y.jpg", f"{cut}x.jpg", f"{cut}x(1).jpg", f"{cut}z.jpg"]
    assert [json_of(photo, titles, photos) for photo in photos] == [*titles, None]


@pytest.mark.parametrize(
    ("other", "name", "title"),
    [
        ("a.png", "a.json", "a.png"),
        ("a.mp4", "a.supplemental-metadata.json", "a.mp4"),
        ("A.jpg", "A.jpg.json", "A.jpg"),
        ("a(1).jpg", "a.jpg(1).json", "a.jpg"),
        ("b.jpg", "a.json", "b.jpg"),
    ],
)
def test_another_files_json_is_not_taken(other, name, title):
    assert json_of("a.jpg", {name: title}, [other]) is None


def test_an_edit_of_a_heic_shares_its_json():
    assert json_of("a-edited.jpg", {"a.HEIC.json": "a.HEIC"}, ["a.HEIC"]) == "a.HEIC.json"


INI = """[Contacts2]
1a=Zoë Müller;;
2b=Bob;;
[a.jpg]
faces=rect64(4ccc4cccb333b851),1a;rect64(1000100020002000),2b
"""


def picasa_names(folder, name="a.jpg"):
    ini = folder / ".picasa.ini"
    return [tag.name for tag in picasa_tags(name, ini, [ini])], sidecar_faults(folder / name)[str(ini)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_picasa_ini_in_any_unicode_encoding(tmp_path, encoding):
    (tmp_path / ".picasa.ini").write_bytes(INI.encode(encoding))
    assert picasa_names(tmp_path) == (["Zoë Müller", "Bob"], None)


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "cp850"])
def test_a_name_in_another_encoding_is_reported_and_never_garbled(tmp_path, encoding):
    (tmp_path / ".picasa.ini").write_bytes(INI.encode(encoding))
    (tmp_path / "a.jpg.json").write_bytes(
        json.dumps({"people": [{"name": "Zoë"}]}, ensure_ascii=False).encode(encoding)
    )
    assert picasa_names(tmp_path)[0] == ["", "Bob"]
    assert ["UTF-8" in fault for fault in sidecar_faults(tmp_path / "a.jpg").values()] == [True, True]


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that differ only in letter case")
def test_picasas_faces_go_to_one_file(tmp_path):
    (tmp_path / ".picasa.ini").write_bytes(INI.encode())
    (tmp_path / "A.jpg").touch()
    assert picasa_names(tmp_path, "A.jpg")[0] == ["Zoë Müller", "Bob"]
    (tmp_path / "a.jpg").touch()
    assert picasa_names(tmp_path, "A.jpg")[0] == []
