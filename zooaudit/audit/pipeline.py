"""The six stages of an audit, and their order. Each takes the run and earlier results, and returns its own.

The large results are no dataclasses, because Prefect would search through them. Each has `counts` for Prefect's UI.
"""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from attrs import frozen

from zooaudit.alerts import notify as notifying
from zooaudit.alerts.gather import options
from zooaudit.audit.check import run_checks
from zooaudit.audit.failures import reason_of
from zooaudit.audit.history import catch_up
from zooaudit.audit.releases import digest
from zooaudit.audit.run import Run
from zooaudit.core.errors import is_signal
from zooaudit.core.summary import Summary
from zooaudit.core.times import now
from zooaudit.ingest.crawl import crawl_source
from zooaudit.ingest.land import Landed, land_plans
from zooaudit.ingest.plan import Plan
from zooaudit.ingest.read import Read, read_plans
from zooaudit.report import gather
from zooaudit.sources import open_source
from zooaudit.sources.base import SourceError
from zooaudit.store import runs
from zooaudit.store.warehouse import NAME

Result = TypeVar("Result")
NOTHING = Landed()


class Step(Protocol):
    """Calls a stage: directly, or as a Prefect task."""

    def __call__(self, stage: Callable[..., Result], *arguments: Any) -> Result: ...


@frozen
class Crawled:
    plans: Sequence[Plan]
    earlier_commits: Landed
    """What landed from the commits between the last run and the newest one."""

    @property
    def counts(self) -> dict[str, int]:
        return {
            "files seen": sum(plan.files_seen for plan in self.plans),
            "files to read": sum(len(plan.contents) for plan in self.plans),
        }


@frozen
class Checked:
    reasons: Sequence[str]
    """Why the run is incomplete."""

    @property
    def counts(self) -> dict[str, int]:
        return {"reasons why it is incomplete": len(self.reasons)}


@frozen
class Published:
    summary: Summary

    @property
    def counts(self) -> dict[str, int]:
        summary = self.summary
        return {"compared": summary.compared, "open incidents": summary.open_incidents, "mails": len(summary.mail)}


def call(stage: Callable[..., Result], *arguments: Any) -> Result:
    return stage(*arguments)


def audit(run: Run, step: Step = call, history: Landed = NOTHING) -> Summary:
    """`history` is what a backfill has landed in this run."""
    landed = ingest(run, step)
    checked = step(check, run, landed)
    published = step(publish, run, history + landed, checked)
    return step(notify, run, published).summary


def ingest(run: Run, step: Step = call) -> Landed:
    crawled = step(crawl, run)
    return step(land, run, crawled, step(read, run, crawled))


def crawl(run: Run) -> Crawled:
    """Lists each source, and finds the files that changed."""
    sources = [(settings, open_source(settings, run.config.warehouse)) for settings in run.config.sources]
    earlier, troubles = NOTHING, {}
    for settings, source in sources:  # this lands rows, so it comes before any plan is made
        try:
            earlier += catch_up(run, settings, source)
        except SourceError as error:
            troubles[settings.name] = str(error)
    current, plans = run.for_crawl(), []
    for settings, source in sources:
        run.progress(f"Crawling {settings.name}")
        if settings.name in troubles:
            plans.append(Plan(settings, source, current, run.config.limits, trouble=troubles[settings.name]))
        else:
            plans.append(crawl_source(run.con, run.config, settings, source, run.pools.readers, current))
    return Crawled(plans, earlier)


def read(run: Run, crawled: Crawled) -> Read:
    """Reads and validates the changed files in the workers."""

    def progress(done: int, total: int) -> None:
        run.progress(f"Reading {count:,} files: {done / max(total, 1):.0%}")

    if count := crawled.counts["files to read"]:
        progress(0, 1)
    return read_plans(crawled.plans, run.config.limits, run.pools.readers, run.writer.spool, progress)


def land(run: Run, crawled: Crawled, rows: Read) -> Landed:
    """Stores the rows, in one transaction."""
    run.progress("Landing")
    troubles = tuple(f"source {plan.settings.name}: {plan.trouble}" for plan in crawled.plans if plan.trouble)
    seen = Landed(files_seen=crawled.counts["files seen"], reasons=troubles)
    return crawled.earlier_commits + seen + land_plans(run.con, crawled.plans, rows)


def check(run: Run, landed: Landed) -> Checked:
    """Runs the checks and suites whose input changed, and updates findings and incidents."""
    run.progress("Checking")
    broken = run_checks(run.con, run.config, run.checks, run.pools.suite_pool, run.run_id, run.as_of)
    unread = runs.unread(run.con, [source.name for source in run.config.sources])
    return Checked([*(f"check {name} is broken" for name in broken), *unread])


def publish(run: Run, landed: Landed, checked: Checked) -> Published:
    """Publishes a copy of the warehouse, and then the report."""
    summary = Summary(run.run_id, run.as_of, run.config.warehouse / NAME, [*landed.reasons, *checked.reasons])
    summary.files_seen, summary.files_read, summary.rows_landed = landed.files_seen, landed.files_read, landed.rows
    _publish(run, summary, with_report=run.writes_report)
    return Published(summary)


def notify(run: Run, published: Published) -> Published:
    """Sends the alerts, and publishes again if that changed the warehouse."""
    summary = published.summary
    if run.command == "backfill":
        outcome = notifying.drop_backfill_news(run.con)
    elif run.mail:
        run.progress("Mailing")
        summary.mail += digest.write_if_due(run.con, run.config, run.run_id, run.as_of)
        outcome = notifying.notify(run.con, run.config, run.run_id, run.as_of)
    else:
        return published
    summary.mail += outcome.lines
    summary.reasons += outcome.troubles
    if outcome.changed or outcome.troubles:  # with troubles, the report's "complete" is no longer true
        _publish(run, summary, with_report=bool(summary.report and outcome.troubles))
    return Published(summary)


def _publish(run: Run, summary: Summary, *, with_report: bool) -> None:
    """Publishes the warehouse, and then writes the report. If the report fails, the run goes on and sends its mail."""
    run.progress("Publishing")
    runs.finish(run.con, summary)
    if not (run.writer.publish(run.config.keep_generations) and with_report):
        return
    try:
        summary.report = gather.write(gather.render(run.con, options(run.config)), run.config.report)
    except Exception as error:
        if is_signal(error):
            raise
        cause = error.strerror if isinstance(error, OSError) else reason_of(error)
        summary.reasons.append(f"the report could not be written: {cause}")
        gather.mark_failed(run.config.report, f"The report could not be written: {cause}.", now())
        _publish(run, summary, with_report=False)
