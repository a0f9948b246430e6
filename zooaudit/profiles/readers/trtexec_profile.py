"""TensorRT layer profiles: takes what `trtexec --exportProfile` writes, with types and shapes from the layer file."""

import re
from collections.abc import Mapping
from typing import Any

from zooaudit.core.rows import Problem
from zooaudit.profiles.readers._events import Events
from zooaudit.profiles.readers._operators import MS, Operator, dimensions, profile_rows
from zooaudit.profiles.readers._siblings import Siblings, plain_or_packed
from zooaudit.profiles.rows import Profile
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening

FORMAT = "trtexec-profile"
_START = re.compile(rb"\[\s*\{")
_LEAD = re.compile(r"(.*)profile\.json(\.gz)?")
_GENERATED = re.compile(r"_myl\d+_\d+|(?<=\(Unnamed Layer\*) \d+")


def matches(head: Opening) -> bool:
    return bool(_START.match(head.data)) and all(key in head.data for key in (b'"timeMs"', b'"averageMs"', b'"name"'))


def companions(name: str) -> Mapping[str, str]:
    if not (lead := _LEAD.fullmatch(name)):
        return {}
    return plain_or_packed({"graph": f"{lead[1]}graph.json", "metadata": f"{lead[1]}profile.metadata.json"})


def read(source: Input) -> Rows:
    events = Events(source, FORMAT)
    iterations, operators = None, []
    for line, entry in events:
        extra = events.observe(entry)
        if "name" not in entry:
            iterations = int(entry["count"]) or None
            continue
        op = Operator(entry["name"], _GENERATED.sub("", entry["name"]), None, line, extra=extra)
        op.total_s = entry["timeMs"] * MS
        op.iteration_s = entry["medianMs" if "medianMs" in entry else "averageMs"] * MS
        operators.append(op)
    yield from events.findings()

    siblings = Siblings(source)
    graph = siblings.document("graph", f"{FORMAT}-graph")
    layers = {layer["Name"]: layer for layer in graph.get("Layers", ()) if isinstance(layer, dict)}
    for op in operators:
        op.calls = iterations
        _describe(op, layers.get(op.name, {}))
    if layers and (absent := [op.name for op in operators if op.name not in layers]):
        message = f"the graph file lacks {len(absent)} of the timed layers, which are kept without a type"
        siblings.note("graph", Problem("siblings_disagree", message, text=absent[0][:200]))
    device = siblings.document("metadata", f"{FORMAT}-metadata").get("device_information", {}).get("Selected Device")
    yield from siblings.found
    yield from profile_rows(Profile("tensorrt", iterations, None, device=device), operators, "tensorrt")


def _describe(op: Operator, layer: dict[str, Any]) -> None:
    op.op_type = layer.get("LayerType")
    if "Inputs" in layer and all("Dimensions" in tensor for tensor in layer["Inputs"]):
        op.input_shapes = [dimensions(tensor["Dimensions"]) for tensor in layer["Inputs"]]


READER = Reader(
    format=FORMAT,
    kind="profile",
    title="a trtexec layer profile",
    notes="What `--exportProfile` writes. One iteration is the sum of the layers' medians, or of their means in older "
    "files. Types and shapes need `X.graph.json` beside `X.profile.json`, and the GPU's name needs "
    "`X.profile.metadata.json`.",
    schemas=(FORMAT, f"{FORMAT}-graph", f"{FORMAT}-metadata"),
    matches=matches,
    read=read,
    promised_by=r".*\.engine\.profile\.json",
    companions=companions,
)
