"""The gate's warehouse: a copy of the published one, or one in memory that has only what is asked of it."""

from typing import Any, cast

from duckdb import DuckDBPyConnection

from zooaudit.graphs.conformance import runtimes_for
from zooaudit.operators import landing, runtimes
from zooaudit.store import schema
from zooaudit.store.database import connect
from zooaudit.store.timeline import changed
from zooaudit.store.warehouse import Writer


class OnDemand:
    """A connection that creates a view just before the first query that names it. All of them would take a second."""

    def __init__(self, con: DuckDBPyConnection) -> None:
        self._con, self._done = con, set(schema.tables())
        schema.create(con, only_for=[f"FROM {table}" for table in schema.tables()])

    def execute(self, query: Any, *values: Any) -> DuckDBPyConnection:
        schema.create_named(self._con, query if isinstance(query, str) else query.query, self._done)
        return self._con.execute(query, *values)

    def sql(self, query: str, **options: Any) -> Any:
        schema.create_named(self._con, query, self._done)
        return self._con.sql(query, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._con, name)


class Throwaway(Writer):
    _runtimes: list[str] | None = None

    def start_empty(self) -> None:
        con = connect(memory_mb=self._memory_mb)
        con.execute("SET temp_directory = ?", [str(self.spool / "spill")])
        self._con = cast(DuckDBPyConnection, OnDemand(con))

    def land_runtimes(self, *, needs_all: bool) -> None:
        """Spares an empty warehouse the tables of the runtimes that none of its files is judged by."""
        if not isinstance(self._con, OnDemand):
            return
        needs_all |= bool(self.con.execute("FROM store.catalog_rows LIMIT 1").fetchall())
        names = list(runtimes.names()) if needs_all else runtimes_for(self.con)
        if names != self._runtimes:
            changed(self.con, "runtimes", landing.tables_digest())  # so that the check stage does not land the rest
            landing.land_runtimes(self.con, names)
            self._runtimes = names
