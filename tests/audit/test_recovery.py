"""Running again is the whole recovery: after a kill, a full disk, or any read or write that failed."""

import errno
import itertools
import os
import resource
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from samples.tuning import log
from support.smtp import text, written
from support.zoo import FIRST_NIGHT, Zoo, narrowed

from zooaudit import ZooauditError
from zooaudit.audit.pipeline import audit, ingest
from zooaudit.audit.run import opened
from zooaudit.sources.folder import Folder
from zooaudit.store import integrity
from zooaudit.subjects import PART_TABLES

KILL_RUNS = Path(__file__).parents[2] / "benchmarks" / "kill_runs.py"
CHECKS = ["file_damaged", "tuning_slower"]
TONIGHT = FIRST_NIGHT.replace(day=9)
OF_THE_RUN = runpy.run_path(str(KILL_RUNS))["OF_THE_RUN"]


@pytest.fixture(scope="module")
def evening(tmp_path_factory, empty_warehouse):
    """A warehouse with a standing finding, on a zoo that has since got slower; and what an unbroken run makes of it."""
    zoo = Zoo(tmp_path_factory.mktemp("evening"))
    shutil.copytree(empty_warehouse, zoo.warehouse)
    zoo.put("cut.log", log({8: 0.001}) + "{cut short\n")
    zoo.put("best.log", log({16: 0.001}))
    zoo.audit(only=CHECKS)
    shutil.rmtree(zoo.warehouse / "outbox")
    zoo.put("cut.log", log({8: 0.001}) + "{cut short\n" + log({8: 0.002}))
    zoo.put("best.log", log({16: 0.002}))
    shutil.copytree(zoo.warehouse, zoo.home / "saved", symlinks=True)
    before = rows(zoo)
    zoo.audit(TONIGHT, only=CHECKS)
    assert zoo.column("SELECT check_name FROM findings ORDER BY ALL") == CHECKS
    return zoo, before, rows(zoo)


def rewind(zoo):
    shutil.rmtree(zoo.warehouse)
    shutil.copytree(zoo.home / "saved", zoo.warehouse, symlinks=True)


def rows(zoo):
    """Of the tables that hold data, findings and incidents, apart from what names a run."""
    with duckdb.connect(str(zoo.warehouse / "zoo.duckdb"), read_only=True) as con:
        assert list(integrity.defects(con, PART_TABLES)) == []
        return {
            table: con.execute(
                f"SELECT COLUMNS(lambda c: NOT regexp_full_match(c, '{OF_THE_RUN.pattern}|seen_order')) "
                f"FROM store.{table} ORDER BY ALL"
            ).fetchall()
            for table in ("tuning_rows", "problem_rows", "parts", "versions", "timeline", "findings", "incidents")
        }


def alerts(zoo):
    return [mail for mail in written(zoo.warehouse) if "best.log" in mail["Subject"]]


@pytest.mark.parametrize("stages", range(1, 6))
def test_a_run_interrupted_after_a_stage_and_repeated_equals_an_unbroken_one(evening, stages):
    zoo, before, after = evening
    rewind(zoo)
    done = []

    def step(stage, *arguments):
        if len(done) == stages:
            raise KeyboardInterrupt
        done.append(stage)
        return stage(*arguments)

    with pytest.raises(KeyboardInterrupt), opened(zoo.config, as_of=TONIGHT) as run:
        audit(narrowed(run, CHECKS), step)
    assert rows(zoo) == (after if stages == 5 else before)
    zoo.audit(TONIGHT, only=CHECKS)
    assert rows(zoo) == after
    assert len(written(zoo.warehouse)) == len(alerts(zoo)) == 1


def test_a_decision_does_not_publish_half_a_run(evening):
    zoo, before, _ = evening
    rewind(zoo)
    with opened(zoo.config, as_of=TONIGHT) as run:
        ingest(run)
    zoo.decide(1, "acknowledged")
    assert rows(zoo) == before
    zoo.audit(TONIGHT, only=CHECKS)
    assert zoo.one("SELECT state FROM incidents WHERE incident_id = 1") == "acknowledged"


