"""The networks that are published in ONNX, as converted here, against the files as they were published."""

import os
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from benchmarks.figures import read
from photo_tagger.geometry import Box
from photo_tagger.identity.calibration import unit
from photo_tagger.models import reid
from photo_tagger.models.installing import find_published
from photo_tagger.models.runtime import open_network
from photo_tagger.vision.faces.yunet import CERTAIN, YuNet
from photo_tagger.vision.pixels import cut, resize


def published(models, name):
    for folder in filter(None, os.environ.get("PHOTO_TAGGER_TEST_MODELS", "").split(os.pathsep)):
        for _, path in find_published(Path(folder), [models.models[name]]):
            return path
    return pytest.skip(f"PHOTO_TAGGER_TEST_MODELS has no copy of {name}")


@pytest.fixture(scope="module")
def photo(data):
    return next(read(data / "gatherings"))[0]


def test_yunet_agrees_with_opencvs_face_detector(models, photo):
    view = resize(photo, 544, 640)
    reference = cv2.FaceDetectorYN.create(str(published(models, "yunet")), "", (544, 640), CERTAIN)
    theirs = reference.detect(cv2.cvtColor(view, cv2.COLOR_RGB2BGR))[1]
    ours = [face for face in YuNet(models).glance(view) if face.score >= CERTAIN]
    assert len(ours) == len(theirs)
    for face, row in zip(ours, theirs, strict=True):
        assert np.multiply(face.box, (544, 640) * 2) == pytest.approx(
            [*row[:2], *row[:2] + row[2:4]], abs=0.5
        )
        assert (face.landmarks * (544, 640)).ravel() == pytest.approx(row[4:14], abs=0.5)
        assert face.score == pytest.approx(row[14], abs=1e-3)


def test_yolox_agrees_with_the_published_network_in_opencv(models, photo):
    planes = cv2.dnn.blobFromImage(resize(photo, 416, 416), swapRB=True)
    reference = cv2.dnn.readNetFromONNX(str(published(models, "yolox")))
    reference.setInput(planes)
    (ours,) = open_network(models.path("yolox")).run(None, {"images": planes})
    np.testing.assert_allclose(ours, reference.forward(), atol=1e-2)


def normalisation_step_by_step(node):
    """What a MeanVarianceNormalization node means, with the epsilon that the network was trained with."""
    (x,), (y,) = node.input, node.output
    axes = helper.get_node_attr_value(node, "axes")
    return [
        helper.make_node("ReduceMean", [x], [f"{y} mean"], axes=axes),
        helper.make_node("Sub", [x, f"{y} mean"], [f"{y} centred"]),
        helper.make_node("Mul", [f"{y} centred"] * 2, [f"{y} squares"]),
        helper.make_node("ReduceMean", [f"{y} squares"], [f"{y} variance"], axes=axes),
        helper.make_node("Add", [f"{y} variance", "epsilon"], [f"{y} safe"]),
        helper.make_node("Sqrt", [f"{y} safe"], [f"{y} spread"]),
        helper.make_node("Div", [f"{y} centred", f"{y} spread"], [y]),
    ]


def test_the_re_identification_network_agrees_with_the_published_one(models, photo):
    reference, nodes = onnx.load(published(models, "reid")), []
    for node in reference.graph.node:
        nodes += normalisation_step_by_step(node) if node.op_type == "MeanVarianceNormalization" else [node]
    del reference.graph.node[:]
    reference.graph.node.extend(nodes)
    reference.graph.initializer.append(numpy_helper.from_array(np.array(1e-5, np.float32), "epsilon"))
    inputs = {"data": cv2.dnn.blobFromImage(resize(photo, 128, 256))}
    (theirs,) = open_network(reference.SerializeToString()).run(None, inputs)
    (ours,) = open_network(reid.repair(published(models, "reid")).SerializeToString()).run(None, inputs)
    np.testing.assert_allclose(ours, theirs, atol=1e-3, equal_nan=False)


def test_narrowing_the_re_identification_network_keeps_its_embeddings(models, data):
    wide = open_network(reid.repair(published(models, "reid")).SerializeToString())
    narrow, cosines = open_network(models.path("reid")), []
    for pixels, (label, *_) in read(data / "outings", 10):
        figure = cut(pixels, Box(*label["box"]))
        one, other = (
            unit(network.run(None, {"data": cv2.dnn.blobFromImage(resize(figure, width, 256))})[0][0])
            for network, width in ((wide, 128), (narrow, reid.WIDTH))
        )
        cosines.append(one @ other)
    assert np.mean(cosines) > 0.9
