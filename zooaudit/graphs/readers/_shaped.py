"""Rows for graphs whose files state the shape of every value, as TFLite and OpenVINO do."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any, NamedTuple

from zooaudit.graphs.rows import Fault, Model, Op, OpWeights, Output
from zooaudit.operators import workloads
from zooaudit.operators.rows import Workload
from zooaudit.reading.contract import Batch, Rows
from zooaudit.reading.input import to_json
from zooaudit.weights.rows import Tensor
from zooaudit.weights.scan import weights_digest

SMALL = 64
"""Elements up to which an integer constant may be a shape or a list of axes, and so is part of the graph."""
INDEX_TYPES = ("int32", "int64", "bool")
_KEEP_THE_BATCH = """conv depthwise_conv deconv dense matmul attention pool norm activation softmax elementwise resize
    pad cast identity output""".split()  # noqa: SIM905

Dims = tuple[int, ...]


@dataclass(eq=False)
class Value:
    name: str
    dtype: str | None
    stated: list[int | None] | None
    """Its shape, with None for a size that is left open."""
    producer: "Node | None" = None
    port: int = 0
    fixed: bool = False
    """It does not depend on the model's inputs."""
    weight: Tensor | None = None

    def __post_init__(self) -> None:
        self.shape = self.stated and list(self.stated)

    @property
    def dims(self) -> Dims:
        if self.shape is None or None in self.shape:
            raise OpenShape(self.name)
        return tuple(size or 0 for size in self.shape)


@dataclass(eq=False)
class Node:
    name: str
    op_type: str
    kind: str
    attrs: dict[str, Any]
    essence: dict[str, Any]
    inputs: list[Value | None] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)
    parent: "Node | None" = None
    line: int | None = None
    parameters: int = 0
    faults: list[Fault] = field(default_factory=list)
    position: int = 0

    def operand(self, slot: int) -> Value:
        value = self.inputs[slot]
        if value is None:
            raise LookupError(slot)
        return value


class Graph(NamedTuple):
    framework: str
    nodes: list[Node]
    """The top-level ones first."""
    inputs: list[Value]
    outputs: list[Value]
    tensors: list[Tensor]
    parameters: int
    written_by: str | None
    batch: int | None = None
    """What the runtime takes for an open batch, if anything."""


class OpenShape(Exception):
    """A size that the count needs is not known."""


Cost = Callable[[Node], Workload | int | None]
"""A node's workload, or its MACs; None if they cannot be counted."""


def rows(graph: Graph, cost: Cost, input_shapes: Mapping[str, Sequence[int]]) -> Rows:
    for position, node in enumerate(graph.nodes):
        node.position = position
    _settle(graph, input_shapes)
    places = {value: -1 - place for place, value in enumerate(graph.inputs)}
    ops, reason = [], None
    for node in graph.nodes:
        found, why_not = _counted(node, cost)
        reason = reason or why_not
        if isinstance(found, Workload):
            yield found
        ops.append(_op(node, found, places))
        yield from (fault._replace(position=node.position, line=node.line) for fault in node.faults)
        weights = [value.weight for value in (*node.inputs, *node.outputs) if value and value.weight]
        if key := weights_digest(weights):
            yield OpWeights(node.position, key)
    yield Batch(Op, ops)
    yield Batch(Tensor, graph.tensors)
    yield from (Output(each.name, each.producer.position, each.port) for each in graph.outputs if each.producer)
    macs, sizes = sum(op.macs or 0 for op in ops), [tensor.bytes for tensor in graph.tensors]
    if max(macs, graph.parameters) >= 2**63:
        reason = "the total does not fit in 64 bits"
    yield Model(
        graph.framework,
        sum(node.parent is None for node in graph.nodes),
        graph.parameters if graph.parameters < 2**63 else None,
        None if reason else macs,
        reason,
        _interface(graph.inputs),
        _interface(graph.outputs),
        graph.written_by,
        weights_sha256=weights_digest(graph.tensors),
        weights_bytes=sum(filter(None, sizes)) if sizes and None not in sizes else None,
    )


def convolution(
    node: Node, data: Dims, kernel: Dims, strides: Dims, padding: Dims, dilation: Dims, groups: int, **rest: Any
) -> Workload:
    """With the types of the node's data; `workloads.convolution` describes the arguments."""
    if kernel[1] * groups == data[1] > 1 == kernel[1] and node.kind == "conv":
        node.kind = "depthwise_conv"
    dtype, out_dtype = _types(node.outputs[0])
    return workloads.convolution(data, kernel, strides, padding, dilation, groups, dtype, out_dtype, **rest)


