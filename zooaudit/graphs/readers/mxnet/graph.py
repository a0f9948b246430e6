"""Link the nodes of an MXNet document, flatten its subgraphs, and mark each variable as data, weight or label."""

import graphlib
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from zooaudit.graphs.readers.mxnet.document import LOST, Document
from zooaudit.graphs.readers.mxnet.operators import Operator, operator
from zooaudit.graphs.rows import Fault
from zooaudit.reading.input import to_json

# How a node's output is used, as bits. A variable's role is one of the last three.
REACHED, DATA, WEIGHT, LABEL = 1, 2, 4, 8

GRAPH_KEYS = frozenset(("nodes", "arg_nodes", "node_row_ptr", "heads", "attrs"))
NODE_KEYS = frozenset(
    ("op", "name", "inputs", "attrs", "attr", "param", "backward_source_id", "control_deps", "subgraphs")
)
REARRANGING = frozenset(
    """Reshape Flatten Cast amp_cast _copy BlockGrad transpose SwapAxis expand_dims squeeze Concat _rnn_param_concat
    _npi_concatenate _np_reshape _npx_reshape _contrib_quantize _contrib_quantize_v2""".split()  # noqa: SIM905
)
"""Operators that only rearrange elements. Their inputs have the same role as their output."""

_UPGRADED_BELOW = 10901
_WEIGHTED = re.compile(
    r"Convolution(_v1)?|Deconvolution|FullyConnected|.*Embedding|.*BatchNorm.*|(Layer|Instance|Group)Norm|LeakyReLU"
    r"|_contrib_quantized_(conv|fully_connected|embedding|batch_norm)|_contrib_intgemm_fully_connected"
)
_LABELLED = re.compile(r".*Output|CTCLoss|WarpCTC|softmax_cross_entropy|_contrib_MultiBoxTarget")
_WEIGHT_NAME = re.compile(r"(^|[_.])(weight|bias|gamma|beta|(moving|running)_(mean|var|inv_var))$")
_WEIGHT_TAGS = frozenset(("__init__", "__lr_mult__", "__wd_mult__"))
_NO_ATTRS: dict[str, Any] = {}
_TEXT_ONLY = {str}

Entry = tuple["Node", int]


class Node:
    """A variable or an operator. Defaults are class attributes, so that creating a node is fast."""

    operator: Operator | None = None
    inputs: Sequence[Entry] = ()
    parent: "Node | None" = None
    heads: Sequence[Entry] = ()
    """The outputs of its subgraphs."""
    bound = 0
    """How many of its inputs stand for variables of its subgraphs."""
    position = 0
    """For an operator, its row number. For the data input number k, -1 - k."""
    uses = 0
    role = 0
    extra: bytes | None = None
    lost = False

    def __init__(self, name: str, attrs: dict[str, Any], serial: int) -> None:
        self.name = name
        self.attrs = attrs
        self.serial = serial


