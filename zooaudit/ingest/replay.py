"""Plans and reads a source's history commit by commit, as if a run had followed each one.

A query costs more than a small commit does, so the state of the tree is kept in memory, and many commits land together.
The warehouse's own list of files is left alone until the newest commit is reached.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from zooaudit.config.places import settings_for
from zooaudit.config.settings import Config
from zooaudit.core.files import Content, File, Part, Version
from zooaudit.ingest.companions import CompanionGroups
from zooaudit.ingest.crawl import look_at
from zooaudit.ingest.pairing import companion_paths
from zooaudit.ingest.plan import Plan, Planner
from zooaudit.ingest.probe import PASSING, Mark, Request
from zooaudit.ingest.read import Read, read_plans
from zooaudit.ingest.workers import Workers
from zooaudit.sources.base import Change, Entry
from zooaudit.subjects import readers

SMALL_BYTES = 256 * 1024
"""A commit that brings less is read in this process: handing it to a worker would take longer than reading it."""


class Replay:
    """`add` gathers commits in `plan` and `spooled`. Once those are landed, `begin` starts on the next ones."""

    def __init__(self, con: DuckDBPyConnection, config: Config, plan: Plan, workers: Workers, spool: Path) -> None:
        self.con, self.config, self.workers, self.spool = con, config, workers, spool
        self.entries: dict[str, Entry] = {}
        self.files: dict[str, File] = {}
        self.versions: dict[str, Version] = {}
        self.unread: set[str] = set()
        """Paths of which some version could not be read, for a cause that may pass."""
        self._groups = CompanionGroups()
        self._settings = cache(partial(settings_for, config, plan.settings))
        self.begin(plan)

    def begin(self, plan: Plan) -> None:
        self.plan, self.spooled = plan, Read()
        self.parts: dict[int, list[Part]] = {}
        """Of the contents that are read but not landed, if a longer version can keep them."""
        self.bytes_seen = 0
        plan.seen.planned.update(row[0] for row in self.con.execute("SELECT content_id FROM store.contents").fetchall())

    def resume(self, listing: Change) -> Change:
        """Starts from the files that the warehouse has, and returns how a whole listing differs from them."""
        source = [self.plan.settings.name]
        files = self.con.execute(f"SELECT {', '.join(File._fields)} FROM store.files WHERE source = ?", source)
        self.files = {row[1]: File(*row) for row in files.fetchall()}
        versions = self.con.execute(
            f"""SELECT {", ".join(Version._fields)} FROM store.versions
            WHERE version_id IN (SELECT version_id FROM store.files WHERE source = ?)""",
            source,
        )
        self.versions = {row[2]: Version(*row) for row in versions.fetchall()}
        for path, file in self.files.items():
            self._groups.add(path, companion_paths(path, file.format, file.named))
            if (entry := listing.entries.get(path)) and entry.stamp is not None and entry.stamp == file.stamp:
                self.entries[path] = entry
        paths = sorted((listing.entries.keys() | self.files.keys()) - self.entries.keys())
        return listing._replace(entries={path: listing.entries.get(path) for path in paths})

    def add(self, change: Change) -> None:
        step = Plan(self.plan.settings, self.plan.source, self.plan.seen, self.plan.limits)
        written = {path: entry for path, entry in change.entries.items() if entry}
        for path in change.entries.keys() - written.keys():
            for known in (self.entries, self.files, self.versions):
                known.pop(path, None)
        self.entries |= written
        size = sum(entry.size for entry in written.values())
        self.bytes_seen += size
        marks = self._marks(written)
        requests = [Request(entry, self._settings(path), marks.get(path)) for path, entry in written.items()]
        probes, probed = look_at(step, self._workers_for(size), requests, self.entries)
        for path, file in probed.items():
            self._groups.add(path, companion_paths(path, file.format, file.named))
            if file.stamp is None:
                self.unread.add(path)

        paths = sorted(path for path in self._groups.around(change.entries) if path in self.entries)
        before = {path: self.files[path] for path in paths if path in self.files}
        planner = _Planner(self.con, step, self.entries, probes, before, self._settings, replay=self, marks=marks)
        planner.add({path: probed.get(path) or before[path] for path in paths})
        planner.finish()
        self.files |= {file.path: file for file in step.files}
        self.versions |= {version.path: version for version in step.versions}
        workers = self._workers_for(sum(job.size for job in step.jobs))
        self._gather(step, read_plans([step], self.config.limits, workers, self.spool))

    def arrive(self) -> None:
        """At the newest commit: the tree becomes the source's list of files."""
        stored = self.con.execute("SELECT path FROM store.files WHERE source = ?", [self.plan.settings.name])
        self.plan.removed = [path for (path,) in stored.fetchall() if path not in self.files]
        self.plan.files = [
            file._replace(stamp=None) if path in self.unread else file for path, file in self.files.items()
        ]

    def _workers_for(self, size: int) -> Workers:
        return self.workers if size > SMALL_BYTES else Workers(0)

    def _marks(self, paths: Mapping[str, Entry]) -> dict[str, Mark]:
        """Where the whole lines of each path's standing version end."""
        marks = {}
        for path in paths:
            file = self.files.get(path)
            if file and file.version_id and file.format and readers()[file.format].growth != "rewritten":
                content = self._content(self.versions[path].content_id)
                if content and content.settled_bytes and content.settled_lines and content.settled_sha256:
                    marks[path] = Mark(content.settled_bytes, content.settled_lines, content.settled_sha256)
        return marks

    def _content(self, content_id: int) -> Content | None:
        if content_id in self.plan.contents:
            return self.plan.contents[content_id] if content_id in self.parts else None
        query = f"SELECT {', '.join(Content._fields)} FROM store.contents WHERE content_id = {content_id:d}"
        row = self.con.execute(query).fetchone()
        return Content(*row) if row else None

    def _gather(self, step: Plan, spooled: Read) -> None:
        self.plan.versions += step.versions
        self.plan.contents |= step.contents
        self.plan.refusals |= step.refusals
        self.plan.kept_parts += step.kept_parts
        self.plan.jobs += step.jobs
        self.spooled.outcomes |= spooled.outcomes
        for table, files in spooled.files.items():
            self.spooled.files[table] += files

        self.parts |= {content_id: [] for content_id, content in step.contents.items() if content.settled_bytes}
        for part in step.kept_parts:
            if part.content_id in self.parts:
                self.parts[part.content_id].append(part)
        for job in step.jobs:
            outcome = spooled.outcomes[job.part_id]
            if outcome.rejection or outcome.ambiguous:  # the next version keeps none of its parts
                self.parts.pop(job.content_id, None)
                if outcome.rejection and outcome.rejection.code in PASSING:
                    self.unread.add(job.entry.path)
            elif job.span and job.content_id in self.parts:
                status = "partial" if outcome.partial else "ok"
                self.parts[job.content_id].append(Part(job.content_id, job.part_id, job.span.end, status))


@dataclass
class _Planner(Planner):
    """Asks the replay what an ordinary run asks the warehouse."""

    replay: Replay = field(kw_only=True)
    marks: Mapping[str, Mark] = field(kw_only=True)

    def _stored_contents(self) -> set[int]:
        return set()  # the replay counts them as planned

    def _standing_versions(self) -> Mapping[str, Version]:
        return {path: self.replay.versions[path] for path, file in self.before.items() if file.version_id}

    def _old_parts(self, content_ids: list[int]) -> dict[tuple[int, str], list[tuple[Part, str]]]:
        growing = {self.replay.versions[path].content_id for path in self.marks}
        found = super()._old_parts([each for each in growing if each not in self.replay.parts])
        for content_id in growing & self.replay.parts.keys():
            content = self.replay.plan.contents[content_id]
            parts = [(part, str(content.settled_sha256)) for part in self.replay.parts[content_id]]
            found[content_id, str(content.basis)] = parts
        return found
