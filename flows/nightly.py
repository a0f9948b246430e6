"""The nightly audit as a Prefect flow, with one task per stage."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE
from zooaudit.flows.cluster import on_cluster
from zooaudit.flows.logins import with_login
from zooaudit.flows.reporting import ended, skip_backlog

from zooaudit.audit.run import Stage, auditing
from zooaudit.config.loading import load
from zooaudit.core.summary import Summary
from zooaudit.store.faults import may_pass

REPEATABLE = frozenset({"crawl", "read", "check", "publish"})
"""Landing would store its rows twice if it failed after its commit, and mail has retries of its own."""
PAUSES_S = [1.0, 10.0]


@flow(name="zooaudit", persist_result=False)
def nightly(
    config: str | None = None,
    zoos: list[str] | None = None,
    warehouse: str | None = None,
    as_of: datetime | None = None,
    mail: bool = True,
    schedule: dict[str, str] | None = None,
    dask: str | None = None,
) -> State[Summary]:
    """Crawls a model zoo, validates and lands what is new, checks it, publishes the warehouse and mails the news."""
    settings = load(config, [with_login(zoo) for zoo in zoos or ()], warehouse)
    scheduler = with_login(dask) if dask else settings.dask_scheduler
    skip_backlog()
    with (
        auditing(replace(settings, schedule=schedule or settings.schedule), as_of=as_of, mail=mail) as audit,
        on_cluster(audit.pools, scheduler),
    ):
        for stage in audit.stages:
            as_task(stage)
    return ended(audit.summary, audit.summary)


def as_task(stage: Stage) -> None:
    """The stages share their state through the audit: as arguments, Prefect would walk and hash every row of it."""

    @task(
        name=stage.__name__,
        task_run_name=stage.__name__,
        description=stage.__doc__,
        cache_policy=NO_CACHE,
        retries=len(PAUSES_S) if stage.__name__ in REPEATABLE else 0,
        retry_delay_seconds=PAUSES_S,
        retry_condition_fn=_worth_retrying,
    )
    def run() -> None:
        stage()

    run()


def _worth_retrying(task: Any, task_run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, BaseException) and may_pass(state.data)
