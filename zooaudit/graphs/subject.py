"""What the warehouse keeps of graphs."""

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.config.settings import Config
from zooaudit.graphs import conformance, edits, onnxruntime
from zooaudit.graphs.drift import update_graph_diffs
from zooaudit.graphs.needs import Need
from zooaudit.graphs.rows import Fault, Model, Op, OpWeights, Output, WeightType
from zooaudit.operators import runtimes
from zooaudit.operators.landing import land_operators, tables_digest
from zooaudit.store.subject import State, Subject
from zooaudit.store.timeline import changed


def derive(con: DuckDBPyConnection, config: Config, state: State) -> None:
    """Judges new graphs by the runtimes, and compares each graph with its baseline."""
    if "graph" in state:
        rules = tables_digest(), sql.folder("derive")["conformance"], sql.folder("views")["catalog_changes"]
        conformance.judge(con, anew=changed(con, "causes", onnxruntime.VERSION, *rules))
        if con.execute("FROM store.need_rows LIMIT 1").fetchall():
            land_operators(con, runtimes.releases(runtimes.ONNX))
        if changed(con, "graph_diffs", state["graph"], state["rules"], edits.VERSION):
            update_graph_diffs(con, anew=changed(con, "graph_diff_version", edits.VERSION))


SUBJECT = Subject(
    "graphs",
    "graph",
    {
        Model: "model_rows",
        Op: "op_rows",
        OpWeights: "op_weight_rows",
        WeightType: "weight_type_rows",
        Output: "output_rows",
        Fault: "fault_rows",
        Need: "need_rows",
    },
    derive,
)
