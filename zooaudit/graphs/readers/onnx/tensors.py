"""ONNX tensors and attributes as plain values."""

import math
from collections.abc import Iterable
from typing import Any

from onnx import AttributeProto, TensorProto, helper, numpy_helper

SMALL = 64
"""Elements up to which a tensor may be a shape or a list of axes, and so keeps its data."""
INDEX_TYPES = (TensorProto.INT64, TensorProto.INT32, TensorProto.BOOL)
MOST_DIMENSIONS = 32
UNREADABLE = (ValueError, TypeError, KeyError, OverflowError, MemoryError)


def is_plausible(tensor: TensorProto) -> bool:
    """Its data is here, and its dimensions do not claim far more of it than there is."""
    count = elements(tensor.dims)
    return tensor.data_location != TensorProto.EXTERNAL and count is not None and count <= 8 * tensor.ByteSize()


def elements(dims: Iterable[int | None] | None) -> int | None:
    if dims is None or len(dims := list(dims)) > MOST_DIMENSIONS or any(dim is None or dim < 0 for dim in dims):
        return None
    count = math.prod(dim or 0 for dim in dims)
    return count if count < 2**63 else None


def text(value: str | bytes) -> str:
    """Protobuf gives bytes for a string that is not UTF-8."""
    return value if isinstance(value, str) else value.decode(errors="replace")


def type_name(data_type: int) -> str:
    try:
        return str(helper.tensor_dtype_to_np_dtype(data_type))
    except KeyError:
        return f"type {data_type}"


def describe(tensor: TensorProto, *, values: bool = False) -> dict[str, Any]:
    """Type and dimensions; and the values of a small tensor, if they are integers or asked for."""
    described: dict[str, Any] = {"dtype": type_name(tensor.data_type), "dims": list(tensor.dims)}
    if (values or tensor.data_type in INDEX_TYPES) and is_plausible(tensor) and math.prod(tensor.dims) <= SMALL:
        try:
            described["values"] = _plain(numpy_helper.to_array(tensor).ravel().tolist())
        except UNREADABLE:
            described["values"] = None
    return described


def attribute_value(attribute: AttributeProto) -> Any:
    if attribute.ref_attr_name or attribute.type == AttributeProto.UNDEFINED:
        return None
    if attribute.type == AttributeProto.TENSOR:
        return describe(attribute.t, values=elements(attribute.t.dims) == 1)
    return _plain(helper.get_attribute_value(attribute))


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(element) for element in value]
    if isinstance(value, float):  # attributes are float32, so further digits are noise
        return float(f"{value:.7g}") + 0.0 if math.isfinite(value) else str(value)
    if isinstance(value, bytes | str):
        return text(value)
    return value if isinstance(value, int) else f"({type(value).__name__.removesuffix('Proto').lower()})"
