"""Takes Kineto's events, keeps a small tuple for each that counts, and says whose time every interval is.

Times are whole nanoseconds: as floats, an event's end can round past the start of the next.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from zooaudit.formats.base.input import to_json
from zooaudit.formats.profiles._events import Event, Events
from zooaudit.formats.profiles._operators import Shapes, dimensions
from zooaudit.formats.profiles._spans import Spans
from zooaudit.records.base import Problem

DEVICE = frozenset({"kernel", "gpu_memcpy", "gpu_memset", "memcpy", "memset"})
OPERATOR = frozenset({"cpu_op", "operator"})
LAUNCH = frozenset({"cuda_runtime", "cuda_driver", "runtime"})
STEP = "ProfilerStep#"
_COLLECTIVE = re.compile(r"\b[nr]ccl", re.I)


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

Timed = tuple[Label, bool, int, int | None, int]
"""Label, whether it is communication, duration, step, and 1 for a new call or 0 for more time of the same call."""


class Timeline:
    """The events of one trace, by host thread."""

    def __init__(self, events: Events) -> None:
        self.kernels: list[tuple[int, int, Label, int | None]] = []
        self.devices: set[Any] = set()
        self._events = events
        self._calls: dict[tuple[Any, Any], list[Call]] = defaultdict(list)
        self._launches: dict[tuple[Any, Any], list[tuple[int, int]]] = defaultdict(list)
        self._labels: dict[tuple[str, bytes | None], Label] = {}
        self._marks: dict[str, tuple[bool, int, int]] = {}
        for line, event in events:
            if event["ph"] == "X":
                self._keep(line, event)
        for calls in self._calls.values():
            calls.sort(key=lambda call: (call[0], -call[1]))
        self.kernels.sort(key=lambda kernel: kernel[0])
        firsts = [calls[0][0] for calls in self._calls.values()] + [kernel[0] for kernel in self.kernels[:1]]
        self.start = min(firsts, default=None)
        marks = sorted((start, length) for _, start, length in self._marks.values())
        self.step_lengths = {step: length for step, (_, length) in enumerate(marks)}
        self._steps = Spans((start, start + length, step) for step, (start, length) in enumerate(marks))

    def timed(self) -> Iterator[Timed]:
        return self._device_times() if self.kernels else self._self_times()

    def _keep(self, line: int | None, event: Event) -> None:
        category, name = event.get("cat", "").lower(), event["name"]
        if category in LAUNCH:
            if (correlation := event.get("args", {}).get("correlation")) is not None:
                self._launches[event["pid"], event["tid"]].append((_ns(event["ts"]), correlation))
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
            self.kernels.append((_ns(event["ts"]), _ns(event["dur"]), self._label(line, event), correlation))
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
        wanted = {correlation for *_, correlation in self.kernels}
        origins: dict[int | None, tuple[int, Call | None]] = {}
        for thread, launches in self._launches.items():
            launches = sorted(launch for launch in launches if launch[1] in wanted)
            callers = _innermost(self._calls.get(thread, []), [start for start, _ in launches])
            origins.update((link, (start, caller)) for (start, link), caller in zip(launches, callers, strict=True))
        counted: set[tuple[int, bool]] = set()
        for start, duration, kernel, correlation in self.kernels:
            launched, caller = origins.get(correlation, (start, None))
            if caller is None:
                yield kernel, kernel.collective, duration, self._steps.at(launched), 1
            else:
                call = id(caller), kernel.collective
                yield caller[2], kernel.collective, duration, self._steps.at(launched), int(call not in counted)
                counted.add(call)

    def _self_times(self) -> Iterator[Timed]:
        for calls in self._calls.values():
            own = [duration for _, duration, _ in calls]
            enclosing: list[tuple[int, int]] = []
            for place, (start, duration, _) in enumerate(calls):
                while enclosing and enclosing[-1][0] <= start:
                    enclosing.pop()
                if enclosing:
                    own[enclosing[-1][1]] -= duration
                enclosing.append((start + duration, place))
            for (start, _, label), duration in zip(calls, own, strict=True):
                yield label, label.collective, max(duration, 0), self._steps.at(start), 1


def _innermost(calls: list[Call], moments: list[int]) -> Iterator[Call | None]:
    """For each of the rising moments, the call around it that started last."""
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
