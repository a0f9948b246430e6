"""The inventory as a CycloneDX ML-BOM."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version

from duckdb import DuckDBPyConnection

from zooaudit.audit.releases import states
from zooaudit.audit.releases.states import Row
from zooaudit.config.settings import Config
from zooaudit.store.schema import meta

SPEC = "1.6"
PROPERTIES = ("source", "path", "precision", "framework", "status", "bytes", "parameters", "macs", "loads")


def bom(con: DuckDBPyConnection, config: Config, release: str | None) -> Row:
    state = states.current(con, config) if release is None else states.of_release(con, release)
    results, parts = defaultdict(list), defaultdict(list)
    for row in state.results:
        if not row["stale"]:  # a stale result is of another file
            results[row["model_source"], row["model_path"]].append(row)
    for row in state.companions:
        parts[row["source"], row["lead_path"]].append(row | {"role": "weights"})
    for row in states.package_files(con, state):
        for path in row["serves"]:
            parts[row["source"], path].append(row)
    [(as_of,)] = con.execute("SELECT as_of FROM store.runs WHERE run_id = ?", [state.run_id]).fetchall()
    serial = uuid.uuid5(uuid.UUID(meta(con, "id")), f"{state.run_id} {release or ''}")
    zoo = {"type": "data", "name": "model zoo", **({"version": release} if release else {})}
    return {
        "bomFormat": "CycloneDX",
        "specVersion": SPEC,
        "serialNumber": serial.urn,
        "version": 1,
        "metadata": {
            "timestamp": f"{as_of:%Y-%m-%dT%H:%M:%S}Z",
            "tools": {"components": [{"type": "application", "name": "zooaudit", "version": version("zooaudit")}]},
            "component": zoo,
        },
        "components": [
            _model(row, results[row["source"], row["path"]], parts[row["source"], row["path"]])
            for row in states.inventory(con, state)
        ],
    }


def _model(row: Row, results: Sequence[Row], parts: Sequence[Row]) -> Row:
    # The companion of a Git LFS pointer may be one too, and its hash would be taken for that of the weights.
    files = [_file(part) for part in parts if row["status"] != "pointer" or part["role"] != "weights"]
    return {
        "type": "machine-learning-model",
        "bom-ref": f"{row['source']}/{row['path']}",
        "name": row["model"],
        "hashes": _hashes(row),
        "licenses": _licenses(row),
        **(
            {"modelCard": {"quantitativeAnalysis": {"performanceMetrics": [*map(_metric, results)]}}} if results else {}
        ),
        "properties": [_property(key, row[key]) for key in PROPERTIES if row[key] is not None],
        **({"components": files} if files else {}),
    }


def _file(row: Row) -> Row:
    return {"type": "file", "name": row["path"], "hashes": _hashes(row), "properties": [_property("role", row["role"])]}


def _hashes(row: Row) -> list[Row]:
    return [{"alg": "SHA-256", "content": row["sha256"]}] if row["sha256"] else []


def _licenses(row: Row) -> list[Row]:
    """An `id` must be one on the SPDX list. Anything else that SPDX can say is an expression."""
    spdx = row["license_id"]
    if spdx and (" " in spdx or spdx.startswith("LicenseRef-") or spdx.endswith("+")):
        return [{"expression": spdx}]
    return [{"license": {"id": spdx} if spdx else {"name": row["license"]}}] if row["license"] else []


def _metric(row: Row) -> Row:
    where = ", ".join(filter(None, (row["device"], row["runtime"], row["variant"])))
    value = f"{row['value']:.10g} {row['unit'] or ''}".strip()
    return {"type": row["metric"], "value": value, **({"slice": where} if where else {})}


def _property(name: str, value: object) -> Row:
    return {"name": f"zooaudit:{name}", "value": str(value).lower() if isinstance(value, bool) else str(value)}
