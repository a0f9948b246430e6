"""Gives the values of an ONNX graph their types and shapes, node by node, through `onnx.shape_inference`."""

from collections.abc import Mapping, Sequence

from onnx import AttributeProto, NodeProto, TensorProto, TypeProto, checker, defs, helper, numpy_helper, shape_inference

from zooaudit.graphs.readers.onnx import arithmetic, runtime_ops
from zooaudit.graphs.readers.onnx.faults import definition
from zooaudit.graphs.readers.onnx.graph import Body, Graph, Node, Shape, Value
from zooaudit.graphs.readers.onnx.types import assign, joined, shape_of, spelling, tensor_type

_OTHER_FAILURES = (checker.ValidationError, ValueError, RuntimeError, IndexError, OverflowError, MemoryError)
_STAND_IN_OPSET = 17


class Inference:
    """One pass over a graph. Without `shapes` it sees what a runtime sees while it loads the file.

    With the `shapes` of the inputs it goes as far as it can: it works out small tensors, and follows the branch that
    an If takes. `trusts_file` is false when the file's other shapes were written for inputs of another size.
    """

    def __init__(self, graph: Graph, shapes: Mapping[Value, Shape | None] | None = None, trusts_file: bool = True):
        self.errors: dict[Node, str] = {}
        self.wrong_types: list[tuple[Value, str]] = []  # with the type that they really have
        self._graph, self._is_thorough, self._trusts_file = graph, shapes is not None, trusts_file
        self._imports = [helper.make_opsetid(*pair) for pair in graph.opsets.items() if 0 <= pair[1] < 2**31]
        for value in graph.initializers:
            self._initializer(value)
        for value in graph.inputs:
            assign(value, value.stated, shape_of(value.stated) if shapes is None else shapes[value])
        self._body(graph.main)

    def _initializer(self, value: Value) -> None:
        assert value.tensor is not None
        self._constant(value, value.tensor)
        if value.stated is not None:
            self._compare(value, value.type)
            if self._graph.ir_version >= 4 and not self._is_thorough:  # it is also an input, so a caller may replace it
                assign(value, value.type, shape_of(value.stated))
                value.array = None

    def _constant(self, value: Value, tensor: TensorProto) -> None:
        proto = tensor_type(tensor.data_type, tensor.dims)
        assign(value, proto, shape_of(proto))
        value.array = arithmetic.small_array(tensor)

    def _body(self, body: Body) -> None:
        for node in body.nodes:
            for inner in node.bodies.values():
                for value, passed in zip(inner.inputs, _passed(node, len(inner.inputs)), strict=True):
                    self._settle(value, passed)
                self._body(inner)
            if not node.is_call:
                self._node(node)

    def _node(self, node: Node) -> None:
        if node.op_type == "Constant" and node.outputs and (tensor := arithmetic.constant(node)) is not None:
            self._constant(node.outputs[0], tensor)
            return
        if node.op_type == "Constant" and not node.attributes and not node.parent and not self._is_thorough:
            node.refuse("missing_attribute", f"the Constant {node.name} has no value")
        if self._is_thorough and (taken := _taken_branch(node)):
            for value, result in zip(node.outputs, taken, strict=True):
                self._settle(value, result.type)
                value.array = result.array
            return
        found: dict[int, TypeProto] = {}
        shapes: Sequence[Shape | None] = ()
        is_known = all(value.type is not None for value in node.inputs if value)
        if node.schema and node.schema.has_type_and_shape_inference_function:
            found = self._standard(node, node.schema, node.inputs) if is_known else {}
        elif self._is_thorough:
            shapes = self._stand_in(node) or runtime_ops.output_shapes(node)
        for port, value in enumerate(node.outputs):
            proto = found.get(port)
            shape = shapes[port] if port < len(shapes) else shape_of(proto)
            if spelling(proto) is None:
                proto = runtime_ops.output_type(node, port, self._graph.opsets.get(node.domain))
            self._settle(value, proto, shape)
        if self._is_thorough:
            arithmetic.evaluate(node)

    def _settle(self, value: Value, proto: TypeProto | None, shape: Shape | None = None) -> None:
        """Joins what was inferred with what the file states."""
        shape = shape_of(proto) if shape is None else shape
        if value.stated is not None:
            self._compare(value, proto)
            stated = shape_of(value.stated) if self._trusts_file else None
            shape = joined(shape, stated, doubt_both=not self._is_thorough)
        assign(value, value.stated if proto is None else proto, shape)
        value.array = None

    def _compare(self, value: Value, proto: TypeProto | None) -> None:
        stated, real = spelling(value.stated), spelling(proto)
        if stated and real and stated != real and f"optional({real})" != stated and f"optional({stated})" != real:
            self.wrong_types.append((value, real))

    def _standard(self, node: Node, schema: defs.OpSchema, inputs: Sequence[Value | None]) -> dict[int, TypeProto]:
        """By port. Wrong attributes and input types raise other errors, which the runtimes' tables put better."""
        twin = NodeProto(op_type=schema.name, domain=schema.domain)
        twin.input.extend(f"x{slot}" if value else "" for slot, value in enumerate(inputs))
        twin.output.extend(str(port) if value.name else "" for port, value in enumerate(node.outputs))
        for key, attribute in node.attributes.items():
            if key in node.bodies:
                if not _outline(node.bodies[key], twin.attribute.add(name=key, type=AttributeProto.GRAPH)):
                    return {}
            elif key in _attribute_names(schema):
                twin.attribute.append(attribute)
                twin.attribute[-1].name = key
        given = {f"x{slot}": value for slot, value in enumerate(inputs) if value}
        types = {name: value.type for name, value in given.items() if value.type is not None}
        if schema.name == "STFT" and (signal := given.get("x0")) and signal.shape and len(signal.shape) == 2:
            types["x0"] = tensor_type(signal.data_type, (*signal.shape, 1))  # PyTorch leaves out this axis, and it runs
        data = {name: numpy_helper.from_array(value.array) for name, value in given.items() if value.array is not None}
        try:
            found = shape_inference.infer_node_outputs(schema, twin, types, data, opset_imports=self._imports)
        except shape_inference.InferenceError as error:
            if schema is node.schema:
                self.errors[node] = str(error)
            return {}
        except _OTHER_FAILURES:
            return {}
        return {int(name): proto for name, proto in found.items() if name}

    def _stand_in(self, node: Node) -> list[Shape | None]:
        stand_in = runtime_ops.STAND_INS.get(node.op_type)
        schema = definition(stand_in.op_type, "", _STAND_IN_OPSET) if stand_in else None
        if not stand_in or not schema or ("channels_last" in node.attributes and node.attributes["channels_last"].i):
            return []
        shapes = [value.shape if value else None for value in node.inputs[stand_in.slots]]
        found = self._standard(node, schema, [Value("", type=tensor_type(TensorProto.FLOAT, each)) for each in shapes])
        return [shape_of(found.get(port)) for port in range(len(node.outputs))]