class Graph:
    """`operators` is in the order of the rows, and `order` has producers first."""

    def __init__(self, document: Document) -> None:
        self.variables: list[Node] = []
        self.order: list[Node] = []
        self._faults: list[tuple[Node | None, Fault]] = []
        self._legacy = document.version < _UPGRADED_BELOW
        self._count = 0
        self._sorted = True
        self.heads = self._add(document.graph, None, ())
        self._lines = document.lines if len(document.lines) == self._count else None
        in_file = sorted(self.order, key=lambda node: node.serial)
        self.operators = [node for node in in_file if node.parent is None]
        self.top_level = len(self.operators)
        self.operators += [node for node in in_file if node.parent is not None]
        for position, node in enumerate(self.operators):
            node.position = position
        if not self._sorted:
            self._sort()
        self._mark_uses()
        for variable in self.variables:
            variable.role = WEIGHT if variable.uses & WEIGHT else _role(variable)
        self.inputs = [variable for variable in self.variables if variable.role == DATA]
        for place, variable in enumerate(self.inputs):
            variable.position = -1 - place

    def line(self, node: Node) -> int | None:
        return self._lines[node.serial] if self._lines else None

    def faults(self) -> list[Fault]:
        return [self.place(fault, node) if node else fault for node, fault in self._faults]

    def place(self, fault: Fault, node: Node) -> Fault:
        return fault._replace(position=node.position if node.operator else None, line=self.line(node))

    def _refuse(self, node: Node | None, code: str, subject: str, message: str) -> None:
        self._faults.append((node, Fault(code, subject, message, True)))

    def _add(self, graph: dict[str, Any], parent: Node | None, outer: Sequence[Entry | None]) -> list[Entry]:
        """Add a graph's nodes and return its outputs. Its variables refer to the entries of `outer`, in order."""
        raws = graph["nodes"]
        legacy = self._legacy and parent is None
        nodes = []
        for raw in raws:
            attrs = raw.get("attrs", _NO_ATTRS)
            if "attr" in raw or "param" in raw:
                attrs = {**raw.get("param", _NO_ATTRS), **raw.get("attr", _NO_ATTRS), **attrs}
            node = Node(raw["name"], attrs, self._count)
            self._count += 1
            if raw["op"] != "null":
                node.operator = operator(raw["op"], to_json(attrs), legacy)
                node.parent = parent
                if "subgraphs" in raw:
                    self._count += _size(raw["subgraphs"])
            elif raw is LOST:
                node.lost = True
            if not NODE_KEYS.issuperset(raw) or (attrs and set(map(type, attrs.values())) != _TEXT_ONLY):
                self._judge_node(node, raw)
            nodes.append(node)
        variables = [node for node in nodes if node.operator is None]
        bound = {node: entry for node, entry in zip(variables, outer, strict=False) if entry}
        self.variables += [node for node in variables if node not in bound]
        end = self._count
        for node, raw in zip(nodes, raws, strict=True):
            if node.operator is not None:
                node.inputs = self._link(node, raw["inputs"], nodes, bound)
                if len(node.inputs) == 3 and node.operator.name == "BatchNorm" and legacy:
                    node.inputs += [self._implied(node, "moving_mean"), self._implied(node, "moving_var")]
                if raw.get("subgraphs"):
                    self._count = node.serial + 1
                    self._add_subgraphs(node, node.operator, raw["subgraphs"])
                self.order.append(node)
        self._count = end
        self._judge_graph(graph, parent, nodes)
        return self._link(None, graph["heads"], nodes, bound)

    def _link(
        self, user: Node | None, raw: list[list[int]], nodes: list[Node], bound: dict[Node, Entry]
    ) -> list[Entry]:
        entries = []
        for entry in raw:
            if entry[0] < len(nodes):
                source = nodes[int(entry[0])]
                if user and source.serial >= user.serial:
                    self._sorted = False
            else:
                whose = f"an input of {user.name}" if user else "an output of the graph"
                subject = user.operator.op_type if user and user.operator else "heads"
                message = f"{whose} is node {entry[0]}, but there are only {len(nodes)} nodes"
                self._refuse(user, "dangling_input", subject, message)
                source = Node(f"(node {entry[0]})", _NO_ATTRS, 0)
                source.lost = True
                self.variables.append(source)
            entries.append(bound[source] if source in bound else (source, int(entry[1])))
        return entries

    def _implied(self, node: Node, statistic: str) -> Entry:
        """Files up to 0.8 leave out running statistics, and the runtime adds them."""
        self.variables.append(Node(f"{node.name}_{statistic}", _NO_ATTRS, node.serial))
        return self.variables[-1], 0

    def _add_subgraphs(self, node: Node, wrapper: Operator, graphs: list[dict[str, Any]]) -> None:
        heads = []
        for index, graph in enumerate(graphs):
            count = sum(raw["op"] == "null" for raw in graph["nodes"])
            slots = _slots(wrapper, index, count)
            outer = [node.inputs[slot] if 0 <= slot < len(node.inputs) else None for slot in slots]
            heads += self._add(graph, node, outer)
            node.bound = len(node.inputs) if wrapper.kind == "control" else count
        node.heads = heads

    def _judge_node(self, node: Node, raw: dict[str, Any]) -> None:
        if unknown := sorted(raw.keys() - NODE_KEYS):
            node.extra = to_json({key: raw[key] for key in unknown})
        for key in unknown:
            self._refuse(node, "unknown_key", f"nodes[].{key}", f"MXNet refuses the key {key!r} on a node")
        for key, value in node.attrs.items():
            if not isinstance(value, str):
                subject = f"{raw['op'] if node.operator else 'variable'}.{key}"
                self._refuse(node, "value_not_text", subject, f"the value of {key} on {node.name} must be in quotes")

    def _judge_graph(self, graph: dict[str, Any], parent: Node | None, nodes: list[Node]) -> None:
        for key in sorted(graph.keys() - GRAPH_KEYS):
            self._refuse(parent, "unknown_key", key, f"MXNet refuses the key {key!r} at the top of a graph")
        if "arg_nodes" not in graph:
            self._refuse(parent, "missing_key", "arg_nodes", "the graph has no arg_nodes, which MXNet requires")
        for index in graph.get("arg_nodes", ()):
            if index >= len(nodes) or nodes[int(index)].operator:
                self._refuse(parent, "bad_arg_node", "arg_nodes", f"arg_nodes lists node {index}, which is no variable")
                break

    def _sort(self) -> None:
        needs = {node: [source for source, _ in (*node.inputs, *node.heads) if source.operator] for node in self.order}
        try:
            self.order = list(graphlib.TopologicalSorter(needs).static_order())
        except graphlib.CycleError as error:
            node = error.args[1][0]
            self._refuse(node, "cycle", "nodes", f"{node.name} depends on its own output")

    def _mark_uses(self) -> None:
        for head, _ in self.heads:
            head.uses = REACHED | DATA
        for node in reversed(self.order):
            if not node.uses or node.operator is None:
                continue
            if node.heads:
                uses: Sequence[int] = [REACHED] * node.bound + [WEIGHT] * len(node.inputs)  # quantization ranges
                for head, _ in node.heads:
                    head.uses |= DATA
            elif node.operator.name in REARRANGING:
                uses = [node.uses] * len(node.inputs)
            else:
                uses = _slot_uses(node.operator, len(node.inputs))
            for (source, port), use in zip(node.inputs, uses, strict=False):
                source.uses |= DATA if port else use


