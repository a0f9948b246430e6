"""Kills audits with SIGKILL at random moments, and checks that nothing is lost.

    python benchmarks/kill_runs.py [--kills 50] [--nights 5] [--seed 1] [--prefect]

A simulated zoo changes every night and is audited into two warehouses: one by unbroken runs, the other by runs that
are killed and then one that is not. After each kill the second must show the whole of last night or of tonight. After
each night the two must have the same rows and have sent the same mails. This shows process death, not power loss.
"""

import argparse
import email.policy
import hashlib
import json
import os
import random
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

FIRST_NIGHT = datetime(2031, 3, 1, 2)
STEPS = ("Opening", "Crawling", "Reading", "Landing", "Checking", "Publishing", "Mailing")
OF_THE_RUN = re.compile(r"run_id|.*_run|.*version_id|started_at|finished_at|untold|compared|not_compared")
"""Columns that depend on how many runs it took, or on whether the mail has gone yet."""


def change_zoo(zoo: Path, night: int, records: int) -> None:
    """Each night a log grows, a damaged log comes and the last is mended, a kernel slows, and results are added."""
    chance = random.Random(night)

    def record(channels: int, cost: float) -> str:
        tensors = [["TENSOR", shape, "float32"] for shape in ([1, channels, 28, 28], [channels, channels, 3, 3])]
        task = ["llvm", "conv2d_nchw.x86", [*tensors, [1, 1], [1, 1, 1, 1], [1, 1], "float32"], {}]
        knobs = {"index": chance.randrange(10**6), "code_hash": None, "entity": [["tile_ow", "sp", [-1, 4]]]}
        return json.dumps({"input": task, "config": knobs, "result": [[cost], 0, 1.5, 1.9e9], "version": 0.2}) + "\n"

    zoo.mkdir(exist_ok=True)
    with (zoo / "search.log").open("a") as log:
        log.writelines(record(8 * chance.randint(1, 40), chance.randint(8, 16) / 1024) for _ in range(records))
    (zoo / f"best-{night // 3}.log").write_text(record(16, 2 ** (night % 3) / 1024))
    (zoo / f"cut-{night}.log").write_text(record(24, 1 / 512) + '{"input": [\n' + record(32, 1 / 512))
    if night:
        (zoo / f"cut-{night - 1}.log").write_text(record(24, 1 / 512) + record(32, 1 / 512))
    rows = []
    for hour in range(0, 24, 4):
        at = FIRST_NIGHT + timedelta(days=night - 1, hours=hour)
        times = [(20 if model == 0 and night > 2 else 10) + chance.randrange(4) / 16 for model in range(20)]
        rows += [f"net{model},board,latency,{ms},ms,{at}\n" for model, ms in enumerate(times)]
    (zoo / f"results-{night}.csv").write_text("model,device,metric,value,unit,measured_at\n" + "".join(rows))


def snapshot(warehouse: Path) -> dict[str, Any] | None:
    """The row count and a checksum of every public view, apart from what names a run. None if nothing is published."""
    file = warehouse / "zoo.duckdb"
    if not file.is_symlink():
        return None
    duckdb.connect(str(file), read_only=True).close()
    return checksums(file.resolve(), hashlib.sha256(file.read_bytes()).digest())


@cache
def checksums(file: Path, sha256: bytes) -> dict[str, Any]:
    """The same bytes have the same rows, and most kills leave the published file as it was."""
    from zooaudit.store.integrity import defects
    from zooaudit.subjects import PART_TABLES

    with duckdb.connect(str(file), read_only=True, config={"threads": 1}) as con:
        found: dict[str, Any] = {"defects": list(defects(con, PART_TABLES))}
        found["last run"] = con.execute("SELECT arg_max(status, run_id) FROM runs").fetchall()
        for view, columns in con.execute(
            """SELECT schema_name || '.' || table_name, list(column_name ORDER BY column_index) FROM duckdb_columns()
            WHERE NOT internal AND schema_name <> 'store' AND table_name NOT IN ('runs', 'uncompared')
            GROUP BY ALL"""
        ).fetchall():
            kept = ", ".join(f'"{name}"' for name in columns if not OF_THE_RUN.fullmatch(name))
            found[view] = con.execute(f"SELECT count(*), sum(hash({kept})) FROM {view}").fetchall()
    return found


class Inbox:
    """A real SMTP server on loopback."""

    def __init__(self) -> None:
        from aiosmtpd.controller import Controller

        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.mails: list[Any] = []
        self.server = Controller(self, hostname="127.0.0.1", port=self.port, server_hostname="inbox", ready_timeout=60)

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def alerts(self, to: str) -> list[tuple[str, set[str]]]:
        """Each mail's subject and incidents. A repeat under the same Message-ID counts once, as in a mail client."""
        distinct = {mail["Message-ID"]: mail for mail in self.mails if mail["To"].startswith(to)}.values()
        # What was compared depends on the number of runs: the first to finish sets the baselines.
        gists = [(m["Subject"].partition(" (compared")[0], m.get_body(("plain",)).get_content()) for m in distinct]
        return [(subject, set(re.findall(r"#\d+", text))) for subject, text in gists]


