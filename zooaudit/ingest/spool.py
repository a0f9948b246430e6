"""In a worker: reads a batch of jobs into Arrow files, one per table, for the writer to land."""

import itertools
import traceback
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from zooaudit.core.arrow import UNSTORABLE, to_batch
from zooaudit.core.limits import Limits
from zooaudit.core.rows import Problem
from zooaudit.ingest.plan import Job
from zooaudit.ingest.probe import unreadable
from zooaudit.ingest.verified import verified
from zooaudit.reading import batches as reading
from zooaudit.reading.contract import ReadAgain, Rejected
from zooaudit.reading.survey import Survey
from zooaudit.reading.surveying import with_survey
from zooaudit.sources.base import Source
from zooaudit.subjects import TABLES, readers

HELD_ROWS = 2048  # few enough to still be in the CPU's cache when they are turned into columns
PACKED = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)  # a quarter of the disk, for little time


class Outcome(NamedTuple):
    """How reading one part went."""

    rows: int = 0
    problems: int = 0
    partial: bool = False
    rejection: Problem | None = None
    ambiguous: bool = False
    """Lines that are added later may show how to read some of these, so the next version is read from its start."""


class Spooled(NamedTuple):
    outcomes: dict[int, Outcome]
    """By part."""
    files: dict[str, Path]
    """By table."""


def read_jobs(source: Source, limits: Limits, folder: Path, jobs: Sequence[Job]) -> Spooled:
    with ExitStack() as stack:
        spool = _Spool(folder, stack)
        outcomes = {job.part_id: _read(source, limits, job, spool) for job in jobs}
        for row_type in list(spool.held):
            spool.write(row_type)
    for part_id, problem in spool.unstorable.items():
        outcomes[part_id] = outcomes[part_id]._replace(rejection=problem)
    return Spooled(outcomes, spool.files)


def _read(source: Source, limits: Limits, job: Job, spool: "_Spool") -> Outcome:
    reader, encoding = readers()[job.format], job.settings.get("encoding")
    companions = {
        role: replace(
            reading.companion(partial(verified, source, entry, sha256), entry.size, sha256, limits, encoding),
            survey=Survey(survey),
        )
        for role, (entry, sha256, survey) in job.companions.items()
    }
    opener = partial(verified, source, job.entry, job.sha256, job.span, job.checksums)
    opened = reading.open_input(
        opener, job.entry.size, limits, binary=reader.binary, offset=job.top, span=job.span, encoding=encoding
    )
    count = problems = 0
    is_partial, ambiguous, rejection = False, False, None
    batches = reading.batches(
        reader, with_survey(reader, opened, Survey(job.survey), job.absent), companions, job.settings
    )
    while True:
        try:  # around the reader alone: failing to write the spool is the run's fault, not the file's
            row_type, rows = next(batches)
        except StopIteration:
            break
        except Rejected as error:
            rejection = error.problem
        except OSError as error:
            rejection = unreadable(error)
        except Exception as error:
            message = f"a bug in zooaudit's {job.format} reader: {error!r}"
            rejection = Problem("reader_crashed", message, text=traceback.format_exc(), severity="error")
        else:
            if row_type is ReadAgain:
                ambiguous = True
                continue
            spool.add(row_type, job.part_id, rows)
            if row_type is Problem:
                problems += len(rows)
                is_partial = is_partial or any(Problem(*row).partial for row in rows)
                ambiguous = ambiguous or any(Problem(*row).code == "ambiguous_line" for row in rows)
            elif row_type not in reading.KEPT_WHEN_REJECTED:
                count += len(rows)
    return Outcome(count, problems, is_partial, rejection, ambiguous)


class _Spool:
    """Gathers the rows of many small files, since each conversion to Arrow has a fixed cost."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.held: dict[type, list[tuple[int, Sequence[tuple[Any, ...]]]]] = {}
        self.files: dict[str, Path] = {}
        self.unstorable: dict[int, Problem] = {}
        self._counts: dict[type, int] = {}
        self._writers: dict[type, Any] = {}
        self._folder, self._stack = folder, stack

    def add(self, row_type: type, part_id: int, rows: Sequence[tuple[Any, ...]]) -> None:
        self.held.setdefault(row_type, []).append((part_id, rows))
        self._counts[row_type] = self._counts.get(row_type, 0) + len(rows)
        if self._counts[row_type] >= HELD_ROWS:
            self.write(row_type)

    def write(self, row_type: type) -> None:
        held = self.held.pop(row_type)
        del self._counts[row_type]
        try:
            self._write(row_type, held)
        except UNSTORABLE:
            for part_id, rows in held:
                try:
                    self._write(row_type, [(part_id, rows)])
                except UNSTORABLE as error:
                    message = f"it holds a value that cannot be stored: {error!r}"
                    self.unstorable[part_id] = Problem("unstorable_value", message, severity="error")

    def _write(self, row_type: type, held: list[tuple[int, Sequence[tuple[Any, ...]]]]) -> None:
        pieces: list[pa.RecordBatch] = []
        for are_arrow, group in itertools.groupby(held, lambda part: isinstance(part[1], pa.RecordBatch)):
            run = [rows for _, rows in group]
            pieces += run if are_arrow else [to_batch(row_type, list(itertools.chain.from_iterable(run)))]
        batch = pa.concat_batches(pieces) if len(pieces) > 1 else pieces[0]
        parts = pa.concat_arrays([pa.repeat(pa.scalar(part_id, pa.int64()), len(rows)) for part_id, rows in held])
        batch = batch.append_column("part_id", parts)
        if row_type not in self._writers:
            file = self.files[TABLES[row_type]] = self._folder / f"{uuid.uuid4().hex}.arrow"
            sink = self._stack.enter_context(pa.OSFile(str(file), "wb"))
            self._writers[row_type] = self._stack.enter_context(pa.ipc.new_stream(sink, batch.schema, options=PACKED))
        self._writers[row_type].write_batch(batch)
