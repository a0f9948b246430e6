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
    "SELECT path, op_key, name, op_type, calls, total_s FROM history.profiles",
    "SELECT path, op_type FROM history.catalog_ops",
    "SELECT path, op_type, name FROM history.catalog_attrs",
    "SELECT path, model, device, failure, measured_at FROM failed_measurements",
    "SELECT series_id, measured_at, value FROM points",
    "SELECT series_id, model, device, metric, first_bad_at, detected_at, ratio FROM regressions",
    "SELECT path, change, text FROM history.graph_changes",
    "SELECT incident_id, event, happened_at, reason FROM incident_events",
    "SELECT series_id FROM store.accepted_levels",
    "SELECT version_id, aspect FROM store.accepted_versions",
)
CONFIG = """
[aliases]
device = { old-board = "board" }
[[budget]]
model = "heavy"
max = "20 ms"
[[owner]]
model = "heavy"
to = ["heavy@example.org"]
"""


def answers(con, queries):
    """As JSON gives them back."""
    found = {query: con.execute(f"FROM ({query}) ORDER BY ALL").fetchall() for query in queries}
    return json.loads(json.dumps(found, default=str))


def fill(zoo):
    """Two simulated nights, three decisions and a release, which leave a row in every table."""
    from samples import all_samples, catalogs
    from samples.tuning import log
    from support.networks import chain, ncnn
    from support.series import net, night, row, rows, table

    import zooaudit

    zoo.configure(CONFIG)
    for name, files in all_samples().items():
        zoo.put_all(files, f"samples/{name}/")
    zoo.put_all({"packaged/model.param": ncnn(chain(3)), "packaged/README.md": "---\nlicense: mit\n---\n# A model\n"})
    for day in (1, 2, 3):
        for model, names in ("jobs", [f"j{day}a", f"j{day}b"]), ("modes", ["eco", "boost"]):
            lines = (f"{model},{value},s,2031-03-0{day},{name}\n" for value, name in enumerate(names, day))
            zoo.put(f"{model}/{day}.csv", "model,value,unit,measured_at,Set Up\n" + "".join(lines))
        zoo.put(f"case/{day}.csv", table([row("case", "a", 5 + day, day, metric="Latency" if day > 1 else "latency")]))
    zoo.put("future.csv", table(rows("early", "a", [5, 6]), [row("early", "a", 7, 9000)]))
    noisy = [10, 10.13, 9.91, 10.22, 9.87, 10.05, 10.31, 9.78, *[10.46] * 3]
    zoo.put(
        "stuck.csv", table(*(rows(name, "stuck", [k * v for v in noisy], noise=0) for k, name in enumerate("abc", 1)))
    )
    layers = catalogs.chainner()
    for last in (28, 29):
        second = last == 29
        zoo.put("best.log", "\ufeff" + log({16: 0.002 if second else 0.001, 32: 0.004}) + "{cut short\n")
        zoo.put("net.param", ncnn(chain(3, "relu", 5 if second else 3, 1)))
        zoo.put("spaced.param", ncnn(chain(3, "relu")) + "\n" * second)
        zoo.put("whole.csv", table(rows("later", "a", [5]), rows("sooner", "a", [4, 4, 4])))
        zoo.put("prepended.csv", table(rows("later", "a", [5] * second), rows("sooner", "a", [4, 4, 4])))
        zoo.put("unknown.param", ncnn(chain(3, "relu")).replace("ReLU", "Mystery"))
        zoo.put("short.param", ncnn(chain(3, "relu")))
        zoo.put("short.bin", b"\0" * 8)
        zoo.put("layers.json", json.dumps({name: layers[name] for name in layers if not second or name != "ReLU"}))
        zoo.put("profile.json", net(8000 if second else 4000))
        nights = [
            rows("stepped", "old-board", ([10] * 20 + [13] * 10)[: last + 1]),
            rows("heavy", "phone", [25] * (last + 31), first=-30),
            [row("broken", "phone", "", 27, status="crashed")],
        ]
        zoo.put("results.csv", table(*nights))
        zoo.put("jumped.csv", table(rows("jumped", "server", ([1e4] * 20 + [10] * 10)[: last + 1])))
        zoo.put("restated.csv", table(rows("restated", "laptop", [1e4 if second else 10] * 10, first=20)))
        zoo.audit(night(last), suites=True)
    for check, decision in (
        ("over_budget", "acknowledged"),
        ("series_slower", "accepted"),
        ("model_drift", "accepted"),
    ):
        zoo.decide(zoo.one("SELECT min(incident_id) FROM incidents WHERE check_name = ?", check), decision, reason="ok")
    zooaudit.release("v1", force=True, config=zoo.config_file)


def main():
    sys.path.insert(0, str(Path(__file__).parents[1]))
    import duckdb
    from support.zoo import Zoo

    from zooaudit.store import schema

    with tempfile.TemporaryDirectory() as home:
        zoo = Zoo(Path(home))
        fill(zoo)
        # A copy has no stale blocks, and so nothing of this machine's temporary folder.
        with duckdb.connect(config={"storage_compatibility_version": "v1.4.0"}) as con:
            con.execute(f"ATTACH '{zoo.warehouse}/state/zoo.duckdb' AS zoo; USE zoo")
            con.execute("UPDATE store.sources SET url = '/srv/zoo'")
            golden = answers(con, QUERIES)
            tables = [each.name for each in schema.definitions().values() if each.kind == "TABLE"]
            empty = [table for table in tables if not con.execute(f"FROM {table} LIMIT 1").fetchall()]
            con.execute(f"ATTACH '{home}/copy.duckdb' AS copy; COPY FROM DATABASE zoo TO copy")
        assert not empty, f"losing the rows of {empty} would fail no test"
        assert all(golden.values()), "a query with no rows would show nothing"
        FOLDER.mkdir(exist_ok=True)
        stem = FOLDER / f"{schema.format_version():03}"
        stem.with_suffix(".duckdb.gz").write_bytes(gzip.compress(Path(home, "copy.duckdb").read_bytes(), mtime=0))
        stem.with_suffix(".json").write_text(json.dumps(golden, indent=1) + "\n")


if __name__ == "__main__":
    main()
