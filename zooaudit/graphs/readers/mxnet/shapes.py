"""Infer the shapes of an MXNet graph's nodes and weights."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

from zooaudit.graphs.readers.mxnet import layer_rules, tensor_rules  # noqa: F401  # they fill RULES
from zooaudit.graphs.readers.mxnet.graph import DATA, REARRANGING, WEIGHT, Graph, Node
from zooaudit.graphs.readers.mxnet.operators import Operator
from zooaudit.graphs.readers.mxnet.rule import RULES, Dims, Mismatch, Result, Undecided, text
from zooaudit.graphs.readers.mxnet.values import parse
from zooaudit.operators.rows import Workload

MOST_DIMENSIONS = 32
_RANGE = (1,)  # the minimum or maximum of a quantized tensor
_DTYPES = {"0": "float32", "1": "float64", "2": "float16", "12": "bfloat16"}
_QUANTIZED = "int8"

Stated = tuple[int | None, ...]


class Outcome(NamedTuple):
    """An operator's output shapes, or the reason why they are unknown."""

    outputs: tuple[Dims, ...] | None = None
    expects: tuple[Dims | None, ...] = ()
    workload: Workload | None = None
    failure: str | None = None
    """None if the cause is an input with an unknown shape."""
    mismatch: bool = False


class Inference:
    """One pass over a graph. `batch` is tried for the open dimension of a recurrent layer's first state."""

    def __init__(self, graph: Graph, given: Mapping[str, Sequence[int]], numpy: bool, batch: int | None = None) -> None:
        self.shapes: dict[Node, tuple[Dims, ...]] = {}
        self.outcomes: dict[Node, Outcome] = {}
        self.sizes: dict[Node, int] = {}
        """Element counts of weights whose shapes are unknown, but whose total size is known."""
        self.mismatches: list[Node] = []
        self.needs_batch = False
        self._numpy, self._batch = numpy, batch
        self._dtypes: dict[Node, str] = {}
        self._stated: dict[Node, Stated] = {}
        for variable in graph.variables:
            if variable.attrs or variable.name in given:
                self._declare(variable, given.get(variable.name))
        for node in graph.order:
            if node.uses and node.operator:
                outcome = self.outcomes[node] = self._visit(node, node.operator)
                if outcome.outputs is not None:
                    self.shapes[node] = outcome.outputs
                elif outcome.mismatch:
                    self.mismatches.append(node)

    def size(self, weight: Node) -> int | None:
        return prod(self.shapes[weight][0]) if weight in self.shapes else self.sizes.get(weight)

    def reason(self, node: Node) -> str:
        """Why a node's shape is unknown, traced back to where it began."""
        seen = set()
        while node not in seen and node.operator:
            seen.add(node)
            if failure := self.outcomes.get(node, Outcome()).failure:
                return f"at {node.name} ({node.operator.op_type}), {failure}"
            unknown = [source for source, _ in node.heads or node.inputs if source not in self.shapes]
            if not unknown:
                break
            user, node = node, unknown[0]
            if not node.operator and not node.lost:
                what = "input" if node.role != WEIGHT else "weight"
                return f"{user.name} needs the shape of the {what} {node.name}: set it in `input_shapes`"
        if node.operator or node.lost:
            return f"the shape of {node.name} cannot be worked out"
        return f"the shape of the weight {node.name} is not stated: set it in `input_shapes`"

    def _declare(self, variable: Node, given: Sequence[int] | None) -> None:
        if dtype := _DTYPES.get(str(variable.attrs.get("__dtype__"))):
            self._dtypes[variable] = dtype
        shape = stated_shape(variable.attrs, self._numpy) if given is None else _usable(tuple(given), False)
        if shape is None:
            return
        if None not in shape:
            self.shapes[variable] = (shape,)  # type: ignore[assignment]
        elif "begin_state" in variable.name and shape.count(None) == 1:
            self.needs_batch = True
            if self._batch:
                self.shapes[variable] = (tuple(dim or self._batch for dim in shape),)
        else:
            self._stated[variable] = shape

    def _visit(self, node: Node, operator: Operator) -> Outcome:
        if operator.kind == "control" or (node.parent and _in_control_flow(node)):
            return Outcome(failure="shapes are not followed through loops and branches")
        known, dtypes = self.shapes, self._dtypes
        if node.heads:
            return self._unwrap(node, operator)
        if not node.inputs and (shape := operator.values.get("shape")) and shape.count(0) == 1 and not self._numpy:
            self.needs_batch = True
            if self._batch and _usable(filled := tuple(dim or self._batch for dim in shape), False) == filled:
                return Outcome((filled,))
        shapes = tuple(
            [outputs[port] if port < len(outputs := known.get(source, ())) else None for source, port in node.inputs]
        )
        dtype = operator.values.get("dtype")
        if dtype not in _DTYPES.values():
            dtype = (
                next((dtypes[source] for source, _ in node.inputs[:2] if source in dtypes), None) if dtypes else None
            )
        if dtype:
            dtypes[node] = dtype
        if node.parent and node.parent.operator and node.parent.operator.values.get("quantized"):
            dtype = _QUANTIZED
        outcome = _infer(operator, shapes, dtype or "float32")
        for (source, _), expected, shape in zip(node.inputs, outcome.expects, shapes, strict=False):
            if expected is None or shape == expected:
                continue
            if shape is not None or (source in self._stated and not _fits(self._stated[source], expected)):
                found = text(self._stated[source] if shape is None else shape)
                return Outcome(failure=f"{source.name} is {found}, but must be {text(expected)}", mismatch=True)
            if source.operator is None:
                known[source] = (expected,)
            elif not source.uses & DATA:
                self._share(source, prod(expected))
        return outcome

    def _unwrap(self, node: Node, operator: Operator) -> Outcome:
        for source, _ in node.inputs[node.bound :]:
            if source.operator is None:
                self.shapes.setdefault(source, (_RANGE,))
        if any(port >= len(self.shapes.get(head, ())) for head, port in node.heads):
            return Outcome()
        if dtype := self._dtypes.get(node.heads[0][0]):
            self._dtypes[node] = dtype
        has_range = operator.values.get("quantized") and not operator.values.get("enable_float_output")
        return Outcome((*(self.shapes[head][port] for head, port in node.heads), *[_RANGE] * (2 if has_range else 0)))

    def _share(self, node: Node, size: int) -> None:
        """Split `size` among an RNN's joined weights. Gluon leaves their input width open, so those get the rest."""
        pending, seen, open_weights = [node], {node}, []
        while pending:
            node = pending.pop()
            if (known := self.size(node)) is not None:
                size -= known
            elif node.operator is None:
                open_weights.append(node)
            elif node.operator.name in REARRANGING and seen.isdisjoint(sources := [each for each, _ in node.inputs]):
                pending += sources
                seen.update(sources)
            else:
                return
        if open_weights and size > 0:
            self.sizes |= dict.fromkeys(open_weights, 0) | {open_weights[-1]: size}


