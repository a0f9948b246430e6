"""Turn an ONNX model into rows: fields, operators, workloads, faults and the model with its totals."""

import hashlib
from collections.abc import Generator, Iterable
from typing import Any

import orjson
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet
from onnx import ModelProto, TensorProto, ValueInfoProto

from zooaudit.core.rows import Field, layout
from zooaudit.graphs.readers.onnx.graph import Graph, Node, Value
from zooaudit.graphs.readers.onnx.macs import PACKED, cost, is_counted
from zooaudit.graphs.readers.onnx.shapes import check, infer, reason
from zooaudit.graphs.readers.onnx.tensors import INDEX_TYPES, attribute_value, describe, elements, text, type_name
from zooaudit.graphs.readers.onnx.types import shape_of, spelling
from zooaudit.graphs.readers.onnx.uses import needs
from zooaudit.graphs.readers.onnx.weights import Weights
from zooaudit.graphs.rows import Model, Op, OpWeights, Output
from zooaudit.reading.contract import Batch, Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input, to_json
from zooaudit.reading.validation import schema
from zooaudit.weights.rows import Metadata, Tensor

PROTOBUF_BYTES = 2**31
_LONGEST_TEXT = 2**16
_SETTINGS_AS_INPUTS = ("Resize", "Upsample", "Clip", "Pad", "Dropout")  # attributes until opsets 9 to 12
_INTEGER_WEIGHTS = ("QLinearConv", "QGemm", "DequantizeLinear")  # their int32 constants are biases
_NEUTRAL = {"strides": 1, "dilations": 1, "pads": 0, "output_padding": 0}


def rows(source: Input) -> Rows:
    model = _parse(source)
    extra = yield from _validate(model)
    with Weights(source.companions, source.absent) as weights:
        graph = Graph(model, weights)
    yield Batch(Tensor, weights.tensors)
    yield from (Metadata(text(each.key), text(each.value)[:_LONGEST_TEXT]) for each in model.metadata_props)
    check(graph)
    yield from needs(model, graph)
    infer(graph, source.settings.get("input_shapes") or {})
    places = {value: -1 - place for place, value in enumerate(graph.inputs)}
    counted: set[Value] = set()
    ops, workloads, unknown = [], {}, None
    for node in graph.nodes:
        attrs = {key: attribute_value(attribute) for key, attribute in node.attributes.items()}
        kind, macs, workload = cost(node, attrs)
        if workload:
            workloads[workload.workload_id] = workload
        parameters = 0 if node.is_call else _parameters(node, attrs, counted)
        if node.in_control_flow and macs != 0:
            macs, unknown = None, unknown or f"{node.name} is in a loop or branch, so how often it runs is not known"
        elif macs is None and not is_counted(node):
            unknown = unknown or f"{node.name} is a {node.op_type}, whose MACs cannot be counted"
        elif macs is None or parameters is None:
            unknown = unknown or reason(node)
        fed = [value for value in node.inputs if value and (value.producer or value in places)]
        shapes = [value.shape for value in node.outputs if value.name]
        ops.append(
            Op(
                node.position,
                node.parent.position if node.parent else None,
                None,
                node.name,
                node.op_type,
                kind,
                to_json(attrs),
                list(attrs),
                to_json(_essence(node, attrs)).decode(),
                [value.producer.position if value.producer else places[value] for value in fed],
                [value.port for value in fed],
                [list(shape) for shape in shapes if shape is not None] if _has_shapes(shapes) else None,
                parameters,
                macs,
                workload.workload_id if workload else None,
            )
        )
    yield Batch(Op, sorted(ops, key=lambda op: op.position))
    yield from (OpWeights(node.position, key) for node in graph.nodes if (key := _weights_key(node)))
    yield from (Output(each.name, each.producer.position, each.port) for each in graph.outputs if each.producer)
    yield from workloads.values()
    yield from graph.faults
    yield from (fault._replace(position=node.position) for node in graph.nodes for fault in node.faults)
    totals = _sum(op.parameters for op in ops), _sum(op.macs for op in ops)
    names = {value.name for value in graph.inputs}
    yield Model(
        "onnx",
        len(model.graph.node),
        *totals,
        (unknown or "the total does not fit in 64 bits") if None in totals else None,
        _interface(info for info in model.graph.input if text(info.name) in names),
        _interface(model.graph.output),
        f"{text(model.producer_name)} {text(model.producer_version)}".strip() or None,
        graph.opsets.get(""),
        *graph.weights.summary(),
        extra,
    )


def _parse(source: Input) -> ModelProto:
    if source.survey.rejection:
        raise Rejected.because(source.survey.rejection)
    if source.end - source.start > PROTOBUF_BYTES:
        raise Rejected("over_limit", "it is over protobuf's limit of 2 GiB: save its weights as external data")
    try:
        model: ModelProto = ModelProto.FromString(source.read(PROTOBUF_BYTES))
    except DecodeError:
        raise Rejected("invalid_protobuf", "the ONNX data is damaged, was cut, or is still being written") from None
    return model


