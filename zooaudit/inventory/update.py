"""Keeps the inventory's tables up to date. A row that no longer holds is closed, so every run's state can be told."""

from collections.abc import Sequence
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.config.settings import Config
from zooaudit.inventory import joining, variants
from zooaudit.inventory.budgets import budgets
from zooaudit.inventory.rows import PackageVersion, SeriesFile, Variant
from zooaudit.store.database import insert
from zooaudit.store.subject import State
from zooaudit.store.timeline import changed

VERSION = 1
"""Raise it when the same files would give other rows."""
TABLES: dict[Any, str] = {Variant: "variants", PackageVersion: "package_versions", SeriesFile: "series_files"}


def package_fingerprint(con: DuckDBPyConnection) -> str | None:
    """None in a zoo that never had a package file, where their checks need not run."""
    [(found,)] = con.execute(f"SELECT bit_xor(hash(source, path, sha256))::VARCHAR {variants.PACKAGE_FILES}").fetchall()
    return str(found) if found or con.execute("FROM store.package_versions LIMIT 1").fetchall() else None


def update(con: DuckDBPyConnection, config: Config, state: State) -> None:
    """Call it after the subjects have derived their tables, in the same transaction."""
    if changed(con, "budgets", config.budgets):
        con.execute("DELETE FROM store.budgets")
        insert(con, "store.budgets", budgets(config))
    models = [state.get(kind) for kind in ("graph", "checkpoint", "rejected", "package", "rules")]
    has_new_models = changed(con, "inventory", VERSION, models)
    if not changed(con, "series_files", VERSION, models, state.get("benchmark"), state.get("profile")):
        return
    pasts = variants.histories(con)
    if has_new_models:
        files, packages = variants.gather(con, config, pasts) if pasts else ([], [])
        _replace(con, Variant, files)
        _replace(con, PackageVersion, packages)
    else:
        query = f"SELECT {', '.join(Variant._fields)} FROM store.variants WHERE until_run IS NULL ORDER BY source, path"
        files = [Variant(*row) for row in con.execute(query).fetchall()]
    if state.keys() & {"benchmark", "profile"}:
        results = [joining.Result(*row) for row in con.execute(sql.folder("derive")["newest_results"]).fetchall()]
        _replace(con, SeriesFile, list(joining.join(results, files, pasts)))


def _replace(con: DuckDBPyConnection, row_type: Any, rows: Sequence[tuple[Any, ...]]) -> None:
    table, fields = f"store.{TABLES[row_type]}", ", ".join(row_type._fields)
    standing = f"SELECT {fields} FROM {table} WHERE until_run IS NULL"
    this_run = "(SELECT coalesce(max(run_id), 0) FROM store.runs)"
    if not rows:
        con.execute(f"UPDATE {table} SET until_run = {this_run} WHERE until_run IS NULL")
        return
    con.execute(f"CREATE OR REPLACE TEMP TABLE found AS {standing} LIMIT 0")
    insert(con, "found", rows)
    is_same = " AND ".join(f"found.{name} IS NOT DISTINCT FROM old.{name}" for name in row_type._fields)
    con.execute(
        f"""UPDATE {table} old SET until_run = {this_run}
        WHERE until_run IS NULL AND NOT EXISTS (FROM found WHERE {is_same});
        INSERT INTO {table} BY NAME SELECT *, {this_run} AS from_run FROM (FROM found EXCEPT {standing});
        DROP TABLE found"""
    )
