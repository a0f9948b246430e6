"""Crawl, read and land: every file gets one status, and work follows what is new."""

import gzip
import hashlib
import os
import random
import shutil
from dataclasses import replace

import pytest
from samples import all_samples
from samples.tuning import log, record

from zooaudit.ingest import crawl, probe, spool
from zooaudit.ingest.pools import worker_pools
from zooaudit.subjects import readers

STATUSES = "SELECT path, status FROM artifacts"
RECORDS = "SELECT line, cost_s FROM tunings WHERE path = ? ORDER BY line"
QUICK = {"only": ["file_damaged", "file_vanished", "source_unavailable"]}


def stored(zoo):
    return zoo.one("SELECT count(*) FROM store.tuning_rows")


def test_every_format_lands_and_a_second_run_reads_nothing(zoo):
    for name, files in all_samples().items():
        zoo.put_all(files, f"{name}/")
    zoo.put("README.md", "# Our zoo\n")
    first = zoo.audit()
    leads = {f"{name}/{next(iter(files))}": name for name, files in all_samples().items()}
    assert dict(zoo.rows("SELECT path, format FROM artifacts WHERE status = 'ok'")) == leads
    assert zoo.column("SELECT path FROM artifacts WHERE status NOT IN ('ok', 'companion')") == ["README.md"]
    findings = zoo.rows("FROM findings ORDER BY ALL")
    second = zoo.audit(zoo.night)
    assert (first.status, first.files_read, second.files_read, second.news) == ("complete", len(leads), 0, [])
    assert zoo.rows("FROM findings ORDER BY ALL") == findings


def test_a_copy_and_a_touched_file_are_not_read_or_stored_again(zoo):
    zoo.put_all({"a.log": log({8: 1, 16: 2}), "b/copy": log({8: 1, 16: 2})})
    assert zoo.audit(**QUICK).files_read == 1
    zoo.put_all({"a.log": log({8: 1, 16: 2}), "c.txt": log({8: 1, 16: 2})})
    assert zoo.audit(**QUICK).files_read == 0
    assert (stored(zoo), zoo.one("SELECT count(*) FROM tunings")) == (2, 6)
    assert zoo.one("SELECT count(*) FROM history.artifacts") == 3


def test_an_edit_is_seen_even_with_the_same_size_and_modification_time(zoo):
    zoo.put("a.log", record(0.001))
    before = (zoo.files / "a.log").stat()
    zoo.audit(**QUICK)
    zoo.put("a.log", record(0.002))
    os.utime(zoo.files / "a.log", ns=(before.st_atime_ns, before.st_mtime_ns))
    zoo.audit(**QUICK)
    assert zoo.rows(RECORDS, "a.log") == [(1, 0.002)]
    assert zoo.column("SELECT cost_s FROM history.tunings ORDER BY version_at") == [0.001, 0.002]


def test_a_log_that_grows_stores_only_its_new_lines_also_past_a_cut_one(zoo):
    lines = [record(cost) for cost in (5, 4, 3, 2, 1)]
    zoo.put("a.log", "\ufefftitle\n" + "".join(lines[:2]) + lines[2][:40])
    zoo.audit(**QUICK)
    assert zoo.rows("SELECT line, code FROM problems") == [(4, "bad_line")]
    zoo.put("a.log", "\ufefftitle\n" + "".join(lines))
    assert zoo.audit(**QUICK).files == {"ok": 1}
    assert zoo.rows(RECORDS, "a.log") == [(2, 5), (3, 4), (4, 3), (5, 2), (6, 1)]
    assert (stored(zoo), zoo.rows("SELECT trials, best_line FROM tuning_tasks")) == (5, [(5, 6)])
    zoo.put("a.log", "".join(lines[1:]))
    zoo.audit(**QUICK)
    assert (stored(zoo), zoo.rows(RECORDS, "a.log")[0]) == (9, (1, 4))


def test_a_log_gives_the_same_rows_in_chunks_and_instalments_as_whole(zoo, monkeypatch):
    monkeypatch.setattr(probe, "MIB", 700)
    monkeypatch.setattr(probe, "CHUNK_BYTES", 1500)
    rng = random.Random(5)
    choices = [lambda: record(rng.random(), channels=rng.choice((8, 16)))] * 5 + [lambda: "noise\n", lambda: "\n"]
    text = (record() + "".join(rng.choice(choices)() for _ in range(60))).encode()
    for size in [*sorted(rng.sample(range(400, len(text)), 4)), len(text)]:
        zoo.put("grown.log", text[:size])
        zoo.put("whole.gz", gzip.compress(text[:size]))
        zoo.audit(**QUICK)
        for query in (RECORDS, "SELECT line, text FROM problems WHERE path = ? ORDER BY line"):
            assert zoo.rows(query, "grown.log") == zoo.rows(query, "whole.gz"), f"at {size} bytes"
    assert zoo.one("SELECT count(*) FROM store.version_parts WHERE path = 'grown.log' AND is_current") > 8


