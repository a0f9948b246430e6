import subprocess
import sys
import threading
from contextlib import contextmanager

import duckdb
import pytest
from samples.tuning import log

from zooaudit import ZooauditError
from zooaudit.cli import invoke
from zooaudit.store import warehouse
from zooaudit.store.warehouse import restore_command, writing

HOLD = """import duckdb, sys
con = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True")
for query in sys.stdin:
    print(con.execute(query).fetchall(), flush=True)"""


@contextmanager
def held(file, read_only=False):
    """A connection in another process, as a function from a query to its printed rows."""
    command = [sys.executable, "-c", HOLD, file, str(read_only)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as user:

        def ask(query):
            print(query, file=user.stdin, flush=True)
            return user.stdout.readline().strip()

        assert ask("SELECT 1") == "[(1,)]"
        yield ask


def publish(zoo, times=1):
    for _ in range(times):
        with writing(zoo.warehouse) as writer:
            writer.publish(keep=1)
    return sorted(int(path.name) for path in (zoo.warehouse / "gen").iterdir())


def test_a_read_write_connection_does_not_disturb_three_runs(zoo, capsys):
    def count():
        query = "SELECT count(*) AS n FROM tunings"
        assert invoke(["sql", query, "--format", "csv", "--config", str(zoo.config_file)]) == 0
        return int(capsys.readouterr().out.split()[1])

    zoo.configure(top="workers = 0\nkeep_generations = 1")
    zoo.put("0.log", log({16: 0.001}))
    zoo.audit(only=["file_damaged"])
    with held(zoo.warehouse / "zoo.duckdb") as ask:
        ask("CREATE TABLE mine AS SELECT 7")
        ask("DELETE FROM store.tuning_rows")
        assert count() == 1
        for night in (1, 2, 3):
            zoo.put(f"{night}.log", log({16: 0.001 + night}))
            assert zoo.audit(only=["file_damaged"]).status == "complete"
            assert count() == night + 1
        assert ask("SELECT *, (SELECT count(*) FROM tunings) FROM mine") == "[(7, 0)]"
    assert publish(zoo) == [1, 5]
    with duckdb.connect(str(zoo.warehouse / "gen/000001/zoo.duckdb"), read_only=True) as con:
        assert con.execute("FROM mine").fetchall() == [(7,)]


def test_a_generation_is_pruned_only_when_nobody_has_it_open(zoo):
    publish(zoo)
    with held(zoo.warehouse / "zoo.duckdb", read_only=True):
        publish(zoo)
        with duckdb.connect(str(zoo.warehouse / "zoo.duckdb")):
            assert publish(zoo, 2) == [1, 2, 4]
    assert publish(zoo) == [5]


def test_a_second_writer_leaves_or_waits(zoo):
    zoo.configure(top="workers = 0\nlock_wait_minutes = 0")
    waiting, order = threading.Event(), []

    def second():
        with writing(zoo.warehouse, wait_s=60, progress=lambda _: waiting.set()):
            order.append("second")

    with writing(zoo.warehouse):
        with pytest.raises(ZooauditError, match="Another zooaudit is writing"):
            zoo.audit()
        (thread := threading.Thread(target=second)).start()
        assert waiting.wait(60)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]


def test_a_lost_private_database_is_restored_from_the_published_one(zoo):
    zoo.put("a.log", log({16: 0.001}))
    zoo.audit(only=["file_damaged"])
    with duckdb.connect(str(zoo.warehouse / "zoo.duckdb")) as con:
        con.execute("CREATE TABLE mine AS SELECT 7; UPDATE store.meta SET value = 'older' WHERE key = 'views'")
    (zoo.warehouse / "state/zoo.duckdb").unlink()
    with pytest.raises(ZooauditError, match="would lose the history") as refusal:
        zoo.audit()
    assert restore_command(zoo.warehouse) in str(refusal.value)
    subprocess.run(restore_command(zoo.warehouse), shell=True, check=True)
    summary = zoo.audit(only=["file_damaged"])
    assert (summary.run_id, summary.files_read) == (2, 0)


def test_compacting_keeps_every_row_and_the_next_run_goes_on(zoo, monkeypatch):
    for cost in (1, 2):
        zoo.put("a.log", log({8: cost}))
        zoo.audit(only=["tuning_slower"])
    tables = zoo.column("SELECT table_name FROM duckdb_tables() ORDER BY 1")
    before = {table: zoo.rows(f"FROM store.{table} ORDER BY ALL") for table in tables}
    size = (zoo.warehouse / "zoo.duckdb").stat().st_size
    monkeypatch.setattr(warehouse, "MOST_FREE_BYTES", 0)
    monkeypatch.setattr(warehouse, "MOST_FREE_SHARE", 0)
    with warehouse.writing(zoo.warehouse) as writer:
        writer.publish(3)
    assert (zoo.warehouse / "zoo.duckdb").stat().st_size < size
    assert {table: zoo.rows(f"FROM store.{table} ORDER BY ALL") for table in tables} == before
    monkeypatch.undo()
    summary = zoo.audit(only=["tuning_slower"])
    assert (summary.files_read, summary.news, summary.open_incidents) == (0, [], 1)
