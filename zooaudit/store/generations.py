"""Published copies of the warehouse, each in a folder of its own behind the link `zoo.duckdb`.

DuckDB resolves the link, so a user's locks and write-ahead log stay in the generation that they opened. Renaming a new
file over an old path would let that log be replayed into it.
"""

import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path

from zooaudit.store.disk import sync

NAME = "zoo.duckdb"
STAMP = "as-published"


def publish(folder: Path, database: Path) -> None:
    number = max((int(old.name) for old in _generations(folder)), default=0) + 1
    sweep(folder)
    building = folder / "gen" / "building"
    building.mkdir(parents=True)
    try:
        copy = Path(shutil.copyfile(database, building / NAME))
        copy.chmod(0o644)  # 0444 would make a plain duckdb.connect() fail for all but root
        (building / STAMP).write_text(_stamp(copy))
        sync(copy, building / STAMP, building)
    except OSError:
        sweep(folder)
        raise
    generation = building.rename(building.with_name(f"{number:06}"))
    sync(generation.parent)
    link = folder / f".{NAME}.new"
    link.unlink(missing_ok=True)
    link.symlink_to((generation / NAME).relative_to(folder))
    link.replace(folder / NAME)
    sync(folder)


def sweep(folder: Path) -> None:
    for leftover in ("building", "removing"):
        shutil.rmtree(folder / "gen" / leftover, ignore_errors=True)


def prune(folder: Path, keep: int) -> None:
    """Removes old generations, except those that are open or that a user wrote to."""
    for generation in _generations(folder)[:-keep]:
        if not touched(generation) and not _is_open_here(generation / NAME):
            with suppress(OSError), (generation / NAME).open("r+b") as file:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not touched(generation):  # by a connection that closed a moment ago
                    shutil.rmtree(generation.rename(generation.with_name("removing")))


def written_to(folder: Path) -> list[Path]:
    """The generations that a user has changed. They are never removed."""
    return [generation for generation in _generations(folder) if touched(generation)]


def touched(generation: Path) -> bool:
    try:
        return (generation / f"{NAME}.wal").exists() or (generation / STAMP).read_text() != _stamp(generation / NAME)
    except OSError:
        return True


def _generations(folder: Path) -> list[Path]:
    return sorted((path for path in (folder / "gen").glob("*") if path.name.isdigit()), key=lambda path: int(path.name))


def _is_open_here(file: Path) -> bool:
    """Whether this process has the file open. Testing the lock cannot tell, and would release it."""
    with suppress(OSError):
        status = file.stat()
        for descriptor in Path("/dev/fd").iterdir():
            with suppress(OSError):
                if os.path.samestat(os.fstat(int(descriptor.name)), status):
                    return True
    return False


def _stamp(file: Path) -> str:
    status = file.stat()
    return f"{status.st_size} {status.st_mtime_ns}\n"