def test_rows_that_are_added_can_settle_the_dates_of_earlier_ones(zoo):
    text = "model,value,unit,measured_at\nnet,5,ms,2030-01-01\nnet,6,ms,03/04/2030\n"
    zoo.put("r.csv", text)
    assert zoo.audit(**QUICK).files == {"partial": 1}
    assert zoo.rows("SELECT line, code FROM problems") == [(3, "ambiguous_line")]
    zoo.put("r.csv", text + "net,7,ms,25/04/2030\n")
    assert zoo.audit(**QUICK).files == {"ok": 1}
    assert zoo.column("SELECT strftime(measured_at, '%m-%d') FROM points ORDER BY 1") == ["01-01", "04-03", "04-25"]


def test_a_changed_companion_makes_a_new_version_of_its_lead(zoo):
    files = all_samples()["meta-schedule"]
    zoo.put("database_tuning_record.json", files["database_tuning_record.json"])
    assert zoo.audit(**QUICK).files == {"rejected": 1}
    zoo.put("database_workload.json", files["database_workload.json"])
    assert zoo.audit(**QUICK).files == {"ok": 1, "companion": 1}
    zoo.remove("database_tuning_record.json")
    assert zoo.audit(**QUICK).files == {"skipped": 1}


def test_files_are_read_again_only_when_their_own_reader_or_settings_change(zoo, monkeypatch):
    zoo.put_all({"a.log": record(), "r.csv": "who,how\nx,5\n"})
    assert zoo.audit(**QUICK).files == {"ok": 1, "skipped": 1}
    zoo.configure("[[artifact]]\nmatch = '**'\nunit = 'ms'\ncolumns = {model = 'who', value = 'how'}")
    assert zoo.audit(**QUICK).files_read == 1
    assert zoo.rows("SELECT model, value FROM measurements") == [("x", 0.005)]
    monkeypatch.setitem(readers(), "autotvm", replace(readers()["autotvm"], version=99))
    monkeypatch.setattr(crawl, "_recipe_base", crawl._recipe_base.__wrapped__)
    assert zoo.audit(**QUICK).files_read == 1
    assert zoo.rows("SELECT reader_version FROM history.artifacts WHERE path = 'a.log'") == [(99,)]
    assert stored(zoo) == 1, "the rows that the older reader gave are deleted"


def test_what_is_not_a_readable_file_costs_only_itself(zoo):
    zoo.put("good.log", record())
    zoo.put("scratch/junk.log", record())
    zoo.put(os.fsdecode(b"caf\xe9.log"), record())
    (zoo.home / "secret.log").write_text(record(9))
    for name, target in {"loop": "loop", "out": "../secret.log", "up": ".", "in": "good.log", "dead": "none"}.items():
        (zoo.files / name).symlink_to(target)
    os.mkfifo(zoo.files / "pipe")
    zoo.configure(source="exclude = ['scratch/**']")
    assert zoo.audit(**QUICK).status == "complete"
    assert dict(zoo.rows("SELECT path, code FROM problems")) == {
        "loop": "link_loop",
        "out": "link_out",
        "dead": "broken_link",
        "pipe": "not_a_file",
    }
    assert zoo.column("SELECT DISTINCT path FROM tunings ORDER BY 1") == ["caf\\xe9.log", "good.log", "in"]
    assert dict(zoo.rows(STATUSES))["up"] == "skipped"
    zoo.configure(source="exclude = ['scratch/**']\nfollow_links = true")
    zoo.audit(**QUICK)
    assert zoo.rows(RECORDS, "out") == [(1, 9)]


def test_a_folder_that_cannot_be_listed_keeps_its_files(zoo, monkeypatch):
    zoo.put_all({"a.log": record(), "locked/b.log": record(2)})
    zoo.audit(**QUICK)
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    zoo.audit(**QUICK)
    assert dict(zoo.rows(STATUSES)) == {"a.log": "ok", "locked": "rejected", "locked/b.log": "ok"}
    assert zoo.column("SELECT check_name FROM findings") == ["file_damaged"]


