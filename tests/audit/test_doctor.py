import json
import shutil
import subprocess
import sys
from datetime import timedelta

import duckdb
import pytest
from samples import all_samples
from samples.tuning import log
from support.smtp import PASSWORD, PASSWORD_ENV
from support.zoo import Zoo

from zooaudit import ZooauditError
from zooaudit.alerts.outbox import Outbox
from zooaudit.audit import doctor
from zooaudit.audit.run import fail
from zooaudit.cli import invoke
from zooaudit.store.warehouse import writing


@pytest.fixture(scope="module")
def audited(tmp_path_factory, empty_warehouse):
    """Every format, a copy, a rejected file, and a log that has grown."""
    zoo = Zoo(tmp_path_factory.mktemp("audited"))
    shutil.copytree(empty_warehouse, zoo.warehouse)
    for name, files in all_samples().items():
        zoo.put_all(files, under=f"{name}/")
    zoo.put_all({"page-symbol.json": "<html></html>", "a.log": log({8: 0.001}), "copy.log": log({8: 0.001})})
    zoo.audit(only=["file_damaged"])
    zoo.put("a.log", log({8: 0.001, 16: 0.002, 24: 0.003}) + "{cut")
    zoo.audit(only=["file_damaged"])
    return zoo.home


@pytest.fixture
def zoo(audited, tmp_path):
    return Zoo(shutil.copytree(audited, tmp_path / "home", symlinks=True))


@pytest.fixture
def faults(zoo, capsys):
    def run(*options, status=3):
        exit_status = invoke(["doctor", "--json", "--config", str(zoo.config_file), *options])
        found = [each for each in json.loads(capsys.readouterr().out)["diagnoses"] if each["status"] == "fault"]
        assert exit_status == (status if found else 0)
        assert all(each["advice"] for each in found)
        return [f"{each['area']}: {each['message']} => {each['advice']}" for each in found]

    return run


def alter(zoo, file, statement):
    with duckdb.connect(str(zoo.warehouse / file)) as con:
        con.execute(statement)


def test_an_intact_set_up_has_nothing_wrong_and_needs_no_prefect(zoo):
    script = "import sys, zooaudit.cli as cli; print(cli.invoke(sys.argv[1:]), 'prefect' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, "doctor", "--deep"], cwd=zoo.home, capture_output=True)
    assert done.stdout.decode().splitlines()[-2:] == ["Nothing is wrong.", "0 False"]


def test_a_deleted_and_an_orphaned_row_are_named(zoo, faults):
    alter(zoo, "state/zoo.duckdb", "DELETE FROM store.tuning_rows WHERE cost_s = 0.003 AND line = 3")
    alter(
        zoo, "state/zoo.duckdb", "INSERT INTO store.op_rows SELECT * REPLACE (7 AS part_id) FROM store.op_rows LIMIT 1"
    )
    orphaned, deleted = faults()
    assert "state/zoo.duckdb: store.tuning_rows has 1 row of zoo/a.log, where 2 landed" in deleted
    assert "store.op_rows has 1 row of part 7, which belongs to no artifact" in orphaned
    subprocess.run(deleted.split("`")[1], shell=True, check=True)
    assert faults() == []


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        ("DELETE FROM store.files WHERE path = 'a.log'", "lost its row for zoo/a.log"),
        ("DELETE FROM store.incidents", "is not in store.incidents"),
        ("DELETE FROM store.contents WHERE status = 'rejected'", "is not in store.contents"),
    ],
)
def test_a_published_copy_that_was_altered_is_mended_by_a_run(zoo, faults, statement, named):
    alter(zoo, "zoo.duckdb", statement)
    found = faults()
    assert found and all(named in fault and "Run `zooaudit run`" in fault for fault in found)


def test_a_damaged_database_is_named(zoo, faults):
    (zoo.warehouse / "state/zoo.duckdb").write_bytes(b"x" * 20_000)
    (fault,) = faults()
    assert "state/zoo.duckdb: " in fault and "cp -L" in fault


def test_deep_names_an_altered_byte_but_not_added_lines(zoo, faults):
    zoo.put("a.log", (zoo.files / "a.log").read_text().replace("0.002", "0.009"))
    zoo.put("copy.log", log({8: 0.001, 16: 0.002}))
    assert faults() == []
    (fault,) = faults("--deep")
    assert fault.startswith("source: zoo: a.log no longer has the bytes")


def test_a_bad_config_check_or_suite_is_named(zoo, faults):
    zoo.configure(top="worker = 1")
    assert ["did you mean `workers`" in fault for fault in faults(status=2)] == [True]
    (zoo.home / "own").mkdir()
    (zoo.home / "own/good.sql").write_text("SELECT path AS subject, false AS failed, '' AS message FROM artifacts")
    (zoo.home / "own/bad.sql").write_text("SELECT * FROM nowhere")
    (zoo.home / "own/cut.json").write_text("{")
    zoo.configure(top="check_folders = ['own']\nsuite_folders = ['own']")
    assert [fault.split(" is broken")[0] for fault in faults(status=2)] == [
        "config: check bad",
        "config: check expect_cut",
    ]


def test_a_runtime_that_would_stop_every_run_is_named(zoo, faults):
    zoo.configure("[[artifact]]\nmatch = '**'\nruntime = 'ncnn 19990101'")
    assert ["which is no built-in runtime" in fault for fault in faults(status=2)] == [True]


def test_mail_is_tried_up_to_the_login(zoo, faults, smtp, monkeypatch):
    server = smtp(security="starttls", login=True)
    zoo.configure(server.toml())
    monkeypatch.setenv(PASSWORD_ENV, PASSWORD)
    assert faults() == []
    monkeypatch.setenv(PASSWORD_ENV, "wrong")
    assert ["535" in fault for fault in faults()] == [True]
    assert server.mails == []


def test_a_gone_source_waiting_mail_a_full_disk_and_a_failed_run(zoo, faults, monkeypatch):
    with pytest.raises(ZooauditError):
        fail(zoo.config, ZooauditError("It broke."), mail=False)
    shutil.rmtree(zoo.files)
    Outbox(zoo.warehouse).put(b"To: keeper@example.org\n\n", "0", "key", to_send=True)
    monkeypatch.setattr(doctor, "SPARE_BYTES", 2**62)
    found = faults()
    assert [fault.split(":")[0] for fault in found] == ["source", "outbox", "disk", "last run"]
    assert "failed (It broke)" in found[-1]


@pytest.mark.parametrize(
    ("age_h", "due_h", "is_late"), [(47, None, False), (49, None, True), (25, 24, True), (100, 168, False)]
)
def test_an_overdue_run_is_a_fault(zoo, faults, age_h, due_h, is_late):
    with duckdb.connect(str(zoo.warehouse / "state/zoo.duckdb")) as con:
        hours = [timedelta(hours=age_h), due_h and timedelta(hours=due_h)]
        con.execute("UPDATE store.runs SET started_at = started_at - ?, next_due_at = as_of + ?::INTERVAL", hours)
    assert [fault.split(":")[0] for fault in faults()] == ["last run"] * is_late


def test_a_run_under_way_or_no_warehouse_yet_is_no_fault(zoo, faults):
    with writing(zoo.warehouse) as writer:
        writer.con.execute("SELECT 1")
        assert faults() == []
    shutil.rmtree(zoo.warehouse)
    assert faults() == []
    assert not zoo.warehouse.exists()
