"""The public Python functions, which `zooaudit` exports. Each imports what it needs, so commands start fast."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zooaudit.config.cron import NIGHTLY, next_due, require_schedule
from zooaudit.config.loading import PathLike, load
from zooaudit.config.settings import Config, Schedule
from zooaudit.core.errors import UsageError
from zooaudit.core.progress import silent
from zooaudit.core.summary import Backfilled, Summary
from zooaudit.core.times import now

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from zooaudit.flows.server import Server

Shapes = Mapping[str, Sequence[int]]


def run(
    *zoos: PathLike,
    config: PathLike | None = None,
    warehouse: PathLike | None = None,
    as_of: datetime | None = None,
    mail: bool = True,
    dask: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Summary:
    """Audits the zoos, or the config's sources, as a Prefect flow; inside another flow it is a subflow."""
    from zooaudit.flows.logins import hide_login
    from zooaudit.ingest.pools import worker_pools

    settings, parameters = _prepared(zoos, config, warehouse)
    with worker_pools(settings, progress or silent) as pools:
        pools.progress("Starting Prefect")
        if _is_first(settings):
            from zooaudit.checks import suites

            pools.warm_up(suites.warm_up)
        server = _start_prefect(settings)
        from zooaudit.flows.calling import call
        from zooaudit.flows.nightly import nightly

        return call(
            nightly,
            Summary,
            settings,
            {**parameters, "as_of": as_of, "mail": mail, "dask": dask and hide_login(dask)},
            server,
        )


