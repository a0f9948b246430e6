"""Settles the metric, unit and direction of a value from all that its row, its header and the config say."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from zooaudit.core.units import SCORE, Unit, split_unit
from zooaudit.reading.tabular import MISSING
from zooaudit.results.measuring.headers import Words, names_a_part, read_header
from zooaudit.results.measuring.plans import Value

POSITIVE = frozenset({"latency", "throughput", "bandwidth", "compute"})
"""In these dimensions, a value of zero or less is a failure."""
_UNSEEN = re.compile(r"\0| \[\d+\]_|:\w{1,20}:`([^`]{0,200})`")
"""The NUL of fixed-width exports, and the footnotes and roles of a CSV file that Sphinx shows as a table."""


class Scale(NamedTuple):
    metric: str
    unit: str | None
    times: float = 1
    over: float = 1
    higher_is_better: bool | None = None
    is_positive: bool = False
    fault: str | None = None
    doubt: str | None = None
    """Why its values land with no direction."""


def name_of(cell: str | None) -> str | None:
    """Names that look the same are the same."""
    shown = _UNSEEN.sub(r"\1", cell or "")
    return " ".join(unicodedata.normalize("NFC", shown).split()) or None


def scale_of(
    value: Value,
    metric: str | None,
    in_column: str | None,
    in_cell: str | None,
    words: Words,
    settings: Mapping[str, Any],
) -> Scale:
    metric = value.metric or metric or settings.get("metric")
    in_column = None if (in_column or "").lower() in MISSING else in_column
    in_metric = _unit_in(metric, words) if metric and not value.metric else None
    stated = settings.get("unit") or (words.stated(metric).unit if metric else None)
    in_header = value.unit
    if not value.is_unit_stated and not words.unit(in_header) and (stated or in_column or not value.metric):
        in_header = None  # as in `value (median)`
    written = in_cell or in_column or in_header or (in_metric if words.unit(in_metric) else None) or stated
    unit, fault = words.unit(written), None
    if in_cell and in_column and not _agree(in_cell, in_column, words):
        fault = f"the value is in {in_cell!r} but the unit column says {in_column[:40]!r}"
    elif in_column and in_header and not value.is_unit_stated and not _agree(in_header, in_column, words):
        fault = f"the header says {in_header!r} but the unit column says {in_column[:40]!r}"
    if not written and metric and words.meaning(metric).unitless:
        unit = SCORE
    metric = metric or (unit.dimension if unit else "unknown")
    higher = words.stated(metric).higher_is_better if value.higher_is_better is None else value.higher_is_better
    if unit is None:
        doubt = f"{metric[:80]!r} " + (f"is in the unknown unit {written[:40]!r}" if written else "has no unit")
        return Scale(metric, name_of(written), 1, 1, higher, False, fault, doubt if higher is None else None)
    higher = words.meaning(metric, unit).higher_is_better if higher is None else higher
    doubt = f"nothing says whether more {metric[:80]!r} is better"
    positive = unit.dimension in POSITIVE
    return Scale(metric, unit.name, unit.times, unit.over, higher, positive, fault, doubt if higher is None else None)


def _unit_in(metric: str, words: Words) -> str | None:
    stem, written = split_unit(metric)
    return None if written and names_a_part(written, stem) else written or read_header(metric, words).unit


def _agree(one: str, other: str, words: Words) -> bool:
    units: list[Unit | str] = [words.unit(text) or text.casefold() for text in (one, other)]
    return units[0] == units[1]
