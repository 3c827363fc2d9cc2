"""YuNet as published takes 640×640 pictures only, though nothing in it depends on their size."""

from pathlib import Path

import onnx


def convert(published: Path) -> onnx.ModelProto:
    """The same network, for any height and width that are multiples of 32."""
    model = onnx.load(published, format="protobuf")
    del model.graph.value_info[:]
    _, _, height, width = model.graph.input[0].type.tensor_type.shape.dim
    height.dim_param, width.dim_param = "height", "width"
    for output in model.graph.output:
        output.type.tensor_type.shape.dim[1].dim_param = f"{output.name}_cells"
    return model
