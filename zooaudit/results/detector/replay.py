"""Takes series through their nights, one day at a time for all of them. No verdict sees a later day."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

import numpy as np

from zooaudit.results.detector import baselines, changes
from zooaudit.results.detector.baselines import LEVEL_NIGHTS, Change, State, Times
from zooaudit.results.detector.changes import Settings, Tonight
from zooaudit.results.detector.peers import Groups
from zooaudit.results.detector.windows import AGES, WINDOW, Array, Windows, between, middle, noise_of


class Nights(NamedTuple):
    """One value for each series and day, in that order. Series are numbered from 0."""

    series: Array
    night: Array
    """Counts the nights of the series from 1, also those that were not read."""
    value: Array
    first_at: Array
    last_at: Array


class Shift(NamedTuple):
    series: int
    direction: str
    pattern: str
    last_good_at: datetime
    first_bad_at: datetime
    detected_at: datetime
    before: float
    after: float
    ratio: float | None
    noise: float
    is_regression: bool


class Event(NamedTuple):
    """When a series got a new state, from which a later run can go on."""

    series: int
    night: int
    event_at: datetime


class Replay:
    def __init__(self, nights: Nights, settings: Settings, groups: Groups, states: Iterable[State]) -> None:
        """`settings.sign` is 0 for a series whose direction is not known."""
        self.nights, self.groups, self.states = nights, groups, list(states)
        self.has_direction = settings.sign != 0
        self.settings = settings._replace(sign=np.where(self.has_direction, settings.sign, 1))
        self.days = nights.first_at.astype("datetime64[D]").astype(np.int32)
        self._numbers = np.array([_numbers(state) for state in self.states], float).reshape(len(self.states), 7)
        self.shifts: list[Shift] = []
        self.events: list[tuple[Event, State]] = []

    def run(self, since: np.datetime64, accepts: Iterable[tuple[int, datetime]] = ()) -> None:
        """Judges the days from `since` on. An accept is a series and the time of the data that was accepted."""
        accepted = self._places_of(accepts)
        due = np.flatnonzero(self.nights.first_at >= since)
        for place in sorted(accepted):
            if self.nights.first_at[place] < since:
                self._accept(place, accepted[place])
        due = due[np.argsort(self.days[due], kind="stable")]
        for places in np.split(due, np.flatnonzero(np.diff(self.days[due])) + 1) if len(due) else ():
            tonight = self.tonight(places)
            for row, change in changes.confirmed(tonight).items():
                self._shift(places[row], change, tonight.windows, row)
            for place in places[tonight.night == tonight.starting_until].tolist():
                self._settle(place)
            for place in accepted.keys() & places.tolist():
                self._accept(place, accepted[place])

    def tonight(self, places: Array) -> Tonight:
        """The windows that end at these places of `nights`."""
        series, night = self.nights.series[places], self.nights.night[places]
        level_from, until, moved, creep, *levels = self._numbers[series].T
        settings = Settings(*(each[series] for each in self.settings))
        exists, window = night[:, None] > AGES, np.maximum(places[:, None] - AGES, 0)
        values, days = (np.where(exists, each[window], np.nan) for each in (self.nights.value, self.days))
        level_nights = np.minimum(night - level_from + 1, WINDOW).astype(int)
        windows = Windows(values, settings.sign, level_nights, np.transpose(levels))
        groups = Groups(*(each[series] for each in self.groups))
        return Tonight(windows, days, night, settings, groups, levels[0], until, levels[1], levels[2], moved, creep)

    def _shift(self, place: int, change: Change, windows: Windows, row: int) -> None:
        series, night, first = int(self.nights.series[place]), int(self.nights.night[place]), place - change.nights + 1
        last_at = self.nights.last_at
        times = Times(last_at[first - 1].item(), self.nights.first_at[first].item(), last_at[place].item())
        state = baselines.after_change(
            self.states[series], change, night, times, lambda value: float(windows.scale(np.array(value), row))
        )
        direction = "worse" if state.moved > 0 else "better"
        if not self.has_direction[series]:
            direction = "changed"
            state = baselines.as_baseline(state)
        ratio = baselines.times_worse(change.before, change.after, windows.sign[row])
        is_regression = direction == "worse" and state.slow_level is not None
        # With few nights, the step itself would be most of the noise.
        earlier = between(windows.changes[[row]], change.nights, WINDOW)
        noise = float(np.nan_to_num(noise_of(earlier))[0])
        self.shifts.append(
            Shift(series, direction, change.pattern, *times, change.before, change.after, ratio, noise, is_regression)
        )
        self._record(place, state, times.detected_at)

    def _accept(self, place: int, data_at: datetime) -> None:
        state = self.states[self.nights.series[place]]
        self._record(place, baselines.after_accept(state, int(self.nights.night[place])), data_at)

    def _settle(self, place: int) -> None:
        state = self.states[self.nights.series[place]]
        if state.starting_level is None and state.starting_until == self.nights.night[place]:
            self._record(place, state, self.nights.last_at[place].item())

    def _record(self, place: int, state: State, event_at: datetime) -> None:
        series, night = int(self.nights.series[place]), int(self.nights.night[place])
        if state.starting_until == night:
            nights = min(night - state.level_from + 1, LEVEL_NIGHTS)
            state = state._replace(starting_level=middle(self.nights.value[place - nights + 1 : place + 1]))
        self.states[series] = state = state._replace(event=state.event + 1)
        self._numbers[series] = _numbers(state)
        self.events.append((Event(series, night, event_at), state))

    def _places_of(self, accepts: Iterable[tuple[int, datetime]]) -> dict[int, datetime]:
        """An accept applies to the last night that began before it."""
        places = defaultdict(list)
        for series, data_at in accepts:
            start, end = np.searchsorted(self.nights.series, [series, series + 1]).tolist()
            if nights := int(np.count_nonzero(self.nights.first_at[start:end] <= np.datetime64(data_at))):
                places[start + nights - 1].append(data_at)
        return {place: min(times) for place, times in places.items()}


def _numbers(state: State) -> tuple[float | None, ...]:
    """The fields that each night needs of all series. They are also kept in an array, where None is NaN."""
    levels = state.starting_level, state.baseline, state.slow_level
    return state.level_from, state.starting_until, state.moved, state.creep, *levels
