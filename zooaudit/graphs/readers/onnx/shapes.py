"""Infers an ONNX graph twice: as a runtime does while loading it, then for the counts. Says why a shape is unknown."""

import re
from collections.abc import Mapping, Sequence

from zooaudit.graphs.readers.onnx.graph import Graph, Node, Shape, Value
from zooaudit.graphs.readers.onnx.inference import Inference
from zooaudit.graphs.readers.onnx.tensors import elements
from zooaudit.graphs.readers.onnx.types import agree, shape_of, spelling
from zooaudit.graphs.rows import Fault
from zooaudit.operators.runtimes import ONNX

_SIZED_BY_VALUES = (
    "Range",
    "NonZero",
    "Compress",
    "Unique",
    "NonMaxSuppression",
    "Reshape",
    "Expand",
    "ConstantOfShape",
)


def check(graph: Graph) -> None:
    """Adds the faults that a runtime finds by inference. Which errors refuse a model depends on the release."""
    inference = Inference(graph)
    for value in graph.inputs:
        if value.type is None and value.stated is not None and not value.stated.HasField("opaque_type"):
            graph.faults.append(Fault("wrong_type", "input", f"the input {value.name} has no type", True))
    for value, real in inference.wrong_types:
        message = f"the file says that {value.name} is {spelling(value.stated)}, but it is {real}"
        if value.producer:
            value.producer.refuse("wrong_type", message)
        else:
            graph.faults.append(Fault("wrong_type", "input", message, True))
    for node, error in inference.errors.items():
        node.error = _cause(error)
        mismatch(node, node.error, ONNX)


def infer(graph: Graph, given: Mapping[str, Sequence[int]]) -> None:
    """After `check`: goes on to the shapes that follow from the given ones, and from arithmetic in the graph."""
    shapes = _input_shapes(graph.inputs, given)
    changed = [(value.shape, shape) for value, shape in shapes.items() if value.shape != shape]
    if not changed and not any(_is_open(value) for node in graph.nodes for value in node.outputs if value.name):
        return
    trusts_file = all(before is None or after is None or agree(before, after) for before, after in changed)
    for node, error in Inference(graph, shapes, trusts_file).errors.items():
        # A branch that is not taken need not fit.
        if not node.in_control_flow and all(value.shape is not None for value in node.inputs if value):
            mismatch(node, _cause(error))


def _input_shapes(inputs: list[Value], given: Mapping[str, Sequence[int]]) -> dict[Value, Shape | None]:
    """A size that is given for a named axis also holds for the other inputs that have that axis."""
    axes = {value: value.stated.tensor_type.shape.dim if value.stated else () for value in inputs}
    named = {
        axis.dim_param: size
        for value in inputs
        for axis, size in zip(axes[value], given.get(value.name, ()), strict=False)
        if axis.dim_param.isidentifier()
    }
    shapes: dict[Value, Shape | None] = {}
    for value in inputs:
        if value.name in given:
            shapes[value] = tuple(given[value.name])
        elif (stated := shape_of(value.stated)) is not None:
            shapes[value] = tuple(
                named.get(axis.dim_param, size) for axis, size in zip(axes[value], stated, strict=True)
            )
        else:
            shapes[value] = None
    return shapes


def _cause(error: str) -> str:
    return re.sub(r"\[\w+InferenceError\] ", "", error).strip().partition("\n")[0].rstrip(".")[:200]


def mismatch(node: Node, cause: str, runtime: str | None = None) -> None:
    if not any(fault.code == "shape_mismatch" for fault in node.faults):
        message = f"at {node.name} ({node.op_type}), {cause}"
        node.faults.append(Fault("shape_mismatch", node.op_type, message, False, runtime=runtime))


def reason(node: Node) -> str:
    """Why a node's shapes are unknown, traced back to where that began."""
    seen = {node}
    while not _causes(node) and (value := next(filter(_is_open, filter(None, node.inputs)), None)):
        if value.producer is None:
            return f"{node.name} needs the shape of the input {value.name}: set it in `input_shapes`"
        if value.producer in seen:
            break
        seen.add(node := value.producer)
    cause = "".join(f": {message}" for message in _causes(node)[:1])
    if not cause and node.op_type in _SIZED_BY_VALUES:
        cause = ": its size depends on the values of its inputs"
    return f"shape inference stops at {node.name} ({node.op_type}){cause}"


def _causes(node: Node) -> list[str]:
    return [fault.message for fault in node.faults if fault.code != "unjudged_op"]


def _is_open(value: Value) -> bool:
    return elements(value.shape) is None
