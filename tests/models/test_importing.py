from dataclasses import replace

import pytest

from photo_tagger.errors import UserError
from photo_tagger.models.runtime import open_network
from photo_tagger.models.store import ModelStore


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "stick/deep").mkdir(parents=True)
    return tmp_path / "stick"


@pytest.mark.parametrize("unpacked_by_user", [False, True])
def test_a_file_is_known_by_its_contents_packed_or_not(server, folder, tmp_path, unpacked_by_user):
    model, contents = server.publish("eyes", packed=True)
    (folder / "deep/holiday.jpg").write_bytes(contents if unpacked_by_user else server.files["eyes"])
    store = ModelStore(tmp_path / "store", [model])
    assert store.import_from(folder) == [model]
    assert store.path("eyes").read_bytes() == contents
    assert store.import_from(folder) == [] == store.missing()
    assert [path.name for path in folder.rglob("*")] == ["deep", "holiday.jpg"]


def test_the_right_name_and_size_are_not_enough(server, folder, tmp_path):
    model, contents = server.publish("eyes")
    (folder / "eyes").write_bytes(contents[::-1])
    store = ModelStore(tmp_path / "store", [model])
    assert store.import_from(folder) == []
    assert store.missing() == [model]


def test_a_model_that_will_not_convert_does_not_stop_the_others(server, folder, tmp_path):
    (bad, bad_contents), (good, good_contents) = server.publish("bad"), server.publish("good")
    (folder / "first").write_bytes(bad_contents)
    (folder / "deep/second").write_bytes(good_contents)
    store = ModelStore(tmp_path / "store", [replace(bad, name="dinov2"), good])
    with pytest.raises(UserError, match="Bad was not imported"):
        store.import_from(folder)
    assert store.ready() == {"good"}


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / "eyes.onnx").write_bytes(b"\xff" * 100)
    with pytest.raises(UserError, match=r"eyes\.onnx is damaged"):
        open_network(tmp_path / "eyes.onnx")
