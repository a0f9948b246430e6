"""Makes points and series of the rows of results. The steps are the scripts in sql/results/derive/."""

from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.store import clock

ALL_TIME = "-infinity"


def update_points(con: DuckDBPyConnection) -> None:
    _run(con, "results", "metric_spellings", "context_labels", "shared_labels", horizon=clock.horizon(con))
    [(since,)] = con.execute("SELECT since::VARCHAR FROM first_changed_day").fetchall()  # as text: it can be infinite
    [(splits_changed,)] = _run(con, "file_values", "clashes", since=since)
    if splits_changed and since != ALL_TIME:  # older points may belong to other series now
        since = ALL_TIME
        _run(con, "file_values", since=since)
    _run(con, "split_series", "points", "series", since=since)
    for table in ("first_changed_day", "new_versions", "new_rows", "file_values"):
        con.execute(f"DROP TABLE {table}")
    con.execute("RESET VARIABLE splits_changed")


def _run(con: DuckDBPyConnection, *scripts: str, **values: object) -> list[tuple[Any, ...]]:
    """The rows of the last statement."""
    rows: list[tuple[Any, ...]] = []
    for name in scripts:
        rows = sql.run(con, sql.folder("derive")[name], values)
    return rows
