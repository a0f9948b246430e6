"""An ONNX model as linked nodes and values, with the faults of its wiring. Functions are written out at each call."""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from onnx import AttributeProto, FunctionProto, GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, defs

from zooaudit.graphs.readers.onnx.faults import definition, domain_of, judge
from zooaudit.graphs.readers.onnx.tensors import INDEX_TYPES, elements, text
from zooaudit.graphs.readers.onnx.weights import Weights
from zooaudit.graphs.rows import Fault
from zooaudit.reading.contract import Rejected

MOST_CALLED_NODES = 200_000  # functions that call each other twice multiply without bound
Shape = tuple[int | None, ...]


@dataclass(eq=False)
class Value:
    name: str
    producer: "Node | None" = None
    port: int = 0
    tensor: TensorProto | None = None  # set if the value is an initializer
    digest: bytes = b""  # the hash of an initializer's data
    fixed: bool = False  # it does not depend on the model's inputs
    is_output: bool = False  # of the model or of a subgraph
    stated: TypeProto | None = None  # what the file says of it
    # Inference fills in the rest.
    type: TypeProto | None = None
    shape: Shape | None = None
    data_type: int = 0
    array: Any = None  # the elements of a small tensor, where they are known


@dataclass(eq=False)
class Body:
    """The main graph, a subgraph, or a function at one of its calls. Each node follows those that feed it."""

    inputs: list[Value]
    nodes: list["Node"]
    outputs: list[Value | None]


@dataclass(eq=False)
class Node:
    name: str
    op_type: str
    domain: str
    attributes: dict[str, AttributeProto]
    parent: "Node | None"
    schema: defs.OpSchema | None
    inputs: list[Value | None] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)
    bodies: dict[str, Body] = field(default_factory=dict)  # by attribute
    faults: list[Fault] = field(default_factory=list)
    digests: dict[str, bytes] = field(default_factory=dict)  # the hash of each attribute that is a tensor
    error: str | None = None  # of inference, from the shapes that the file states
    is_call: bool = False
    in_control_flow: bool = False
    position: int = 0

    def refuse(self, code: str, message: str) -> None:
        self.faults.append(Fault(code, self.op_type, message, True))

    def input(self, slot: int) -> Value | None:
        return self.inputs[slot] if slot < len(self.inputs) else None

    def reads(self) -> list[Value]:
        """Its inputs, and all that the nodes inside it read."""
        inner = [value for body in self.bodies.values() for node in body.nodes for value in node.reads()]
        return [*filter(None, self.inputs), *inner]


Scope = ChainMap[str, Value | None]
Passed = Mapping[str, AttributeProto]


