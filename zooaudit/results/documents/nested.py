"""Nested JSON and YAML documents, and the rows that a path such as `models.*.results.{device}` finds in them."""

import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import Any

from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Rejected
from zooaudit.reading.input import Input, parse_json
from zooaudit.results.documents.json_rows import objects
from zooaudit.results.documents.table import Record

SCRIPT = re.compile(r"\s*(?:(?:var|let|const) )?[\w.$]+\s*=\s*(?=[{\[])")
"""What stands before the JSON in a script such as `window.DATA = {...}`."""
_CAPTURE = re.compile(r"\{(\w+)\}")
_ABSENT = object()


def load(source: Input) -> tuple[Any, list[Problem]]:
    """Several documents in one file, as in JSON Lines, are a list."""
    whole = source.whole()
    text = whole.decode(whole.read())
    if script := SCRIPT.match(text):
        return parse_json("\n" * script[0].count("\n") + text[script.end() :].rstrip("; \t\r\n"), whole.first_line), []
    if re.match(r'\s*(\[\s*)*(\{\s*["}]|\{?\s*$)', text):
        try:
            return whole.document(), []
        except Rejected:
            values = list(objects(text))
            if text.lstrip()[:1] != "{" or not values or not text.rstrip().endswith(values[-1][1]):
                raise
            return [value for _, _, value in values], []
    from zooaudit.results.documents.yaml_text import parse

    return parse(text, whole.first_line)


def keys_of(rows: str) -> tuple[str, ...]:
    return tuple(_CAPTURE.findall(rows))


def find(document: Any, rows: str, wanted: Collection[str] = ()) -> Iterator[Record]:
    """The rows at a path. A bare value is the row `{"value": ...}`.

    Lists on the way are entered by themselves, so `*` is only needed for keys. A field above a row is `wanted` by its
    path from the top, less the steps that vary.
    """
    steps = rows.split(".") if rows else []

    def walk(node: Any, depth: int, pointer: str, path: str, outer: dict[str, Any], line: int | None) -> Iterator[Any]:
        if isinstance(node, list):
            depth += steps[depth : depth + 1] == ["*"]
            for place, item in enumerate(node):
                yield from walk(item, depth, f"{pointer}/{place}", path, outer, line)
        elif depth == len(steps) and node is not None:
            fields = node if isinstance(node, dict) else {"value": node}
            yield Record(fields, getattr(node, "line", line), pointer, outer=outer)
        elif isinstance(node, dict):
            above = {name: _inside(node, name[len(path) :]) for name in wanted if name.startswith(path)}
            outer = outer | {name: value for name, value in above.items() if value is not _ABSENT}
            step, capture = steps[depth], _CAPTURE.fullmatch(steps[depth])
            below = path if capture or step == "*" else f"{path}{step}."
            for key in [step] if step in node else [key for key in node if capture or fnmatchcase(key, step)]:
                escaped = key.replace("~", "~0").replace("/", "~1")
                named = outer | {capture[1]: key} if capture else outer
                yield from walk(node[key], depth + 1, f"{pointer}/{escaped}", below, named, getattr(node, "line", line))

    return walk(document, 0, "", "", {}, None)


def _inside(node: Any, name: str) -> Any:
    if not isinstance(node, dict):
        return _ABSENT
    if name in node:
        return node[name]
    key, dot, rest = name.partition(".")
    return _inside(node.get(key), rest) if dot else _ABSENT
