"""Intel's person-reidentification-retail-0287, an OSNet (Zhou and others, 2019), repaired for ONNX Runtime.

Input: `data`, float RGB from 0 to 255 (1, 3, 256, 96). Output: `reid_embedding` (1, 256), not normalised.
Departure: it was published for a width of 128, which takes a third longer and tells people apart no better.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

GROUPS = 16  # of channels, in each group normalisation
EPSILON = 1e-5
WIDTH, STRIDE = 96, 16  # of the input, and of the last feature map's cells in it


def convert(published: Path) -> onnx.ModelProto:
    model = repair(published)
    _narrow(model.graph)
    return model


def repair(published: Path) -> onnx.ModelProto:
    """As published it gives NaN: ONNX's MeanVarianceNormalization has no epsilon under its square root."""
    model = onnx.load(published, format="protobuf")
    graph = model.graph
    for node in graph.node:
        if node.op_type == "MeanVarianceNormalization":
            inputs = [*node.input, "unit_scale", "zero_bias"]
            node.CopyFrom(helper.make_node("InstanceNormalization", inputs, node.output, epsilon=EPSILON))
    used = {name for node in graph.node for name in node.input}
    weights = [weight for weight in graph.initializer if weight.name in used]  # each unused one is a warning
    weights.append(numpy_helper.from_array(np.ones(GROUPS, np.float32), "unit_scale"))
    weights.append(numpy_helper.from_array(np.zeros(GROUPS, np.float32), "zero_bias"))
    repaired = helper.make_graph(graph.node, graph.name, graph.input, graph.output, weights)
    return helper.make_model(repaired, opset_imports=model.opset_import, ir_version=model.ir_version)


def _narrow(graph: onnx.GraphProto) -> None:
    """Only the last convolution depends on the width: its kernel covers the whole feature map."""
    graph.input[0].type.tensor_type.shape.dim[-1].dim_value = WIDTH
    last = [node for node in graph.node if node.op_type == "Conv"][-1]
    stored = next(weight for weight in graph.initializer if weight.name == last.input[1])
    kernel, columns = numpy_helper.to_array(stored), WIDTH // STRIDE
    # Each old column's weight is shared among the new columns that it overlaps.
    pieces = kernel.repeat(columns, axis=-1) / columns
    narrowed = pieces.reshape(*kernel.shape[:-1], columns, -1).sum(axis=-1)
    stored.CopyFrom(numpy_helper.from_array(narrowed, stored.name))
    next(each for each in last.attribute if each.name == "kernel_shape").ints[-1] = columns
