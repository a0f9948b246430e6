"""Reads Kineto's events, and gives each stretch of device or host time to the operator that caused it.

Times are whole nanoseconds: as floats, an event's end can round past the start of the next.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any, NamedTuple

import orjson

from zooaudit.core.rows import Problem
from zooaudit.profiles.readers._events import Event, Events
from zooaudit.profiles.readers._kineto_faults import lost_kernels, well_timed
from zooaudit.profiles.readers._operators import Shapes, dimensions
from zooaudit.profiles.readers._spans import Spans, direct_children
from zooaudit.reading.input import to_json

DEVICE = frozenset({"kernel", "gpu_memcpy", "gpu_memset", "memcpy", "memset"})
OPERATOR = frozenset({"cpu_op", "operator"})
LAUNCH = frozenset({"cuda_runtime", "cuda_driver", "runtime"})
STEP = "ProfilerStep#"
LEAST_CPU_WORK_NS = 100_000  # views and allocations take a few microseconds, while the GPU keeps working
_COLLECTIVE = re.compile(r"\b[nr]ccl|^(gloo:|c10d::|record_param_comms)", re.I)
_LAUNCHES_KERNEL = re.compile(r"Launch(Cooperative)?Kernel|GraphLaunch")


@dataclass(slots=True, eq=False)
class Label:
    """What the events with one name and the same input shapes share."""

    name: str
    line: int | None
    shapes: Shapes | None
    extra: bytes | None
    collective: bool


Call = tuple[int, int, Label]
"""Start, duration and label."""


@dataclass(slots=True)
class Kernel:
    """A device event: a kernel, a copy or a fill."""

    start: int
    duration: int
    stream: tuple[Any, Any]
    correlation: int | None  # shared with the host event that launched it
    line: int | None
    label: Label


class Timed(NamedTuple):
    """Time that belongs to one operator."""

    label: Label
    placement: str
    communication: bool
    duration: int
    step: int | None
    calls: int  # 0 for more time of a call that is already counted


class Timeline:
    """The events of one trace, by host thread."""

    def __init__(self, events: Events) -> None:
        self.computes_on_device = False
        self.devices: set[Any] = set()
        self._events = events
        self._kernels: list[Kernel] = []
        self._calls: dict[tuple[Any, Any], list[Call]] = defaultdict(list)
        self._launches: dict[tuple[Any, Any], list[tuple[int, int | None]]] = defaultdict(list)
        self._launched_kernels: set[int] = set()
        self._captures_graph = False
        self._labels: dict[tuple[str, bytes | None], Label] = {}
        self._marks: dict[str, tuple[bool, int, int]] = {}
        for line, event in events:
            if event["ph"] == "X":
                self._keep(line, event)
        if not (self._captures_graph and self.computes_on_device):  # a captured launch runs no kernel
            events.problems.extend(lost_kernels(self._launched_kernels, self._kernels))
        self._kernels = well_timed(self._kernels, events.problems)
        for launches in self._launches.values():
            launches.sort(key=lambda launch: launch[0])
        for calls in self._calls.values():
            calls.sort(key=lambda call: (call[0], -call[1]))
        firsts = [calls[0][0] for calls in self._calls.values()] or [kernel.start for kernel in self._kernels[:1]]
        self.start = min(firsts, default=None)
        marks = sorted((start, length) for _, start, length in self._marks.values())
        self.step_lengths = {step: length for step, (_, length) in enumerate(marks)}
        self._steps = Spans((start, start + length, step) for step, (start, length) in enumerate(marks))

    def timed(self) -> Iterator[Timed]:
        yield from self._device_times()
        yield from self._cpu_work() if self.computes_on_device else self._self_times()

    def _keep(self, line: int | None, event: Event) -> None:
        category, name = event.get("cat", "").lower(), event["name"]
        if category in LAUNCH:
            correlation = event.get("args", {}).get("correlation")
            self._launches[event["pid"], event["tid"]].append((_ns(event["ts"]), correlation))
            self._captures_graph |= "BeginCapture" in name
            if correlation is not None and _LAUNCHES_KERNEL.search(name):
                self._launched_kernels.add(correlation)
        elif name.startswith(STEP):
            mark = category == "gpu_user_annotation", _ns(event["ts"]), _ns(max(event["dur"], 0))
            self._marks[name] = min(mark, self._marks.get(name, mark))  # the host's span, if there is one
        elif category not in OPERATOR and category not in DEVICE:
            return
        elif event["dur"] < 0:
            message, text = "the event has a negative duration", to_json(event)[:4096].decode(errors="ignore")
            self._events.problems.append(Problem("bad_line", message, line, text=text))
        elif category in OPERATOR:
            call = _ns(event["ts"]), _ns(event["dur"]), self._label(line, event)
            self._calls[event["pid"], event["tid"]].append(call)
        else:
            correlation = event.get("args", {}).get("correlation")
            stream, label = (event["pid"], event["tid"]), self._label(line, event)
            self._kernels.append(Kernel(_ns(event["ts"]), _ns(event["dur"]), stream, correlation, line, label))
            self.computes_on_device |= category == "kernel"
            self.devices.add(event["pid"])

    def _label(self, line: int | None, event: Event) -> Label:
        name, sizes = event["name"], event.get("args", {}).get("Input Dims")
        try:
            key = name, None if sizes is None else orjson.dumps(sizes)
        except TypeError:
            key = name, to_json(sizes)
        if (label := self._labels.get(key)) is None:
            shapes = None if sizes is None else [shape for each in sizes for shape in _tensors(each)]
            label = Label(name, line, shapes, self._events.observe(event), bool(_COLLECTIVE.search(name)))
            self._labels[key] = label
        return label

    def _device_times(self) -> Iterator[Timed]:
        wanted = {kernel.correlation for kernel in self._kernels} - {None}
        origins: dict[int | None, tuple[int, Call | None]] = {}
        for thread, launches in self._launches.items():
            launches = [launch for launch in launches if launch[1] in wanted]
            callers = _innermost(self._calls.get(thread, []), [start for start, _ in launches])
            origins.update((link, (start, caller)) for (start, link), caller in zip(launches, callers, strict=True))
        counted: set[tuple[int, bool]] = set()
        for kernel in self._kernels:
            launched, caller = origins.get(kernel.correlation, (kernel.start, None))
            step, collective = self._steps.at(launched), kernel.label.collective
            if caller is None:
                yield Timed(kernel.label, "GPU", collective, kernel.duration, step, 1)
            else:
                call = id(caller), collective
                yield Timed(caller[2], "GPU", collective, kernel.duration, step, int(call not in counted))
                counted.add(call)

    def _self_times(self) -> Iterator[Timed]:
        """Host time less that of nested calls. A call that uses the device is timed by its device events instead."""
        for thread, calls in self._calls.items():
            launches = [start for start, _ in self._launches.get(thread, ())] if self._kernels else []
            own = [duration for _, duration, _ in calls]
            for parent, child in direct_children((start, duration) for start, duration, _ in calls):
                own[parent] -= calls[child][1]
            for (start, duration, label), self_time in zip(calls, own, strict=True):
                if bisect_left(launches, start) == bisect_left(launches, start + duration):
                    yield Timed(label, "CPU", label.collective, max(self_time, 0), self._steps.at(start), 1)

    def _cpu_work(self) -> Iterator[Timed]:
        """The operators that compute on the CPU although the model runs on a GPU, as after a fallback."""
        by_label: dict[Label, list[Timed]] = defaultdict(list)
        for timed in self._self_times():
            by_label[timed.label].append(timed)
        for calls in by_label.values():
            if median(call.duration for call in calls) >= LEAST_CPU_WORK_NS:
                yield from calls


def _innermost(calls: list[Call], moments: list[int]) -> Iterator[Call | None]:
    """For each moment, the innermost call that is running then. Both lists are in time order."""
    started: list[Call] = []
    place = 0
    for moment in moments:
        while place < len(calls) and calls[place][0] <= moment:
            started.append(calls[place])
            place += 1
        while started and started[-1][0] + started[-1][1] <= moment:
            started.pop()
        yield started[-1] if started else None


def _tensors(sizes: Any) -> Shapes:
    """An input is a list of sizes, or a list of such lists for a list of tensors."""
    if not isinstance(sizes, list):
        return [[]]
    if any(isinstance(each, list) for each in sizes):
        return [dimensions(each) for each in sizes if isinstance(each, list)]
    return [dimensions(sizes)]


def _ns(micros: float) -> int:
    whole = int(micros)
    return whole * 1000 + round((micros - whole) * 1000)
