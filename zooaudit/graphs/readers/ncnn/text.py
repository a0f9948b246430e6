"""Turn the text of an ncnn graph into rows."""

from collections.abc import Iterator
from functools import lru_cache

from zooaudit.core.rows import Problem, layout
from zooaudit.graphs.readers.ncnn import graph, lines
from zooaudit.graphs.readers.ncnn.layer import Layer, build
from zooaudit.graphs.readers.ncnn.values import Flaw, Written, parse
from zooaudit.graphs.readers.ncnn.wiring import Node, place_flaw
from zooaudit.graphs.rows import Fault
from zooaudit.reading.contract import Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input
from zooaudit.reading.validation import schema

REMEMBERED_CHARS = 1000


def read(source: Input) -> Rows:
    header, body = lines.split_header(source)
    yield layout(str(header.magic or "no magic number"))
    nodes: list[Node] = []
    flaws: list[tuple[int, Flaw]] = []
    lost = 0
    for item in lines.layers(body):
        if isinstance(item, Problem):
            lost += 1
            yield item
            if len(nodes) < header.layers:
                message = f"line {item.line} is not a layer, and ncnn cannot read past it"
                yield Fault("malformed_layer", "line", message, True, line=item.line)
            continue
        line, (op_type, name, inputs, outputs, text) = item
        # Without the magic number, values are listed without ids, in an order that no table records.
        layer = _layer(op_type, text) if header.magic else build(op_type, Written({}, [], sound=False))
        nodes.append(Node(line, name, inputs, outputs, layer))
        if stray := layer.rest:
            message = f"is followed by `{stray[:60]}`, which is neither an id=value pair nor a layer"
            taken_for_id = stray.lstrip("+-")[:1].isdigit()
            flaws.append((len(nodes) - 1, Flaw("stray_text", op_type, message, True, unless_last=not taken_for_id)))
    for position, flaw in flaws:
        yield from place_flaw(flaw, position, nodes[position], min(header.layers, len(nodes)))
    yield from _validated(nodes, header.layers)
    yield from graph.rows(source, header, nodes, lost)


def _layer(op_type: str, text: str) -> Layer:
    return _remembered(op_type, text) if len(text) < REMEMBERED_CHARS else build(op_type, parse(op_type, text))


@lru_cache(maxsize=2**14)
def _remembered(op_type: str, text: str) -> Layer:
    return build(op_type, parse(op_type, text))


def _validated(nodes: list[Node], loaded: int) -> Iterator[tuple[object, ...]]:
    rules = schema("ncnn-param")
    shape = Fields(rules)
    for position, node in enumerate(nodes):
        line, name, inputs, outputs, layer = node
        record = {"type": layer.op_type, "name": name, "inputs": inputs, "outputs": outputs, "params": layer.written}
        if not position:
            shape.observe(record)
        if not rules.is_valid(record) and (problem := rules.violation(record, line)):
            flaw = Flaw("malformed_layer", layer.op_type, f"is not a layer that ncnn reads: {problem.message}", True)
            yield from place_flaw(flaw, position, node, loaded)
    yield from shape.fields()
