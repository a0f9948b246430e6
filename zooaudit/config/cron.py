"""When a cron expression is next due. The syntax is Prefect's: five fields, a sixth for seconds, or `@daily`."""

from collections.abc import Mapping
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from zooaudit.records.errors import UsageError
from zooaudit.records.times import utc

NIGHTLY = "0 2 * * *"
_NAMED = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def next_due(schedule: Mapping[str, str], after: datetime) -> datetime | None:
    """For a `[schedule]` table; None if it has no `cron`. Both times are UTC."""
    if (cron := schedule.get("cron")) is None:
        return None
    from cronsim import CronSim, CronSimError

    fields = _NAMED.get(cron, cron).split()
    start = after.replace(tzinfo=UTC).astimezone(_zone(schedule.get("timezone", "UTC")))
    try:
        return utc(next(CronSim(" ".join(fields[5:] + fields[:5]), start)))  # cronsim has the seconds first
    except (CronSimError, StopIteration) as error:
        cause = str(error).lower() or "it is never due"
        raise UsageError(f"`{cron}` is not a usable cron expression ({cause}); write it like `{NIGHTLY}`.") from None


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UsageError(f"There is no time zone `{name}`; write it like `Europe/Berlin` or `UTC`.") from None
