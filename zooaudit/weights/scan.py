"""Counts the NaN, infinite and zero values of tensors and hashes them, a piece at a time.

Values are compared as bit patterns. That serves every float type alike, and is several times faster than float16.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from xxhash import xxh3_128

from zooaudit.reading.one_pass import BLOCK_BYTES, OnePass
from zooaudit.weights.dtypes import DTYPES, Dtype, stored_bytes
from zooaudit.weights.rows import Tensor

ByteOrder = Literal["<", ">"]
MOST_PASSES = 4
"""Tensors may overlap, but a small file must not make us scan without end."""


class Stored(NamedTuple):
    """A tensor that is not scanned yet, and where its bytes lie."""

    tensor: Tensor
    offset: int
    size: int


class _Counts(NamedTuple):
    not_zero: int
    nans: int = 0
    infinities: int = 0
    minus_infinities: int = 0


def scan_file(file: OnePass, tensors: Sequence[Stored], order: ByteOrder = "<") -> list[Tensor]:
    """Reads in the order of the file, and answers in the order given. The ranges must lie inside the file."""
    found = [each.tensor for each in tensors]
    scanned: dict[tuple[Any, ...], Tensor] = {}
    allowance = MOST_PASSES * max((each.offset + each.size for each in tensors), default=0)
    allowance -= MOST_PASSES * min((each.offset for each in tensors), default=0)
    for number in sorted(range(len(tensors)), key=lambda number: tensors[number].offset):
        tensor, offset, size = tensors[number]
        key = offset, size, tensor.dtype, tensor.elements
        if key not in scanned and size <= allowance:
            allowance -= size
            scanned[key] = scan(tensor, file.pieces(offset, size), order)
        if key in scanned:
            found[number] = scanned[key]._replace(name=tensor.name, shape=tensor.shape, bytes=tensor.bytes)
    return found


def scan_bytes(tensor: Tensor, data: bytes) -> Tensor:
    view = memoryview(data)
    return scan(tensor, (view[start : start + BLOCK_BYTES] for start in range(0, len(view), BLOCK_BYTES)))


def scan(tensor: Tensor, pieces: Iterable[memoryview], order: ByteOrder = "<") -> Tensor:
    """The tensor with its hash, and with its counts if we know its type and the bytes fit its shape."""
    dtype = DTYPES.get(tensor.dtype, Dtype("opaque", 8))
    state, size, totals = xxh3_128(), 0, [0, 0, 0, 0]
    for piece in _whole_units(pieces, -(-dtype.bits // 8)):
        state.update(piece)
        size += len(piece)
        if dtype.kind != "opaque" and len(piece) * 8 >= dtype.bits:
            totals = [total + int(more) for total, more in zip(totals, _count(piece, dtype, order), strict=True)]
    tensor = tensor._replace(values_hash=state.hexdigest())
    if dtype.kind == "opaque" or size != stored_bytes(tensor.dtype, tensor.elements):
        return tensor
    not_zero, nans, infinities, minus_infinities = totals
    zeros = max(tensor.elements - not_zero, 0)
    return tensor._replace(nans=nans, infinities=infinities, minus_infinities=minus_infinities, zeros=zeros)


def weights_digest(tensors: Iterable[Tensor]) -> str | None:
    """Depends on neither the names of the tensors nor their order. None unless all of them were hashed."""
    lines = [tensor.values_hash and f"{tensor.dtype} {tensor.shape} {tensor.values_hash}" for tensor in tensors]
    if not lines or None in lines:
        return None
    return hashlib.sha256("\n".join(sorted(map(str, lines))).encode()).hexdigest()


def _whole_units(pieces: Iterable[memoryview], unit: int) -> Iterator[memoryview]:
    """Cuts the pieces anew, so that no value is split. Only the last can be less than a unit."""
    rest = b""
    for piece in pieces:
        joined = memoryview(rest + piece) if rest else piece
        whole = len(joined) - len(joined) % unit
        rest = bytes(joined[whole:])
        yield joined[:whole]
    if rest:
        yield memoryview(rest)


def _count(piece: memoryview, dtype: Dtype, order: ByteOrder) -> tuple[Any, ...]:
    if dtype.kind == "blocks":
        return _count_blocks(piece, dtype, order)
    if dtype.kind == "complex":
        numbers = np.frombuffer(piece, f"{order}c{dtype.bits // 8}")
        return np.count_nonzero(numbers), np.count_nonzero(~np.isfinite(numbers)), np.isinf(numbers).sum(), 0
    patterns = np.frombuffer(piece, f"{order}u{-(-dtype.bits // 8)}")
    if dtype.bits < 8:
        mask = (1 << (dtype.bits - (dtype.kind == "float"))) - 1
        return _Counts(sum(int(np.count_nonzero(patterns & (mask << at))) for at in range(0, 8, dtype.bits)))
    if dtype.only_nan:
        has_no_zero = dtype.only_nan == 0xFF  # its values are the powers of two
        not_zero = patterns.size if has_no_zero else int(np.count_nonzero(patterns))
        return _Counts(not_zero, int(np.count_nonzero(patterns == dtype.only_nan)))
    if dtype.first_not_finite is None:
        return _Counts(int(np.count_nonzero(patterns)))
    sign, limit = 1 << (dtype.bits - 1), dtype.first_not_finite
    magnitudes = patterns & (sign - 1)
    not_zero = int(np.count_nonzero(magnitudes))
    if magnitudes.max() < limit:
        return _Counts(not_zero)
    nans = int(np.count_nonzero(magnitudes >= limit))
    if not dtype.has_infinity:
        return _Counts(not_zero, nans)
    return not_zero, nans, np.count_nonzero(magnitudes == limit), np.count_nonzero(patterns == (sign | limit))


def _count_blocks(piece: memoryview, dtype: Dtype, order: ByteOrder) -> _Counts:
    """A scale that is not finite spoils its whole block, and a block whose scales are zero is all zeros."""
    words = np.frombuffer(piece, f"{order}u2").reshape(-1, dtype.bits // 16)
    largest = np.maximum.reduce([words[:, offset // 2] & 0x7FFF for offset in dtype.scales])
    return _Counts(dtype.block * int(np.count_nonzero(largest)), dtype.block * int(np.count_nonzero(largest >= 0x7C00)))
