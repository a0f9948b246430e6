"""The geometry of a series' chart, for the mail and the report. Places are percentages, so it fits any size."""

import math
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from zooaudit.alerts.news import Series
from zooaudit.core.wording import quantity

BAND = 2
"""Half the height of the noise band, in units of a night's usual scatter."""


class Mark(NamedTuple):
    at: float
    label: str


class Chart(NamedTuple):
    name: str
    summary: str
    dots: list[tuple[float, float, bool, str]]
    """x, y, whether it is from the first bad night on, and what it says."""
    levels: list[Mark]
    dates: list[Mark]
    baseline: Mark | None
    newest: Mark
    band: tuple[float, float] | None
    """Top and height."""
    first_bad: Mark | None
    silent_from: float | None
    changes: list[Mark]


def _round_levels(middle: float, half: float) -> list[float]:
    """Two to five round numbers in that range."""
    if not 1e-300 < half < 1e300:
        return [middle]
    power = 10.0 ** math.floor(math.log10(half))
    step = max(power * digit for digit in (0.5, 1, 2, 5) if power * digit <= half)
    return [
        n * step for n in range(math.ceil((middle - 1.1 * half) / step), math.floor((middle + 1.1 * half) / step) + 1)
    ]


def chart(series: Series, silent_until: datetime | None = None) -> Chart:
    """With `silent_until`, the gap after its last point is shown."""
    points, unit, baseline, first_bad_at = series.points, series.unit, series.baseline, series.first_bad_at
    start, (last_at, last_value, _) = points[0][0], points[-1]
    end = max(last_at, min(silent_until or last_at, last_at + timedelta(days=30)))
    spread = BAND * abs(baseline) * (series.noise or 0) if baseline is not None else 0
    values = [value for _, value, _ in points] + ([] if baseline is None else [baseline - spread, baseline + spread])
    low, high = min(values), max(values)
    middle: float = low / 2 + high / 2
    half: float = max(high / 2 - low / 2, 0.05 * abs(middle)) or 1.0

    def x(moment: datetime) -> float:
        share: float = (moment - start) / (end - start) if end > start else 0.5
        return round(2 + 96 * share, 1)

    def y(value: float) -> float:
        return round(50 - 42 * ((value - middle) / half), 1)

    def is_bad(moment: datetime) -> bool:
        return bool(first_bad_at and moment >= first_bad_at)

    summary = f"newest {quantity(last_value, unit)}"
    if baseline is not None:
        summary += f", baseline {quantity(baseline, unit)}"
    if series.noise is not None:
        summary += f", noise {series.noise:.1%}"
    days = {f"{moment:%b} {moment.day}": x(moment) for moment in (start, end)}
    return Chart(
        series.name,
        summary,
        [(x(at), y(value), is_bad(at), f"{at:%Y-%m-%d}: {quantity(value, unit)}") for at, value, _ in points],
        [Mark(y(level), quantity(level, unit)) for level in _round_levels(middle, half)],
        [Mark(at, label) for label, at in days.items()],
        None if baseline is None else Mark(y(baseline), quantity(baseline, unit)),
        Mark(y(last_value), quantity(last_value, unit)),
        (y(baseline + spread), round(y(baseline - spread) - y(baseline + spread), 1)) if baseline and spread else None,
        Mark(max(x(first_bad_at), 0), f"{first_bad_at:%b} {first_bad_at.day}") if first_bad_at else None,
        x(last_at) if end > last_at else None,
        [
            Mark(x(at), f"{at:%b} {at.day}: runtime {old} → {new}")
            for (_, old), (at, new) in pairwise((at, version) for at, _, version in points if version)
            if old != new
        ],
    )
