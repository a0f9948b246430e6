"""In a worker: one pass over a changed file for its format, its hash, its survey and, if it can grow, its line ends."""

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from zooaudit.core.limits import MIB, Limits
from zooaudit.core.rows import Problem
from zooaudit.reading.identify import Identity, identify
from zooaudit.reading.input import over_limit
from zooaudit.reading.survey import Survey
from zooaudit.reading.surveying import survey_file
from zooaudit.sources.base import Archived, Entry, Replaced, Source, Unreachable
from zooaudit.subjects import SUBJECTS, readers

CHUNK_BYTES = 16 * MIB
BEING_WRITTEN = Problem(
    "being_written", "it changed while it was read, so it is still being written; the next run reads it"
)
WORKER_DIED = Problem("worker_died", "the process that read it died, perhaps for lack of memory", severity="error")
ARCHIVED = Problem("archived", "it is archived, and is read once it has been restored", severity="note")
PASSING = frozenset({"archived", "being_written", "worker_died", "unreadable", "reader_crashed"})
"""Problems that are not the content's, so the file is tried again on the next run."""


class Mark(NamedTuple):
    """A line end in a file, with what lies before it."""

    offset: int
    lines: int
    sha256: str


class Request(NamedTuple):
    entry: Entry
    settings: Mapping[str, Any]
    settled: Mark | None
    """The last line end of the version before."""


class Probe(NamedTuple):
    entry: Entry
    """The file as it was when it was opened."""
    sha256: str | None
    identity: Identity
    marks: Sequence[Mark] = ()
    """Line ends a chunk apart, and the last one. The request's is the first, if the file still starts that way."""
    checksums: Mapping[int, int] = {}
    """The CRC-32 of the file up to each mark, and up to its end. With these a worker verifies just its own lines."""
    survey: str | None = None
    named: list[str] | None = None


def probe_files(source: Source, limits: Limits, requests: Sequence[Request]) -> list[Probe]:
    return [_probe(source, limits, request) for request in requests]


def unreadable(error: OSError) -> Problem:
    if isinstance(error, Replaced):
        return BEING_WRITTEN
    if isinstance(error, Archived):
        return ARCHIVED
    return Problem("unreadable", f"it cannot be read: {error.strerror or error}", severity="error")


def _probe(source: Source, limits: Limits, request: Request) -> Probe:
    entry = request.entry
    try:
        with source.open(entry) as raw:
            entry = source.as_opened(entry, raw)
            identity = identify(
                raw, entry.size, entry.path.rpartition("/")[2], request.settings, limits, readers().values()
            )
            if entry.size > limits.file_bytes:
                problem = over_limit("the file", "file_bytes", limits.file_bytes).problem
                return Probe(entry, None, identity._replace(problem=problem) if identity.format else identity)
            grows = identity.format is not None and identity.plain and readers()[identity.format].growth != "rewritten"
            raw.seek(0)
            if grows:
                sha256, marks, checksums = _scan(raw, entry.size, request.settled)
                probe = Probe(entry, sha256, identity, marks, checksums)
            else:
                probe = _surveyed(raw, entry, identity, limits)
            probe = probe._replace(survey=probe.survey or _description(raw, entry))
            after = source.as_opened(entry, raw)
    except Unreachable:
        raise
    except OSError as error:
        return Probe(entry, None, Identity(problem=unreadable(error)))
    changed = after.size != entry.size or entry.stamp not in (None, after.stamp)
    if changed and not (grows and after.size > entry.size):
        return Probe(entry, None, Identity(identity.format, problem=BEING_WRITTEN))
    return probe


def _surveyed(raw: BinaryIO, entry: Entry, identity: Identity, limits: Limits) -> Probe:
    reader = readers().get(identity.format or "")
    if reader and reader.survey:
        sha256, survey = survey_file(reader, raw, entry.size, limits)
    else:
        sha256, survey = sha256_of(raw, entry.size), Survey()
    name = entry.path.rpartition("/")[2].removesuffix(".gz")
    named = list(reader.named(name, survey)) if reader and reader.named else []
    return Probe(entry, sha256, identity, survey=survey.text, named=named or None)


def _description(raw: BinaryIO, entry: Entry) -> str | None:
    for subject in SUBJECTS.values():
        if subject.describe:
            raw.seek(0)
            if found := subject.describe(entry.path.rpartition("/")[2], raw, entry.size):
                return found
    return None


def sha256_of(raw: BinaryIO, size: int) -> str:
    """Of the next `size` bytes."""
    state = hashlib.sha256()
    for start in range(0, size, MIB):
        state.update(raw.read(min(MIB, size - start)))
    return state.hexdigest()


def _scan(raw: BinaryIO, size: int, settled: Mark | None) -> tuple[str, list[Mark], dict[int, int]]:
    state, lines, checksum, checksums = hashlib.sha256(), 0, 0, {0: 0}
    marks: list[Mark] = []
    last: Mark | None = None
    stops = sorted({*range(MIB, size, MIB), size, *([settled.offset] if settled and settled.offset < size else [])})
    for start, stop in zip([0, *stops], stops, strict=False):
        block = raw.read(stop - start)
        whole = block.rfind(b"\n") + 1
        whole_lines, rest = memoryview(block)[:whole], memoryview(block)[whole:]
        state.update(whole_lines)
        checksum = checksums[start + whole] = zlib.crc32(whole_lines, checksum)
        if whole:
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))  # `bytes.count` is slower
            last = Mark(start + whole, lines, state.hexdigest())
            if last == settled:
                marks = [last]
            elif last.offset - (marks[-1].offset if marks else 0) >= CHUNK_BYTES:
                marks.append(last)
        state.update(rest)
        checksum = checksums[stop] = zlib.crc32(rest, checksum)
    return state.hexdigest(), marks + [last] * (last not in marks) if last else [], checksums
