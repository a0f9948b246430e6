"""Gives the findings about slower series their incidents and titles. A finding never leaves its incident."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.alerts.causes import Fleet, Series, Slowdown, by_cause, title
from zooaudit.core.arrow import to_batch

MOST_A_DAY = 5
"""With more causes than this on one day, as after a release, the smaller ones are one more incident."""


class Placed(NamedTuple):
    finding: int
    incident_id: int
    title: str


def assign(con: DuckDBPyConnection, last_incident: int) -> int:
    """New incidents are numbered on from `last_incident`. Returns the last number that is then in use."""
    slowdowns = [
        Slowdown(finding, incident, Series(*series), *rest)
        for finding, incident, series, *rest in con.execute(sql.folder("derive")["slowdowns"]).fetchall()
    ]
    if not slowdowns:
        return last_incident
    # A series that had stopped before the slowdowns began is not steady.
    measured = con.execute(
        """SELECT DISTINCT coalesce(model, ''), coalesce(device, ''), coalesce(runtime, ''), metric
        FROM store.series WHERE newest_at >= DATE '1970-01-01' + ?::INTEGER""",
        [min(each.day for each in slowdowns)],
    ).fetchall()
    fleet = Fleet(map(Series._make, measured), slowdowns)
    members = defaultdict(list)
    for each in slowdowns:
        if each.incident is not None:
            members[each.incident].append(each)
    new_causes = []
    for group in by_cause(slowdowns, fleet) if any(each.incident is None for each in slowdowns) else ():
        new = [each for each in group if each.incident is None]
        # An incident has this cause if that explains at least half of its findings.
        known = Counter(each.incident for each in group if each.incident is not None)
        same = [number for number, count in known.most_common() if 2 * count >= len(members[number])]
        if same:
            members[same[0]] += new
        elif new:
            new_causes.append(new)
    for group in _fewer(new_causes):
        last_incident += 1
        members[last_incident] = group

    titles = {number: title(group, fleet) for number, group in members.items()}
    placed = [Placed(each.finding, number, titles[number]) for number, group in members.items() for each in group]
    con.register("placed", to_batch(Placed, placed))
    con.execute(sql.folder("derive")["place_slowdowns"])
    con.unregister("placed")
    return last_incident


def _fewer(causes: Sequence[list[Slowdown]]) -> Iterator[list[Slowdown]]:
    """The worst first."""
    on_day = Counter[int]()
    rests: dict[int, list[Slowdown]] = defaultdict(list)
    for group in sorted(causes, key=lambda group: -max(each.size for each in group)):
        day = min(each.day for each in group)
        on_day[day] += 1
        if on_day[day] <= MOST_A_DAY:
            yield group
        else:
            rests[day] += group
    yield from rests.values()
