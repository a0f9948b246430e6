"""Takes the spans of time that iterations cover, and says in which of them a moment lies."""

from bisect import bisect_right
from collections.abc import Iterable


class Spans:
    """Each is `(start, end, iteration)`. Of overlapping spans, only the one that started last is considered."""

    def __init__(self, spans: Iterable[tuple[float, float, int]]) -> None:
        self._spans = sorted(spans)
        self._starts = [start for start, _, _ in self._spans]

    def at(self, moment: float) -> int | None:
        place = bisect_right(self._starts, moment) - 1
        return self._spans[place][2] if place >= 0 and moment <= self._spans[place][1] else None
