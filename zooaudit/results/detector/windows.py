"""The latest nights of many series, side by side: one row for each series, with tonight in the last column."""

import statistics
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

WINDOW = 40
"""A night is judged on this many nights, itself included."""
AGES = np.arange(WINDOW)[::-1]
"""How many nights ago each column was."""


def count(rows: Array) -> Array:
    """The values in each row that are not NaN."""
    values: Array = np.count_nonzero(~np.isnan(rows), axis=1)
    return values


def quantile(rows: Array, share: float) -> Array:
    """Of each row, without its NaNs. `np.nanquantile` gives the same, but loops over the rows in Python."""
    ordered = np.sort(rows, axis=1)
    place = share * np.maximum(count(rows) - 1, 0)
    each, part = np.arange(len(rows)), place % 1
    result: Array = (1 - part) * ordered[each, place.astype(int)] + part * ordered[each, np.ceil(place).astype(int)]
    return result


def median(rows: Array) -> Array:
    return quantile(rows, 0.5)


def middle(values: Array) -> float:
    """The median of a few values of one series. NumPy's takes twenty times as long for so few."""
    return float(statistics.median(values.tolist()))


def between(rows: Array, newest: Array | int, oldest: Array | int) -> Array:
    """The rows, with NaN for all but the nights that are at least `newest` and less than `oldest` nights old."""
    ages = AGES[-rows.shape[1] :]
    return np.where((ages >= np.reshape(newest, (-1, 1))) & (ages < np.reshape(oldest, (-1, 1))), rows, np.nan)


def noise_of(changes: Array) -> Array:
    """1.048 times the median change from night to night is the standard deviation of normal noise."""
    return 1.048 * median(changes)


@dataclass(frozen=True)
class Windows:
    values: Array
    """In the series' unit. Nights before a series began are NaN."""
    sign: Array
    """1 where lower is better, and -1 where higher is."""
    level_nights: Array
    """How many of the nights came since the series' last shift."""
    levels: Array
    """Other values that the nights will be compared with, such as the baseline."""

    @cached_property
    def _divisor(self) -> Array:
        values = np.hstack([self.values, self.levels])
        largest = np.fmax.reduce(np.abs(values), axis=1)
        return np.where((values <= 0).any(axis=1), np.maximum(largest, 1e-300), np.nan)

    def scale(self, values: Array, rows: Any = slice(None)) -> Array:
        """Puts values on a scale where up is worse and a difference is a share.

        That is the logarithm. A series with a zero or a negative value is divided by its largest value instead.
        """
        divisor = self._divisor[rows]
        logarithms = np.log(np.where(values > 0, values, np.nan))
        scaled: Array = (self.sign[rows] * np.where(np.isnan(divisor), logarithms.T, values.T / divisor)).T
        return scaled

    @cached_property
    def scaled(self) -> Array:
        return self.scale(self.values)

    @cached_property
    def changes(self) -> Array:
        """The size of each change from night to night. A step alters only one of them."""
        sizes: Array = np.abs(np.diff(self.scaled, axis=1))
        return sizes

    @cached_property
    def noise(self) -> Array:
        return noise_of(self.changes)
