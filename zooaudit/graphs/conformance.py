"""Judges graphs by the built-in runtimes, with `sql/graphs/derive/conformance.sql`."""

from typing import NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.graphs import onnxruntime
from zooaudit.operators import onnxruntime as onnxruntime_table
from zooaudit.operators import runtimes
from zooaudit.store.database import insert

GRAPHS_AT_ONCE = 200
UNJUDGED = "SELECT part_id, framework FROM store.model_rows ANTI JOIN store.judged USING (part_id) ORDER BY part_id"
NEEDS = """
SELECT part_id, list((positions, need)) FROM store.need_rows WHERE part_id IN (SELECT unnest(?::BIGINT[])) GROUP BY ALL
"""


class RuntimeFault(NamedTuple):
    part_id: int
    code: str
    subject: str
    message: str
    refused: bool
    position: int | None
    line: int | None
    runtime: str | None
    severity: str


def judge(con: DuckDBPyConnection, *, anew: bool = False) -> None:
    """Judges the graphs that have not been judged yet; or all, when the tables or the rules have changed."""
    if anew:
        con.execute("DELETE FROM store.judged; DELETE FROM store.causes")
    if unjudged := con.execute(UNJUDGED).fetchall():
        con.execute("CREATE OR REPLACE TEMP TABLE onnxruntime_faults AS FROM store.fault_rows LIMIT 0")
        _ask_onnxruntime(con, [part_id for part_id, framework in unjudged if framework == runtimes.ONNX])
        con.execute(sql.folder("derive")["conformance"])


def _ask_onnxruntime(con: DuckDBPyConnection, part_ids: list[int]) -> None:
    for start in range(0, len(part_ids), GRAPHS_AT_ONCE):
        chosen = part_ids[start : start + GRAPHS_AT_ONCE]
        needs = dict(con.execute(NEEDS, [chosen]).fetchall())
        rows = [
            RuntimeFault(part_id, *fault)
            for part_id in chosen
            for fault in onnxruntime.faults(needs.get(part_id, ()), onnxruntime_table.releases())
        ]
        insert(con, "onnxruntime_faults", rows)


def runtimes_for(con: DuckDBPyConnection) -> list[str]:
    """The runtimes of the frameworks that the warehouse has graphs of."""
    frameworks = {framework for (framework,) in con.execute("SELECT framework FROM store.model_rows").fetchall()}
    return [name for name in runtimes.names() if runtimes.framework(name) in frameworks]
