"""Checks the `runtime` settings, and copies the tables of the built-in runtimes into the warehouse."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit.config.settings import Config
from zooaudit.core.errors import UsageError
from zooaudit.core.ids import digest
from zooaudit.core.wording import nearest
from zooaudit.operators import runtimes
from zooaudit.operators.rows import CatalogAttr, CatalogOp
from zooaudit.store.database import insert, insert_arrow

_TVM = re.compile(r"tvm v?\d+\.\d+\S*", re.I)


def require_runtimes(config: Config) -> None:
    """Refuses a `runtime` setting that names neither a built-in runtime nor, for tuning logs, a TVM release."""
    for name in (block["runtime"] for block in config.artifacts if "runtime" in block):
        if name not in runtimes.names() and not _TVM.fullmatch(name):
            is_tvm = name.lower().startswith("tvm")
            hint = "; give its release, as in `tvm 0.12`." if is_tvm else near_runtime(name)
            raise UsageError(f"{config.file}: `runtime` is `{name}`, which is no built-in runtime{hint}")


def near_runtime(name: str) -> str:
    """The end of a sentence about an unknown runtime. Dates are all much alike, so a common start counts first."""
    return nearest(name, [each for each in runtimes.names() if each.startswith(name.lower())] or runtimes.names())


@cache
def tables_digest() -> str:
    """Changes with what `land_runtimes` would land, and costs no import of onnx."""
    return digest(runtimes.fingerprint(), runtimes.VERSION, runtimes.describe(runtimes.ONNX))


def land_runtimes(con: DuckDBPyConnection, names: Iterable[str] | None = None) -> None:
    """Replaces the runtimes in the warehouse with these, by default all.

    Unless one is named alone, it leaves out the operators of ONNX Runtime's many releases, which no verdict needs.
    `land_operators` adds them.
    """
    con.execute("DELETE FROM store.runtimes; DELETE FROM store.runtime_op_rows; DELETE FROM store.runtime_attr_rows")
    chosen = tuple(runtimes.names() if names is None else names)
    insert(con, "store.runtimes", [runtimes.describe(name) for name in chosen])
    left_out = runtimes.releases(runtimes.ONNX) if len(chosen) > 1 else ()
    land_operators(con, [name for name in chosen if name not in left_out])


def land_operators(con: DuckDBPyConnection, names: Iterable[str]) -> None:
    """Adds the operators and attributes of those runtimes that have none in the warehouse yet."""
    landed = {name for (name,) in con.execute("SELECT DISTINCT runtime FROM store.runtime_op_rows").fetchall()}
    if missing := tuple(name for name in names if name not in landed):
        for table, batches in zip(("runtime_op_rows", "runtime_attr_rows"), _tables(missing), strict=True):
            insert_arrow(con, f"store.{table}", batches)


@cache
def _tables(names: tuple[str, ...]) -> tuple[Any, ...]:
    import pyarrow as pa

    from zooaudit.core.arrow import to_batch

    def table(row_type: type, which: int) -> Any:
        batches = {name: to_batch(row_type, runtimes.rows(name)[which]) for name in names}
        return pa.Table.from_batches(
            batch.append_column("runtime", pa.repeat(name, batch.num_rows)) for name, batch in batches.items()
        )

    return table(CatalogOp, 0), table(CatalogAttr, 1)
