"""Helpers of both catalog readers: scan the start of a JSON file, and validate its entries."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from zooaudit.core.rows import Problem
from zooaudit.reading.input import Opening, decode, to_json
from zooaudit.reading.validation import Schema

MOST_WORDED = 20


def events(head: Opening) -> Iterator[tuple[str, str, Any]]:
    """Yield the JSON parser's path, event and value, until the head of the file ends."""
    import ijson

    with suppress(ijson.JSONError, ValueError, ArithmeticError):
        yield from ijson.parse(decode(head.data)[0].encode(), buf_size=256)


class EntryValidator:
    """Validates the entries of one file and keeps the problems of the bad ones."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def accepts(self, rules: Schema, entry: Any, pointer: str) -> bool:
        problem = rules.violation(entry, under=pointer, quickly=len(self.problems) >= MOST_WORDED)
        if problem:
            self.problems.append(problem._replace(text=to_json(entry)[:200].decode(errors="ignore")))
        return problem is None


def rest(entry: dict[str, Any], in_columns: tuple[str, ...]) -> bytes | None:
    others = {key: value for key, value in entry.items() if key not in in_columns}
    return to_json(others) if others else None
