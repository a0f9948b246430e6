"""When a cron expression is next due.

Prefect's scheduler starts the runs, so its code gives the answer here too. Cron libraries differ on steps, ranges of
days and summer time, and each difference would be mailed as a missed run.
"""

import os
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from zooaudit.config.settings import Config, Schedule
from zooaudit.core.errors import UsageError
from zooaudit.core.times import now

NIGHTLY = "0 2 * * *"


def next_due(schedule: Schedule, after: datetime) -> datetime | None:
    """For a `[schedule]` table; None if it has no `cron`. Both times are UTC."""
    if (cron := schedule.get("cron")) is None:
        return None
    zone = schedule.get("timezone", "UTC")
    try:
        ZoneInfo(zone)
    except (KeyError, ValueError, OSError):
        raise UsageError(f"There is no time zone `{zone}`; write it like `Europe/Berlin` or `UTC`.") from None
    os.environ["DO_NOT_TRACK"] = "1"  # `doctor` comes here without the set-up in `zooaudit.flows`
    from prefect.server.schemas.schedules import CronSchedule
    from prefect.utilities.asyncutils import run_coro_as_sync

    start = after.replace(microsecond=0, tzinfo=UTC) + timedelta(seconds=1)
    try:
        dates: Any = run_coro_as_sync(CronSchedule(cron=cron, timezone=zone).get_dates(n=1, start=start))
        (due,) = dates
    except ValueError:
        raise UsageError(f"`{cron}` is not a cron expression that is ever due; write it like `{NIGHTLY}`.") from None
    return datetime.fromtimestamp(due.timestamp(), UTC).replace(tzinfo=None)


def require_schedule(config: Config) -> None:
    """Not part of loading the config, because only a few commands can afford to import Prefect."""
    try:
        next_due(config.schedule, now())
    except UsageError as error:
        raise UsageError(f"{config.file}: in [schedule], {error}") from None
