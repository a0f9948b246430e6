"""Finds the SQL of a cookbook query or a view by its name, and the values of its parameters."""

import re
from collections.abc import Mapping
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.core.errors import UsageError
from zooaudit.core.wording import nearest
from zooaudit.store.database import as_dicts

VIEWS = "SELECT view_name, comment FROM duckdb_views() WHERE schema_name = 'main' AND NOT internal ORDER BY 1"
LAST_RUN = "SELECT max(run_id), arg_max(as_of, run_id) FROM runs"


def cookbook() -> dict[str, str]:
    """The question that each query answers."""
    return {name: sql.header(text).text for name, text in sql.folder("queries").items()}


def text_of(con: DuckDBPyConnection, query: str) -> str:
    """One word names a query or a view. Anything else is SQL already."""
    if not re.fullmatch(r"[\w.-]+", query):
        return query
    views = [name for name, _ in con.execute(VIEWS).fetchall()]
    name = query.replace("-", "_")
    if name not in sql.folder("queries") and name.removeprefix("history.") not in views:
        raise UsageError(f"There is no query or view `{query}`{nearest(name, [*sql.folder('queries'), *views])}")
    return sql.folder("queries").get(name, f"FROM {name}")


def defaults(con: DuckDBPyConnection, text: str) -> dict[str, Any]:
    """Every check is given $run_id and $as_of, and people try their checks as queries."""
    if not sql.parameters(text) & {"run_id", "as_of"}:
        return sql.defaults(text)
    [(run_id, as_of)] = con.execute(LAST_RUN).fetchall()
    return {"run_id": run_id, "as_of": as_of, **sql.defaults(text)}


def answer(con: DuckDBPyConnection, query: str, given: Mapping[str, Any]) -> list[dict[str, Any]]:
    text = text_of(con, query)
    wanted, values = sql.parameters(text), {**defaults(con, text), **given}
    for name in sorted(given.keys() - wanted):
        raise UsageError(f"The query has no parameter `{name}`{nearest(name, wanted) if wanted else '.'}")
    for name in sorted(wanted - values.keys()):
        raise UsageError(f"The query needs a value for ${name}; pass `{name}=VALUE`.")
    try:
        return as_dicts(con.execute(text, {name: values[name] for name in wanted}))
    except duckdb.Error as error:
        raise UsageError(sql.cause(error)) from None
