"""Prints what a run did."""

import os
from pathlib import Path

from zooaudit.cli._output import complain, say
from zooaudit.core.summary import Summary
from zooaudit.core.wording import counted

MOST_LINES = 6


def show(summary: Summary) -> None:
    files = ", ".join(f"{count:,} {status}" for status, count in summary.files.items())
    findings = ", ".join(counted(count, severity) for severity, count in summary.findings.items() if count)
    landed = f"{counted(summary.rows_landed, 'row')} from {counted(summary.files_read, 'new file')}"
    compared = f"compared {summary.compared:,} of {summary.subjects:,}"
    if summary.subjects and not summary.compared:
        compared += ": no baseline yet"
    tone = "error" if summary.findings["error"] else "warning" if summary.findings["warning"] else None
    say(f"Run {summary.run_id}, {summary.as_of:%Y-%m-%d %H:%M} UTC: {summary.status}", "bold")
    _row("Files", [f"{sum(summary.files.values()):,}: {files}" if files else "none"])
    _row("Landed", [landed if summary.files_read else "nothing new"])
    _row("Baselines", [compared, *(f"not compared: {reason}" for reason in summary.not_compared)])
    _row("Findings", [f"{findings or 'none'}; {counted(summary.open_incidents, 'open incident')}"], tone)
    _row("News", summary.news, rest="`zooaudit incidents` lists all")
    _row("Mail", summary.mail)
    _row("Warehouse", [short(summary.warehouse)])
    _row("Report", [short(summary.report)] if summary.report else [])
    for reason in summary.reasons:
        complain(f"The run is incomplete: {reason}.")


def short(path: Path) -> str:
    return min(os.path.relpath(path), str(path), key=len)


def _row(label: str, lines: list[str], tone: str | None = None, rest: str = "`zooaudit sql 'FROM checks'`") -> None:
    if len(lines) > MOST_LINES + 1:
        lines = [*lines[:MOST_LINES], f"and {len(lines) - MOST_LINES:,} more: {rest}"]
    for number, line in enumerate(lines):
        say(f"  {'' if number else label:<11}{line}", tone)
