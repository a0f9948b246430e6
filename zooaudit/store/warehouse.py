"""The warehouse folder. Its one writer works in private and publishes copies, so readers and runs never meet.

zoo.duckdb -> gen/N/zoo.duckdb   the published warehouse
state/zoo.duckdb                 the writer's own database
state/lock                       held by whoever writes
"""

import fcntl
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from zooaudit.records.errors import UsageError, ZooauditError
from zooaudit.store import generations, schema
from zooaudit.store.database import connect, transaction

NAME = generations.NAME


class Writer:
    """The right to write, with a connection that is opened on demand."""

    def __init__(self, folder: Path, memory_mb: int | None) -> None:
        self.folder = folder
        self.file = folder / "state" / NAME
        self.spool = folder / "state" / "spool"
        self._memory_mb = memory_mb
        self._con: DuckDBPyConnection | None = None

    @property
    def con(self) -> DuckDBPyConnection:
        if self._con is None:
            if not self.file.exists():
                self._create()
            self._con = connect(self.file, memory_mb=self._memory_mb)
            with transaction(self._con):
                schema.prepare(self._con)
        return self._con

    def publish(self, keep: int) -> None:
        """Connections that were taken from `con` are closed by this."""
        self.con.execute("CHECKPOINT")
        self.close()  # copying a file that is open would drop DuckDB's lock on it
        generations.publish(self.folder, self.file)
        generations.prune(self.folder, keep)

    def close(self) -> None:
        con, self._con = self._con, None
        if con is not None:
            con.close()

    def _create(self) -> None:
        """Under another name first: a file that DuckDB was killed while creating cannot be opened."""
        published = self.folder / NAME
        if published.exists():
            with reading(self.folder):  # refuses a newer format first
                raise ZooauditError(
                    f"{self.file} is missing, so the run would lose the history in {published}; to go on from that "
                    f"copy, run `cp -L {published} {self.file}`."
                )
        with tempfile.TemporaryDirectory(dir=self.spool) as scratch:
            connect(Path(scratch, NAME)).close()
            Path(scratch, NAME).replace(self.file)


@contextmanager
def writing(
    folder: Path, *, wait_s: float = 0, memory_mb: int | None = None, tell: Callable[[str], None] = lambda _: None
) -> Iterator[Writer]:
    """Takes the lock, and clears away what a writer that was killed left behind."""
    writer = Writer(folder, memory_mb)
    try:
        writer.file.parent.mkdir(parents=True, exist_ok=True)
        lock = (folder / "state" / "lock").open("a")
    except OSError as error:
        raise UsageError(f"Cannot write to the warehouse {folder}: {error.strerror}; choose another.") from None
    with lock:
        _acquire(lock.fileno(), folder, wait_s, tell)
        shutil.rmtree(writer.spool, ignore_errors=True)
        writer.spool.mkdir()
        generations.sweep(folder)
        try:
            yield writer
        finally:
            writer.close()
            shutil.rmtree(writer.spool, ignore_errors=True)


def _acquire(lock: int, folder: Path, wait_s: float, tell: Callable[[str], None]) -> None:
    deadline, told = time.monotonic() + wait_s, False
    while True:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise ZooauditError(f"Another zooaudit is writing to {folder}; try again when it has ended.") from None
            if not told:
                tell(f"Another zooaudit is writing to {folder}; waiting for it")
            told = True
            time.sleep(0.2)


@contextmanager
def reading(folder: Path) -> Iterator[DuckDBPyConnection]:
    """The published warehouse, read-only; or a copy of it, if someone holds it open for writing."""
    published = folder / NAME
    if not published.exists():
        raise UsageError(f"There is no warehouse in {folder}; run `zooaudit run ZOO` first, or pass --warehouse.")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            con = connect(published.resolve(), read_only=True)
        except (duckdb.IOException, duckdb.ConnectionException):
            try:
                con = connect(Path(shutil.copyfile(published, Path(scratch, NAME))), read_only=True)
            except (duckdb.Error, OSError) as error:
                raise ZooauditError(f"Cannot open {published} ({error}); `zooaudit doctor` says what to do.") from None
        with con:
            schema.stored_version(con)
            yield con
