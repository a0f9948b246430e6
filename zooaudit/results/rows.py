"""Rows of benchmark results."""

from typing import NamedTuple

from zooaudit.core.rows import Json, Micros


class Measurement(NamedTuple):
    """One result. What is None here comes from the path or the config when the row is queried."""

    line: int | None
    model: str | None
    device: str | None
    runtime: str | None
    variant: str | None  # whatever else tells series apart, as sorted `key=value` pairs joined by ","
    metric: str
    value: float | None  # finite, times in seconds; None: the benchmark failed
    unit: str | None
    higher_is_better: bool | None  # None: unknown, so a change is never called worse
    measured_at: Micros | None = None
    failure: str | None = None  # what a failed row said
    host: str | None = None  # context, never part of the series
    runtime_version: str | None = None  # context too
    extra: Json | None = None
