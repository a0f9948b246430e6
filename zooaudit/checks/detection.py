"""Runs the regression detector, which is the SQL in sql/detection/.

Takes store.points, store.accepted_levels and the series listed in store.stale_series; gives store.shifts and
store.series_states. docs/detection.md explains how it decides.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import duckdb

DEFAULTS: dict[str, float] = {
    "min_change": 0.025,  # the smallest step worth reporting, as a share of the level
    "min_creep": 0.06,  # the same for a change spread over many nights
    "min_nights": 7,  # earlier nights that a series needs before a night is compared with them
    "evidence": 10.0,  # what confirms a step; more gives fewer and later alerts
}


def update_shifts(
    con: duckdb.DuckDBPyConnection, params: Mapping[str, float], series_ids: Sequence[str] | None = None
) -> None:
    """Recompute the stale series (those among `series_ids`, if given) inside the caller's transaction.

    A parameter missing from `params` takes its default.
    """
    if con.execute("SELECT 1 FROM store.stale_series LIMIT 1").fetchone() is None:
        return
    values: dict[str, object] = {name: float(params.get(name, default)) for name, default in DEFAULTS.items()}
    values["series_ids"] = None if series_ids is None else list(series_ids)

    _run(con, values, "terms", "load")
    # A shift changes how the nights after it are judged, so a round takes each series to its next one at most.
    unfinished = True
    while unfinished:
        _run(con, values, "windows", "steps", "drifts", "advance")
        unfinished = con.fetchone() != (0,)
    _run(con, values, "states")


def _run(con: duckdb.DuckDBPyConnection, values: Mapping[str, object], *scripts: str) -> None:
    for script in scripts:
        for statement in con.extract_statements(_text(script)):
            con.execute(statement, {name: values[name] for name in statement.named_parameters})


@cache
def _text(script: str) -> str:
    return (files("zooaudit.sql") / "detection" / f"{script}.sql").read_text(encoding="utf-8")
