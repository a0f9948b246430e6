"""Writes the plans and their spooled rows to the warehouse, all in one transaction."""

import operator
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from zooaudit.config.loading import without_secrets
from zooaudit.core.arrow import to_batch
from zooaudit.core.files import Content, Part
from zooaudit.core.ids import number
from zooaudit.core.rows import Problem
from zooaudit.ingest.plan import Job, Plan, over_limit_id
from zooaudit.ingest.probe import PASSING
from zooaudit.ingest.read import Read
from zooaudit.operators.rows import Workload
from zooaudit.reading.batches import KEPT_WHEN_REJECTED
from zooaudit.store.database import insert, insert_arrow, transaction
from zooaudit.subjects import SUBJECTS, TABLES

FATAL = PASSING | {"over_limit", "unstorable_value"}
"""These reject a whole file. Any other rejection of one part of a log only says that the part has no good line."""
NOT_GROWING: dict[str, Any] = {"settled_bytes": None, "settled_lines": None, "settled_sha256": None}


@dataclass(frozen=True)
class Landed:
    files_read: int = 0
    rows: int = 0
    reasons: tuple[str, ...] = ()
    """Why the run is incomplete."""
    files_seen: int = 0

    def __add__(self, other: "Landed") -> "Landed":
        return Landed(*map(operator.add, astuple(self), astuple(other)))

    @property
    def counts(self) -> dict[str, int]:
        return {"files read": self.files_read, "rows landed": self.rows}


class PartCount(NamedTuple):
    part_id: int
    table_name: str
    row_count: int


def land_plans(con: DuckDBPyConnection, plans: Sequence[Plan], spooled: Read) -> Landed:
    settled = _Settled(spooled)
    for plan in plans:
        settled.add(plan)
    with transaction(con):
        counts = [count for table, files in spooled.files.items() for count in _land_rows(con, table, files, settled)]
        if settled.problems:
            batch = to_batch(Problem, list(settled.problems.values()))
            insert_arrow(con, "store.problem_rows", batch.append_column("part_id", pa.array(list(settled.problems))))
        counts += [PartCount(part_id, TABLES[Problem], 1) for part_id in settled.problems]
        insert(con, "store.part_counts", counts)
        insert(con, "store.contents", settled.contents)
        insert(con, "store.parts", settled.parts)
        for plan in plans:
            _land_files(con, plan, settled)
        for subject in SUBJECTS.values():
            new = [content.content_id for content in settled.contents if content.kind == subject.kind]
            if new and subject.share_rows:
                settled.rows -= subject.share_rows(con, new)
        if any(plan.versions for plan in plans):
            _delete_unused_contents(con)
    for files in spooled.files.values():
        for file in files:
            file.unlink()
    crashes = [job.entry.path for plan in plans for job in plan.jobs if _code(spooled, job) == "reader_crashed"]
    return Landed(len(settled.contents), settled.rows, tuple(f"a reader crashed on {path}" for path in crashes))


class _Settled:
    """The status of each new content, from the outcomes of its parts."""

    def __init__(self, spooled: Read) -> None:
        self.contents: list[Content] = []
        self.parts: list[Part] = []
        self.problems: dict[int, Problem] = {}
        self.without_data: list[int] = []
        self.without_trace: list[int] = []
        self.failed: dict[int, int] = {}
        """Contents that could not be read this time, to the id of the rejection that stands in for each."""
        self.to_retry: list[int] = []
        """Those of the rejections whose cause may be gone by the next run."""
        self.rows = 0
        self._spooled = spooled

    def add(self, plan: Plan) -> None:
        jobs, kept = defaultdict(list), defaultdict(list)
        for job in plan.jobs:
            jobs[job.content_id].append(job)
        for part in plan.kept_parts:
            kept[part.content_id].append(part)
        for content_id, content in plan.contents.items():
            if content_id in plan.refusals:
                self._reject(content, plan.refusals[content_id])
            else:
                self._settle(content, jobs[content_id], kept[content_id], plan)

    def _settle(self, content: Content, jobs: list[Job], parts: list[Part], plan: Plan) -> None:
        outcomes = [self._spooled.outcomes[job.part_id] for job in jobs]
        rejections = [outcome.rejection for outcome in outcomes if outcome.rejection]
        if fatal := next((problem for problem in rejections if problem.code in FATAL), None):
            self.without_trace += [job.part_id for job in jobs]
            stand_in = content.content_id
            if fatal.code in PASSING:
                stand_in = number(content.content_id, plan.seen.run_id, plan.slice)
                self.to_retry.append(stand_in)
            elif fatal.code == "over_limit":
                stand_in = over_limit_id(content.content_id, plan.limits)
            self.failed[content.content_id] = stand_in
            self._reject(content._replace(content_id=stand_in), fatal)
            return
        for job, outcome in zip(jobs, outcomes, strict=True):
            status = "rejected" if outcome.rejection else "partial" if outcome.partial else "ok"
            parts.append(Part(content.content_id, job.part_id, job.span.end if job.span else job.size, status))
            if outcome.rejection:
                self.without_data.append(job.part_id)
            else:
                self.rows += outcome.rows
        landed = any(part.status != "rejected" and self._has_rows(part) for part in parts)
        if not landed and rejections:
            self._reject(content, rejections[0])
            self.parts += parts
            return
        for job, outcome in zip(jobs, outcomes, strict=True):
            if outcome.rejection and not outcome.problems:
                self.problems[job.part_id] = outcome.rejection._replace(severity="warning")
        self.parts += parts
        if any(outcome.ambiguous for outcome in outcomes):
            content = content._replace(**NOT_GROWING)
        self.contents.append(content._replace(status="ok" if all(p.status == "ok" for p in parts) else "partial"))

    def _has_rows(self, part: Part) -> bool:
        outcome = self._spooled.outcomes.get(part.part_id)
        return outcome is None or outcome.rows > 0

    def _reject(self, content: Content, problem: Problem) -> None:
        self.contents.append(content._replace(status="rejected", basis=None, **NOT_GROWING))
        self.parts.append(Part(content.content_id, content.content_id, 0, "rejected"))
        self.problems[content.content_id] = problem


