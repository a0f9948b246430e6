import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.smtp import text, written

from zooaudit import ZooauditError
from zooaudit.audit.run import opened
from zooaudit.store.warehouse import peeking

ENDLESS = "SELECT sum(hash(a.range * b.range)) FROM range(10000000) a, range(10000000) b"


def in_a_query(audit):
    audit.writer.con.execute(ENDLESS).fetchall()


def in_a_worker(audit):
    list(audit.pools.readers.map(time.sleep, [3600]))


def in_python(audit):
    time.sleep(3600)


def last_run(zoo):
    with peeking(zoo.warehouse) as con:
        return con.execute("SELECT status, reasons FROM store.runs").fetchall()[-1]


@pytest.mark.parametrize(
    ("stuck", "in_a_thread"),
    [(in_a_query, False), (in_a_query, True), (in_a_worker, False), (in_a_worker, True), (in_python, False)],
)
def test_a_stuck_run_is_stopped_recorded_and_mailed(zoo, stuck, in_a_thread):
    zoo.configure(top="workers = 1\ntimeout_minutes = 0.002")

    def run():
        with opened(zoo.config) as audit:
            stuck(audit)

    with pytest.raises(ZooauditError, match=r"stopped after 0.002 minutes") as error, ThreadPoolExecutor(1) as pool:
        pool.submit(run).result() if in_a_thread else run()
    assert last_run(zoo) == ("failed", [str(error.value)])
    assert ["timeout_minutes" in text(mail) for mail in written(zoo.warehouse)] == [True]


def test_a_run_within_its_time_is_left_alone(zoo):
    zoo.configure(top="workers = 0\ntimeout_minutes = 60")
    before = signal.getsignal(signal.SIGUSR1)
    assert zoo.audit(only=["file_damaged"]).status == "complete"
    assert signal.getsignal(signal.SIGUSR1) == before


def test_ctrl_c_in_a_query_is_an_interruption_and_no_failure(zoo):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), opened(zoo.config) as audit:
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            audit.writer.con.execute("SET threads = 1")  # one long task, in which DuckDB never looks for signals
            audit.writer.con.execute(f"CREATE TEMP TABLE endless AS {ENDLESS}")
    finally:
        signal.signal(signal.SIGINT, before)
    assert last_run(zoo) == ("interrupted", None)
    assert written(zoo.warehouse) == []
