"""The nightly audit as a Prefect flow, with one task per stage."""

from datetime import datetime

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from zooaudit.config.loading import load
from zooaudit.records.summary import Summary
from zooaudit.stages.audit import Stage, auditing


@flow(name="zooaudit", persist_result=False)
def nightly(
    config: str | None = None,
    zoos: list[str] | None = None,
    warehouse: str | None = None,
    as_of: datetime | None = None,
    mail: bool = True,
) -> Summary:
    """Crawls a model zoo, validates and lands what is new, checks it, publishes the warehouse and mails the news."""
    with auditing(load(config, zoos or (), warehouse), as_of=as_of, mail=mail) as audit:
        for stage in audit.stages:
            as_task(stage)
    return audit.summary


def as_task(stage: Stage) -> None:
    """The stages share their state through the audit: as arguments, Prefect would walk and hash every row of it."""

    @task(name=stage.__name__, task_run_name=stage.__name__, description=stage.__doc__, cache_policy=NO_CACHE)
    def run() -> None:
        stage()

    run()
