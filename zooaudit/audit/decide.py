"""Records what a user decided about an incident, and publishes that in the warehouse and the report."""

import getpass
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from zooaudit.alerts import incidents
from zooaudit.alerts.gather import options
from zooaudit.config.settings import Config
from zooaudit.core.errors import UsageError
from zooaudit.core.progress import Progress
from zooaudit.report import gather
from zooaudit.store import runs
from zooaudit.store.database import transaction
from zooaudit.store.warehouse import Writer, missing, writing


class Decided(NamedTuple):
    titles: dict[int, str]
    until: datetime | None
    is_published: bool
    """False if the last run broke off; the next one then publishes the decision."""


@contextmanager
def locked(config: Config, progress: Progress) -> Iterator[Writer]:
    """An existing warehouse, once no run is writing to it."""
    if not (config.warehouse / "state").is_dir():
        raise missing(config.warehouse)
    wait_s = config.lock_wait_minutes * 60
    with writing(config.warehouse, wait_s=wait_s, memory_mb=config.memory_mb, progress=progress) as writer:
        yield writer


def decide(
    config: Config,
    ids: Sequence[int],
    decision: incidents.Decision,
    reason: str | None,
    quiet: datetime | timedelta | None,
    progress: Progress,
) -> Decided:
    """All of the incidents, or none if one of them cannot be decided."""
    with locked(config, progress) as writer:
        at = runs.clock(writer.con)
        until = at + quiet if isinstance(quiet, timedelta) else quiet
        if until and until <= at:
            raise UsageError(f"{until:%Y-%m-%d %H:%M} UTC has passed; it is now {at:%Y-%m-%d %H:%M} for this audit.")
        with transaction(writer.con):
            titles = {
                number: incidents.decide(writer.con, number, decision, at, until=until, actor=login(), reason=reason)
                for number in dict.fromkeys(ids)
            }
        if is_published := bool(writer.publish(config.keep_generations)):
            with suppress(OSError):  # the next run says so
                gather.write(gather.render(writer.con, options(config), config.report), config.report)
    return Decided(titles, until, is_published)


def login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
