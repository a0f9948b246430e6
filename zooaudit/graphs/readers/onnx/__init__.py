"""ONNX models. Gives a model, its operators with those of subgraphs and local functions, and its faults."""

import re

from zooaudit.graphs.readers.onnx import external
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening

_VARINT = re.compile(rb"[\x80-\xff]{0,9}[\x00-\x7f]")
_NUMBER, _BYTES = 0, 2  # protobuf's wire types
_IR_VERSION, _GRAPH = 1, 7
_MODEL_FIELDS = {1: _NUMBER, 5: _NUMBER} | dict.fromkeys((2, 3, 4, 6, 7, 8, 14, 20, 25, 26), _BYTES)
_GRAPH_TAGS = {field << 3 | _BYTES for field in (1, 2, 5, 10, 11, 12, 13, 15)}
_NEWEST_PLAUSIBLE_IR = 64


def matches(head: Opening) -> bool:
    """Protobuf has no magic number, so this walks the fields of a model up to its graph."""
    data, position, versioned = head.data, 0, False
    while (tag := _VARINT.match(data, position)) and (number := _VARINT.match(data, tag.end())):
        (field, wire), value = divmod(_value(tag[0]), 8), _value(number[0])
        if _MODEL_FIELDS.get(field) != wire:
            return False
        if field == _GRAPH:
            return versioned and number.end() < len(data) and data[number.end()] in _GRAPH_TAGS
        if field == _IR_VERSION:
            versioned = 0 < value <= _NEWEST_PLAUSIBLE_IR
        position = min(number.end() + (value if wire == _BYTES else 0), len(data))
    return False


def _value(varint: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(varint))


def read(source: Input) -> Rows:
    from zooaudit.graphs.readers.onnx import rows

    return rows.rows(source)


READER = Reader(
    format="onnx",
    kind="graph",
    title="an ONNX model",
    notes=(
        "Up to protobuf's limit of 2 GiB, in about twice the file's size of memory. External data is read with "
        "the model, from its folder or below. `loads` is ONNX Runtime's verdict on the CPU. "
        "`input_shapes` settles symbolic dimensions. MACs count convolutions, matrix products (quantized ones too), "
        "Einsum, recurrent layers and attention. They are unknown when one of those is inside a loop or branch, or "
        "when another operator may multiply."
    ),
    schemas=("onnx",),
    matches=matches,
    survey=external.survey,
    named=external.named,
    read=read,
    loose=True,
    binary=True,
    promised_by=r".+\.onnx",
    version=2,
    settings=("input_shapes",),
)
