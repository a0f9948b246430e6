"""MXNet profiles: takes the begin and end events of operators, and gives one row per operator type and device."""

import re
from bisect import bisect_left
from collections import defaultdict
from typing import Any

from zooaudit.core.rows import Problem
from zooaudit.profiles.readers._events import OPENS_EVENTS, Event, Events
from zooaudit.profiles.readers._mxnet_iterations import iteration_ends
from zooaudit.profiles.readers._operators import US, Operator, after_warm_up, moment, profile_rows
from zooaudit.profiles.rows import Profile
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening, to_json

FORMAT = "mxnet-profile"
COMMUNICATION = ("KVStore", "Horovod", "horovod")

_DEVICE = re.compile(rb'"name"\s*:\s*"cpu/0"')
_OPERATOR = re.compile(rb'"cat"\s*:\s*"operator"')
_BEGIN = re.compile(rb'"ph"\s*:\s*"B"')

Calls = dict[Operator, list[tuple[float, float]]]
"""The start and duration of each call."""


def matches(head: Opening) -> bool:
    data = head.data
    if not data.startswith(b"{") or not OPENS_EVENTS.search(data):
        return False
    return bool(
        (_DEVICE.search(data) and b'"process_name"' in data) or (_OPERATOR.search(data) and _BEGIN.search(data))
    )


def read(source: Input) -> Rows:
    events = Events(source, f"{FORMAT}-event", FORMAT)
    calls, api_returns = _calls(events)
    yield from events.findings()

    ends = iteration_ends(sorted((start, op.name) for op, own in calls.items() for start, _ in own), api_returns)
    for op, own in calls.items():
        for start, duration in own:
            op.add(duration * US, bisect_left(ends, start) if ends else None)
    operators = sorted(calls, key=lambda op: calls[op][0])
    devices = sorted({op.placement for op in operators if op.placement})
    extra = events.header_extra()
    profile = Profile(
        framework="mxnet",
        iterations=len(ends) or None,
        iteration_s=None,
        device=", ".join([name for name in devices if not name.startswith("cpu")] or devices) or None,
        measured_at=moment(calls[operators[0]][0][0]) if operators else None,
        extra=to_json(extra) if extra else None,
    )
    yield from profile_rows(profile, operators, "mxnet", after_warm_up(range(len(ends))))


def _calls(events: Events) -> tuple[Calls, dict[str, list[float]]]:
    """The outermost operator calls of each thread in time order, and when each C API function returned."""
    api_returns: dict[str, list[float]] = defaultdict(list)
    devices: dict[Any, str] = {}
    begun: dict[tuple[Any, Any], list[tuple[int | None, Event]]] = defaultdict(list)
    operators: dict[tuple[str, Any], Operator] = {}
    calls: Calls = defaultdict(list)
    unpaired = []
    for line, event in events:
        phase = event["ph"]
        if phase == "M" and event["name"] == "process_name":
            devices[event.get("pid")] = str(event.get("args", {}).get("name", ""))
        elif phase in ("e", "E") and event.get("cat") == "MXNET_C_API" and "ts" in event:
            api_returns[event["name"]].append(event["ts"])
        elif phase == "B" and event["cat"] == "operator":
            begun[event["pid"], event["tid"]].append((line, event))
        elif phase == "E" and event["cat"] == "operator":
            stack = begun[event["pid"], event["tid"]]
            first_line, begin = stack.pop() if stack else (line, None)
            if begin is None or begin["name"] != event["name"] or begin["ts"] > event["ts"]:
                unpaired.append((line, event))
            elif not stack:
                name = begin["name"]
                if (key := (name, event["pid"])) not in operators:
                    operators[key] = _operator(name, first_line, events.observe(begin))
                calls[operators[key]].append((begin["ts"], event["ts"] - begin["ts"]))
    if unpaired := unpaired + [each for stack in begun.values() for each in stack]:
        message = f"{len(unpaired)} of the operator events lack their begin or end, so their time is missing"
        events.problems.append(Problem("unpaired_event", message, unpaired[0][0], text=unpaired[0][1]["name"][:200]))
    for (_, process), op in operators.items():
        op.placement = devices.get(process) or None
        calls[op].sort()
    return calls, api_returns


def _operator(name: str, line: int | None, extra: bytes | None) -> Operator:
    kind = "fused" if name.startswith("[") else None
    return Operator(name, name, name, line, communication=name.startswith(COMMUNICATION), extra=extra, kind=kind)


READER = Reader(
    format=FORMAT,
    kind="profile",
    title="an MXNet profile",
    notes="What `mx.profiler.dump` writes, streamed. It names no layers, so a row is an operator type on one device, "
    "and a bulked segment stays whole. Iterations are told from the program's waits, its forward calls or a final "
    "softmax. Without any of these their number is unknown.",
    version=2,
    schemas=(FORMAT, f"{FORMAT}-event"),
    matches=matches,
    read=read,
)
