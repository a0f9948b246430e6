"""Parses the numbers in the rows of a profiler's table, and validates each row against a schema."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.header import Header
from zooaudit.reading.input import Input
from zooaudit.reading.tabular import Table, bad_line
from zooaudit.reading.validation import schema

Row = dict[str, Any]
TOTAL_ROWS = frozenset({"total", "totals", "grand total"})  # added in a spreadsheet; `Sum` is an operator


class Records:
    """The columns that the schema gives a numeric type are parsed with `number`; the others stay text."""

    def __init__(
        self, schema_name: str, columns: Iterable[str], number: Callable[[str], float | None], prefix: str = ""
    ) -> None:
        self.problems: list[Problem] = []
        self._schema = schema(schema_name)
        self._number = number
        self._shape = Fields(self._schema, prefix)
        self._shape.observe_columns(columns)
        self._numeric = [name for name, rule in self._schema.document["properties"].items() if _is_numeric(rule)]
        self.unknown = self._shape.unknown

    def parse(self, line: int, cells: Mapping[str, str], text: str | None = None) -> Row | None:
        """The parsed row. A bad row is added to `problems` and gives None."""
        row: Row = dict(cells)
        for name in self._numeric:
            if name in cells:
                try:
                    row[name] = self._number(cells[name])
                except ValueError as error:
                    self.refuse(line, f"in column {name}, {error}", text or cells, name)
                    return None
        if violation := self._schema.violation(row, line):
            self.refuse(line, violation.message, text or cells, violation.pointer)
            return None
        return row

    def refuse(self, line: int, message: str, row: str | Mapping[str, Any], pointer: str | None = None) -> None:
        text = row if isinstance(row, str) else ",".join(map(str, row.values()))
        self.problems.append(bad_line(line, message, text, pointer))

    def findings(self) -> Rows:
        yield from self._shape.fields()
        yield from self.problems


class Sheet(Records):
    """A delimited file. Iterating gives `(line, row)` for the good rows."""

    def __init__(
        self, source: Input, schema_name: str, is_header: Callable[[Header], bool] | None = None, prefix: str = ""
    ) -> None:
        self._table = Table(source, is_header)
        self.header = self._table.header
        super().__init__(schema_name, self.header.columns, self._table.number, prefix)

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        for item in self._table:
            if isinstance(item, Problem):
                self.problems.append(item)
            elif next(iter(item[1].values()), "").lower() in TOTAL_ROWS:
                continue
            elif (row := self.parse(*item)) is not None:
                yield item[0], row


def first_of(row: Row, *names: str) -> Any:
    """The cell under whichever of a column's spellings the file uses."""
    return next((row[name] for name in names if name in row), None)


def plain_number(cell: str) -> float:
    """For tools that always print a decimal point. The schema's bounds refuse infinity."""
    try:
        return float(cell)
    except ValueError:
        raise ValueError(f"{cell!r} is not a number") from None


def _is_numeric(rule: Mapping[str, Any]) -> bool:
    types = rule.get("type", ())
    return not {"number", "integer"}.isdisjoint([types] if isinstance(types, str) else types)
