"""Rows as JSON, CSV and Markdown."""

import csv
import itertools
import json
import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TextIO

from zooaudit.cli._terminal import cell
from zooaudit.core.wording import safe

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$@]|(?<![^\W_])_|_(?![^\W_])")  # inside a word, _ is no mark


def as_json(value: Any) -> str:
    return json.dumps(_plain(value), indent=2)


def write_csv(out: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers stay numbers.

    A terminal would obey control characters, so there they are spelt out. A file or a pipe gets them unchanged.
    """
    writer, is_terminal = csv.writer(out, lineterminator="\n"), out.isatty()
    for row in itertools.chain([columns], rows):
        cells = map(_csv_cell, row)
        writer.writerow((safe(each) if isinstance(each, str) else each for each in cells) if is_terminal else cells)


def write_markdown(out: TextIO, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """A table as GitHub draws it, with numbers to the right. NULL is an empty cell, and text stays text."""
    numeric = [any(type(row[place]) in (int, float, Decimal) for row in rows) for place in range(len(columns))]
    lines = [[_MARKUP.sub(r"\\\g<0>", "" if each is None else cell(each)) for each in row] for row in (columns, *rows)]
    lines.insert(1, ["---:" if is_number else "---" for is_number in numeric])
    out.writelines(f"| {' | '.join(line)} |\n" for line in lines)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    if isinstance(value, bytes):
        return _csv_cell(_plain(value))
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(_plain(value), ensure_ascii=False)
    return value


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(member) for member in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat() + ("Z" if isinstance(value, datetime) and not value.tzinfo else "")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if value is None or isinstance(value, str | int) else str(value)
