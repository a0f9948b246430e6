"""Chooses the mappings that fit a table, and words what keeps the others from fitting."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from zooaudit.results.documents.table import Table
from zooaudit.results.mapping import Mapping, is_pattern
from zooaudit.results.measuring.headers import Words
from zooaudit.results.measuring.plans import Plan, Value
from zooaudit.results.measuring.roles import bind

NAMES_SHOWN = 12


def plans_for(table: Table, mappings: Sequence[Mapping], words: Words) -> list[Plan]:
    """Those that find values. One that lacks a column is used only if no other fits."""
    plans = [bind(table, mapping, words) for mapping in mappings]
    for plan in plans:
        if table.kind == "records" and not plan.values and not plan.mapping.is_stated and "error" in plan.roles:
            plan.values, plan.is_long = [Value(None)], True  # programs leave the value out of a failed row
    plans = [plan for plan in plans if plan.values and (plan.mapping.is_stated or plan.is_long or plan.is_plain)]
    return [plan for plan in plans if not plan.missing] or plans[:1]


def why_unfit(unread: Sequence[tuple[Table, Sequence[Mapping]]], words: Words) -> str:
    """All that keeps the mappings from fitting any of the tables."""
    columns = dict.fromkeys(name for table, _ in unread for name in table.columns)
    faults, missing = [], []
    for table, mappings in unread:
        for mapping in mappings:
            if mapping.rows and not table.columns:
                faults.append(f"there is nothing at `rows` = {mapping.rows!r}")
                continue
            faults.append("no column fits `values`" if mapping.values else "no header names a metric or a unit")
            missing += [name for name in (*bind(table, mapping, words).missing, *mapping.values) if name not in columns]
    return worded(faults or ["it has no table"], [name for name in missing if not is_pattern(name)], columns)


def worded(faults: list[str], missing: list[str], columns: Iterable[str]) -> str:
    names = [name for name in columns if not name.startswith("(")]
    for name in missing:
        near = get_close_matches(name, names, 1)
        faults.append(f"there is no column {name!r}" + (f" (is it {near[0]!r}?)" if near else ""))
    listed = f". Its columns are {', '.join(names[: 2 * NAMES_SHOWN])}" if names else ""
    return "; ".join(dict.fromkeys(faults)) + listed
