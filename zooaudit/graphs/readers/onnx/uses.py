"""Lists what an ONNX graph needs of a runtime: its versions, and each way in which it uses an operator."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import orjson
from onnx import AttributeProto, ModelProto, defs, shape_inference

from zooaudit.graphs.needs import ABSENT, UNKNOWN, Function, Need, Use, Versions
from zooaudit.graphs.readers.onnx.faults import definition
from zooaudit.graphs.readers.onnx.graph import Graph, Node, Value
from zooaudit.graphs.readers.onnx.inference import Inference
from zooaudit.graphs.readers.onnx.tensors import text
from zooaudit.graphs.readers.onnx.types import spelling

_ATTRIBUTE_TYPES = {number: name for name, number in AttributeProto.AttributeType.items()}
_IDLE_AT_TIMES = ("Identity", "Dropout", "Expand", "Slice", "Transpose", "Reshape", "Squeeze", "Unsqueeze", "Pad")
_NEUTRAL_AT_TIMES = ("Add", "Sub", "Mul", "Div")  # with a constant 0 or 1


def needs(model: ModelProto, graph: Graph) -> Iterator[Need]:
    """After `shapes.check`, which gives the values their types."""
    opsets = {text(each.domain): each.version for each in model.opset_import}
    yield Need([], orjson.dumps(Versions(ir_version=model.ir_version, opsets=opsets)))
    for use, nodes in _uses(graph):
        yield Need([node.position for node in nodes], orjson.dumps(use))


def _uses(graph: Graph) -> Iterator[tuple[Use, list[Node]]]:
    """Calls of local functions and Constant nodes need nothing: a runtime replaces them before it looks for kernels."""
    alike: dict[bytes, list[Node]] = defaultdict(list)
    removable = _removable(graph)
    for node in graph.nodes:
        if not node.is_call and node.op_type != "Constant":
            alike[orjson.dumps(_use(node, graph.opsets.get(node.domain), node in removable))].append(node)
    for written, nodes in alike.items():
        use: Use = orjson.loads(written)
        use["function"] = _function(nodes[0], graph)
        yield use, nodes


def _use(node: Node, opset: int | None, removable: bool) -> Use:
    def type_of(value: Value | None) -> str:
        return (spelling(value.type) or UNKNOWN) if value and value.name else ABSENT

    attributes = node.attributes.items()
    values: dict[str, int | str] = {key: each.i for key, each in attributes if each.type == AttributeProto.INT}
    values |= {key: text(each.s[:80]) for key, each in attributes if each.type == AttributeProto.STRING}
    if values.get("mode", "nearest") != "nearest":  # nothing reads it then
        values.pop("nearest_mode", None)
    return Use(
        domain=node.domain,
        op_type=node.op_type,
        opset=opset,
        inputs=[type_of(value) for value in node.inputs],
        outputs=[type_of(value) for value in node.outputs],
        attributes={key: _ATTRIBUTE_TYPES[each.type] for key, each in attributes},
        values=values,
        error=node.error,
        removable=removable,
        function=None,
    )


def _function(node: Node, graph: Graph) -> Function | None:
    """Reads the standard's function for the node as a model of its own, which calls it once with the node's types."""
    schema: Any = node.schema  # the stubs lack its functions
    if schema is None:
        return None
    opset, depends = graph.opsets.get(node.domain, defs.onnx_opset_version()), schema.has_context_dependent_function
    versions = schema.context_dependent_function_opset_versions if depends else schema.function_opset_versions
    if (version := max((each for each in versions if each <= opset), default=None)) is None:
        return None
    model = _caller(node, graph)
    call = model.graph.node[0]
    types = [value.type.SerializeToString() if value and value.type else b"" for value in node.inputs]
    try:
        if depends:
            written = schema.get_context_dependent_function_with_opset_version(version, call.SerializeToString(), types)
        else:
            written = schema.get_function_with_opset_version(version)
    except (ValueError, RuntimeError, IndexError, defs.SchemaError, shape_inference.InferenceError):
        return None
    function = model.functions.add()
    function.ParseFromString(written)
    if not function.node:
        return None
    function.attribute_proto.extend(
        each.default_value for each in schema.attributes.values() if each.default_value.type
    )
    call.domain = function.domain = "the standard"
    function.name = call.op_type
    inner = Graph(model)
    Inference(inner)
    pairs = ([definition(each.op_type, each.domain, at) for at in (version, opset)] for each in function.node)
    is_old = not depends and any(then and now and then.since_version != now.since_version for then, now in pairs)
    return Function(uses=[use for use, _ in _uses(inner)], opset=version, is_old=is_old)


def _caller(node: Node, graph: Graph) -> ModelProto:
    """A model of this one node."""
    model = ModelProto(ir_version=graph.ir_version)
    for domain, version in graph.opsets.items():
        model.opset_import.add(domain=domain, version=version)
    call = model.graph.node.add(op_type=node.op_type, domain=node.domain)
    call.input.extend(f"x{slot}" if value else "" for slot, value in enumerate(node.inputs))
    call.output.extend(f"y{port}" if value.name else "" for port, value in enumerate(node.outputs))
    for key, attribute in node.attributes.items():
        call.attribute.append(attribute)
        call.attribute[-1].name = key
    for name, value in zip(call.input, node.inputs, strict=True):
        if value:
            model.graph.input.add(name=name, type=value.type)
    return model


def _removable(graph: Graph) -> set[Node]:
    """The nodes that an optimizer may remove before kernels are chosen. It errs towards too many."""
    readers: dict[Value, list[Node]] = defaultdict(list)
    from_shapes: set[Value] = set()  # values that follow from constants and shapes alone
    for node in graph.nodes:
        inputs = list(filter(None, node.inputs))
        for value in inputs:
            readers[value].append(node)
        if node.op_type in ("Shape", "Size") or all(value.fixed or value in from_shapes for value in inputs):
            from_shapes.update(node.outputs)
    measured: set[Node] = set()  # only their shapes are used
    for node in reversed(graph.nodes):
        users = [user for value in node.outputs for user in readers[value]]
        is_inner = users and not any(value.is_output for value in node.outputs)
        if is_inner and all(user.op_type == "Shape" or user in measured for user in users):
            measured.add(node)
    in_branch: set[Node] = set()
    for node in graph.nodes:
        if node.parent and (node.parent in in_branch or _is_decided(node.parent, from_shapes)):
            in_branch.add(node)
    return measured | in_branch | {node for node in graph.nodes if _may_be_idle(node)}


def _is_decided(node: Node, from_shapes: set[Value]) -> bool:
    condition = node.input(0) if node.op_type == "If" else None
    return condition is not None and (condition.fixed or condition in from_shapes)


def _may_be_idle(node: Node) -> bool:
    first = node.input(0)
    if first is None or not node.outputs or (node.outputs[0].is_output and first.producer is None):
        return False
    if node.op_type in _NEUTRAL_AT_TIMES:
        return any(value and value.fixed and set(value.shape or ()) <= {1} for value in node.inputs)
    if node.op_type == "Cast":
        return first.data_type == node.outputs[0].data_type
    return node.op_type in _IDLE_AT_TIMES
