"""How one file writes its numbers, dates and metrics. Any span of the file must come to the same view."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any

from zooaudit.reading.tabular import MISSING, Ambiguous
from zooaudit.results.documents.table import Table
from zooaudit.results.measuring import cells
from zooaudit.results.measuring.headers import Words
from zooaudit.results.measuring.plans import Plan
from zooaudit.results.measuring.scales import name_of
from zooaudit.results.measuring.times import Clock, order_of

CELLS_FOR_A_HABIT = 10_000


class Habits:
    """`whole` gives the tables of the whole file. It is only called about a cell that can be read in two ways."""

    def __init__(self, settings: Mapping[str, Any], whole: Callable[[], Iterable[Table]]) -> None:
        self.settings, self.words, self._whole = settings, Words(settings), whole
        self.has_zone = settings.get("timezone", "UTC") != "UTC"
        self.are_margins = cache(self._are_margins)
        self._clock = cache(self._new_clock)
        self._marks: dict[tuple[str | None, ...], dict[str, str | None]] = {}
        self._spellings: dict[str, str] = {}

    def cell(self, table: Table, plan: Plan, text: str | None) -> cells.Cell:
        if text is None:
            return cells.Cell()
        if table.kind != "text" and re.fullmatch(r"-?(\d{31,}|[\d.]+e[-+]?\d+)", text):
            return cells.Cell(float(text))
        found = cells.read_cell(text, lambda number: self._settled_mark(table, plan, number))
        is_failure = plan.is_long or (table.kind != "page" and text.lower() == "nan")
        return cells.Cell(failure=text or "no value") if found == cells.Cell() and is_failure else found

    def _settled_mark(self, table: Table, plan: Plan, number: str) -> str | None:
        mark = self.decimal_mark(table, plan, "," if "," in number else ".")
        if mark is None and "." in number:
            raise Ambiguous(f"{number!r} may hold a decimal point or a thousands mark; `decimal` settles it")
        return mark

    def decimal_mark(self, table: Table, plan: Plan, written: str) -> str | None:
        """For a number like 1.234 or 1,234, in which this mark is `written`."""
        if written == "." and (table.kind in ("records", "sheet")):
            return "."
        if stated := self.settings.get("decimal"):
            return str(stated)
        if written == "." and table.delimiter == ",":
            return "."
        values = tuple(value.column for value in plan.values)
        if values not in self._marks:
            others = [name for name in plan.context if name not in plan.candidates]
            own, other = (list(islice(self._cells(names), CELLS_FOR_A_HABIT)) for names in (values, others))
            self._marks[values] = cells.decimal_marks(own, other, table.delimiter)
        return self._marks[values][written]

    def time(self, column: str, text: str | None) -> int | ValueError | None:
        try:
            return None if text is None or text.lower() in MISSING else self._clock(column).micros(text)
        except ValueError as error:
            return error

    def _new_clock(self, column: str) -> Clock:
        @cache
        def order() -> str | None:
            return self.settings.get("date_order") or order_of(self._cells([column]))

        return Clock(self.settings.get("timezone"), order)

    def _are_margins(self, column: str) -> bool:
        return any(map(cells.MARGIN.fullmatch, islice(self._cells([column]), CELLS_FOR_A_HABIT)))

    def note_metrics(self, table: Table, plan: Plan) -> None:
        """`Latency` goes on as `latency` if that came first. Neither is changed by itself: names are in series ids."""
        for cell in table.sample(plan.roles["metric"]) if "metric" in plan.roles else ():
            self.metric(cell)

    def metric(self, cell: str | None) -> str | None:
        name = name_of(cell)
        return name and self._spellings.setdefault(name.casefold(), name)

    def _cells(self, names: Iterable[str | None]) -> Iterator[str]:
        for table in self._whole() if names else ():
            for name in names:
                if name in table.columns:
                    yield from table.text(name).to_pylist()
