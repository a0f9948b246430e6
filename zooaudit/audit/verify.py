"""For `zooaudit doctor`: whether the warehouse is whole and up to date, and its sources still hold the same bytes."""

import hashlib
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from zooaudit.audit.diagnoses import Diagnosis
from zooaudit.config.settings import Config, SourceConfig
from zooaudit.core.errors import ZooauditError
from zooaudit.core.limits import MIB
from zooaudit.core.times import now
from zooaudit.core.wording import counted
from zooaudit.sources.base import Archived, Entry, Source
from zooaudit.store import generations, integrity, runs, schema
from zooaudit.store.warehouse import NAME, peeking, reading, restore_command
from zooaudit.subjects import PART_TABLES

GRACE = timedelta(minutes=30)
OLDEST = timedelta(days=2)
"""How old the last run may be when no schedule says when the next is due."""


def warehouse(config: Config, deep: bool) -> Iterator[Diagnosis]:
    """Verifies the published database and the private one. Either can be restored from the other."""
    folder = config.warehouse
    has_private, has_published = (folder / "state" / NAME).exists(), (folder / NAME).exists()
    if not (has_private or has_published or (folder / NAME).is_symlink()):
        yield Diagnosis("warehouse", "note", f"there is none in {folder} yet", "`zooaudit run` makes it.")
        return
    published, private, last = ["it is missing"], ["it is missing"], None
    try:
        if has_published:
            with reading(folder) as con:
                published, last = _defects(con, deep), _last_run(con)
    except (duckdb.Error, ZooauditError) as error:
        published = [_first_line(error)]
    try:
        if has_private:
            with peeking(folder) as own:
                private = _defects(own, deep) if own else []
                last = _last_run(own) if own else Diagnosis("last run", "note", "a run is under way")
    except ZooauditError as error:
        yield Diagnosis("warehouse", "fault", str(error), "Upgrade zooaudit; the warehouse is as that release left it.")
        return
    except duckdb.Error as error:
        private = [_first_line(error)]
    if last:
        yield last
    backup = "Restore state/zoo.duckdb from a backup or from gen/, or move the warehouse away to start anew."
    for defect in published:
        advice = backup if private else "Run `zooaudit run`, which publishes a whole copy."
        yield Diagnosis("warehouse", "fault", f"{NAME}: {defect}", advice)
    for defect in private:
        advice = backup if published else f"Go on from the published copy: `{restore_command(folder)}`."
        yield Diagnosis("warehouse", "fault", f"state/{NAME}: {defect}", advice)
    if not (published or private):
        yield Diagnosis("warehouse", "ok", "every row traces to an artifact, and none is missing")
    for generation in generations.written_to(folder):
        advice = "Copy out what you need, then delete that folder once a later run has published."
        yield Diagnosis("warehouse", "note", f"{generation} was written to, so it is never pruned", advice)


def known_sources(config: Config) -> list[SourceConfig]:
    """The sources of the last run, for users who name their zoo on the command line and not in a config."""
    query = "SELECT source, url FROM store.sources WHERE last_run = (SELECT max(last_run) FROM store.sources)"
    return [SourceConfig(name=name, url=url) for name, url in _rows(config, f"{query} ORDER BY ALL")]


def rehashed(config: Config, name: str, source: Source, entries: Mapping[str, Entry]) -> Iterator[Diagnosis]:
    """Hashes the source's files again and names those that differ. A file that only grew is fine."""
    query = "SELECT path, size, sha256 FROM store.files WHERE source = ? AND sha256 IS NOT NULL ORDER BY path"
    files = _rows(config, query, name)
    wrong, archived = [], 0
    for path, size, sha256 in files:
        try:
            if how := _difference(source, entries.get(path), size, sha256):
                wrong.append(f"{path} {how}")
        except Archived:
            archived += 1
    if len(wrong) > integrity.MOST_NAMED:
        wrong[integrity.MOST_NAMED :] = [f"and {len(wrong) - integrity.MOST_NAMED:,} more"]
    for each in wrong:
        advice = "If that was meant, the next run takes it in; if not, restore the file."
        yield Diagnosis("source", "fault", f"{name}: {each}", advice)
    if not wrong:
        message = f"{name}: {counted(len(files) - archived, 'file')} rehashed, and as audited"
        yield Diagnosis("source", "ok", f"{message}; {archived:,} archived, so not read" if archived else message)


def _difference(source: Source, entry: Entry | None, size: int, sha256: str) -> str | None:
    if entry is None or entry.problem:
        return "is gone"
    state = hashlib.sha256()
    try:
        with source.open(entry) as stream:
            for start in range(0, size, MIB):
                state.update(stream.read(min(MIB, size - start)))
    except Archived:
        raise
    except OSError as error:
        return f"cannot be read: {error.strerror or error}"
    return None if state.hexdigest() == sha256 else "no longer has the bytes that were audited"


def _defects(con: DuckDBPyConnection, deep: bool) -> list[str]:
    """An older format has other tables, and is verified once a run has upgraded it."""
    is_current = schema.stored_version(con) == schema.format_version()
    return list(integrity.defects(con, PART_TABLES, deep=deep)) if is_current else []


def _last_run(con: DuckDBPyConnection) -> Diagnosis | None:
    query = "SELECT run_id, started_at, status, reasons, next_due_at FROM store.runs ORDER BY run_id DESC LIMIT 1"
    if schema.stored_version(con) is None or not (row := con.execute(query).fetchone()):
        return None
    run_id, started_at, status, reasons, due_at = row
    message = f"run {run_id} of {started_at:%Y-%m-%d %H:%M} UTC: {status}"
    if status != "complete":
        message += f" ({'; '.join(reasons).rstrip('.')})" if reasons else ""
        return Diagnosis("last run", "fault", message, "Remove the cause, then run `zooaudit run` again.")
    advice = "See that `zooaudit schedule`, or cron, is running."
    if due_at and runs.clock(con) > due_at + GRACE:
        return Diagnosis("last run", "fault", f"{message}, but the next was due at {due_at:%Y-%m-%d %H:%M}", advice)
    if not due_at and (age := now() - started_at) > OLDEST:
        advice += " If runs are meant to be so rare, say so with `cron` under [schedule]."
        return Diagnosis("last run", "fault", f"{message}, but {age.days} days ago", advice)
    return Diagnosis("last run", "ok", message)


def _rows(config: Config, query: str, *values: Any) -> list[tuple[Any, ...]]:
    """No rows if the warehouse cannot be read, which `warehouse` reports."""
    try:
        with reading(config.warehouse) as con:
            return con.execute(query, values).fetchall()
    except (duckdb.Error, ZooauditError):
        return []


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].removesuffix("; `zooaudit doctor` says what to do.")
