"""Makes measurements of one table under its plan, a column at a time."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from zooaudit.core.arrow import arrow_schema
from zooaudit.core.rows import Problem
from zooaudit.core.vocabulary import mentions, vocabulary
from zooaudit.core.wording import counted
from zooaudit.reading.header import column_name
from zooaudit.reading.input import to_json
from zooaudit.reading.tabular import Ambiguous, bad_line
from zooaudit.reading.validation import schema
from zooaudit.results.documents.table import Table
from zooaudit.results.mapping import allows, pattern
from zooaudit.results.measuring import cells
from zooaudit.results.measuring.arrays import Each, mask, only, texts
from zooaudit.results.measuring.cards import own_models
from zooaudit.results.measuring.habits import Habits
from zooaudit.results.measuring.headers import label_name
from zooaudit.results.measuring.plans import Plan, Value
from zooaudit.results.measuring.scales import Scale, name_of, scale_of
from zooaudit.results.rows import Measurement

TEXT = pa.string()
_PLAIN_NUMBER = r"^-?[0-9]{1,30}(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,2})?$"
_UTC_TIME = r"^20[0-9]{2}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,6})?"
_TOTALS = ("Total", "TOTAL", "Totals", "Grand Total", "Sum")


class Piece(NamedTuple):
    """Measurements, and beside each the cells that may tell it from another of its series and time."""

    batch: pa.RecordBatch
    candidates: dict[str, pa.Array]
    repeat: pa.Array


class TableRows:
    def __init__(self, table: Table, plan: Plan, habits: Habits) -> None:
        self.table, self.plan, self.habits, self.size = table, plan, habits, len(table)
        self.problems: list[Problem] = []
        self.doubts: dict[str, None] = {}
        self.usable = np.ones(self.size, bool)
        self._nothing = texts(None, self.size)

    def pieces(self) -> Iterator[Piece]:
        """One for each column of values. `problems` and `doubts` are whole after the last."""
        plan, table = self.plan, self.table
        for column, rules in plan.where.items():
            self.usable &= Each(partial(allows, rules), table.text(column)).numpy(bool)
        self._drop_totals()
        self._validate()
        failure = self._failures()
        shared = {role: self._names(role) for role in ("model", "device", "runtime", "host", "runtime_version")}
        self._drop_quoted_models(shared["model"])
        shared |= {"line": pa.array(table.lines, pa.int64()), "measured_at": self._times(), "extra": self._extra()}
        candidates = {label_name(name): table.text(name) for name in reversed(plan.candidates)}
        candidates = {label_name(name): candidates[label_name(name)] for name in plan.candidates}
        repeats = [name for name in plan.context if mentions(name, vocabulary()["words"]["repeat"])]
        repeat = table.text(repeats[0]) if repeats else self._nothing
        silent = self.usable.copy()
        for value in plan.values:
            columns, keep, said = self._measure(value, failure)
            silent &= ~said
            yield self._piece(shared | columns, value.labels, keep, candidates, repeat)
        if "status" in plan.roles and not plan.is_long:
            verdict = Each(lambda cell: cells.has_passed(cell, plan.mapping.passed), self._role("status"))
            columns = {"metric": texts(cells.PASSED, self.size), "unit": texts("score", self.size)}
            columns |= {"value": pa.array(np.ones(self.size)), "higher_is_better": pa.array(np.ones(self.size, bool))}
            keep = silent & verdict.numpy(bool)
            yield self._piece(shared | columns | {"failure": self._nothing}, {}, keep, candidates, repeat)

    def _piece(self, columns: dict[str, Any], labels: Any, keep: Any, candidates: dict[str, Any], repeat: Any) -> Piece:
        fixed = {**self.plan.mapping.labels, **labels}
        columns |= {role: texts(fixed.pop(role), self.size) for role in ("model", "device", "runtime") if role in fixed}
        names = [name for name in self.plan.identity if name not in fixed]
        parts = [self.table.text(self.plan.identity[name]) for name in names] or [self._nothing]
        variants = Each(lambda *row: variant_of(dict(zip(names, row, strict=False)) | fixed), *parts)
        columns["variant"] = variants.arrow(TEXT)
        batch = pa.RecordBatch.from_arrays(
            [columns[name] for name in Measurement._fields], schema=arrow_schema(Measurement)
        )
        if keep.all():
            return Piece(batch, candidates, repeat)
        keep = pa.array(keep)
        return Piece(
            batch.filter(keep), {name: each.filter(keep) for name, each in candidates.items()}, repeat.filter(keep)
        )

    def _role(self, role: str) -> pa.Array:
        return self.table.text(self.plan.roles[role]) if role in self.plan.roles else self._nothing

    def _names(self, role: str) -> pa.Array:
        if role not in self.plan.roles:
            return self._nothing
        names = Each(name_of, self._role(role)).arrow(TEXT)
        # People write a name once, above the rows that share it.
        return pc.fill_null_forward(names) if role == "model" and self.table.kind in ("page", "sheet") else names

    def _refuse(self, rows: Any, column: str, fault: Callable[[int], Any]) -> None:
        for row in map(int, np.flatnonzero(rows & self.usable)):
            error = fault(row)
            code = "ambiguous_line" if isinstance(error, Ambiguous) else "bad_line"
            place = f"{self.table.pointers[row]}/{column.lstrip('/')}" if self.table.pointers else column
            message = f"at {place}: {error}" if self.table.pointers else str(error)
            self.problems.append(
                bad_line(0, message, self.table.row_text(row), place, code)._replace(line=self.table.lines[row])
            )

    def _drop_totals(self) -> None:
        if self.table.kind == "records":
            return
        first = self.table.text(next(iter(self.table.columns)))
        for row in map(int, np.flatnonzero(mask(pc.is_in(first, pa.array(_TOTALS))) & self.usable)):
            if not self.plan.is_long or any(str(column[row]) == "" for column in self.table.columns.values()):
                text, line = self.table.row_text(row)[:200], self.table.lines[row]
                self.problems.append(
                    Problem("totals_row", "a row of totals is no result", line, None, text, False, "note")
                )
                self.usable[row] = False

    def _drop_quoted_models(self, models: pa.Array) -> None:
        if self.table.card_title is None or self.plan.mapping.is_stated:
            return
        names = set(models.drop_null().to_pylist())
        is_measured_here = bool(self.plan.roles.keys() & {"device", "measured_at"})
        if others := sorted(names - own_models(names, self.table.card_title, is_measured_here=is_measured_here)):
            self.usable &= ~mask(pc.is_in(models, pa.array(others)))
            message = (
                f"this model card has results for {counted(len(others), 'name')} other than its own, such as "
                f"{others[0][:80]}. They are left out; a `[[results]]` block for the file reads them all"
            )
            self.problems.append(Problem("other_models", message, self.table.lines[0], partial=False, severity="note"))

    def _validate(self) -> None:
        """Each different cell is held to the schema's rule for its column. Text can only fail by its length."""
        rules = schema("measurements")
        columns = [*self.plan.roles.items(), *(("value", value.column) for value in self.plan.values if value.column)]
        for role, name in columns:
            if self.table.kind == "records":
                column = self.table.columns[name]
                suspects = [row for row, cell in enumerate(column) if not _is_simple(role, cell)]
            else:
                column = self.table.text(name)
                suspects = np.flatnonzero(mask(pc.greater(pc.binary_length(column), _SHORT))).tolist()
            faults = {}
            for row in suspects:
                cell = column[row] if isinstance(column, list) else column[row].as_py()
                if violation := rules.violation({"value": None, role: cell}):
                    faults[row] = violation.message.removeprefix(f"at /{role}: " if self.table.pointers else "")
            bad = np.isin(np.arange(self.size), list(faults)) if faults else np.zeros(self.size, bool)
            self._refuse(bad, name if self.table.pointers else f"/{role}", faults.get)
            self.usable &= ~bad

    def _failures(self) -> pa.Array:
        failure, plan = self._nothing, self.plan
        if plan.roles.keys() & {"status", "error"}:
            margins = partial(self.habits.are_margins, plan.roles.get("error", ""))
            judged = Each(
                lambda status, error: cells.failure_of(status or "", error or "", plan.mapping.passed, margins),
                self._role("status"),
                self._role("error"),
            )
            failure = judged.arrow(TEXT)
        for column, rules in plan.failed_if.items():
            said = Each(partial(_failed_if, column, rules), self.table.text(column))
            failure = pc.coalesce(failure, said.arrow(TEXT))
        return failure

    def _times(self) -> pa.Array:
        kind = pa.timestamp("us")
        if (name := self.plan.roles.get("measured_at")) is None:
            return pa.nulls(self.size, kind)
        column = self.table.text(name)
        quick = pa.nulls(self.size, kind)
        is_plain = mask(pc.match_substring_regex(column, _UTC_TIME + ("Z$" if self.habits.has_zone else "Z?$")))
        try:
            quick = pc.cast(pc.utf8_rtrim(only(column, is_plain), "Z"), kind)
            column = only(column, ~is_plain)
        except pa.ArrowInvalid:  # a day that does not exist
            pass
        times = Each(partial(self.habits.time, name), column)
        bad = times.numpy(bool, lambda time: isinstance(time, ValueError))
        if name in self.table.inner:  # the date of a whole report: its results land without it
            errors = [time for time in times.results if isinstance(time, ValueError)]
            self.problems += [Problem("bad_time", f"at {name}: {error}", pointer=name) for error in errors]
        else:
            self._refuse(bad, "measured_at" if self.plan.is_long else name, times.at)
            self.usable &= ~bad
        return pc.coalesce(quick, times.arrow(kind, lambda time: None if isinstance(time, ValueError) else time))

    def _measure(self, value: Value, failure: pa.Array) -> tuple[dict[str, pa.Array], Any, Any]:
        """The columns of one value, the rows that land, and the rows whose cell is not blank."""
        is_long, habits = self.plan.is_long, self.habits
        column = self.table.text(value.column) if value.column else texts("", self.size)
        has_failed = mask(failure.is_valid())
        is_plain = mask(pc.match_substring_regex(column, _PLAIN_NUMBER))
        dotted = mask(pc.match_substring_regex(column, f"^{cells.DOTTED}$"))
        if dotted.any() and habits.decimal_mark(self.table, self.plan, ".") != ".":
            is_plain &= ~dotted
        read = Each(partial(habits.cell, self.table, self.plan), only(column, ~is_plain & ~has_failed))
        numbers = pc.cast(only(column, is_plain), pa.float64()).to_numpy(zero_copy_only=False)
        numbers = np.where(
            is_plain, numbers, read.numpy(float, lambda cell: np.nan if cell.value is None else cell.value)
        )
        scales = Each(
            lambda metric, unit, own: scale_of(value, habits.metric(metric), unit, own, habits.words, habits.settings),
            self._role("metric"),
            self._role("unit"),
            read.arrow(TEXT, lambda cell: cell.unit),
        )
        has_number = ~np.isnan(numbers) & ~has_failed
        unreadable = read.numpy(bool, lambda cell: cell.fault is not None)
        clashes = has_number & scales.numpy(bool, lambda scale: scale.fault is not None)
        self._refuse(unreadable, "value" if is_long else value.column or "", lambda row: read.at(row).fault)
        self._refuse(clashes, "unit", lambda row: scales.at(row).fault)
        with np.errstate(over="ignore"):
            numbers = numbers * scales.numpy(float, lambda s: s.times) / scales.numpy(float, lambda s: s.over)
        absurd = has_number & (np.isinf(numbers) | ((numbers <= 0) & scales.numpy(bool, lambda s: s.is_positive)))
        failure = pc.coalesce(failure, read.arrow(TEXT, lambda cell: cell.failure))
        if absurd.any():
            failure = pc.coalesce(failure, pc.binary_join_element_wise("the value is", only(column, absurd), " "))
        has_number &= ~absurd
        said = has_number | mask(failure.is_valid()) | unreadable
        keep = self.usable & said & ~unreadable & ~clashes
        landed: list[Scale] = [
            scales.results[code] for code in np.flatnonzero(np.bincount(scales.codes[keep & has_number]))
        ]
        self.doubts |= dict.fromkeys(scale.doubt for scale in landed if scale.doubt)
        columns = {
            "metric": scales.arrow(TEXT, lambda scale: scale.metric),
            "value": pa.array(numbers, mask=~has_number),
            "unit": scales.arrow(TEXT, lambda scale: scale.unit),
            "higher_is_better": scales.arrow(pa.bool_(), lambda scale: scale.higher_is_better),
            "failure": failure,
        }
        return columns, keep, said

    def _extra(self) -> pa.Array:
        """The context as a JSON object with sorted keys, joined from a piece of text for each column."""
        table, members = self.table, {}
        for name in self.plan.context:
            if table.kind == "records":
                kept = (_pruned(cell, f"{name}.", self.plan.mapping.ignore) for cell in table.columns[name])
                members[name] = pa.array([None if cell == "" else to_json(cell) for cell in kept], TEXT)
            else:
                members[column_name(name).strip("()") if name in table.inner else column_name(name)] = _quoted(
                    table.text(name)
                )
        if "error" in self.plan.roles:
            errors = Each(lambda cell: to_json(cell) if cells.MARGIN.fullmatch(cell) else None, self._role("error"))
            members["error"] = errors.arrow(TEXT)
        if not members:
            return self._nothing
        pieces = (
            pc.binary_join_element_wise(f",{to_json(name).decode()}:", members[name], "") for name in sorted(members)
        )
        joined = pc.binary_join_element_wise(*(pc.fill_null(piece, "") for piece in pieces), "")
        return only(
            pc.binary_join_element_wise(pc.utf8_replace_slice(joined, 0, 1, "{"), "}", ""),
            mask(pc.not_equal(joined, "")),
        )


