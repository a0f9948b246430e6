"""Keeps the results of each suite, so that Great Expectations is loaded only when a suite or its rows change."""

import json
from importlib.metadata import version

from duckdb import DuckDBPyConnection

from zooaudit.checks.definitions import Check
from zooaudit.checks.suites import Judge, Judged, Outcome, Verdict
from zooaudit.core.arrow import to_batch
from zooaudit.core.ids import digest
from zooaudit.store.database import transaction
from zooaudit.store.schema import meta, set_meta

VERDICTS = "FROM store.suite_verdicts WHERE check_name = $check_name"


def refresh(con: DuckDBPyConnection, check: Check, judge: Judge) -> None:
    """Judges the suite's view again, unless the stored results are of the same suite and the same values."""
    assert check.suite is not None
    columns = _judged_columns(con, check)
    selected = ", ".join('"{}"'.format(name.replace('"', '""')) for name in columns)
    query = f"SELECT {selected} {check.query}"
    [(count, hashes)] = con.execute(
        f"SELECT count(*), sum(hash(judged_row))::VARCHAR FROM ({query}) judged_row"
    ).fetchall()
    key = f"inputs of suite {check.name}"
    inputs = digest(check.suite, columns, count, hashes, version("great-expectations"))
    if meta(con, key) == inputs:
        return
    has_work = count or not check.is_built_in  # the built-in suites expect nothing of a zoo without such files
    judged = judge(check.suite, con.sql(query).to_arrow_table()) if has_work else Judged([], [])
    with transaction(con):
        for table, rows in (
            ("store.suite_verdicts", to_batch(Verdict, judged.verdicts)),
            ("store.expectation_results", to_batch(Outcome, judged.outcomes)),
        ):
            con.execute(f"DELETE FROM {table} WHERE check_name = ?", [check.name])
            con.register("incoming", rows)
            con.execute(f"INSERT INTO {table} BY NAME SELECT ? AS check_name, * FROM incoming", [check.name])
            con.unregister("incoming")
        set_meta(con, key, inputs)


def _judged_columns(con: DuckDBPyConnection, check: Check) -> dict[str, str]:
    """The names and types of the view's columns, without those that cannot change a result."""
    view = con.sql(check.query)
    columns = dict(zip(view.columns, map(str, view.types), strict=True))
    expectations = (check.suite or {}).get("expectations")
    if not isinstance(expectations, list) or not all(map(_reads_one_column, expectations)):
        return columns
    named = json.dumps([each.get("kwargs") for each in expectations], ensure_ascii=False)
    return {name: kind for name, kind in columns.items() if name in ("source", "path") or name in named} or columns


def _reads_one_column(expectation: object) -> bool:
    return isinstance(expectation, dict) and str(expectation.get("type")).startswith("expect_column_value")
