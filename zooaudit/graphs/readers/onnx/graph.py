"""An ONNX model as linked nodes and values, and a copy of it for shape inference.

In the copy every value has a name of its own, local functions are written out at each call, weights have no data,
and nodes that a runtime would refuse are left out.
"""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from onnx import AttributeProto, FunctionProto, GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto, defs

from zooaudit.graphs.readers.onnx.faults import definition, domain_of, judge
from zooaudit.graphs.readers.onnx.tensors import Weights, text
from zooaudit.graphs.rows import Fault
from zooaudit.reading.contract import Rejected

MOST_CALLED_NODES = 200_000  # functions that call each other twice multiply without bound
_SAME_SHAPE_AS = {"FusedConv": "Conv", "FusedGemm": "Gemm", "BiasGelu": "Add", "FastGelu": "Relu", "QuickGelu": "Relu"}
"""Maps operators of ONNX Runtime to standard ones that give the same shape."""

Shape = tuple[int | None, ...]


@dataclass(eq=False)
class Value:
    name: str
    id: str
    producer: "Node | None" = None
    port: int = 0
    tensor: TensorProto | None = None
    """Set if the value is an initializer."""
    digest: bytes = b""
    """The hash of an initializer's data."""
    fixed: bool = False
    """It does not depend on the model's inputs."""
    shape: Shape | None = None
    data_type: int = 0


@dataclass(eq=False)
class Node:
    name: str
    op_type: str
    attributes: dict[str, AttributeProto]
    parent: "Node | None"
    schema: defs.OpSchema | None
    inputs: list[Value | None] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    digests: dict[str, bytes] = field(default_factory=dict)
    """The hash of each attribute that is a tensor."""
    is_call: bool = False
    in_control_flow: bool = False
    position: int = 0


Scope = ChainMap[str, Value]


