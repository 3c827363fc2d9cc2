"""DETR in PyTorch, as `photo_tagger.models.detr` builds it, for the sake of its gradients."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from photo_tagger.models import detr, resnet50


class Detr:
    """Each call leaves the outputs of its layers in `seen`, by name."""

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        self.weights, self.seen = weights, dict[str, Tensor]()

    def _encoded(self, pictures: Tensor) -> Tensor:
        """From RGB levels (n, height, width, 3) to tokens (n, cells, channels)."""
        features = resnet50.features(self, pictures)
        self._positions = _positions(*features.shape[1:3])
        weight, bias = self.parameters("model.input_projection")
        x = self.seen["projection"] = functional.linear(features.flatten(1, 2), weight.flatten(1), bias)
        for index in range(detr.LAYERS):
            name, placed = f"model.encoder.layers.{index}", x + self._positions
            x = self._feed_forward(name, self._attention(f"{name}.self_attn", x, placed, placed, x))
        self.seen["encoder"] = x
        return x

    def detected(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Each query's chances, and its box as centre and size."""
        memory = self._encoded(pictures)
        queries = self.weights["model.query_position_embeddings.weight"].expand(len(pictures), -1, -1)
        x = torch.zeros_like(queries)
        for index in range(detr.LAYERS):
            name = f"model.decoder.layers.{index}"
            x = self._attention(f"{name}.self_attn", x, x + queries, x + queries, x)
            x = self._attention(f"{name}.encoder_attn", x, x + queries, memory + self._positions, memory)
            x = self._feed_forward(name, x)
        boxes = x = self._normalise(x, "model.decoder.layernorm")
        for index, activation in enumerate((torch.relu, torch.relu, torch.sigmoid)):
            boxes = activation(self._linear(boxes, f"bbox_predictor.layers.{index}"))
        return self._linear(x, "class_labels_classifier").softmax(-1), boxes

    def parameters(self, name: str) -> tuple[Tensor, Tensor]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    # The operators of `resnet50.features`.

    def enter(self, image: Tensor, mean: np.ndarray) -> Tensor:
        return (image - torch.from_numpy(mean)).permute(0, 3, 1, 2)

    def convolve(self, x: Tensor, name: str, stride: int = 1, *, rectify: bool) -> Tensor:
        weight, bias = self.parameters(name)
        x = functional.conv2d(x, weight, bias, stride, weight.shape[-1] // 2)
        return self._note(name, x.relu() if rectify else x)

    def pool(self, x: Tensor) -> Tensor:
        return self._note("stem", functional.max_pool2d(x, 3, 2, 1))  # what the next layers read of it

    def join(self, name: str, x: Tensor, shortcut: Tensor) -> Tensor:
        return self._note(name, (x + shortcut).relu())

    def leave(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1)

    def _note(self, name: str, x: Tensor) -> Tensor:
        """Channels last, like the transformer's."""
        self.seen[name] = x.permute(0, 2, 3, 1)
        return self.seen[name].permute(0, 3, 1, 2)

    def _attention(self, name: str, x: Tensor, *sources: Tensor) -> Tensor:
        by_head = (
            self._linear(source, f"{name}.{role}_proj").unflatten(-1, (detr.HEADS, -1)).transpose(1, 2)
            for role, source in zip("qkv", sources, strict=True)
        )
        attended = functional.scaled_dot_product_attention(*by_head).transpose(1, 2).flatten(2)
        return self._normalise(x + self._linear(attended, f"{name}.out_proj"), f"{name}_layer_norm")

    def _feed_forward(self, name: str, x: Tensor) -> Tensor:
        hidden = self.seen[f"{name}.fc1"] = self._linear(x, f"{name}.fc1").relu()
        return self._normalise(x + self._linear(hidden, f"{name}.fc2"), f"{name}.final_layer_norm")

    def _linear(self, x: Tensor, name: str) -> Tensor:
        return functional.linear(x, *self.parameters(name))

    def _normalise(self, x: Tensor, name: str) -> Tensor:
        return functional.layer_norm(x, [detr.WIDTH], *self.parameters(name), detr.EPSILON)


def _positions(rows: int, columns: int) -> Tensor:
    def code(cells: int) -> np.ndarray:
        places = (np.arange(1, cells + 1) / cells - 0.5) * min(cells / detr.LEAST_GRID, 1) + 0.5
        return np.sin(places[:, None] * detr.FREQUENCIES + detr.PHASES)

    grid = np.hstack([np.repeat(code(rows), columns, axis=0), np.tile(code(columns), (rows, 1))])
    return torch.from_numpy(grid).float()
