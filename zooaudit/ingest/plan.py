"""Turns probed files into artifacts: pairs companions, names each content, and leaves out what is stored already."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit.config.settings import SourceConfig
from zooaudit.core.files import Content, File, Part, Version
from zooaudit.core.ids import digest, number
from zooaudit.core.limits import Limits
from zooaudit.core.rows import Problem
from zooaudit.ingest.pairing import Lead, companion_paths, pair
from zooaudit.ingest.probe import Mark, Probe
from zooaudit.reading.batches import Span
from zooaudit.reading.input import Absence
from zooaudit.sources.base import Entry, Origin, Source
from zooaudit.subjects import readers


class CurrentRun(NamedTuple):
    """The run that sees the files."""

    run_id: int
    as_of: datetime
    planned: set[int]
    """Contents that this run will read already, perhaps from another source."""


class JobCompanion(NamedTuple):
    entry: Entry
    sha256: str
    survey: str | None


class Job(NamedTuple):
    """One part of one content, for a worker to read."""

    content_id: int
    part_id: int
    format: str
    entry: Entry
    top: int
    span: Span | None
    companions: Mapping[str, JobCompanion]
    """By role."""
    settings: Mapping[str, Any]
    sha256: str | None = None
    checksums: tuple[int, int] | None = None
    """For a span: the CRC-32 of the file up to its start, and up to its end."""
    survey: str | None = None
    absent: Mapping[str, Absence] = {}

    @property
    def size(self) -> int:
        return self.span.end - self.span.start if self.span else self.entry.size


@dataclass
class Plan:
    """What a crawl found, for `read` and `land`."""

    settings: SourceConfig
    source: Source
    seen: CurrentRun
    limits: Limits
    trouble: str | None = None
    recipes: str | None = None
    files_seen: int = 0
    slice: int = 0
    """Not 0 for a plan that covers only some of the source and is one of several in its run."""
    files: list[File] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    contents: dict[int, Content] = field(default_factory=dict)
    kept_parts: list[Part] = field(default_factory=list)
    """The old lines of files that grew."""
    refusals: dict[int, Problem] = field(default_factory=dict)
    """By content: rejected without being read."""
    jobs: list[Job] = field(default_factory=list)


class Artifact(NamedTuple):
    file: File
    lead: Lead
    problem: Problem | None
    fingerprint: str
    basis: str
    content_id: int


def settled_marks(con: DuckDBPyConnection, source: str) -> dict[str, Mark]:
    """Where reading can go on in each file that may grow."""
    rows = con.execute(
        """SELECT f.path, settled_bytes, settled_lines, settled_sha256
        FROM store.files f JOIN store.versions USING (version_id) JOIN store.contents USING (content_id)
        WHERE f.source = ? AND settled_bytes IS NOT NULL""",
        [source],
    )
    return {path: Mark(*mark) for path, *mark in rows.fetchall()}


def over_limit_id(content_id: int, limits: Limits) -> int:
    """A refusal for size is stored under its own id, so that the same bytes are tried again under other limits."""
    return number(content_id, vars(limits))


@dataclass
class Planner:
    con: DuckDBPyConnection
    plan: Plan
    entries: Mapping[str, Entry]
    probes: Mapping[str, Probe]
    before: Mapping[str, File]
    settings: Callable[[str], Mapping[str, Any]]
    artifacts: list[Artifact] = field(default_factory=list)

    def add(self, files: Mapping[str, File]) -> None:
        """`files` must hold every file that is tied to one of them."""
        leads, lead_of = pair(files, self._is_rejected, lambda path: not self.plan.settings.takes(path))
        for path, file in files.items():
            if problem := self._problem(path):
                self.artifacts.append(_artifact(file, Lead({}, {}), problem))
            elif path in leads:
                self.artifacts.append(_artifact(file, leads[path], None))
            elif not self._is_rejected(file):
                self._keep(file._replace(lead_path=lead_of.get(path), version_id=None))

    def finish(self) -> None:
        known, standing = self._stored_contents(), self._standing_versions()
        for at, artifact in enumerate(self.artifacts):
            refusal = over_limit_id(artifact.content_id, self.plan.limits)
            if refusal in known or refusal in self.plan.seen.planned:
                self.artifacts[at] = artifact._replace(content_id=refusal)
        fresh = {
            artifact.file.path: self._paths(artifact)
            for artifact in self.artifacts
            if not _same_files(standing.get(artifact.file.path), artifact)
        }
        origins = self.plan.source.origins(fresh)
        old_parts = self._old_parts([standing[path].content_id for path in fresh if path in standing])
        for artifact in self.artifacts:
            file, old = artifact.file, standing.get(artifact.file.path)
            if old and file.path not in fresh:
                version = old._replace(content_id=artifact.content_id)
            else:
                version = self._version(artifact, origins.get(file.path))
            if version != old:
                self.plan.versions.append(version)
            self._keep(file._replace(version_id=version.version_id, lead_path=None))
            if artifact.content_id not in known and artifact.content_id not in self.plan.seen.planned:
                self.plan.seen.planned.add(artifact.content_id)
                self._add_content(artifact, old_parts.get((old.content_id, artifact.basis), []) if old else [])

    def _stored_contents(self) -> set[int]:
        ids = [artifact.content_id for artifact in self.artifacts]
        stored = self._select(
            "SELECT content_id FROM store.contents WHERE content_id IN (SELECT unnest(?::BIGINT[]))",
            ids + [over_limit_id(content_id, self.plan.limits) for content_id in ids],
        )
        return {content_id for (content_id,) in stored}

    def _standing_versions(self) -> Mapping[str, Version]:
        rows = self._select(
            f"SELECT {', '.join(Version._fields)} FROM store.versions WHERE version_id IN (SELECT unnest(?::BIGINT[]))",
            [file.version_id for file in self.before.values()],
        )
        return {row[2]: Version(*row) for row in rows}

    def _paths(self, artifact: Artifact) -> list[str]:
        """Those on which the artifact depends: taking a companion away makes a new version too."""
        file = artifact.file
        absent = [path for path in companion_paths(file.path, file.format, file.named) if path not in self.entries]
        return [file.path, *(other.path for other in artifact.lead.companions.values()), *absent]

    def _problem(self, path: str) -> Problem | None:
        problem = self.probes[path].identity.problem if path in self.probes else None
        return problem if problem and problem.severity != "note" else None

    def _is_rejected(self, file: File) -> bool:
        """Before any reader saw it. The problem of an unchanged file is only in the warehouse."""
        return bool(self._problem(file.path)) or (file.version_id is not None and not (file.format and file.sha256))

    def _keep(self, file: File) -> None:
        if file != self.before.get(file.path):
            self.plan.files.append(file)

    def _version(self, artifact: Artifact, origin: Origin | None) -> Version:
        file, (run_id, as_of, _) = artifact.file, self.plan.seen
        commit, seen_at, order = origin or (None, as_of, run_id)
        return Version(
            number(file.source, file.path, artifact.fingerprint, commit or run_id),
            file.source,
            file.path,
            artifact.content_id,
            artifact.fingerprint,
            file.sha256,
            file.size,
            seen_at,
            order,
            commit,
            run_id,
        )

    def _add_content(self, artifact: Artifact, old_parts: list[tuple[Part, str]]) -> None:
        file, content_id = artifact.file, artifact.content_id
        reader = readers().get(file.format or "")
        content = Content(content_id, None, file.format, "rejected", None, None)
        if reader:
            content = content._replace(
                kind=reader.kind, reader_version=reader.version, comparable_since=reader.comparable_since
            )
        if artifact.problem or not reader:
            self.plan.contents[content_id] = content
            self.plan.refusals[content_id] = artifact.problem or Problem("unrecognised", "its reader is gone")
            return
        marks = list(self.probes[file.path].marks) if file.path in self.probes else []
        start = Mark(0, 0, "")
        if marks and old_parts and marks[0].sha256 == old_parts[0][1]:
            start = marks[0]
            kept = (part for part, _ in old_parts if part.end_byte <= start.offset)
            self.plan.kept_parts += [part._replace(content_id=content_id) for part in kept]
        # An unfinished last line is a part of its own, which the next version will not keep.
        cuts = [mark for mark in marks if mark != start] if reader.growth == "independent_lines" else []
        if marks and (reader.growth == "independent_lines" or marks[-1].offset == file.size):
            settled = marks[-1]
            content = content._replace(
                settled_bytes=settled.offset, settled_lines=settled.lines, settled_sha256=settled.sha256
            )
        open_line = marks[-1].lines + 1 if marks and marks[-1].offset < file.size else None
        self.plan.contents[content_id] = content._replace(basis=artifact.basis, open_line=open_line)
        companions = {
            role: JobCompanion(
                self.entries[each.path], each.sha256 or "", each.survey if each.format == file.format else None
            )
            for role, each in artifact.lead.companions.items()
        }
        settings = {
            key: value for key, value in self.settings(file.path).items() if key in ("encoding", *reader.settings)
        }
        for first, end in zip([start, *cuts], [*(cut.offset for cut in cuts), file.size], strict=True):
            only_title = end <= file.top and end < file.size
            if first.offset < end and not only_title:
                part_id, entry = number(content_id, first.offset), self.entries[file.path]
                job = Job(content_id, part_id, reader.format, entry, file.top, None, companions, settings, file.sha256)
                job = job._replace(survey=file.survey, absent=artifact.lead.absent)
                if marks:
                    sums = self.probes[file.path].checksums
                    span = Span(first.offset, end, first.lines + 1)
                    job = job._replace(span=span, checksums=(sums[first.offset], sums[end]))
                self.plan.jobs.append(job)

    def _old_parts(self, content_ids: list[int]) -> dict[tuple[int, str], list[tuple[Part, str]]]:
        """By content and basis: the parts that a longer version could keep, with the hash that it must start with."""
        found: dict[tuple[int, str], list[tuple[Part, str]]] = {}
        for basis, sha256, *part in self._select(
            """SELECT basis, settled_sha256, content_id, part_id, end_byte, p.status
            FROM store.parts p JOIN store.contents USING (content_id)
            WHERE content_id IN (SELECT unnest(?::BIGINT[])) AND settled_sha256 IS NOT NULL""",
            content_ids,
        ):
            found.setdefault((part[0], basis), []).append((Part(*part), sha256))
        return found

    def _select(self, query: str, ids: list[int] | list[int | None]) -> list[tuple[Any, ...]]:
        return self.con.execute(query, [ids]).fetchall() if ids else []


def _artifact(file: File, lead: Lead, problem: Problem | None) -> Artifact:
    others = {role: other.sha256 for role, other in lead.companions.items()} | lead.absent
    fingerprint, basis = digest(file.sha256, others), digest(file.format, file.recipe, others, problem)
    return Artifact(file, lead, problem, fingerprint, basis, number(file.sha256, basis))


def _same_files(version: Version | None, artifact: Artifact) -> bool:
    return version is not None and version.fingerprint == artifact.fingerprint
