"""Takes a warehouse; gives the best record of each tuning task as the files of a log that TVM reads."""

import re
from typing import NamedTuple

from duckdb import DuckDBPyConnection

BEST = """
SELECT format, best_record, workload_record
FROM store.current_tasks
WHERE best_cost_s IS NOT NULL AND {chosen}
QUALIFY row_number() OVER (PARTITION BY format, task_id ORDER BY best_cost_s, source, path, best_line) = 1
ORDER BY source, path, best_line, task
"""


class Best(NamedTuple):
    format: str
    record: bytes
    workload: bytes | None


def best_records(con: DuckDBPyConnection, chosen: str, values: dict[str, object]) -> list[Best]:
    """`chosen` is a condition on `path`, `target` and `hardware`. A task whose trials all failed has no record."""
    return [Best(*row) for row in con.execute(BEST.format(chosen=chosen), values).fetchall()]


def as_log(best: list[Best]) -> bytes:
    return b"".join(each.record + b"\n" for each in best)


def as_database(best: list[Best]) -> dict[str, bytes]:
    """MetaSchedule's two files. A record starts with the line number of its workload, which alone is rewritten."""
    indexes: dict[bytes, int] = {}
    records = []
    for each in best:
        index = indexes.setdefault(each.workload or b"", len(indexes))
        records.append(each._replace(record=re.sub(rb"\d[^,\s]*", b"%d" % index, each.record, count=1)))
    return {
        "database_workload.json": b"".join(line + b"\n" for line in indexes),
        "database_tuning_record.json": as_log(records),
    }
