"""From a video's frame to upright sRGB pixels."""

import av
import numpy as np
import pytest
from PIL import Image

from photo_tagger.photos.reading import read_metadata, read_photo
from photo_tagger.photos.video.pixels import Display, to_rgb
from tests.exchange.programs import exiftool
from tests.pictures import RED, needs_exiftool, red_patch
from tests.videos import QUICKLY, save_video


@pytest.mark.parametrize("orientation", range(1, 9))
def test_each_rotation_and_mirroring_stands_upright(tmp_path, orientation):
    photo = read_photo(save_video(tmp_path / "a.mp4", 0.3, orientation=orientation), 96)
    assert photo.metadata[:3] == (96, 64, orientation)
    assert red_patch(photo.pixels).iou(RED) > 0.8


@needs_exiftool
@pytest.mark.parametrize(("degrees", "orientation"), [(90, 6), (180, 3), (270, 8)])
def test_rotations_mean_what_exiftool_means(tmp_path, degrees, orientation):
    path = save_video(tmp_path / "a.mp4", 0.3)
    exiftool(path, f"-Rotation={degrees}")
    assert read_metadata(path).orientation == orientation


def flat_frame(luma):
    frame = av.VideoFrame(64, 64, "yuv420p10le")
    for plane, level in zip(frame.planes, (round(64 + 876 * luma), 512, 512), strict=True):
        plane.update(np.full(plane.buffer_size // 2, level, "<u2").tobytes())
    frame.colorspace, frame.color_range = 9, 1
    return frame


@pytest.mark.parametrize(("transfer", "grey_card", "white"), [(16, 0.38, 0.58), (18, 0.38, 0.75)])
def test_hdr_has_the_levels_of_an_ordinary_picture(transfer, grey_card, white):
    """The signals of an 18% grey card and of white paper are those of ITU-R BT.2408."""
    black, grey, paper, peak = (
        to_rgb(flat_frame(luma), Display((16, 16), transfer), 16)[8, 8] for luma in (0, grey_card, white, 1)
    )
    assert black.max() == 0
    assert 90 < grey.min() <= grey.max() < 125
    assert 215 < paper.min() <= paper.max() < peak.min()


def test_a_10_bit_hdr_video_is_tone_mapped(tmp_path):
    with av.open(path := tmp_path / "a.mov", "w") as file:
        stream = file.add_stream("libx265", 10, QUICKLY["libx265"])
        coder = stream.codec_context
        coder.width, coder.height, coder.pix_fmt, coder.color_trc = 64, 64, "yuv420p10le", 16
        file.mux([*stream.encode(flat_frame(0.58)), *stream.encode()])
    assert read_photo(path, 64).pixels.min() > 215


def test_an_interlaced_video_shows_one_field_and_square_pixels(tmp_path):
    combed = np.zeros((48, 64, 3), np.uint8)
    combed[::2] = 200
    path = save_video(tmp_path / "a.mts", 0.3, lambda _: Image.fromarray(combed), x264="tff=1:sar=4/3")
    pixels = read_photo(path, 100, 0).pixels
    assert pixels.shape == (48, 85, 3)
    assert pixels.min() > 180
