"""Plan how to prune DETR, so that users can do it without any photos. This needs torch.

    python -m training.detr_pruning DATA WEIGHTS    (WEIGHTS is the published model.safetensors)

Then run `training.ranges`.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file
from torch.nn.functional import binary_cross_entropy, mse_loss

from photo_tagger.assets import resource
from photo_tagger.models import detr, resnet50
from photo_tagger.models.pruning import Plan, pruned
from training.detr_pruning.choosing import CLASSES, first_plan, rank, widths
from training.detr_pruning.network import Detr
from training.scenes import Scenes

RANKED = 400  # pictures
WORK_LEFT = 0.38
STEPS, PICTURES_A_STEP = 1400, 4
LEARNING_RATE = 2e-4
SIZES = (256, 192), (192, 256), (288, 160), (224, 160)
MIMICKED = {
    "layer1.2": 0.1,
    "layer2.3": 0.1,
    "layer3.5": 0.2,
    "projection": 0.5,
    "encoder": 1,
    "chances": 0.002,
    "boxes": 0.1,
}


def distilled(teacher: Detr, plan: Plan, pictures: Iterator[np.ndarray], steps: int) -> Plan:
    """The plan, with mixers and shifts that make the pruned network mimic the whole one."""
    fixed = {entry: {name: torch.tensor(a) for name, a in own.items()} for entry, own in plan.items()}
    narrow = pruned(teacher.weights, fixed)
    shifted = [*plan["mixers"], *plan["inputs"]]
    shifts = {name: torch.zeros_like(narrow[f"{name}.bias"]) for name in shifted}
    learnt = [tensor.requires_grad_() for tensor in [*fixed["mixers"].values(), *shifts.values()]]
    optimiser = torch.optim.Adam(learnt)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.05)
    errors = []
    for step in range(1, steps + 1):
        batch = torch.tensor(np.stack(next(pictures)), dtype=torch.float32)
        student = Detr(pruned(teacher.weights, fixed | {"shifts": shifts}))
        misses = _misses(student, teacher, batch)
        optimiser.zero_grad()
        sum(weight * misses[name] for name, weight in MIMICKED.items()).backward()
        torch.nn.utils.clip_grad_norm_(learnt, 1)
        optimiser.step(), schedule.step()
        errors.append([miss.item() for miss in misses.values()])
        if step % 100 == 0:
            print(f"step {step}: misses", np.mean(errors[-100:], axis=0).round(3), flush=True)
    tuned = {"mixers": fixed["mixers"], "shifts": shifts}
    return {**plan} | {e: {name: t.detach().numpy() for name, t in own.items()} for e, own in tuned.items()}


def _misses(student: Detr, teacher: Detr, pictures: torch.Tensor) -> dict[str, torch.Tensor]:
    """Of some layers, as shares of their variance; and of the answers of the queries that find a figure."""
    (chances, boxes), (true_chances, true_boxes) = student.detected(pictures), teacher.detected(pictures)
    misses = {
        name: mse_loss(student.seen[name], truth) / truth.flatten(0, -2).var(dim=0).mean()
        for name, truth in teacher.seen.items()
        if name in MIMICKED
    }
    found, truly = (each[..., CLASSES].sum(-1).clip(1e-5, 1 - 1e-5) for each in (chances, true_chances))
    offsets = ((boxes - true_boxes) / true_boxes[..., [2, 3, 2, 3]]).abs().mean(-1)
    figures = truly.sum() + 1
    return misses | {
        "chances": binary_cross_entropy(found, truly, reduction="sum") / figures,
        "boxes": (truly**2 * offsets.clip(max=0.5)).sum() / figures,
    }


def batches(scenes: Scenes) -> Iterator[list[np.ndarray]]:
    while True:
        yield from (list(islice(scenes.endless(size), PICTURES_A_STEP)) for size in SIZES)


def save(plan: Plan, path: Path) -> None:
    arrays = {f"{entry}/{name}": array for entry, own in plan.items() for name, array in own.items()}
    compact = {k: a.astype(np.float16 if a.dtype.kind == "f" else np.int16) for k, a in arrays.items()}
    np.savez_compressed(path, **compact)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("weights", type=Path)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    scenes, weights = Scenes(arguments.data / "train"), resnet50.folded(load_file(arguments.weights))
    teacher = Detr({name: torch.from_numpy(array) for name, array in weights.items()})
    rankings = rank(teacher, islice(scenes.endless((288, 224)), RANKED))
    kept = widths(teacher, rankings, WORK_LEFT)
    print("channels kept:", *kept.values())
    save(distilled(teacher, first_plan(rankings, kept), batches(scenes), STEPS), resource(detr.PLAN))


if __name__ == "__main__":
    main()
