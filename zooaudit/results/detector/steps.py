"""Weighs the evidence that the latest nights of a series are a step away from the nights before them.

The constants were tuned on real benchmark noise; `benchmarks/detection.py` scores a change to them.
"""

from typing import NamedTuple

import numpy as np

from zooaudit.results.detector.windows import AGES, WINDOW, Array, Windows, between, count, median, noise_of, quantile

LONGEST_STEP = 11
"""A step that is not confirmed in this many nights is left to the rule for creep."""
FEWEST_OLDER = 3
PER_NIGHT = 0.3
"""Evidence for each night that a step has lasted, because slow spells are mostly short."""
PER_HEIGHT = 0.7
"""Evidence for the logarithm of a step's height over 2.2 times the noise."""
FAR = 28
"""A step is far if the empty band below it, in units of noise, times its nights is more than this."""
HUGE = np.log(1.8)
"""For a step of this height, one earlier spike may lie in that band."""
STEPS_AT_ONCE = 2000
"""Limits the memory on a night when many series move."""


class Steps(NamedTuple):
    """Ways to split a series into older and newer nights. A series can have several."""

    row: Array
    nights: Array
    """How many newer nights there are."""
    height: Array
    """Positive for the worse."""
    evidence: Array
    is_far: Array


def possible_steps(windows: Windows, compared: Array, min_change: Array) -> Steps:
    row, nights = _worth_weighing(windows, compared, min_change)
    parts = np.array_split(np.arange(len(row)), 1 + len(row) // STEPS_AT_ONCE)
    weighed = (_weigh(windows, row[part], nights[part], min_change) for part in parts)
    return Steps(*map(np.concatenate, zip(*weighed, strict=True)))


def is_slope(scaled: Array, nights: int, level_nights: int) -> bool:
    """Whether a slope, straight or starting a little earlier, fits the nights around a step better than it does."""
    ages = AGES[-min(level_nights, nights + 10) :]
    shapes = [ages < nights, -ages, np.maximum(nights + 3 - ages, 0)]
    step, *slopes = 1 - np.corrcoef([scaled[-len(ages) :], *shapes])[0, 1:] ** 2
    return bool(min(slopes) < 0.9 * step)


def _worth_weighing(windows: Windows, compared: Array, min_change: Array) -> tuple[Array, Array]:
    """The rows and lengths of the steps that pass a cheap test. Most series have none."""
    older = np.maximum(windows.level_nights - LONGEST_STEP, FEWEST_OLDER)
    usual = median(between(windows.scaled, windows.level_nights - older, windows.level_nights))
    off = windows.scaled[:, : -LONGEST_STEP - 1 : -1] - usual[:, None]
    lengths = np.arange(1, LONGEST_STEP + 1)

    # Tonight, last night, the step's first night and most of the others must be off the usual level, on one side.
    off *= np.sign(off[:, :1])
    is_off = off > np.maximum(min_change, windows.noise)[:, None] / 2
    passes = (compared & is_off[:, 0] & (off[:, 1] > 0))[:, None] & (off > 0) & (2 * is_off.cumsum(axis=1) > lengths)
    passes &= (lengths > 1) & (lengths + FEWEST_OLDER <= windows.level_nights[:, None])
    row, column = np.nonzero(passes)
    return row, lengths[column]


def _weigh(windows: Windows, row: Array, nights: Array, min_change: Array) -> Steps:
    older = between(windows.scaled[row], nights, windows.level_nights[row])
    newer = between(windows.scaled[row, -LONGEST_STEP:], 0, nights)
    old_level = median(older)
    height = median(newer) - old_level

    # From here on the old level is 0 and the step goes up. Its first night and tonight must be on the new side.
    older, newer = ((side - old_level[:, None]) * np.sign(height)[:, None] for side in (older, newer))
    size, first_night = np.abs(height), newer[np.arange(len(row)), -nights]
    keep = (size > min_change[row]) & (size * np.sqrt(nights) > 2.5 * windows.noise[row])
    keep &= np.minimum(first_night, newer[:, -1]) > size / 2
    row, nights, older, newer, height = (each[keep] for each in (row, nights, older, newer, height))

    # The median of all differences between the two sides is a steadier estimate.
    differences = (newer[:, :, None] - older[:, None, :]).reshape(len(row), LONGEST_STEP * WINDOW)
    least_noise = np.maximum(min_change[row] / 7, 1e-9)
    size = np.maximum(median(differences), least_noise)
    # How close two nights must be to be alike: the scatter of the calmer nights.
    width = np.maximum(0.66 * quantile(windows.changes[row], 0.25), least_noise)
    evidence = _likeness(older, newer, size, width) + PER_NIGHT * nights
    evidence += PER_HEIGHT * np.log(size / 2.2 / np.maximum(windows.noise[row], least_noise))
    earlier_changes = between(windows.changes[row], nights, WINDOW)
    return Steps(row, nights, height, evidence, _is_far(older, newer, earlier_changes, 3 * least_noise))


def _likeness(older: Array, newer: Array, size: Array, width: Array) -> Array:
    """A newer night speaks for the step if it is more like the older nights with the step taken off than as it is.

    No distribution is assumed, so a value that the series has often spiked to counts for little.
    """
    step, column = np.nonzero(~np.isnan(newer))
    night = newer[step, column]

    def alike(value: Array, others: Array) -> Array:
        """An equal night counts 1, and one that is `width` away counts a half."""
        total: Array = np.nansum(1 / (1 + ((value[:, None] - others[step]) / width[step, None]) ** 2), axis=1)
        return total

    # This stands for a slow spell. It weakens small steps, and nights that are mostly like each other.
    chance = (alike(night, newer) - 1) / 2 + 1 / np.sqrt(1 + size / width)[step]
    odds = (alike(night - size[step], older) + chance) / (alike(night, older) + chance)
    return np.bincount(step, np.log(odds), len(size)).astype(float)


def _is_far(older: Array, newer: Array, earlier_changes: Array, least_noise: Array) -> Array:
    """Whether a wide, empty band parts the two sides. Only the noise before the step counts."""
    nights, nearest = count(newer), np.fmin.reduce(newer, axis=1)
    highest, second_highest = -np.sort(-older, axis=1)[:, :2].T
    band = nearest - np.where(nearest > HUGE, second_highest, highest)
    # An erratic slowdown may have one milder night in four, if that too is above all the older ones.
    band = np.where((nights >= 4) & (band > 0), band + np.sort(newer, axis=1)[:, 1] - nearest, band)
    # The noise of a few nights is easily too low.
    noise = np.maximum(noise_of(earlier_changes), least_noise) * (1 + 4 / count(earlier_changes))
    # Two wild nights in a row are common. They must be alike, or wait for a third.
    is_steady = np.fmax.reduce(newer, axis=1) < 1.3 * nearest
    far: Array = (band * nights > FAR * noise) & (is_steady | (nights > 2))
    return far