_SHORT = 100
"""No rule of the schema refuses text of this length or less."""


def _is_simple(role: str, cell: Any) -> bool:
    """NaN is a failed value, not a malformed one, though JSON Schema has no word for it."""
    return len(cell) <= _SHORT if isinstance(cell, str) else role == "value" and type(cell) in (int, float)


def _failed_if(column: str, rules: Any, cell: str) -> str | None:
    return f"{column} is {cell[:200]}" if allows(rules, cell) else None


def variant_of(labels: dict[str, str | None]) -> str | None:
    # One blank cell makes pandas write a column of whole numbers as 8.0.
    names = {name: re.sub(r"^(\d+)[.,]0$", r"\1", name_of(cell) or "") for name, cell in labels.items()}
    return ",".join(f"{name}={text}" for name, text in sorted(names.items()) if text) or None


def _quoted(column: pa.Array) -> pa.Array:
    is_special = mask(pc.match_substring_regex(column, r'["\\\x00-\x1f]'))
    quoted = only(pc.binary_join_element_wise('"', column, '"', ""), mask(pc.not_equal(column, "")))
    if not is_special.any():
        return quoted
    return pc.coalesce(Each(lambda cell: cell and to_json(cell), only(column, is_special)).arrow(TEXT), quoted)


def _pruned(cell: Any, prefix: str, ignore: Any) -> Any:
    if not ignore or not isinstance(cell, dict):
        return cell
    kept = (name for name in cell if not any(pattern(rule).fullmatch(prefix + name) for rule in ignore))
    return {name: _pruned(cell[name], f"{prefix}{name}.", ignore) for name in kept}
