"""ONNX Runtime profiles: takes the array of events, and gives one operator per node of the optimised graph."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median
from typing import Any

from zooaudit.formats.base.contract import Reader, Rows
from zooaudit.formats.base.input import Head, Input, to_json
from zooaudit.formats.base.validation import schema
from zooaudit.formats.profiles._events import Event, Events
from zooaudit.formats.profiles._operators import US, Operator, after_warm_up, dimensions, profile_rows
from zooaudit.formats.profiles._spans import Spans
from zooaudit.records.profiles import Profile

FORMAT = "ort-profile"
KERNEL = "_kernel_time"
CONTAINERS = frozenset({"If", "Loop", "Scan"})  # the nodes of their bodies are listed as well

_START = re.compile(rb"\[\s*\{")
_CATEGORY = re.compile(rb'"cat"\s*:\s*"(Session|Node)"')
_NAME = re.compile(rb'(_kernel_time|"model_run|"model_loading_\w+|"session_initialization)"')
_GENERATED = re.compile(r"_token_\d+|_\d{10,}")


@dataclass(slots=True, eq=False)
class _Node:
    """The first event of a node."""

    line: int | None
    event: Event
    anonymous: bool  # with no name and no index, only its turn in the run tells it from others of its type


def matches(head: Head) -> bool:
    return bool(_START.match(head.data) and _CATEGORY.search(head.data) and _NAME.search(head.data))


def read(source: Input) -> Rows:
    events = Events(source, FORMAT)
    nodes: dict[tuple[Any, ...], _Node] = {}
    calls: list[tuple[float, float, int, _Node]] = []
    runs: list[tuple[float, float, int]] = []
    for line, event in events:
        name = event["name"]
        if event["cat"] == "Node" and name.endswith(KERNEL):
            args = event["args"]
            if args["op_name"] not in CONTAINERS:
                key = name, args["op_name"], args.get("node_index"), args.get("provider")
                if key not in nodes:
                    nodes[key] = _Node(line, event, anonymous=name == KERNEL and "node_index" not in args)
                calls.append((event["ts"], event["dur"], event["tid"], nodes[key]))
        elif name == "model_run":
            runs.append((event["ts"], event["dur"], event["tid"]))

    runs.sort()
    in_run = _Runs(runs)
    operators: dict[tuple[_Node, int], Operator] = {}
    turns: Counter[tuple[int | None, _Node]] = Counter()
    for start, duration, thread, node in calls:
        run, turn = in_run.at(start, thread), 0
        if node.anonymous:
            turn = turns[run, node] = turns[run, node] + 1
        if (node, turn) not in operators:
            operators[node, turn] = _operator(events, node.line, node.event)
        operators[node, turn].add(duration * US, run)
    yield from events.findings()

    usual = after_warm_up({run for op in operators.values() for run in op.by_iteration})
    wall_s = median(runs[run][1] for run in usual) * US if usual else None
    profile = Profile("onnxruntime", len(runs) if usual else None, None, wall_s=wall_s)
    yield from profile_rows(profile, list(operators.values()), "onnx", usual)


class _Runs:
    """Runs on several threads overlap, and the parallel executor puts nodes on threads that have no run."""

    def __init__(self, runs: list[tuple[float, float, int]]) -> None:
        spans = defaultdict(list)
        for run, (start, duration, thread) in enumerate(runs):
            spans[thread].append((start, start + duration, run))
        self._by_thread = {thread: Spans(own) for thread, own in spans.items()}
        self._all = Spans(span for own in spans.values() for span in own)

    def at(self, moment: float, thread: int) -> int | None:
        return self._by_thread.get(thread, self._all).at(moment)


def _operator(events: Events, line: int | None, event: Event) -> Operator:
    args = event["args"]
    name, op_type = event["name"].removesuffix(KERNEL), args["op_name"]
    scope = _GENERATED.sub("", name)
    if scope.removeprefix(f"{op_type}_").isdecimal():  # what an unnamed node is called: its type and index
        scope = op_type
    shapes = None
    if "input_type_shape" in args:
        shapes = [dimensions(sizes) for tensor in args["input_type_shape"] for sizes in tensor.values()]
    events.observe(event)
    known = schema(FORMAT).document["properties"]
    extra = {key: value for key, value in event.items() if key not in known}
    extra |= {key: value for key, value in args.items() if key not in known["args"]["properties"]}
    return Operator(name, scope, op_type, line, shapes, args.get("provider"), extra=to_json(extra) if extra else None)


READER = Reader(
    format=FORMAT,
    kind="profile",
    title="an ONNX Runtime profile",
    notes="What `enable_profiling` writes. An iteration is a `model_run`; the first is taken as warm-up. `If`, `Loop` "
    "and `Scan` are left out, as their bodies are listed. The file states no version or date.",
    schemas=(FORMAT,),
    matches=matches,
    read=read,
    promised_by=r"onnxruntime_profile_.*\.json",
)