def test_a_file_that_changes_while_it_is_read_is_called_that_and_read_next_time(zoo, monkeypatch):
    zoo.put("a.log", record(1) + record(2))
    read = spool._read

    def meddling(*arguments):
        zoo.put("a.log", record(3))
        return read(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(spool, "_read", meddling)
        zoo.audit(**QUICK)
    assert (zoo.column("SELECT code FROM problems"), stored(zoo)) == (["being_written"], 0)
    zoo.audit(**QUICK)
    assert (zoo.rows(RECORDS, "a.log"), zoo.rows("FROM findings")) == ([(1, 3)], [])


TABLE = "model,device,metric,value,unit\nnet,board,latency,{},ms\n"


@pytest.mark.parametrize("how", ["renamed", "in place"])
@pytest.mark.parametrize("step", ["_probe", "_read"])
def test_what_lands_is_what_was_hashed_when_a_larger_file_takes_its_place(zoo, monkeypatch, step, how):
    zoo.put("r.csv", TABLE.format(9))
    module = probe if step == "_probe" else spool
    go_on, larger = getattr(module, step), TABLE.format(125.5).replace("net,", "resnet,")

    def meddling(*arguments):
        zoo.put("r.csv" if how == "in place" else "../new.csv", larger)
        if how == "renamed":
            (zoo.home / "new.csv").replace(zoo.files / "r.csv")
        return go_on(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(module, step, meddling)
        zoo.audit(**QUICK)
    landed = zoo.rows("SELECT value, sha256 FROM measurements JOIN artifacts USING (version_id)")
    if step == "_probe":
        assert landed == [(0.1255, hashlib.sha256(larger.encode()).hexdigest())]
    else:
        assert (landed, zoo.column("SELECT code FROM problems")) == ([], ["being_written"])
        zoo.put("r.csv", TABLE.format(9))
        zoo.audit(**QUICK)
        assert zoo.column("SELECT value FROM measurements") == [0.009]


def test_a_log_that_only_grows_while_it_is_read_lands_as_it_was_hashed(zoo, monkeypatch):
    zoo.put("a.log", record(1))
    read = spool._read

    def appending(*arguments):
        zoo.put("a.log", record(1) + record(2))
        return read(*arguments)

    monkeypatch.setattr(spool, "_read", appending)
    zoo.audit(**QUICK)
    assert (zoo.rows(RECORDS, "a.log"), zoo.rows("FROM problems")) == ([(1, 1)], [])


def test_a_bug_in_a_reader_costs_its_file_and_makes_the_run_incomplete(zoo, monkeypatch):
    zoo.put_all({"a.log": record(), **all_samples()["ansor"]})
    with monkeypatch.context() as patch:
        patch.setitem(readers(), "autotvm", replace(readers()["autotvm"], read=lambda source: iter([1 / 0])))
        summary = zoo.audit(**QUICK)
    assert (summary.reasons, summary.files) == (["a reader crashed on a.log"], {"ok": 1, "rejected": 1})
    assert "ZeroDivisionError" in zoo.one("SELECT text FROM problems")
    assert zoo.audit(**QUICK).files == {"ok": 2}


@pytest.mark.parametrize("ruin", [shutil.rmtree, lambda folder: (folder / "a.log").unlink()], ids=["gone", "empty"])
def test_a_source_that_is_gone_or_empty_is_an_incomplete_run_that_deletes_nothing(zoo, ruin):
    zoo.put("a.log", record())
    zoo.audit(**QUICK)
    ruin(zoo.files)
    summary = zoo.audit(**QUICK)
    assert (summary.status, zoo.one("SELECT count(*) FROM tunings")) == ("incomplete", 1)
    assert zoo.rows("SELECT check_name, severity FROM findings") == [("source_unavailable", "error")]
    assert len(summary.mail) == 1
    zoo.put("a.log", record())
    assert (zoo.audit(**QUICK).status, zoo.rows("FROM findings")) == ("complete", [])


def test_a_warehouse_inside_the_zoo_is_not_audited(zoo):
    zoo.put("a.log", record())
    zoo.configure(top="workers = 0\nwarehouse = 'zoo/warehouse'")
    zoo.audit(**QUICK)
    assert zoo.audit(**QUICK).files_seen == 1


def test_two_sources_share_a_content(zoo):
    zoo.put("a.log", record())
    shutil.copytree(zoo.files, zoo.home / "mirror")
    zoo.configure("[[source]]\nurl = 'mirror'")
    zoo.audit(**QUICK)
    assert (stored(zoo), zoo.column("SELECT source FROM tunings ORDER BY 1")) == (1, ["mirror", "zoo"])


def test_workers_that_were_ended_after_a_long_read_start_again(zoo, monkeypatch):
    monkeypatch.setattr("zooaudit.ingest.read.LONG_READ_BYTES", 0)
    zoo.configure(top="workers = 1")
    with worker_pools(zoo.config) as pools:
        for name, cost in (("a.log", 0.1), ("b.log", 0.2)):
            zoo.put(name, record(cost))
            zoo.audit(only=[])
            assert pools.readers._pool is None
    assert zoo.column("SELECT path FROM tunings ORDER BY path") == ["a.log", "b.log"]
