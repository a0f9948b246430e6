"""What `ack`, `mute`, `accept` and `explain` share: the incident's number, and recording a decision."""

from __future__ import annotations

import getpass
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import click

from zooaudit.cli._output import say, shown_progress
from zooaudit.core.errors import UsageError

if TYPE_CHECKING:
    from zooaudit.alerts.incidents import Decision
    from zooaudit.config.settings import Config
    from zooaudit.store.warehouse import Writer


def _number(_: click.Context, __: click.Parameter, text: str) -> int:
    if not re.fullmatch(r"#?[0-9]{1,9}", text):
        raise click.BadParameter(f"{text!r} is not an incident's number, such as 12.")
    return int(text.lstrip("#"))


incident = click.argument("incident_id", metavar="ID", callback=_number)
reason = click.option("--reason", metavar="TEXT", help="Why; it is kept with the incident.")


@contextmanager
def locked(settings: Config) -> Iterator[Writer]:
    """An existing warehouse, once no run is writing to it."""
    from zooaudit.store.warehouse import missing, writing

    folder, wait_s = settings.warehouse, settings.lock_wait_minutes * 60
    if not (folder / "state").is_dir():
        raise missing(folder)
    with (
        shown_progress() as progress,
        writing(folder, wait_s=wait_s, memory_mb=settings.memory_mb, progress=progress) as writer,
    ):
        yield writer


def decide(
    config: str | None,
    warehouse: str | None,
    incident_id: int,
    decision: Decision,
    why: str | None,
    quiet: datetime | timedelta | None = None,
) -> tuple[str, datetime | None]:
    """Records the decision and publishes it. Returns the incident's title and when its quiet ends."""
    from zooaudit.alerts import incidents
    from zooaudit.config.loading import load
    from zooaudit.report import gather
    from zooaudit.store import runs
    from zooaudit.store.database import transaction

    settings = load(config, (), warehouse)
    with locked(settings) as writer:
        at = runs.clock(writer.con)
        until = at + quiet if isinstance(quiet, timedelta) else quiet
        if until and until <= at:
            raise UsageError(f"{until:%Y-%m-%d %H:%M} UTC has passed; it is now {at:%Y-%m-%d %H:%M} for this audit.")
        with transaction(writer.con):
            title = incidents.decide(writer.con, incident_id, decision, at, until=until, actor=_login(), reason=why)
        if writer.publish(settings.keep_generations):
            with suppress(OSError):  # the next run says so
                gather.write(gather.render(writer.con, settings.report), settings.report)
        else:
            say("The last run broke off, so the warehouse and report will show this after the next one.", err=True)
    return title, until


def _login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
