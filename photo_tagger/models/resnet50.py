"""DETR's backbone, ResNet-50 (He and others, 2016), in float or in 8 bits from end to end."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import onnx

from photo_tagger.models.graph import MICROSOFT
from photo_tagger.models.layers import PIXEL_MEAN, PIXEL_SPREAD, Layers, quantise

PREFIX = "model.backbone.conv_encoder.model"
STAGES = (3, 4, 6, 3)  # blocks in each
GREY = 115  # the level nearest to ImageNet's mean, which 8-bit convolution pads with

Ranges = Mapping[str, np.ndarray]  # the least and greatest value worth keeping of each activation


class Convolution(NamedTuple):
    name: str
    weight: np.ndarray
    bias: np.ndarray
    stride: int

    @property
    def geometry(self) -> dict:
        return {"strides": [self.stride] * 2, "pads": [self.weight.shape[-1] // 2] * 4}


@dataclass
class FloatOperators:
    """Channels first, as the standard operators want them."""

    net: Layers

    def enter(self, image: str) -> str:
        pixels = self.net.op("Cast", image, to=onnx.TensorProto.FLOAT)
        return self.net.op("Transpose", self.net.op("Sub", pixels, PIXEL_MEAN), perm=[0, 3, 1, 2])

    def convolve(self, x: str, layer: Convolution, rectify: bool) -> str:
        x = self.net.op("Conv", x, layer.weight, layer.bias, **layer.geometry)
        return self.net.expose(layer.name, self.net.op("Relu", x) if rectify else x)

    def pool(self, x: str) -> str:
        return self.net.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)

    def join(self, name: str, x: str, shortcut: str) -> str:
        return self.net.expose(name, self.net.op("Relu", self.net.op("Add", x, shortcut)))

    def leave(self, x: str) -> str:
        return self.net.op("Transpose", x, perm=[0, 2, 3, 1])


@dataclass
class ByteOperators:
    """Channels last, as ONNX Runtime's 8-bit kernels want them. A range that starts at 0 is a free ReLU."""

    net: Layers
    ranges: Ranges

    def __post_init__(self) -> None:
        self._coding: dict[str, tuple[np.float32, np.uint8]] = {}  # each value's scale and zero point

    def enter(self, image: str) -> str:
        self._coding[image] = np.float32(1), np.uint8(GREY)
        return image

    def convolve(self, x: str, layer: Convolution, rectify: bool) -> str:
        whole, scales = quantise(layer.weight)
        bias = layer.bias
        if whole.shape[1] == 3:  # the picture's zero is grey, not the mean
            bias = bias + layer.weight.sum(axis=(2, 3)) @ (GREY - PIXEL_MEAN)
        bias = np.rint(bias / (scales * self._coding[x][0])).clip(-(2**30), 2**30).astype(np.int32)
        coding = self._code(layer.name)
        operands = (x, *self._coding[x], whole, scales, np.int8(0), *coding, bias)
        result = self.net.op("QLinearConv", *operands, channels_last=1, domain=MICROSOFT, **layer.geometry)
        self._coding[result] = coding
        return result

    def pool(self, x: str) -> str:
        result = self.net.op(
            "NhwcMaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4, domain=MICROSOFT
        )
        self._coding[result] = self._coding[x]
        return result

    def join(self, name: str, x: str, shortcut: str) -> str:
        coding = self._code(name)
        operands = (x, *self._coding[x], shortcut, *self._coding[shortcut], *coding)
        result = self.net.op("QLinearAdd", *operands, domain=MICROSOFT)
        self._coding[result] = coding
        return result

    def leave(self, x: str) -> str:
        return self.net.op("DequantizeLinear", x, *self._coding[x])

    def _code(self, name: str) -> tuple[np.float32, np.uint8]:
        least, greatest = self.ranges[name]
        scale = (greatest - least) / 255
        return np.float32(scale), np.uint8(round(-least / scale))


def features(operators: FloatOperators | ByteOperators, image: str) -> str:
    """From uint8 RGB (1, height, width, 3) to float (1, height / 32, width / 32, 2048), rounded up."""

    def layer(name: str, norm: str, stride: int = 1) -> Convolution:
        """The convolution with its batch normalisation folded in."""
        weights = operators.net.weights
        gain, offset = operators.net.parameters(f"{PREFIX}.{norm}")
        gain = gain / np.sqrt(weights[f"{PREFIX}.{norm}.running_var"] + 1e-5)
        bias = offset - gain * weights[f"{PREFIX}.{norm}.running_mean"]
        return Convolution(name, weights[f"{PREFIX}.{name}.weight"] * gain[:, None, None, None], bias, stride)

    stem = layer("conv1", "bn1", stride=2)
    stem = stem._replace(weight=stem.weight / PIXEL_SPREAD[:, None, None])
    x = operators.pool(operators.convolve(operators.enter(image), stem, rectify=True))
    for stage, blocks in enumerate(STAGES, 1):
        for index in range(blocks):
            block, stride = f"layer{stage}.{index}", 2 if stage > 1 and index == 0 else 1
            shortcut = x
            if index == 0:
                projection = layer(f"{block}.downsample.0", f"{block}.downsample.1", stride)
                shortcut = operators.convolve(x, projection, rectify=False)
            x = operators.convolve(x, layer(f"{block}.conv1", f"{block}.bn1"), rectify=True)
            x = operators.convolve(x, layer(f"{block}.conv2", f"{block}.bn2", stride), rectify=True)
            x = operators.convolve(x, layer(f"{block}.conv3", f"{block}.bn3"), rectify=False)
            x = operators.join(block, x, shortcut)
    return operators.leave(x)
