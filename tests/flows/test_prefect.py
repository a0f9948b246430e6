"""The flow and its schedule, against real Prefect servers."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import httpx
import psutil
import pytest
from samples.tuning import log
from support.git import Repository
from support.git_server import PASSWORD, USER, serving
from support.prefect import PrefectServer, command, environment, free_port
from support.smtp import text, written

from zooaudit.store.warehouse import peeking

NO_SUITES = "".join(
    f"[checks.expect_{file.stem}]\nenabled = false\n"
    for file in (Path(__file__).parents[2] / "expectations").glob("*.json")
)
"""They would add seconds to each run."""


def until(condition, what):
    deadline = time.monotonic() + 240
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.2)
    return found


@contextmanager
def started(arguments, env, **options):
    """The command in a session of its own. `family()` gives what lives of it and of all that it started."""
    mark = uuid.uuid4().hex

    def family():
        found = []
        for each in psutil.process_iter():
            with suppress(psutil.Error):
                found += [each] * (each.environ().get("TEST_FAMILY") == mark)
        return found

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(arguments, env=env | {"TEST_FAMILY": mark}, start_new_session=True, **pipes, **options) as it:
        try:
            yield it, family
        finally:
            for each in family():
                with suppress(psutil.Error):
                    each.kill()


@pytest.fixture
def home(prefect_server, tmp_path):
    """A PREFECT_HOME with a profile for other work, which names a dead server and storage that does not exist."""
    (home := tmp_path / "prefect").mkdir()
    with (  # migrating an empty database is half of a server's start
        closing(sqlite3.connect(Path(prefect_server.env["PREFECT_HOME"], "prefect.db"))) as migrated,
        closing(sqlite3.connect(home / "prefect.db")) as copy,
    ):
        migrated.backup(copy)
    (home / "profiles.toml").write_text(
        f"""active = 'work'
        [profiles.work]
        PREFECT_API_URL = 'http://127.0.0.1:{free_port()}/api'
        PREFECT_API_DATABASE_CONNECTION_URL = 'sqlite+aiosqlite:///{tmp_path}/no/such/folder.db'
        PREFECT_DEFAULT_RESULT_STORAGE_BLOCK = 'local-file-system/of-other-work'"""
    )
    return home


@pytest.fixture
def private_zoo(tmp_path):
    """The URL, with its password, of a repository that holds one damaged log."""
    Repository(tmp_path / "zoo.git").commit({"cut.log": log({16: 0.001}) + "{cut short\n"})
    with serving(tmp_path) as server:
        yield f"git+http://{USER}:{PASSWORD}@{server.address}/zoo.git"


def behind_a_dead_proxy(home):
    variables = {name: value for name, value in environment(home).items() if "proxy" not in name.lower()}
    return variables | {
        "http_proxy": f"http://127.0.0.1:{free_port()}",
        "all_proxy": f"socks5://127.0.0.1:{free_port()}",
    }


def holding(secret, *folders):
    return [file for folder in folders for file in folder.rglob("*") if file.is_file() and secret in file.read_bytes()]


RUN_AND_KNOCK = """
import sys, httpx, prefect, zooaudit
from zooaudit.flows.server import start_embedded

print(zooaudit.run(sys.argv[1]).status)
print(httpx.post(f"{start_embedded().address}/api/flows/filter", trust_env=False).status_code)
"""


def test_a_default_run_has_a_server_with_a_login_and_ignores_proxy_and_profile(zoo, home, private_zoo):
    zoo.configure(NO_SUITES)
    options = {"env": behind_a_dead_proxy(home), "cwd": zoo.home, "capture_output": True, "text": True}
    done = subprocess.run([sys.executable, "-c", RUN_AND_KNOCK, private_zoo], **options)
    assert done.stdout.split() == ["complete", "401"], done.stderr
    assert holding(b"/zoo.git", home) and not holding(b"hunter2", home, zoo.warehouse)


def test_a_scheduled_run_fires_by_itself_and_mails(zoo, smtp, home, private_zoo):
    inbox = smtp()
    zoo.configure(inbox.toml() + NO_SUITES)
    quick = {"PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "1", "PREFECT_RUNNER_POLL_FREQUENCY": "1"}
    quick |= {"PREFECT_SERVER_SERVICES_SCHEDULER_MIN_SCHEDULED_TIME": "PT1S", "PREFECT_SERVER_UI_ENABLED": "false"}
    arguments = command("schedule", private_zoo, "--cron", "* * * * * *", "--timezone", "Asia/Tokyo")
    with started(arguments, behind_a_dead_proxy(home) | quick, cwd=zoo.home) as (schedule, family):
        said = [schedule.stdout.readline() for _ in range(4)]
        assert "Completed: Run 1" in said[3], said
        server = PrefectServer(re.search(r"http://127\.0\.0\.1:\d+", said[1])[0] + "/api", {})
        with pytest.raises(httpx.HTTPStatusError, match="401"):
            server.post("flow_runs/filter")
        login = Path(said[1].partition("the password is in ")[2].strip())
        assert login.stat().st_mode & 0o777 == 0o600
        server = server._replace(login=tuple(login.read_text().strip().split(":")))
        assert ["cut.log" in text(mail) for mail in inbox.mails] == [True]
        assert zoo.one("SELECT next_due_at - as_of FROM runs WHERE run_id = 1") <= timedelta(seconds=1)
        runs = server.post("flow_runs/filter", deployments={"name": {"any_": ["nightly"]}})
        first, *later = sorted((run for run in runs if run["run_count"]), key=lambda run: run["start_time"])
        assert first["auto_scheduled"] and first["state_name"] == "Completed"
        assert all(run["start_time"] > first["end_time"] for run in later)
        assert "Skipped" in {run["state_name"] for run in runs}  # those that fell due while it started
        of_first = {"flow_runs": {"id": {"any_": [first["id"]]}}}
        stages = {"crawl", "read", "land", "check", "publish", "notify"}
        until(lambda: {task["name"] for task in server.post("task_runs/filter", **of_first)} == stages, "stages show")
        artifacts = {each["key"]: each["data"] for each in server.post("artifacts/filter", **of_first)}
        assert artifacts.keys() == {f"zooaudit-{name}" for name in (*stages, "summary")}
        assert "opened #1: cut.log" in artifacts["zooaudit-summary"] and "rows landed" in artifacts["zooaudit-land"]
        os.killpg(schedule.pid, signal.SIGINT)
        rest = schedule.communicate(timeout=120)[0]
        assert (schedule.returncode, "Traceback" in rest) == (0, False), rest
        until(lambda: not family(), "no process is left")
    assert len(inbox.mails) == 1
    assert not holding(b"hunter2", home, zoo.warehouse)
    assert holding(server.login[1].encode(), home, zoo.warehouse) == [login]


PARENT = """
import errno, sys, prefect, zooaudit
from zooaudit.flows import nightly
from zooaudit.audit import pipeline

