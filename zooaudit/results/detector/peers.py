"""What series say about each other: a device that jumps for a night, and series that step together."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from zooaudit.results.detector.windows import Array, Windows

FEWEST_PEERS = 3
JUMP = 3
"""A device has jumped if most of its series moved one way since last night, by this many times their noise."""
SPELL_NIGHTS = 4
"""A step of this many nights is seldom a slow spell. The series of one device share its spells."""
MANY_PEERS = 5
"""If this many series on several devices agree, two nights are enough."""


class Groups(NamedTuple):
    """For each series, numbers that it shares with the series of the same metric and the same ..."""

    model: Array
    model_and_runtime: Array
    device_and_runtime: Array
    device: Array


class Move(NamedTuple):
    row: int
    first_day: int
    is_worse: bool


def device_jumped(windows: Windows, groups: Groups, least_noise: Array) -> Array:
    """Such a night may be the start or the end of one slow night, so it confirms nothing new."""
    change = windows.scaled[:, -1] - windows.scaled[:, -2]
    limit, device = JUMP * np.maximum(windows.noise, least_noise), groups.device_and_runtime
    jumped = np.maximum(np.bincount(device, change > limit), np.bincount(device, change < -limit))
    most: Array = ((jumped >= FEWEST_PEERS) & (2 * jumped >= np.bincount(device)))[device]
    return most


def nights_needed(moves: Iterable[Move], groups: Groups) -> dict[Move, int]:
    """The moves that at least half of a model's or a device's series share, and after how many nights that counts."""
    together = defaultdict(set)
    kinds = groups.model, groups.model_and_runtime, groups.device_and_runtime
    for move in moves:
        for kind, numbers in enumerate(kinds):
            together[kind, numbers[move.row], move.first_day, move.is_worse].add(move)
    sizes = [np.bincount(numbers) for numbers in kinds]
    needed: dict[Move, int] = {}
    for (kind, number, *_), shared in together.items():
        if len(shared) >= max(FEWEST_PEERS, sizes[kind][number] / 2):
            devices = {groups.device[move.row] for move in shared}
            nights = 2 if len(shared) >= MANY_PEERS and len(devices) >= FEWEST_PEERS else SPELL_NIGHTS
            needed.update({move: min(nights, needed.get(move, nights)) for move in shared})
    return needed


def echoes(moves: Iterable[Move], known: Iterable[Move], groups: Groups) -> set[Move]:
    """The moves that, with the `known` ones of their day, are a tenth of their device's series, as after an upgrade."""
    device = groups.device_and_runtime
    fewest = np.maximum(FEWEST_PEERS, np.bincount(device) / 10)[device]
    counts = Counter((device[move.row], move.first_day, move.is_worse) for move in known)
    return {move for move in moves if 1 + counts[device[move.row], move.first_day, move.is_worse] >= fewest[move.row]}
