"""The rows of a parsed MXNet symbol: its operators, workloads and faults, and the model with its totals."""

from collections import Counter
from collections.abc import Mapping, Sequence

from zooaudit.graphs.readers.mxnet.document import ASSUMED_VERSION, Document
from zooaudit.graphs.readers.mxnet.graph import DATA, WEIGHT, Graph, Node
from zooaudit.graphs.readers.mxnet.shapes import Inference, Outcome, infer, stated_shape
from zooaudit.graphs.readers.mxnet.weights import weight_rows
from zooaudit.graphs.rows import Fault, Model, Op, OpWeights, WeightType
from zooaudit.reading.contract import Batch, Rejected, Rows
from zooaudit.reading.input import Companion, to_json

NOT_JUDGED = ["*"]
"""The `attr_keys` of a node that no output depends on. MXNet checks only that its operator exists."""

_COUNTED = ("conv", "depthwise_conv", "deconv", "dense")
_DTYPES = {"1": "float64", "2": "float16", "3": "uint8", "4": "int32", "5": "int8", "6": "int64", "7": "bool"}
_DTYPES |= {"8": "int16", "9": "uint16", "10": "uint32", "11": "uint64", "12": "bfloat16"}
_UNREACHED = Outcome()


def rows(document: Document, input_shapes: Mapping[str, Sequence[int]], weights: Companion | None) -> Rows:
    graph = Graph(document)
    if any(node.operator and node.operator.op_type == "tvm_op" for node in graph.operators):
        raise Rejected("other_format", "a graph for TVM's executor, not an MXNet symbol")
    numpy = bool(document.graph.get("attrs", {}).get("is_np_shape", ("int", 0))[1])
    inference = infer(graph, input_shapes, numpy)
    ops = _ops(graph, inference)
    yield Batch(Op, ops)
    outcomes = inference.outcomes.values()
    yield from {each.workload.workload_id: each.workload for each in outcomes if each.workload}.values()
    yield from document.faults
    yield from _faults(graph, inference)
    if weights:
        yield from weight_rows(weights)
        for node in graph.operators:
            if names := [source.name for source, _ in node.inputs if not source.operator and source.role == WEIGHT]:
                yield OpWeights(node.position, to_json(names).decode())
    else:
        yield from _stated_types(graph, ops)
    parameters, macs, reason = _totals(graph, inference, ops)
    version = document.version
    yield Model(
        "mxnet",
        graph.top_level,
        parameters,
        macs,
        reason,
        to_json([_input(node, numpy) for node in graph.inputs]),
        to_json([{"name": f"{node.name}:{port}" if port else node.name, "shape": None} for node, port in graph.heads]),
        None if version == ASSUMED_VERSION else f"mxnet {version // 10000}.{version // 100 % 100}.{version % 100}",
        None,
        weights.full_sha256 if weights else None,
        weights.full_size if weights else None,
        document.extra,
    )


def _stated_types(graph: Graph, ops: list[Op]) -> list[WeightType]:
    """Without a `.params` file. A weight that states no type gets the inputs', unless the graph changes types."""
    inputs = {_dtype(node) for node in graph.inputs}
    is_cast = any(op.op_kind == "cast" or "quantize" in op.op_type for op in ops)
    usual = inputs.pop() if len(inputs) == 1 and not is_cast else None
    parameters = {op.position: op.parameters for op in ops}
    counts: Counter[str | None] = Counter()
    for node in graph.operators:
        if weight := next((each for each, _ in node.inputs if not each.operator and each.role == WEIGHT), None):
            is_stated = weight.attrs.get("__dtype__") not in (None, "-1")
            counts[_dtype(weight) if is_stated else usual] += parameters.get(node.position) or 1
    return [WeightType(dtype, min(count, 2**62)) for dtype, count in counts.items() if dtype and None not in counts]


def _dtype(node: Node) -> str:
    """MXNet binds a variable that states no type as float32."""
    return _DTYPES.get(str(node.attrs.get("__dtype__")), "float32")


def _input(node: Node, numpy: bool) -> dict[str, object]:
    return {"name": node.name, "shape": stated_shape(node.attrs, numpy), "dtype": _dtype(node)}


def _ops(graph: Graph, inference: Inference) -> list[Op]:
    """A weight counts at the first operator that uses it, which for a fused node is one inside it."""
    ops: dict[int, Op] = {}
    counted: set[Node] = set()
    for node in graph.order:
        operator = node.operator
        assert operator
        producers, ports = [], []
        parameters: int | None = 0
        for source, port in node.inputs:
            if source.operator or source.role == DATA:
                producers.append(source.position)
                ports.append(port)
            elif source.role == WEIGHT and node.uses and source not in counted:
                counted.add(source)
                size = inference.size(source)
                parameters = None if size is None or parameters is None else parameters + size
        outcome = inference.outcomes.get(node, _UNREACHED)
        kind, macs, workload_id = "fused" if node.heads and operator.kind != "control" else operator.kind, None, None
        if workload := outcome.workload:
            macs, workload_id = workload.macs, workload.workload_id
            if kind in ("conv", "depthwise_conv"):
                kind = "depthwise_conv" if workload.op.startswith("depthwise") else "conv"
        elif not node.uses or node.heads or (operator.known and kind not in _COUNTED):
            macs = 0
        ops[node.position] = Op(
            node.position,
            node.parent.position if node.parent else None,
            graph.line(node),
            node.name,
            operator.op_type,
            kind,
            operator.attrs,
            operator.attr_keys if node.uses or node.parent else NOT_JUDGED,
            operator.essence,
            producers,
            ports,
            outcome.outputs,  # type: ignore[arg-type]  # Arrow takes tuples for lists
            parameters if parameters is None or parameters < 2**63 else None,
            macs,
            workload_id,
            node.extra,
        )
    return [ops[position] for position in range(len(ops))]


def _faults(graph: Graph, inference: Inference) -> list[Fault]:
    faults = graph.faults()
    for node in graph.operators:
        if node.operator and node.operator.faults and (node.uses or node.parent):
            faults += [graph.place(fault, node) for fault in node.operator.faults]
    for node in inference.mismatches:
        assert node.operator
        faults.append(graph.place(Fault("shape_mismatch", node.operator.op_type, inference.reason(node), False), node))
    return faults


def _totals(graph: Graph, inference: Inference, ops: list[Op]) -> tuple[int | None, int | None, str | None]:
    """Parameters, MACs, and why either is unknown."""
    if lost := next((variable for variable in graph.variables if variable.lost), None):
        return None, None, f"a node is missing from the file: {lost.name}"
    parameters = _sum([op.parameters for op in ops])
    macs = _sum([op.macs for op in ops])
    if parameters is not None and macs is not None:
        return parameters, macs, None
    for op in ops:
        node = graph.operators[op.position]
        if (op.macs is None or op.parameters is None) and node not in inference.shapes:
            return parameters, macs, inference.reason(node)
    for variable in graph.variables:
        if variable.role == WEIGHT and inference.size(variable) is None:
            return parameters, macs, inference.reason(variable)
    return parameters, macs, "the total does not fit in 64 bits"


def _sum(counts: list[int | None]) -> int | None:
    total = sum(filter(None, counts))
    return None if None in counts or total >= 2**63 else total
