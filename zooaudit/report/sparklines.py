"""The small trend lines in the report's grid."""

from collections.abc import Sequence

TREND_DAYS = 30
SPARK_HEIGHT = 40
LEAST_SPAN = 0.3
"""A sparkline is at least this share of its level high, so that noise looks like noise."""


def spark(days: Sequence[int], values: Sequence[float]) -> str:
    """The points of a polyline that is TREND_DAYS wide and SPARK_HEIGHT high; none for a single night."""
    low, high = min(values), max(values)
    middle = low / 2 + high / 2
    half = max(high / 2 - low / 2, LEAST_SPAN / 2 * abs(middle)) or 1.0
    heights = [round((1 - (value - middle) / half) * SPARK_HEIGHT / 2) for value in values]
    points = [f"{day},{height}" for day, height in zip(days, heights, strict=True) if day < TREND_DAYS]
    return " ".join(points) if len(points) > 1 else ""