class Graph:
    """`nodes` has each node before those inside it, and a node's index there is its name in `copy`."""

    def __init__(self, model: ModelProto) -> None:
        self.nodes: list[Node] = []
        self.values: dict[str, Value] = {}
        self.faults: list[Fault] = []
        self.outputs: list[Value] = []
        self.weights = Weights()
        self._functions = {(domain_of(each.domain), each.name, each.overload): each for each in model.functions}
        self._calls: list[FunctionProto] = []
        self._called_nodes = 0
        imports = [each for owner in model.functions for each in owner.opset_import] + list(model.opset_import)
        self.opsets = {domain_of(each.domain): each.version for each in imports} or {"": 1}
        self.copy = ModelProto(ir_version=max(model.ir_version, 4))  # from 4 on, initializers need not be inputs
        for domain, version in self.opsets.items():
            self.copy.opset_import.add(domain=domain, version=version)
        self.inputs = self._graph(model.graph, self.copy.graph, ChainMap(), None, {})
        for position, node in enumerate(sorted(self.nodes, key=lambda node: node.parent is not None)):
            node.position = position

    def _value(self, name: str) -> Value:
        value = Value(text(name), f"v{len(self.values)}")
        self.values[value.id] = value
        return value

    def _graph(
        self,
        graph: GraphProto,
        copy: GraphProto,
        outer: Scope,
        parent: Node | None,
        passed: Mapping[str, AttributeProto],
    ) -> list[Value]:
        """Adds a graph and returns its data inputs."""
        scope = outer.new_child()
        for tensor in graph.initializer:
            self._initializer(tensor, copy, scope)
        for sparse in graph.sparse_initializer:
            digest = self.weights.take(sparse.values) + self.weights.take(sparse.indices)
            dense = TensorProto(dims=sparse.dims, data_type=sparse.values.data_type, data_location=TensorProto.EXTERNAL)
            self._declare(sparse.values.name, dense, digest, copy, scope)
        inputs = []
        for info in graph.input:
            if info.name not in scope.maps[0]:
                scope[info.name] = self._value(info.name)
                inputs.append(scope[info.name])
                _copy_value_info(info, copy.input.add(), scope)
        self._nodes(graph.node, copy, scope, parent, passed, {})
        for info in graph.value_info:
            if info.name in scope and scope[info.name].producer:
                _copy_value_info(info, copy.value_info.add(), scope)
        for info in graph.output:
            if info.name in scope:
                _copy_value_info(info, copy.output.add(), scope)
                if parent is None:
                    self.outputs.append(scope[info.name])
            else:
                message = f"nothing produces the graph's output {text(info.name)}"
                (parent.faults if parent else self.faults).append(Fault("dangling_input", "output", message, True))
        return inputs

    def _initializer(self, tensor: TensorProto, copy: GraphProto, scope: Scope) -> None:
        is_hashed = tensor.data_location == TensorProto.EXTERNAL and self._calls  # at the function's first call
        digest = b"" if is_hashed else self.weights.take(tensor)
        self._declare(tensor.name, tensor, digest, copy, scope)

    def _declare(self, name: str, tensor: TensorProto, digest: bytes, copy: GraphProto, scope: Scope) -> None:
        value = scope[name] = self._value(name)
        value.digest = b"" if self._calls else digest  # in a function, only the first call would have one
        value.tensor, value.fixed, value.shape, value.data_type = tensor, True, tuple(tensor.dims), tensor.data_type
        copy.initializer.append(tensor)
        copy.initializer[-1].name = value.id

    def _nodes(
        self,
        protos: Iterable[NodeProto],
        copy: GraphProto,
        scope: Scope,
        parent: Node | None,
        passed: Mapping[str, AttributeProto],
        results: Mapping[str, Value],
    ) -> None:
        """Outputs are declared first, because runtimes sort the nodes. `results` are the caller's values for them."""
        pairs = []
        for proto in protos:
            op_type, domain = text(proto.op_type), domain_of(proto.domain)
            schema = definition(op_type, domain, self.opsets.get(domain))
            node = Node(
                text(proto.name or next(iter(proto.output), "")), op_type, _resolved(proto, passed), parent, schema
            )
            node.in_control_flow = bool(parent and (parent.in_control_flow or not parent.is_call))
            for port, name in enumerate(proto.output):
                value = results.get(name) or self._value(name)
                if name not in results:
                    value.producer, value.port = node, port
                if name in scope.maps[0]:
                    node.faults.append(Fault("repeated_output", op_type, f"{value.name} is produced twice", True))
                elif name:
                    scope[name] = value
                node.outputs.append(value)
            pairs.append((proto, node))
        for proto, node in pairs:
            self._node(proto, node, copy, scope, passed)

    def _node(
        self, proto: NodeProto, node: Node, copy: GraphProto, scope: Scope, passed: Mapping[str, AttributeProto]
    ) -> None:
        serial = len(self.nodes)
        self.nodes.append(node)
        node.inputs = [scope.get(name) for name in proto.input]
        for name in proto.input:
            if name and name not in scope:
                message = f"nothing produces {text(name)}, an input of {node.name}"
                node.faults.append(Fault("dangling_input", node.op_type, message, True))
        node.inputs = [value if value and value.id else None for value in node.inputs]
        if node.op_type == "Constant" or (node.inputs and all(each is None or each.fixed for each in node.inputs)):
            for value in node.outputs:
                value.fixed = node.op_type not in ("If", "Loop", "Scan")
        domain = domain_of(proto.domain)
        if function := self._functions.get((domain, proto.op_type, proto.overload)):
            self._call(function, node, copy)
            return
        node.faults += judge(proto, self.opsets)
        substitute = _SAME_SHAPE_AS.get(node.op_type) if domain == "com.microsoft" else None
        node_copy = NodeProto(
            name=f"n{serial}", op_type=substitute or node.op_type, domain="" if substitute else domain
        )
        node_copy.input.extend(
            value.id if value else "" for value in node.inputs[: 1 if substitute == "Relu" else None]
        )
        node_copy.output.extend(value.id if value.name else "" for value in node.outputs)
        for key, attribute in node.attributes.items():
            if attribute.HasField("t") and attribute.t.data_location != TensorProto.EXTERNAL:
                digest = self.weights.take(attribute.t)
                node.digests[key] = b"" if self._calls else digest
            if attribute.HasField("g"):
                self._graph(
                    attribute.g, node_copy.attribute.add(name=key, type=AttributeProto.GRAPH).g, scope, node, passed
                )
            else:
                node_copy.attribute.append(attribute)
                node_copy.attribute[-1].name = key
        if (node.schema or substitute) and not any(fault.refused for fault in node.faults):
            copy.node.append(node_copy)

    def _call(self, function: FunctionProto, node: Node, copy: GraphProto) -> None:
        if any(function is caller for caller in self._calls):
            node.faults.append(Fault("cycle", node.op_type, f"the function {node.op_type} calls itself", True))
            return
        self._called_nodes += len(function.node)
        if self._called_nodes > MOST_CALLED_NODES:
            raise Rejected("over_limit", f"its functions expand to over {MOST_CALLED_NODES:,} nodes")
        node.is_call = True
        omitted = Value("", "")
        arguments = dict.fromkeys(function.input, omitted)
        arguments |= {name: value for name, value in zip(function.input, node.inputs, strict=False) if value}
        passed = {text(default.name): default for default in function.attribute_proto} | node.attributes
        results = dict(zip(function.output, node.outputs, strict=False))
        self._calls.append(function)
        self._nodes(function.node, copy, ChainMap(arguments), node, passed, results)
        self._calls.pop()


def _resolved(proto: NodeProto, passed: Mapping[str, AttributeProto]) -> dict[str, AttributeProto]:
    """In a function, an attribute may refer to one of the caller's."""
    return {
        text(attribute.name): passed[attribute.ref_attr_name] if attribute.ref_attr_name else attribute
        for attribute in proto.attribute
        if not attribute.ref_attr_name or attribute.ref_attr_name in passed
    }


def _copy_value_info(info: ValueInfoProto, copy: ValueInfoProto, scope: Scope) -> None:
    copy.CopyFrom(info)
    copy.name = scope[info.name].id
    for dim in copy.type.tensor_type.shape.dim:
        if dim.dim_value < 0:  # some exporters write -1 for an open dimension
            dim.Clear()
