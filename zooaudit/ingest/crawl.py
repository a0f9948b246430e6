"""Lists a source, looks at the files that changed, and plans what to read. It writes nothing."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict
from functools import cache, partial
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit.config.places import settings_for
from zooaudit.config.settings import Config, SourceConfig
from zooaudit.core.files import File
from zooaudit.core.ids import digest
from zooaudit.ingest.companions import CompanionGroups
from zooaudit.ingest.pairing import companion_paths, named_paths
from zooaudit.ingest.plan import CurrentRun, Plan, Planner, settled_marks
from zooaudit.ingest.probe import ARCHIVED, PASSING, WORKER_DIED, Probe, Request, probe_files
from zooaudit.ingest.workers import Died, Workers, batched
from zooaudit.reading.identify import Identity
from zooaudit.sources.base import Entry, Source, SourceError
from zooaudit.subjects import readers

OVER_LIMIT = """
SELECT path FROM store.files WHERE source = ? AND (sha256 IS NULL OR version_id IN (
    SELECT version_id FROM store.versions JOIN store.parts USING (content_id) JOIN store.problem_rows USING (part_id)
    WHERE code = 'over_limit'))
"""


def crawl_source(
    con: DuckDBPyConnection, config: Config, settings: SourceConfig, source: Source, workers: Workers, seen: CurrentRun
) -> Plan:
    """A source that cannot be listed, or is suddenly empty, gives a plan with `trouble` that changes nothing."""
    try:
        entries = {entry.path: entry for entry in source.list()}
        return crawl_entries(con, config, settings, source, workers, seen, entries)
    except SourceError as error:
        return Plan(settings, source, seen, config.limits, trouble=str(error))


def crawl_entries(
    con: DuckDBPyConnection,
    config: Config,
    settings: SourceConfig,
    source: Source,
    workers: Workers,
    seen: CurrentRun,
    entries: Mapping[str, Entry],
    slice_number: int = 0,
    find: Callable[[str], Entry | None] = lambda _: None,
) -> Plan:
    """With a `slice_number`, the entries are only some of the source's, so no file is taken for removed.

    `find` gives the entry of any other path, for the files that are tied to one of `entries`.
    """
    entries = dict(entries)
    plan = Plan(settings, source, seen, config.limits, recipes=recipes_of(config, settings), slice=slice_number)
    plan.files_seen = len(entries)
    stamps = dict(con.execute("SELECT path, stamp FROM store.files WHERE source = ?", [settings.name]).fetchall())
    if stamps and not entries:
        plan.trouble = f"it is empty, and had {len(stamps):,} files before"
        return plan
    changed = {path for path, entry in entries.items() if entry.stamp is None or stamps.get(path) != entry.stamp}
    recipes = con.execute("SELECT recipes FROM store.sources WHERE source = ?", [settings.name]).fetchone()
    if recipes != (plan.recipes,):
        known = con.execute("SELECT path, format, recipe FROM store.files WHERE source = ?", [settings.name]).fetchall()
        changed |= {
            path
            for path, format_id, recipe in known
            if path in entries and recipe != _recipe(format_id, settings_for(config, settings, path))
        }
        changed |= entries.keys() & {path for (path,) in con.execute(OVER_LIMIT, [settings.name]).fetchall()}
    if not slice_number:
        hidden = tuple(f"{path}/" for path, entry in entries.items() if _hides(entry))
        plan.removed = [path for path in stamps.keys() - entries.keys() if not path.startswith(hidden)]
    if changed or plan.removed:
        _plan(con, config, workers, plan, entries, changed, find)
    return plan


def _plan(
    con: DuckDBPyConnection,
    config: Config,
    workers: Workers,
    plan: Plan,
    entries: dict[str, Entry],
    changed: set[str],
    find: Callable[[str], Entry | None],
) -> None:
    """Pairs anew each folder in which anything changed, and each folder that a named file ties to one of those."""
    name, groups = plan.settings.name, CompanionGroups()
    naming = con.execute("SELECT path, named FROM store.files WHERE source = ? AND named IS NOT NULL", [name])
    for path, named in naming.fetchall():
        groups.add(path, named_paths(path, named).values())
    path_settings, marks = cache(partial(settings_for, config, plan.settings)), settled_marks(con, name)
    before: dict[str, File] = {}
    files: dict[str, File] = {}
    probes: dict[str, Probe] = {}
    waiting, done, folders = changed | set(plan.removed), set[str](), set[str]()
    while waiting:  # what a file names is only known once it has been looked at
        stored = _stored_files(con, name, {*map(_folder, waiting)} - folders)
        folders.update(map(_folder, waiting))
        before |= stored
        tied = {path: entry for path in waiting - entries.keys() if (entry := find(path))}
        entries |= tied
        fresh = {
            path for path, entry in tied.items() if path not in before or before[path].stamp != (entry.stamp or "")
        }
        requests = [Request(entries[path], path_settings(path), marks.get(path)) for path in waiting & changed | fresh]
        new_probes, probed = look_at(plan, workers, requests, entries)
        _keep_archived(before, new_probes, probed)
        probes |= new_probes
        found = {path: before[path] for path in (*stored, *tied) if path in entries and path in before} | probed
        for file in (*stored.values(), *probed.values()):
            groups.add(file.path, companion_paths(file.path, file.format, file.named))
        files |= found
        done |= waiting
        waiting = groups.around(found.keys() | waiting) - done

    planner = Planner(con, plan, entries, probes, before, path_settings)
    planner.add(dict(sorted(files.items())))
    planner.finish()


def _stored_files(con: DuckDBPyConnection, source: str, folders: Collection[str]) -> dict[str, File]:
    query = f"""SELECT {", ".join(File._fields)} FROM store.files
        WHERE source = ? AND regexp_replace(path, '[^/]*$', '') IN (SELECT unnest(?::VARCHAR[]))"""
    rows = con.execute(query, [source, sorted(folders)]).fetchall() if folders else []
    return {row[1]: File(*row) for row in rows}


def _keep_archived(before: Mapping[str, File], probes: dict[str, Probe], probed: dict[str, File]) -> None:
    """A known file that is now archived stays as it landed, with its lead file. With no stamp, each run tries again."""
    for path in [path for path, probe in probes.items() if probe.identity.problem == ARCHIVED]:
        if (old := before.get(path)) and old.sha256:
            del probes[path]
            probed[path] = old._replace(stamp=None, note=ARCHIVED.message)
            if old.lead_path in probes and probes[old.lead_path].identity.problem != ARCHIVED:
                del probes[old.lead_path]
                probed[old.lead_path] = before[old.lead_path]._replace(stamp=None)


def look_at(
    plan: Plan, workers: Workers, requests: list[Request], entries: dict[str, Entry]
) -> tuple[dict[str, Probe], dict[str, File]]:
    """By path: what probing found, and the file's row. `entries` is updated for files that have changed."""
    probes = {probe.entry.path: probe for probe in _probes(plan, workers, requests)}
    files = {}
    for entry, settings, _ in requests:
        probe = probes[entry.path]
        entries[entry.path] = probe.entry
        files[entry.path] = _file(plan.settings.name, probe, _recipe(probe.identity.format, settings))
    return probes, files


