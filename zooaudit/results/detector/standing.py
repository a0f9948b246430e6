"""How each series stands after its newest night, and where the next run may start to read it."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from zooaudit.results.detector import changes
from zooaudit.results.detector.baselines import LEVEL_NIGHTS, times_worse
from zooaudit.results.detector.replay import Replay
from zooaudit.results.detector.windows import AGES, WINDOW, Array, between, count, median

SPARE_NIGHTS = 3
"""A bookmark also serves data that is this many nights late."""


class Standing(NamedTuple):
    """`store.series_states` explains each field."""

    series: int
    nights: int
    first_at: datetime
    last_at: datetime
    usual_gap_s: float | None
    regular: bool
    judged_as: str
    min_change: float
    compared: bool
    baseline: float | None
    level: float
    noise: float | None
    regressed: bool
    ratio: float | None
    recent_ratio: float | None
    first_bad_at: datetime | None
    last_good_at: datetime | None
    detected_at: datetime | None
    jump: float | None


class Bookmark(NamedTuple):
    series: int
    nights_before: int
    read_from: datetime
    window_end: datetime


def standings(replay: Replay) -> Iterator[Standing]:
    first_places, places = _ends(replay)
    tonight = replay.tonight(places)
    windows, settings, kind = tonight.windows, tonight.settings, changes.kinds(tonight)
    is_noisy = kind == "noisy"
    level_nights = np.minimum(windows.level_nights, LEVEL_NIGHTS)
    gap, regular = _rhythm(replay, places)

    # One bad night of a noisy series proves nothing, so the better of the last two stands for the newest value.
    last_night_is_better = is_noisy & (windows.scaled[:, -2] < windows.scaled[:, -1])
    recent = np.where(last_night_is_better, windows.values[:, -2], windows.values[:, -1])
    is_beyond = windows.scale(recent) - windows.scale(tonight.slow_level) > 3 * windows.noise * is_noisy

    columns = (
        replay.nights.series[places],
        gap,
        regular,
        kind,
        np.where(is_noisy, settings.min_change, np.expm1(np.minimum(changes.least_jump(tonight, kind), 700))),
        tonight.night > np.where(is_noisy, settings.min_nights, 1),
        median(between(windows.values, 0, level_nights)),
        median(between(windows.values, 1, level_nights)),
        np.where(tonight.night >= 3, windows.noise, np.nan),
        np.where(is_beyond, recent, tonight.slow_level),
    )
    for row, values in enumerate(zip(*map(_listed, columns), strict=True)):
        series, gap_s, is_regular, judged_as, min_change, compared, level, earlier, noise, recent_level = values
        state, sign = replay.states[series], settings.sign[row]
        baseline = next(each for each in (state.baseline, state.starting_level, level) if each is not None)
        yield Standing(
            series=series,
            nights=int(tonight.night[row]),
            first_at=replay.nights.first_at[first_places[row]].item(),
            last_at=replay.nights.last_at[places[row]].item(),
            usual_gap_s=gap_s,
            regular=is_regular,
            judged_as=judged_as,
            min_change=min_change,
            compared=compared,
            baseline=baseline if compared or state.slow_level is not None else None,
            level=level,
            noise=noise,
            regressed=state.slow_level is not None,
            ratio=(1.0 if compared else None)
            if recent_level is None
            else times_worse(baseline, state.slow_level, sign),
            recent_ratio=times_worse(baseline, recent_level, sign),
            first_bad_at=state.first_bad_at,
            last_good_at=state.last_good_at,
            detected_at=state.detected_at,
            jump=times_worse(earlier, float(windows.values[row, -1]), sign),
        )


def bookmarks(replay: Replay) -> Iterator[Bookmark]:
    """Each leaves a whole window before the last few nights."""
    nights, (first, last) = replay.nights, _ends(replay)
    starts = np.maximum(last + 1 - SPARE_NIGHTS - WINDOW, first)
    starts = starts[nights.night[starts] > 1]
    columns = (
        nights.series[starts],
        nights.night[starts] - 1,
        nights.first_at[starts],
        nights.last_at[starts + WINDOW - 1],
    )
    return map(Bookmark, *(column.tolist() for column in columns))


def _ends(replay: Replay) -> tuple[Array, Array]:
    """The places of the first and the last night of each series."""
    series = replay.nights.series
    return np.flatnonzero(np.diff(series, prepend=-1)), np.flatnonzero(np.diff(series, append=-1))


def _rhythm(replay: Replay, places: Array) -> tuple[Array, Array]:
    """The usual gap between nights in seconds, and whether two gaps in three are near it. That allows for weekends."""
    ages, night = AGES[-LEVEL_NIGHTS - 1 :], replay.nights.night[places]
    times = replay.nights.first_at[np.maximum(places[:, None] - ages, 0)]
    gaps = between(np.diff(times) / np.timedelta64(1, "s"), 0, night - 1)
    usual = median(gaps)
    near = np.count_nonzero(np.abs(gaps / usual[:, None] - 1) <= 0.5, axis=1)
    return usual, (night >= 5) & (3 * near >= 2 * count(gaps))


def _listed(column: Array) -> list[Any]:
    """With None for NaN."""
    return [None if value != value else value for value in column.tolist()]
