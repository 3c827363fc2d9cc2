import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photo_tagger.vision import hog


def texture(seed, height, width):
    noise = np.random.default_rng(seed).uniform(0, 255, (height, width))
    return np.dstack([cv2.GaussianBlur(noise, (0, 0), 1).astype(np.uint8)] * 3)


@pytest.mark.parametrize("orientation", range(18))
def test_a_ramp_fills_the_bin_of_its_direction(orientation):
    angle = np.radians(20 * orientation + 10)
    y, x = np.indices((24, 24)) - 12
    ramp = (128 + 7 * (x * np.cos(angle) + y * np.sin(angle))).astype(np.uint8)
    cell = hog.hog(np.dstack([ramp] * 3))[1, 2]
    assert cell[:18].argmax() == orientation
    assert cell[hog.UNSIGNED].argmax() == orientation % 9


def test_flat_grey_has_no_features():
    assert not hog.hog(np.full((20, 31, 3), 128, np.uint8)).any()


def test_gradients_barely_depend_on_contrast():
    pixels = texture(0, 48, 48)
    np.testing.assert_allclose(hog.hog(pixels // 2 * 2)[..., :31], hog.hog(pixels // 2)[..., :31], atol=0.02)


@given(st.integers(0, 99), st.integers(1, 6), st.integers(1, 6))
def test_mirroring_the_cells_mirrors_the_picture(seed, rows, columns):
    pixels = texture(seed, rows * hog.CELL, columns * hog.CELL)
    np.testing.assert_allclose(hog.mirrored(hog.hog(pixels)), hog.hog(pixels[:, ::-1].copy()), atol=1e-4)


def test_levels_an_octave_apart_line_up():
    levels = hog.pyramid(texture(0, 90, 130), 21.3, 14.7, 10)
    for fine, coarse in zip(levels, levels[hog.LEVELS_AN_OCTAVE :], strict=False):
        assert coarse.step == (2 * fine.step[0], 2 * fine.step[1])
        assert coarse.cells.shape[1] == -(-fine.cells.shape[1] // 2)
