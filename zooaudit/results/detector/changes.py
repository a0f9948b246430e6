"""Finds the changes that one night confirms: at once, by a step, or by creep."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zooaudit.results.detector import peers, steps
from zooaudit.results.detector.baselines import LEVEL_NIGHTS, Change
from zooaudit.results.detector.windows import Array, Windows, between, count, median, middle, noise_of

SPARSE_DAYS = 5
"""A series is sparse if its points are usually at least this many days apart."""
PEER_SHARE = 0.35
"""The share of the usual evidence that is enough for a step that the series' peers make too."""
ECHO_SHARE = 0.65
"""The share that is enough if a part of its device's series have a confirmed step on the same day."""
AT_ONCE_NOISES = 5
"""A change that is judged at once must also be this many times the series' noise, where that is known."""


class Settings(NamedTuple):
    """One value for each series. All but the first three are the parameters of the check `series_slower`."""

    sign: Array
    has_version: Array
    usual_kind: Array
    """Of its metric: `noisy`, `exact` or `unknown`."""
    kind: Array
    min_change: Array
    min_creep: Array
    min_jump: Array
    min_nights: Array
    evidence: Array


class Tonight(NamedTuple):
    """The series that have a point on one day. A level that a series does not have is NaN."""

    windows: Windows
    days: Array
    """The day of each value in the windows."""
    night: Array
    settings: Settings
    groups: peers.Groups
    starting_level: Array
    starting_until: Array
    baseline: Array
    slow_level: Array
    moved: Array
    creep: Array


def kinds(tonight: Tonight) -> Array:
    """`exact`, `sparse` or `noisy`: as set, or else by the metric and the nights up to this one."""
    settings, earlier = tonight.settings, tonight.windows.changes[:, :-1]
    known = count(earlier)
    never_moves = (known >= 4) & (np.count_nonzero(earlier > 0, axis=1) <= known / 10)
    is_exact = (settings.usual_kind == "exact") | ((settings.usual_kind == "unknown") & never_moves)
    # A version in the path means releases, until the series shows that they come every night.
    is_sparse = median(np.diff(tonight.days[:, -LEVEL_NIGHTS:])) >= SPARSE_DAYS
    is_sparse |= settings.has_version & (tonight.night <= settings.min_nights)
    return np.select([settings.kind != "auto", is_exact, is_sparse], [settings.kind, "exact", "sparse"], "noisy")


def least_jump(tonight: Tonight, kind: Array) -> Array:
    """The smallest change from last night to tonight that counts at once."""
    settings, changes = tonight.settings, tonight.windows.changes[:, :-1]
    smallest = np.where(kind == "exact", settings.min_change, np.maximum(settings.min_change, settings.min_jump))
    noise = np.where(count(changes) >= 4, noise_of(changes), 0)
    jump: Array = np.maximum(np.log1p(smallest), AT_ONCE_NOISES * noise)
    return jump


def confirmed(tonight: Tonight) -> dict[int, Change]:
    """At most one change for each row."""
    settings = tonight.settings
    compared = tonight.night > settings.min_nights
    jumped = peers.device_jumped(tonight.windows, tonight.groups, settings.min_change / 5)
    tolerance = np.maximum(settings.min_change, 2 * tonight.windows.noise)
    return (
        dict(_creeps(tonight, compared & ~jumped, tolerance))
        | dict(_short_spells(tonight, tolerance))
        | dict(_steps(tonight, compared, jumped, tolerance))
        | dict(_at_once(tonight))
    )


def _at_once(tonight: Tonight) -> Iterator[tuple[int, Change]]:
    windows, kind = tonight.windows, kinds(tonight)
    if (kind == "noisy").all():
        return
    jump = least_jump(tonight, kind)
    newest, baseline = windows.scaled[:, -1], windows.scale(tonight.baseline)
    slowdown = windows.scale(tonight.slow_level) - baseline
    is_back = (newest - baseline < np.minimum(jump, slowdown) / 2) & (newest < windows.scaled[:, -2])
    for row in np.flatnonzero((kind != "noisy") & ((windows.changes[:, -1] > jump) | is_back)).tolist():
        before, after = windows.values[row, -2:].tolist()
        yield row, Change("step", 1, 1, before, after, jump[row] / 2)


def _steps(tonight: Tonight, compared: Array, jumped: Array, tolerance: Array) -> Iterator[tuple[int, Change]]:
    windows, settings = tonight.windows, tonight.settings
    found = steps.possible_steps(windows, compared, settings.min_change)
    share = found.evidence / settings.evidence[found.row]
    needed, is_echo = _support_of_peers(tonight, found, share > PEER_SHARE)
    share += np.select([found.nights >= needed, is_echo], [1 - PEER_SHARE, 1 - ECHO_SHARE])
    # Steady peers are evidence too: a modest step that the model's other series do not make may be a slow spell.
    has_peers = np.bincount(tonight.groups.model)[tonight.groups.model[found.row]] > peers.FEWEST_PEERS
    is_lonely = has_peers & np.isinf(needed) & (np.abs(found.height) < np.log1p(settings.min_jump[found.row]))
    must_wait = (jumped[found.row] | is_lonely) & (found.nights < peers.SPELL_NIGHTS)
    passes = ((share > 1) | found.is_far) & ~must_wait
    best = {int(found.row[n]): n for n in np.lexsort((share, found.is_far)) if passes[n]}
    for row, n in best.items():
        nights, level_nights = int(found.nights[n]), int(windows.level_nights[row])
        goes_on = tonight.creep[row] * found.height[n] > 0 and not found.is_far[n]
        if goes_on and abs(found.height[n]) < 1.5 * settings.min_creep[row]:
            continue  # a little more of a known creep is no news
        is_creep = not found.is_far[n] and steps.is_slope(windows.scaled[row], nights, level_nights)
        before, after = middle(windows.values[row, -level_nights:-nights]), middle(windows.values[row, -nights:])
        yield row, Change("creep" if is_creep else "step", nights, nights, before, after, tolerance[row])


