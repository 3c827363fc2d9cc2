"""Small videos, coded on the spot."""

import struct
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

from tests.pictures import picture, stored

APPLE = "com.apple.quicktime."  # starts the names of its tags
IN_UTC = {"creation_time": "2019-07-04T22:30:00Z"}
QUICKLY = {
    "libx264": {"preset": "veryfast", "crf": "15", "x264-params": "scenecut=0"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
    "libvpx-vp9": {"deadline": "realtime"},
    "mpeg4": {"sc_threshold": "1000000000", "qmax": "2"},
}
# By EXIF orientation: the stored point (x, y) is shown at (ax + cy, bx + dy).
MATRICES = {
    2: (-1, 0, 0, 1),
    3: (-1, 0, 0, -1),
    4: (1, 0, 0, -1),
    5: (0, 1, 1, 0),
    6: (0, 1, -1, 0),
    7: (0, -1, -1, 0),
    8: (0, -1, 1, 0),
}


def clock(seconds):
    """A frame whose grey tells the time."""
    return Image.new("RGB", (64, 48), (round(20 * seconds),) * 3)


def save_video(
    path: Path,
    seconds: float = 3,
    draw: Callable[[float], Image.Image] | None = None,
    *,
    seed: int = 0,
    codec: str = "libx264",
    rate: int = 10,
    key_every: float = 1,
    orientation: int = 1,
    tags: dict[str, str] | None = None,
    movflags: str = "",
    sound: bool = False,
    times: Sequence[float] = (),
    x264: str = "",
) -> Path:
    """`draw` gives the upright picture at a time. By default that is `pictures.picture(seed)` throughout.

    `times` are those of the frames, for a variable rate. `x264` holds further parameters for that encoder.
    """
    draw = draw or (lambda _, still=picture(seed): still)  # noqa: B008
    movflags += "+use_metadata_tags" * any("." in name for name in tags or ())
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(
        path,
        "w",
        "mp4" if path.suffix == ".m4v" else None,
        container_options={"movflags": movflags} if movflags else {},
    ) as file:
        file.metadata.update(tags or {})
        options = QUICKLY.get(codec, {}) | {"g": str(round(key_every * rate))}
        stream = file.add_stream(codec, rate, options | ({"x264-params": x264} if x264 else {}))
        stream.codec_context.width, stream.codec_context.height = stored(draw(0), orientation).size
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if sound:
            _add_tone(file, seconds)
        for number in [round(time * rate) for time in times] or range(round(seconds * rate)):
            frame = av.VideoFrame.from_image(stored(draw(number / rate), orientation))
            frame.pts, frame.time_base = number, Fraction(1, rate)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    if orientation != 1:
        _set_matrix(path, *MATRICES[orientation])
    return path


def rewrap(source: Path, path: Path, shift: float = 0, movflags: str = "", cover: str = "") -> Path:
    """The same frames, at later or earlier times. A `cover` goes first, as a "stream" or "attached"."""
    options = {"movflags": movflags} if movflags else {}
    with av.open(source) as old, av.open(path, "w", container_options=options) as new:
        if cover:
            still = new.add_stream("mjpeg", 1)
            coder = still.codec_context
            coder.width, coder.height, coder.pix_fmt = 32, 32, "yuvj420p"
            if cover == "attached":
                still.disposition = av.stream.Disposition.attached_pic.value
        stream = new.add_stream_from_template(old.streams.video[0])
        if cover:
            new.mux([*still.encode(av.VideoFrame.from_image(picture())), *still.encode()])
        for packet in (each for each in old.demux(video=0) if each.size):
            ticks = round(shift / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts + ticks, packet.dts + ticks, stream
            new.mux(packet)
    return path


def _set_matrix(path, a, b, c, d):
    """In the header of an MP4 file's first track."""
    data = bytearray(path.read_bytes())
    start = data.index(b"tkhd", data.rindex(b"mvhd")) + 44
    struct.pack_into(">5i", data, start, *(each << 16 for each in (a, b, 0, c, d)))
    path.write_bytes(data)


def _add_tone(file, seconds):
    stream = file.add_stream("aac", 8000, layout="mono")
    wave = 0.1 * np.sin(np.arange(round(8000 * seconds), dtype=np.float32) / 3)
    frame = av.AudioFrame.from_ndarray(wave[None], "fltp", "mono")
    frame.sample_rate, frame.pts = 8000, 0
    file.mux([*stream.encode(frame), *stream.encode()])
