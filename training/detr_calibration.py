"""Measure what DETR's 8-bit form needs, so that users can convert it without any photos: the range of each
activation in the backbone, and which feed-forward neurons of the transformer are at work.

    python -m training.detr_calibration DATA WEIGHTS    (WEIGHTS is the published model.safetensors)
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

from photo_tagger.assets import resource
from photo_tagger.models import detr
from photo_tagger.models.layers import Layers, Weights
from photo_tagger.models.runtime import open_network
from photo_tagger.vision.pixels import fit

ROUNDS = 12
CLIPPED = 1e-5  # the share of a picture's values given up at each end, for finer steps between the rest
IDLE = 0.002  # the share of a layer's output energy that its dropped neurons may carry


def pictures(train: Path) -> Iterator[np.ndarray]:
    """Pets, portraits, and rooms with people pasted in, since the training sets hold no group photo."""
    chance = random.Random(0)

    def any_of(name: str) -> Image.Image:
        paths = sorted(path for path in (train / name).rglob("*") if path.suffix in (".jpg", ".png"))
        return Image.open(chance.choice(paths)).convert("RGB")

    def gathering(width: int, height: int) -> np.ndarray:
        scene = any_of("backgrounds").resize((width, height))
        for _ in range(chance.randint(1, 7)):
            size = round(height * chance.uniform(0.25, 1.1))
            place = chance.randint(-size // 8, width - size // 3), chance.randint(0, height - size * 2 // 3)
            scene.paste(any_of("figures/people").resize((size // 2, size), Image.Resampling.BICUBIC), place)
        return np.asarray(scene)

    for _ in range(ROUNDS):
        yield from (fit(np.asarray(any_of(name)), 256) for name in ("dogs", "faces", "pet-heads"))
        yield from (gathering(288, 224), gathering(448, 320))


def calibrate(weights: Weights, samples: Iterator[np.ndarray]) -> dict[str, np.ndarray]:
    net = Layers(weights, int8=False)
    detr.assemble(net, ranges={})
    outputs = {name: (value, None) for name, value in net.activations.items()}
    network = open_network(net.model(outputs).SerializeToString())
    ends, energies = defaultdict(list), defaultdict(float)
    for pixels in samples:
        for name, values in zip(outputs, network.run(None, {"image": pixels[None]}), strict=True):
            if name.endswith(".fc1"):
                energies[name] += np.square(values[0]).mean(axis=0)
            else:
                ends[name].append(np.quantile(values, [CLIPPED, 1 - CLIPPED]))
    ranges = {name: _range(np.array(seen)) for name, seen in ends.items()}
    return ranges | {
        name: _busy(energy * np.square(weights[f"{name.removesuffix('.fc1')}.fc2.weight"]).sum(axis=0))
        for name, energy in energies.items()
    }


def _range(ends: np.ndarray) -> np.ndarray:
    """Wide enough for nine pictures in ten, and holding zero."""
    return np.array([min(np.quantile(ends[:, 0], 0.1), 0), np.quantile(ends[:, 1], 0.9)], np.float32)


def _busy(energies: np.ndarray) -> np.ndarray:
    """A mask of the neurons to keep; a multiple of 32 of them, which suits the kernels."""
    order = np.argsort(energies, kind="stable")
    idle = np.searchsorted(np.cumsum(energies[order]), IDLE * energies.sum()) // 32 * 32
    return np.isin(np.arange(len(energies)), order[idle:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("weights", type=Path)
    arguments = parser.parse_args()
    calibration = calibrate(load_file(arguments.weights), pictures(arguments.data / "train"))
    np.savez_compressed(resource(detr.CALIBRATION), **calibration)
    print("neurons kept:", *(mask.sum() for mask in calibration.values() if mask.dtype == bool))


if __name__ == "__main__":
    main()
