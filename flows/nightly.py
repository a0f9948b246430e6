"""The nightly audit as a Prefect flow, with one task per stage."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import wraps
from typing import Any

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE

from zooaudit.audit.pipeline import Result, audit
from zooaudit.audit.run import opened
from zooaudit.config.loading import load
from zooaudit.config.settings import Schedule
from zooaudit.core.summary import Summary
from zooaudit.flows.cluster import on_cluster
from zooaudit.flows.logins import with_login
from zooaudit.flows.reporting import ended, show_counts, skip_backlog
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
    schedule: Schedule | None = None,
    dask: str | None = None,
) -> State[Summary]:
    """Crawls a model zoo, validates and lands what is new, checks it, publishes the warehouse and mails the news."""
    settings = load(config, [with_login(zoo) for zoo in zoos or ()], warehouse)
    scheduler = with_login(dask) if dask else settings.dask_scheduler
    skip_backlog()
    with (
        opened(replace(settings, schedule=schedule or settings.schedule), as_of=as_of, mail=mail) as run,
        on_cluster(run.pools, scheduler),
    ):
        summary = audit(run, as_task)
    return ended(summary, summary)


def as_task(stage: Callable[..., Result], *arguments: Any) -> Result:
    """Runs a stage as a Prefect task, and attaches the counts of its result."""

    @task(
        name=stage.__name__,
        task_run_name=stage.__name__,
        cache_policy=NO_CACHE,
        retries=len(PAUSES_S) if stage.__name__ in REPEATABLE else 0,
        retry_delay_seconds=PAUSES_S,
        retry_condition_fn=_worth_retrying,
    )
    @wraps(stage)
    def counted(*given: Any, **named: Any) -> Any:
        result: Any = stage(*given, **named)
        show_counts(stage.__name__, result.counts)
        return result

    done: Result = counted(*arguments)
    return done


def _worth_retrying(task: Any, task_run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, BaseException) and may_pass(state.data)
