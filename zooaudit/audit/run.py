"""Opens a run: locks the warehouse, starts the workers, and records a failure."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import NoReturn

import duckdb
from attrs import frozen

from zooaudit.audit.deadline import Deadline
from zooaudit.audit.failures import reason_of, reported
from zooaudit.audit.signals import interruptible
from zooaudit.checks.definitions import Check, all_checks
from zooaudit.config.cron import next_due
from zooaudit.config.settings import Config
from zooaudit.core.errors import ZooauditError, is_signal
from zooaudit.core.progress import Progress
from zooaudit.core.times import now, utc
from zooaudit.ingest.plan import CurrentRun
from zooaudit.ingest.pools import Pools, worker_pools
from zooaudit.operators.landing import require_runtimes
from zooaudit.store import runs
from zooaudit.store.faults import explained
from zooaudit.store.warehouse import Writer, writing


@frozen
class Run:
    """What every stage is given. It is no dataclass, because Prefect would search each field of one."""

    config: Config
    writer: Writer
    pools: Pools
    run_id: int
    as_of: datetime
    progress: Progress
    checks: Sequence[Check]
    command: str
    mail: bool
    writes_report: bool = True

    @property
    def con(self) -> duckdb.DuckDBPyConnection:
        return self.writer.con

    def for_crawl(self) -> CurrentRun:
        """Crawls that land together share one of these, so that a file in two sources is read once."""
        return CurrentRun(self.run_id, self.as_of, set())


@contextmanager
def opened(config: Config, *, as_of: datetime | None = None, command: str = "run", mail: bool = True) -> Iterator[Run]:
    """A run that ends in an error is recorded as failed, and mails that."""
    config.require_sources()
    require_runtimes(config)
    wait_s = config.lock_wait_minutes * 60
    deadline = Deadline(config.timeout_minutes if command == "run" else None)
    with (
        reported(config, mail=mail and command != "backfill"),
        worker_pools(config) as pools,
        writing(config.warehouse, wait_s=wait_s, memory_mb=config.memory_mb, progress=pools.progress) as writer,
    ):
        as_of, checks = utc(as_of) if as_of else now(), all_checks(config)
        run_id = runs.begin(writer.con, command, as_of, next_due(config.schedule, as_of) if command == "run" else None)
        try:
            with (
                explained(config.warehouse),
                interruptible(writer.interrupt),
                deadline.enforced(writer.interrupt, pools.close),
            ):
                yield Run(
                    config, writer, pools, run_id, as_of, deadline.checking(pools.progress), checks, command, mail
                )
        except Exception as error:
            if not is_signal(error):
                with suppress(duckdb.Error, OSError):
                    writer.close()  # after some errors DuckDB refuses every statement until it is opened again
                with suppress(duckdb.Error, OSError):
                    runs.fail(writer.con, run_id, reason_of(error))
            raise


def fail(config: Config, error: ZooauditError, *, mail: bool, as_of: datetime | None = None) -> NoReturn:
    """Records and mails a run that failed outside its stages, and raises the error."""
    with opened(config, as_of=as_of, mail=mail):
        raise error
