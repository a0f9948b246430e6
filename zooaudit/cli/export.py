"""`zooaudit export`."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say
from zooaudit.core.errors import UsageError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

TABLES = ("csv", "parquet")
LOGS = ("autotvm", "ansor", "meta-schedule")
CONDITIONS = {
    "path": "(path GLOB $path OR starts_with(path, rtrim($path, '/') || '/'))",
    "target": "(contains(target, $target) OR hardware = $target)",
}


@click.command("export", short_help="Write a view as CSV or Parquet, or the best tunings as a log for TVM.")
@click.argument("view")
@_options.warehouse
@click.option(
    "--format",
    "form",
    type=click.Choice(TABLES + LOGS),
    help="By default what --output's name says; else CSV, or for tunings the format of the logs.",
)
@click.option("--path", metavar="GLOB", help="Only from the files that match, or that are in this folder.")
@click.option("--target", metavar="TEXT", help="Only for the targets that contain this.")
@click.option("-o", "--output", type=click.Path(), metavar="FILE", help="Write to a file; for MetaSchedule, a folder.")
def command(
    view: str,
    config: str | None,
    warehouse: str | None,
    form: str | None,
    path: str | None,
    target: str | None,
    output: str | None,
) -> None:
    """Write VIEW to a file or to standard output. `tunings` gives the best record of each task, byte for byte as it
    was logged; with --format csv or parquet it is the view of all records.

    \b
    Examples:
      zooaudit export tunings --target skylake-avx512 -o best.log
      zooaudit export tunings --format meta-schedule -o database/
      zooaudit export models -o models.parquet
      zooaudit export history.ops --path "vision/*" > ops.csv
    """
    from zooaudit import api

    suffix = Path(output or "").suffix[1:].lower()
    form = form or (suffix if suffix in TABLES else None)
    values: dict[str, object] = {name: value for name, value in (("path", path), ("target", target)) if value}
    chosen = " AND ".join(CONDITIONS[name] for name in values) or "true"
    with api.connect(warehouse, config=config) as con:
        if view == "tunings" and form not in TABLES:
            _best(con, chosen, values, form, output)
        elif form in LOGS:
            raise UsageError(f"Only `tunings` can be written as {form}; use --format csv or parquet.")
        else:
            _view(con, view, chosen, values, form or "csv", output)


def _view(
    con: DuckDBPyConnection, view: str, chosen: str, values: dict[str, object], form: str, output: str | None
) -> None:
    from zooaudit.cli import _queries

    if not re.fullmatch(r"\w[\w.-]*", view):
        raise UsageError(f"`{view}` is not the name of a view; `zooaudit sql QUERY --output FILE` exports a query.")
    query, defaults = _queries.resolve(con, view, ())
    if values:
        if not query.startswith("FROM ") or values.keys() - {column[0] for column in _described(con, query)}:
            options = " and ".join(f"--{name}" for name in values)
            raise UsageError(f"`{view}` cannot be chosen from by {options}; use `zooaudit sql QUERY --output FILE`.")
        query = f"{query} WHERE {chosen}"
    _queries.deliver(con, query, {**defaults, **values}, form, output)


def _described(con: DuckDBPyConnection, query: str) -> list[tuple[str, ...]]:
    import duckdb

    try:
        return con.execute(f"DESCRIBE {query}").fetchall()
    except duckdb.CatalogException:
        return []


def _best(
    con: DuckDBPyConnection, chosen: str, values: dict[str, object], form: str | None, output: str | None
) -> None:
    from zooaudit.core.wording import counted
    from zooaudit.tuning.export import as_database, as_log, best_records

    best = [each for each in best_records(con, chosen, values) if form in (None, each.format)]
    formats = sorted({each.format for each in best})
    if not best:
        raise UsageError("No successful tuning record matches; `zooaudit sql tuning_tasks` lists paths and targets.")
    if len(formats) > 1:
        raise UsageError(f"These logs are {' and '.join(formats)}, which cannot share a file; choose with --format.")
    is_database = formats == ["meta-schedule"]
    if not output:
        if is_database:
            raise UsageError("A MetaSchedule database is two files; name a folder for them with --output.")
        sys.stdout.buffer.write(as_log(best))
        return
    try:
        if is_database:
            Path(output).mkdir(parents=True, exist_ok=True)
        for name, content in as_database(best).items() if is_database else [("", as_log(best))]:
            Path(output, name).write_bytes(content)
    except OSError as error:
        raise UsageError(f"Cannot write {output}: {error.strerror}.") from None
    say(f"Wrote the best records of {counted(len(best), 'task')} to {output}.", err=True)
