"""Scans and hashes the tensors of an ONNX model, inline or external, and then drops their data."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack

from onnx import TensorProto, numpy_helper

from zooaudit.graphs.readers.onnx.tensors import SMALL, UNREADABLE, elements, is_plausible, text, type_name
from zooaudit.graphs.rows import Fault
from zooaudit.reading.input import Absence, Companion
from zooaudit.reading.one_pass import OnePass
from zooaudit.weights.dtypes import DTYPES, stored_bytes
from zooaudit.weights.rows import Tensor
from zooaudit.weights.scan import MOST_PASSES, scan, scan_bytes

KEPT_BYTES = 16 * SMALL
"""A tensor up to this size keeps its data, since shapes may depend on it."""
_DATA_FIELDS = ("raw_data", "float_data", "int32_data", "int64_data", "double_data", "uint64_data", "string_data")


class _Unusable(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Weights(ExitStack):
    """It keeps one file of external data open at a time, until it is closed."""

    def __init__(self, companions: Mapping[str, Companion], absent: Mapping[str, Absence]) -> None:
        super().__init__()
        self.tensors: list[Tensor] = []
        self.faults: list[tuple[TensorProto, Fault]] = []
        self._companions, self._absent = companions, absent
        self._taken: dict[int, tuple[TensorProto, bytes]] = {}
        """By `id`, with the hash. The tensors of a function are met at each of its calls."""
        self._bytes = 0
        self._open: tuple[str, OnePass] | None = None
        self._allowance = MOST_PASSES * sum(file.size for file in companions.values())

    def take(self, proto: TensorProto, name: str | None) -> bytes:
        """Return the hash of the tensor, which is empty if its data is not at hand. With a name, it gets a row."""
        if id(proto) not in self._taken:
            dtype = "string" if proto.data_type == TensorProto.STRING else type_name(proto.data_type)
            count = elements(proto.dims)
            tensor = Tensor(
                name or text(proto.name), dtype, list(proto.dims), count or 0, stored_bytes(dtype, count or 0)
            )
            digest = hashlib.sha256(repr((proto.data_type, list(proto.dims))).encode())
            try:
                if count is None or (tensor.bytes or 0) >= 2**63:
                    tensor = tensor._replace(bytes=None)
                    raise _Unusable(_wrong_size(f"the tensor {tensor.name} has an impossible shape"))
                is_external = proto.data_location == TensorProto.EXTERNAL
                tensor = (self._external if is_external else self._inline)(proto, tensor, digest)
            except _Unusable as error:
                self.faults.append((proto, error.fault))
            self._taken[id(proto)] = proto, digest.digest() if tensor.values_hash else b""
            if name is not None and count is not None:
                self.tensors.append(tensor)
        return self._taken[id(proto)][1]

    def summary(self) -> tuple[str | None, int | None]:
        """A hash of all tensors that depends on neither their names nor their order, and their size."""
        digests = sorted(digest for _, digest in self._taken.values())
        if not digests or b"" in digests:
            return None, None
        return hashlib.sha256(b"".join(digests)).hexdigest(), self._bytes

    def _inline(self, proto: TensorProto, tensor: Tensor, digest: "hashlib._Hash") -> Tensor:
        data = packed = proto.raw_data or b"\0".join(proto.string_data)
        if not data and tensor.elements and tensor.bytes:
            data, packed = _typed_values(proto, tensor)
        digest.update(data)
        self._bytes += len(data)
        if len(data) > KEPT_BYTES:
            for field in _DATA_FIELDS:
                proto.ClearField(field)
            proto.data_location = TensorProto.EXTERNAL  # shape inference then knows that it has no values
        _require_size(tensor, len(packed))
        return scan_bytes(tensor._replace(bytes=len(packed)), packed)

    def _external(self, proto: TensorProto, tensor: Tensor, digest: "hashlib._Hash") -> Tensor:
        keys = {text(entry.key): text(entry.value) for entry in proto.external_data}
        location, numbers = keys.get("location"), [keys.get(key) or "0" for key in ("offset", "length")]
        if not location or not all(number.isdecimal() and len(number) < 20 for number in numbers):
            raise _Unusable(_wrong_size(f"the tensor {tensor.name} does not say where its external data is"))
        offset, size = int(numbers[0]), int(numbers[1]) or tensor.bytes or 0
        _require_size(tensor, size)
        file = self._file(location)
        if offset + size > file.size:
            message = f"its external data {location} ends after {file.size:,} bytes, before the end of {tensor.name}"
            raise _Unusable(Fault("weights_too_short", "weights", message, True))
        self._allowance -= size
        if self._allowance < 0 and size > KEPT_BYTES:
            return tensor
        self._bytes += size
        pieces: Iterable[memoryview] = file.pieces(offset, size)
        if size <= KEPT_BYTES:
            pieces = list(pieces)
            proto.raw_data, proto.data_location = b"".join(pieces), TensorProto.DEFAULT
        return scan(tensor._replace(bytes=size), _hashed(pieces, digest))

    def _file(self, location: str) -> OnePass:
        if self._open is None or self._open[0] != location:
            what, file = f"its external data {location}", self._companions.get(location)
            if file is None:
                raise _Unusable(Fault.of_absent_weights(what, self._absent.get(location, Absence.UNREADABLE)))
            if file.is_lfs_pointer():
                message = f"{what} is a Git LFS pointer: run `git lfs pull`"
                raise _Unusable(Fault("weights_too_short", "weights", message, True))
            self.close()
            self._open = location, OnePass(self.enter_context(file.raw()), file.size)
        return self._open[1]


def _hashed(pieces: Iterable[memoryview], digest: "hashlib._Hash") -> Iterator[memoryview]:
    for piece in pieces:
        digest.update(piece)
        yield piece


def _typed_values(proto: TensorProto, tensor: Tensor) -> tuple[bytes, bytes]:
    """For values in a typed list: their bytes in NumPy, which gives each at least one, and as `raw_data` packs them."""
    try:
        if not is_plausible(proto):
            raise ValueError
        array = numpy_helper.to_array(proto)
        data = array.tobytes()
        return data, numpy_helper.from_array(array).raw_data if DTYPES[tensor.dtype].bits < 8 else data
    except UNREADABLE:
        message = f"the values of the tensor {tensor.name} do not fit its shape {tensor.shape}"
        raise _Unusable(_wrong_size(message)) from None


def _require_size(tensor: Tensor, size: int) -> None:
    if tensor.bytes not in (None, size):
        message = f"the tensor {tensor.name} has {size:,} bytes, and its shape {tensor.shape} needs {tensor.bytes:,}"
        raise _Unusable(_wrong_size(message))


def _wrong_size(message: str) -> Fault:
    return Fault("tensor_size", "weights", message, True)
