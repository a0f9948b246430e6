"""`zooaudit inspect FOLDER`: the models in a folder, as a run's inventory would have them."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from zooaudit import sql
from zooaudit.alerts import routing
from zooaudit.audit.scratch import Scratch
from zooaudit.config.settings import ArtifactConfig, SourceConfig
from zooaudit.core.errors import UsageError
from zooaudit.core.times import now
from zooaudit.ingest.crawl import crawl_entries
from zooaudit.ingest.land import land_plans
from zooaudit.ingest.plan import CurrentRun
from zooaudit.ingest.read import read_plans
from zooaudit.ingest.workers import Workers
from zooaudit.inventory import update as inventory
from zooaudit.packages.roles import role_of
from zooaudit.sources.base import Entry, SourceError
from zooaudit.sources.folder import Folder
from zooaudit.store.timeline import locate

CHECKS = ("file_damaged", "model_refused", "package_damaged", "package_contradicts", "license_refused", "over_budget")
VARIANTS = """SELECT model, path, precision, framework, status, bytes, parameters, macs, loads, sha256, license,
    license_id, license_origin, owners FROM inventory ORDER BY model, path"""
PACKAGE = "SELECT model, path, role, bytes, sha256, problem FROM package_files ORDER BY model, role, path"


def describe_models(scratch: Scratch, folder: Path) -> list[dict[str, Any]]:
    """Lands the folder. Paths are those of its source, or else start with its own name."""
    _land(scratch, Path(os.path.abspath(folder)))  # noqa: PTH100  # resolving a link would change the model's name
    variants, package = scratch.rows(VARIANTS), scratch.rows(PACKAGE)
    findings = _findings(scratch) if variants else []
    models = []
    for name in dict.fromkeys(row["model"] for row in variants):
        own_variants, own_package = ([row for row in rows if row["model"] == name] for rows in (variants, package))
        paths = {row["path"] for row in own_variants + own_package}
        found = [each for each in findings if each["path"] in paths]
        models.append({"model": name, "variants": own_variants, "package": own_package, "findings": found})
    return models


def _land(scratch: Scratch, folder: Path) -> None:
    own = next((each for each in scratch.config.sources if folder.is_relative_to(each.url)), None)
    settings = replace(own or SourceConfig(name="folder", url=str(folder.parent)), follow_links=True)
    shapes = {name: list(dims) for name, dims in scratch.input_shapes.items()}
    given = (ArtifactConfig(match=("**",), input_shapes=shapes),) if shapes else ()
    config = scratch.config = replace(scratch.config, sources=(settings,), artifacts=scratch.config.artifacts + given)
    source, con = Folder(settings), scratch.con
    entries = _entries(source, Path(settings.url), folder, with_folders_above=own is not None)
    plan = crawl_entries(con, config, settings, source, Workers(0), CurrentRun(1, now(), set()), entries)
    with tempfile.TemporaryDirectory() as spool:
        land_plans(con, [plan], read_plans([plan], config.limits, Workers(0), Path(spool)))
    state = {"any": "1", "rules": ""}
    locate(con, config, state)
    scratch.judge()
    scratch.need(*(sql.folder("derive")[name] for name in ("model_files", "model_versions")))
    inventory.update(con, config, state)
    routing.store_rules(con, config)


def _entries(source: Folder, root: Path, folder: Path, *, with_folders_above: bool) -> dict[str, Entry]:
    """In a source, a card or a LICENSE file further up may state the licence."""
    try:
        inside = Folder(SourceConfig(name="folder", url=str(folder), follow_links=True)).list()
        files = [folder / entry.path for entry in inside]
    except SourceError as error:
        raise UsageError(f"Cannot list {folder}: {error}") from None
    for above in (each for each in folder.parents if with_folders_above and each.is_relative_to(root)):
        files += (file for file in above.iterdir() if role_of(file.name) and file.is_file())
    return {entry.path: entry for file in files if (entry := source.entry(file.relative_to(root).as_posix()))}


def _findings(scratch: Scratch) -> list[dict[str, Any]]:
    paths = dict(scratch.con.execute("SELECT version_id, path FROM store.timeline").fetchall())
    return [
        {"check": name, "path": row.get("path") or paths[row["version_id"]], "message": row["message"]}
        for name in CHECKS
        for row in scratch.check(name)
        if row["failed"] and row.get("severity") != "note"
    ]
