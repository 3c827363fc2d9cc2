"""DETR with a ResNet-50 (Carion and others, 2020) as an ONNX graph.

Input: `image`, uint8 RGB (1, height, width, 3) of any size. Outputs, one row a query: `scores`, the
probability of each COCO class and lastly of nothing; `boxes`, centre and size in fractions.
"""

import json

import numpy as np
import onnx

from photo_tagger.assets import resource
from photo_tagger.models import resnet50
from photo_tagger.models.layers import Layers, Weights

WIDTH, HEADS, LAYERS, QUERIES, CLASSES = 256, 8, 6, 100, 92
EPSILON = 1e-5
IMAGE_SHAPE = (1, "height", "width", 3)


def build(weights: Weights, int8: bool, decoders: int = LAYERS) -> onnx.ModelProto:
    net = Layers(weights, int8)
    ranges = json.loads(resource("detr_ranges.json").read_text(encoding="utf-8"))
    operators = resnet50.ByteOperators(net, ranges) if int8 else resnet50.FloatOperators(net)
    features = resnet50.features(operators, net.input("image", np.uint8, IMAGE_SHAPE))
    positions = _positions(net, features)
    answers = _decode(net, _encode(net, features, positions), positions, decoders)

    scores = net.op("Softmax", net.linear(answers, *net.parameters("class_labels_classifier"), precise=True))
    boxes = answers
    for index, activation in enumerate(("Relu", "Relu", "Sigmoid")):
        boxes = net.linear(boxes, *net.parameters(f"bbox_predictor.layers.{index}"), precise=True)
        boxes = net.op(activation, boxes)
    return net.model({"scores": (scores, [1, QUERIES, CLASSES]), "boxes": (boxes, [1, QUERIES, 4])})


def trial_inputs() -> list[dict[str, np.ndarray]]:
    """Pictures of the sizes that a scan alternates between, which some accelerators take badly."""
    ramp = np.arange(3 * 512 * 512).astype(np.uint8).reshape(1, 512, 512, 3)
    return [
        {"image": ramp[:, :height, :width].copy()} for height, width in ((224, 320), (320, 224), (384, 512))
    ]


def _positions(net: Layers, features: str) -> str:
    """Each cell's code: sines and cosines of its row in the first half, of its column in the second."""
    channels = np.arange(WIDTH // 2)
    frequencies, phases = 2 * np.pi / 10000 ** (channels // 2 * 4 / WIDTH), channels % 2 * np.pi / 2

    def code(axis: int, shape: list[int], padding: list[int]) -> str:
        length = net.op(
            "Cast", net.op("Gather", net.op("Shape", features), np.int64(axis)), to=onnx.TensorProto.FLOAT
        )
        steps = net.op("Range", np.float32(1), net.op("Add", length, np.float32(1)), np.float32(1))
        fractions = net.op("Reshape", net.op("Div", steps, length), shape)
        waves = net.op("Sin", net.op("Add", net.op("Mul", fractions, frequencies), phases))
        return net.op("Pad", waves, padding, None, [-1])

    grid = net.op("Add", code(1, [-1, 1, 1], [0, WIDTH // 2]), code(2, [1, -1, 1], [WIDTH // 2, 0]))
    return net.op("Reshape", grid, [1, -1, WIDTH])


def _encode(net: Layers, features: str, positions: str) -> str:
    weight, bias = net.parameters("model.input_projection")
    x = net.linear(net.op("Reshape", features, [1, -1, weight.shape[1]]), weight[:, :, 0, 0], bias)
    for index in range(LAYERS):
        name = f"model.encoder.layers.{index}"
        placed = net.op("Add", x, positions)
        x = _feed_forward(net, name, _attention(net, f"{name}.self_attn", x, placed, placed, x))
    return x


def _decode(net: Layers, memory: str, positions: str, layers: int) -> str:
    queries = net.weights["model.query_position_embeddings.weight"][None]
    placed_memory = net.op("Add", memory, positions)
    x = net.op("Identity", np.zeros_like(queries))
    for index in range(layers):
        name = f"model.decoder.layers.{index}"
        placed = net.op("Add", x, queries)
        x = _attention(net, f"{name}.self_attn", x, placed, placed, x)
        x = _attention(net, f"{name}.encoder_attn", x, net.op("Add", x, queries), placed_memory, memory)
        x = _feed_forward(net, name, x)
    return net.normalise(x, "model.decoder.layernorm", EPSILON)


def _attention(net: Layers, name: str, x: str, queries: str, keys: str, values: str) -> str:
    queries, keys, values = (
        net.linear(source, *net.parameters(f"{name}.{role}_proj"))
        for role, source in zip("qkv", (queries, keys, values), strict=True)
    )
    change = net.linear(net.attend(queries, keys, values, HEADS), *net.parameters(f"{name}.out_proj"))
    return net.normalise(net.op("Add", x, change), f"{name}_layer_norm", EPSILON)


def _feed_forward(net: Layers, name: str, x: str) -> str:
    hidden = net.op("Relu", net.linear(x, *net.parameters(f"{name}.fc1")))
    change = net.linear(hidden, *net.parameters(f"{name}.fc2"))
    return net.normalise(net.op("Add", x, change), f"{name}.final_layer_norm", EPSILON)
