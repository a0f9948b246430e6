"""The public Python functions, which `zooaudit` exports. Each imports what it needs, so commands start fast."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zooaudit.config.loading import PathLike, load
from zooaudit.records.errors import UsageError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from zooaudit.records.summary import Summary

Shapes = Mapping[str, Sequence[int]]


def run(
    *zoos: PathLike,
    config: PathLike | None = None,
    warehouse: PathLike | None = None,
    as_of: datetime | None = None,
    mail: bool = True,
    progress: Callable[[str], None] | None = None,
) -> Summary:
    """Audits the zoos, or the config's sources, as a Prefect flow; inside another flow it is a subflow."""
    from zooaudit.checks.definitions import all_checks
    from zooaudit.stages.crew import hired

    settings = load(config, zoos, warehouse)
    is_first = not (settings.warehouse / "state").exists()
    settings.require_sources()
    for zoo, source in zip(zoos, settings.sources, strict=False):
        if Path(source.url).is_file():
            raise UsageError(f"{zoo} is a file; give its folder, or use `zooaudit inspect`.")
        if is_first and "://" not in source.url and not Path(source.url).exists():
            raise UsageError(f"There is no folder {zoo}.")
    all_checks(settings)  # a wrong setting is refused before Prefect takes its seconds to start
    with hired(settings, progress or (lambda _: None)) as crew:
        crew.tell("Starting Prefect")
        if is_first:
            crew.warm_up()
        from zooaudit.flows.nightly import nightly

        file = str(settings.file) if settings.file else None
        return nightly(file, [os.fspath(zoo) for zoo in zoos], str(settings.warehouse), as_of, mail)


def connect(
    warehouse: PathLike | None = None, *, config: PathLike | None = None
) -> AbstractContextManager[DuckDBPyConnection]:
    """For a `with` block: a read-only connection to the published warehouse, which never stands in a run's way."""
    from zooaudit.store.warehouse import reading

    return reading(load(config, (), warehouse).warehouse)


def inspect(path: PathLike, *, input_shapes: Shapes | None = None, config: PathLike | None = None) -> dict[str, Any]:
    """Reads one artifact and describes it, as `zooaudit inspect --json` does."""
    from zooaudit.stages.inspect import inspect as describe

    return describe(Path(path), load(config), input_shapes or {})


def diff(
    old: PathLike, new: PathLike, *, input_shapes: Shapes | None = None, config: PathLike | None = None
) -> dict[str, Any]:
    """Compares two graphs, catalogs, tuning logs or profiles, as `zooaudit diff --json` does."""
    from zooaudit.stages.diffs import diff as compare

    return compare(os.fspath(old), os.fspath(new), load(config), input_shapes or {})
