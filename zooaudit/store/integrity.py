"""Verifies that every row belongs to an artifact, and that no row was lost. There are no foreign keys to do that."""

from collections.abc import Iterable, Iterator

from duckdb import DuckDBPyConnection

from zooaudit.core.wording import counted

MOST_NAMED = 10
LINKS = (
    ("part_counts", "parts", "part_id"),
    ("parts", "contents", "content_id"),
    ("versions", "contents", "content_id"),
    ("versions", "runs", "run_id"),
    ("versions", "sources", "source"),
    ("files", "versions", "version_id"),
    ("op_rows", "workload_rows", "workload_id"),
    ("task_rows", "workload_rows", "workload_id"),
    ("timeline", "versions", "version_id"),
    ("findings", "incidents", "incident_id"),
    ("incident_events", "incidents", "incident_id"),
)
"""A table, the table in which each of its rows has a parent, and the column that they share."""


def defects(con: DuckDBPyConnection, tables: Iterable[str], *, deep: bool = False) -> Iterator[str]:
    """`tables` hold the rows of parts. `deep` also reads every value, so that DuckDB verifies its checksums."""
    for table in tables:
        yield from _miscounts(con, table)
    for child, parent, key in LINKS:
        [(count, first)] = con.execute(
            f"SELECT count(*), min({key}) FROM store.{child} ANTI JOIN store.{parent} USING ({key}) WHERE {key} NOTNULL"
        ).fetchall()
        if count:
            yield f"store.{child} has {counted(count, 'row')} whose {key}, such as {first}, is not in store.{parent}"
    yield from _unlisted(con)
    if deep:
        for (table,) in con.execute("SELECT table_name FROM duckdb_tables() WHERE schema_name = 'store'").fetchall():
            con.execute(f'SELECT bit_xor(hash(*COLUMNS(*))) FROM store."{table}"').fetchall()


def _miscounts(con: DuckDBPyConnection, table: str) -> Iterator[str]:
    rows = con.execute(
        f"""WITH wrong AS (
            SELECT part_id, coalesce(landed, 0) AS landed, coalesce(found, 0) AS found
            FROM (SELECT part_id, sum(row_count) AS landed FROM store.part_counts WHERE table_name = ? GROUP BY ALL)
            FULL JOIN (SELECT part_id, count(*) AS found FROM store.{table} GROUP BY ALL) USING (part_id)
            WHERE landed IS DISTINCT FROM found
        )
        SELECT part_id, landed, found, min(source || '/' || path) AS file
        FROM wrong LEFT JOIN store.parts USING (part_id) LEFT JOIN store.versions USING (content_id)
        GROUP BY ALL ORDER BY file, part_id""",
        [table],
    ).fetchall()
    for part_id, landed, found, file in rows[:MOST_NAMED]:
        if file or landed:
            yield f"store.{table} has {counted(found, 'row')} of {file or f'part {part_id}'}, where {landed:,} landed"
        else:
            yield f"store.{table} has {counted(found, 'row')} of part {part_id}, which belongs to no artifact"
    if len(rows) > MOST_NAMED:
        yield f"store.{table} has the wrong number of rows for {len(rows) - MOST_NAMED:,} more parts"


def _unlisted(con: DuckDBPyConnection) -> Iterator[str]:
    """Current versions that have no file. It looks only after a finished run: a killed one leaves an old timeline."""
    rows = con.execute(
        """SELECT source, path FROM store.timeline ANTI JOIN store.files USING (source, path)
        WHERE is_current AND (SELECT arg_max(finished_at IS NOT NULL, run_id) FROM store.runs) ORDER BY ALL LIMIT ?""",
        [MOST_NAMED],
    )
    return (f"store.files has lost its row for {source}/{path}" for source, path in rows.fetchall())
