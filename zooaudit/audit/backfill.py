"""Loads the history that the sources already hold, in slices that each commit, ahead of an ordinary audit.

Ids come from paths, contents and commits, so loading anything twice adds nothing. That is all that resuming needs; the
bookmark of a git source only saves time.
"""

import itertools
from collections.abc import Iterator, Mapping

from attrs import frozen
from duckdb import DuckDBPyConnection

from zooaudit.audit.history import SLICE_BYTES, replay_commits
from zooaudit.audit.pipeline import Step, audit, call
from zooaudit.audit.run import Run
from zooaudit.config.settings import SourceConfig
from zooaudit.core.ids import digest
from zooaudit.core.summary import Backfilled, Standing
from zooaudit.ingest.companions import CompanionGroups
from zooaudit.ingest.crawl import crawl_entries, recipes_of
from zooaudit.ingest.land import Landed, land_plans
from zooaudit.ingest.pairing import companion_paths
from zooaudit.ingest.read import read_plans
from zooaudit.sources import open_source
from zooaudit.sources.base import Entry, Source, SourceError, Versioned
from zooaudit.sources.cache import Cache
from zooaudit.store.database import transaction
from zooaudit.store.schema import meta, set_meta
from zooaudit.subjects import readers

SLICE_FILES = 5_000


@frozen
class Loaded:
    landed: Landed
    commits: int

    @property
    def counts(self) -> dict[str, int]:
        return {"commits": self.commits, **self.landed.counts}


def backfill(run: Run, step: Step = call) -> Backfilled:
    """Lands the history, and then audits once."""
    loaded = step(history, run)
    return Backfilled(audit(run, step, loaded.landed), loaded.commits, _standing(run.con))


def history(run: Run) -> Loaded:
    """Lands the past of every source."""
    landed, commits, slices = Landed(), 0, itertools.count(1)
    for settings in run.config.sources:
        run.progress(f"Listing {settings.name}")
        source = open_source(settings, run.config.warehouse)
        try:
            if isinstance(source, Versioned):
                replayed = _replay(run, settings, source, slices)
                landed, commits = landed + replayed.landed, commits + replayed.commits
            else:
                landed += _load(run, settings, source, slices)
        except SourceError as error:
            landed += Landed(reasons=(f"the history of source {settings.name} is not loaded: {error}",))
    return Loaded(landed, commits)


def _load(run: Run, settings: SourceConfig, source: Source, slices: Iterator[int]) -> Landed:
    entries = {entry.path: entry for entry in source.list()}
    landed, done, workers = Landed(), 0, run.pools.readers
    for some in _slices(entries):
        run.progress(f"Loading {settings.name}: {done:,} of {len(entries):,} files")
        plan = crawl_entries(
            run.con, run.config, settings, source, workers, run.for_crawl(), some, next(slices), entries.get
        )
        landed += land_plans(run.con, [plan], read_plans([plan], run.config.limits, workers, run.writer.spool))
        Cache(run.config.warehouse).clear()
        done += len(some)
    return landed


def _replay(run: Run, settings: SourceConfig, source: Versioned, slices: Iterator[int]) -> Loaded:
    commits = source.commits()
    # Under other settings or readers the same commits give other rows, so they are replayed again.
    key = f"backfill of {settings.name}"
    rules = digest(recipes_of(run.config, settings), settings.include, settings.exclude)
    bookmark = (meta(run.con, key) or "").removeprefix(f"{rules} ")
    done = commits.index(bookmark) + 1 if bookmark in commits else 0
    if done == len(commits):
        return Loaded(Landed(), 0)

    def remember(commit: str) -> None:
        with transaction(run.con):
            set_meta(run.con, key, f"{rules} {commit}")

    landed = replay_commits(run, settings, source, max(done - 1, 0), slices, whole_up_to=remember)
    return Loaded(landed, len(commits) - done)


def _slices(entries: Mapping[str, Entry]) -> Iterator[dict[str, Entry]]:
    """Cuts the files into batches, in path order. Files that could be companions stay in one batch."""
    groups = CompanionGroups()
    pairing = [name for name, reader in readers().items() if reader.companions]
    for path, format_id in itertools.product(entries, pairing):
        groups.add(path, filter(entries.__contains__, companion_paths(path, format_id)))
    naming = [reader for reader in readers().values() if reader.named]
    first_in_folder: dict[str, str] = {}
    for path in entries:  # a shard that came before its index would land as a model of its own
        folder, _, name = path.rpartition("/")
        if any(reader.promises(name) for reader in naming):
            groups.add(first_in_folder.setdefault(folder, path), [path])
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
