"""From the records of an IR to its nodes and values."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from zooaudit.core.rows import layout
from zooaudit.graphs.readers import _shaped
from zooaudit.graphs.readers._shaped import Graph, Node, Value
from zooaudit.graphs.readers.openvino import constants, operators
from zooaudit.graphs.readers.openvino.document import Record, parse
from zooaudit.graphs.rows import Fault
from zooaudit.operators.kinds import op_kind
from zooaudit.reading.contract import Rejected, Rows
from zooaudit.reading.input import Input
from zooaudit.reading.validation import schema
from zooaudit.weights.rows import Metadata

_NO_BEHAVIOUR = ("offset", "size")
_WRITERS = ("OpenVINO Runtime", "Runtime_version", "MO_version")


def read(source: Input) -> Rows:
    net = parse(source)
    version = net.get("version", "")
    yield layout(f"IR {version}")
    if version not in ("10", "11"):
        raise Rejected("unknown_version", f"it is IR version {version}, and OpenVINO reads only 10 and 11")
    if problem := schema("openvino-ir").violation(net):
        place = re.match(r"/(layers|edges)/(\d+)", problem.pointer or "")
        raise Rejected.because(problem._replace(line=net[place[1]][int(place[2])]["line"] if place else None))
    nodes = sorted(_nodes(net, None), key=lambda node: node.parent is not None)
    tensors, faults = constants.read(source, nodes)
    yield from faults
    yield from (Metadata(key, value) for key, value in net["info"].items())
    top = [node for node in nodes if node.parent is None]
    inputs = [value for node in top if node.kind == "input" for value in node.outputs[:1]]
    outputs = [value for node in top if node.kind == "output" for value in node.inputs[:1] if value]
    written_by = next((f"OpenVINO {net['info'][key]}" for key in _WRITERS if key in net["info"]), None)
    graph = Graph("openvino", nodes, inputs, outputs, tensors, sum(node.parameters for node in nodes), written_by)
    yield from _shaped.rows(graph, operators.cost, source.settings.get("input_shapes") or {})


def _nodes(net: Record, parent: Node | None) -> Iterator[Node]:
    nodes: dict[int, Node] = {}
    slots: dict[tuple[int, int], int] = {}
    values: dict[tuple[int, int], Value] = {}
    for layer in net["layers"]:
        number, node = int(layer["id"]), _node(layer, parent)
        if number in nodes:
            raise Rejected("bad_reference", f"two layers have the id {number}", layer["line"])
        nodes[number] = node
        slots |= {(number, int(port["id"])): slot for slot, port in enumerate(layer["inputs"])}
        values |= {(number, int(port["id"])): value for port, value in zip(layer["outputs"], node.outputs, strict=True)}
        yield node
        for body in layer["bodies"]:
            yield from _nodes(body, node)
    for edge in net["edges"]:
        start, end = ((int(edge[f"{side}-layer"]), int(edge[f"{side}-port"])) for side in ("from", "to"))
        if start not in values or end not in slots:
            layer_id, port = start if start not in values else end
            raise Rejected(
                "bad_reference", f"an edge names port {port} of layer {layer_id}: there is none", edge["line"]
            )
        nodes[end[0]].inputs[slots[end]] = values[start]
    _judge_wiring(list(nodes.values()))


def _node(layer: Record, parent: Node | None) -> Node:
    op_type, attrs = layer["type"], layer["data"]
    essence = {key: "".join(value.split()) for key, value in attrs.items()}
    if op_type == "Const":
        essence = {key: value for key, value in essence.items() if key not in _NO_BEHAVIOUR}
    if layer["version"] != "opset1":
        essence["version"] = layer["version"]
    kind = op_kind("openvino", op_type)
    node = Node(layer["name"], op_type, kind, attrs, {} if kind == "input" else essence, parent=parent)
    node.line, node.inputs = layer["line"], [None] * len(layer["inputs"])
    node.faults += operators.faults(op_type, layer["version"])
    for number, port in enumerate(layer["outputs"]):
        name = re.split(r"(?<!\\),", port.get("names", ""))[0].replace("\\,", ",") or layer["name"]
        dtype = constants.dtype(attrs.get("element_type", "") if kind == "input" else port.get("precision", ""))
        shape = [int(size) if size.isdecimal() else None for size in port["dims"]]
        has_rank = not (kind == "input" and attrs.get("shape", "").strip() == "...")
        node.outputs.append(Value(name, dtype, shape if has_rank else None, node, number, fixed=op_type == "Const"))
    return node


def _judge_wiring(nodes: list[Node]) -> None:
    for node in nodes:
        if None in node.inputs:
            message = f"no edge leads to input {node.inputs.index(None)} of {node.name}"
            node.faults.append(Fault("dangling_input", node.op_type, message, True))
    try:
        TopologicalSorter({node: [value.producer for value in node.inputs if value] for node in nodes}).prepare()
    except CycleError as error:
        node = error.args[1][0]
        node.faults.append(Fault("cycle", node.op_type, f"{node.name} depends on its own output", True))