class Graph:
    """`nodes` are in the order of the file, each before those inside it."""

    def __init__(self, model: ModelProto, weights: Weights | None = None) -> None:
        self.nodes: list[Node] = []
        self.initializers: list[Value] = []
        self.faults: list[Fault] = []
        self.weights = weights or Weights({}, {})
        self._functions = {(domain_of(each.domain), each.name, each.overload): each for each in model.functions}
        self._calls: list[FunctionProto] = []
        self._called_nodes = 0
        imports = [each for owner in model.functions for each in owner.opset_import] + list(model.opset_import)
        self.opsets = {domain_of(each.domain): each.version for each in imports} or {"": 1}
        self.ir_version = model.ir_version
        self.main = self._graph(model.graph, ChainMap(), None, {})
        self.inputs, self.outputs = self.main.inputs, list(filter(None, self.main.outputs))
        for position, node in enumerate(sorted(self.nodes, key=lambda node: node.parent is not None)):
            node.position = position
        # ONNX Runtime drops a weight that nothing reads, and may never look at its data.
        read = {value for node in self.nodes for value in node.inputs}
        unread = {id(value.tensor) for value in self.initializers if value not in read and not value.is_output}
        first_faults = {
            fault.code: fault for tensor, fault in reversed(self.weights.faults) if id(tensor) not in unread
        }
        self.faults += first_faults.values()

    def _graph(self, graph: GraphProto, outer: Scope, parent: Node | None, passed: Passed) -> Body:
        scope, faults = outer.new_child(), parent.faults if parent else self.faults
        for tensor in graph.initializer:
            self._declare(tensor.name, tensor, self.weights.take(tensor, text(tensor.name)), scope)
        for sparse in graph.sparse_initializer:
            digest = self.weights.take(sparse.values, text(sparse.values.name))
            digest += self.weights.take(sparse.indices, None)
            dense = TensorProto(dims=sparse.dims, data_type=sparse.values.data_type, data_location=TensorProto.EXTERNAL)
            self._declare(sparse.values.name, dense, digest, scope)
        inputs = []
        for info in graph.input:
            if (value := scope.maps[0].get(info.name)) is None:
                value = scope[info.name] = Value(text(info.name))
                inputs.append(value)
            elif value.tensor is None:
                faults.append(Fault("repeated_output", "input", f"two inputs are called {value.name}", True))
            value.stated = info.type
        nodes = self._nodes(graph.node, scope, parent, passed, {})
        for info in (*graph.value_info, *graph.output):
            if (value := scope.maps[0].get(info.name)) and value.producer and info.HasField("type"):
                value.stated = info.type
        for info in graph.output:
            if value := scope.maps[0].get(info.name):
                value.is_output = True
            else:
                where = " inside it" * (info.name in scope)
                message = f"nothing{where} produces the graph's output {text(info.name)}"
                faults.append(Fault("dangling_input", "output", message, True))
        ordered = _in_order(nodes)
        if not self._calls:  # the nodes of a function get new names, and are sorted
            _check_names(graph.node, nodes)
            if parent and ordered is not nodes:
                parent.refuse("unsorted_subgraph", f"a subgraph of {parent.name} has a node before one that feeds it")
        return Body(inputs, ordered, [scope.get(info.name) for info in graph.output])

    def _declare(self, name: str, tensor: TensorProto, digest: bytes, scope: Scope) -> None:
        value = scope[name] = Value(text(name), tensor=tensor, digest=digest, fixed=True)
        self.initializers.append(value)

    def _nodes(
        self,
        protos: Iterable[NodeProto],
        scope: Scope,
        parent: Node | None,
        passed: Passed,
        results: Mapping[str, Value],
    ) -> list[Node]:
        """Outputs are declared first, because runtimes sort the nodes. `results` are the caller's values for them."""
        pairs = []
        for proto in protos:
            op_type, domain = text(proto.op_type), domain_of(proto.domain)
            schema = definition(op_type, domain, self.opsets.get(domain, defs.onnx_opset_version()))
            name = text(proto.name or next(iter(proto.output), ""))
            node = Node(name, op_type, domain, _resolved(proto, passed), parent, schema)
            node.in_control_flow = bool(parent and (parent.in_control_flow or not parent.is_call))
            for port, name in enumerate(proto.output):
                value = results.get(name) or Value(text(name), node, port)
                if name in scope.maps[0]:
                    node.refuse("repeated_output", f"{value.name} is produced twice")
                elif name:
                    scope[name] = value
                node.outputs.append(value)
            pairs.append((proto, node))
        for proto, node in pairs:
            self._node(proto, node, scope, passed)
        return [node for _, node in pairs]

    def _node(self, proto: NodeProto, node: Node, scope: Scope, passed: Passed) -> None:
        self.nodes.append(node)
        node.inputs = [scope.get(name) for name in proto.input]
        for name in proto.input:
            if name and name not in scope:
                node.refuse("dangling_input", f"nothing produces {text(name)}, an input of {node.name}")
        if node.op_type == "Constant" or (node.inputs and all(each is None or each.fixed for each in node.inputs)):
            for value in node.outputs:
                value.fixed = node.op_type not in ("If", "Loop", "Scan")
        if function := self._functions.get((node.domain, proto.op_type, proto.overload)):
            self._call(function, node)
            return
        node.faults += judge(proto, self.opsets)
        for key, attribute in node.attributes.items():
            if attribute.HasField("t"):
                # Some exporters store weights as Constant nodes. Shapes and single numbers there are no weights.
                is_weight = attribute.t.data_type not in INDEX_TYPES and (elements(attribute.t.dims) or 0) > 1
                name = node.outputs[0].name if node.outputs else node.name
                node.digests[key] = self.weights.take(attribute.t, name if is_weight else None)
            if attribute.HasField("g"):
                node.bodies[key] = self._graph(attribute.g, scope, node, passed)

    def _call(self, function: FunctionProto, node: Node) -> None:
        if any(function is caller for caller in self._calls):
            node.refuse("cycle", f"the function {node.op_type} calls itself")
            return
        self._called_nodes += len(function.node)
        if self._called_nodes > MOST_CALLED_NODES:
            raise Rejected("over_limit", f"its functions expand to over {MOST_CALLED_NODES:,} nodes")
        node.is_call = True
        arguments: dict[str, Value | None] = dict.fromkeys(function.input)
        arguments |= dict(zip(function.input, node.inputs, strict=False))
        passed = {text(default.name): default for default in function.attribute_proto} | node.attributes
        results = {name: value for name, value in zip(function.output, node.outputs, strict=False) if value.name}
        self._calls.append(function)
        nodes = self._nodes(function.node, ChainMap(arguments), node, passed, results)
        self._calls.pop()
        node.bodies[""] = Body([], _in_order(nodes), [])


def _resolved(proto: NodeProto, passed: Passed) -> dict[str, AttributeProto]:
    """In a function, an attribute may refer to one of the caller's."""
    return {
        text(attribute.name): passed[attribute.ref_attr_name] if attribute.ref_attr_name else attribute
        for attribute in proto.attribute
        if not attribute.ref_attr_name or attribute.ref_attr_name in passed
    }


def _in_order(nodes: list[Node]) -> list[Node]:
    """The same list, if it is in order already or has a cycle."""
    makers = {value: place for place, node in enumerate(nodes) for value in node.outputs}
    feeders = {place: {makers[each] for each in node.reads() if each in makers} for place, node in enumerate(nodes)}
    if all(max(places, default=-1) < place for place, places in feeders.items()):
        return nodes
    try:
        return [nodes[place] for place in TopologicalSorter(feeders).static_order()]
    except CycleError as error:
        node = nodes[min(error.args[1])]
        node.refuse("cycle", f"the output of {node.name} leads back to its input")
        return nodes


def _check_names(protos: Iterable[NodeProto], nodes: list[Node]) -> None:
    """ONNX Runtime turns Constant nodes into initializers before it looks at names."""
    seen = set()
    for proto, node in zip(protos, nodes, strict=True):
        if proto.name and node.op_type != "Constant":
            if proto.name in seen:
                node.refuse("repeated_name", f"two nodes are called {node.name}")
            seen.add(proto.name)
