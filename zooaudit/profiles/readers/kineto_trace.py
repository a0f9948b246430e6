"""PyTorch profiler traces: takes Kineto's events, and gives the time of each operator with its input shapes.

An operator's time is that of the kernels it launched. If it launched none, it is its self time on the CPU.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from typing import Any

from zooaudit.profiles.readers._events import OPENS_EVENTS, Events
from zooaudit.profiles.readers._kineto_timeline import Label, Timeline
from zooaudit.profiles.readers._operators import Operator, after_warm_up, moment, profile_rows
from zooaudit.profiles.rows import Profile
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening, to_json

FORMAT = "kineto-trace"
NS = 1e-9
STUB_SHARE = 0.1  # a last step with under this share of the calls of the step before is no iteration
VERSIONS = ("cuda_runtime_version", "hip_runtime_version", "cupti_version")

_OWN_CATEGORY = re.compile(
    rb'"cat"\s*:\s*"(cpu_op|cuda_runtime|cuda_driver|gpu_mem\w+|(gpu_)?user_annotation|python_function|ac2g)"'
)
_OLD_CATEGORY = re.compile(rb'"cat"\s*:\s*"([Kk]ernel|Operator|Runtime|Memcpy|Memset)"')
_OWN_MEMBER = re.compile(rb'"(schemaVersion|deviceProperties|distributedInfo|baseTimeNanoseconds)"\s*:')
_DEVICES = re.compile(rb'"deviceProperties"\s*:\s*\[')
_LINK = re.compile(rb'"([Ee]xternal id|correlation)"\s*:')
_GENERATED = re.compile(r"_\d+$")


def matches(head: Opening) -> bool:
    data = head.data
    if not data.startswith(b"{"):
        return False
    if not OPENS_EVENTS.search(data):  # the process groups of a large job can fill the head
        return b'"schemaVersion"' in data and bool(_DEVICES.search(data))
    return bool(
        _OWN_CATEGORY.search(data) or _OWN_MEMBER.search(data) or (_OLD_CATEGORY.search(data) and _LINK.search(data))
    )


def read(source: Input) -> Rows:
    events = Events(source, f"{FORMAT}-event", FORMAT)
    timeline = Timeline(events)
    yield from events.findings()

    operators: dict[tuple[Label, str, bool], Operator] = {}
    calls_by_step: dict[int, int] = defaultdict(int)
    for label, placement, communication, duration, step, calls in timeline.timed():
        op = operators.get((label, placement, communication))
        if op is None:
            scope = _GENERATED.sub("", label.name) if label.name.startswith("triton_") else label.name
            op = Operator(label.name, scope, label.name, label.line, label.shapes, placement, communication)
            op.in_total = placement == "GPU" or not timeline.computes_on_device
            op.extra, operators[label, placement, communication] = label.extra, op
        op.add(duration * NS, step, calls)
        if step is not None:
            calls_by_step[step] += 1

    steps = _whole_steps(calls_by_step)
    usual = after_warm_up(steps)
    base_ns = events.header.get("baseTimeNanoseconds", 0)
    extra = events.header_extra() | dict(_context(events.header))
    profile = Profile(
        framework="pytorch",
        iterations=len(steps) or None,
        iteration_s=None,
        wall_s=median(timeline.step_lengths[step] for step in usual) * NS if usual else None,
        device=_device(events.header, timeline.devices),
        measured_at=None if timeline.start is None else moment((int(base_ns) + timeline.start) // 1000),
        extra=to_json(extra) if extra else None,
    )
    yield from profile_rows(profile, list(operators.values()), "torch", usual)


def _whole_steps(calls_by_step: dict[int, int]) -> list[int]:
    """The last `profiler.step()` opens one more step, which holds only what ran after the loop."""
    steps = sorted(calls_by_step)
    is_stub = len(steps) > 1 and calls_by_step[steps[-1]] < STUB_SHARE * calls_by_step[steps[-2]]
    return steps[:-1] if is_stub else steps


def _device(header: dict[str, Any], used: set[Any]) -> str | None:
    """The trace lists every GPU of the host; a device event's `pid` says which one worked."""
    listed = header.get("deviceProperties", []) if used else []
    working = [each for each in listed if each.get("id") in used] or listed
    return ", ".join(sorted({each["name"] for each in working if "name" in each})) or None


def _context(header: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield from ((name, header[name]) for name in VERSIONS if name in header)
    if "rank" in header.get("distributedInfo", {}):
        yield "rank", header["distributedInfo"]["rank"]


READER = Reader(
    format=FORMAT,
    kind="profile",
    title="a PyTorch profiler trace",
    notes="What `export_chrome_trace` writes, streamed. Device time goes to the innermost operator that launched it, "
    "and overlapping streams are not merged; a trace without kernels gives self times. Beside kernels, an operator "
    "that launches nothing and usually takes 100 µs or more ran on the CPU: it counts in `iteration_s`, while "
    "`total_s` stays device time. Lost, untimed or impossibly long kernels make the trace partial. "
    "Calls of one operator "
    "with the same input shapes are one row. Without `ProfilerStep` markers the number of iterations is unknown. The "
    "file states CUDA's version but not PyTorch's.",
    schemas=(FORMAT, f"{FORMAT}-event"),
    matches=matches,
    read=read,
    version=2,
    promised_by=r".*\.pt\.trace\.json",
)
