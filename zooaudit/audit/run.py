"""One audit: the stages in order, over one locked warehouse. The Prefect flow runs each as a task."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import NoReturn

import duckdb

from zooaudit.alerts.notify import drop_backfill_news, notify
from zooaudit.audit.catch_up import catch_up
from zooaudit.audit.check import check
from zooaudit.audit.deadline import Deadline
from zooaudit.audit.failures import reason_of, reported
from zooaudit.audit.signals import interruptible
from zooaudit.checks.definitions import all_checks
from zooaudit.config.cron import next_due
from zooaudit.config.settings import Config
from zooaudit.core.errors import ZooauditError, is_signal
from zooaudit.core.summary import Summary
from zooaudit.core.times import now, utc
from zooaudit.ingest.crawl import crawl
from zooaudit.ingest.land import Landed, land
from zooaudit.ingest.plan import CurrentRun, Plan
from zooaudit.ingest.pools import Pools, worker_pools
from zooaudit.ingest.read import Read, read
from zooaudit.operators.landing import require_runtimes
from zooaudit.report import gather
from zooaudit.sources import open_source
from zooaudit.store import runs
from zooaudit.store.faults import explained
from zooaudit.store.warehouse import NAME, Writer, writing

Stage = Callable[[], None]


class Audit:
    """What the stages of one run share."""

    def __init__(self, config: Config, writer: Writer, pools: Pools, as_of: datetime, command: str, mail: bool) -> None:
        self.config, self.writer, self.pools, self.mail, self.tell = config, writer, pools, mail, pools.tell
        self.command = command
        self.checks = all_checks(config)
        due = next_due(config.schedule, as_of) if command == "run" else None
        self.summary = Summary(runs.begin(writer.con, command, as_of, due), as_of, config.warehouse / NAME)
        self.plans: list[Plan] = []
        self.harvest = Read()
        self.writes_report = True

    @property
    def stages(self) -> tuple[Stage, ...]:
        return self.crawl, self.read, self.land, self.check, self.publish, self.notify

    def crawl(self) -> None:
        seen = CurrentRun(self.summary.run_id, self.summary.as_of, set())
        sources = {settings.name: open_source(settings, self.config.warehouse) for settings in self.config.sources}
        failed = catch_up(self.writer, self.config, sources, self.pools.readers, self.summary, self.count)
        self.plans = []
        for settings in self.config.sources:
            self.tell(f"Crawling {settings.name}")
            source, plan = sources[settings.name], failed.get(settings.name)
            self.plans.append(plan or crawl(self.writer.con, self.config, settings, source, self.pools.readers, seen))
        self.summary.files_seen = sum(plan.files_seen for plan in self.plans)

    def read(self) -> None:
        def progress(done: int, total: int) -> None:
            self.tell(f"Reading {count:,} files: {done / max(total, 1):.0%}")

        if count := sum(len(plan.contents) for plan in self.plans):
            self.pools.warm_up()
            progress(0, 1)
        self.harvest = read(self.plans, self.config.limits, self.pools.readers, self.writer.spool, progress)

    def land(self) -> None:
        self.tell("Landing")
        landed = land(self.writer.con, self.plans, self.harvest)
        self.summary.reasons += [f"source {p.settings.name}: {p.trouble}" for p in self.plans if p.trouble]
        self.count(landed)
        self.plans = []

    def count(self, landed: Landed) -> None:
        self.summary.files_read += landed.files_read
        self.summary.rows_landed += landed.rows
        self.summary.reasons += [f"a reader crashed on {path}" for path in landed.crashes]

    def check(self) -> None:
        self.tell("Checking")
        summary = self.summary
        broken = check(self.writer.con, self.config, self.checks, self.pools.suite_pool, summary.run_id, summary.as_of)
        summary.reasons += [f"check {name} is broken" for name in broken]
        summary.reasons += runs.unread(self.writer.con, [source.name for source in self.config.sources])

    def publish(self) -> None:
        self.tell("Publishing")
        runs.finish(self.writer.con, self.summary)
        if self.writer.publish(self.config.keep_generations) and self.writes_report:
            self._write_report()

    def _write_report(self) -> None:
        """After the warehouse, so that it is never ahead. If it cannot be written, the mail still goes out."""
        try:
            self.summary.report = gather.write(gather.render(self.writer.con), self.config.report)
        except Exception as error:
            if is_signal(error):
                raise
            cause = error.strerror if isinstance(error, OSError) else reason_of(error)
            self.summary.reasons.append(f"the report could not be written: {cause}")
            gather.mark_failed(self.config.report, f"The report could not be written: {cause}.", now())
            runs.finish(self.writer.con, self.summary)
            self.writer.publish(self.config.keep_generations)

    def notify(self) -> None:
        if self.command == "backfill":
            outcome = drop_backfill_news(self.writer.con)
        elif self.mail:
            self.tell("Mailing")
            outcome = notify(self.writer.con, self.config, self.summary.run_id, self.summary.as_of)
        else:
            return
        self.summary.mail += outcome.lines
        self.summary.reasons += outcome.troubles
        self.writes_report = bool(self.summary.report and outcome.troubles)  # its verdict is no longer true
        if outcome.changed or outcome.troubles:  # readers must see what was told, and a run that became incomplete
            self.publish()


@contextmanager
def auditing(
    config: Config,
    *,
    as_of: datetime | None = None,
    command: str = "run",
    mail: bool = True,
) -> Iterator[Audit]:
    """Locks the warehouse and opens a run in it. A run that ends in an error is recorded as failed, and mails that."""
    config.require_sources()
    require_runtimes(config)
    wait_s = config.lock_wait_minutes * 60
    deadline = Deadline(config.timeout_minutes if command == "run" else None)
    with (
        reported(config, mail=mail and command != "backfill"),
        worker_pools(config) as pools,
        writing(config.warehouse, wait_s=wait_s, memory_mb=config.memory_mb, tell=pools.tell) as writer,
    ):
        audit = Audit(config, writer, pools, utc(as_of) if as_of else now(), command, mail)
        audit.tell = deadline.checking(pools.tell)
        try:
            with (
                explained(config.warehouse),
                interruptible(writer.interrupt),
                deadline.enforced(writer.interrupt, pools.dismiss),
            ):
                yield audit
        except Exception as error:
            if not is_signal(error):
                with suppress(duckdb.Error, OSError):
                    writer.close()  # after some errors DuckDB refuses every statement until it is opened anew
                with suppress(duckdb.Error, OSError):
                    runs.fail(writer.con, audit.summary.run_id, reason_of(error))
            raise


def fail(config: Config, error: ZooauditError, *, mail: bool, as_of: datetime | None = None) -> NoReturn:
    """Records and mails a run that failed outside its stages, and raises the error."""
    with auditing(config, as_of=as_of, mail=mail):
        raise error
