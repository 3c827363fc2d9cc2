"""DETR's backbone, ResNet-50 (He and others, 2016)."""

import numpy as np

from photo_tagger.models.convolving import Operators, Value
from photo_tagger.models.layers import PIXEL_MEAN, PIXEL_SPREAD, Weights

PREFIX = "model.backbone.conv_encoder.model."
STAGES = (3, 4, 6, 3)  # blocks in each


def folded(weights: Weights) -> Weights:
    """The same weights, with the backbone's under short names and its batch normalisation folded in."""
    result = {name: array for name, array in weights.items() if not name.startswith(PREFIX)}
    for name in (name for name, array in weights.items() if name.startswith(PREFIX) and array.ndim == 4):
        layer = name.removeprefix(PREFIX).removesuffix(".weight")
        norm = PREFIX + layer.replace("conv", "bn").replace("downsample.0", "downsample.1")
        gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        result[f"{layer}.weight"] = weights[name] * gain[:, None, None, None]
        result[f"{layer}.bias"] = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
    result["stem.weight"] = result.pop("conv1.weight") / PIXEL_SPREAD[:, None, None]
    result["stem.bias"] = result.pop("conv1.bias")
    return result


def features(operators: Operators[Value], image: Value) -> Value:
    """From (1, height, width, 3) to (1, height / 32, width / 32, 2048), rounded up."""
    x = operators.pool(operators.convolve(operators.enter(image, PIXEL_MEAN), "stem", 2, rectify=True))
    for stage, blocks in enumerate(STAGES, 1):
        for index in range(blocks):
            block, stride = f"layer{stage}.{index}", 2 if stage > 1 and index == 0 else 1
            shortcut = x if index else operators.convolve(x, f"{block}.downsample.0", stride, rectify=False)
            x = operators.convolve(x, f"{block}.conv1", rectify=True)
            x = operators.convolve(x, f"{block}.conv2", stride, rectify=True)
            x = operators.join(block, operators.convolve(x, f"{block}.conv3", rectify=False), shortcut)
    return operators.leave(x)