def _validate(model: ModelProto) -> Generator[Field, None, bytes | None]:
    """Yields the fields of the model's outline, and returns those that are unknown, with the model's metadata."""
    record: dict[str, Any] = {
        "ir_version": model.ir_version,
        "opset_import": [{"domain": text(each.domain), "version": each.version} for each in model.opset_import],
        "graph": {
            "node": [text(node.op_type) for node in model.graph.node],
            "input": [text(info.name) for info in model.graph.input],
            "output": [text(info.name) for info in model.graph.output],
        },
    }
    record |= {key: text(value) for key in ("producer_name", "producer_version") if (value := getattr(model, key))}
    for unknown in UnknownFieldSet(model):  # type: ignore[attr-defined]  # the stubs lack __iter__
        record[f"field_{unknown.field_number}"] = unknown.data[:100].hex() if isinstance(unknown.data, bytes) else ""
    rules = schema("onnx")
    shape = Fields(rules)
    shape.observe(record)
    yield from shape.fields()
    yield layout(f"IR {model.ir_version}")
    if problem := rules.violation(record):
        raise Rejected.because(problem)
    if model.ir_version >= 3 and not model.opset_import:
        raise Rejected("cut_short", "no opset follows the graph: the file was cut, or is still being written")
    unknown_fields = shape.unknown(record)
    extra = (orjson.loads(unknown_fields) if unknown_fields else {}) | _metadata(model)
    return to_json(extra) if extra else None


def _metadata(model: ModelProto) -> dict[str, Any]:
    """What the author says of the model, such as its licence. Some tools put whole vocabularies here."""
    found = {
        "metadata_props": {text(each.key): text(each.value)[:_LONGEST_TEXT] for each in model.metadata_props},
        "doc_string": text(model.doc_string)[:_LONGEST_TEXT],
        "domain": text(model.domain),
        "model_version": model.model_version,
    }
    return {key: value for key, value in found.items() if value}


def _has_shapes(shapes: list[Any]) -> bool:
    """Trailing outputs without a shape, such as an old Dropout's mask, are left off; a gap would shift the rest."""
    known = sum(shape is not None for shape in shapes)
    return known > 0 and None not in shapes[:known]


def _parameters(node: Node, attrs: dict[str, Any], counted: set[Value]) -> int | None:
    """A weight counts at the first node that uses it. The scales and zero points of packed weights do not count."""
    counts = []
    for slot, value in enumerate(node.inputs[: 1 if node.op_type in _SETTINGS_AS_INPUTS else None]):
        if value is None or (node.op_type in PACKED and slot in (2, 3, 4)):
            continue
        made = value.fixed and value.producer and value.producer.op_type in ("Constant", "ConstantOfShape")
        is_bias = value.data_type == TensorProto.INT32 and node.op_type in _INTEGER_WEIGHTS
        if (value.tensor or made) and (is_bias or value.data_type not in INDEX_TYPES) and value not in counted:
            counted.add(value)
            sizes = attrs.get("K"), attrs.get("N")
            is_packed = node.op_type in PACKED and slot == 1 and all(isinstance(size, int) for size in sizes)
            counts.append(elements(sizes if is_packed else value.shape))
    return _sum(counts)


def _weights_key(node: Node) -> str | None:
    digests = [value.digest if value else b"" for value in node.inputs]
    digests += [digest for _, digest in sorted(node.digests.items())]
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16] if any(digests) else None


def _essence(node: Node, attrs: dict[str, Any]) -> dict[str, Any]:
    rules = node.schema.attributes if node.schema else {}
    essence = {}
    for key, value in attrs.items():
        if key in rules and value == attribute_value(rules[key].default_value):
            continue
        if key in _NEUTRAL and isinstance(value, list) and all(element == _NEUTRAL[key] for element in value):
            continue
        if (key, value) != ("auto_pad", "VALID") and not (key == "kernel_shape" and "Conv" in node.op_type):
            essence[key] = value
    for slot, source in enumerate(node.inputs):
        if source and source.tensor:
            essence[f"input {slot}"] = describe(source.tensor, values=slot > 0 and node.op_type in _SETTINGS_AS_INPUTS)
    return essence


def _interface(infos: Iterable[ValueInfoProto]) -> bytes:
    described = []
    for info in infos:
        tensor, shape = info.type.tensor_type, shape_of(info.type)
        names = None if shape is None else [text(dim.dim_param) or None for dim in tensor.shape.dim]
        dtype = _dtype(tensor.elem_type) if tensor.elem_type else spelling(info.type)
        described.append({"name": text(info.name), "shape": shape, "dtype": dtype, "axes": names})
    return to_json(described)


def _dtype(element: int) -> str:
    return "str" if element == TensorProto.STRING else type_name(element)


def _sum(counts: Iterable[int | None]) -> int | None:
    known = list(counts)
    total = sum(filter(None, known))
    return None if None in known or total >= 2**63 else total
