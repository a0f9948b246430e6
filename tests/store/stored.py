"""Stores a small warehouse of the current format in formats/, with the answers that every upgrade must keep.

python tests/store/stored.py
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).with_name("formats")
QUERIES = (
    "SELECT run_id, status, files_seen, files_read FROM runs",
    "SELECT source, path, sha256, kind, format, status FROM artifacts",
    "SELECT path, sha256, version_at FROM history.artifacts",
    "SELECT path, line, code FROM problems",
    "SELECT path, framework, ops, parameters, macs FROM models",
    "SELECT path, position, name, op_type, workload_id FROM ops",
    "SELECT path, line, target, task_id, workload_id, cost_s, failed, measured_at FROM tunings",
    "SELECT path, series_id, model, device, metric, value, unit, measured_at FROM measurements",
    "SELECT check_name, category, severity, path, subject, message, incident_id FROM findings",
    "SELECT incident_id, state, title FROM incidents",
)


def answers(con, queries):
    """As JSON gives them back."""
    found = {query: con.execute(f"FROM ({query}) ORDER BY ALL").fetchall() for query in queries}
    return json.loads(json.dumps(found, default=str))


def main():
    sys.path.insert(0, str(Path(__file__).parents[1]))
    import duckdb
    from samples import all_samples
    from samples.tuning import log
    from support.zoo import Zoo

    from zooaudit.store import schema

    with tempfile.TemporaryDirectory() as home:
        zoo = Zoo(Path(home))
        zoo.put_all(all_samples()["mxnet-symbol"])
        zoo.put("results.csv", "model,device,metric,value,unit,measured_at\nnet,board,latency,4,ms,2031-02-28\n")
        for cost in (0.001, 0.002):
            zoo.put("best.log", log({16: cost, 32: 0.004}) + "{cut short\n")
            zoo.audit()
        zoo.decide(1, "acknowledged")
        # A copy has no stale blocks, and so nothing of this machine's temporary folder.
        with duckdb.connect(config={"storage_compatibility_version": "v1.4.0"}) as con:
            con.execute(f"ATTACH '{zoo.warehouse}/state/zoo.duckdb' AS zoo; USE zoo")
            con.execute("UPDATE store.sources SET url = '/srv/zoo'")
            golden = answers(con, QUERIES)
            con.execute(f"ATTACH '{home}/copy.duckdb' AS copy; COPY FROM DATABASE zoo TO copy")
        assert all(golden.values()), "a query with no rows would show nothing"
        FOLDER.mkdir(exist_ok=True)
        stem = FOLDER / f"{schema.format_version():03}"
        stem.with_suffix(".duckdb.gz").write_bytes(gzip.compress(Path(home, "copy.duckdb").read_bytes(), mtime=0))
        stem.with_suffix(".json").write_text(json.dumps(golden, indent=1) + "\n")


if __name__ == "__main__":
    main()