def _probes(plan: Plan, workers: Workers, requests: list[Request]) -> Iterable[Probe]:
    yield from (Probe(entry, None, Identity(problem=entry.problem)) for entry, _, _ in requests if entry.problem)
    batches = batched((request for request in requests if not request.entry.problem), lambda each: each.entry.size)
    for result in workers.map(partial(probe_files, plan.source, plan.limits), batches):
        if isinstance(result, Died):
            yield Probe(result.item.entry, None, Identity(problem=WORKER_DIED))
        else:
            yield from result


def _file(source: str, probe: Probe, recipe: str) -> File:
    entry, (format_id, top, plain, problem) = probe.entry, probe.identity
    stamp = None if problem and problem.code in PASSING else entry.stamp
    note = problem.message if problem and problem.severity == "note" else None
    file = File(source, entry.path, stamp, recipe, entry.size, probe.sha256, format_id, top, plain, note=note)
    return file._replace(named=probe.named, survey=probe.survey)


def _recipe(format_id: str | None, settings: Mapping[str, Any]) -> str:
    """Hash the reader versions and settings used for this file. A file with no format depends on every reader."""
    keys, base = _recipe_base(format_id)
    chosen = {key: settings[key] for key in keys if key in settings}
    return digest(base, chosen) if chosen else base


@cache
def _recipe_base(format_id: str | None) -> tuple[list[str], str]:
    concerned = [readers()[format_id]] if format_id in readers() else list(readers().values())
    keys = sorted({"encoding", *(key for reader in concerned for key in reader.settings)})
    return keys, digest([(reader.format, reader.version) for reader in concerned])


def recipes_of(config: Config, source: SourceConfig) -> str:
    """Changes when some unchanged file may have to be read again."""
    blocks = config.artifacts, config.results, config.metrics, config.units
    return digest(_recipe_base(None), asdict(config.limits), blocks, source.patterns, source.timezone)


def _hides(entry: Entry) -> bool:
    return entry.problem is not None and entry.problem.code == "unreadable_folder"


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]
