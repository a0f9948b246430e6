"""MetaSchedule databases: a file of records, whose first item is a line number in a file of workloads."""

import base64
import re
from typing import Any

import orjson

from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.input import Input, Opening, to_json
from zooaudit.reading.tabular import bad_line
from zooaudit.reading.validation import schema
from zooaudit.tuning.readers._log import BadRecord, Log, dumps
from zooaudit.tuning.readers._targets import hardware

NAME, WORKLOAD = "meta-schedule", "meta-schedule-workload"
_RECORD = re.compile(rb'^\[ *\d+ *, *\[ *\[ *\[ *(\[ *"|\] *,)', re.M)


def matches(head: Opening) -> bool:
    return head.data.startswith(b"[") and bool(_RECORD.search(head.data))


def read(source: Input) -> Rows:
    if "workloads" not in source.companions:
        raise Rejected("companion_missing", "its records refer to database_workload.json, which is not beside it")
    log = MetaSchedule(source)
    with source.companions["workloads"].text() as workloads:
        problems = log.read_workloads(workloads)
    if not source.resumed:
        yield from problems
    yield from log.rows()


class MetaSchedule(Log):
    def __init__(self, source: Input) -> None:
        super().__init__(source)
        self._workloads: list[tuple[str, bytes] | None] = []

    def read_workloads(self, source: Input) -> list[Problem]:
        problems = []
        for line, text in source.lines():
            if not text.strip() or (not self._workloads and not text.lstrip().startswith("[")):
                continue
            try:
                entry = orjson.loads(text)
                fault = schema(WORKLOAD).violation(entry)
            except orjson.JSONDecodeError:
                fault = Problem("bad_line", "not JSON")
            if fault:
                problems.append(
                    bad_line(line, fault.message, text)._replace(code="bad_workload", companion="workloads")
                )
                self._workloads.append(None)
            else:
                self._workloads.append((str(entry[0]), text.encode()))
                self.layouts.add(_serialization(entry[1]))
        return problems

    def add(self, record: Any, line: int, text: bytes) -> None:
        if not schema(NAME).is_valid(record):
            raise self.refusal(NAME, record)
        index, (trace, costs, target, args) = int(record[0]), record[1]
        workload = self._workloads[index] if index < len(self._workloads) else None
        if workload is None:
            raise BadRecord(f"it refers to workload {index}, for which the workload file has no usable line")
        written = to_json(target)
        key = written + workload[0].encode()
        task = self.tasks.get(key)
        if task is None:
            spelling = written.decode() if target else ""
            named = workload[0].encode()
            task = self.task(key, spelling, hardware(spelling), workload[0], dumps(args), named, None, workload[1])
        self.trial(task, line, text, (costs or (), None, None, None), None, trace, None)


def _serialization(module: str) -> str:
    """TVM 0.27 renamed `root` to `root_index`, and refuses the older object graph."""
    try:
        graph = base64.b64decode(module[:120]) + base64.b64decode(module[len(module) // 4 * 4 - 400 :][-400:])
    except ValueError:
        return "unknown object graph"
    return "object graph with root_index" if b'"root_index"' in graph else "object graph with root"


def _companions(name: str) -> dict[str, str]:
    own = re.sub(r"(tuning_)?records?", "workload", name)
    return {"workloads": own if own != name else "database_workload.json"}


READER = Reader(
    format=NAME,
    kind="tuning",
    title="a MetaSchedule database",
    notes="`database_tuning_record.json` with `database_workload.json` beside it. It holds no times of day.",
    schemas=(NAME, WORKLOAD),
    matches=matches,
    read=read,
    companions=_companions,
    growth="independent_lines",
)