nightly.PAUSES_S[:] = [0, 0]
real, errors = pipeline.crawl_source, [OSError(errno.EIO, "once")]

def crawl(*arguments):
    if errors:
        raise errors.pop()
    return real(*arguments)

pipeline.crawl_source = crawl

@prefect.flow(flow_run_name=sys.argv[1])
def parent():
    return zooaudit.run().reasons

print(parent())
"""


def test_as_a_subflow_it_retries_a_stage_and_is_not_green_when_incomplete(zoo, prefect_server):
    zoo.files.rmdir()
    name, options = uuid.uuid4().hex, {"env": prefect_server.env, "cwd": zoo.home, "capture_output": True, "text": True}
    done = subprocess.run([sys.executable, "-c", PARENT, name], **options)
    assert done.stdout.startswith("['source zoo: cannot list"), done.stderr
    (parent,) = prefect_server.post("flow_runs/filter", flow_runs={"name": {"any_": [name]}})
    (child,) = prefect_server.post("flow_runs/filter", flow_runs={"parent_flow_run_id": {"any_": [parent["id"]]}})
    assert (parent["state_type"], child["state_type"], child["state_name"]) == ("COMPLETED", "FAILED", "Incomplete")


def test_a_run_that_prefect_cannot_start_records_and_mails_its_failure(zoo, tmp_path):
    url = f"http://127.0.0.1:{free_port()}/api"
    done = PrefectServer(url, environment(tmp_path) | {"PREFECT_API_URL": url}).zooaudit("run", cwd=zoo.home)
    (sentence,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (3, "")
    assert f"Prefect's server at {url} cannot be used" in sentence
    assert [url in text(mail) for mail in written(zoo.warehouse)] == [True]
    with peeking(zoo.warehouse) as con:
        assert con.execute("SELECT status FROM store.runs").fetchall() == [("failed",)]


def endless(zoo, top=""):
    (zoo.home / "own").mkdir()
    (zoo.home / "own/endless.sql").write_text(
        """SELECT 'x' AS subject, sum(hash(a.range * b.range)) = 0 AS failed, '' AS message
        FROM range(10000000) a, range(10000000) b"""
    )
    zoo.configure(top=f"check_folders = ['own']\n{top}")


def test_a_run_that_times_out_in_a_check_exits_3_with_one_sentence(zoo, prefect_server):
    endless(zoo, "workers = 0\ntimeout_minutes = 0.02")
    done = prefect_server.zooaudit("run", cwd=zoo.home)
    sentence = "The run was stopped after 0.02 minutes; raise `timeout_minutes` if it needs longer."
    assert (done.returncode, done.stdout, done.stderr) == (3, "", f"zooaudit: {sentence}\n")
    assert len(written(zoo.warehouse)) == 1


def test_sigterm_ends_a_run_and_its_workers(zoo, prefect_server):
    endless(zoo)
    zoo.put("a.log", log({16: 0.001}))
    zoo.configure(NO_SUITES, top="check_folders = ['own']\nworkers = 1")
    with started(command("run"), prefect_server.env, cwd=zoo.home) as (run, family):
        until(lambda: any("popen_loky" in " ".join(each.cmdline()) for each in family()), "a worker has started")
        run.terminate()
        said = run.communicate(timeout=120)[0]
        assert run.returncode in (130, 143) and "Traceback" not in said, said
        until(lambda: not family(), "no process is left")
    assert written(zoo.warehouse) == []
