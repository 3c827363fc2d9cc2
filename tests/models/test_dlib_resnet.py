from importlib.util import find_spec
from pathlib import Path

import dlib
import numpy as np
import pytest

from photo_tagger.models.dlib_resnet import SIDE, build, load
from photo_tagger.models.runtime import open_network
from tests.pictures import picture


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-4), (True, 0.1)])  # strangers are 0.8 apart
def test_the_converted_network_agrees_with_dlibs_own(int8, tolerance):
    package = find_spec("face_recognition_models") or pytest.skip("face_recognition_models is not installed")
    dat = Path(package.origin).parent / "models" / "dlib_face_recognition_resnet_model_v1.dat"
    noise = np.random.default_rng(0).integers(96, 160, (SIDE, SIDE, 3), np.uint8)
    chips = [noise, noise // 2, np.array(picture(size=(SIDE, SIDE)))]

    (ours,) = open_network(build(load(dat), int8).SerializeToString()).run(None, {"faces": np.stack(chips)})

    theirs = dlib.face_recognition_model_v1(str(dat)).compute_face_descriptor(chips)
    assert np.linalg.norm(ours - np.array(theirs), axis=1).max() < tolerance
