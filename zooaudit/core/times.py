"""Times are UTC throughout, and carry no zone, as DuckDB's TIMESTAMP does."""

from datetime import UTC, datetime


def utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def now() -> datetime:
    return utc(datetime.now(UTC))
