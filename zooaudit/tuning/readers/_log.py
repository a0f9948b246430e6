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
from zooaudit.tuning.readers._trials import TaskTally, Trials, to_rows
from zooaudit.tuning.rows import Task, Tuning

MAX_DETAILED_FAILURES = 200
"""After this many invalid records in a file, use jsonschema-rs's shorter messages, because jsonschema is slow."""


class BadRecord(ValueError):
    """A line that is JSON but no usable record."""


class Log(ABC):
    """Reads one log. A format says how a parsed line becomes a trial, in `add`."""

    def __init__(self, source: Input) -> None:
        self.source = source
        self.tasks: dict[bytes, TaskTally] = {}
        self.workloads: dict[str, Workload] = {}
        self.layouts: set[str] = set()
        self._shapes: dict[str, Fields] = {}
        self._tallies: list[TaskTally] = []
        self._trials: list[tuple[Any, ...]] = []
        self._failures = 0

    @abstractmethod
    def add(self, record: Any, line: int, text: bytes) -> None:
        """Validates the record and calls `trial`, or raises `BadRecord`."""

    def read_block(self, first: int, lines: list[bytes]) -> Trials | None:
        """The trials of many lines at once, if the format has a quick way and all of them are valid."""
        return None

    def rows(self) -> Rows:
        first_problem = None
        for first, lines in self.source.blocks():
            trials = self.read_block(first, lines)
            if trials is None:
                for problem in self._read_lines(first, lines):
                    first_problem = first_problem or problem
                    yield problem
                trials = Trials(*zip(*self._trials, strict=True)) if self._trials else None
                self._trials.clear()
            if trials:
                yield Batch(Tuning, to_rows(trials, self._tallies))
        yield from self._fields()
        tried = [task for task in self._tallies if task.count]
        if first_problem and not tried:
            raise Rejected("no_records", f"no line is a usable record: {first_problem.message}", first_problem.line)
        yield Batch(Workload, list(self.workloads.values()))
        yield Batch(
            Task,
            [
                (t.number, *t.fixed, t.count, t.failed, t.best_cost, t.best_line, t.best_record, t.workload_record)
                for t in tried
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
    ) -> TaskTally:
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
        task = self.tasks[key] = TaskTally(len(self.tasks), fixed, workload_record)
        self._tallies.append(task)
        return task

    def trial(
        self,
        task: TaskTally,
        line: int,
        text: bytes,
        result: Any,
        config_index: int | None,
        config: Any,
        extra: bytes | None,
    ) -> None:
        written = dumps(config).decode()  # as bytes, each would hold on to a buffer of 4 KiB
        self._trials.append((line, text, task.number, result, config_index, written, extra))

    def shape(self, rules: Schema) -> Fields:
        return self._shapes.get(rules.name) or self._shapes.setdefault(rules.name, Fields(rules))

    def refusal(self, name: str, record: Any) -> BadRecord:
        """Build the error for a record that does not fit its schema."""
        self._failures += 1
        self.shape(schema(name)).observe(record)
        violation = schema(name).violation(record, quickly=self._failures > MAX_DETAILED_FAILURES)
        return BadRecord(violation.message if violation else "not a record")

    def _read_lines(self, first: int, lines: list[bytes]) -> Iterator[Problem]:
        for line, text in enumerate(lines, first):
            try:
                self.add(orjson.loads(text), line, text)
            except BadRecord as error:
                yield bad_line(line, str(error), decode(text).text)
            except orjson.JSONDecodeError:
                yield from self._read_unusual_line(line, text)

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
