"""DINOv2 ViT-S/14 (Oquab and others, 2023) as an ONNX graph.

Inputs: `images`, uint8 RGB (n, height, width, 3) with sides that are multiples of 14, and `blocks`, how many
of the 12 blocks to run. Outputs, after the final normalisation: `summaries` (n, 12, 384), the class token as
each block leaves it; and `patches` (n, patches, 384), row by row.
"""

from functools import partial

import numpy as np
import onnx

from photo_tagger.models.graph import MICROSOFT
from photo_tagger.models.layers import PIXEL_MEAN, PIXEL_SPREAD, Layers, Weights

PATCH, WIDTH, HEADS, BLOCKS = 14, 384, 6, 12
TRAINED_GRID = 37  # patches along each side of the learnt position embedding
EPSILON = 1e-6


def build(weights: Weights, int8: bool) -> onnx.ModelProto:
    net = Layers(weights, int8)
    x = _embed(net, net.input("images", np.uint8, ["n", "height", "width", 3]))
    blocks = net.input("blocks", np.int64, [])
    summaries = []
    for index in range(BLOCKS):
        wanted = net.op("Greater", blocks, np.int64(index))
        x = net.optional(wanted, x, partial(_block, net, f"encoder.layer.{index}"))
        summaries.append(net.op("Gather", x, [0], axis=1))
    outputs = {
        "summaries": net.op("Concat", *summaries, axis=1),
        "patches": net.op("Slice", x, [1], [np.iinfo(np.int64).max], [1]),
    }
    return net.model(
        {name: (net.normalise(x, "layernorm", EPSILON), ["n", name, WIDTH]) for name, x in outputs.items()}
    )


def _embed(net: Layers, images: str) -> str:
    batch = net.op("Shape", images, end=1)
    rows, columns = (net.op("Div", net.op("Shape", images, start=i, end=i + 1), [PATCH]) for i in (1, 2))
    tiled = net.op("Reshape", images, net.op("Concat", batch, rows, [PATCH], columns, [PATCH * 3], axis=0))
    patches = net.op("Reshape", net.op("Transpose", tiled, perm=[0, 1, 3, 2, 4]), [0, -1, PATCH * PATCH * 3])

    weight, bias = net.parameters("embeddings.patch_embeddings.projection")
    weight = weight.transpose(0, 2, 3, 1) / PIXEL_SPREAD  # takes raw pixels, channels last
    bias = bias - (weight * PIXEL_MEAN).sum(axis=(1, 2, 3))
    patches = net.op("Cast", patches, to=onnx.TensorProto.FLOAT)
    tokens = net.linear(patches, weight.reshape(WIDTH, -1), bias, precise=True)

    positions = net.weights["embeddings.position_embeddings"][0]
    grid = net.op("MatMul", _stretch(net, rows), positions[1:].reshape(TRAINED_GRID, -1))
    grid = net.op("MatMul", _stretch(net, columns), net.op("Reshape", grid, [-1, TRAINED_GRID, WIDTH]))
    tokens = net.op("Add", tokens, net.op("Reshape", grid, [-1, WIDTH]))

    first = net.weights["embeddings.cls_token"] + positions[0]
    return net.op("Concat", net.op("Expand", first, net.op("Concat", batch, [1, 1], axis=0)), tokens, axis=1)


def _stretch(net: Layers, length: str) -> str:
    """The matrix of bicubic interpolation to this length, which is far quicker than resizing each channel."""
    size = net.op("Concat", length, [TRAINED_GRID], axis=0)
    return net.op("Resize", np.eye(TRAINED_GRID), None, None, size, mode="cubic")


def _block(net: Layers, name: str, x: str) -> str:
    def add(x: str, branch: str, layer: str, scale: str) -> str:
        weight, bias = net.parameters(f"{name}.{layer}")
        gain = net.weights[f"{name}.{scale}.lambda1"]
        return net.op("Add", x, net.linear(branch, weight * gain[:, None], bias * gain))

    normal = net.normalise(x, f"{name}.norm1", EPSILON)
    queries, keys, values = (
        net.linear(normal, *net.parameters(f"{name}.attention.attention.{role}"))
        for role in ("query", "key", "value")
    )
    x = add(x, net.attend(queries, keys, values, HEADS), "attention.output.dense", "layer_scale1")
    hidden = net.linear(net.normalise(x, f"{name}.norm2", EPSILON), *net.parameters(f"{name}.mlp.fc1"))
    return add(x, net.op("Gelu", hidden, domain=MICROSOFT), "mlp.fc2", "layer_scale2")
