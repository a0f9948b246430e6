"""Works out small tensors with NumPy. Exported transformers compute the shapes of their large tensors in the graph."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from onnx import AttributeProto, TensorProto, helper, numpy_helper

from zooaudit.graphs.readers.onnx.graph import Node, Value
from zooaudit.graphs.readers.onnx.tensors import attribute_value, elements

MOST_ELEMENTS = 128
_FAILURES = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
_CONSTANTS = {"value_int": "int64", "value_ints": "int64", "value_float": "float32", "value_floats": "float32"}
_NUMPY: dict[str, Callable[..., Any]] = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Pow": np.power,
    "Neg": np.negative,
    "Abs": np.abs,
    "Floor": np.floor,
    "Ceil": np.ceil,
    "Round": np.round,
    "Sqrt": np.sqrt,
    "Reciprocal": np.reciprocal,
    "Equal": np.equal,
    "Less": np.less,
    "Greater": np.greater,
    "Where": np.where,
    "Tile": np.tile,
    "LessOrEqual": np.less_equal,
    "GreaterOrEqual": np.greater_equal,
    "And": np.logical_and,
    "Or": np.logical_or,
    "Xor": np.logical_xor,
    "Not": np.logical_not,
    "Min": lambda *xs: reduce(np.minimum, xs),
    "Max": lambda *xs: reduce(np.maximum, xs),
    "Relu": lambda x: np.maximum(x, 0),
    "Div": lambda x, y: x / y if x.dtype.kind == "f" else (x - np.fmod(x, y)) // y,  # integers round towards zero
}
_SAME_ELEMENTS = ("Identity", "Cast", "CastLike", "Reshape", "Squeeze", "Unsqueeze", "Flatten")
_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "ReduceProd": np.prod,
    "ReduceSum": np.sum,
    "ReduceMin": np.min,
    "ReduceMax": np.max,
}


def small_array(tensor: TensorProto) -> Any:
    count = elements(tensor.dims)
    if count is None or count > MOST_ELEMENTS or tensor.data_location == TensorProto.EXTERNAL:
        return None
    try:
        array = numpy_helper.to_array(tensor)
    except _FAILURES:
        return None
    return array if array.dtype.kind in "biuf" else None


def constant(node: Node) -> TensorProto | None:
    """The value of a Constant node, however it is written."""
    for key, attribute in node.attributes.items():
        if attribute.type == AttributeProto.TENSOR:
            return attribute.t
        if key in _CONSTANTS:
            try:
                return numpy_helper.from_array(np.array(helper.get_attribute_value(attribute), _CONSTANTS[key]))
            except _FAILURES:
                return None
    return None


def evaluate(node: Node) -> None:
    """Gives the outputs their elements, if those follow from what is known. They already have their shapes."""
    counts = [elements(value.shape) for value in node.outputs]
    if node.domain or not counts or any(count is None or count > MOST_ELEMENTS for count in counts):
        return
    try:
        with np.errstate(all="raise"):
            for value, result in zip(node.outputs, _results(node), strict=False):
                dtype = helper.tensor_dtype_to_np_dtype(value.data_type)
                if dtype.kind in "biuf":
                    value.array = np.asarray(result).astype(dtype).reshape(value.shape)
    except _FAILURES:
        return


def _results(node: Node) -> list[Any]:
    op_type, first = node.op_type, node.input(0)
    if first is None:
        return []
    if op_type == "Size":
        return [] if (count := elements(first.shape)) is None else [count]
    if op_type == "Shape":
        return [] if (sizes := _sizes(node)) is None or -1 in sizes else [sizes]
    # One size of a shape can be known while others are not.
    picks = first.array is None and op_type in ("Gather", "Slice") and first.producer
    data = _sizes(first.producer) if picks and first.producer and first.producer.op_type == "Shape" else first.array
    rest = [] if op_type in _SAME_ELEMENTS else node.inputs[1:]
    if data is None or any(value and value.array is None for value in rest):
        return []
    results = _computed(node, data, [value.array if value else None for value in rest])
    return [] if picks and any((np.asarray(each) < 0).any() for each in results) else results


def _sizes(node: Node) -> Any:
    """The output of a Shape node, with -1 for a size that is not known."""
    data, attrs = node.input(0), _attributes(node)
    if data is None or data.shape is None:
        return None
    return np.array([-1 if size is None else size for size in data.shape[attrs.get("start") : attrs.get("end")]], int)


def _attributes(node: Node) -> dict[str, Any]:
    return {key: attribute_value(attribute) for key, attribute in node.attributes.items()}


def _computed(node: Node, x: Any, rest: list[Any]) -> list[Any]:
    op_type, attrs = node.op_type, _attributes(node)
    shape: Any = node.outputs[0].shape
    axis = attrs.get("axis", 0)
    if op_type in _SAME_ELEMENTS:
        return [x]
    if op_type in _NUMPY:
        return [_NUMPY[op_type](x, *rest)]
    if op_type in _REDUCTIONS and not attrs.get("noop_with_empty_axes"):
        axes = rest[0].tolist() if rest and rest[0] is not None else attrs.get("axes")
        return [_REDUCTIONS[op_type](x, axis=tuple(axes) if axes else None)]
    match op_type:
        case "Mod":
            return [(np.fmod if attrs.get("fmod") else np.mod)(x, rest[0])]
        case "Concat":
            return [np.concatenate([x, *rest], axis)]
        case "Gather":
            return [np.take(x, rest[0], axis)]
        case "Transpose":
            return [np.transpose(x, attrs.get("perm"))]
        case "Expand":
            return [np.broadcast_to(x, shape)]
        case "Range":
            return [x + np.arange(shape[0]) * rest[1]]
        case "ConstantOfShape":
            return [np.full(shape, small_array(node.attributes["value"].t).item() if "value" in attrs else 0)]
        case "Split":
            return np.split(x, np.cumsum([_size(each, axis) for each in node.outputs[:-1]], dtype=int), axis)
        case "Clip" if not attrs:
            return [np.clip(x, *[*rest, None, None][:2])]
        case "Slice":
            return [_sliced(x, *(rest or [attrs["starts"], attrs["ends"], attrs.get("axes")]))]
    return []


def _size(value: Value, axis: int) -> int:
    return (value.shape or ())[axis] or 0


def _sliced(x: Any, starts: Any, ends: Any, axes: Any = None, steps: Any = None) -> Any:
    index = [slice(None)] * x.ndim
    for at, axis in enumerate(range(len(starts)) if axes is None else axes):
        index[axis] = slice(int(starts[at]), int(ends[at]), 1 if steps is None else int(steps[at]))
    return x[tuple(index)]
