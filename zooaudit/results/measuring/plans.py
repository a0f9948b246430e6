"""A plan is a mapping made out for one table: every column has its role."""

from collections.abc import Iterable
from collections.abc import Mapping as AnyMapping
from dataclasses import dataclass, field
from typing import NamedTuple

from zooaudit.core.vocabulary import vocabulary
from zooaudit.results.documents.table import HEADING, HEADINGS, NUMBER, Table
from zooaudit.results.mapping import Mapping, key, pattern
from zooaudit.results.measuring import cells
from zooaudit.results.measuring.headers import Header, Words, read_header


class Value(NamedTuple):
    """A column of results."""

    column: str | None
    """None in rows that failed and so lack it."""
    metric: str | None = None
    unit: str | None = None
    higher_is_better: bool | None = None
    labels: AnyMapping[str, str] = {}
    is_unit_stated: bool = False


@dataclass
class Plan:
    mapping: Mapping
    roles: dict[str, str] = field(default_factory=dict)
    """The column of `model`, `status` and so on."""
    identity: dict[str, str] = field(default_factory=dict)
    """The column of each label."""
    values: list[Value] = field(default_factory=list)
    context: list[str] = field(default_factory=list)
    candidates: list[str] = field(default_factory=list)
    """Context that becomes identity where it alone tells two rows apart."""
    where: dict[str, Iterable[str]] = field(default_factory=dict)
    failed_if: dict[str, Iterable[str]] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    """Columns of numbers that are no results, each with the reason."""
    missing: list[str] = field(default_factory=list)
    """Columns that the mapping names and the table lacks."""
    exact: set[str] = field(default_factory=set)
    """The roles that go by our own name or by the mapping, not by another spelling."""
    is_long: bool = False
    """Each row is one result, in a `value` column. A row without one has failed."""
    is_plain: bool = False
    """The headers say that the table holds results."""
    ambiguity: str | None = None


class Draft:
    """A plan in the making, and the columns that are still `free` of a role."""

    def __init__(self, table: Table, mapping: Mapping, words: Words) -> None:
        self.table, self.mapping, self.words, self.plan = table, mapping, words, Plan(mapping)
        self.by_key = {key(name): name for name in reversed(table.columns)}
        self.free = {name: None for name in table.columns if not self._is_ignored(name)}

    def _is_ignored(self, name: str) -> bool:
        return any(key(rule) == key(name) or pattern(rule).fullmatch(name) for rule in self.mapping.ignore)

    def take(self, ours: str, column: str, *, is_label: bool = False) -> None:
        is_role = ours in vocabulary()["roles"] and not is_label
        (self.plan.roles if is_role else self.plan.identity)[ours] = column
        self.free.pop(column, None)

    def release(self, column: str) -> None:
        for given in (self.plan.roles, self.plan.identity):
            for ours in [ours for ours, theirs in given.items() if theirs == column]:
                del given[ours]
        self.free[column] = None

    def is_structure(self, name: str) -> bool:
        """It is a heading, or holds lists or objects."""
        is_nested = self.table.kind == "records" and isinstance(self.table.columns[name][0], dict | list)
        return is_nested or name in (HEADING, HEADINGS, NUMBER)

    def header(self, name: str) -> Header:
        sample = self.table.sample(name) if name in self.table.columns else []
        return read_header(name, self.words, cells.usual_unit(sample))
