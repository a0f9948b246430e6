"""Which paths have to be planned together, because one may be another's companion."""

from collections import defaultdict
from collections.abc import Iterable


class CompanionGroups:
    def __init__(self) -> None:
        self._neighbours: dict[str, set[str]] = defaultdict(set)

    def add(self, lead: str, companions: Iterable[str]) -> None:
        for companion in companions:
            self._neighbours[lead].add(companion)
            self._neighbours[companion].add(lead)

    def around(self, paths: Iterable[str]) -> set[str]:
        """The paths, and all that are tied to them, directly or not."""
        found = set(paths)
        waiting = list(found)
        while waiting:
            new = self._neighbours.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        return found
