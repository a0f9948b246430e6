"""The backfill as a Prefect flow: the sources' history, then the stages of a nightly audit, with no mail."""

from prefect import State, flow

from zooaudit.audit.backfill import backfill as load_history
from zooaudit.audit.run import opened
from zooaudit.config.loading import load
from zooaudit.core.summary import Backfilled
from zooaudit.flows.cluster import on_cluster
from zooaudit.flows.logins import with_login
from zooaudit.flows.nightly import as_task
from zooaudit.flows.reporting import ended


@flow(name="zooaudit-backfill", persist_result=False)
def backfill(
    config: str | None = None, zoos: list[str] | None = None, warehouse: str | None = None, dask: str | None = None
) -> State[Backfilled]:
    """Loads the history that a model zoo already holds, checks it once and publishes the warehouse."""
    settings = load(config, [with_login(zoo) for zoo in zoos or ()], warehouse)
    scheduler = with_login(dask) if dask else settings.dask_scheduler
    with opened(settings, command="backfill") as run, on_cluster(run.pools, scheduler):
        done = load_history(run, as_task)
    return ended(done.summary, done)