def infer(graph: Graph, given: Mapping[str, Sequence[int]], numpy: bool) -> Inference:
    """Infer all shapes. An RNN's first state has no batch size, so try each input dimension until the shapes fit."""
    first = Inference(graph, given, numpy)
    if first.needs_batch:
        dims = [dim for node in graph.inputs for shape in first.shapes.get(node, ()) for dim in shape[:2]]
        for batch in list(dict.fromkeys(dims))[:4]:
            if not (attempt := Inference(graph, given, numpy, batch)).mismatches:
                return attempt
    return first


def stated_shape(attrs: Mapping[str, Any], numpy: bool) -> Stated | None:
    written = attrs.get("__shape__")
    return _parse_shape(written, numpy) if isinstance(written, str) else None


@lru_cache(maxsize=2**14)
def _parse_shape(written: str, numpy: bool) -> Stated | None:
    try:
        return _usable(parse("Shape", "", written), numpy)
    except ValueError:
        return None


def _usable(dims: Dims | None, numpy: bool) -> Stated | None:
    """An open dimension is written as 0, or as -1 under numpy's semantics."""
    if dims is None or len(dims) > MOST_DIMENSIONS or not (dims or numpy) or prod(filter(None, dims)) >= 2**63:
        return None
    return tuple(dim if dim > 0 else None for dim in dims)


def _fits(stated: Stated, shape: Dims) -> bool:
    return len(stated) == len(shape) and all(dim in (None, other) for dim, other in zip(stated, shape, strict=True))


def _in_control_flow(node: Node) -> bool:
    parent = node.parent
    return bool(parent and parent.operator and (parent.operator.kind == "control" or _in_control_flow(parent)))


@lru_cache(maxsize=2**16)
def _infer(operator: Operator, shapes: tuple[Dims | None, ...], dtype: str) -> Outcome:
    name = operator.name
    rule = RULES.get(name) or (RULES["_copy"] if name.endswith("_scalar") and operator.known else None)
    if rule is None:
        return Outcome(failure="there is no shape rule for the operator")
    if None in shapes[: rule.needs]:
        return Outcome()
    try:
        result = rule.apply(operator.values, shapes)  # type: ignore[arg-type]  # `needs` says which are known
        outputs, expects, workload = result if isinstance(result, Result) else Result((result,))
        if not name.startswith(("_np", "_image")):  # the older operators have no rank 0
            outputs = tuple(shape or (1,) for shape in outputs)
        if "_quantize" in name or name.endswith("requantize"):
            outputs, dtype = (*outputs, _RANGE, _RANGE), _QUANTIZED
        if "quantize" in name and "elemwise" not in name and "concat" not in name:
            expects = (*(expects or (None,)), *[None if shape else _RANGE for shape in shapes[len(expects) or 1 :]])
        for shape in {*outputs, *filter(None, expects)}:
            if len(shape) > MOST_DIMENSIONS or min(shape, default=0) < 0 or prod(filter(None, shape)) >= 2**63:
                raise Mismatch(f"{text(shape[:8])} is no possible shape")
        dtype = _QUANTIZED if "intgemm" in name else dtype
        return Outcome(outputs, expects, workload and workload(dtype, "int32" if dtype == _QUANTIZED else dtype))
    except Mismatch as error:
        return Outcome(failure=str(error), mismatch=True)
    except Undecided:
        return Outcome(failure=None if None in shapes else "the file leaves the shape open")
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return Outcome(failure="its attributes or the number of its inputs are not usable")