def _size(graphs: list[dict[str, Any]]) -> int:
    return sum(1 + _size(raw.get("subgraphs", ())) for graph in graphs for raw in graph["nodes"])


def _slots(wrapper: Operator, index: int, count: int) -> Sequence[int]:
    """For each variable of a subgraph, the input of the wrapping node that it stands for."""
    values = wrapper.values
    if wrapper.name.endswith("_foreach"):
        places = [place for key in ("in_data", "in_state", "remain") for place in values.get(f"{key}_locs") or ()]
        slots = {place: slot for slot, place in enumerate(places)}
        return [slots.get(place, -1) for place in range(count)]
    if wrapper.kind == "control":
        parts = ("cond", "func") if wrapper.name.endswith("_while_loop") else ("cond", "then", "else")
        return values.get(f"{parts[index % len(parts)]}_input_locs") or ()
    return range(count)


@lru_cache(maxsize=2**14)
def _slot_uses(operator: Operator, count: int) -> tuple[int, ...]:
    name, uses = operator.name, [DATA] * max(count, 2)
    if _WEIGHTED.fullmatch(name) or operator.values.get("sample_type") == "bilinear":
        uses[1:] = [WEIGHT] * count
    elif name.endswith("DeformableConvolution"):
        first = 3 if "Modulated" in name else 2
        uses[first:] = [WEIGHT] * count
    elif operator.kind == "recurrent":
        uses[1] = WEIGHT
    elif _LABELLED.fullmatch(name):
        uses[1] = LABEL
    return tuple(uses)


def _role(variable: Node) -> int:
    """Guess the role of a variable that no operator takes as a weight. Tags are more reliable than its name."""
    name = variable.name
    if not variable.uses or variable.lost:
        return 0
    if not variable.uses & DATA and variable.uses & LABEL:
        return LABEL
    if name != "data" and (not _WEIGHT_TAGS.isdisjoint(variable.attrs) or _WEIGHT_NAME.search(name)):
        return WEIGHT
    return LABEL if name == "label" or name.endswith("_label") else DATA
