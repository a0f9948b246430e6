"""The rules of the baseline: what a change of level or an accept does to the state of one series."""

import math
from collections.abc import Callable
from datetime import datetime
from typing import Literal, NamedTuple

LEVEL_NIGHTS = 12
"""A level is the median of this many nights: its first ones (the starting level), or the latest."""


class State(NamedTuple):
    """What the detector remembers of a series; `store.series_events` explains each field. Nights count from 1."""

    event: int = 0
    level_from: int = 1
    starting_until: int = LEVEL_NIGHTS
    starting_level: float | None = None
    accepted_night: int = 0
    moved: int = 0
    creep: int = 0
    baseline: float | None = None
    slow_level: float | None = None
    last_good_at: datetime | None = None
    first_bad_at: datetime | None = None
    detected_at: datetime | None = None


class Change(NamedTuple):
    """A confirmed change of level, which ends tonight."""

    pattern: Literal["step", "creep"]
    nights: int
    """Since it began."""
    new_nights: int
    """Those of them that are at the new level."""
    before: float
    after: float
    tolerance: float
    """Levels that differ by less than this share are the same."""


class Times(NamedTuple):
    last_good_at: datetime
    first_bad_at: datetime
    detected_at: datetime


def times_worse(before: float | None, after: float | None, sign: float) -> float | None:
    """A change from zero, to zero or across it is no number of times."""
    if before is None or after is None:
        return None
    if before == after:
        return 1.0
    if not (before and after and 0 < after / before < math.inf and before / after < math.inf):
        return None
    return after / before if sign * before > 0 else before / after


def after_change(state: State, change: Change, night: int, times: Times, scale: Callable[[float], float]) -> State:
    """`scale` puts a value on the scale where up is worse and a difference is a share."""
    is_worse = scale(change.after) > scale(change.before)
    was_slow = state.slow_level is not None
    is_accepted = state.accepted_night > night - change.nights

    # `before` rests on more nights than the starting level, and serves unless the series had already slid.
    baseline = state.starting_level if state.baseline is None else state.baseline
    if baseline is None or (not was_slow and scale(change.before) - scale(baseline) <= change.tolerance):
        baseline = change.before
    excess = scale(change.after) - scale(baseline)

    moved, level_from = 1 if is_worse else -1, night - change.new_nights + 1
    is_creep = change.pattern == "creep"
    new = State(
        event=state.event,
        level_from=level_from,
        starting_until=night if is_creep else level_from + LEVEL_NIGHTS - 1,
        accepted_night=state.accepted_night,
        moved=moved,
        creep=moved if is_creep else 0,
    )
    if is_accepted:
        return new
    if excess > 0 if is_worse else was_slow and excess > change.tolerance:
        began = state if was_slow else times
        return new._replace(
            baseline=baseline,
            slow_level=change.after,
            last_good_at=began.last_good_at,
            first_bad_at=began.first_bad_at,
            detected_at=began.detected_at,
        )
    # A recovery leaves the baseline alone. After a speed-up, the new level is the baseline.
    return new._replace(baseline=baseline) if was_slow and excess > -change.tolerance else new


def as_baseline(state: State) -> State:
    """Where no direction is the worse one, each new level is the baseline."""
    return state._replace(baseline=None, slow_level=None, last_good_at=None, first_bad_at=None, detected_at=None)


def after_accept(state: State, night: int) -> State:
    """The slowdown is over, and the nights up to this one are the starting level."""
    return State(state.event, state.level_from, max(state.starting_until, night), accepted_night=night)
