"""Lands the commits that came since the last run, so that the history does not depend on how often the audit runs."""

from collections.abc import Callable, Mapping

from duckdb import DuckDBPyConnection

from zooaudit.config.settings import Config, SourceConfig
from zooaudit.core.summary import Summary
from zooaudit.ingest.land import Landed, land
from zooaudit.ingest.plan import CurrentRun, Plan
from zooaudit.ingest.replay import Replay
from zooaudit.ingest.workers import Workers
from zooaudit.sources.base import Source, SourceError, Versioned
from zooaudit.store.database import transaction
from zooaudit.store.schema import meta, set_meta
from zooaudit.store.warehouse import Writer

SLICE_COMMITS = 250


def catch_up(
    writer: Writer,
    config: Config,
    sources: Mapping[str, Source],
    workers: Workers,
    summary: Summary,
    count: Callable[[Landed], None],
) -> dict[str, Plan]:
    """Call it before any crawl, since it lands. For each source that cannot be read, returns a plan that says so."""
    failed = {}
    for settings in config.sources:
        if isinstance(source := sources[settings.name], Versioned):
            try:
                _replay(writer, config, settings, source, workers, summary, count)
            except SourceError as error:
                seen = CurrentRun(summary.run_id, summary.as_of, set())
                failed[settings.name] = Plan(settings, source, seen, config.limits, trouble=str(error))
    return failed


def _replay(
    writer: Writer,
    config: Config,
    settings: SourceConfig,
    source: Versioned,
    workers: Workers,
    summary: Summary,
    count: Callable[[Landed], None],
) -> None:
    con, key = writer.con, f"last commit of {settings.name}"
    if not (known := _known_commits(con, settings.name)):
        return  # the past before a source's first run is for a backfill
    commits, bookmark = source.commits(), meta(con, key)
    start = max((at for at, commit in enumerate(commits) if commit in known or commit == bookmark), default=None)
    if start is None or start >= len(commits) - 2:
        return  # the crawl reads the newest commit

    def new_plan(number: int) -> Plan:
        # Below zero, because a backfill in the same run numbers its slices from one.
        return Plan(settings, source, CurrentRun(summary.run_id, summary.as_of, set()), config.limits, slice=-number)

    replay = Replay(con, config, new_plan(1), workers, writer.spool)
    for number, change in enumerate(source.history(start), 1):
        replay.add(replay.resume(change) if number == 1 else change)
        is_last = start + number == len(commits)
        if is_last and replay.files:  # an emptied source is for the crawl to report
            replay.arrive()
        if is_last or number % SLICE_COMMITS == 0:
            count(land(con, [replay.plan], replay.harvest))
            replay.begin(new_plan(number + 1))
    with transaction(con):
        set_meta(con, key, commits[-1])
    if replay.unread:
        summary.reasons.append(
            f"source {settings.name}: a version of {min(replay.unread)} could not be read; a backfill tries again"
        )


def _known_commits(con: DuckDBPyConnection, source: str) -> set[str]:
    rows = con.execute(
        """SELECT DISTINCT commit FROM store.versions
        WHERE source = ? AND commit IS NOT NULL AND source IN (SELECT source FROM store.files)""",
        [source],
    )
    return {commit for (commit,) in rows.fetchall()}
