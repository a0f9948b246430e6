"""Turns one record of a plain results file into a measurement: its number, unit, direction, time and failure."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from zooaudit.core import units
from zooaudit.core.rows import Problem
from zooaudit.core.units import Unit
from zooaudit.reading.input import Input, to_json
from zooaudit.reading.tabular import MISSING, parse_number, proven_mark
from zooaudit.results.readers._columns import Columns
from zooaudit.results.readers._records import container, records
from zooaudit.results.readers._times import Clock, proven_order

ROWS_FOR_DECIMAL_MARK = 10_000
_PASS_WORDS = "ok okay pass passed success successful succeeded done complete completed finished valid good true yes"
_PASSED = MISSING | {*_PASS_WORDS.split(), "0", "200", "✓", "✔", "✅"}
_NO_ERROR = MISSING | {"0", "false", "no", "ok", "no error", "success"}
_MARGIN = re.compile(r"(±|\+/?-) ?\d.*|\d*[.,]\d+(e-?\d+)? ?\S{,3}")
FAILED = re.compile(r"fail|err|oom|out of memory|time[d ]*out|crash|skip|abort|kill|unsupported|dnf|[-+]?inf|#\w", re.I)
_WITH_UNIT = re.compile(r"([-+−]?[\d.,][\d.,'’ ]*(?:[eE][-+]?\d+)?)(?:(?:±|\+/-) ?[\d.,]+)? ?(\D*)")
_POSITIVE = frozenset({"latency", "throughput", "bandwidth", "compute"})


class BadCell(Exception):
    """The column, and what is wrong in it."""


class Results:
    """What is worked out once a file is memoised here, since most cells repeat."""

    def __init__(self, source: Input) -> None:
        self._source, self._settings = source, source.settings
        self._decimal_mark = cache(self._find_decimal_mark)
        self._clock = Clock(source.settings.get("timezone"), cache(self._find_date_order))
        self._scale = lru_cache(maxsize=4096)(self._find_scale)

    def row(self, line: int, columns: Columns, record: dict[str, Any]) -> tuple[Any, ...]:
        """The fields of a `Measurement`, from a record that the schema has passed."""
        get = record.get
        failure = failure_of(record) if "status" in record or "error" in record else None
        value, own_unit = None, None
        if failure is None:
            value, own_unit, failure = self._value(record["value"])
        metric, unit, higher, fault = self._scale(get("metric"), get("unit"), own_unit, columns.unit)
        if value is not None:
            if fault or unit is None:
                raise BadCell("unit", fault)
            value = value * unit.times / unit.over
            if not math.isfinite(value) or (value <= 0 and unit.dimension in _POSITIVE):
                value, failure = None, f"the value is {record['value']}"
        when = _text(get("measured_at"))
        try:
            measured_at = None if when is None or when.lower() in MISSING else self._clock.micros(when)
        except ValueError as error:
            raise BadCell("measured_at", str(error)) from None
        extra = {name: record[name] for name in columns.extra if record[name] != ""} if columns.extra else {}
        if failure is None and "error" in record and _MARGIN.fullmatch(str(record["error"])):
            extra["error"] = record["error"]
        return (
            line,
            _text(get("model")),
            _text(get("device")),
            _text(get("runtime")),
            _variant(columns.identity, record) if columns.identity else None,
            metric,
            value,
            unit and unit.name,
            higher,
            measured_at,
            failure,
            _text(get("host")),
            _text(get("runtime_version")),
            to_json(extra) if extra else None,
        )

    def _value(self, cell: str | float | None) -> tuple[float | None, str | None, str | None]:
        """The number, a unit written beside it, and the failure that stands in its place."""
        if cell is None:
            return None, None, "no value"
        if not isinstance(cell, str):
            return (float(cell), None, None) if abs(cell) < 1e308 else (None, None, f"the value is {cell}"[:80])
        if cell.isascii() and cell.replace(".", "", 1).isdigit() and self._decimal_mark() != ",":
            return float(cell), None, None
        text = unicodedata.normalize("NFKC", cell).strip()
        if text.lower() in MISSING or FAILED.match(text):
            return None, None, text or "no value"
        number, unit = _apart(text)
        try:
            return parse_number(number, self._decimal_mark), unit, None
        except ValueError as error:
            raise BadCell("value", str(error)) from None

    def _find_scale(
        self, metric: str | None, in_column: str | None, in_cell: str | None, in_header: str | None
    ) -> tuple[str, Unit | None, bool, str | None]:
        """The metric, unit and direction, and why a value cannot be used with them. A failed row needs none."""
        metric = _text(metric) or self._settings.get("metric")
        in_column = None if (in_column or "").strip().lower() in MISSING else in_column
        in_metric = units.split_unit(metric or "")[1]
        in_metric = in_metric if in_metric and units.find_unit(in_metric) else None
        stated = self._settings.get("unit")
        if stated and in_header and not units.find_unit(in_header):  # as in `value (median)`
            in_header = None
        written = in_cell or in_column or in_header or in_metric or stated
        unit, fault = None, None
        if written:
            try:
                unit = units.parse_unit(written)
            except ValueError as error:
                fault = str(error)
        elif metric and units.is_score(metric):
            unit = units.SCORE
        else:
            fault = "the value has no unit; a unit column or the `unit` setting gives it"
        if unit and in_cell and in_column and unit != units.find_unit(in_column):
            fault = f"the value is in {in_cell!r} but the unit column says {in_column[:40]!r}"
        metric = metric or (unit.dimension if unit else "unknown")
        higher = units.higher_is_better(metric, unit, self._settings.get("higher_is_better"))
        if higher is None and not fault:
            fault = f"nothing says whether more {metric[:80]!r} is better or worse; `higher_is_better` settles it"
        return metric, unit, bool(higher), fault

    def _find_decimal_mark(self) -> str | None:
        if stated := self._settings.get("decimal"):
            return str(stated)
        cells = islice(self._column("value"), ROWS_FOR_DECIMAL_MARK)
        if mark := _first(lambda cell: proven_mark(_apart(cell)[0]), cells):
            return mark
        # Every number looks like 1,234 or 1.234. Semicolons are what goes with decimal commas.
        head = self._source.head
        marks = {mark for cell in islice(self._column("value"), ROWS_FOR_DECIMAL_MARK) for mark in ".," if mark in cell}
        return "," if marks == {","} and container(head) == "table" and head.header.delimiter == ";" else None

    def _find_date_order(self) -> str | None:
        return self._settings.get("date_order") or _first(proven_order, self._column("measured_at"))

    def _column(self, name: str) -> Iterator[str]:
        """From the top of the file, so that every span of it comes to the same view."""
        for found in records(self._source.whole()):
            if not isinstance(found, Problem) and isinstance(cell := found[3].get(name), str):
                yield cell.strip()


def failure_of(record: dict[str, Any]) -> str | None:
    """What the status and error columns say went wrong. An error like 0.3 is a margin."""
    status, error = (str(record.get(name)).strip() for name in ("status", "error"))
    said = [status] if status.lower() not in _PASSED else []
    if error.lower() not in _NO_ERROR and error not in ("[]", "{}") and not _MARGIN.fullmatch(error):
        said.append(error)
    return ": ".join(said)[:1000] or None


def _first(proof: Callable[[str], str | None], cells: Iterator[str]) -> str | None:
    return next(filter(None, map(proof, cells)), None)


def _apart(cell: str) -> tuple[str, str | None]:
    """`12.5 ms` as its number and its unit."""
    found = _WITH_UNIT.fullmatch(cell) if len(cell) < 100 else None
    return (found[1].strip(), found[2] or None) if found else (cell, None)


@lru_cache(maxsize=2**16, typed=True)
def _text(cell: str | float | None) -> str | None:
    """Names that look the same are the same."""
    return None if cell is None else " ".join(unicodedata.normalize("NFC", str(cell)).split()) or None


def _variant(names: tuple[str, ...], record: dict[str, Any]) -> str | None:
    cells = (record[name] for name in names)
    return _joined(names, *(to_json(cell).decode() if isinstance(cell, list | dict | bool) else cell for cell in cells))


@lru_cache(maxsize=4096)
def _joined(names: tuple[str, ...], *cells: str | float | None) -> str | None:
    # One blank cell makes pandas write a column of whole numbers as 8.0.
    texts = (re.sub(r"^(\d+)[.,]0$", r"\1", _text(cell) or "") for cell in cells)
    return ",".join(f"{name}={text}" for name, text in zip(names, texts, strict=True) if text) or None
