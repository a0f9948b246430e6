"""Infer the shapes in an ONNX graph with `onnx.shape_inference`, and explain those that stay unknown."""

import re
from collections.abc import Iterator, Mapping, Sequence

from onnx import GraphProto, ModelProto, ValueInfoProto, checker, shape_inference

from zooaudit.graphs.readers.onnx.graph import Graph, Node, Shape, Value
from zooaudit.graphs.readers.onnx.tensors import MOST_DIMENSIONS, elements
from zooaudit.graphs.rows import Fault

_LONGEST_PROPAGATED = 100_000  # data propagation allocates for each element of a vector
_FAILURES = (shape_inference.InferenceError, checker.ValidationError, ValueError, RuntimeError, IndexError)
_MISMATCH = re.compile(r"node name: n(\d+)\): \[ShapeInferenceError\] (?!Inference error)([^\n]+)")


def stated(info: ValueInfoProto) -> Shape | None:
    tensor = info.type.tensor_type
    if not tensor.HasField("shape") or len(tensor.shape.dim) > MOST_DIMENSIONS:
        return None
    return tuple(
        dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else None for dim in tensor.shape.dim
    )


def infer(graph: Graph, given: Mapping[str, Sequence[int]]) -> None:
    _set_inputs(graph, given)
    errors = _run(graph, propagate=False)
    shapes = [value.shape for value in graph.values.values()]
    longest = max((shape[0] or 0 for shape in shapes if shape and len(shape) == 1), default=0)
    if longest <= _LONGEST_PROPAGATED and any(elements(shape) is None for shape in shapes):
        errors = _run(graph, propagate=True)
    for serial, cause in _MISMATCH.findall(errors):
        node = graph.nodes[int(serial)] if int(serial) < len(graph.nodes) else None
        if node and all(value.shape is not None for value in node.inputs if value) and "external" not in cause:
            mismatch(node, cause.strip().rstrip(".")[:200])


def mismatch(node: Node, cause: str) -> None:
    if not any(fault.code == "shape_mismatch" for fault in node.faults):
        node.faults.append(Fault("shape_mismatch", node.op_type, f"at {node.name} ({node.op_type}), {cause}", False))


def reason(node: Node) -> str:
    """Why a node's shapes are unknown, traced back to where that began."""
    seen = {node}
    while not node.faults and (value := next(filter(_is_open, filter(None, node.inputs)), None)):
        if value.producer is None:
            return f"{node.name} needs the shape of the input {value.name}: set it in `input_shapes`"
        if value.producer in seen:
            break
        seen.add(node := value.producer)
    cause = f": {node.faults[0].message}" if node.faults else ""
    return f"shape inference stops at {node.name} ({node.op_type}){cause}"


def _is_open(value: Value) -> bool:
    return elements(value.shape) is None


def _set_inputs(graph: Graph, given: Mapping[str, Sequence[int]]) -> None:
    main, overruled = graph.copy.graph, False
    for value, info in zip(graph.inputs, main.input, strict=True):
        if (dims := given.get(value.name)) is not None and info.type.HasField("tensor_type"):
            before = stated(info) or ()
            overruled |= any(old not in (None, new) for old, new in zip(before, dims, strict=False))
            info.type.tensor_type.shape.Clear()
            for dim in dims:
                info.type.tensor_type.shape.dim.add(dim_value=dim)
    for each in _graphs(main) if overruled else ():  # the file's other shapes are for its own input size
        for info in (*each.value_info, *each.output):
            if info.type.HasField("tensor_type"):
                info.type.tensor_type.ClearField("shape")


def _run(graph: Graph, *, propagate: bool) -> str:
    """Store the inferred shapes and return the errors. Only strict mode reports errors, but it gives no shapes."""
    errors = ""
    inferred: ModelProto = graph.copy
    for strict in (True, False):
        try:
            inferred = shape_inference.infer_shapes(graph.copy, strict_mode=strict, data_prop=propagate)
            break
        except _FAILURES as error:
            errors = errors or str(error)
    for each in _graphs(inferred.graph):
        for info in (*each.input, *each.value_info, *each.output):
            if (value := graph.values.get(info.name)) and value.tensor is None and (shape := stated(info)) is not None:
                value.shape, value.data_type = shape, info.type.tensor_type.elem_type
    return errors


def _graphs(graph: GraphProto) -> Iterator[GraphProto]:
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from _graphs(attribute.g)
