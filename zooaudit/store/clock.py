"""Corrects times from a wrong clock. The order of runs and commits is known, so their times must follow it."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit.store.database import insert

LEEWAY = timedelta(days=1)
"""A local time that is taken for UTC can be this far ahead."""
SECOND = timedelta(seconds=1)

DOUBTFUL_COMMITS = """
WITH commits AS (
    SELECT source, path, seq, version_id,
           if(seen_at > $horizon, as_of, seen_at) AS commit_at,
           seen_at > $horizon OR seen_at < lag(seen_at) OVER (PARTITION BY source, path ORDER BY seq) AS is_doubtful
    FROM store.timeline JOIN (SELECT version_id, seen_at FROM store.versions) USING (version_id)
    JOIN store.runs USING (run_id)
    WHERE time_source = 'commit'
)
SELECT list(version_id ORDER BY seq), list(commit_at ORDER BY seq) FROM commits
GROUP BY source, path HAVING bool_or(is_doubtful)
"""
NEXT_TO_COME = """
SELECT (SELECT min(dated_at) FROM store.places WHERE dated_at > $horizon),
       (SELECT min(seen_at) FROM store.versions WHERE seen_at > $horizon),
       (SELECT min(stated_at) FROM store.misdated_results WHERE stated_at <= $horizon)
"""


class Correction(NamedTuple):
    version_id: int
    version_at: datetime


def horizon(con: DuckDBPyConnection) -> datetime:
    """The time after which a date counts as in the future.

    It never moves back, so results stay valid when the clock is set back.
    """
    [(latest,)] = con.execute("SELECT max(as_of) FROM store.runs").fetchall()
    return latest + LEEWAY if latest and latest < datetime.max - LEEWAY else datetime.max


def state(con: DuckDBPyConnection) -> str:
    """A value that changes when a date that was in the future no longer is."""
    return str((_run_corrections(con), con.execute(NEXT_TO_COME, {"horizon": horizon(con)}).fetchall()))


def correct_timeline(con: DuckDBPyConnection) -> None:
    """Corrects the versions whose time comes from a run or a commit, and contradicts their order."""
    con.execute("CREATE OR REPLACE TEMP TABLE corrections (version_id BIGINT, version_at TIMESTAMP)")
    for run_id, time in _run_corrections(con):
        con.execute(
            "INSERT INTO corrections SELECT version_id, ? FROM store.timeline WHERE run_id = ? AND time_source = 'run'",
            [time, run_id],
        )
    paths = con.execute(DOUBTFUL_COMMITS, {"horizon": horizon(con)}).fetchall()
    insert(con, "corrections", [Correction(*pair) for ids, ts in paths for pair in zip(ids, in_order(ts), strict=True)])
    con.execute(
        """UPDATE store.timeline t SET version_at = c.version_at FROM corrections c WHERE c.version_id = t.version_id;
        DROP TABLE corrections"""
    )


def in_order(times: Sequence[datetime]) -> list[datetime]:
    """Keeps as many of the times as are in order, and moves each of the others between its neighbours."""
    kept, result = _longest_in_order(times), list(times)
    if not kept:
        return result
    for left, right in pairwise(kept):
        for at in range(left + 1, right):
            result[at] = times[left] + (times[right] - times[left]) * (at - left) / (right - left)
    # At either end, wrong times keep their distance from each other, so that nightly runs stay a day apart.
    for at in reversed(range(kept[0])):
        result[at] = result[at + 1] - max(times[at + 1] - times[at], SECOND)
    for at in range(kept[-1] + 1, len(times)):
        result[at] = result[at - 1] + max(times[at] - times[at - 1], SECOND)
    return result


def _longest_in_order(times: Sequence[datetime]) -> list[int]:
    """The positions of the longest sequence of times that never goes back. In a tie, later entries win."""
    ends: list[int] = []
    before: list[int | None] = []
    for at, time in enumerate(times):
        length = bisect_right(ends, time, key=times.__getitem__)
        before.append(ends[length - 1] if length else None)
        ends[length : length + 1] = [at]
    kept = ends[-1:]
    while kept and (previous := before[kept[-1]]) is not None:
        kept.append(previous)
    return kept[::-1]


def _run_corrections(con: DuckDBPyConnection) -> list[tuple[int, datetime]]:
    """The runs that brought a version while their clock was wrong, each with a better time."""
    runs = con.execute(
        "SELECT run_id, as_of, run_id IN (SELECT run_id FROM store.versions) FROM store.runs ORDER BY run_id"
    ).fetchall()
    times = in_order([as_of for _, as_of, _ in runs])
    return [(run_id, time) for (run_id, as_of, used), time in zip(runs, times, strict=True) if used and time != as_of]
