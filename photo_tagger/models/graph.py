"""A small builder of ONNX graphs."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import helper, numpy_helper

MICROSOFT = "com.microsoft"  # the domain of ONNX Runtime's own fused and quantised operators
OPSETS = {"": 18, MICROSOFT: 1}
IR_VERSION = 9

Shape = Sequence[int | str]  # a string names a size that varies from call to call
Operand = str | np.ndarray | np.generic | Sequence[int] | None


class Graph:
    """Values are known by name. An operand that is no name becomes a constant; None leaves one out.

    graph = Graph()
    x = graph.input("x", np.float32, ["batch", 3])
    model = graph.model({"y": (graph.op("Mul", x, np.float32(2)), ["batch", 3])})
    """

    def __init__(self) -> None:
        self._inputs: list[onnx.ValueInfoProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._numbers = count()

    def input(self, name: str, dtype: DTypeLike, shape: Shape) -> str:
        self._inputs.append(_value(name, dtype, shape))
        return name

    def op(self, kind: str, *operands: Operand, domain: str = "", **attributes: Any) -> str:
        """Add an operator, and return the name of its result."""
        inputs = [self._name_of(operand) for operand in operands]
        result = f"{kind}{next(self._numbers)}"
        self._nodes.append(helper.make_node(kind, inputs, [result], result, domain=domain, **attributes))
        return result

    def optional(self, condition: str, value: str, step: Callable[[str], str]) -> str:
        """`step(value)` where the condition holds; elsewhere the value itself, at no cost."""
        skip = self._branch(lambda: self.op("Identity", value))
        return self.op("If", condition, then_branch=self._branch(lambda: step(value)), else_branch=skip)

    def model(self, outputs: Mapping[str, tuple[str, Shape | None]]) -> onnx.ModelProto:
        """The finished model. Each output is a float value and its shape, by the name that callers use."""
        renamings = [helper.make_node("Identity", [value], [name]) for name, (value, _) in outputs.items()]
        results = [_value(name, np.float32, shape) for name, (_, shape) in outputs.items()]
        graph = helper.make_graph(self._nodes + renamings, "network", self._inputs, results, self._constants)
        opsets = [helper.make_opsetid(*opset) for opset in OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

    def _branch(self, build: Callable[[], str]) -> onnx.GraphProto:
        outer = self._nodes, self._constants
        self._nodes, self._constants = [], []
        result = build()
        branch = helper.make_graph(
            self._nodes, result, [], [_value(result, np.float32, None)], self._constants
        )
        self._nodes, self._constants = outer
        return branch

    def _name_of(self, operand: Operand) -> str:
        if operand is None or isinstance(operand, str):
            return operand or ""
        array = np.asarray(operand)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        name = f"constant{next(self._numbers)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name


def _value(name: str, dtype: DTypeLike, shape: Shape | None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
