"""Finds the graphs that a change cannot affect. Reading them would be most of the gate's work in a large zoo.

That is safe only for a change of nothing but models. A new catalog, result or card can give a finding on any model.
"""

from collections.abc import Collection
from dataclasses import replace

from zooaudit.audit.gate import allowed
from zooaudit.audit.run import Run
from zooaudit.config import places
from zooaudit.core.files import File
from zooaudit.ingest.companions import CompanionGroups
from zooaudit.ingest.crawl import crawl_entries
from zooaudit.ingest.pairing import companion_paths
from zooaudit.ingest.plan import Plan
from zooaudit.inventory.layout import Placed, name_of, place
from zooaudit.packages.roles import role_of
from zooaudit.sources.change import Side
from zooaudit.subjects import readers

MODELS = ("graph", "checkpoint")


def out_of_reach(run: Run, base: Plan, new: Side, differing: Collection[str]) -> set[str]:
    """The paths of those graphs and their companions. Call it before the base has landed."""
    if not all(check.is_built_in for check in run.checks) or any(_kind(file) == "catalog" for file in base.files):
        return set()
    is_named = base.settings.patterns or any("model" in block for block in run.config.artifacts)
    if is_named and run.config.budgets:  # then paths alone do not tell which files are variants of one model
        return set()
    differing = set(differing) - {allowed.FILE}
    entries = {path: entry for path in differing if (entry := new.entry(path, is_link=(new.root / path).is_symlink()))}
    now = crawl_entries(
        run.con, run.config, base.settings, new, run.pools.readers, run.for_crawl(), entries, find=new.entry
    )
    touched = [file for file in (*base.files, *now.files) if file.path in differing]
    is_whole = {file.path for file in touched} == differing and not any(entry.problem for entry in entries.values())
    if not is_whole or any(_kind(file) not in (None, *MODELS) or _role(file) for file in touched):
        return set()

    groups = CompanionGroups()
    for file in (*base.files, *now.files):
        groups.add(file.path, companion_paths(file.path, file.format, file.named))
    # A model's name and package depend on the models beside it, and a budget holds its variants to each other.
    roles, root = {file.path: role for file in base.files if (role := _role(file))}, base.settings.name
    old_models = {file.path for file in base.files if _is_model(file)}
    new_models = old_models - differing | {file.path for file in now.files if _is_model(file)}
    stated = {path: places.place(run.config, base.settings, path).model for path in old_models | new_models}

    def placed(models: Collection[str]) -> dict[str, Placed]:
        return place({path: stated[path] for path in sorted(models)}, roles, root)

    sides = placed(old_models), placed(new_models)
    reached = groups.around(differing) | {path for path in sides[0] if sides[0][path] != sides[1].get(path)}
    names = {side[path].model for side in sides for path in reached & side.keys()}
    reached |= {path for side in sides for path in side if side[path].model in names}

    hashes = {file.sha256 for file in touched}  # a file that has a copy is only moved, not gone
    graphs = [file for file in base.files if _kind(file) == "graph" and file.version_id]
    # Two others always stay, since a side with no file is an error, and a folder with one model is a package.
    others = [file.path for file in graphs if file.path not in reached][:2]
    kept = groups.around([*reached, *others, *(file.path for file in graphs if file.sha256 in hashes)])
    leads = {file.path for file in graphs} - kept
    for side in sides:
        narrowed = placed(side.keys() - leads)
        if any(narrowed[path] != side[path] for path in reached & side.keys()):
            return set()
    return leads | {file.path for file in base.files if file.lead_path in leads}


def without(plan: Plan, paths: Collection[str]) -> Plan:
    if not paths:
        return plan
    versions = [version for version in plan.versions if version.path not in paths]
    used = {version.content_id for version in versions}
    return replace(
        plan,
        files=[file for file in plan.files if file.path not in paths],
        versions=versions,
        contents={content_id: content for content_id, content in plan.contents.items() if content_id in used},
        jobs=[job for job in plan.jobs if job.content_id in used],
    )


def _kind(file: File) -> str | None:
    reader = readers().get(file.format or "")
    return reader.kind if reader else None


def _is_model(file: File) -> bool:
    """A damaged file may have been a model."""
    return file.version_id is not None and _kind(file) in (None, *MODELS)


def _role(file: File) -> str | None:
    return role_of(name_of(file.path))
