"""YAML as plain values, built from the parser's events: no tag is acted on, and every mapping knows its line.

Text stays text unless JSON would write it as a number, so the country NO and the version 1.10 are not changed.
"""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Rejected

DEEPEST = 200
MOST_REPEATED = 2_000_000  # values that aliases stand for; a few lines can name billions
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False, ".nan": "nan", ".inf": "inf"}
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?")


class Mapping(dict[str, Any]):
    line: int


@dataclass
class _Open:
    """A list or mapping whose end has not come yet."""

    node: Any
    anchor: str | None = None
    values_before: int = 0
    key: str | None = None


def parse(text: str, first_line: int = 1) -> tuple[Any, list[Problem]]:
    try:
        # Text from a web page has no-break spaces. To YAML they are letters, so `a:\xa01` would be one word.
        return _build(text.replace("\xa0", " "), first_line)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        if mark and re.match(rf"(?:.*\n){{{mark.line}}} *\t", text):
            cause = "the line is indented with a tab, and YAML allows only spaces"
        raise Rejected("invalid_yaml", f"not valid YAML: {cause}", mark and first_line + mark.line) from None


def _build(text: str, first_line: int) -> tuple[Any, list[Problem]]:
    documents: list[Any] = []
    stack, problems = [_Open(documents)], []
    anchors: dict[str, tuple[Any, int]] = {}
    values = repeated = 0
    for event in yaml.parse(text, _LOADER):
        line = first_line + (event.start_mark.line if event.start_mark else 0)
        is_key = isinstance(stack[-1].node, dict) and stack[-1].key is None
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if is_key or event.style else _plain(event.value)
            values += 1
            if event.anchor:
                anchors[event.anchor] = value, 1
        elif isinstance(event, yaml.CollectionStartEvent):
            stack.append(_Open([], event.anchor, values))
            if isinstance(event, yaml.MappingStartEvent):
                stack[-1].node = Mapping()
                stack[-1].node.line = line
            if len(stack) > DEEPEST:
                raise Rejected("over_limit", f"it is nested more deeply than the limit of {DEEPEST} levels", line)
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            ended = stack.pop()
            value, values = ended.node, values + 1
            if ended.anchor:
                anchors[ended.anchor] = value, values - ended.values_before
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise Rejected("invalid_yaml", f"not valid YAML: nothing above is named &{event.anchor}", line)
            value, size = anchors[event.anchor]
            values, repeated = values + size, repeated + size
            if repeated > MOST_REPEATED:
                raise Rejected("over_limit", f"its aliases stand for over {MOST_REPEATED:,} values", line)
        else:
            continue
        if (twice := _add(stack[-1], value)) is not None:
            problems.append(Problem("repeated_key", f"the key {twice[:80]!r} comes twice; the last one counts", line))
    documents = [document for document in documents if document is not None]
    return documents[0] if len(documents) == 1 else documents, problems


def _add(parent: _Open, value: Any) -> str | None:
    """Gives the key if the mapping has it already."""
    if isinstance(parent.node, list):
        parent.node.append(value)
    elif parent.key is None:
        parent.key = str(value)
    else:
        key, parent.key = parent.key, None
        if key == "<<":
            merged = [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
            for name, member in (item for each in merged for item in each.items()):
                parent.node.setdefault(name, member)
            parent.node.merged = True
            return None
        differs = parent.node.get(key, value) != value and not hasattr(parent.node, "merged")
        parent.node[key] = value
        return key if differs else None
    return None


def _plain(text: str) -> Any:
    if _NUMBER.fullmatch(text):
        number = float(text) if "." in text else int(text)
        return number if str(number) == text else text
    return _WORDS.get(text.lower(), text) if len(text) < 6 else text
