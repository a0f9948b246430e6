"""Turn the 32-bit words of an ncnn binary graph into rows. Types and names come from the built-in tables."""

import io
import struct
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from zooaudit.core.rows import Problem, layout
from zooaudit.graphs.readers.ncnn import graph, tables
from zooaudit.graphs.readers.ncnn.layer import Layer, build
from zooaudit.graphs.readers.ncnn.lines import Header
from zooaudit.graphs.readers.ncnn.values import (
    ARRAY_BASE,
    STRING_BYTES,
    Written,
    bad_id,
    bits_as_float,
    float32,
    new_syntax,
)
from zooaudit.graphs.readers.ncnn.wiring import Node
from zooaudit.graphs.rows import Fault
from zooaudit.reading.contract import Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input
from zooaudit.reading.validation import schema

WORD = 4
END_OF_LAYER = -233
STRING_BASE = -23400
SMALL_INT = 2**23  # as floats, the ints nearer to 0 are subnormal or NaN
Raw = int | tuple[int, ...] | str


class _Words(io.BytesIO):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.size = len(data)

    def take(self, count: int) -> tuple[int, ...]:
        return struct.unpack(f"<{count}i", self.take_bytes(WORD * count))

    def take_bytes(self, count: int) -> bytes:
        if not 0 <= count <= self.size - self.tell():
            raise ValueError("it has a negative count" if count < 0 else "the file ends inside it")
        return self.read(count)


def read(source: Input) -> Rows:
    words = _Words(source.read())
    if words.size < 3 * WORD:
        raise Rejected("cut_short", "the graph ends inside its header: it was cut, or is still being written")
    magic, layers, blobs = words.take(3)
    yield layout(str(magic))
    rules = schema("ncnn-param-bin")
    shape = Fields(rules)
    nodes: list[Node] = []
    lost = 0
    while (offset := words.tell()) < words.size:
        try:
            record = _record(words)
            shape.observe(record)
            if problem := rules.violation(record):
                raise ValueError(problem.message)
        except ValueError as error:
            # Nothing marks the start of a layer, so what follows cannot be found either.
            message = f"layer {len(nodes)}, at byte {offset:,}, cannot be read: {error}"
            if lost := int(len(nodes) < layers):
                yield Fault("malformed_layer", "layer", message, True)
            else:
                message = f"{words.size - offset:,} bytes follow the last layer, and ncnn ignores them"
            yield Problem("bad_layer" if lost else "trailing_bytes", message, partial=bool(lost))
            break
        nodes.append(_node(len(nodes), record))
        if len(nodes) <= layers and (highest := max(record["inputs"] + record["outputs"], default=0)) >= blobs > 0:
            message = f"{nodes[-1]} uses blob {highest} and the header says {blobs} blobs, so ncnn overwrites memory"
            yield Fault("blob_index_too_high", "header", message, True, len(nodes) - 1)
    yield from shape.fields()
    source.settings = _for_numbered_blobs(source.settings, nodes)
    yield from graph.rows(source, Header(magic, layers, blobs, None), nodes, lost)


def _for_numbered_blobs(settings: Mapping[str, Any], nodes: list[Node]) -> Mapping[str, Any]:
    """Apply a single configured shape to a single input, whatever its name: a binary graph has no names."""
    shapes = settings.get("input_shapes")
    blobs = [blob for node in nodes if node.layer.op_type == "Input" for blob in node.outputs]
    if isinstance(shapes, Mapping) and len(shapes) == len(blobs) == 1:
        return {"input_shapes": dict(zip(blobs, shapes.values(), strict=True))}
    return settings


def _record(words: _Words) -> dict[str, Any]:
    index, reads, writes = words.take(3)
    inputs, outputs = list(words.take(reads)), list(words.take(writes))
    return {"type_index": index, "inputs": inputs, "outputs": outputs, "params": dict(_parameters(words))}


def _parameters(words: _Words) -> Iterator[tuple[str, int | list[int] | str]]:
    while (key := words.take(1)[0]) != END_OF_LAYER:
        (word,) = words.take(1)
        if key <= STRING_BASE:
            if not 0 <= word <= STRING_BYTES:
                raise ValueError(f"a string holds at most {STRING_BYTES} bytes")
            text = words.take_bytes(-(-word // WORD) * WORD)[:word].partition(b"\0")[0]
            yield str(STRING_BASE - key), text.decode(errors="replace")
        elif key <= ARRAY_BASE:
            yield str(ARRAY_BASE - key), list(words.take(word))
        else:
            yield str(key), word


def _node(position: int, record: dict[str, Any]) -> Node:
    items = [(int(key), tuple(raw) if isinstance(raw, list) else raw) for key, raw in record["params"].items()]
    inputs, outputs = (list(map(str, record[side])) for side in ("inputs", "outputs"))
    return Node(None, f"layer_{position}", inputs, outputs, _layer(record["type_index"], tuple(items)))


@lru_cache(maxsize=2**12)
def _layer(index: int, items: tuple[tuple[int, Raw], ...]) -> Layer:
    op_type = tables.types_by_index().get(index, f"custom_{index}")
    rules = tables.parameters(op_type)
    written = Written({}, [])
    for key, raw in items:
        if not 0 <= key <= tables.LAST_ID:
            written.flaws.append(bad_id(op_type, key))
        elif isinstance(raw, str):
            written.values[key] = raw
            written.flaws.append(new_syntax(op_type, key, "a string"))
        else:
            rule = rules.get(key)
            written.values[key] = [_typed(each, rule) for each in raw] if isinstance(raw, tuple) else _typed(raw, rule)
    return build(op_type, written)


def _typed(bits: int, rule: dict[str, Any] | None) -> float:
    """Read a word as the type that the layer expects (int or float), unless only the other type is plausible."""
    number = bits_as_float(bits)
    if rule and rule["type"].startswith("float"):
        is_float = not 0 < abs(bits) < SMALL_INT
    elif rule:
        is_float = (
            rule["type"] == "int" and "size" not in rule["name"] and number.is_integer() and 0 < abs(number) < 1e4
        )
    else:
        is_float = 1e-20 < abs(number) < 1e20
    if not is_float:
        return bits
    short = float(f"{number:.7g}")
    return short if float32(short) == number else number
