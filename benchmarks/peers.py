"""What one would do instead of zooaudit: `peers.py NAME ZOO` loads the zoo's tuning logs, and validates nothing."""

import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

BY_DUCKDB = """
CREATE TABLE tunings AS
WITH records AS (
    SELECT filename, coalesce(input, i) AS task, coalesce(config, i[6]) AS config, coalesce(result, r) AS outcome
    FROM read_ndjson(?, filename = true,
                     columns = {input: 'JSON[]', i: 'JSON[]', config: 'JSON', result: 'JSON[]', r: 'JSON[]'})
)
SELECT filename, task[1] ->> '$' AS target, task[2] ->> '$' AS name, task[3] AS args, config,
       list_avg(outcome[1]::DOUBLE[]) AS cost_s, outcome[2]::INTEGER AS error_no, outcome[3]::DOUBLE AS trial_s,
       outcome[4]::DOUBLE AS measured_at
FROM records
"""


def floor(logs: list[Path], database: str) -> None:
    """The least that any loader must do: read, hash and parse."""
    import orjson

    for log in logs:
        state = hashlib.sha256()
        with log.open("rb") as lines:
            for line in lines:
                state.update(line)
                orjson.loads(line)


def duckdb_reader(logs: list[Path], database: str) -> None:
    import duckdb

    with duckdb.connect(database) as con:
        con.execute(BY_DUCKDB, [list(map(str, logs))])


def script(logs: list[Path], database: str) -> None:
    import duckdb
    import pyarrow as pa

    with duckdb.connect(database) as con:
        for number, page in enumerate(_pages(logs)):
            con.register("page", pa.Table.from_pylist(page))
            con.execute("INSERT INTO tunings FROM page" if number else "CREATE TABLE tunings AS FROM page")


def with_dlt(logs: list[Path], database: str) -> None:
    os.environ.update(RUNTIME__DLTHUB_TELEMETRY="false", DLT_DATA_DIR=f"{database}.state")
    import dlt

    pipeline = dlt.pipeline("peer", destination=dlt.destinations.duckdb(database), dataset_name="landed")
    pipeline.run(_pages(logs), table_name="tunings", loader_file_format="parquet")


def empty_flow(logs: list[Path], database: str) -> None:
    """What any Prefect flow costs, with telemetry off as in zooaudit."""
    os.environ.update(DO_NOT_TRACK="1", PREFECT_SERVER_ANALYTICS_ENABLED="false")
    from prefect import flow

    flow(lambda: None, name="empty")()


def _pages(logs: list[Path]) -> Iterator[list[dict[str, object]]]:
    page: list[dict[str, object]] = []
    for log in logs:
        with log.open() as lines:
            for record in map(json.loads, lines):
                task = record.get("input") or record["i"]
                costs, error_no, trial_s, measured_at = record.get("result") or record["r"]
                config = json.dumps(record.get("config") or task[5])
                row = {
                    "file": str(log),
                    "target": task[0],
                    "name": task[1],
                    "args": json.dumps(task[2]),
                    "config": config,
                }
                page.append(
                    row
                    | {"cost_s": sum(costs) / len(costs), "error_no": error_no, "trial_s": trial_s, "at": measured_at}
                )
                if len(page) == 50_000:
                    yield page
                    page = []
    if page:
        yield page


PEERS = {"floor": floor, "duckdb": duckdb_reader, "script": script, "dlt": with_dlt, "empty-flow": empty_flow}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        PEERS[sys.argv[1]](sorted(Path(sys.argv[2]).rglob("*.log")), f"{scratch}/peer.duckdb")
