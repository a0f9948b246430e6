"""Streams the validated events of a JSON array, bare or under `traceEvents`, without holding the file in memory."""

import re
from collections.abc import Iterator
from itertools import count, repeat
from typing import Any

from zooaudit.core.rows import Problem
from zooaudit.profiles.readers._json_text import STRAY_COMMA, JsonText
from zooaudit.reading.contract import Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input, to_json
from zooaudit.reading.tabular import bad_line
from zooaudit.reading.validation import schema

Event = dict[str, Any]
EVENTS = "traceEvents"
OPENS_EVENTS = re.compile(rb'"traceEvents"\s*:\s*\[')
MOST_BAD_EVENTS = 1000


class Events:
    """Iterating gives `(line, event)`; the line is None where finding it would cost a slower parse.

    Afterwards `header` holds the members around the array, and `findings` gives the fields and problems.
    """

    def __init__(self, source: Input, event_schema: str, header_schema: str | None = None) -> None:
        self.header: dict[str, Any] = {}
        self.problems: list[Problem] = []
        self._json = JsonText(source)
        self._schema = schema(event_schema)
        self._header_schema = schema(header_schema) if header_schema else None
        self._under = f"/{EVENTS}" if header_schema else ""
        self._shape = Fields(self._schema, f"{EVENTS}[]" if header_schema else "")
        self._refusal: Rejected | None = None
        self._cut = False

    def __iter__(self) -> Iterator[tuple[int | None, Event]]:
        try:
            for batch in self._object() if self._header_schema else self._array():
                yield from batch
            self._check_ending()
        except Rejected as refusal:
            self._refusal = refusal

    def observe(self, event: Event) -> bytes | None:
        """Notes the fields of an event that counts, and returns those that the schema does not list."""
        self._shape.observe(event)
        return self._shape.unknown(event)

    def header_extra(self) -> dict[str, Any]:
        known = self._header_schema.document["properties"] if self._header_schema else {}
        return {name: value for name, value in self.header.items() if name not in known}

    def findings(self) -> Rows:
        """Raises `Rejected`, after the fields and problems, if the file is unusable."""
        yield from self._shape.fields()
        yield from self.problems
        if self._header_schema:
            shape = Fields(self._header_schema)
            shape.observe(self.header)
            yield from shape.fields()
        if self._refusal:
            raise self._refusal
        if self._header_schema and (violation := self._header_schema.violation(self.header)):
            raise Rejected.because(violation)
        for fault, line in self._json.faults.items():
            yield Problem("repaired_json", f"the JSON has {fault}; it was read all the same", line, partial=False)

    def _object(self) -> Iterator[Iterator[tuple[int | None, Event]]]:
        self._expect("{")
        while self._has_next("}", first=not self.header):
            name = self._json.value()
            if not isinstance(name, str) or (name == EVENTS and name in self.header):
                raise self._json.refusal("Expecting the name of a new member")
            self._expect(":")
            if name == EVENTS and self._json.peek() == "[":
                self.header[name] = []
                yield from self._array()
            else:
                self.header[name] = self._json.value()

    def _array(self) -> Iterator[Iterator[tuple[int | None, Event]]]:
        self._expect("[")
        index = 0
        while self._has_next("]", first=index == 0):
            line = self._json.line
            events, line_each = self._json.many_values()
            if not events:
                events, line_each = [self._json.value()], True
            numbered = zip(count(line) if line_each else repeat(None), events, strict=False)
            yield numbered if self._all_valid(events) else self._valid_ones(numbered, index)
            index += len(events)

    def _all_valid(self, events: list[Any]) -> bool:
        try:
            return all(map(self._schema.is_valid, events))
        except ValueError:  # `_valid_ones` finds the event and reports it
            return False

    def _valid_ones(self, events: Iterator[tuple[int | None, Any]], first: int) -> Iterator[tuple[int | None, Event]]:
        for index, (line, event) in enumerate(events, first):
            violation = self._schema.violation(event, line, f"{self._under}/{index}")
            if violation is None:
                yield line, event
                continue
            self._shape.observe(event)
            problem = bad_line(0, violation.message, to_json(event).decode(), violation.pointer)
            self.problems.append(problem._replace(line=line))
            if len(self.problems) > MOST_BAD_EVENTS:
                raise Rejected("schema_violation", f"over {MOST_BAD_EVENTS} events are not well formed", line)

    def _has_next(self, closing: str, *, first: bool) -> bool:
        """Steps over the comma before the next member, or over the closing bracket."""
        comma = not first and self._json.take(",")
        if self._json.take(closing):
            if comma:
                self._json.faults.setdefault(STRAY_COMMA, self._json.line)
            return False
        if not self._json.peek():
            self._cut = True
            return False
        if not (first or comma):
            raise self._json.refusal(f"Expecting ',' or '{closing}'")
        return True

    def _expect(self, mark: str) -> None:
        if not self._json.take(mark):
            raise self._json.refusal(f"Expecting '{mark}'")

    def _check_ending(self) -> None:
        if self._cut:
            message = "the JSON is never closed, so events may be missing: it was cut, or is still being written"
            self.problems.append(Problem("cut_short", message, self._json.line))
        elif self._json.peek():
            rest = self._json.rest_of_window()
            message = "text after the end of the JSON was not read"
            self.problems.append(Problem("trailing_text", message, self._json.line, None, rest[:200], "{" in rest))
