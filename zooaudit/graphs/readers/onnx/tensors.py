"""ONNX tensors and attributes as plain values. Weights are hashed and then dropped."""

import hashlib
import math
from collections.abc import Iterable
from typing import Any

from onnx import AttributeProto, TensorProto, helper, numpy_helper

SMALL = 64
"""Elements up to which a tensor may be a shape or a list of axes, and so keeps its data."""
INDEX_TYPES = (TensorProto.INT64, TensorProto.INT32, TensorProto.BOOL)
MOST_DIMENSIONS = 32
_DATA_FIELDS = ("raw_data", "float_data", "int32_data", "int64_data", "double_data", "uint64_data", "string_data")
_UNREADABLE = (ValueError, TypeError, KeyError, OverflowError, MemoryError)


class Weights:
    """A hash of tensors that depends on neither their names nor their order."""

    def __init__(self) -> None:
        self._digests: list[bytes] = []
        self._bytes = 0
        self._complete = True

    def take(self, tensor: TensorProto) -> bytes:
        """Return the hash of the tensor (empty for external data), and remove its data unless it is small."""
        if tensor.data_location == TensorProto.EXTERNAL:
            self._complete = False
            return b""
        data = tensor.raw_data or _typed_bytes(tensor)
        digest = hashlib.sha256(repr((tensor.data_type, list(tensor.dims))).encode())
        digest.update(data)
        self._digests.append(digest.digest())
        self._bytes += len(data)
        if len(data) > 16 * SMALL:
            for field in _DATA_FIELDS:
                tensor.ClearField(field)
            tensor.data_location = TensorProto.EXTERNAL  # shape inference then knows that it has no values
        return self._digests[-1]

    def summary(self) -> tuple[str | None, int | None]:
        if not (self._complete and self._digests):
            return None, None
        return hashlib.sha256(b"".join(sorted(self._digests))).hexdigest(), self._bytes


def _typed_bytes(tensor: TensorProto) -> bytes:
    if tensor.string_data:
        return b"\0".join(tensor.string_data)
    try:
        return numpy_helper.to_array(tensor).tobytes() if _is_plausible(tensor) else b""
    except _UNREADABLE:
        return b""


def _is_plausible(tensor: TensorProto) -> bool:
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
    if (values or tensor.data_type in INDEX_TYPES) and _is_plausible(tensor) and math.prod(tensor.dims) <= SMALL:
        try:
            described["values"] = _plain(numpy_helper.to_array(tensor).ravel().tolist())
        except _UNREADABLE:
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
