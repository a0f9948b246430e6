"""What `ack`, `mute`, `accept` and `explain` share: the incident's number, and recording a decision."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import click

from zooaudit.cli._output import say, shown_progress

if TYPE_CHECKING:
    from zooaudit.alerts.incidents import Decision


def _number(text: str) -> int:
    if not re.fullmatch(r"#?[0-9]{1,9}", text):
        raise click.BadParameter(f"{text!r} is not an incident's number, such as 12.")
    return int(text.lstrip("#"))


def _numbers(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[int]:
    return [_number(text) for text in " ".join(texts).replace(",", " ").split() or [""]]


incident = click.argument("incident_id", metavar="ID", callback=lambda _, __, text: _number(text))
incidents = click.argument("ids", metavar="ID...", nargs=-1, required=True, callback=_numbers)
reason = click.option("--reason", metavar="TEXT", help="Why; it is kept with the incident.")


def decide(
    config: str | None,
    warehouse: str | None,
    ids: Sequence[int],
    decision: Decision,
    why: str | None,
    quiet: datetime | timedelta | None = None,
) -> None:
    from zooaudit.audit.decide import decide
    from zooaudit.config.loading import load

    with shown_progress() as progress:
        decided = decide(load(config, (), warehouse), ids, decision, why, quiet, progress)
    until = f" until {decided.until:%Y-%m-%d %H:%M} UTC" if decided.until else ""
    unless = ", unless it worsens" if decision == "acknowledged" else ""
    for number, title in decided.titles.items():
        say(f"{decision.capitalize()} #{number}{until}{unless}: {title}")
    if not decided.is_published:
        say("The last run broke off, so the warehouse and report will show this after the next one.", err=True)
