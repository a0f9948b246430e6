"""Makes points and series of the rows of results. The steps are the scripts in sql/results/derive/."""

from collections.abc import Callable
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.store import clock

ALL_TIME = "-infinity"
SLICE_ROWS = 100_000


def update_points(con: DuckDBPyConnection, between_slices: Callable[[], None]) -> None:
    looked_at, days_left = _update_slice(con, SLICE_ROWS)
    while days_left:
        between_slices()
        # Files can speak of earlier days, whose points are then made again. Slices grow with that, so they stay few.
        looked_at, days_left = _update_slice(con, max(SLICE_ROWS, looked_at))


def _update_slice(con: DuckDBPyConnection, most_rows: int) -> tuple[int, bool]:
    """How many values it had to look at, and whether later days are left."""
    first = "results", "metric_spellings", "context_labels", "shared_labels"
    _run(con, *first, horizon=clock.horizon(con), most_rows=most_rows)
    [(since,)] = con.execute("SELECT since::VARCHAR FROM first_changed_day").fetchall()  # as text: it can be infinite
    [(splits_changed,)] = _run(con, "file_values", "clashes", since=since)
    if splits_changed and since != ALL_TIME:  # older points may belong to other series now
        since = ALL_TIME
        _run(con, "file_values", since=since)
    _run(con, "split_series", "points", "series", since=since)
    [(looked_at, days_left)] = con.execute("SELECT count(*), EXISTS (FROM later_days) FROM file_values").fetchall()
    for table in ("first_changed_day", "new_versions", "later_days", "new_rows", "file_values"):
        con.execute(f"DROP TABLE {table}")
    con.execute("RESET VARIABLE splits_changed")
    return looked_at, days_left


def _run(con: DuckDBPyConnection, *scripts: str, **values: object) -> list[tuple[Any, ...]]:
    """The rows of the last statement."""
    rows: list[tuple[Any, ...]] = []
    for name in scripts:
        rows = sql.run(con, sql.folder("derive")[name], values)
    return rows