class Side:
    """One of the two warehouses."""

    def __init__(self, home: Path, name: str, inbox: Inbox, options: argparse.Namespace) -> None:
        self.warehouse, self.config, self.prefect = home / name, home / f"{name}.toml", options.prefect
        self.config.write_text(
            f"warehouse = '{name}'\nworkers = {options.workers}\n[[source]]\nurl = 'zoo'\n"
            f"[mail]\nhost = '127.0.0.1'\nport = {inbox.port}\nsecurity = 'none'\nto = ['{name}@example.org']\n"
        )

    def run(self, night: int, kill_at: tuple[str, float] | None = None) -> tuple[dict[str, float], bool]:
        """`kill_at` is a step and the seconds into it. Gives the time that each step took, and if it was killed."""
        command = [sys.executable, __file__, "--child", str(self.config), str(night), *["--prefect"] * self.prefect]
        env = {"PREFECT_HOME": str(self.config.with_name("prefect")), "PREFECT_LOGGING_LEVEL": "CRITICAL", **os.environ}
        began: dict[str, float] = {}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env, start_new_session=True) as child:
            for line in child.stdout or ():
                if (step := line.split()[0]) in (*STEPS, "Done"):
                    began.setdefault(step, time.monotonic())
                if kill_at and step in STEPS[STEPS.index(kill_at[0]) :]:
                    time.sleep(kill_at[1])
                    with suppress(ProcessLookupError):
                        os.killpg(child.pid, signal.SIGKILL)
                    break
        require(child.returncode in (0, -signal.SIGKILL), f"night {night}: a run exited with {child.returncode}")
        ends = list(began.values())[1:]
        return {step: end - began[step] for step, end in zip(began, ends, strict=False)}, child.returncode != 0


def experiment(home: Path, inbox: Inbox, options: argparse.Namespace) -> None:
    chance = random.Random(options.seed)
    unbroken, broken = (Side(home, name, inbox, options) for name in ("unbroken", "broken"))
    kills: Counter[str] = Counter()
    shown: Counter[str] = Counter()
    before = None
    for night in range(options.nights):
        change_zoo(home / "zoo", night, options.records)
        took, _ = unbroken.run(night)
        tonight = snapshot(unbroken.warehouse)
        require(tonight and not tonight["defects"], f"night {night}: the unbroken run left {tonight}")
        while due := options.kills * (night + 1) // options.nights - kills.total():
            # In order, since a step that an earlier attempt completed has nothing left to do.
            for step in sorted(chance.choices(list(took), k=due), key=STEPS.index):
                if broken.run(night, (step, chance.uniform(0, took[step])))[1]:
                    kills[step] += 1
                seen = snapshot(broken.warehouse)
                require(seen in (before, tonight), f"night {night}, killed in {step}: {differences(seen, tonight)}")
                shown["tonight" if seen == tonight else "last night"] += 1
        broken.run(night)
        seen = snapshot(broken.warehouse)
        require(seen == tonight, f"night {night}, after the final run: {differences(seen, tonight)}")
        alerts = inbox.alerts("unbroken@"), inbox.alerts("broken@")
        require(len(alerts[0]) == night + 1 and alerts[0] == alerts[1], f"night {night}: the mails differ: {alerts}")
        before = tonight
    mails = len(inbox.alerts("unbroken@"))
    print(f"{kills.total()} kills over {options.nights} nights, seed {options.seed}")
    print("  aimed at:", ", ".join(f"{step.lower()} {kills[step]}" for step in STEPS))
    print("  the warehouse then showed the whole of:", ", ".join(f"{what} {n}" for what, n in shown.items()))
    print(f"  after each final run all {len(before or ()) - 2} views equalled those of unbroken runs")
    print(f"  {mails} of {mails} mails arrived; repeats under the same Message-ID: {len(inbox.mails) - 2 * mails}")


def differences(seen: dict[str, Any] | None, expected: dict[str, Any] | None) -> dict[str, Any]:
    seen = seen or {}
    return {view: (seen.get(view), rows) for view, rows in (expected or {}).items() if seen.get(view) != rows}


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {otherwise}")


def child(config: str, night: int, prefect: bool) -> None:
    """One audit, which names each step as it starts. Without Prefect it also leaves out the suites' slow import."""

    from attrs import evolve

    from zooaudit import run
    from zooaudit.audit.pipeline import audit
    from zooaudit.audit.run import opened
    from zooaudit.config.loading import load
    from zooaudit.core.arrow import spare_pandas
    from zooaudit.ingest.pools import worker_pools

    def tell(step: str) -> None:
        print(step, flush=True)

    spare_pandas()
    as_of = FIRST_NIGHT + timedelta(days=night)
    tell("Opening")
    if prefect:
        summary = run(config=config, as_of=as_of, progress=tell)
    else:
        with worker_pools(load(config), tell) as pools, opened(load(config), as_of=as_of) as this:
            pools.suite_pool.count = 0
            summary = audit(evolve(this, checks=[check for check in this.checks if not check.suite]))
    tell("Done")
    require(not summary.reasons, f"the run is incomplete: {summary.reasons}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("kills", 50), ("nights", 5), ("seed", 1), ("records", 5000), ("workers", 2)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--prefect", action="store_true", help="run the flow, and not just its stages")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        child(options.child[0], int(options.child[1]), options.prefect)
        return
    inbox = Inbox()
    inbox.server.start()
    try:
        with tempfile.TemporaryDirectory() as home:
            experiment(Path(home), inbox, options)
    finally:
        inbox.server.stop()


if __name__ == "__main__":
    main()
