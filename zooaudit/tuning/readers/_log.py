"""The base of the three tuning readers: turn JSON lines into trials, tasks and problems."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import orjson

from zooaudit.core.rows import Field, Problem, layout
from zooaudit.operators.rows import Workload
from zooaudit.reading.contract import Batch, Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input, Opening, decode
from zooaudit.reading.tabular import bad_line
from zooaudit.reading.validation import Schema, schema
from zooaudit.tuning.rows import Task, Tuning

FAILED_COST = 1e9
MAX_DETAILED_FAILURES = 200
"""After this many invalid records in a file, use jsonschema-rs's shorter messages, because jsonschema is slow."""


class BadRecord(Exception):
    """A line that is JSON but no usable record."""


class Trials:
    """A task while its trials are being read."""

    __slots__ = ("best_cost", "best_line", "best_record", "count", "failed", "fixed", "number", "workload_record")

    def __init__(self, number: int, fixed: tuple[Any, ...], workload_record: bytes | None) -> None:
        self.number, self.fixed, self.workload_record = number, fixed, workload_record
        self.count = self.failed = 0
        self.best_cost: float | None = None
        self.best_line: int | None = None
        self.best_record: bytes | None = None


class Log(ABC):
    """Reads one log. A format says how a parsed line becomes a trial, in `add`."""

    def __init__(self, source: Input) -> None:
        self.source = source
        self.tasks: dict[bytes, Trials] = {}
        self.workloads: dict[str, Workload] = {}
        self.layouts: set[str] = set()
        self._shapes: dict[str, Fields] = {}
        self._rows: list[tuple[Any, ...]] = []
        self._failures = 0

    @abstractmethod
    def add(self, record: Any, line: int, text: bytes) -> None:
        """Validates the record and calls `trial`, or raises `BadRecord`."""

    def add_line(self, line: int, text: bytes) -> None:
        self.add(orjson.loads(text), line, text)

    def rows(self) -> Rows:
        add_line = self.add_line
        first_problem = None
        for first, lines in self.source.blocks():
            for line, text in enumerate(lines, first):
                try:
                    add_line(line, text)
                except BadRecord as error:
                    problems = [bad_line(line, str(error), decode(text).text)]
                except orjson.JSONDecodeError:
                    problems = list(self._read_unusual_line(line, text))
                else:
                    continue
                first_problem = first_problem or next(iter(problems), None)
                yield from problems
            yield Batch(Tuning, self._rows)
            self._rows = []
        yield from self._fields()
        if first_problem and not self.tasks:
            raise Rejected("no_records", f"no line is a usable record: {first_problem.message}", first_problem.line)
        yield Batch(Workload, list(self.workloads.values()))
        yield Batch(
            Task,
            [
                (t.number, *t.fixed, t.count, t.failed, t.best_cost, t.best_line, t.best_record, t.workload_record)
                for t in self.tasks.values()
            ],
        )

    def task(
        self,
        key: bytes,
        target: str,
        hardware: str,
        name: str | None,
        args: bytes | None,
        match_key: bytes,
        workload: Workload | None = None,
        workload_record: bytes | None = None,
    ) -> Trials:
        """A new task. `key` is the tuner's own identity of it."""
        if workload:
            self.workloads[workload.workload_id] = workload
        workload_id = workload.workload_id if workload else None
        fixed = (
            _short(key),
            target,
            hardware,
            name,
            args and args.decode(),
            workload_id or _short(match_key),
            workload_id,
        )
        trials = self.tasks[key] = Trials(len(self.tasks), fixed, workload_record)
        return trials

    def trial(
        self,
        task: Trials,
        line: int,
        text: bytes,
        result: Any,
        config_index: int | None,
        config: Any,
        extra: bytes | None,
    ) -> None:
        costs, error_no, trial_s, timestamp = result
        written, total = dumps(config).decode(), 0.0  # as bytes, each would hold on to a buffer of 4 KiB
        for repeat in costs:
            if not 0 < repeat < FAILED_COST:
                total = 0.0
                break
            total += repeat
        task.count += 1
        if total and not error_no:
            cost = total / len(costs)
            if task.best_cost is None or cost < task.best_cost:
                task.best_cost, task.best_line, task.best_record = cost, line, text.removesuffix(b"\r")
        else:
            cost = None
            task.failed += 1
        at = int(timestamp * 1e6) if timestamp else None
        self._rows.append((line, task.number, cost, len(costs), error_no, trial_s, at, config_index, written, extra))

    def shape(self, rules: Schema) -> Fields:
        return self._shapes.get(rules.name) or self._shapes.setdefault(rules.name, Fields(rules))

    def refusal(self, name: str, record: Any) -> BadRecord:
        """Build the error for a record that does not fit its schema."""
        self._failures += 1
        self.shape(schema(name)).observe(record)
        violation = schema(name).violation(record, quickly=self._failures > MAX_DETAILED_FAILURES)
        return BadRecord(violation.message if violation else "not a record")

    def _read_unusual_line(self, line: int, raw: bytes) -> Iterator[Problem]:
        """Handle a line that is not one JSON value: blank, a comment, Windows-1252, or several records in a row."""
        try:
            text = self.source.decode(raw).replace("\ufeff", "").strip(" \t\r\x1a")
        except Rejected as error:
            if not raw.lstrip().startswith(b"#"):
                yield bad_line(line, error.problem.message, decode(raw).text)
            return
        if not text or text.startswith("#"):
            return
        pieces, position = [], 0
        try:
            while position < len(text):
                start, position = position, json.JSONDecoder().raw_decode(text, position)[1]
                pieces.append(text[start:position].encode())
                position = len(text) - len(text[position:].lstrip())
            for piece, record in [(piece, orjson.loads(piece)) for piece in pieces]:
                self.add(record, line, piece)
        except BadRecord as error:
            yield bad_line(line, str(error), text)
        except orjson.JSONDecodeError:
            yield bad_line(line, "it holds NaN, an infinite number or something else that JSON does not allow", text)
        except json.JSONDecodeError as error:
            cut = error.pos >= len(text) - 4 or error.msg.startswith("Unterminated")
            cause = "the record is cut off" if cut and text[0] in "{[" else f"not JSON at column {error.colno}"
            yield bad_line(line, cause, text)
        except (RecursionError, ValueError):
            yield bad_line(line, "it is nested too deeply, or holds an endless number", text)

    def _fields(self) -> Iterator[Field]:
        yield from map(layout, sorted(self.layouts))
        for shape in self._shapes.values():
            yield from shape.fields()


def is_json_line(head: Opening) -> bool:
    """Tell whether the file starts with a JSON object on one line, unlike an indented JSON document."""
    return head.data.startswith(b"{") and head.data[1:2] not in b"\r\n"


def dumps(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError:
        raise BadRecord("it is nested more deeply than the limit of 200 levels") from None


def _short(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()[:16]
