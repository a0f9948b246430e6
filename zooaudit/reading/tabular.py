"""Tables of text as people save them: any common delimiter, blank rows, repeated headers, decimal commas."""

import csv
import math
import re
from collections.abc import Callable, Iterator
from itertools import islice

from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Rejected
from zooaudit.reading.header import Header, column_name, parse_header
from zooaudit.reading.input import Input

TITLE_LINES = 12
TEXT_KEPT = 4096
MISSING = frozenset({"", "n/a", "na", "#n/a", "-", "--", "none", "null", "nan"})
COLOUR = re.compile(r"\x1b\[[\d;]*m")

_GROUPS = str.maketrans("", "", " \u00a0\u202f\u2009'’")
_POINT = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d*)?([eE][-+]?\d+)?", re.ASCII)
_COMMA = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d*)?([eE][-+]?\d+)?", re.ASCII)


class Ambiguous(ValueError):
    """A cell that can be read in two ways. A setting decides, or another row of the file."""


def bad_line(number: int, message: str, text: str, pointer: str | None = None, code: str = "bad_line") -> Problem:
    return Problem(code, message, number, pointer, text[:TEXT_KEPT])


class Table:
    """Iterating gives `(line, {column: stripped cell})` for each row, and a `Problem` for each that does not fit."""

    def __init__(self, source: Input, is_header: Callable[[Header], bool] | None = None) -> None:
        """A lead file starts at its header. For a companion, `is_header` finds it below any title."""
        self.source = source
        self.header = source.head.header
        self.decimal: str | None = source.settings.get("decimal")
        self._lines = source.lines()
        if is_header:
            headers = (parse_header(line) for _, line in islice(self._lines, TITLE_LINES))
            found = next(filter(is_header, headers), None)
            if found is None:
                raise Rejected("no_header", "it has no header line with the expected columns")
            self.header = found
        elif not source.resumed:
            next(self._lines, None)

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]] | Problem]:
        columns = self.header.columns
        for found in self.cells():
            if isinstance(found, Problem):
                yield found
            else:
                row = dict(zip(columns, found[2], strict=False))
                row.pop("", None)
                yield found[0], row

    def cells(self) -> Iterator[tuple[int, str, list[str]] | Problem]:
        """The same rows as `(line, text, cells)`, with at least as many cells as reach the last named column."""
        columns = self.header.columns
        named = [place for place, name in enumerate(columns) if name] or [0]
        first, width = named[0], named[-1] + 1
        blank = "|-: " + self.header.delimiter
        for number, text, cells in self._records():
            if cells is None:
                yield bad_line(number, "a quote in this row is never closed, or closed out of place", text)
            elif not any(cells) or not text.strip(blank):
                continue
            elif len(cells) < width or any(cells[len(columns) :]):
                if not text.startswith("#"):
                    yield bad_line(number, f"the row has {len(cells)} cells and the header {width}", text)
            elif column_name(cells[first][:200]) != columns[first] or tuple(map(column_name, cells)) != columns:
                yield number, text, cells

    def _records(self) -> Iterator[tuple[int, str, list[str] | None]]:
        """A quoted cell may span a few lines; a stray quote costs its own line and no other."""
        delimiter = self.header.delimiter
        csv.field_size_limit(self.source.limits.line_bytes)
        ahead: list[tuple[int, str]] = []
        while numbered := (ahead.pop(0) if ahead else next(self._lines, None)):
            number, text = numbered
            if "\x1b" in text:
                text = COLOUR.sub("", text)
            if '"' not in text:
                yield number, text, [cell.strip() for cell in text.split(delimiter)]
                continue
            cells = _split(text, delimiter)
            if cells is None:
                ahead += islice(self._lines, TITLE_LINES - len(ahead))
                for count in range(1, len(ahead) + 1):
                    if all(
                        line.count(delimiter) == len(self.header.columns) - 1 for line in (text, ahead[count - 1][1])
                    ):
                        break  # two whole rows, each with a stray quote
                    joined = _split("\n".join([text, *(line for _, line in ahead[:count])]), delimiter)
                    if joined is not None and len(joined) == len(self.header.columns):
                        cells = joined
                        del ahead[:count]
                        break
            yield number, text, cells

    def number(self, cell: str) -> float | None:
        """The number in a cell, None for a blank or `N/A`, or ValueError with a message for people."""
        return parse_number(cell, self._settled_mark)

    def _settled_mark(self) -> str | None:
        self.decimal = self.decimal or self._decimal_mark()
        return self.decimal

    def _decimal_mark(self) -> str | None:
        """What the unambiguous numbers at the top of the file use."""
        delimiter = self.header.delimiter
        for line in self.source.head.data.decode(errors="replace").splitlines()[1:500]:
            for cell in _split(line, delimiter) or ():
                if (mark := proven_mark(cell)) and mark != delimiter:  # a quoted "1,3" may be a list
                    return mark
        return {";": "," if re.search(rb"\d,\d{3}\b", self.source.head.data) else ".", ",": "."}.get(delimiter)


def parse_number(cell: str, decimal_mark: Callable[[], str | None]) -> float | None:
    """Like `Table.number`. `decimal_mark` is asked only about numbers like 1,234 and 1.234."""
    if cell.lower() in MISSING:
        return None
    text = cell.translate(_GROUPS).replace("\u2212", "-")
    point, comma = bool(_POINT.fullmatch(text)), bool(_COMMA.fullmatch(text))
    if point and comma and ("," in text or "." in text):
        mark = decimal_mark()
        if mark is None and "," in text:
            raise Ambiguous(f"{cell!r} may hold a decimal comma or a thousands mark; `decimal` settles it")
        point = mark != ","
    try:
        value = float(text.replace(",", "") if point else text.replace(".", "").replace(",", "."))
    except ValueError:
        value = math.nan
    if not (point or comma) or not math.isfinite(value):
        raise ValueError(f"{cell[:80]!r} is not a number")
    return value


def proven_mark(cell: str) -> str | None:
    """The decimal mark, if the cell is a number that can be read in one way only."""
    text = cell.translate(_GROUPS)
    point, comma = bool(_POINT.fullmatch(text)), bool(_COMMA.fullmatch(text))
    if point == comma or not any(map(str.isdigit, text)):
        return None
    return "." if point else ","


def _split(text: str, delimiter: str) -> list[str] | None:
    try:
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True, strict=text.count('"') % 2 == 1))
    except csv.Error:
        return None
    return [cell.strip() for cell in cells]
