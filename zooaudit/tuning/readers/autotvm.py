"""AutoTVM logs, layouts 0.1 and 0.2: one JSON object a line."""

import re
from typing import Any

import orjson

from zooaudit.reading.contract import Reader
from zooaudit.reading.input import Opening
from zooaudit.reading.validation import schema
from zooaudit.tuning.readers._autotvm_columns import NEW, OLD, Layout, read_columns
from zooaudit.tuning.readers._log import BadRecord, Log, dumps, is_json_line
from zooaudit.tuning.readers._neutral import workload
from zooaudit.tuning.readers._targets import hardware
from zooaudit.tuning.readers._trials import TaskTally, Trials

FEWEST_LINES_FOR_COLUMNS = 40  # fewer are quicker one by one
_TASK = re.compile(rb'"(?:i|input)" *: *\[ *"(?:[^"\\\n]|\\.)*" *, *"[^"\n]*" *, *\[')
_RESULT = re.compile(rb'"(?:r|result)" *: *\[ *\[')


def matches(head: Opening) -> bool:
    return is_json_line(head) and bool(_RESULT.search(head.data) and _TASK.search(head.data))


class AutoTvm(Log):
    _keys: tuple[object, ...] = ()
    _unknown_fields = False

    def read_block(self, first: int, lines: list[bytes]) -> Trials | None:
        if len(lines) < FEWEST_LINES_FOR_COLUMNS:
            return None
        try:
            record = orjson.loads(lines[0])
            layout = _layout(record)
            if not schema(layout.schema).is_valid(record):
                return None
            self._observe(layout, record)
            inputs, input_of_line, indexes, knobs, results = read_columns(layout, lines)
            numbers = [self._task_of(written).number for written in inputs]
            extras = [self._extra(layout, record, written[3]) for written in inputs]
        except ValueError:
            return None
        tasks, extras = [numbers[place] for place in input_of_line], [extras[place] for place in input_of_line]
        return Trials(range(first, first + len(lines)), lines, tasks, results, indexes, knobs, extras)

    def add(self, record: Any, line: int, text: bytes) -> None:
        layout = _layout(record)
        if not schema(layout.schema).is_valid(record):
            raise self.refusal(layout.schema, record)
        self._observe(layout, record)
        written, config = record[layout.input], layout.config(record)
        extra = self._extra(layout, record, written[3])
        index, knobs = int(config[layout.config_index]), config[layout.knobs]
        self.trial(self._task_of(written), line, text, record[layout.result], index, knobs, extra)

    def _observe(self, layout: Layout, record: dict[str, Any]) -> None:
        """Notes the record's version and fields, unless they are those of the record before."""
        if (keys := (record[layout.version], *record, *layout.config(record))) != self._keys:
            self._keys, self._unknown_fields = keys, bool(_unknown(layout, record))
            self.layouts.add(str(record[layout.version]))
            self.shape(schema(layout.schema)).observe(record)

    def _extra(self, layout: Layout, record: dict[str, Any], kwargs: dict[str, Any]) -> bytes | None:
        if not (kwargs or self._unknown_fields):
            return None
        return dumps(_unknown(layout, record) | ({"kwargs": kwargs} if kwargs else {}))

    def _task_of(self, written: list[Any]) -> TaskTally:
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


def _layout(record: Any) -> Layout:
    if type(record) is not dict or not ("input" in record or "i" in record):
        raise BadRecord("not an AutoTVM record, which is a JSON object with `input` or `i`")
    return NEW if "input" in record else OLD


def _unknown(layout: Layout, record: dict[str, Any]) -> dict[str, Any]:
    """The fields that the schema does not list."""
    rules, config = schema(layout.schema).document, layout.config(record)
    unknown = {key: value for key, value in record.items() if key not in rules["properties"]}
    return unknown | {
        f"config.{key}": config[key] for key in config if key not in rules["$defs"]["config"]["properties"]
    }


READER = Reader(
    format="autotvm",
    kind="tuning",
    title="an AutoTVM log",
    notes="Layouts 0.1 and 0.2, also mixed. Convolutions and dense layers get a `workload_id`.",
    schemas=(OLD.schema, NEW.schema),
    matches=matches,
    read=lambda source: AutoTvm(source).rows(),
    version=2,
    growth="independent_lines",
)
