"""Finds what the GPU profiler recorded wrongly. Each fault makes the total wrong, so the trace is not compared."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest
from typing import Any, Protocol, TypeVar

from zooaudit.core.rows import Problem

MOST_LOST_SHARE = 0.1  # a few kernels are still queued when the recording stops
MOST_OVERLAP_NS = 10**6  # a kernel may start a little before the one ahead of it has ended
LONGEST_KERNEL_NS = 3600 * 10**9


class DeviceEvent(Protocol):
    start: int
    duration: int
    stream: tuple[Any, Any]
    correlation: int | None
    line: int | None


E = TypeVar("E", bound=DeviceEvent)


def lost_kernels(launched: Collection[int], events: Sequence[DeviceEvent]) -> Iterator[Problem]:
    lost = len(set(launched) - {event.correlation for event in events})
    if lost > MOST_LOST_SHARE * len(launched):
        message = f"{lost} of {len(launched)} launched kernels are not in the trace: the profiler dropped them"
        yield Problem("lost_kernels", message)


def well_timed(events: Sequence[E], problems: list[Problem]) -> list[E]:
    """The events whose times are possible, in time order. The others are added to `problems`."""
    untimed: list[E] = []
    too_long: list[E] = []
    good: list[E] = []
    streams: dict[tuple[Any, Any], list[E]] = defaultdict(list)
    for event in sorted(events, key=lambda event: event.start):
        (untimed if event.start == event.duration == 0 else streams[event.stream]).append(event)
    for stream in streams.values():
        for event, following in zip_longest(stream, stream[1:]):
            (too_long if _is_too_long(event, following) else good).append(event)
    if untimed:
        message = f"{len(untimed)} of the device events have start 0 and duration 0: the profiler did not time them"
        problems.append(Problem("untimed_kernels", message, untimed[0].line))
    if too_long:
        message = f"{len(too_long)} of the device events last far longer than their stream allows, and were left out"
        problems.append(Problem("impossible_duration", message, too_long[0].line))
    return sorted(good, key=lambda event: event.start)


def _is_too_long(event: DeviceEvent, following: DeviceEvent | None) -> bool:
    """A stream runs its kernels in turn. Only those of one launch, a CUDA graph, run side by side."""
    if following is None or (event.correlation is not None and event.correlation == following.correlation):
        return event.duration > LONGEST_KERNEL_NS
    room = following.start - event.start
    return event.duration > max(2 * room, room + following.duration + MOST_OVERLAP_NS)
