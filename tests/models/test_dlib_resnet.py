from importlib.util import find_spec
from pathlib import Path

import dlib
import numpy as np
import pytest

from photo_tagger.models.dlib_resnet import SIDE, convert
from photo_tagger.models.runtime import open_network
from tests.pictures import picture


def test_the_converted_network_equals_dlibs_own():
    package = find_spec("face_recognition_models") or pytest.skip("face_recognition_models is not installed")
    dat = Path(package.origin).parent / "models" / "dlib_face_recognition_resnet_model_v1.dat"
    noise = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE, 3), np.uint8)
    chips = [noise, np.zeros_like(noise), np.array(picture(size=(SIDE, SIDE)))]

    (ours,) = open_network(convert(dat).SerializeToString()).run(None, {"faces": np.stack(chips)})

    theirs = dlib.face_recognition_model_v1(str(dat)).compute_face_descriptor(chips)
    np.testing.assert_allclose(ours, np.array(theirs), atol=1e-5)
