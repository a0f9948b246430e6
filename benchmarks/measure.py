"""Times a command with all of its processes."""

import os
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    """User and system time of the command and every process that it started and waited for."""
    peak_mib: float
    """The most that all of them held at once, as the sum of resident sizes, sampled five times a second."""


Job = Callable[[], Cost]


def in_turns(*jobs: Job, rounds: int = 3) -> list[Cost]:
    """The least figures of each job, since noise only ever adds. They take turns, so a slow minute hits them all."""
    table = [[each() for each in jobs] for _ in range(rounds)]
    return [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*table, strict=True)]


def job(*command: str | Path) -> Job:
    return lambda: measure(*command)


def measure(*command: str | Path) -> Cost:
    started, peak, ended = time.perf_counter(), [0], threading.Event()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def watch() -> None:
        while not ended.wait(0.2):
            with suppress(psutil.Error):
                root = psutil.Process(child.pid)
                peak[0] = max(peak[0], sum(each.memory_info().rss for each in (root, *root.children(recursive=True))))

    threading.Thread(target=watch, daemon=True).start()
    errors = child.stderr.read() if child.stderr else b""
    _, status, usage = os.wait4(child.pid, 0)
    wall_s, child.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
    ended.set()
    if child.returncode:
        raise SystemExit(f"{command} exited {child.returncode}:\n{errors.decode()[-2000:]}")
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, peak[0] / 2**20)
