"""The backfill as a Prefect flow: the sources' history, then the stages of a nightly audit, with no mail."""

from prefect import State, flow
from zooaudit.flows.cluster import on_cluster
from zooaudit.flows.logins import with_login
from zooaudit.flows.nightly import as_task
from zooaudit.flows.reporting import ended

from zooaudit.audit.backfill import Backfill
from zooaudit.audit.run import auditing
from zooaudit.config.loading import load
from zooaudit.core.summary import Backfilled


@flow(name="zooaudit-backfill", persist_result=False)
def backfill(
    config: str | None = None, zoos: list[str] | None = None, warehouse: str | None = None, dask: str | None = None
) -> State[Backfilled]:
    """Loads the history that a model zoo already holds, checks it once and publishes the warehouse."""
    settings = load(config, [with_login(zoo) for zoo in zoos or ()], warehouse)
    scheduler = with_login(dask) if dask else settings.dask_scheduler
    with auditing(settings, command="backfill") as audit, on_cluster(audit.pools, scheduler):
        job = Backfill(audit)
        for stage in job.stages:
            as_task(stage)
        done = job.result()
    return ended(done.summary, done)
