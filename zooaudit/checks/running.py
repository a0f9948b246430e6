"""Runs checks into the temporary table `examined`, one row per subject. A broken check costs only itself."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.checks.definitions import Check
from zooaudit.store.check_settings import CheckSettings

COLUMNS = {
    "subject": "VARCHAR",
    "failed": "BOOLEAN",
    "message": "VARCHAR",
    "version_id": "BIGINT",
    "source": "VARCHAR",
    "path": "VARCHAR",
    "line": "BIGINT",
    "series_id": "VARCHAR",
    "key": "VARCHAR",
    "severity": "VARCHAR",
    "cause": "VARCHAR",
    "title": "VARCHAR",
    "since": "TIMESTAMP",
    "size": "DOUBLE",
    "faults": "VARCHAR[]",
    "details": "JSON",
    "is_baseline": "BOOLEAN",
}
"""What a check may return. The first three are required, and any other column is ignored."""

# A plain cast would take every number but 0 for true.
_VERDICT = """CASE WHEN failed IS NULL OR failed::VARCHAR IN ('true', 'false', '0', '1') THEN failed::VARCHAR::BOOLEAN
    ELSE error('its column `failed` must be true, false or NULL, not ' || failed::VARCHAR) END"""

Judge = Callable[[Mapping[str, Any], Any], Any]
"""From a suite and an Arrow table of its view to an Arrow table with such columns; ValueError if it is broken."""


def start(con: DuckDBPyConnection) -> None:
    columns = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    con.execute(f"CREATE OR REPLACE TEMP TABLE examined (check_name VARCHAR, variant INTEGER, {columns})")


def examine(
    con: DuckDBPyConnection,
    check: Check,
    its_variants: Iterable[CheckSettings],
    judge: Judge,
    run_id: int,
    as_of: datetime,
) -> str | None:
    """Returns why the check is broken, if it is. Not in a transaction, which a broken one would abort."""
    if check.error:
        return check.error
    try:
        if check.suite:
            con.register("judged", judge(check.suite, con.sql(check.query).to_arrow_table()))
        query = "FROM judged" if check.suite else _single_select(con, check.query)
        for number, variant in enumerate(its_variants):
            if variant.settings["enabled"]:
                con.execute(
                    f"""INSERT INTO examined BY NAME
                    SELECT $check_name AS check_name, {number} AS variant, subject, message,
                           {_VERDICT} AS failed,
                           COLUMNS('^({"|".join(list(COLUMNS)[3:])})$')
                    FROM (FROM ({query}\n) UNION ALL BY NAME (SELECT NULL AS key WHERE false))""",
                    {"check_name": check.name, **bound(query, {**variant.settings, "run_id": run_id, "as_of": as_of})},
                )
    except (duckdb.InterruptException, duckdb.FatalException):
        raise
    except duckdb.IOException:
        if check.is_built_in:  # ours touch no file but the warehouse, so this is the run's failure
            raise
        return _undone(con, check, "it failed on reading or writing a file")
    except (duckdb.Error, ValueError) as error:
        return _undone(con, check, sql.cause(error))
    return None


def bound(query: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the values that the query asks for; DuckDB refuses any other."""
    names = sql.parameters(query)
    return {name: value for name, value in values.items() if name in names}


def _single_select(con: DuckDBPyConnection, query: str) -> str:
    statements = con.extract_statements(query)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise ValueError("a check must be one SELECT")
    return sql.unterminated(query)


def _undone(con: DuckDBPyConnection, check: Check, reason: str) -> str:
    con.execute("DELETE FROM examined WHERE check_name = ?", [check.name])
    return reason
