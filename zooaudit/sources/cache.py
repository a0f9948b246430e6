"""Local copies of files that are slow to get, so that hashing a file and reading its parts fetch it once per run."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from zooaudit.core.ids import digest

SCRATCH: ContextVar[Path | None] = ContextVar("scratch", default=None)
"""On a worker that may be on another machine: a folder of its own, which lasts as long as the run."""


class Cache:
    """Lies in the run's spool, which is emptied when the run ends."""

    def __init__(self, warehouse: Path) -> None:
        self._spool = warehouse / "state" / "spool"

    def open(self, key: str, fetch: Callable[[BinaryIO], None]) -> BinaryIO:
        """`fetch` writes the bytes, unless a process of this run did so before. `key` names them."""
        home = self._spool if os.access(self._spool, os.W_OK) else SCRATCH.get()
        if home is None:
            return _uncached(fetch)
        file = home / "fetched" / digest(key)
        if not file.exists():
            unfinished = file.with_suffix(".part")
            with locked(file.with_suffix(".lock")):
                try:
                    if not file.exists():
                        with unfinished.open("wb") as sink:
                            fetch(sink)
                        unfinished.replace(file)
                finally:
                    unfinished.unlink(missing_ok=True)
        return file.open("rb")

    def clear(self) -> None:
        shutil.rmtree(self._spool / "fetched", ignore_errors=True)


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Waits for other processes and threads that hold the same lock file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _uncached(fetch: Callable[[BinaryIO], None]) -> BinaryIO:
    file = tempfile.TemporaryFile()  # noqa: SIM115  # the caller closes it
    try:
        fetch(file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return file
