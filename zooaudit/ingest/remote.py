"""What runs on a worker of a cluster, which shares no disk with the writer. Rows go back as Arrow streams."""

import pickle
import shutil
import tempfile
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from zooaudit.core.errors import ZooauditError
from zooaudit.core.limits import Limits
from zooaudit.ingest.plan import Job
from zooaudit.ingest.spool import Outcome, read_jobs
from zooaudit.sources.base import Source
from zooaudit.sources.cache import SCRATCH
from zooaudit.subjects import readers


class Parcel(NamedTuple):
    outcomes: dict[int, Outcome]
    """By part."""
    streams: dict[str, bytes]
    """By table."""

    def unpack(self, spool: Path) -> dict[str, Path]:
        files = {table: spool / f"{uuid.uuid4().hex}.arrow" for table in self.streams}
        for table, file in files.items():
            file.write_bytes(self.streams[table])
        return files


def read_parcel(source: Source, limits: Limits, jobs: Sequence[Job]) -> Parcel:
    with tempfile.TemporaryDirectory(dir=SCRATCH.get()) as folder:
        outcomes, files = read_jobs(source, limits, Path(folder), jobs)
        return Parcel(outcomes, {table: file.read_bytes() for table, file in files.items()})


def reader_versions() -> dict[str, int]:
    return {name: reader.version for name, reader in readers().items()}


def serve(run: str, versions: dict[str, int], order: bytes) -> Any:
    """`order` is the work and its batch, pickled: Dask would otherwise search every tuple in it for tasks."""
    from distributed import get_worker

    if versions != reader_versions():  # its rows would be stored as if the writer's readers had made them
        raise ZooauditError("A Dask worker has another release of zooaudit; install the same one on every machine.")
    scratch = _scratch(run, get_worker())
    scratch.mkdir(exist_ok=True)
    token = SCRATCH.set(scratch)
    try:
        work, batch = pickle.loads(order)
        return work(batch)
    finally:
        SCRATCH.reset(token)


def clean_up(run: str, dask_worker: Any) -> None:
    shutil.rmtree(_scratch(run, dask_worker), ignore_errors=True)


def _scratch(run: str, worker: Any) -> Path:
    return Path(worker.local_directory, f"zooaudit-{run}")
