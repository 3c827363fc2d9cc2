"""Measure the range of each activation in DETR's backbone, so that users can quantise it without photos.

python -m training.detr_ranges DATA WEIGHTS    (WEIGHTS is the published model.safetensors)
"""

import argparse
import json
import random
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

from photo_tagger.assets import resource
from photo_tagger.models import detr, resnet50
from photo_tagger.models.layers import Layers
from photo_tagger.models.runtime import open_network
from photo_tagger.vision.pixels import fit

SETS = ("backgrounds", "dogs", "faces", "figures/people", "pet-heads")
PHOTOS_A_SET = 8
CLIPPED = 1e-5  # the share of a photo's values given up at each end, for finer steps between the rest


def photos(data: Path):
    chance = random.Random(0)
    for name in SETS:
        paths = sorted(path for path in (data / "train" / name).rglob("*") if path.suffix in (".jpg", ".png"))
        for path in chance.sample(paths, PHOTOS_A_SET):
            yield fit(np.asarray(Image.open(path).convert("RGB")), 320)


def measure(weights, pictures) -> dict[str, list[float]]:
    net = Layers(weights, int8=False)
    operators = resnet50.FloatOperators(net)
    resnet50.features(operators, net.input("image", np.uint8, detr.IMAGE_SHAPE))
    outputs = {name: (value, None) for name, value in operators.activations.items()}
    network = open_network(net.model(outputs).SerializeToString())
    ends = [
        [np.quantile(values, [CLIPPED, 1 - CLIPPED]) for values in network.run(None, {"image": pixels[None]})]
        for pixels in pictures
    ]
    least, greatest = np.quantile(ends, 0.1, axis=0)[:, 0], np.quantile(ends, 0.9, axis=0)[:, 1]
    return {
        name: [round(float(min(low, 0)), 4), round(float(high), 4)]
        for name, low, high in zip(outputs, least, greatest, strict=True)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("weights", type=Path)
    arguments = parser.parse_args()
    ranges = measure(load_file(arguments.weights), photos(arguments.data))
    lines = ",\n".join(f"  {json.dumps(name)}: {ends}" for name, ends in ranges.items())
    resource("detr_ranges.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
