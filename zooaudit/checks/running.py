"""Runs one check, and gives its rows as Arrow, so that the next check finds nothing left on the connection."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.checks import suite_results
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
    "stands_for": "BIGINT",
}
"""What a check may return. The first three are required, and any other column is ignored."""

# A plain cast would take every number but 0 for true.
_VERDICT = """(CASE WHEN failed IS NULL OR failed::VARCHAR IN ('true', 'false', '0', '1') THEN failed::VARCHAR::BOOLEAN
    ELSE error('its column `failed` must be true, false or NULL, not ' || failed::VARCHAR) END)"""


def examine(
    con: DuckDBPyConnection, check: Check, variants: Iterable[CheckSettings], run_id: int, as_of: datetime
) -> list[pa.Table]:
    """The rows of the check under each of its settings. A suite's rows are its stored verdicts.

    Call it outside a transaction, which a broken check would abort.
    """
    query = suite_results.VERDICTS if check.suite else _single_select(con, check.query)
    optional = ", ".join(f"NULL::{kind} AS {name}" for name, kind in list(COLUMNS.items())[3:])
    typed = ", ".join(f"{_VERDICT if name == 'failed' else name}::{kind} AS {name}" for name, kind in COLUMNS.items())
    tables = []
    for number, variant in enumerate(variants):
        if variant.settings["enabled"]:
            values = bound(query, {**variant.settings, "run_id": run_id, "as_of": as_of})
            result = con.sql(
                f"""SELECT $check_name AS check_name, {number} AS variant, {typed}
                FROM (FROM ({query}\n) UNION ALL BY NAME (SELECT {optional} WHERE false))""",
                params={**values, "check_name": check.name},
            )
            tables.append(result.to_arrow_table())
    return tables


def why_broken(check: Check, work: Callable[[], object]) -> str | None:
    """Does the work of one check. If it fails through the check's own fault, returns the reason."""
    if check.error:
        return check.error
    try:
        work()
    except (duckdb.InterruptException, duckdb.FatalException):
        raise
    except duckdb.IOException:
        if check.is_built_in:  # built-in checks read only the warehouse, so the run itself has failed
            raise
        return "it failed on reading or writing a file"
    except (duckdb.Error, ValueError) as error:
        return sql.cause(error)
    return None


def bound(query: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """Keeps only the values that the query uses, because DuckDB refuses any other."""
    names = sql.parameters(query)
    return {name: value for name, value in values.items() if name in names}


def _single_select(con: DuckDBPyConnection, query: str) -> str:
    statements = con.extract_statements(query)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise ValueError("a check must be one SELECT")
    return sql.unterminated(query)
