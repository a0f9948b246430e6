"""ONNX Runtime profiles: takes the array of events, and gives one operator per node of the optimised graph."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median
from typing import Any

from zooaudit.profiles.readers._events import Event, Events
from zooaudit.profiles.readers._operators import US, Operator, after_warm_up, dimensions, profile_rows
from zooaudit.profiles.readers._spans import Spans, direct_children
from zooaudit.profiles.rows import Profile
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening, to_json
from zooaudit.reading.validation import schema

FORMAT = "ort-profile"
KERNEL = "_kernel_time"
GRAPH_RUN = "SequentialExecutor::Execute"
CONTROL_FLOW = frozenset({"If", "Loop", "Scan"})  # they only run their bodies, whose nodes are listed too
GENERATORS = frozenset({"GreedySearch", "BeamSearch", "WhisperBeamSearch", "Sampling"})  # these also work themselves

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

    @property
    def op_type(self) -> str:
        return str(self.event["args"]["op_name"])


def matches(head: Opening) -> bool:
    return bool(_START.match(head.data) and _CATEGORY.search(head.data) and _NAME.search(head.data))


@dataclass(slots=True)
class _Call:
    """One run of a node, or of a whole graph or subgraph if `node` is None."""

    start: float
    duration: float
    thread: int
    node: _Node | None
    gpu_time: float | None = None


def read(source: Input) -> Rows:
    events = Events(source, FORMAT)
    nodes: dict[tuple[Any, ...], _Node] = {}
    calls: list[_Call] = []
    runs: list[tuple[float, float, int]] = []
    kernels: list[tuple[_Call | None, int | None, Event]] = []
    previous = None
    for line, event in events:
        name = event["name"]
        if event["cat"] == "Node" and name.endswith(KERNEL):
            args = event["args"]
            key = name, args["op_name"], args.get("node_index"), args.get("provider")
            if key not in nodes:
                nodes[key] = _Node(line, event, anonymous=name == KERNEL and "node_index" not in args)
            calls.append(previous := _Call(event["ts"], event["dur"], event["tid"], nodes[key]))
        elif event["cat"] == "Kernel":
            kernels.append((previous, line, event))
        elif name == GRAPH_RUN:
            calls.append(_Call(event["ts"], event["dur"], event["tid"], None))
        elif name == "model_run":
            runs.append((event["ts"], event["dur"], event["tid"]))
            previous = None
    _subtract_bodies(calls)
    _add_gpu_times(calls, kernels)

    runs.sort()
    in_run = _Runs(runs)
    operators: dict[tuple[_Node, int], Operator] = {}
    turns: Counter[tuple[int | None, _Node]] = Counter()
    for call in calls:
        node = call.node
        if node is None or node.op_type in CONTROL_FLOW:
            continue
        run, turn = in_run.at(call.start, call.thread), 0
        if node.anonymous:
            turn = turns[run, node] = turns[run, node] + 1
        if (node, turn) not in operators:
            operators[node, turn] = _operator(events, node.line, node.event)
        operators[node, turn].add((call.duration if call.gpu_time is None else call.gpu_time) * US, run)
    yield from events.findings()

    usual = after_warm_up({run for op in operators.values() for run in op.by_iteration})
    wall_s = median(runs[run][1] for run in usual) * US if usual else None
    profile = Profile("onnxruntime", len(runs) if usual else None, None, wall_s=wall_s)
    yield from profile_rows(profile, list(operators.values()), "onnx", usual)


def _subtract_bodies(calls: list[_Call]) -> None:
    """Leaves a node that runs a subgraph only its own time, because the subgraph's nodes are listed too."""
    threads = defaultdict(list)
    for call in reversed(calls):  # of two equal spans, the outer one is written last
        threads[call.thread].append(call)
    for own in threads.values():
        own.sort(key=lambda call: (call.start, -call.duration))
        spans = [(call.start, call.duration) for call in own]
        for outer, inner in direct_children(spans):
            parent = own[outer]
            if parent.node and (own[inner].node is None or parent.node.op_type in GENERATORS):
                parent.duration = max(parent.duration - spans[inner][1], 0)


def _add_gpu_times(calls: list[_Call], kernels: list[tuple[_Call | None, int | None, Event]]) -> None:
    """On a GPU a node's event times only the launch. The work is in `Kernel` events, written after their node's.

    A kernel names its node in `parent_name`; older versions give only the type. One with no node becomes a call.
    """
    by_name: dict[str, list[_Call]] = defaultdict(list)
    for call in sorted(calls, key=lambda call: call.start) if kernels else ():
        if call.node:
            by_name[call.node.event["name"]].append(call)
            by_name[call.node.op_type].append(call)
    without_node: dict[str, _Node] = {}
    for previous, line, kernel in kernels:
        args = kernel.get("args", {})
        parent = str(args.get("parent_name") or args.get("op_name") or "")
        if previous and previous.node and parent in (previous.node.event["name"], previous.node.op_type):
            owner = previous
        elif earlier := bisect_right(by_name[parent], kernel["ts"], key=lambda call: call.start):
            owner = by_name[parent][earlier - 1]
        else:
            name = kernel["name"]
            node = without_node.setdefault(name, _Node(line, kernel | {"args": {"op_name": name}}, anonymous=False))
            calls.append(owner := _Call(kernel["ts"], 0, kernel["tid"], node))
        owner.gpu_time = (owner.gpu_time or 0) + kernel["dur"]


class _Runs:
    """Finds the run that a node belongs to.

    Runs on several threads overlap, and the parallel executor puts nodes on threads that have no run.
    """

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
    "and `Scan` are left out, as their bodies are listed; any other node with a body, such as `BeamSearch`, keeps "
    "only its own time. A node with GPU `Kernel` events takes their time. The file states no version or date.",
    schemas=(FORMAT,),
    matches=matches,
    read=read,
    version=2,
    promised_by=r"onnxruntime_profile_.*\.json",
)
