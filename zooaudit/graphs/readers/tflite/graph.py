"""From the tables of a TFLite file to its nodes, values and scanned tensors."""

import struct
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any, TypeVar

from zooaudit.core.rows import layout
from zooaudit.graphs.readers import _shaped
from zooaudit.graphs.readers._shaped import INDEX_TYPES, SMALL, Graph, Node, Value
from zooaudit.graphs.readers.tflite import operators
from zooaudit.graphs.readers.tflite.flatbuffer import FlatBuffer, Table
from zooaudit.graphs.rows import Fault
from zooaudit.operators.kinds import op_kind
from zooaudit.reading.contract import Rejected, Rows
from zooaudit.reading.input import Input
from zooaudit.reading.one_pass import OnePass
from zooaudit.reading.validation import schema
from zooaudit.weights.dtypes import element_count, stored_bytes
from zooaudit.weights.rows import Metadata, Tensor
from zooaudit.weights.scan import Stored, scan_file

# The fields of the tables that we read, in the order of TFLite's schema.
MODEL = IntEnum("MODEL", "version codes subgraphs description buffers old_metadata metadata", start=0)
SUBGRAPH = IntEnum("SUBGRAPH", "tensors inputs outputs operators", start=0)
TENSOR = IntEnum("TENSOR", "shape type buffer name quantization is_variable sparsity signature", start=0)
OPERATOR = IntEnum("OPERATOR", "code inputs outputs", start=0)
BUFFER = IntEnum("BUFFER", "data offset size", start=0)

_DTYPES = dict(
    enumerate(
        """float32 float16 int32 uint8 int64 string bool int16 complex64 int8 float64 complex128 uint64 resource variant
        uint32 uint16 int4 bfloat16 int2 uint4 float8_e4m3fn float8_e5m2""".split()  # noqa: SIM905
    )
)
_BIAS_SLOTS = {"CONV_2D": 2, "DEPTHWISE_CONV_2D": 2, "FULLY_CONNECTED": 2, "CONV_3D": 2, "TRANSPOSE_CONV": 3}
Item = TypeVar("Item")


def read(source: Input) -> Rows:
    file = FlatBuffer(source.stream, source.end)
    root = file.table(0)
    subgraphs, version = root.tables(MODEL.subgraphs), root.number(MODEL.version, "I")
    codes = [operators.code(table) for table in root.tables(MODEL.codes)]
    yield layout(f"schema {version}")
    outline = {"version": version, "subgraphs": len(subgraphs), "operator_codes": [code.op_type for code in codes]}
    if problem := schema("tflite").violation(outline):
        raise Rejected.because(problem)
    model = _Model(file, [_extent(file, table) for table in root.tables(MODEL.buffers)], codes)
    values = [[model.value(table) for table in subgraph.tables(SUBGRAPH.tensors)] for subgraph in subgraphs]
    tensors = model.scan(OnePass(source.stream, source.end))
    nodes = [list(model.nodes(subgraph, its)) for subgraph, its in zip(subgraphs, values, strict=True)]
    inputs, outputs = (
        [_at(values[0], number, "tensor") for number in subgraphs[0].numbers(side)]
        for side in (SUBGRAPH.inputs, SUBGRAPH.outputs)
    )
    called = _called(nodes)
    yield from model.faults
    listed = set(called)
    yield from dict.fromkeys(fault for its in nodes for node in its if node not in listed for fault in node.faults)
    metadata = dict(model.metadata(root))
    yield from (Metadata(key, value) for key, value in metadata.items())
    parameters = sum(node.parameters for its in nodes for node in its)
    graph = Graph("tflite", called, inputs, outputs, tensors, parameters, metadata.get("description"), batch=1)
    yield from _shaped.rows(graph, operators.cost, source.settings.get("input_shapes") or {})


