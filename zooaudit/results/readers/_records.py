"""The records of a plain results file, be it a table, JSON Lines or a JSON array, under our column names."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import orjson

from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Rejected
from zooaudit.reading.input import Input, Opening, decode, parse_json
from zooaudit.reading.tabular import Table, bad_line
from zooaudit.results.readers._columns import Columns, assign

Record = tuple[int, str, Columns, dict[str, Any]]
"""Its line, its text, what its columns mean, and its cells."""

_JSON = re.compile(rb"\s*(\{|\[\s*\{)")
_BETWEEN = re.compile(r"[\s,\[\]]*")
_TOTALS = frozenset({"Total", "TOTAL", "Totals", "Grand Total", "Sum"})
_DECODER = json.JSONDecoder()


def container(head: Opening) -> str:
    """`table`, `json-lines`, or `json` for an array or objects that span lines."""
    if not _JSON.match(head.data):
        return "table"
    if head.data.lstrip().startswith(b"["):
        return "json"
    first = next(json_objects(decode(head.data)[0]), None)
    return "json" if first and "\n" in first[1] else "json-lines"


def json_objects(text: str) -> Iterator[tuple[int, str, Any]]:
    """The members of an array, or a run of values, as far as they are whole: lines above each, its text, itself."""
    line = start = end = 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            return
        yield line, text[start:end], value


def records(source: Input) -> Iterator[Record | Problem]:
    kind = container(source.head)
    if kind == "table":
        return _from_table(source)
    return _from_json(source, _document(source) if kind == "json" else _lines(source))


def _from_table(source: Input) -> Iterator[Record | Problem]:
    table = Table(source)
    columns = assign(table.header.columns, source.settings)
    if columns.fault:
        raise Rejected("ambiguous_header", columns.fault, source.whole().first_line)
    for row in table.cells():
        if isinstance(row, Problem):
            yield row
        elif row[2][0] in _TOTALS and not all(row[2]):
            yield Problem("totals_row", "a row of totals is no result", row[0], None, row[1][:200], False, "note")
        elif not row[1].startswith("#"):
            yield row[0], row[1], columns, dict(zip(columns.names, row[2], strict=False))


def _from_json(source: Input, values: Iterator[tuple[int, str, Any] | Problem]) -> Iterator[Record | Problem]:
    meaning = lru_cache(maxsize=256)(lambda keys: assign(keys, source.settings))
    for found in values:
        if isinstance(found, Problem):
            yield found
            continue
        line, text, value = found
        if not isinstance(value, dict):
            yield bad_line(line, "the row is not a JSON object", text)
        elif (columns := meaning(tuple(value))).fault:
            yield bad_line(line, columns.fault, text)
        else:
            yield line, text, columns, dict(zip(columns.names, value.values(), strict=True))


def _lines(source: Input) -> Iterator[tuple[int, str, Any] | Problem]:
    for line, text in source.lines():
        try:
            yield line, text, orjson.loads(text)
        except orjson.JSONDecodeError:
            if (bare := text.strip("\ufeff\t\r ,")) and not bare.startswith(("#", "//")):
                yield _slowly(line, bare)


def _slowly(line: int, text: str) -> tuple[int, str, Any] | Problem:
    try:
        value = parse_json(text)
        json.dumps(value, ensure_ascii=False).encode()
        return line, text, value
    except UnicodeEncodeError:
        return bad_line(line, "the row holds half of a surrogate pair, which is no character", text)
    except Rejected as rejection:
        return bad_line(line, rejection.problem.message, text)
    except RecursionError:
        return bad_line(line, "the row is nested too deeply", text)


def _document(source: Input) -> Iterator[tuple[int, str, Any]]:
    """A span of a document is no JSON, so all of it is parsed, and the rows that start in the span are kept."""
    whole = source.whole()
    text = whole.decode(whole.read())
    found = list(json_objects(text))
    is_array = text.lstrip().startswith("[")
    if is_array or not found or not text.rstrip().endswith(found[-1][1]):
        parse_json(text, whole.first_line)  # says where it is damaged
    after = source.first_line + sum(len(lines) for _, lines in source.blocks()) if not source.is_whole else None
    for above, row, value in found:
        line = whole.first_line + above
        if after is None or source.first_line <= line < after:
            yield line, row, value
