"""Runs the regression detector, which is the SQL in sql/results/detection/.

Takes store.points, store.accepted_levels and the series listed in store.stale_series; gives store.shifts and
store.series_states. docs/detection.md explains how it decides.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import duckdb

from zooaudit import sql

CHECK = "series_slower"
DEFAULTS: dict[str, float] = sql.defaults(sql.folder("checks")[CHECK])
"""The detector's settings are the parameters of that check."""


def update_shifts(
    con: duckdb.DuckDBPyConnection, params: Mapping[str, float], series_ids: Sequence[str] | None = None
) -> None:
    """Recompute the stale series (those among `series_ids`, if given) inside the caller's transaction.

    A parameter missing from `params` takes its default.
    """
    if not _has_rows(con, "store.stale_series"):
        return
    values: dict[str, object] = {name: float(params.get(name, default)) for name, default in DEFAULTS.items()}
    values["series_ids"] = None if series_ids is None else list(series_ids)

    while _run(con, values, "stale") == (True,):
        _run(con, values, "terms", "load")
        while _judge_round(con, values):
            pass
        _run(con, values, "states")
    con.execute("DROP TABLE scan_stale")


def _judge_round(con: duckdb.DuckDBPyConnection, values: Mapping[str, object]) -> bool:
    """Take each series as far as its next shift, which changes how later nights are judged; say if nights are left."""
    # With few series the time goes on planning queries, so those that have no input are left out.
    may_step, may_drift = _run(con, values, "windows", "splits")
    if may_step:
        _run(con, values, "steps")
    if may_drift:
        _run(con, values, "drifts")
    if _has_rows(con, "scan_found"):
        _run(con, values, "shifts")
    return _run(con, values, "advance") == (True,)


def _has_rows(con: duckdb.DuckDBPyConnection, table: str) -> bool:
    return bool(con.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchall())


def _run(con: duckdb.DuckDBPyConnection, values: Mapping[str, object], *scripts: str) -> tuple[object, ...]:
    """Run the scripts in turn, and return the row that the last statement gives."""
    rows = []
    for script in scripts:
        rows = sql.run(con, sql.folder("detection")[script], values)
    return rows[0] if rows else ()
