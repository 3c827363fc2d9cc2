"""dlib's face network, from its `.dat` file to ONNX.

The network (King, 2017) is a ResNet-34 (He et al., 2016) with fewer layers and half the filters. It maps
a 150×150 face to 128 numbers. Departure: each affine layer is folded into the convolution before it.
"""

from pathlib import Path

import numpy as np
import onnx

from photo_tagger.models.graph import Graph

SIDE = 150
STAGES = (3, 4, 3, 3, 1)  # residual blocks in each; every stage but the first starts by halving the map


def convert(dat: Path) -> onnx.ModelProto:
    """A network from `faces`, RGB uint8 of shape (n, 150, 150, 3), to `descriptors` of shape (n, 128)."""
    graph, layers = Graph(), _Layers(dat.read_bytes())
    x = graph.input("faces", np.uint8, ["n", SIDE, SIDE, 3])
    x = graph.op("Cast", graph.op("Transpose", x, perm=[0, 3, 1, 2]), to=onnx.TensorProto.FLOAT)
    x = graph.op("Sub", x, layers.mean_colour().reshape(3, 1, 1))

    weights, bias = layers.convolution()
    x = graph.op("Relu", graph.op("Conv", x, weights / 256, bias, strides=[2, 2]))
    x = graph.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2])
    channels, side = len(bias), 35

    for stage, blocks in enumerate(STAGES):
        for block in range(blocks):
            first, second = layers.convolution(), layers.convolution()
            halves = stage > 0 and block == 0
            y = graph.op("Conv", x, *first, strides=[2 if halves else 1] * 2, pads=[0 if halves else 1] * 4)
            y = graph.op("Conv", graph.op("Relu", y), *second, pads=[1] * 4)
            if halves:  # the two branches now differ in shape, and dlib fills the smaller with zeros
                x = graph.op("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2])
                x = _grow(graph, x, channels=len(second[1]) - channels)
                y = _grow(graph, y, side=1 - side % 2)
                channels, side = len(second[1]), side // 2
            x = graph.op("Relu", graph.op("Add", y, x))

    x = graph.op("Flatten", graph.op("GlobalAveragePool", x))
    return graph.model({"descriptors": (graph.op("MatMul", x, layers.matrix(channels)), ["n", 128])})


def _grow(graph: Graph, x: str, channels: int = 0, side: int = 0) -> str:
    return graph.op("Pad", x, [0, 0, 0, 0, 0, channels, side, side]) if channels or side else x


class _Layers:
    """Reads the layers' parameters in the order of the file, which is from input to output."""

    def __init__(self, content: bytes) -> None:
        self._content, self._at = content, 0

    def mean_colour(self) -> np.ndarray:
        self._pass(b"input_rgb_image_sized")
        return np.array([self._integer() * 2.0 ** self._integer() for _ in "RGB"], np.float32)

    def convolution(self) -> tuple[np.ndarray, np.ndarray]:
        """The weights and bias of the next convolution, with the affine layer that follows it."""
        self._pass(b"con_4")
        values = self._tensor()
        filters, rows, columns = self._integer(), self._integer(), self._integer()
        weights, bias = values[:-filters].reshape(filters, -1, rows, columns), values[-filters:]
        self._pass(b"affine_")
        scale, shift = self._tensor().reshape(2, filters)
        return weights * scale[:, None, None, None], bias * scale + shift

    def matrix(self, inputs: int) -> np.ndarray:
        self._pass(b"fc_2")
        outputs, _ = self._integer(), self._integer()
        return self._tensor().reshape(inputs, outputs)

    def _pass(self, name: bytes) -> None:
        self._at = self._content.index(name, self._at) + len(name)

    def _integer(self) -> int:
        """One byte of sign and length, then the magnitude, little-endian."""
        head, start = self._content[self._at], self._at + 1
        self._at = start + (head & 0x0F)
        magnitude = int.from_bytes(self._content[start : self._at], "little")
        return -magnitude if head & 0x80 else magnitude

    def _tensor(self) -> np.ndarray:
        _version, *shape = (self._integer() for _ in range(5))
        values = np.frombuffer(self._content, "<f4", int(np.prod(shape)), self._at)
        self._at += values.nbytes
        return values
