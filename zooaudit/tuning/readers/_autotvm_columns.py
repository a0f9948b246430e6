"""Reads a block of an AutoTVM log a column at a time, which is several times faster than line by line.

TVM writes all lines of a log alike. They differ in four values: the task, the index of the configuration, its knobs,
and the result. The text around them is taken from the block's first record, and each line is cut at that text.
Every piece is parsed as JSON and validated by its part of the schema; a task or knob that repeats, only once.
The schemas have no rule that links two parts, so a record is valid if the first record and all its own pieces are.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain, repeat
from typing import Any, NamedTuple

import orjson
import pyarrow as pa

from zooaudit.reading.validation import schema
from zooaudit.tuning.readers._log import dumps

_HOLE = "\0"


class Layout(NamedTuple):
    """The names that a layout gives to the parts of a record."""

    schema: str
    input: str
    task_items: int
    """How many of the first items of `input` are the task."""
    config_index: str
    knobs: str
    result: str
    version: str

    def config(self, record: dict[str, Any]) -> dict[str, Any]:
        config: dict[str, Any] = record["config"] if self is NEW else record["i"][5]
        return config


OLD = Layout("autotvm-0.1", "i", 5, "i", "e", "r", "v")
NEW = Layout("autotvm-0.2", "input", 4, "index", "entity", "result", "version")


class Columns(NamedTuple):
    inputs: list[list[Any]]
    """The distinct tasks."""
    input_of_line: list[int]
    """Positions in `inputs`."""
    indexes: list[int]
    knobs: pa.Array
    """As compact JSON."""
    results: list[Any]


class Unusual(ValueError):
    """Some line is written in another way than the first, or is not valid."""


def read_columns(layout: Layout, lines: Sequence[bytes]) -> Columns:
    """The first line has to be a valid record. Raises ValueError if the lines have to be read one by one."""
    start, *separators = _text_around(layout, lines[0])
    rest, pieces = lines, []
    for separator in separators:
        cut = list(chain.from_iterable(map(bytes.partition, rest, repeat(separator))))
        before, found, rest = cut[0::3], cut[1::3], cut[2::3]
        pieces.append(before)
    if not all(found) or not {b"", b"\r"}.issuperset(rest):
        raise Unusual
    tasks, indexes, knobs, results = pieces
    distinct: dict[bytes, int] = {}
    input_of_line = [distinct.setdefault(text, len(distinct)) for text in tasks]
    return Columns(
        _inputs(layout, list(distinct), start),
        input_of_line,
        list(map(int, _valid(layout, f"/$defs/config/properties/{layout.config_index}", indexes))),
        _compact_knobs(layout, knobs),
        _valid(layout, f"/properties/{layout.result}", results),
    )


def _text_around(layout: Layout, line: bytes) -> list[bytes]:
    """The five texts before, between and after the four values, as TVM would write this record."""
    record = orjson.loads(line)
    config = layout.config(record)
    record[layout.input][: layout.task_items] = [_HOLE]
    config[layout.config_index], config[layout.knobs], record[layout.result] = _HOLE, [[_HOLE]], _HOLE
    texts = json.dumps(record).encode().split(json.dumps(_HOLE).encode())
    ends = (f'"{layout.input}": [', f'"{layout.config_index}": ', f'"{layout.knobs}": [[', f'"{layout.result}": ', "}")
    if len(texts) != len(ends) or not all(text.endswith(end.encode()) for text, end in zip(texts, ends, strict=True)):
        raise Unusual  # the values stand in another order
    texts[2] += b'"'  # the first knob loses its opening quote, as the others do when they are cut apart
    return texts


def _valid(layout: Layout, pointer: str, texts: Iterable[bytes]) -> list[Any]:
    values = list(map(orjson.loads, texts))
    if not schema(layout.schema).are_valid(pointer, values):
        raise Unusual
    return values


def _inputs(layout: Layout, texts: list[bytes], start: bytes) -> list[list[Any]]:
    """Each of the texts is the start of a line, up to the end of its task."""
    if not all(text.startswith(start) for text in texts):
        raise Unusual
    config = b"" if layout is NEW else b', {"i": 0, "e": []}'  # in layout 0.1 the input ends with a configuration
    return _valid(layout, f"/properties/{layout.input}", (b"[%b%b]" % (text[len(start) :], config) for text in texts))


def _compact_knobs(layout: Layout, texts: Sequence[bytes]) -> pa.Array:
    import pyarrow.compute as pc

    lists = pc.split_pattern(pa.array(texts, pa.string()), '], ["')
    knobs = lists.values.dictionary_encode()
    compact = pa.array(list(map(_knob_reader(layout), knobs.dictionary.tolist())), pa.string())
    joined = pc.binary_join(pa.ListArray.from_arrays(lists.offsets, compact.take(knobs.indices)), ",")
    return pc.binary_join_element_wise("[", joined, "]", "")


@cache
def _knob_reader(layout: Layout) -> Callable[[str], str]:
    """The function that validates one knob, as it was cut out, and gives it as compact JSON."""

    @lru_cache(maxsize=2**14)
    def compact(text: str) -> str:
        [knobs] = _valid(layout, f"/$defs/config/properties/{layout.knobs}", [f'[["{text}]]'.encode()])
        return dumps(knobs).decode()[1:-1]

    return compact
