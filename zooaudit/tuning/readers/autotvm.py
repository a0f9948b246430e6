"""AutoTVM logs, layouts 0.1 and 0.2: one JSON object a line."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from zooaudit.reading.contract import Reader
from zooaudit.reading.input import Input, Opening
from zooaudit.reading.validation import schema
from zooaudit.tuning.readers._log import BadRecord, Log, Trials, dumps, is_json_line
from zooaudit.tuning.readers._neutral import workload
from zooaudit.tuning.readers._targets import hardware

OLD, NEW = "autotvm-0.1", "autotvm-0.2"
_TASK = re.compile(rb'"(?:i|input)" *: *\[ *"(?:[^"\\\n]|\\.)*" *, *"[^"\n]*" *, *\[')
_RESULT = re.compile(rb'"(?:r|result)" *: *\[ *\[')


class LineStart(NamedTuple):
    """How TVM starts a line: with the task, which is half of the line and the same in all of the task's records."""

    start: bytes
    end: bytes
    """What follows the task."""
    closer: bytes
    """Appended to the task's text, it makes that valid JSON."""
    placeholder: bytes
    """The shortest valid opening."""


OPENINGS = {
    OLD: LineStart(b'{"i": [', b', {"i": ', b"]}", b'{"i": ["-","-",[],{},null'),
    NEW: LineStart(b'{"input": [', b', "config": ', b"}", b'{"input": ["-","-",[],{}]'),
}


def matches(head: Opening) -> bool:
    return is_json_line(head) and bool(_RESULT.search(head.data) and _TASK.search(head.data))


class AutoTvm(Log):
    """Reads an AutoTVM log. Records of one task are usually adjacent, so the task is parsed only once.

    If a line starts with the same task as the last valid line, a short placeholder replaces the task before parsing.
    The result is the same as for the whole line, because the schema checks the task independently of the rest.
    """

    def __init__(self, source: Input) -> None:
        super().__init__(source)
        self._layout = NEW
        self._is_valid = schema(NEW).is_valid
        self._task: Trials | None = None
        self._opening: bytes | None = None
        self._placeholder = b""
        self._keys: tuple[object, ...] = ()
        self._has_unknown = False

    def add_line(self, line: int, text: bytes) -> None:
        opening, task = self._opening, self._task
        if opening and task and text.startswith(opening):
            record = orjson.loads(self._placeholder + text[len(opening) :])
            if self._is_valid(record):
                if self._layout is NEW:
                    written, config, result = record["input"], record["config"], record["result"]
                    index, knobs, version = config["index"], config["entity"], record["version"]
                else:
                    written, result = record["i"], record["r"]
                    config = written[5]
                    index, knobs, version = config["i"], config["e"], record["v"]
                # A repeated key would have replaced the stand-in.
                if (version, *record, *config) == self._keys and written[0] == "-":
                    self.trial(task, line, text, result, int(index), knobs, None)
                    return
        self.add(orjson.loads(text), line, text)

    def add(self, record: Any, line: int, text: bytes) -> None:
        if type(record) is not dict or not ("input" in record or "i" in record):
            raise BadRecord("not an AutoTVM record, which is a JSON object with `input` or `i`")
        name = NEW if "input" in record else OLD
        if not schema(name).is_valid(record):
            raise self.refusal(name, record)
        written = record["input" if name is NEW else "i"]
        config, result = (record["config"], record["result"]) if name is NEW else (written[5], record["r"])
        version = record["version" if name is NEW else "v"]
        if (keys := (version, *record, *config)) != self._keys:
            self._layout, self._is_valid, self._keys = name, schema(name).is_valid, keys
            self.layouts.add(str(version))
            self.shape(schema(name)).observe(record)
            self._has_unknown = self._extra(name, record, config) is not None
        extra = self._extra(name, record, config) if self._has_unknown or written[3] else None
        task, before = self._task_of(written), self._task
        self._task, self._opening = task, None
        if task is before and not extra:  # not for a task's first record, since many tasks have only one
            self._remember_opening(OPENINGS[name], text, written)
        index, knobs = (config["index"], config["entity"]) if name is NEW else (config["i"], config["e"])
        self.trial(task, line, text, result, int(index), knobs, extra)

    def _remember_opening(self, usual: LineStart, text: bytes, written: list[Any]) -> None:
        opening = text[: text.find(usual.end)]
        with suppress(orjson.JSONDecodeError):
            if opening.startswith(usual.start) and [*orjson.loads(opening + usual.closer).values()] == [written[:5]]:
                self._opening, self._placeholder = opening + usual.end, usual.placeholder + usual.end

    def _extra(self, name: str, record: dict[str, Any], config: dict[str, Any]) -> bytes | None:
        rules = schema(name).document
        extra = {key: value for key, value in record.items() if key not in rules["properties"]}
        extra |= {f"config.{key}": config[key] for key in config if key not in rules["$defs"]["config"]["properties"]}
        if kwargs := record["input" if name is NEW else "i"][3]:
            extra["kwargs"] = kwargs
        return dumps(extra) if extra else None

    def _task_of(self, written: list[Any]) -> Trials:
        target, name, args = written[:3]
        text = dumps(args)
        key_without_target = name.encode() + b"\n" + text
        key = target.encode() + b"\n" + key_without_target
        return self.tasks.get(key) or self.task(
            key,
            target,
            hardware(target),
            name,
            text,
            key_without_target,
            workload(name, args, len(written) > 4 and written[4]),
        )


READER = Reader(
    format="autotvm",
    kind="tuning",
    title="an AutoTVM log",
    notes="Layouts 0.1 and 0.2, also mixed. Convolutions and dense layers get a `workload_id`.",
    schemas=(OLD, NEW),
    matches=matches,
    read=lambda source: AutoTvm(source).rows(),
    version=2,
    growth="independent_lines",
)
