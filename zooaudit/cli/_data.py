"""Rows as JSON and CSV."""

import csv
import itertools
import json
import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TextIO

from zooaudit.core.wording import safe

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def as_json(value: Any) -> str:
    return json.dumps(_plain(value), indent=2)


def write_csv(out: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers stay numbers.

    A terminal would obey control characters, so there they are spelt out. A file or a pipe gets them unchanged.
    """
    writer, is_terminal = csv.writer(out, lineterminator="\n"), out.isatty()
    for row in itertools.chain([columns], rows):
        cells = map(_csv_cell, row)
        writer.writerow((safe(cell) if isinstance(cell, str) else cell for cell in cells) if is_terminal else cells)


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
