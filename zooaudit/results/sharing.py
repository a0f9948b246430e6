"""Stores a table that was written anew, with all of its old rows among the new ones, as only the rows that are new."""

from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.store.database import insert


class Borrowed(NamedTuple):
    part_id: int
    lender_id: int


def share_rows(con: DuckDBPyConnection, new_contents: Sequence[int]) -> int:
    """The contents have just landed, in this order. Returns the number of rows that need not be stored."""
    scripts = sql.folder("derive")
    [(rewritten,)] = sql.run(con, scripts["rewritten_tables"], {"contents": list(new_contents)})
    shared = sql.run(con, scripts["shared_rows"], {}) if rewritten else []
    con.execute("DROP TABLE rewritten_tables; DROP TABLE IF EXISTS repeated_rows")
    borrowed: dict[int, set[int]] = {}
    for part_id, lenders, _ in shared:
        # In a backfill, a lender may have become a borrower a moment ago.
        borrowed[part_id] = set(lenders).union(*(borrowed.get(lender, ()) for lender in lenders))
    insert(con, "store.borrowed_parts", [Borrowed(part, lender) for part in borrowed for lender in borrowed[part]])
    return sum(rows for _, _, rows in shared)
