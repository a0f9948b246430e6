"""Shows a run's summary in Prefect's UI, and cancels overdue runs that it makes unnecessary."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import TypeVar

import httpx
from prefect import State, get_client
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.context import FlowRunContext
from prefect.states import Cancelled, Completed, Failed

from zooaudit.core.summary import Summary

MOST_LINES = 50

Result = TypeVar("Result")


def ended(summary: Summary, result: Result) -> State[Result]:
    """Attaches the summary and gives the flow's last state. An incomplete run is a failure to Prefect."""
    with suppress(httpx.HTTPError):  # the audit is done, whether or not it can be shown
        create_markdown_artifact(markdown(summary), key="zooaudit-summary", description=f"Run {summary.run_id}")
    if summary.reasons:
        return Failed(name="Incomplete", message=f"Run {summary.run_id}: {'; '.join(summary.reasons)}.", data=result)
    return Completed(message=f"Run {summary.run_id}; open incidents: {summary.open_incidents}.", data=result)


def show_counts(stage: str, counts: dict[str, int]) -> None:
    with suppress(httpx.HTTPError):
        create_table_artifact([counts], key=f"zooaudit-{stage}")


def markdown(summary: Summary) -> str:
    figures = {
        "Files": _counts(summary.files),
        "New files": f"{summary.files_read:,}",
        "Rows landed": f"{summary.rows_landed:,}",
        "Compared": f"{summary.compared:,} of {summary.subjects:,}",
        "Findings": _counts(summary.findings),
        "Open incidents": f"{summary.open_incidents:,}",
        "Warehouse": str(summary.warehouse),
    }
    lines = [f"# Run {summary.run_id}, {summary.as_of:%Y-%m-%d %H:%M} UTC: {summary.status}", "", "| | |", "|---|---|"]
    lines += [f"| {name} | {_escaped(value)} |" for name, value in figures.items()]
    for title, items in (
        ("Why it is incomplete", summary.reasons),
        ("News", summary.news),
        ("Not compared", summary.not_compared),
        ("Mail", summary.mail),
    ):
        if items:
            lines += ["", f"## {title}", "", *(f"- {_escaped(item)}" for item in items[:MOST_LINES])]
            lines += [f"- and {len(items) - MOST_LINES:,} more"] * (len(items) > MOST_LINES)
    return "\n".join(lines)


def skip_backlog() -> None:
    """Cancels the deployment's other overdue runs. One audit sees all that they would have."""
    context = FlowRunContext.get()
    if not (context and (this := context.flow_run) and this.deployment_id):
        return
    with get_client(sync_client=True) as client:
        for run in client.get_scheduled_flow_runs_for_deployments([this.deployment_id], datetime.now(UTC)):
            if run.auto_scheduled and run.id != this.id and run.parameters == this.parameters:
                client.set_flow_run_state(run.id, Cancelled(name="Skipped", message=f"{this.name} stands in for it."))


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count) or "none"


def _escaped(text: str) -> str:
    """Paths and titles come from the zoo, and must not become links or markup."""
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(text.split()))