_ATTRIBUTE_NAMES: dict[tuple[str, str, int], frozenset[str]] = {}


def _attribute_names(schema: defs.OpSchema) -> frozenset[str]:
    """`schema.attributes` copies all of them at each use."""
    key = schema.domain, schema.name, schema.since_version
    if key not in _ATTRIBUTE_NAMES:
        _ATTRIBUTE_NAMES[key] = frozenset(schema.attributes)
    return _ATTRIBUTE_NAMES[key]


def _outline(body: Body, attribute: AttributeProto) -> bool:
    """Writes a subgraph that has only its inputs and the types of its outputs, and says whether those are known."""
    attribute.g.name = "outline"
    for slot in range(len(body.inputs)):
        attribute.g.input.add(name=f"in{slot}")
    for port, value in enumerate(body.outputs):
        if value is None or value.type is None:
            return False
        attribute.g.output.add(name=f"out{port}", type=value.type)
    return True


def _taken_branch(node: Node) -> list[Value]:
    """The outputs of the branch that an If takes, if its condition is known."""
    condition = node.input(0) if node.op_type == "If" else None
    if condition is None or condition.array is None or condition.array.size != 1:
        return []
    branch = node.bodies.get("then_branch" if condition.array.item() else "else_branch")
    results = [value for value in branch.outputs if value] if branch else []
    return results if len(results) == len(node.outputs) else []


def _passed(node: Node, count: int) -> list[TypeProto | None]:
    """The types that a node passes to the `count` inputs of its subgraph."""
    types = [value.type if value else None for value in node.inputs]
    if node.domain or len(types) != count:
        return [None] * count
    if node.op_type == "Loop" and count >= 2:  # what it carries may change its shape from turn to turn
        carried = (tensor_type(each.data_type) if each and each.data_type else None for each in node.inputs[2:])
        kept = (whole if bare is None else bare for bare, whole in zip(carried, types[2:], strict=True))
        return [tensor_type(TensorProto.INT64), tensor_type(TensorProto.BOOL), *kept]
    if node.op_type == "SequenceMap":
        return [each.sequence_type.elem_type if each and each.HasField("sequence_type") else each for each in types]
    if node.op_type == "Scan" and "num_scan_inputs" in node.attributes:
        states = max(count - node.attributes["num_scan_inputs"].i, 0)
        axes = node.attributes["scan_input_axes"].ints if "scan_input_axes" in node.attributes else [0] * count
        steps = [_one_step(value, axis) for value, axis in zip(node.inputs[states:], axes, strict=False)]
        return [*types[:states], *steps, *[None] * count][:count]
    return [None] * count


def _one_step(value: Value | None, axis: int) -> TypeProto | None:
    if value is None or not value.data_type:
        return None
    if not value.shape:
        return tensor_type(value.data_type)
    return tensor_type(value.data_type, (size for at, size in enumerate(value.shape) if at != axis % len(value.shape)))
