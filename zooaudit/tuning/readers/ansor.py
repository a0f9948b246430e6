"""Ansor (auto_scheduler) logs, layouts v0.2 to v0.6: one JSON object a line."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

from zooaudit.reading.contract import Reader
from zooaudit.reading.input import Opening
from zooaudit.reading.validation import schema
from zooaudit.tuning.readers._log import BadRecord, Log, dumps, is_json_line
from zooaudit.tuning.readers._targets import hardware
from zooaudit.tuning.readers._trials import TaskTally

NAME = "ansor"
_TASK = re.compile(rb'"i" *: *\[ *\[ *"(?:[^"\\\n]|\\.)*" *, *"')


def matches(head: Opening) -> bool:
    return is_json_line(head) and bool(_TASK.search(head.data))


class Ansor(Log):
    _keys: Any = None

    def add(self, record: Any, line: int, text: bytes) -> None:
        rules = schema(NAME)
        if type(record) is not dict or "i" not in record:
            raise BadRecord("not an Ansor record, which is a JSON object with `i`")
        if not rules.is_valid(record):
            raise self.refusal(NAME, record)
        self.layouts.add(record["v"])
        if record.keys() != self._keys:
            self._keys = record.keys()
            self.shape(rules).observe(record)
        task, state = record["i"]
        extra = self.shape(rules).unknown(record) if len(record) > 3 else None
        self.trial(self._task_of(task[0], task[1]), line, text, record["r"], None, state[1], extra)

    def _task_of(self, workload_key: str, target: str) -> TaskTally:
        key = f"{target}\n{workload_key}".encode()
        if known := self.tasks.get(key):
            return known
        try:
            parsed = orjson.loads(workload_key)
        except orjson.JSONDecodeError:
            parsed = None
        name, *args = parsed if isinstance(parsed, list) and parsed else [workload_key]
        written = dumps(args)
        # Releases before August 2021 wrote the shapes after a hash as one flat list.
        flat = list(_flattened(args)) if re.fullmatch(r"[0-9a-f]{32}", str(name)) else args
        return self.task(key, target, hardware(target), str(name), written, dumps([name, flat]))


def _flattened(items: list[Any]) -> Iterator[Any]:
    for item in items:
        yield from _flattened(item) if isinstance(item, list) else [item]


READER = Reader(
    format=NAME,
    kind="tuning",
    title="an Ansor log",
    notes="Layouts v0.2 to v0.6. A task is a hash of a fused subgraph, so it has no `workload_id`.",
    schemas=(NAME,),
    matches=matches,
    read=lambda source: Ansor(source).rows(),
    growth="independent_lines",
)
