"""A plan is a mapping made out for one table: every column has its role."""

from collections.abc import Iterable
from collections.abc import Mapping as AnyMapping
from dataclasses import dataclass, field
from typing import NamedTuple

from zooaudit.results.mapping import Mapping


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
