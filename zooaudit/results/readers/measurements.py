"""Plain benchmark results, one value a row, as a table, JSON Lines or a JSON array. Gives `Measurement` rows."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from zooaudit.core.rows import Problem, layout
from zooaudit.core.units import find_unit
from zooaudit.reading.contract import Batch, Reader, Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input, Opening, decode
from zooaudit.reading.tabular import Ambiguous, bad_line
from zooaudit.reading.validation import schema
from zooaudit.results.readers._columns import CORE, Columns, assign
from zooaudit.results.readers._records import container, json_objects, records
from zooaudit.results.readers._results import FAILED, BadCell, Results, failure_of
from zooaudit.results.rows import Measurement

BATCH_ROWS = 20_000
ROWS_TO_RECOGNISE = 5
_VALUE = Measurement._fields.index("value")


def matches(head: Opening) -> bool:
    if not head.settings.get("columns") and b"value" not in head.data[:8192].lower():
        return False
    if container(head) != "table":
        return any(
            _is_result(columns := assign(tuple(row), head.settings), head.settings, _cells(columns, row.values()))
            for row in _first_objects(decode(head.data)[0])
        )
    columns, delimiter = assign(head.header.columns, head.settings), head.header.delimiter
    if "value" not in columns.names:
        return False
    if len(columns.exact & CORE) >= 3:
        return True
    # A short header could as well be a line of code or a table in a README, so the rows have to bear it out.
    lines = [line for line in decode(head.data[:8192])[0].splitlines()[1:] if line.strip()][:ROWS_TO_RECOGNISE]
    rows = [_cells(columns, [cell.strip('" ') for cell in line.split(delimiter)]) for line in lines]
    likely = [row for row in rows if _like_a_result(row.get("value", ""), row.get("unit", ""))]
    return not head.data.startswith(b"|") and any(_is_result(columns, head.settings, row) for row in likely)


def _like_a_result(value: str, unit: str) -> bool:
    return value.lstrip("+-.")[:1].isdigit() or bool(FAILED.match(value) or find_unit(unit))


def _cells(columns: Columns, cells: Iterable[Any]) -> dict[str, Any]:
    return dict(zip(columns.names, cells, strict=False))


def _first_objects(text: str) -> Iterator[dict[str, Any]]:
    """A damaged first line of JSON Lines does not hide the rest."""
    for rest in (text, "{" + text.partition("\n{")[2]):
        yield from (row for _, _, row in islice(json_objects(rest), ROWS_TO_RECOGNISE) if isinstance(row, dict))


def _is_result(columns: Columns, settings: Mapping[str, Any], row: dict[str, Any]) -> bool:
    """Many files have a `value`. It takes a second sign."""
    if "value" not in row or isinstance(row["value"], dict | list):
        return False
    signs = columns.exact & CORE
    if len(signs) >= 2 or any(settings.get(key) for key in ("columns", "unit", "metric")):
        return True
    unit = row.get("unit") or columns.unit
    if isinstance(unit, str) and find_unit(unit) and ("model" in row or not columns.extra):
        return True
    return "model" in signs or (bool(signs) and not columns.extra and ("model" not in row or "unit" not in signs))


def read(source: Input) -> Rows:
    rules, kind = schema("measurements"), container(source.head)
    shape, results = Fields(rules), Results(source)
    yield layout(kind)
    if kind == "table":
        shape.observe_columns(assign(source.head.header.columns, source.settings).names)
    rows: list[tuple[Any, ...]] = []
    landed, first_problem, observed = False, None, None
    for found in records(source):
        if not isinstance(found, Problem):
            line, text, columns, record = found
            if kind != "table":
                _mark_failure(record)
            try:
                if violation := rules.violation(record, line):
                    shape.observe(record)
                    raise BadCell(violation.pointer, violation.message)
                rows.append(results.row(line, columns, record))
            except BadCell as error:
                code = "ambiguous_line" if isinstance(error.__context__, Ambiguous) else "bad_line"
                found = bad_line(line, error.args[1], text, error.args[0], code)
            else:
                landed = True
                if columns is not observed and kind != "table" and rows[-1][_VALUE] is not None:
                    observed = columns
                    shape.observe(record)
                if len(rows) == BATCH_ROWS:
                    yield Batch(Measurement, rows)
                    rows = []
                continue
        first_problem = first_problem or found
        yield found
    yield from shape.fields()
    if rows:
        yield Batch(Measurement, rows)
    if first_problem and not landed and source.is_whole:
        raise Rejected("no_usable_rows", f"no row can be used: {first_problem.message}", first_problem.line)


def _mark_failure(record: dict[str, Any]) -> None:
    """Programs leave the value out of a failed row, or write a NaN, which no JSON Schema can speak of."""
    value = record.get("value")
    if isinstance(value, float) and not math.isfinite(value):
        record["value"] = str(value)
    elif "value" not in record and failure_of(record):
        record["value"] = None


READER = Reader(
    format="measurements",
    kind="benchmark",
    title="a table of benchmark results",
    notes=(
        "CSV, JSON Lines or a JSON array with `model`, `device`, `metric`, `value`, `unit` and `measured_at`; the "
        "path may supply any but `value`, and `columns` maps other headers. Columns such as `precision`, `batch` and "
        "`threads` tell series apart. A `status` other than a pass, an `error`, an empty value or a time of zero is a "
        "failure."
    ),
    schemas=("measurements",),
    matches=matches,
    read=read,
    settings=("columns", "unit", "metric", "decimal", "date_order", "timezone", "higher_is_better", "identity_columns"),
    growth="appended",
)
