"""Reads and validates a table that is aligned with spaces, as TVM prints them."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from zooaudit.profiles.readers._sheet import Records, Row, plain_number
from zooaudit.reading.header import column_name
from zooaudit.reading.input import Input

_CELL = re.compile(r"\S+(?: \S+)*")
_DECIMAL_COMMA = re.compile(r"[\d.]+,\d\d")


class Aligned(Records):
    """Two spaces separate the cells. If some cells are empty, the others are placed by their position in the line."""

    def __init__(self, source: Input, schema_name: str, *, flush_right: bool) -> None:
        self.lines: Iterator[tuple[int, str]] = ((at, line.strip()) for at, line in source.lines() if line.strip())
        self.ended = False
        self._flush_right = flush_right
        _, header = next(self.lines, (0, ""))
        self._edges = {column_name(cell[0]): self._edge(cell) for cell in _CELL.finditer(header)}
        super().__init__(schema_name, self._edges, _number)

    def rows_until(self, is_ending: Callable[[str], bool]) -> Iterator[tuple[int, Row]]:
        for number, line in self.lines:
            if is_ending(line):
                self.ended = True
                self.lines = chain([(number, line)], self.lines)
                return
            if line.strip("- \t") and (row := self.parse(number, self._cells(line), line)):
                yield number, row

    def _cells(self, line: str) -> dict[str, str]:
        first, *others = _CELL.finditer(line)
        if 1 + len(others) == len(self._edges):
            return {name: cell[0] for name, cell in zip(self._edges, [first, *others], strict=True)}
        cells = dict(zip(self._edges, [first[0]], strict=False))
        for cell in others:
            cells.setdefault(self._nearest(self._edge(cell)), cell[0])
        return cells

    def _nearest(self, edge: int) -> str:
        return min(self._edges, key=lambda name: abs(self._edges[name] - edge))

    def _edge(self, cell: re.Match[str]) -> int:
        return cell.end() if self._flush_right else cell.start()


def _number(cell: str) -> float:
    """The report prints two decimals in the user's locale: `12,480.50` or `12.480,50`."""
    if _DECIMAL_COMMA.fullmatch(cell):
        return plain_number(cell.replace(".", "").replace(",", "."))
    return plain_number(cell.replace(",", ""))