def _code(spooled: Read, job: Job) -> str | None:
    rejection = spooled.outcomes[job.part_id].rejection
    return rejection.code if rejection else None


def _land_rows(con: DuckDBPyConnection, table: str, files: list[Path], settled: _Settled) -> list[PartCount]:
    counts: Counter[int] = Counter()

    def batches() -> Iterator[pa.RecordBatch]:
        for file in files:
            with pa.OSFile(str(file)) as stream:
                for batch in pa.ipc.open_stream(stream):
                    parts, sizes = np.unique(batch["part_id"].to_numpy(), return_counts=True)
                    counts.update(dict(zip(parts.tolist(), sizes.tolist(), strict=True)))
                    yield batch

    with pa.OSFile(str(files[0])) as first:
        con.register("spooled", pa.RecordBatchReader.from_batches(pa.ipc.open_stream(first).schema, batches()))
    if table == TABLES[Workload]:
        con.execute(
            f"""INSERT INTO store.{table} BY NAME SELECT DISTINCT ON (workload_id) * EXCLUDE (part_id)
            FROM spooled ANTI JOIN store.{table} USING (workload_id)"""
        )
        counts.clear()  # workloads belong to no part
    else:
        always = table in (TABLES[row_type] for row_type in KEPT_WHEN_REJECTED)
        left_out = settled.without_trace + ([] if always else settled.without_data)
        query = f"INSERT INTO store.{table} BY NAME FROM spooled"
        if left_out:
            con.execute(f"{query} WHERE part_id NOT IN (SELECT unnest(?::BIGINT[]))", [left_out])
        else:
            con.execute(query)
        for part_id in left_out:
            del counts[part_id]
    con.unregister("spooled")
    return [PartCount(part_id, table, count) for part_id, count in counts.items()]


def _land_files(con: DuckDBPyConnection, plan: Plan, settled: _Settled) -> None:
    name, run_id, failed = plan.settings.name, plan.seen.run_id, settled.failed
    if plan.versions:
        # A version that is stored already was read again, or is met again by a backfill: it keeps its first run.
        con.execute("CREATE OR REPLACE TEMP TABLE seen AS FROM store.versions LIMIT 0")
        insert(con, "seen", [v._replace(content_id=failed.get(v.content_id, v.content_id)) for v in plan.versions])
        con.execute(
            """MERGE INTO store.versions USING seen USING (version_id)
            WHEN MATCHED THEN UPDATE SET content_id = seen.content_id WHEN NOT MATCHED THEN INSERT BY NAME"""
        )
        con.execute("DROP TABLE seen")
    if replaced := plan.removed + [file.path for file in plan.files]:
        con.register("replaced", pa.table({"path": replaced}))
        con.execute("DELETE FROM store.files WHERE source = ? AND path IN (FROM replaced)", [name])
        con.unregister("replaced")
        insert(con, "store.files", plan.files)
    if settled.to_retry:
        con.execute(
            """UPDATE store.files SET stamp = NULL WHERE version_id IN (
            SELECT version_id FROM store.versions WHERE content_id IN (SELECT unnest(?::BIGINT[])))""",
            [settled.to_retry],
        )
    con.execute(
        """MERGE INTO store.sources s
        USING (SELECT ? AS source, ? AS url, ?::INTEGER AS first_run, ? AS last_run, ?::VARCHAR AS trouble,
               ?::VARCHAR AS recipes) n USING (source)
        WHEN MATCHED THEN UPDATE SET url = n.url, first_run = coalesce(s.first_run, n.first_run),
            last_run = n.last_run, trouble = n.trouble, recipes = coalesce(n.recipes, s.recipes)
        WHEN NOT MATCHED THEN INSERT BY NAME""",
        [
            name,
            without_secrets(plan.settings.url),
            None if plan.trouble else run_id,
            run_id,
            plan.trouble,
            None if plan.trouble or plan.slice else plan.recipes,
        ],
    )


def _delete_unused_contents(con: DuckDBPyConnection) -> None:
    """A file that was read again has a new content. The old one goes, unless a version uses it or its rows."""
    unused = """content_id NOT IN (SELECT content_id FROM store.versions) AND content_id NOT IN (
        SELECT content_id FROM store.parts WHERE part_id IN (
            SELECT lender_id FROM store.borrowed_parts JOIN store.parts USING (part_id)
            JOIN store.versions USING (content_id)))"""
    if con.execute(f"DELETE FROM store.contents WHERE {unused}").fetchall() != [(0,)]:
        con.execute("DELETE FROM store.parts WHERE content_id NOT IN (SELECT content_id FROM store.contents)")
        tables = con.execute(
            """SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
            WHERE schema_name = 'store' AND column_name = 'part_id' AND table_name <> 'parts'"""
        )
        for (table,) in tables.fetchall():
            con.execute(f"DELETE FROM store.{table} WHERE part_id NOT IN (SELECT part_id FROM store.parts)")