def _support_of_peers(tonight: Tonight, found: steps.Steps, is_likely: Array) -> tuple[Array, Array]:
    """For each step: after how many nights most of its peers support it, and whether a part of its device does.

    Peers share it if they have a likely step on the same day, or one that is already confirmed. If they do not, the
    number of nights is infinite.
    """
    likely = {
        n: peers.Move(found.row[n], tonight.days[found.row[n], -found.nights[n]], found.height[n] > 0)
        for n in np.flatnonzero(is_likely)
    }
    needed, is_echo = np.full(len(is_likely), np.inf), np.zeros(len(is_likely), bool)
    if likely:
        nights = tonight.windows.level_nights
        recent = np.flatnonzero((tonight.moved != 0) & (nights <= steps.LONGEST_STEP)).tolist()
        known = [peers.Move(row, tonight.days[row, -nights[row]], tonight.moved[row] > 0) for row in recent]
        nights_of = peers.nights_needed([*likely.values(), *known], tonight.groups)
        echoes = peers.echoes(likely.values(), known, tonight.groups)
        for n, move in likely.items():
            needed[n], is_echo[n] = nights_of.get(move, np.inf), move in echoes
    return needed, is_echo & (found.nights >= peers.SPELL_NIGHTS)


def _short_spells(tonight: Tonight, tolerance: Array) -> Iterator[tuple[int, Change]]:
    """A slowdown of a few nights has too few to step back from, so two nights at the baseline end it."""
    windows = tonight.windows
    baseline = windows.scale(tonight.baseline)
    near = np.minimum(tolerance, (windows.scale(tonight.slow_level) - baseline) / 3)
    is_back = (windows.scaled[:, -2:].max(axis=1) - baseline < near) & (windows.level_nights <= LEVEL_NIGHTS // 2)
    for row in np.flatnonzero(is_back).tolist():
        yield (
            row,
            Change("step", 2, 2, float(tonight.slow_level[row]), middle(windows.values[row, -2:]), tolerance[row]),
        )


def _creeps(tonight: Tonight, compared: Array, tolerance: Array) -> Iterator[tuple[int, Change]]:
    """The latest nights have left the starting level, or are back at the baseline, without any one step."""
    windows, settings = tonight.windows, tonight.settings
    start, baseline = windows.scale(tonight.starting_level), windows.scale(tonight.baseline)
    newest, latest = windows.scaled[:, -1], np.sort(windows.scaled[:, -LEVEL_NIGHTS:], axis=1)

    # All but two of the latest nights must agree. A creep that is known must go twice as far to be news again.
    reach = np.maximum(settings.min_creep, 3 * windows.noise)
    rose = np.minimum(latest[:, 2], newest) > start + reach * (1 + (tonight.creep > 0))
    fell = np.maximum(latest[:, -3], newest) < start - reach * (1 + (tonight.creep < 0))
    crept = (rose | fell) & (tonight.night >= tonight.starting_until + LEVEL_NIGHTS)

    # A noisy series has lucky weeks, so twice as many nights must agree before a slowdown is dismissed.
    third = (windows.scale(tonight.slow_level) - baseline) / 3
    longer = median(between(windows.scaled[:, -2 * LEVEL_NIGHTS :], 0, windows.level_nights))
    is_back = median(latest) - baseline <= np.minimum(third, np.maximum(settings.min_change, windows.noise))
    is_back &= (longer - baseline <= third) & (newest - baseline < 1.5 * third) & (windows.level_nights >= LEVEL_NIGHTS)

    new_nights = LEVEL_NIGHTS // 2
    for row in np.flatnonzero(compared & (crept | is_back)).tolist():
        before = float(tonight.slow_level[row] if is_back[row] else tonight.starting_level[row])
        after = middle(windows.values[row, -(LEVEL_NIGHTS if is_back[row] else new_nights) :])
        # It began after the last night that had gone less than a third of the way.
        old, new = windows.scale(np.array([before, after]), row)
        was_near = (windows.scaled[row, ::-1] - old) * np.sign(new - old) < abs(new - old) / 3
        longest = int(windows.level_nights[row]) - 1
        nights = next((age for age in range(new_nights, longest) if was_near[age]), longest)
        yield row, Change("creep", nights, new_nights, before, after, tolerance[row])
