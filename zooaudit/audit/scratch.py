"""A warehouse in memory for `inspect` and `diff`. Files go through the nightly's own stages, so the two agree."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.config.places import settings_for
from zooaudit.config.settings import ArtifactConfig, Config, SourceConfig
from zooaudit.core.errors import UsageError
from zooaudit.core.ids import number
from zooaudit.core.times import now
from zooaudit.graphs import conformance
from zooaudit.ingest.crawl import crawl_entries
from zooaudit.ingest.land import land_plans
from zooaudit.ingest.plan import CurrentRun
from zooaudit.ingest.read import read_plans
from zooaudit.ingest.workers import Workers
from zooaudit.operators.landing import land_runtimes, require_runtimes
from zooaudit.sources.base import Entry
from zooaudit.sources.folder import Folder
from zooaudit.store import schema
from zooaudit.store.database import as_dicts, connect
from zooaudit.store.timeline import locate

SOURCE, PATH = "scratch", "artifact"


class Side(NamedTuple):
    """One of the files that are compared. `version_id` is None if it is not an artifact."""

    path: str
    version_id: int | None
    kind: str | None
    format: str | None
    status: str
    companions: list[str]


class Scratch:
    """The files that are added become, in that order, the versions of one lineage."""

    def __init__(self, config: Config, input_shapes: Mapping[str, Sequence[int]]) -> None:
        require_runtimes(config)
        self.config, self.input_shapes = config, input_shapes
        self.con: DuckDBPyConnection = connect()
        self._given = (
            {"input_shapes": {name: list(dims) for name, dims in input_shapes.items()}} if input_shapes else {}
        )
        self._settings: dict[str, Any] = {}
        self._checks: dict[str, Any] = {}
        self._added = 0
        schema.create(self.con, only_for=[f"FROM {name}" for name in schema.definitions() if _is_table(name)])

    def add(self, path: Path) -> Side:
        """A folder stands for the one artifact in it, and a shard for its model."""
        if not path.exists():
            raise UsageError(f"There is no file {path}.")
        self._added += 1
        folder = path if path.is_dir() else path.parent
        settings = SourceConfig(name=f"side {self._added}", url=str(folder.absolute()), follow_links=True)
        source = Folder(settings)
        configured = self._configured(path)
        if configured is not None:  # a candidate from outside the zoo is judged as the file that it would replace
            self._checks = configured.get("checks", {})
        self._settings = {**(configured or {}), **self._given, "match": ("**",), "source": settings.name}
        config = replace(self.config, artifacts=(cast(ArtifactConfig, self._settings),))
        entries = {entry.path: entry for entry in _entries(source, path)}
        run = CurrentRun(self._added, now(), set())
        plan = crawl_entries(self.con, config, settings, source, Workers(0), run, entries, find=source.entry)
        with tempfile.TemporaryDirectory() as spool:
            land_plans(self.con, [plan], read_plans([plan], config.limits, Workers(0), Path(spool)))
        wanted = {file.lead_path or file.path for file in plan.files if path.is_dir() or file.path == path.name}
        leads = [version for version in plan.versions if version.path in wanted]
        if path.is_dir() and len(leads) != 1:
            raise UsageError(f"{path} holds {len(leads)} artifacts; name one file, or audit it with `zooaudit run`.")
        if not leads:
            return Side(str(path), None, None, None, "skipped", [])
        lead = leads[0]
        self.con.execute(
            "UPDATE store.versions SET source = ?, path = ? WHERE version_id = ?", [SOURCE, PATH, lead.version_id]
        )
        self.con.execute("DELETE FROM store.files WHERE version_id IS DISTINCT FROM ?", [lead.version_id])
        self.con.execute("UPDATE store.files SET source = ?, path = ?", [SOURCE, PATH])
        query = "SELECT kind, format, status FROM store.contents WHERE content_id = ?"
        kind, format_id, status = self.con.execute(query, [lead.content_id]).fetchall()[0]
        companions = [file.path for file in plan.files if file.lead_path == lead.path]
        return Side(str(folder / lead.path), lead.version_id, kind, format_id, status, companions)

    def add_runtime(self, name: str) -> Side:
        """A built-in runtime, as if it were a catalog in a file."""
        self._added += 1
        self._settings = {"match": ("**",)}
        land_runtimes(self.con, [name])
        self.con.execute("DELETE FROM store.files")  # a file that still stood there would count as the newest version
        side = Side(name, number(name, self._added), "catalog", "built-in", "ok", [])
        values = {"id": side.version_id, "source": SOURCE, "path": PATH, "now": now(), "order": self._added}
        sql.run(self.con, sql.folder("derive")["runtime_as_catalog"], values)
        return side

    def settle(self) -> None:
        """Orders the versions, with the settings of the last file. Call it after the last `add`."""
        sources = (SourceConfig(name=SOURCE, url=""),)
        self.config = replace(
            self.config, sources=sources, artifacts=(cast(ArtifactConfig, {**self._settings, "source": SOURCE}),)
        )
        locate(self.con, self.config, {"any": str(self._added), "rules": ""})

    def judge(self) -> None:
        """Checks the graphs against the runtimes of their framework. Call it after `settle`."""
        land_runtimes(self.con, conformance.runtimes_for(self.con))
        self.need(sql.folder("derive")["conformance"])
        conformance.judge(self.con)

    def need(self, *queries: str) -> None:
        """Creates the views that these use; making all of them would take longer than the rest."""
        schema.create(self.con, only_for=queries)

    def rows(self, query: str, values: Any = None) -> list[dict[str, Any]]:
        self.need(query)
        return as_dicts(self.con.execute(query, values))

    def check(self, name: str) -> list[dict[str, Any]]:
        """The rows of a built-in check, under the config's parameters."""
        from zooaudit.checks.running import bound

        query = sql.folder("checks")[name]
        return self.rows(query, bound(query, {**self.params(name), "run_id": 0, "as_of": now()}))

    def params(self, name: str) -> dict[str, Any]:
        """The parameters of a built-in check, as the config sets them for the files that were added."""
        from zooaudit.checks.definitions import built_in

        return {**built_in(name).params, **self.config.checks.get(name, {}), **self._checks.get(name, {})}

    def _configured(self, path: Path) -> dict[str, Any] | None:
        """The settings of a path in one of the sources, also if it is reached through `..` or a link."""
        for spell in (os.path.abspath, os.path.realpath):
            for source in self.config.sources:
                file, folder = Path(spell(path)), spell(source.url)
                if file.is_relative_to(folder):
                    return settings_for(self.config, source, file.relative_to(folder).as_posix())
        return None


def _is_table(name: str) -> bool:
    return schema.definitions()[name].kind == "TABLE"


def _entries(source: Folder, path: Path) -> list[Entry]:
    """The files that the lead file needs are found once it has been looked at."""
    names = {child.name for child in path.iterdir() if child.is_file()} if path.is_dir() else {path.name}
    return [entry for name in names if (entry := source.entry(name))]