def fail_nth(monkeypatch, n, code, *functions):
    """Gives a list that holds the error once the nth call of any of the functions has raised it."""
    calls, raised = itertools.count(1), []

    def failing(real):
        def call(*arguments, **options):
            if next(calls) == n:
                raised.append(OSError(code, os.strerror(code)))
                raise raised[0]
            return real(*arguments, **options)

        return call

    for owner, name in functions:
        monkeypatch.setattr(owner, name, failing(getattr(owner, name)))
    return raised


def test_no_failed_read_looks_like_a_clean_zoo_or_closes_a_finding(evening, monkeypatch):
    zoo, *_ = evening
    for n in itertools.count(1):
        rewind(zoo)
        with monkeypatch.context() as patch:
            raised = fail_nth(patch, n, errno.EIO, (Folder, "open"))
            summary = zoo.audit(TONIGHT, only=CHECKS)
        if not raised:
            break
        assert summary.status == "incomplete" and "could not be read" in summary.reasons[0]
        assert zoo.audit(TONIGHT, only=CHECKS).status == "complete"
        assert zoo.column("SELECT check_name FROM findings ORDER BY ALL") == CHECKS
        assert zoo.rows("SELECT first_run, closed_run FROM store.findings WHERE subject = 'damaged'") == [(1, None)]
        assert zoo.one("SELECT count(*) FROM tunings") == 3
    assert n > 4


def test_no_failed_write_harms_the_published_warehouse_or_loses_the_alert(evening, monkeypatch):
    """Each run goes on from what the failed one left, and gets one write further."""
    zoo, before, after = evening
    rewind(zoo)
    zoo.configure(top="workers = 0\nkeep_generations = 99")  # a generation that cannot be pruned is just kept
    writes = [(shutil, "copyfile"), (os, "rename"), (os, "symlink"), (os, "replace")]
    for n in itertools.count(1):
        summary = None
        with monkeypatch.context() as patch:
            raised = fail_nth(patch, n, errno.ENOSPC, *writes)
            try:
                summary = zoo.audit(TONIGHT, only=CHECKS)
            except ZooauditError as error:
                assert "There is no room to write" in str(error)
        assert rows(zoo) in (before, after)
        if not raised:
            break
        assert summary is None or summary.status == "incomplete"
    assert n > 4
    assert rows(zoo) == after
    assert len(alerts(zoo)) == 1


@pytest.mark.parametrize("room", [1000, 100_000])
def test_a_disk_that_takes_no_more_is_one_sentence_and_a_mail(evening, smtp, room):
    """The system refuses to let any file grow past `room`: first the spool, then DuckDB's own files."""
    zoo, before, after = evening
    rewind(zoo)
    server, limits = smtp(), resource.getrlimit(resource.RLIMIT_FSIZE)
    zoo.configure(server.toml())
    try:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        with pytest.raises(ZooauditError, match=r"^There is no room to write in .*; free some space and run again.$"):
            zoo.audit(TONIGHT, only=CHECKS)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        zoo.configure()
    assert ["no room" in text(mail) for mail in server.mails] == [True]
    assert rows(zoo) == before
    zoo.audit(TONIGHT, only=CHECKS)
    assert rows(zoo) == after
    assert len(alerts(zoo)) == 1


@pytest.mark.parametrize("damage", [lambda data: b"x" * 20_000, lambda data: data[:20_000]], ids=["replaced", "cut"])
def test_a_damaged_database_is_one_sentence_and_a_mail(zoo, damage):
    file = zoo.warehouse / "state/zoo.duckdb"
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(ZooauditError, match=r"^The warehouse in .* is damaged .* says how to restore it.$"):
        zoo.audit()
    assert ["is damaged" in text(mail) for mail in written(zoo.warehouse)] == [True]


def test_runs_killed_at_random_moments_lose_nothing():
    options = ["--kills", "3", "--nights", "1", "--records", "50", "--workers", "0", "--seed", "1"]
    done = subprocess.run([sys.executable, KILL_RUNS, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("3 kills")
