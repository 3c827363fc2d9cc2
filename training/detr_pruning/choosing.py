"""Which channels to keep: those that spare the boxes of people and animals the most error for their cost."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch

from photo_tagger.vision.figures.detr import ANIMALS, PEOPLE
from training.detr_pruning.network import Detr

CLASSES = [kind.coco_class for kind in PEOPLE + ANIMALS]
FOUND = 0.7  # the chance beyond which a query's answer matters
BOX_WEIGHT, ODDS_WEIGHT = 10, 0.5  # on a box's error in its own sizes, and on that of the log odds
STEP = 16  # channels; the kernels work on so many at once
RIDGE = 1e-3


class Ranking(NamedTuple):
    """Of a layer's output channels."""

    order: np.ndarray  # the most useful first
    errors: np.ndarray  # by the number kept
    moments: np.ndarray | None  # of a convolution's channels; the neurons of a transformer are too many
    places: int  # the pixels or tokens at which it is worked out


def readers(layer: str) -> list[str]:
    """The layers that read this one. There are none if it adds to a shortcut, which keeps its width."""
    if layer == "stem":
        return ["layer1.0.conv1", "layer1.0.downsample.0"]
    return [f"{layer[:-1]}{int(layer[-1]) + 1}"] if layer.endswith(("conv1", "conv2", "fc1")) else []


def rank(net: Detr, pictures: Iterable[np.ndarray]) -> dict[str, Ranking]:
    """Errors are weighed by the Fisher information of each layer's outputs, in which every picture has the
    same say. The pictures are of one size.
    """
    moments, fishers, count = defaultdict(float), defaultdict(float), 0
    for pixels in pictures:
        chances, boxes = net.detected(torch.tensor(pixels[None], dtype=torch.float32, requires_grad=True))
        chances = chances[..., CLASSES].sum(-1, keepdim=True)
        answers = [BOX_WEIGHT * boxes / boxes[..., [2, 3, 2, 3]].detach(), ODDS_WEIGHT * chances.logit(1e-4)]
        answers = torch.cat(answers, -1)[chances[..., 0] > FOUND]
        if not len(answers):
            continue
        layers = {name: output for name, output in net.seen.items() if readers(name)}
        slopes = torch.autograd.grad((answers * torch.randn_like(answers)).sum(), list(layers.values()))
        outputs = [output.detach().flatten(0, -2) for output in layers.values()]
        slopes = [slope.flatten(0, -2) for slope in slopes]
        scale = sum((output * slope).square().sum() for output, slope in zip(outputs, slopes, strict=True))
        count += 1
        for name, output, slope in zip(layers, outputs, slopes, strict=True):
            if name.endswith("fc1"):
                fishers[name] += ((output * slope).square().sum(0) / scale).numpy()
                continue
            heed = slope.norm(dim=1) / slope.square().sum(1).mean().sqrt() + 0.2  # more where the figures are
            moments[name] += ((output.T * heed / heed.sum()) @ output).double().numpy()
            fishers[name] += (slope.T @ slope / scale).double().numpy()

    rankings = {}
    for name, fisher in fishers.items():
        own = None
        if name in moments:
            own = (moments[name] + RIDGE * np.diag(moments[name]).mean() * np.eye(len(fisher))) / count
        order, gains = (np.argsort(-fisher), -np.sort(-fisher)) if own is None else _greedily(own, fisher)
        errors = np.r_[np.cumsum(gains[::-1])[::-1], 0] / count
        rankings[name] = Ranking(order, errors, own, layers[name][..., 0].numel())
    return rankings


def _greedily(moments: np.ndarray, fisher: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each channel in turn that best explains what those before it leave of all the others, and its gain."""
    left, weighed, order, gains = moments.copy(), fisher @ moments, [], []
    for _ in moments:
        worth = (left * weighed).sum(axis=0) / np.maximum(np.diag(left), 1e-12)
        worth[order] = -np.inf
        order.append(best := worth.argmax())
        gains.append(worth[best])
        share = left[best] / left[best, best]
        weighed -= np.outer(weighed[:, best], share)
        left -= np.outer(left[:, best], share)
    return np.array(order), np.array(gains)


def widths(net: Detr, rankings: dict[str, Ranking], share: float) -> dict[str, int]:
    """Narrow whichever layer loses least for the work saved, until this share of their work is left."""
    source = {reader: name for name in rankings for reader in readers(name)}
    kept = {name: len(ranking.order) for name, ranking in rankings.items()}
    places = {
        name: rankings[name if name in rankings else source[name]].places for name in [*rankings, *source]
    }
    places["stem"] *= 4  # it is pooled afterwards

    def work(kept: dict[str, int]) -> int:
        total = 0
        for name, count in places.items():
            outputs, inputs, *window = net.weights[f"{name}.weight"].shape
            total += count * kept.get(name, outputs) * kept.get(source.get(name), inputs) * np.prod(window)
        return total

    def price(name: str) -> float:
        errors, narrower = rankings[name].errors, kept[name] - STEP
        return (errors[narrower] - errors[kept[name]]) / (now - work(kept | {name: narrower}))

    goal = share * work(kept)
    while (now := work(kept)) > goal:
        kept[min((name for name in kept if kept[name] > 2 * STEP), key=price)] -= STEP
    return kept


def first_plan(rankings: dict[str, Ranking], kept: dict[str, int]) -> dict[str, dict[str, np.ndarray]]:
    """For `photo_tagger.models.pruning`, with mixers by least squares."""
    plan = {"mixers": {}, "inputs": {}, "outputs": {}, "shifts": {}}
    for name, (order, _, moments, _) in rankings.items():
        chosen = plan["outputs"][name] = np.sort(order[: kept[name]])
        for reader in readers(name):
            if moments is None:
                plan["inputs"][reader] = chosen
            else:
                mixer = np.linalg.solve(moments[np.ix_(chosen, chosen)], moments[chosen]).T
                plan["mixers"][reader] = mixer.astype(np.float32)
    return plan
