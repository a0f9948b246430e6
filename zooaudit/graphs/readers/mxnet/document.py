"""Parse and validate an MXNet symbol, written as JSON or as a table."""

import json
import re
from collections.abc import Generator
from contextlib import suppress
from itertools import accumulate, repeat
from typing import Any, NamedTuple

import orjson

from zooaudit.core.rows import Field, Problem, Wrapper, layout
from zooaudit.graphs.rows import Fault
from zooaudit.reading.contract import Rejected
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input, parse_json
from zooaudit.reading.validation import schema

ASSUMED_VERSION = 800  # the version that MXNet assumes when a file states none
LOST = {"op": "null", "name": "(unreadable row)", "inputs": []}
"""A placeholder for an unreadable row, so that the other nodes keep their indices."""

_LAYOUTS = ((20000, "2.0"), (1201, "0.12.1"), (900, "0.9"))
_ROW = re.compile(r"\s*\|\s*(?:(\d{1,9})_[^|]*|misc\s*)\|[^|]*\|\s*default:(.*?)\|?\s*")
_ESCAPE = re.compile(rb"\\.")
_READABLE_ESCAPES = {rb"\r", rb"\n", rb"\t", rb"\\", rb"\""}


class Document(NamedTuple):
    graph: dict[str, Any]
    version: int
    lines: list[int]
    """The line of each node, with a node before those of its subgraphs. If unknown, the length does not match."""
    faults: list[Fault]
    extra: bytes | None


def parse(source: Input) -> Generator[Field | Problem, None, Document]:
    data = source.read()
    if data.lstrip().startswith(b"|"):
        source.wrappers.append(Wrapper("pipe-table"))
        graph, lines = yield from _table(source)
    else:
        graph = yield from _json(source, data)
        newlines = map(bytes.count, data.split(b'"op":')[:-1], repeat(b"\n"))
        lines = list(accumulate(newlines, initial=source.first_line))[1:]
    rules = schema("mxnet-symbol")
    shape = Fields(rules)
    shape.observe(graph)
    yield from shape.fields()
    if problem := rules.violation(graph):
        raise Rejected.because(problem)
    version = int(graph.get("attrs", {}).get("mxnet_version", ("int", ASSUMED_VERSION))[1])
    yield layout(next((name for since, name in _LAYOUTS if version >= since), "0.8"))
    return Document(graph, version, lines, _escapes(data, source.first_line), shape.unknown(graph))


def _json(source: Input, data: bytes) -> Generator[Problem, None, Any]:
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(data)
    text = source.decode(data)
    try:
        graph, end = json.JSONDecoder().raw_decode(text, len(text) - len(text.lstrip()))
    except ValueError:
        return parse_json(text, source.first_line)
    if rest := text[end:].strip():
        line = source.first_line + text.count("\n", 0, text.index(rest, end))
        message = "text follows the graph's closing brace; MXNet ignores it"
        yield Problem("trailing_text", message, line, text=rest[:200], partial=False)
    return graph


def _table(source: Input) -> Generator[Problem, None, tuple[dict[str, Any], list[int]]]:
    """Rows are `| INDEX_NAME | | default: NODE |` in any order; the row `misc` holds the other top-level keys."""
    rows: dict[int | None, tuple[int, dict[str, Any]]] = {}
    damaged = 0
    for number, line in source.lines():
        if not line.strip("|-: \t"):
            continue
        found, value = _ROW.fullmatch(line.rstrip()), None
        index = int(found[1]) if found and found[1] else None
        with suppress(orjson.JSONDecodeError):
            value = found and orjson.loads(found[2])
        if isinstance(value, dict) and index not in rows:
            rows[index] = number, value
        else:
            damaged += 1
            cause = "a second row for the same node" if isinstance(value, dict) else "not a row with a node as JSON"
            yield Problem("bad_line", cause, number, text=line[:1000])
    if None not in rows:
        raise Rejected("cut_short", "the table has no `misc` row, which names the outputs: it was cut or damaged")
    _, misc = rows.pop(None)
    count = max(filter(None, rows), default=0) + 1
    if count > 2 * len(rows):
        raise Rejected("cut_short", f"the table has rows for only {len(rows)} of {count} nodes")
    if count - len(rows) > damaged:
        missing = next(index for index in range(count) if index not in rows)
        yield Problem("missing_row", f"the table has no row for node {missing}")
    ordered = [rows.get(index, (source.first_line, LOST)) for index in range(count)]
    return {**misc, "nodes": [node for _, node in ordered]}, [number for number, _ in ordered]


def _escapes(data: bytes, first_line: int) -> list[Fault]:
    for found in _ESCAPE.finditer(data) if b"\\" in data else ():
        if found[0] not in _READABLE_ESCAPES:
            escape = found[0].decode(errors="replace")
            message = f"MXNet cannot read the JSON escape {escape}; write the character itself"
            return [Fault("json_escape", escape, message, True, line=first_line + data.count(b"\n", 0, found.start()))]
    return []