def backfill(
    *zoos: PathLike,
    config: PathLike | None = None,
    warehouse: PathLike | None = None,
    dask: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Backfilled:
    """Loads the history that the zoos, or the config's sources, already hold, and mails nothing."""
    from zooaudit.flows.logins import hide_login
    from zooaudit.ingest.pools import worker_pools

    settings, parameters = _prepared(zoos, config, warehouse)
    with worker_pools(settings, progress or silent) as pools:
        pools.progress("Starting Prefect")
        server = _start_prefect(settings)
        from zooaudit.flows.backfill import backfill as flow
        from zooaudit.flows.calling import call

        return call(flow, Backfilled, settings, {**parameters, "dask": dask and hide_login(dask)}, server)


def schedule(
    *zoos: PathLike,
    config: PathLike | None = None,
    warehouse: PathLike | None = None,
    cron: str | None = None,
    timezone: str | None = None,
    name: str = "nightly",
    port: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> None:
    """Serves the nightly deployment until SIGTERM or Ctrl-C, as `zooaudit schedule` does."""
    settings, parameters = _prepared(zoos, config, warehouse)
    when: Schedule = {
        "cron": settings.schedule.get("cron", NIGHTLY) if cron is None else cron,
        "timezone": timezone or settings.schedule.get("timezone", "UTC"),
    }
    next_due(when, now())
    from zooaudit.flows.serving import serve

    serve(replace(settings, schedule=when), {**parameters, "schedule": when}, name, port, progress or silent)


def _prepared(
    zoos: Sequence[PathLike], config: PathLike | None, warehouse: PathLike | None
) -> tuple[Config, dict[str, Any]]:
    """The settings, and the flow's parameters. What is wrong is refused before Prefect takes its seconds to start."""
    from zooaudit.checks.definitions import all_checks
    from zooaudit.flows import settle_home
    from zooaudit.flows.logins import hide_login
    from zooaudit.operators.landing import require_runtimes

    settings = load(config, zoos, warehouse)
    settings.require_sources()
    for zoo, source in zip(zoos, settings.sources, strict=False):
        if Path(source.url).is_file():
            raise UsageError(f"{zoo} is a file; give its folder, or use `zooaudit inspect`.")
        if _is_first(settings) and "://" not in source.url and not Path(source.url).exists():
            raise UsageError(f"There is no folder {zoo}.")
    all_checks(settings)
    require_runtimes(settings)
    settle_home(settings.warehouse)
    file = str(settings.file) if settings.file else None
    public = [hide_login(os.fspath(zoo)) for zoo in zoos]
    return settings, {"config": file, "zoos": public, "warehouse": str(settings.warehouse)}


def _start_prefect(settings: Config) -> Server | None:
    """The server is started first, so that it gets ready while this process imports Prefect."""
    from zooaudit.flows.server import start_embedded

    server = start_embedded()
    require_schedule(settings)
    return server


def _is_first(settings: Config) -> bool:
    return not os.access(settings.warehouse / "state", os.F_OK)


def connect(
    warehouse: PathLike | None = None, *, config: PathLike | None = None
) -> AbstractContextManager[DuckDBPyConnection]:
    """For a `with` block: a read-only connection to the published warehouse, which never stands in a run's way."""
    from zooaudit.store.warehouse import reading

    return reading(load(config, (), warehouse).warehouse)


def query(
    sql: str, /, *, warehouse: PathLike | None = None, config: PathLike | None = None, **parameters: Any
) -> list[dict[str, Any]]:
    """The rows of a cookbook query or a view, by its name, or of SQL, as `zooaudit sql` gives them."""
    from zooaudit.audit.queries import answer

    with connect(warehouse, config=config) as con:
        return answer(con, sql, parameters)


def cookbook() -> dict[str, str]:
    """The names that `query` takes, each with the question that it answers."""
    from zooaudit.audit import queries

    return queries.cookbook()


def inspect(path: PathLike, *, input_shapes: Shapes | None = None, config: PathLike | None = None) -> dict[str, Any]:
    """Describes one artifact, or the models in a folder, as `zooaudit inspect --json` does."""
    from zooaudit.audit.inspect import inspect as describe

    return describe(Path(path), load(config), input_shapes or {})


def diff(
    old: PathLike, new: PathLike, *, input_shapes: Shapes | None = None, config: PathLike | None = None
) -> dict[str, Any]:
    """Compares two graphs, catalogs, tuning logs or profiles, as `zooaudit diff --json` does."""
    from zooaudit.audit.diffs import diff as compare

    return compare(os.fspath(old), os.fspath(new), load(config), input_shapes or {})


def gate(
    new: PathLike,
    *,
    base: PathLike | None = None,
    source: str | None = None,
    fail_on: str = "warning",
    config: PathLike | None = None,
    warehouse: PathLike | None = None,
    progress: Callable[[str], None] | None = None,
) -> dict[str, Any]:
    """What the folder makes worse than its base, as `zooaudit gate --format json` gives it. See its `status`."""
    from zooaudit.audit.gate import compare, render

    old = None if base is None else os.fspath(base)
    return render.data(
        compare.gate(compare.configured(config, warehouse), Path(new), old, source, fail_on, progress or silent)
    )


def release(
    name: str,
    *,
    force: bool = False,
    config: PathLike | None = None,
    warehouse: PathLike | None = None,
    progress: Callable[[str], None] | None = None,
) -> dict[str, Any]:
    """Names the last run, and returns its row of `releases`. A refusal is a `ZooauditError` with the list `stood`."""
    from zooaudit.audit.releases import naming

    return naming.release(load(config, (), warehouse), name, progress or silent, force=force)


def changes(
    since: str | date,
    until: str | date | None = None,
    *,
    config: PathLike | None = None,
    warehouse: PathLike | None = None,
) -> dict[str, Any]:
    """All that differs between two releases or dates, as `zooaudit changes --format json` gives it."""
    from zooaudit.audit.releases.changes import changes as compare
    from zooaudit.store.warehouse import reading

    settings = load(config, (), warehouse)
    with reading(settings.warehouse) as con:
        return compare(con, settings, since, until)


def bom(
    release: str | None = None, *, config: PathLike | None = None, warehouse: PathLike | None = None
) -> dict[str, Any]:
    """The models of a release, or else of the last run, as a CycloneDX bill of materials."""
    from zooaudit.audit.releases.bom import bom as write
    from zooaudit.store.warehouse import reading

    settings = load(config, (), warehouse)
    with reading(settings.warehouse) as con:
        return write(con, settings, release)