def same_padding(sizes: Dims, kernel: Dims, strides: Dims, dilation: Dims, *, more_after: bool = True) -> Dims:
    axes = zip(sizes, kernel, strides, dilation, strict=True)
    totals = [max((size - 1) // step * step + gap * (taps - 1) + 1 - size, 0) for size, taps, step, gap in axes]
    less, more = tuple(total // 2 for total in totals), tuple(total - total // 2 for total in totals)
    return less + more if more_after else more + less


def dense(node: Node, outputs: int, inputs: int) -> Workload:
    node.kind = "dense"
    return workloads.dense(prod(node.operand(0).dims) // inputs, inputs, outputs, *_types(node.outputs[0]))


def matrix_product(node: Node, *, left_transposed: bool, right_transposed: bool) -> Workload | int:
    left, right = node.operand(0), node.operand(1)
    if right.fixed and len(right.dims) == 2:
        return dense(node, *(right.dims if right_transposed else right.dims[::-1]))
    return prod(node.outputs[0].dims) * left.dims[-2 if left_transposed and len(left.dims) > 1 else -1]


def recurrent(node: Node, weights: Iterable[Value | None]) -> int:
    """Each weight of each matrix is used once for each step of each sequence."""
    return prod(node.operand(0).dims[:-1]) * sum(prod(each.dims) for each in weights if each and len(each.dims) > 1)


def _types(result: Value) -> tuple[str, str]:
    return ("int8", "int32") if result.dtype in ("int8", "uint8") else (result.dtype or "float32",) * 2


def _counted(node: Node, cost: Cost) -> tuple[Workload | int | None, str | None]:
    """The cost, or why it is not known."""
    try:
        found = cost(node)
    except OpenShape:
        return None, f"the file leaves a size at {node.name} open; if that is the batch, `input_shapes` sets it"
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None, f"the shapes or attributes of {node.name} do not fit together"
    macs = found.macs if isinstance(found, Workload) else found
    if macs is None or not 0 <= macs < 2**63:
        return None, f"the MACs of {node.op_type}, at {node.name}, cannot be counted"
    if macs and node.parent:
        return None, f"{node.name} is in a loop or branch, so how often it runs is not known"
    return found, None


def _settle(graph: Graph, input_shapes: Mapping[str, Sequence[int]]) -> None:
    """The batch that is given is carried through the operators that are sure to keep it."""
    for value in graph.inputs:
        if value.shape and value.shape[0] is None:
            value.shape[0] = next(iter(input_shapes.get(value.name, ())), graph.batch)
    for node in graph.nodes:
        operands = [value for value in node.inputs if value]
        is_fixed = bool(operands) and all(value.fixed for value in operands) and node.kind != "control"
        fed = [value.shape for value in operands if not value.fixed and value.shape]
        for value in node.outputs:
            value.fixed |= is_fixed
            if value.shape and value.shape.count(None) == 1 and fed:
                value.shape[value.shape.index(None)] = _open_size(node, value.shape, fed)


def _open_size(node: Node, shape: list[int | None], fed: list[list[int | None]]) -> int | None:
    others = prod(size for size in shape if size is not None)
    if node.op_type.lower() in ("reshape", "squeeze", "unsqueeze", "expand_dims", "transpose"):
        total = None if None in fed[0] else prod(size or 0 for size in fed[0])
        return total // others if total and others and total % others == 0 and total < 2**63 else None
    axis = str(node.attrs.get("axis", 0))
    keeps_batch = node.kind in _KEEP_THE_BATCH or (node.kind in ("concat", "gather") and axis != "0")
    keeps_batch |= node.kind in ("reduce", "recurrent", "slice", "split") and fed[0][0] == 1
    batches = {each[0] for each in fed if len(each) >= len(shape)}
    if shape[0] is None and keeps_batch and batches and None not in batches:
        return max(size or 0 for size in batches)
    return None


def _op(node: Node, cost: Workload | int | None, places: Mapping[Value, int]) -> Op:
    fed = [value for value in node.inputs if value and (value.producer or value in places)]
    shapes = [value.shape for value in node.outputs if value.shape is not None]
    return Op(
        node.position,
        node.parent.position if node.parent else None,
        node.line,
        node.name,
        node.op_type,
        node.kind,
        to_json(node.attrs),
        list(node.attrs),
        to_json(node.essence).decode(),
        [value.producer.position if value.producer else places[value] for value in fed],
        [value.port for value in fed],
        shapes if shapes and len(shapes) == len(node.outputs) else None,
        node.parameters,
        cost.macs if isinstance(cost, Workload) else cost,
        cost.workload_id if isinstance(cost, Workload) else None,
    )


def _interface(values: Iterable[Value]) -> bytes:
    return to_json([{"name": value.name, "dtype": value.dtype, "shape": value.stated} for value in values])
