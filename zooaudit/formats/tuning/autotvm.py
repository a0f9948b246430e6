"""AutoTVM logs, layouts 0.1 and 0.2: one JSON object a line."""

import re
from typing import Any

from zooaudit.formats.base.contract import Reader
from zooaudit.formats.base.input import Head, Input
from zooaudit.formats.base.validation import schema
from zooaudit.formats.tuning._log import BadRecord, Log, Trials, dumps
from zooaudit.formats.tuning._neutral import workload
from zooaudit.formats.tuning._targets import hardware

OLD, NEW = "autotvm-0.1", "autotvm-0.2"
_TASK = re.compile(rb'^[ \t]*\{.*?"(?:i|input)" *: *\[ *"(?:[^"\\\n]|\\.)*" *, *"[^"\n]*" *, *\[', re.M)
_RESULT = re.compile(rb'"(?:r|result)" *: *\[ *\[')


def matches(head: Head) -> bool:
    return head.data.startswith(b"{") and bool(_RESULT.search(head.data) and _TASK.search(head.data))


class AutoTvm(Log):
    def __init__(self, source: Input) -> None:
        super().__init__(source)
        self._is_old, self._is_new = schema(OLD).is_valid, schema(NEW).is_valid
        # Records of one task follow one another, and nearly all records have the keys of the one before.
        self._written: Any = None
        self._task: Trials
        self._keys: Any = None
        self._config_keys: Any = None
        self._has_unknown = False

    def add(self, record: Any, line: int, text: bytes) -> None:
        if type(record) is not dict:
            raise BadRecord("not an AutoTVM record, which is a JSON object")
        if "input" in record:
            if not self._is_new(record):
                raise self.refusal(NEW, record)
            name, written, config, result = NEW, record["input"], record["config"], record["result"]
            index, knobs = config["index"], config["entity"]
        elif "i" in record:
            if not self._is_old(record):
                raise self.refusal(OLD, record)
            name, written, result = OLD, record["i"], record["r"]
            config = written[5]
            index, knobs = config["i"], config["e"]
        else:
            raise BadRecord("not an AutoTVM record: it has neither `input` nor `i`")
        if record.keys() != self._keys or config.keys() != self._config_keys:
            self._observe(name, record, config)
        last = self._written
        if last is None or written[2] != last[2] or written[0] != last[0] or written[1] != last[1]:
            self._task, self._written = self._task_of(written), written
        extra = self._extra(name, record, config) if self._has_unknown or written[3] else None
        self.trial(self._task, line, text, result, int(index), knobs, extra)

    def _observe(self, name: str, record: dict[str, Any], config: dict[str, Any]) -> None:
        self._keys, self._config_keys = record.keys(), config.keys()
        self.layouts.add(name.removeprefix("autotvm-"))
        self.shape(schema(name)).observe(record)
        self._has_unknown = self._extra(name, record, config) is not None

    def _extra(self, name: str, record: dict[str, Any], config: dict[str, Any]) -> bytes | None:
        rules = schema(name).document
        extra = {key: value for key, value in record.items() if key not in rules["properties"]}
        extra |= {f"config.{key}": config[key] for key in config if key not in rules["$defs"]["config"]["properties"]}
        if kwargs := record["input" if name == NEW else "i"][3]:
            extra["kwargs"] = kwargs
        return dumps(extra) if extra else None

    def _task_of(self, written: list[Any]) -> Trials:
        target, name, args = written[:3]
        text = dumps(args)
        unplaced = name.encode() + b"\n" + text
        key = target.encode() + b"\n" + unplaced
        return self.tasks.get(key) or self.task(
            key, target, hardware(target), name, text, unplaced, workload(name, args, len(written) > 4 and written[4])
        )


READER = Reader(
    format="autotvm",
    kind="tuning",
    title="an AutoTVM log",
    notes="Layouts 0.1 and 0.2, also mixed. Convolutions and dense layers get a `workload_id`.",
    schemas=(OLD, NEW),
    matches=matches,
    read=lambda source: AutoTvm(source).rows(),
    growth="independent_lines",
)
