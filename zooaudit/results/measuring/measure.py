"""Reads the tables of one file under its mappings, and says all that is wrong with them at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pyarrow.compute as pc

from zooaudit.core.rows import Problem
from zooaudit.core.wording import counted
from zooaudit.reading.contract import Batch, ReadAgain, Rejected, Rows
from zooaudit.reading.input import Input
from zooaudit.reading.tabular import bad_line
from zooaudit.results.containers import Found
from zooaudit.results.documents.table import Table
from zooaudit.results.infer import result_keys
from zooaudit.results.mapping import Mapping
from zooaudit.results.measuring.fitting import NAMES_SHOWN, plans_for, why_unfit, worded
from zooaudit.results.measuring.habits import Habits
from zooaudit.results.measuring.plans import Plan
from zooaudit.results.measuring.roles import bind
from zooaudit.results.measuring.rows_of_table import Piece, TableRows
from zooaudit.results.measuring.splitting import CONTEXT, joined, split
from zooaudit.results.rows import Measurement


def measure(
    source: Input, tables: Callable[[Input], Iterable[Found]], seen: Callable[[Table, Plan], None] | None = None
) -> Rows:
    """Measurements and problems. `tables` may be asked for the whole file while a span of it is read."""
    reading = _Reading(source, tables, seen)
    yield from reading.rows()
    yield from reading.remarks()


class _Reading:
    def __init__(self, source: Input, tables: Callable[[Input], Iterable[Found]], seen: Any = None) -> None:
        self.source, self.tables, self.seen = source, tables, seen
        self.habits = Habits(source.settings, self._whole)
        self.doubts: dict[str, None] = {}
        self.first_problem: Problem | None = None
        self.landed = 0
        self.columns: dict[str, None] = {}
        self.used: dict[int, list[Plan]] = {}
        self.left_out: dict[str, dict[str, None]] = {}
        self.unread: list[tuple[Table, Sequence[Mapping]]] = []
        self._plans: dict[Any, list[Plan]] = {}

    def _whole(self) -> Iterator[Table]:
        return (found[0] for found in self.tables(self.source.whole()) if not isinstance(found, Problem))

    def rows(self) -> Rows:
        held = []
        for found in self._pieces(self.source):
            if isinstance(found, Problem):
                self.first_problem = self.first_problem or (found if found.partial else None)
                yield found
            elif len(found.batch):
                self.landed += len(found.batch)
                if found.candidates or any(found.batch[name].null_count < len(found.batch) for name in CONTEXT):
                    held.append(found)
                else:
                    yield Batch(Measurement, found.batch)
        if held:
            yield from self._split(held)

    def _split(self, held: list[Piece]) -> Rows:
        lines = self.source.line_numbers()
        if lines is None:
            yield Batch(Measurement, split(joined(held)))
            return
        # Which columns tell series apart is a matter of the whole file, also when only its end is new.
        again = _Reading(self.source, self.tables)
        whole = joined([piece for piece in again._pieces(self.source.whole()) if isinstance(piece, Piece)])
        batch = split(whole)
        own = pc.is_in(batch["line"], joined(held).batch["line"])
        yield Batch(Measurement, batch.filter(own))
        earlier = pc.less(batch["line"], lines.start)
        candidates = {name: column.filter(earlier) for name, column in whole.candidates.items()}
        as_landed = split(Piece(whole.batch.filter(earlier), candidates, whole.repeat.filter(earlier)))
        if as_landed["variant"] != batch["variant"].filter(earlier):
            yield ReadAgain()

    def _pieces(self, source: Input) -> Iterator[Piece | Problem]:
        for found in self.tables(source):
            if isinstance(found, Problem):
                yield found
                continue
            table, mappings = found
            self.columns |= dict.fromkeys(table.columns)
            plans = self._plans_for(table, mappings)
            if not plans:
                self.unread.append(found)
            for plan in plans:
                self.used.setdefault(id(plan.mapping), []).append(plan)
                for name, why in plan.left_out.items():
                    self.left_out.setdefault(why, {})[name] = None
                yield from self._of_table(table, plan)

    def _plans_for(self, table: Table, mappings: Sequence[Mapping]) -> list[Plan]:
        if table.kind != "text":
            return plans_for(table, mappings, self.habits.words)
        if not self._plans:  # the pieces of one long table
            self._plans[None] = plans_for(table, mappings, self.habits.words)
        return self._plans[None]

    def _of_table(self, table: Table, plan: Plan) -> Iterator[Piece | Problem]:
        if plan.ambiguity and table.kind != "records":
            raise Rejected("ambiguous_header", plan.ambiguity, self.source.whole().first_line)
        if plan.ambiguity:
            yield from (
                bad_line(line or 0, plan.ambiguity, table.row_text(row)) for row, line in enumerate(table.lines)
            )
            return
        if self.seen:
            self.seen(table, plan)
        if not len(table):
            return
        self.habits.note_metrics(table, plan)
        rows = TableRows(table, plan, self.habits)
        yield from rows.pieces()
        self.doubts |= rows.doubts
        # A page is written for people, and nobody has said that it must be readable by us.
        is_prose = table.kind == "page" and not plan.mapping.is_stated
        for problem in sorted(dict.fromkeys(rows.problems), key=lambda problem: problem.line or 0):
            yield problem._replace(severity="note", partial=False) if is_prose else problem

    def remarks(self) -> Iterator[Problem]:
        if self.doubts:
            said = "; ".join(list(self.doubts)[:NAMES_SHOWN])
            message = f"{said}. Such values land as written and are never called worse; a `[[metric]]` block settles it"
            yield _note("unknown_meaning", message)
        yield from self._unread()
        if not self.source.is_whole:
            return
        if self.left_out:
            said = "; ".join(
                f"{', '.join(list(names)[:NAMES_SHOWN])} ({why})" for why, names in sorted(self.left_out.items())
            )
            yield _note("left_out", f"kept in `extra`, not as results: {said}")
        if not self.used:
            problem = Problem("mapping_unfit", why_unfit(self.unread, self.habits.words))
            if self._must_fit() and not self.first_problem:
                raise Rejected.because(problem)
            yield _note("no_results", problem.message)
        elif missing := list(self._missing()):
            yield Problem("mapping_unfit", worded([], missing, self.columns))
        if self.first_problem and not self.landed:
            raise Rejected(
                "no_usable_rows", f"no row can be used: {self.first_problem.message}", self.first_problem.line
            )

    def _must_fit(self) -> bool:
        """A glob of pages or documents may well take in some that hold no results."""
        words, plain = self.habits.words, [Mapping(is_stated=False)]
        if any(table.kind == "records" for table, _ in self.unread):
            return bool(result_keys(self.source.head.text, words))
        return any(table.kind == "text" or plans_for(table, plain, words) for table, _ in self.unread)

    def _unread(self) -> Iterator[Problem]:
        plain = Mapping()
        for table, _ in self.unread if self.used else ():
            if table.kind == "records" and table.texts:
                for row, line in enumerate(table.lines):
                    yield bad_line(line or 0, "the row has no value", table.row_text(row))
            elif table.kind != "records" and (values := bind(table, plain, self.habits.words).values):
                names = ", ".join(str(value.column) for value in values[:NAMES_SHOWN])
                message = f"a table of {counted(len(table), 'row')} with numbers under {names} is not read"
                yield _note("not_understood", f"{message}; a `[[results]]` block can map it", table.lines[0])

    def _missing(self) -> Iterator[str]:
        """The columns that a mapping names and none of its tables has."""
        for first, *others in self.used.values():
            names = [name for name in first.missing if all(name in plan.missing for plan in others)]
            if not first.mapping.is_stated:  # `columns` may be set for files of which only some need it
                filled = {*first.roles, *first.identity, "value"}
                names = [name for ours, name in first.mapping.columns.items() if name in names and ours not in filled]
            yield from names


def _note(code: str, message: str, line: int | None = None) -> Problem:
    return Problem(code, message, line, partial=False, severity="note")
