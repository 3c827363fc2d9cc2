"""Narrowing a network's layers by a plan that holds none of its weights.

A channel that is dropped is not simply lost: the next layer reads its best estimate from those that are kept
(an interpolative decomposition).
"""

from collections.abc import Mapping

import numpy as np

from photo_tagger.assets import resource
from photo_tagger.models.layers import Weights

Plan = Mapping[str, Weights]
ENTRIES = ("mixers", "inputs", "outputs", "shifts")


def stored_plan(name: str) -> Plan:
    with np.load(resource(name)) as stored:
        return {
            entry: {key.removeprefix(f"{entry}/"): stored[key] for key in stored if key.startswith(entry)}
            for entry in ENTRIES
        }


def pruned(weights: Weights, plan: Plan) -> Weights:
    """The plan has these entries, each by layer:

    `mixers`: the matrix that estimates all of a layer's old inputs from its new ones.
    `inputs`, `outputs`: the indices of the channels to keep.
    `shifts`: what to add to its bias after that.
    """
    result = dict(weights)
    for layer, mixer in plan["mixers"].items():
        result[f"{layer}.weight"] = (result[f"{layer}.weight"].swapaxes(1, -1) @ mixer).swapaxes(1, -1)
    for layer, kept in plan["inputs"].items():
        result[f"{layer}.weight"] = result[f"{layer}.weight"][:, kept]
    for layer, kept in plan["outputs"].items():
        for name in f"{layer}.weight", f"{layer}.bias":
            result[name] = result[name][kept]
    for layer, shift in plan["shifts"].items():
        result[f"{layer}.bias"] = result[f"{layer}.bias"] + shift
    return result
