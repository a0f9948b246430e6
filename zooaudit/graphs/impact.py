"""`zooaudit impact`: takes a published warehouse and a runtime; gives the models that would break or change there."""

from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit.core.errors import UsageError
from zooaudit.operators.landing import near_runtime

MODELS = """
SELECT source, path, judged_by, if(bool_or(effect = 'breaks'), 'breaks', 'changes') AS outcome, loads,
       list({effect: effect, is_new: is_new, code: code, subject: subject, message: message, nodes: nodes,
             node_names: node_names, line: line} ORDER BY effect, is_new DESC, subject)
FROM runtime_impact JOIN (SELECT version_id, loads FROM models) USING (version_id)
WHERE runtime = ?
GROUP BY source, path, judged_by, loads ORDER BY loads IS false, outcome, source, path
"""
COUNTS = """
SELECT count(*), count(*) FILTER (is_unsure)
FROM models LEFT JOIN (
    SELECT version_id, bool_or(code = 'unjudged_op') AND NOT bool_or(refused) AS is_unsure
    FROM store.graph_causes WHERE runtime = ? GROUP BY version_id
) USING (version_id)
WHERE framework = ?
"""
_KEYS = ("source", "path", "judged_by", "effect", "loads_now", "causes")


def impact(con: DuckDBPyConnection, runtime: str) -> dict[str, Any]:
    frameworks = dict(con.execute("SELECT runtime, framework FROM runtimes").fetchall())
    if not frameworks:
        raise UsageError("The warehouse has judged nothing yet; finish a `zooaudit run` first.")
    if runtime not in frameworks:
        raise UsageError(f"There is no built-in runtime `{runtime}`{near_runtime(runtime)}")
    ((examined, unknown),) = con.execute(COUNTS, [runtime, frameworks[runtime]]).fetchall()
    models = [dict(zip(_KEYS, row, strict=True)) for row in con.execute(MODELS, [runtime]).fetchall()]
    return {
        "runtime": runtime,
        "framework": frameworks[runtime],
        "examined": examined,
        "unknown": unknown,
        "breaks": sum(model["effect"] == "breaks" for model in models),
        "changes": sum(model["effect"] == "changes" for model in models),
        "models": models,
    }
