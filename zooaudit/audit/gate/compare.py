"""Lands the base as one run and the change as the next, in a throw-away warehouse, through the nightly's stages."""

import hashlib
import shutil
import tempfile
from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from attrs import evolve
from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.audit import pipeline
from zooaudit.audit.gate import allowed
from zooaudit.audit.gate.reach import out_of_reach, without
from zooaudit.audit.gate.throwaway import Throwaway
from zooaudit.audit.gate.verdict import Verdict, verdict_of
from zooaudit.audit.run import Run
from zooaudit.checks.definitions import Check, all_checks
from zooaudit.config.loading import PathLike, load, source_at
from zooaudit.config.settings import Config, SourceConfig
from zooaudit.core.errors import UsageError, ZooauditError
from zooaudit.core.limits import MIB
from zooaudit.core.progress import Progress
from zooaudit.core.rows import SEVERITIES
from zooaudit.core.times import now
from zooaudit.core.wording import counted, nearest
from zooaudit.ingest.crawl import crawl_entries
from zooaudit.ingest.plan import Plan
from zooaudit.ingest.pools import Pools
from zooaudit.ingest.workers import Workers
from zooaudit.operators.landing import require_runtimes
from zooaudit.results import detection
from zooaudit.sources.base import Source, SourceError
from zooaudit.sources.change import Revision, Side
from zooaudit.store import runs
from zooaudit.store.database import insert_arrow
from zooaudit.store.warehouse import NAME, missing, reading

LEFT_OUT = ("run_missed", "series_overdue", "source_removed", "series_jump", "series_faster", "series_changed")
"""The first three are about time that passes, not about a change. The gate's table of results replaces the others."""
WORTH_WORKERS_BYTES = 64 * MIB
MOMENT = timedelta(minutes=1)


def configured(config: PathLike | None, warehouse: PathLike | None) -> Config:
    """The config's warehouse need not exist where the gate runs, but one that is asked for must."""
    loaded = load(config, (), warehouse)
    if warehouse and not (loaded.warehouse / NAME).exists():
        raise missing(loaded.warehouse)
    return loaded


def gate(config: Config, new: Path, base: str | None, source: str | None, fail_on: str, progress: Progress) -> Verdict:
    if fail_on not in SEVERITIES:
        raise UsageError(f"There is no severity `{fail_on}`{nearest(fail_on, SEVERITIES)}")
    if not new.is_dir():
        raise UsageError(f"There is no folder {new}.")
    has_history = (config.warehouse / NAME).exists()
    if base is None and not has_history:
        raise UsageError(f"There is no warehouse in {config.warehouse} to compare with; pass --base or --warehouse.")
    require_runtimes(config)
    checks = all_checks(config)
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Throwaway(Path(scratch), config.memory_mb)) as writer,
        closing(Pools(config, progress)) as pools,
    ):
        writer.spool.mkdir(parents=True)
        if base is None:
            with reading(config.warehouse):  # refuses a damaged one, and keeps a run from deleting this copy
                shutil.copyfile(config.warehouse / NAME, writer.file)
        else:
            writer.start_empty()
        con = writer.con
        known = dict(con.execute("SELECT source, url FROM store.sources").fetchall())
        settings = _settings(config, new, source, known)
        folder = Side(settings, config.warehouse)
        folder.mark = "" if known.get(settings.name) == settings.url else "new "
        old = None if base is None else _base(base, folder, config, writer.folder)
        allows = _allows(con, folder, old)

        others = [each for each in config.sources if each.name != settings.name and each.name in known]
        own = replace(config, warehouse=writer.folder, sources=(settings, *others), has_all_sources=False)
        nightly = [check for check in checks if not check.suite and check.name not in LEFT_OUT]
        run = Run(own, writer, pools, 0, now() - MOMENT, progress, nightly, "run", mail=False, writes_report=False)
        try:
            reasons, unread = _audit_base(run, old, folder, may_narrow=fail_on != "note")
            _remember_base(con, config, with_noise=has_history and old is not None)
            label = _label(con, base, old)
            as_of = max(now(), runs.clock(con))
            run = evolve(run, run_id=runs.begin(con, "run", as_of), as_of=as_of, checks=[*map(_at_once, nightly)])
            reasons += _audit(run, _crawl(run, folder, unread))
        except SourceError as error:
            raise ZooauditError(f"Nothing was compared: {error}.") from None

        unchecked = ["The expectation suites run only in the nightly audit."]
        if unread:
            unchecked.append(f"Not read, since this change cannot affect them: {counted(len(unread), 'file')}.")
        if isinstance(old, Revision) and old.ignored:
            unchecked.append(f"Not in git, and taken as unchanged: {counted(len(old.ignored), 'file')}.")
        return verdict_of(con, run.run_id, label, fail_on, allows, list(dict.fromkeys(reasons)), unchecked)


