"""What the readers of benchmark harnesses share: knowing their JSON by its keys, and making rows."""

import contextlib
import math
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from zooaudit.core.rows import Problem
from zooaudit.core.units import SECONDS, Unit
from zooaudit.reading.contract import Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Opening, to_json
from zooaudit.reading.tabular import bad_line
from zooaudit.reading.validation import schema
from zooaudit.results.documents.nested import SCRIPT
from zooaudit.results.measuring.times import Clock
from zooaudit.results.rows import Measurement

EVENTS = 5000
CRASH = re.compile(r"Segmentation fault|core dumped|^Aborted|^Killed|^terminate called|Bus error|Illegal instruction")
"""What a shell or the C++ library says when a program dies."""


def key_paths(head: Opening, *, with_lists: bool = True) -> set[str]:
    """Like `benchmarks.item.name`, or `benchmarks.name` without lists, as far as the head of a JSON value goes."""
    import ijson

    paths: set[str] = set()
    text = head.text[script.end() :] if (script := SCRIPT.match(head.text)) else head.text
    if text.startswith(("{", "[")):
        with contextlib.suppress(ijson.JSONError, ValueError, ArithmeticError):
            paths.update(path for path, _, _ in islice(ijson.parse(text.encode(), buf_size=256), EVENTS))
    return paths if with_lists else {".".join(step for step in path.split(".") if step != "item") for path in paths}


class Report:
    """A JSON document with a list of benchmarks under one key, where a bad entry costs that entry alone."""

    def __init__(self, document: Any, name: str, key: str = "benchmarks") -> None:
        self.document, self._key = document, key
        self.entries: list[dict[str, Any]] = []
        self._rules, self._entry_rules = schema(name), schema(f"{name}-entry")
        self.shape, self.entry_shape = Fields(self._rules), Fields(self._entry_rules, f"{key}[]")

    def validate(self) -> Rows:
        """Yields fields and problems, and fills `entries`."""
        self.shape.observe(self.document)
        yield from self.shape.fields()
        if violation := self._rules.violation(self.document):
            raise Rejected.because(violation)
        problems = []
        for place, entry in enumerate(self.document[self._key]):
            self.entry_shape.observe(entry)
            if violation := self._entry_rules.violation(without_nan(entry), under=f"/{self._key}/{place}"):
                text = to_json(entry).decode()
                problems.append(bad_line(0, violation.message, text, violation.pointer)._replace(line=None))
            else:
                self.entries.append(entry)
        yield from self.entry_shape.fields()
        yield from problems
        if problems and not self.entries:
            raise Rejected("no_usable_rows", f"no benchmark can be used: {problems[0].message}")
        if not self.entries:
            yield no_results("it lists no benchmarks")


def without_nan(value: Any) -> Any:
    """A NaN is a failed measurement, not a malformed one, but JSON Schema has no word for it."""
    if isinstance(value, dict):
        return {key: without_nan(member) for key, member in value.items()}
    return 0 if isinstance(value, float) and not math.isfinite(value) else value


def no_results(why: str) -> Problem:
    return Problem("no_results", why, partial=False, severity="note")


def read_time(clock: Clock, text: str | None, pointer: str) -> tuple[int | None, Iterator[Problem]]:
    """The time of a whole report. Its results land even where that cannot be read."""
    try:
        return clock.micros(text) if text else None, iter(())
    except ValueError as error:
        return None, iter([Problem("bad_time", f"at {pointer}: {error}", pointer=pointer, text=text)])


def result(metric: str, number: float | None, unit: Unit, failure: str | None = None) -> Measurement:
    """A row for a time or a rate, which is a failure unless it is positive and finite."""
    value, is_time = None, unit.name == "s"
    if failure is None:
        if number is not None and 0 < number < 1e290:
            value = unit.convert(number)
        else:
            failure = f"the {'time' if is_time else 'rate'} is {number}"[:80]
    return Measurement(None, None, None, None, None, metric, value, unit.name, not is_time, failure=failure)


def latency(
    line: int | None, model: str, time: float | None, unit: Unit = SECONDS, failure: str | None = None
) -> Measurement:
    return result("latency", time, unit, failure)._replace(line=line, model=model)


def variant(labels: Mapping[str, Any]) -> str | None:
    return ",".join(f"{name}={text}" for name, text in sorted(labels.items()) if text not in (None, "")) or None


def model_of(path: str | None) -> str | None:
    """The name of a model's file without its ending, or that of its folder where the file's says nothing."""
    *folders, name = re.split(r"[/\\]", (path or "").strip("\"'"))
    name = re.sub(r"(-\d{5}-of-\d{5})?\.[a-z]+$", "", name)
    is_blank = name in ("model", "openvino_model") and folders and folders[-1].strip(".")
    return folders[-1] if is_blank else name or None


def is_mapped(head: Opening) -> bool:
    """A user's own `[[results]]` block for a table or document comes before what we know of its harness."""
    return bool(head.settings.get("results"))
