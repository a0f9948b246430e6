"""Spans of time: which iteration a moment is in, and which call is nested in which."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator


class Spans:
    """Each is `(start, end, iteration)`. Of overlapping spans, only the one that started last is considered."""

    def __init__(self, spans: Iterable[tuple[float, float, int]]) -> None:
        self._spans = sorted(spans)
        self._starts = [start for start, _, _ in self._spans]

    def at(self, moment: float) -> int | None:
        place = bisect_right(self._starts, moment) - 1
        return self._spans[place][2] if place >= 0 and moment <= self._spans[place][1] else None


def direct_children(spans: Iterable[tuple[float, float]]) -> Iterator[tuple[int, int]]:
    """The indexes of each parent and child. The spans are `(start, duration)`, sorted by start, longest first."""
    enclosing: list[tuple[float, int]] = []
    for index, (start, duration) in enumerate(spans):
        while enclosing and enclosing[-1][0] <= start:
            enclosing.pop()
        if enclosing:
            yield enclosing[-1][1], index
        enclosing.append((start + duration, index))
