"""Lands the commits of a git source one after the other, so that history does not depend on how often runs come."""

from collections.abc import Callable, Iterator

from zooaudit.audit.run import Run
from zooaudit.config.settings import SourceConfig
from zooaudit.core.limits import GIB
from zooaudit.ingest.land import Landed, land_plans
from zooaudit.ingest.plan import Plan
from zooaudit.ingest.replay import Replay
from zooaudit.sources.base import Source, Versioned
from zooaudit.sources.cache import Cache
from zooaudit.store.database import transaction
from zooaudit.store.schema import meta, set_meta

SLICE_COMMITS = 250
SLICE_BYTES = 2 * GIB
KNOWN_COMMITS = """
SELECT DISTINCT commit FROM store.versions
WHERE source = ? AND commit IS NOT NULL AND source IN (SELECT source FROM store.files)
"""


def catch_up(run: Run, settings: SourceConfig, source: Source) -> Landed:
    """Lands the commits since the last run. The past before a source's first run is left to a backfill."""
    key = f"last commit of {settings.name}"
    if not isinstance(source, Versioned) or not (known := run.con.execute(KNOWN_COMMITS, [settings.name]).fetchall()):
        return Landed()
    commits, seen = source.commits(), {meta(run.con, key), *(commit for (commit,) in known)}
    start = max((at for at, commit in enumerate(commits) if commit in seen), default=None)
    if start is None or start >= len(commits) - 2:
        return Landed()  # the crawl reads the newest commit
    slices = iter(range(-1, -len(commits) - 2, -1))  # below zero, because a backfill in this run counts up from one
    landed = replay_commits(run, settings, source, start, slices, is_stored=True)
    with transaction(run.con):
        set_meta(run.con, key, commits[-1])
    return landed


def replay_commits(
    run: Run,
    settings: SourceConfig,
    source: Versioned,
    start: int,
    slices: Iterator[int],
    *,
    is_stored: bool = False,
    whole_up_to: Callable[[str], None] = lambda _: None,
) -> Landed:
    """From the commit at position `start`, many commits to a transaction. `slices` numbers those transactions.

    With `is_stored`, the warehouse's list of files is that of the first commit. `whole_up_to` is told each commit up to
    which everything has landed.
    """

    def new_plan() -> Plan:
        return Plan(settings, source, run.for_crawl(), run.config.limits, slice=next(slices))

    total, landed = len(source.commits()), Landed()
    replay = Replay(run.con, run.config, new_plan(), run.pools.readers, run.writer.spool)
    for number, change in enumerate(source.history(start), start + 1):
        run.progress(f"Loading {settings.name}: commit {number:,} of {total:,}, {change.origin.at:%Y-%m-%d}")
        replay.add(replay.resume(change) if is_stored and number == start + 1 else change)
        if number == total and replay.files:  # an emptied source is for the crawl to report
            replay.arrive()
        if number == total or number % SLICE_COMMITS == 0 or replay.bytes_seen >= SLICE_BYTES:
            landed += land_plans(run.con, [replay.plan], replay.spooled)
            Cache(run.config.warehouse).clear()
            if not replay.unread:
                whole_up_to(change.origin.commit)
            replay.begin(new_plan())
    if replay.unread:
        which = f"a version of {min(replay.unread)} could not be read{', among others' * (len(replay.unread) > 1)}"
        landed += Landed(reasons=(f"source {settings.name}: {which}; the next backfill tries again",))
    return landed
