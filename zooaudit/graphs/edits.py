"""Compare the rows of two graphs, and list the edits to operators, attributes, wiring, inputs, outputs and weights."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from zooaudit.graphs.interface import Terminal, interface_changes
from zooaudit.graphs.match import Edge, Graph, Node, are_alike, matchings

VERSION = 3
"""Raise it when the same two graphs would give other changes; stored ones are then worked out again."""

HOLDER = -1
"""The port of the edge that ties a nested node to the node that holds it."""
_MOST_ORIGINS = 32
_MXNET_ARITHMETIC = {
    f"{prefix}_{short}": f"_npi_{name}"
    for short, name in (("add", "add"), ("sub", "subtract"), ("mul", "multiply"), ("div", "true_divide"))
    for prefix in ("elemwise", "broadcast")
}
"""The runtime lists these as separate operators, but they compute the same, and each release exports another."""
_CALLED_BY_NAME = ("onnx", "tflite", "openvino")
"""Their inputs and outputs are named apart from their operators, so a new name always reaches the caller."""


class Operator(NamedTuple):
    """The fields of `graphs.rows.Op` that make up a structure."""

    position: int
    parent: int | None
    line: int | None
    name: str
    op_type: str
    op_kind: str
    essence: str
    producers: list[int]
    ports: list[int]


class Structure(NamedTuple):
    framework: str
    inputs: list[Terminal]
    outputs: list[Terminal]
    weights_sha256: str | None
    operators: list[Operator]
    weights_keys: Mapping[int, str] = {}
    """By position, as in `graphs.rows.OpWeights`."""
    output_sources: Mapping[str, Edge] = {}
    """By the name of the output, as in `graphs.rows.Output`."""
    main_names: Mapping[str, str] = {}
    """For the operator types that have several names."""
    opset: int | None = None


class Change(NamedTuple):
    change: str
    text: str
    node: str | None = None
    op_type: str | None = None
    field: str | None = None
    before: str | None = None
    after: str | None = None
    line: int | None = None
    effect: str | None = None
    """Of a change to an input or output: breaking or compatible."""


def changes(old: Structure, new: Structure) -> list[Change]:
    """Inputs and outputs, then the opset, then operators in the order of the file, then weights."""
    if old.framework != new.framework:
        text = f"the framework is now {new.framework}, was {old.framework}"
        return [Change("framework", text, before=old.framework, after=new.framework)]
    before, after = _graphs(old, new)
    pairs, edits = (None, []) if are_alike(before, after) else _fewest_edits(before, after)
    # Callers find inputs and outputs by name, so a new one counts, unless most operators were renamed too.
    old_names, new_names = ({op.name for op in each.operators} for each in (old, new))
    named = 2 * len(old_names & new_names) >= min(len(old_names), len(new_names)) and new.framework != "pnnx"
    named = named or new.framework in _CALLED_BY_NAME
    found = [
        *_terminals("input", old.inputs, new.inputs, named),
        *_terminals("output", old.outputs, new.outputs, named and new.framework != "mxnet"),
        *_opset(old, new),
        *edits,
    ]
    same_weights = old.weights_sha256 and old.weights_sha256 == new.weights_sha256
    if old.weights_sha256 and new.weights_sha256 and not same_weights:
        found.append(Change("weights", "the weights changed", before=old.weights_sha256, after=new.weights_sha256))
    elif same_weights and old.weights_keys and new.weights_keys and _weights_moved(before, after, pairs):
        found.append(Change("weights", "the same weights are now used by other operators, or in another order"))
    return found


def _weights_moved(old: Graph, new: Graph, pairs: Mapping[int, int] | None) -> bool:
    """`pairs` is None if the graphs are alike."""
    if pairs is None:
        old, new = (
            Graph([node._replace(essence=f"{node.essence} {node.weights_key}") for node in graph.nodes])
            for graph in (old, new)
        )
        return not are_alike(old, new)
    # In an edited graph, equal branches may be paired crosswise, so only a pair with one name is proof.
    return any(
        (was.name, was.op_type, was.essence) == (now.name, now.op_type, now.essence)
        and was.weights_key != now.weights_key
        for was, now in ((old.nodes[a], new.nodes[b]) for a, b in pairs.items())
    )


def _graphs(old: Structure, new: Structure) -> tuple[Graph, Graph]:
    """Build both graphs, leaving out names and outputs that are known on one side only."""
    named = _input_names(old) == _input_names(new)
    old_heads, new_heads = _heads(old), _heads(new)
    if not (old_heads and new_heads):
        old_heads = new_heads = {}
    if len(old.output_sources) > 1 and old.output_sources.keys() == new.output_sources.keys():
        old_heads, new_heads = dict(old.output_sources), dict(new.output_sources)
    return _graph(old, named, old_heads), _graph(new, named, new_heads)


def _input_names(structure: Structure) -> tuple[set[str], set[str]]:
    return {each["name"] for each in structure.inputs}, {op.name for op in structure.operators if op.op_kind == "input"}


def _heads(structure: Structure) -> dict[str, Edge]:
    """What feeds each output of an MXNet graph, which names its outputs after nodes; none if a name is ambiguous."""
    if structure.framework != "mxnet":
        return {}
    positions = defaultdict(list)
    for op in structure.operators:
        if op.parent is None:
            positions[op.name].append(op.position)
    heads = {}
    for number, output in enumerate(structure.outputs):
        name, _, port = output["name"].rpartition(":")
        if output["name"] in positions or not port.isdecimal():
            name, port = output["name"], "0"
        if len(positions.get(name, ())) != 1:
            return {}
        heads[str(number)] = (positions[name][0], int(port))
    return heads


def _graph(structure: Structure, named_inputs: bool, heads: Mapping[str, Edge]) -> Graph:
    """An ncnn Split only hands one blob to several layers, in any order, so its readers are tied to its source."""
    skipped: dict[int, Edge] = {}
    for op in structure.operators if structure.framework == "ncnn" else ():
        if op.op_type == "Split" and len(op.producers) == 1:
            skipped[op.position] = skipped.get(op.producers[0], (op.producers[0], op.ports[0]))
    kept = [op for op in structure.operators if op.position not in skipped]
    indexes = {op.position: index for index, op in enumerate(kept)}
    inputs: list[Node] = []

    def edge(position: int, port: int) -> Edge:
        position, port = skipped.get(position, (position, port))
        if position not in indexes:
            name = structure.inputs[-1 - position]["name"] if 0 <= -1 - position < len(structure.inputs) else "?"
            indexes[position] = len(kept) + len(inputs)
            inputs.append(Node(name, "input", name if named_inputs else "", [], is_operator=False))
        return indexes[position], port

    nodes = []
    for op in kept:
        edges = [*map(edge, op.producers, op.ports), *([] if op.parent is None else [edge(op.parent, HOLDER)])]
        if op.op_kind == "input":
            nodes.append(Node(op.name, "input", op.name if named_inputs else "", edges, op.line, is_operator=False))
        else:
            op_type = structure.main_names.get(op.op_type, op.op_type)
            if structure.framework == "mxnet":
                op_type = _MXNET_ARITHMETIC.get(op_type, op_type)
            weights_key = structure.weights_keys.get(op.position)
            nodes.append(Node(op.name, op_type, op.essence, edges, op.line, True, op.op_type, weights_key))
    outputs = [Node(name, "output", name, [edge(*heads[name])], is_operator=False) for name in heads]
    return Graph([*nodes, *inputs, *outputs])


def _fewest_edits(old: Graph, new: Graph) -> tuple[dict[int, int], list[Change]]:
    """Return the pairing of nodes that needs the fewest edits, and those edits."""
    scripts = []
    for old_to_new in matchings(old, new):
        edits = list(_edits(old, new, old_to_new))
        scripts.append((len({(edit.change, edit.node, edit.line) for edit in edits}), old_to_new, edits))
        if scripts[-1][0] <= 1:
            break
    return min(scripts, key=lambda script: script[0])[1:]


def _edits(old: Graph, new: Graph, old_to_new: Mapping[int, int]) -> Iterator[Change]:
    new_to_old = {b: a for a, b in old_to_new.items()}
    old_origins, new_origins = _origins(old, old_to_new), _origins(new, {b: b for b in new_to_old})

    def is_same(before: Edge, after: Edge) -> bool:
        if before[0] in old_to_new and after[0] in new_to_old:
            return (old_to_new[before[0]], before[1]) == after
        ours, theirs = old_origins[before[0]], new_origins[after[0]]
        return ours == theirs or not ours.isdisjoint(theirs)

    for index, node in enumerate(new.nodes):
        if index not in new_to_old:
            if node.is_operator:
                place = f" after {new.nodes[node.inputs[0][0]].name}" if node.inputs else ""
                yield _about(node, "added", f"added{place}", after=_type(node))
            continue
        was = old.nodes[new_to_old[index]]
        if was.op_type != node.op_type:
            yield _about(node, "replaced", f"replaces {_type(was)} {was.name}", None, _type(was), _type(node))
        elif was.essence != node.essence and node.is_operator:
            yield from _attributes(was, node)
        if len(was.inputs) != len(node.inputs) or not all(map(is_same, was.inputs, node.inputs)):
            before, after = _sources(old, was), _sources(new, node)
            yield _about(node, "rewired", f"now reads {after}, was {before}", "inputs", before, after)
    for index, node in enumerate(old.nodes):
        if index not in old_to_new and node.is_operator:
            yield _about(node._replace(line=None), "removed", "removed", before=_type(node))


def _origins(graph: Graph, matched: Mapping[int, int]) -> list[frozenset[int]]:
    """Find the nearest matched nodes at or above each node, so that an inserted node is not also a rewiring."""
    origins: list[frozenset[int]] = [frozenset()] * len(graph.nodes)
    for index in graph.order:
        if index in matched:
            origins[index] = frozenset([matched[index]])
        else:
            above = {origin for source, _ in graph.nodes[index].inputs for origin in origins[source]}
            origins[index] = frozenset(sorted(above)[-_MOST_ORIGINS:])
    return origins


def _attributes(old: Node, new: Node) -> Iterator[Change]:
    before, after = json.loads(old.essence), json.loads(new.essence)
    for key in sorted(before.keys() | after.keys()):
        if (was := before.get(key, "default")) != (now := after.get(key, "default")):
            was, now = _text(was), _text(now)
            what = "changed" if '{"' in was + now else f"{_brief(was)} -> {_brief(now)}"  # JSON is no sentence
            yield _about(new, "attribute", f"{key} {what}", key, was, now)


def _about(
    node: Node, change: str, what: str, field: str | None = None, before: str | None = None, after: str | None = None
) -> Change:
    text = f"{_type(node)} {node.name}{':' * (change == 'attribute')} {what}"
    return Change(change, text, node.name, _type(node), field, before, after, node.line)


def _type(node: Node) -> str:
    return node.written_type or node.op_type


def _sources(graph: Graph, node: Node) -> str:
    names = (graph.nodes[at].name + f":{port}" * (port > 0) for at, port in node.inputs if port != HOLDER)
    return _brief(" + ".join(names)) or "nothing"


def _terminals(kind: str, old: Sequence[Terminal], new: Sequence[Terminal], named: bool) -> Iterator[Change]:
    for each in interface_changes(kind, old, new, by_name=named):
        effect = "breaking" if each.breaks else "compatible"
        yield Change(
            kind, f"{each.text} ({effect})", each.name, None, each.field, each.before, each.after, None, effect
        )


def _opset(old: Structure, new: Structure) -> Iterator[Change]:
    """The same node may compute something else at another opset, and a higher one shuts out older runtimes."""
    if old.opset and new.opset and old.opset != new.opset:
        yield Change("opset", f"opset {old.opset} -> {new.opset}", None, None, "opset", str(old.opset), str(new.opset))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _brief(text: str) -> str:
    return text if len(text) <= 80 else text[:79] + "…"
