"""Reads the values in a finding's `details`. A user's check may put anything there, so a wrong type counts as none."""

from datetime import datetime
from typing import Any

from zooaudit.core.times import utc


def number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300:
        return None
    return float(value)


def moment(value: object) -> datetime | None:
    try:
        return utc(datetime.fromisoformat(str(value)))
    except (ValueError, OverflowError):
        return None


def members(listed: object, kind: type) -> list[Any]:
    return [each for each in listed if each and isinstance(each, kind)] if isinstance(listed, list) else []