def _settings(config: Config, new: Path, name: str | None, known: dict[str, str]) -> SourceConfig:
    """Those of the source that the folder is a new state of. `known` has the URL of each source in the warehouse."""
    bare = source_at(str(new))
    sources = {each: SourceConfig(name=each, url=url) for each, url in known.items()}
    sources |= {each.name: each for each in config.sources if not known or each.name in known}
    if name is not None and name not in sources:
        raise UsageError(f"There is no source `{name}`{nearest(name, sources) if sources else '.'}")
    fitting = [each.name for each in sources.values() if each.url == bare.url] or [*sources.keys() & {bare.name}]
    names = [name] if name else fitting or [*sources]
    if len(names) > 1:
        raise UsageError(f"{new} can stand for {' or '.join(sorted(names))}; say which with --source.")
    return replace(sources[names[0]], url=bare.url, branch=None) if names else bare


def _base(base: str, folder: Side, config: Config, scratch: Path) -> Side | Revision:
    if not base:
        raise UsageError("--base is empty; give a folder or a git revision.")
    if not Path(base).is_dir():
        return Revision(folder, base, scratch)
    old = Side(replace(folder.config, url=str(Path(base).absolute())), config.warehouse)
    old.mark = folder.mark if old.root == folder.root else "base "
    return old


def _allows(con: DuckDBPyConnection, folder: Side, old: Side | Revision | None) -> list[allowed.Allow]:
    data = folder.text(allowed.FILE)
    if old is not None:
        try:
            return allowed.added(data, old.text(allowed.FILE))
        except SourceError as error:
            raise ZooauditError(f"Nothing was compared: {error}.") from None
    # A warehouse knows only the file's hash.
    query = "FROM store.files WHERE source = ? AND path = ? AND sha256 = ?"
    is_same = con.execute(query, [folder.config.name, allowed.FILE, hashlib.sha256(data or b"").hexdigest()]).fetchall()
    return allowed.added(data, data if is_same else None)


def _label(con: DuckDBPyConnection, base: str | None, old: Source | None) -> str:
    if base is None:
        [(as_of,)] = con.execute("SELECT arg_max(as_of, run_id) FROM store.runs").fetchall()
        return f"the warehouse's run of {as_of:%Y-%m-%d}"
    if isinstance(old, Revision):
        return old.commit[:10] if old.commit.startswith(base) else f"{base} ({old.commit[:10]})"
    return base


def _audit_base(run: Run, old: Source | None, new: Side, *, may_narrow: bool) -> tuple[list[str], set[str]]:
    """Returns why it is incomplete, and the paths that neither side needs."""
    if old is None:
        # The config may have changed since the last run, and what follows from that is not the change's doing.
        [(run_id, as_of)] = run.con.execute("SELECT run_id, as_of FROM store.runs ORDER BY 1 DESC LIMIT 1").fetchall()
        pipeline.check(evolve(run, run_id=run_id, as_of=as_of), pipeline.NOTHING)
        return [], set()
    run = evolve(run, run_id=runs.begin(run.con, "run", run.as_of))
    plan = _crawl(run, old)
    unread = out_of_reach(run, plan, new, old.differing) if may_narrow and isinstance(old, Revision) else set()
    return _audit(run, without(plan, unread)), unread


def _crawl(run: Run, source: Source, leave_out: Collection[str] = ()) -> Plan:
    settings, workers = run.config.sources[0], run.pools.readers
    run.progress(f"Crawling {settings.name}")
    entries = {entry.path: entry for entry in source.list() if entry.path not in leave_out}
    if run.config.workers is None:  # for little work, starting them would take longer
        is_large = sum(entry.size for entry in entries.values()) > WORTH_WORKERS_BYTES
        workers.count = Workers().count if is_large else 0
    plan = crawl_entries(run.con, run.config, settings, source, workers, run.for_crawl(), entries)
    if plan.trouble:
        raise SourceError(f"{settings.url}: {plan.trouble}")
    return plan


def _audit(run: Run, plan: Plan) -> list[str]:
    """Reads, lands and checks one side. Returns why that is incomplete."""
    crawled = pipeline.Crawled([plan], pipeline.NOTHING)
    landed = pipeline.land(run, crawled, pipeline.read(run, crawled))
    assert isinstance(run.writer, Throwaway)
    run.writer.land_runtimes(needs_all=not all(check.is_built_in for check in run.checks))
    checked = pipeline.check(run, landed)
    run.con.execute("UPDATE store.runs SET finished_at = ?, status = 'complete' WHERE run_id = ?", [now(), run.run_id])
    return [*landed.reasons, *checked.reasons]


def _remember_base(con: DuckDBPyConnection, config: Config, *, with_noise: bool) -> None:
    con.execute("CREATE TEMP TABLE known_noise (series_id VARCHAR, nights INTEGER, noise DOUBLE)")
    if with_noise:
        with reading(config.warehouse) as history:
            rows = history.sql("SELECT series_id, nights, noise FROM series").to_arrow_table()
        insert_arrow(con, "known_noise", rows)
    settings = detection.DEFAULTS | config.checks.get(detection.CHECK, {})
    sql.run(con, sql.folder("gate")["base"], settings)


def _at_once(check: Check) -> Check:
    if check.name != detection.CHECK or not check.is_built_in:
        return check
    parts = sql.unterminated(check.query), sql.folder("gate")["slower"]
    return replace(check, query="WITH nightly_rows AS (\n{}\n)\n{}".format(*parts))
