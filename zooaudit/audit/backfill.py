"""Loads the history that the sources already hold, in slices that each commit, ahead of an ordinary audit.

Ids come from paths, contents and commits, so loading anything twice adds nothing. That is all that resuming needs; the
bookmark of a git source only saves time.
"""

import itertools
from collections.abc import Iterator, Mapping

from duckdb import DuckDBPyConnection

from zooaudit.audit.run import Audit, Stage
from zooaudit.config.settings import SourceConfig
from zooaudit.core.ids import digest
from zooaudit.core.limits import GIB
from zooaudit.core.summary import Backfilled, Standing
from zooaudit.ingest.companions import CompanionGroups
from zooaudit.ingest.crawl import crawl_entries, recipes_of
from zooaudit.ingest.land import land
from zooaudit.ingest.plan import CurrentRun, Plan, companion_paths
from zooaudit.ingest.read import Read, read
from zooaudit.ingest.replay import Replay
from zooaudit.sources import open_source
from zooaudit.sources.base import Entry, Source, SourceError, Versioned
from zooaudit.sources.cache import Cache
from zooaudit.store.database import transaction
from zooaudit.store.schema import meta, set_meta
from zooaudit.subjects import readers

SLICE_FILES = 5_000
SLICE_COMMITS = 250
SLICE_BYTES = 2 * GIB


class Backfill:
    def __init__(self, audit: Audit) -> None:
        self.audit = audit
        self.commits = 0
        self._slices = itertools.count(1)

    @property
    def stages(self) -> tuple[Stage, ...]:
        return self.history, *self.audit.stages

    def history(self) -> None:
        """Lands every source's past; the stages after it find little left to read, and check all of it once."""
        self.audit.pools.warm_up()
        for settings in self.audit.config.sources:
            self.audit.tell(f"Listing {settings.name}")
            source = open_source(settings, self.audit.config.warehouse)
            try:
                if isinstance(source, Versioned):
                    self._replay(settings, source)
                else:
                    self._load(settings, source)
            except SourceError as error:
                self.audit.summary.reasons.append(f"the history of source {settings.name} is not loaded: {error}")

    def result(self) -> Backfilled:
        return Backfilled(self.audit.summary, self.commits, _standing(self.audit.writer.con))

    def _load(self, settings: SourceConfig, source: Source) -> None:
        audit, done = self.audit, 0
        entries = {entry.path: entry for entry in source.list()}
        for some in _slices(entries):
            audit.tell(f"Loading {settings.name}: {done:,} of {len(entries):,} files")
            workers, number = audit.pools.readers, next(self._slices)
            plan = crawl_entries(audit.writer.con, audit.config, settings, source, workers, self._seen(), some, number)
            self._land(plan, read([plan], audit.config.limits, workers, audit.writer.spool))
            done += len(some)

    def _replay(self, settings: SourceConfig, source: Versioned) -> None:
        audit, con = self.audit, self.audit.writer.con
        commits = source.commits()
        # Under other settings or readers the same commits give other rows, so they are replayed again.
        key, rules = f"backfill of {settings.name}", digest(recipes_of(audit.config, settings), settings.exclude)
        bookmark = (meta(con, key) or "").removeprefix(f"{rules} ")
        done = commits.index(bookmark) + 1 if bookmark in commits else 0
        if done == len(commits):
            return

        def new_plan() -> Plan:
            return Plan(settings, source, self._seen(), audit.config.limits, slice=next(self._slices))

        replay = Replay(con, audit.config, new_plan(), audit.pools.readers, audit.writer.spool)
        for change in source.history(max(done - 1, 0)):
            commit, at, depth = change.origin
            audit.tell(f"Loading {settings.name}: commit {depth:,} of {len(commits):,}, {at:%Y-%m-%d}")
            replay.add(change)
            self.commits += depth > done
            if depth == len(commits) and replay.files:  # an emptied source is for the crawl to report
                replay.arrive()
            if depth == len(commits) or depth % SLICE_COMMITS == 0 or replay.bytes_seen >= SLICE_BYTES:
                self._land(replay.plan, replay.harvest)
                if not replay.unread:
                    with transaction(con):
                        set_meta(con, key, f"{rules} {commit}")
                replay.begin(new_plan())
        if replay.unread:
            audit.summary.reasons.append(
                f"source {settings.name}: a version of {min(replay.unread)} could not be read"
                f"{', among others' * (len(replay.unread) > 1)}; the next backfill tries again"
            )

    def _seen(self) -> CurrentRun:
        return CurrentRun(self.audit.summary.run_id, self.audit.summary.as_of, set())

    def _land(self, plan: Plan, harvest: Read) -> None:
        self.audit.count(land(self.audit.writer.con, [plan], harvest))
        Cache(self.audit.config.warehouse).clear()


def _slices(entries: Mapping[str, Entry]) -> Iterator[dict[str, Entry]]:
    """In the order of the paths. Formats are not known yet, so whatever could be a pair in any stays together."""
    groups = CompanionGroups()
    pairing = [name for name, reader in readers().items() if reader.companions]
    for path, format_id in itertools.product(entries, pairing):
        groups.add(path, filter(entries.__contains__, companion_paths(path, format_id)))
    left, some, size = set(entries), {}, 0
    for path in sorted(entries):
        for member in groups.around([path]) if path in left else ():
            left.remove(member)
            some[member] = entries[member]
            size += entries[member].size
        if some and (len(some) >= SLICE_FILES or size >= SLICE_BYTES or not left):
            yield some
            some, size = {}, 0


def _standing(con: DuckDBPyConnection) -> list[Standing]:
    rows = con.execute(
        """WITH commits AS (
            SELECT incident_id, arg_min(commit, version_at) AS commit
            FROM findings f
            LEFT JOIN store.points p ON p.series_id = f.series_id AND p.measured_at = f.since
            JOIN store.timeline t ON t.version_id = coalesce(p.version_id, f.version_id)
            GROUP BY ALL
        )
        SELECT incident_id, severity, state, title, commit FROM store.incidents LEFT JOIN commits USING (incident_id)
        WHERE closed_at IS NULL ORDER BY store.gravity(severity) DESC, incident_id"""
    )
    return [Standing(*row) for row in rows.fetchall()]
