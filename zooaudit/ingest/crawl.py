"""Lists a source, looks at the files that changed, and plans what to read. It writes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cache, partial
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit.config.places import settings_for
from zooaudit.config.settings import Config, SourceConfig
from zooaudit.core.files import File
from zooaudit.core.ids import digest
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
) -> Plan:
    """With a `slice_number`, the entries are only some of the source's, so no file is taken for removed."""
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
        _plan(con, config, workers, plan, entries, changed)
    return plan


def _plan(
    con: DuckDBPyConnection,
    config: Config,
    workers: Workers,
    plan: Plan,
    entries: dict[str, Entry],
    changed: set[str],
) -> None:
    """Companions lie beside their lead file, so each folder in which anything changed is paired anew."""
    folders = sorted({*map(_folder, changed), *map(_folder, plan.removed)})
    rows = con.execute(
        f"""SELECT {", ".join(File._fields)} FROM store.files
        WHERE source = ? AND regexp_replace(path, '[^/]*$', '') IN (SELECT unnest(?::VARCHAR[]))""",
        [plan.settings.name, folders],
    )
    before = {row[1]: File(*row) for row in rows.fetchall()}
    path_settings = cache(partial(settings_for, config, plan.settings))
    marks = settled_marks(con, plan.settings.name)
    requests = [Request(entries[path], path_settings(path), marks.get(path)) for path in changed]
    probes, probed = look_at(plan, workers, requests, entries)
    _keep_archived(before, probes, probed)

    by_folder: dict[str, dict[str, File]] = defaultdict(dict)
    for path in sorted(changed | (before.keys() & entries.keys())):
        by_folder[_folder(path)][path] = probed.get(path) or before[path]

    planner = Planner(con, plan, entries, probes, before, path_settings)
    for files in by_folder.values():
        planner.add_folder(files)
    planner.finish()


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
    return File(source, entry.path, stamp, recipe, entry.size, probe.sha256, format_id, top, plain, note=note)


def _recipe(format_id: str | None, settings: Mapping[str, Any]) -> str:
    """Hash the reader versions and settings used for this file. A file with no format depends on every reader."""
    keys, base = _recipe_base(format_id)
    chosen = {key: settings[key] for key in keys if key in settings}
    return digest(base, chosen) if chosen else base


@cache
def _recipe_base(format_id: str | None) -> tuple[list[str], str]:
    concerned = [readers()[format_id]] if format_id in readers() else list(readers().values())
    keys = sorted({key for reader in concerned for key in reader.settings})
    return keys, digest([(reader.format, reader.version) for reader in concerned])


def recipes_of(config: Config, source: SourceConfig) -> str:
    """Changes when some unchanged file may have to be read again."""
    return digest(_recipe_base(None), asdict(config.limits), config.artifacts, source.patterns, source.timezone)


def _hides(entry: Entry) -> bool:
    return entry.problem is not None and entry.problem.code == "unreadable_folder"


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]
