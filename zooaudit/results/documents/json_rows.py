"""JSON Lines, and JSON arrays of rows."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson

from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Rejected
from zooaudit.reading.input import Input, Opening, parse_json
from zooaudit.reading.tabular import bad_line
from zooaudit.results.documents.table import Record, Table, of_records

PIECE_ROWS = 20_000
_JSON = re.compile(rb"\s*(\{|\[\s*\{)")
_BETWEEN = re.compile(r"[\s,\[\]]*")
_DECODER = json.JSONDecoder()


def is_json(head: Opening) -> bool:
    return bool(_JSON.match(head.data))


def layout_of(head: Opening) -> str:
    """`table`, `json-lines`, or `json` for an array or objects that span lines."""
    if not is_json(head):
        return "table"
    if head.data.lstrip().startswith(b"["):
        return "json"
    first = next(objects(head.text), None)
    return "json" if first and "\n" in first[1] else "json-lines"


def objects(text: str) -> Iterator[tuple[int, str, Any]]:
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


def top(head: Opening, rows: int = 5) -> list[Table]:
    """The first rows. A damaged first line of JSON Lines does not hide the rest."""
    texts = (head.text, "{" + head.text.partition("\n{")[2])
    found = [row for text in texts for _, _, row in islice(objects(text), rows) if isinstance(row, dict)]
    return of_records(map(Record, found))


def tables(source: Input, *, may_be_open: bool = False) -> Iterator[Table | Problem]:
    """With `may_be_open`, the finished rows of an array that ends early are kept."""
    values = _document(source, may_be_open) if layout_of(source.head) == "json" else _lines(source)
    while piece := list(islice(values, PIECE_ROWS)):
        records = []
        for found in piece:
            if isinstance(found, Problem):
                yield found
            elif not isinstance(found[2], dict):
                yield bad_line(found[0], "the row is not a JSON object", found[1])
            elif "\\u" in found[1] and not _is_text(found[2]):
                yield bad_line(found[0], "the row holds half of a surrogate pair, which is no character", found[1])
            else:
                records.append(Record(found[2], found[0], text=found[1]))
        yield from of_records(records)


def _is_text(value: Any) -> bool:
    try:
        json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        return False
    return True


def _lines(source: Input) -> Iterator[tuple[int, str, Any] | Problem]:
    for line, text in source.lines():
        try:
            yield line, text, orjson.loads(text)
        except orjson.JSONDecodeError:
            if (bare := text.strip("\ufeff\t\r ,")) and not bare.startswith(("#", "//")):
                yield _slowly(line, bare)


def _slowly(line: int, text: str) -> tuple[int, str, Any] | Problem:
    try:
        return line, text, parse_json(text)
    except Rejected as rejection:
        return bad_line(line, rejection.problem.message, text)
    except RecursionError:
        return bad_line(line, "the row is nested too deeply", text)


def _document(source: Input, may_be_open: bool) -> Iterator[tuple[int, str, Any] | Problem]:
    """A span of a document is no JSON, so all of it is parsed, and the rows that start in the span are kept."""
    whole = source.whole()
    text = whole.decode(whole.read())
    found = list(objects(text))
    if text.lstrip().startswith("[") or not found or not text.rstrip().endswith(found[-1][1]):
        try:
            parse_json(text, whole.first_line)  # says where it is damaged
        except Rejected as rejection:
            if not (may_be_open and found):
                raise
            yield rejection.problem._replace(severity="warning")
    lines = source.line_numbers()
    for above, row, value in found:
        if lines is None or whole.first_line + above in lines:
            yield whole.first_line + above, row, value