class _Model:
    def __init__(self, file: FlatBuffer, buffers: list[tuple[int, int]], codes: list[operators.Code]) -> None:
        self.faults: list[Fault] = []
        self._file, self._buffers, self._codes = file, buffers, codes
        self._stored: dict[Value, Stored] = {}
        self._listed: set[int] = set()
        self._counted: set[int] = set()
        """Both by the place of the data, which equal constants share."""

    def value(self, table: Table) -> Value:
        name, number = table.text(TENSOR.name), table.number(TENSOR.type, "b")
        dtype, shape = _DTYPES.get(number, f"type {number}"), table.numbers(TENSOR.shape)
        stated = table.numbers(TENSOR.signature) or shape
        value = Value(name, dtype, [size if size >= 0 else None for size in stated])
        buffer = table.number(TENSOR.buffer, "I")
        offset, size = _at(self._buffers, buffer, "buffer") if buffer else (0, 0)
        if number not in _DTYPES:
            self.faults.append(Fault("unknown_type", dtype, f"the tensor {name} has the unknown {dtype}", True))
        if size:
            elements = element_count(shape)
            if elements is None:
                raise Rejected("bad_tensor", f"the tensor {name} has the impossible shape {shape[:32]}")
            needed = None if table.has(TENSOR.sparsity) else stored_bytes(dtype, elements)
            if needed and needed > size:
                message = f"the tensor {name} has {size:,} bytes, and its shape {shape} needs {needed:,}"
                self.faults.append(Fault("tensor_size", "weights", message, True))
            size = min(size, needed or size)
            tensor = Tensor(name, dtype, shape, elements, 0 if offset in self._listed else size)
            self._listed.add(offset)
            self._stored[value] = Stored(tensor, offset, size)
            value.fixed = True
        return value

    def scan(self, file: OnePass) -> list[Tensor]:
        tensors = scan_file(file, list(self._stored.values()))
        for value, tensor in zip(self._stored, tensors, strict=True):
            value.weight = tensor
        return tensors

    def nodes(self, subgraph: Table, values: list[Value]) -> Iterator[Node]:
        for operator in subgraph.tables(SUBGRAPH.operators):
            code = _at(self._codes, operator.number(OPERATOR.code, "I"), "operator code")
            inputs = [None if n == -1 else _at(values, n, "tensor") for n in operator.numbers(OPERATOR.inputs)]
            outputs = [_at(values, n, "tensor") for n in operator.numbers(OPERATOR.outputs) if n != -1]
            name = (outputs[0].name if outputs else "") or code.op_type
            node = Node(name, code.op_type, op_kind("tflite", code.op_type), *operators.options(operator))
            node.inputs, node.outputs, node.faults = inputs, outputs, list(operators.faults(code))
            for port, value in enumerate(outputs):
                value.producer, value.port = node, port
            for slot, constant in enumerate(inputs):
                if constant in self._stored:
                    self._add_constant(node, slot, self._stored[constant])
            yield node

    def _add_constant(self, node: Node, slot: int, stored: Stored) -> None:
        tensor, offset, size = stored
        described: dict[str, Any] = {"dtype": tensor.dtype, "dims": tensor.shape}
        node.essence[f"input {slot}"] = described
        is_bias = node.kind == "recurrent" or _BIAS_SLOTS.get(node.op_type) == slot
        if is_bias or tensor.dtype not in INDEX_TYPES:
            node.parameters += tensor.elements * (offset not in self._counted)
            self._counted.add(offset)
        elif tensor.elements <= SMALL:
            code = {"int32": "i", "int64": "q", "bool": "?"}[tensor.dtype]
            described["values"] = self._file.numbers(offset, code, size // struct.calcsize(code))

    def metadata(self, root: Table) -> Iterator[tuple[str, str]]:
        """The entries that are text."""
        if description := root.text(MODEL.description):
            yield "description", description
        for entry in root.tables(MODEL.metadata):
            offset, size = _at(self._buffers, entry.number(1, "I"), "buffer")
            text = self._file.bytes(offset, size).rstrip(b"\0") if size <= 4096 else b""
            if text and text.isascii() and text.decode().isprintable():
                yield entry.text(0), text.decode()


def _extent(file: FlatBuffer, buffer: Table) -> tuple[int, int]:
    """In a model of over 2 GB, the data lies after the FlatBuffer."""
    offset, size = buffer.number(BUFFER.offset, "Q"), buffer.number(BUFFER.size, "Q")
    if offset <= 1:
        return buffer.extent(BUFFER.data)
    file.require(offset, size)
    return offset, size


def _at(items: Sequence[Item], number: int, what: str) -> Item:
    if not 0 <= number < len(items):
        raise Rejected("bad_reference", f"it refers to {what} {number:,}, but has only {len(items):,}")
    return items[number]


def _called(subgraphs: list[list[Node]]) -> list[Node]:
    """The nodes of the first subgraph, then those of the subgraphs that it calls, each under its first caller."""
    nodes, taken = list(subgraphs[0]), {0}
    for node in nodes:  # grows on the way
        for key in [key for key in node.attrs if key.endswith("subgraph_index")]:
            node.essence.pop(key, None)
            number = node.attrs[key]
            if number not in taken:
                taken.add(number)
                for inner in _at(subgraphs, number, "subgraph"):
                    inner.parent = node
                    nodes.append(inner)
    return nodes
