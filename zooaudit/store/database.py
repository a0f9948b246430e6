"""Opens DuckDB with our settings, and has helpers for transactions and inserts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def connect(file: Path | None = None, *, read_only: bool = False, memory_mb: int | None = None) -> DuckDBPyConnection:
    """With no file, a database in memory."""
    config = dict(SETTINGS)
    if file and not read_only:
        config["storage_compatibility_version"] = "v1.4.0"  # so that older DuckDB clients open it
        config["default_block_size"] = 2**16  # each table takes whole blocks, and most tables are small
    if memory_mb:
        config["memory_limit"] = f"{memory_mb}MiB"
    con = duckdb.connect(str(file or ":memory:"), read_only=read_only, config=config)
    con.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    return con


@contextmanager
def transaction(con: DuckDBPyConnection) -> Iterator[None]:
    """Commits at the end of the block, or rolls back.

    Do not catch SQL errors inside it: after a failed statement, DuckDB's COMMIT silently discards everything.
    """
    con.begin()
    try:
        yield
    except BaseException:
        with suppress(duckdb.Error):
            con.rollback()
        raise
    con.commit()


def as_dicts(result: DuckDBPyConnection) -> list[dict[str, Any]]:
    columns = [column[0] for column in result.description]
    return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]


def insert(con: DuckDBPyConnection, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
    """Inserts named tuples of one type by the names of their fields."""
    if rows:
        from zooaudit.core.arrow import to_batch

        insert_arrow(con, table, to_batch(type(rows[0]), rows))


def insert_arrow(con: DuckDBPyConnection, table: str, batches: Any) -> None:
    con.register("incoming", batches)
    try:
        con.execute(f"INSERT INTO {table} BY NAME FROM incoming")
    finally:
        with suppress(duckdb.Error):  # an aborted transaction refuses this too
            con.unregister("incoming")
