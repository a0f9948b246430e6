"""The warehouse folder. Its one writer works in private and publishes copies, so readers and runs never meet.

zoo.duckdb -> gen/N/zoo.duckdb   the published warehouse
state/zoo.duckdb                 the writer's own database
state/lock                       held by whoever writes
"""

import errno
import fcntl
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

import duckdb
from duckdb import DuckDBPyConnection

from zooaudit.core.errors import UsageError, ZooauditError
from zooaudit.core.progress import Notice
from zooaudit.store import generations, runs, schema
from zooaudit.store.database import connect, transaction
from zooaudit.store.disk import sync
from zooaudit.store.faults import explained

NAME = generations.NAME
SPACE = "SELECT free_blocks, total_blocks, block_size FROM pragma_database_size() WHERE total_blocks > 0"
MOST_FREE_BYTES, MOST_FREE_SHARE = 4 * 2**20, 0.1
"""Over both, the file is compacted. Every run frees a few blocks, which the next one uses again."""


class Writer:
    """Access to the private database while the lock is held. The connection is opened on first use."""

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
            self._con = con = connect(self.file, memory_mb=self._memory_mb)
            try:
                with transaction(con):
                    schema.prepare(con)
            except BaseException:
                with suppress(duckdb.Error):  # a warehouse that is too new must stay unchanged
                    con.execute("PRAGMA disable_checkpoint_on_shutdown")
                self.close()
                raise
        return self._con

    def interrupt(self) -> None:
        """Stops the query that is running, from another thread."""
        if (con := self._con) is not None:
            with suppress(duckdb.Error):
                con.interrupt()

    def publish(self, keep: int) -> bool:
        """Publishes a copy, and closes `con`. Returns False, and publishes nothing, if the last run did not finish."""
        if runs.broke_off(self.con):
            return False
        self.con.execute("CHECKPOINT")
        free, total, block = self.con.execute(SPACE).fetchall()[0]
        if free * block > MOST_FREE_BYTES and free > total * MOST_FREE_SHARE:
            self._compact()
        self.close()  # copying a file that is open would drop DuckDB's lock on it
        generations.publish(self.folder, self.file)
        generations.prune(self.folder, keep)
        return True

    def close(self) -> None:
        con, self._con = self._con, None
        if con is not None:
            con.close()

    def _compact(self) -> None:
        """DuckDB never shrinks a file or merges what was appended in pieces, so the rows are copied to a new one."""
        self.close()
        with tempfile.TemporaryDirectory(dir=self.spool) as scratch:
            with connect(fresh := Path(scratch, NAME), memory_mb=self._memory_mb) as con:
                schema.prepare(con)
                con.execute("ATTACH '{}' AS worn (READ_ONLY)".format(str(self.file).replace("'", "''")))
                con.execute("DELETE FROM store.meta")
                for table in schema.tables():
                    con.execute(f"INSERT INTO {table} BY NAME FROM worn.{table}")
                con.execute("DETACH worn; CHECKPOINT")
            sync(fresh)
            fresh.replace(self.file)

    def _create(self) -> None:
        """Creates the database under a temporary name, because a half-created file could never be opened."""
        published = self.folder / NAME
        if published.exists():
            with reading(self.folder):  # refuses a newer format first
                raise ZooauditError(
                    f"{self.file} is missing, so the run would lose the history in {published}; to go on from that "
                    f"copy, run `{restore_command(self.folder)}`."
                )
        self.file.with_name(f"{NAME}.wal").unlink(missing_ok=True)
        with tempfile.TemporaryDirectory(dir=self.spool) as scratch:
            connect(Path(scratch, NAME)).close()
            Path(scratch, NAME).replace(self.file)


@contextmanager
def writing(
    folder: Path, *, wait_s: float = 0, memory_mb: int | None = None, progress: Callable[[str], None] = lambda _: None
) -> Iterator[Writer]:
    """Takes the lock, and clears away what a writer that was killed left behind."""
    writer = Writer(folder, memory_mb)
    with explained(folder), _lock_file(folder) as lock:
        _acquire(lock.fileno(), folder, wait_s, progress)
        shutil.rmtree(writer.spool, ignore_errors=True)
        writer.spool.mkdir()
        generations.sweep(folder)
        try:
            yield writer
        finally:
            writer.close()
            shutil.rmtree(writer.spool, ignore_errors=True)


def missing(folder: Path) -> UsageError:
    return UsageError(f"There is no warehouse in {folder}; run `zooaudit run ZOO` first, or pass --warehouse.")


def restore_command(folder: Path) -> str:
    """The shell command that restores the private database from the published copy."""
    published, private = (shlex.quote(str(path)) for path in (folder / NAME, folder / "state" / NAME))
    return f"rm -f {private}.wal && cp -L {published} {private}"


def _lock_file(folder: Path) -> TextIO:
    try:
        (folder / "state").mkdir(parents=True, exist_ok=True)
        return (folder / "state" / "lock").open("a")
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
            raise
        raise UsageError(f"Cannot write to the warehouse {folder}: {error.strerror}; choose another.") from None


def _acquire(lock: int, folder: Path, wait_s: float, progress: Callable[[str], None]) -> None:
    deadline, told = time.monotonic() + wait_s, False
    while True:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise ZooauditError(f"Another zooaudit is writing to {folder}; try again when it has ended.") from None
            if not told:
                progress(Notice(f"Another zooaudit is writing to {folder}; waiting for it"))
            told = True
            time.sleep(0.2)


@contextmanager
def reading(folder: Path) -> Iterator[DuckDBPyConnection]:
    """The published warehouse, read-only; or a copy of it, if someone holds it open for writing."""
    published = folder / NAME
    try:
        published.stat()
    except PermissionError:
        raise UsageError(f"This user may not read the warehouse in {folder}.") from None
    except OSError:
        raise missing(folder) from None
    with tempfile.TemporaryDirectory() as scratch:
        try:
            con = connect(published.resolve(), read_only=True)
        except duckdb.Error:
            try:
                con = connect(_copied(published, Path(scratch, NAME)), read_only=True)
            except (duckdb.Error, OSError) as error:
                raise ZooauditError(f"Cannot open {published} ({error}); `zooaudit doctor` says what to do.") from None
        with con:
            with explained(folder):
                schema.stored_version(con)
            yield con


@contextmanager
def reading_upgraded(folder: Path) -> Iterator[DuckDBPyConnection]:
    """As `reading`, but with today's views. If no run has upgraded the warehouse yet, a copy of it is."""
    with reading(folder) as con:
        if schema.stored_version(con) == schema.format_version():
            yield con
            return
    with tempfile.TemporaryDirectory() as scratch, writing(Path(scratch)) as writer:
        _copied(folder / NAME, writer.file)
        yield writer.con


@contextmanager
def peeking(folder: Path) -> Iterator[DuckDBPyConnection | None]:
    """The writer's own database, read-only; None while it is being written. A run that starts meanwhile waits."""
    file = folder / "state" / "lock"
    with file.open("r" if file.exists() else "a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            yield None
            return
        with connect(folder / "state" / NAME, read_only=True) as con:
            yield con


def _copied(file: Path, copy: Path) -> Path:
    """Copies the file in another process, because closing it here would release this process's DuckDB lock."""
    if (done := subprocess.run(["cp", "-L", file.absolute(), copy], capture_output=True, text=True)).returncode:
        raise OSError(done.stderr.strip())
    return copy
