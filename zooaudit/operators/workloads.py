"""Framework-neutral convolutions and dense layers: the same layer gets the same id from any graph or tuning log."""

import hashlib
import math
from functools import lru_cache
from typing import NamedTuple

from zooaudit.operators.rows import Workload

Dims = tuple[int, ...]


@lru_cache(maxsize=2**16)
def convolution(
    data: Dims,
    kernel: Dims,
    strides: Dims,
    padding: Dims,
    dilation: Dims,
    groups: int = 1,
    dtype: str = "float32",
    out_dtype: str = "float32",
    layout: str = "NCHW",
    output_padding: Dims | None = None,
) -> Workload:
    """`data` is N, C, spatial and `kernel` O, I/groups, spatial, whatever the `layout`; `padding` is all befores,
    then all afters. With `output_padding` it is transposed, and `kernel` is I, O/groups, spatial."""
    window = _window(data[2:], kernel[2:], strides, padding, dilation)
    if output_padding is None:
        op = f"{'depthwise_' * (1 < groups == data[1])}conv{len(data) - 2}d"
        positions, channels = window.positions, kernel[0]
    else:
        op, positions, channels = f"conv{len(data) - 2}d_transpose", math.prod(data[2:]), kernel[1] * groups
    label = f"{op} {window.kernel} {data[1]}->{channels} {window.placing}"
    label += f" groups {groups}" * (1 < groups != data[1]) + _remarks(data[0], layout, dtype, out_dtype)
    return Workload(
        _id(op, data[:2], kernel[:2], window.key, output_padding, groups, dtype, out_dtype, layout),
        op,
        list(data),
        list(kernel),
        list(strides),
        list(padding),
        list(dilation),
        None if output_padding is None else list(output_padding),
        groups,
        dtype,
        out_dtype,
        layout,
        _fitting(data[0] * positions * math.prod(kernel)),
        label,
    )


class _Window(NamedTuple):
    """The spatial side of a convolution, which many share."""

    key: str
    positions: int
    kernel: str
    placing: str


@lru_cache(maxsize=2**12)
def _window(sizes: Dims, kernel: Dims, strides: Dims, padding: Dims, dilation: Dims) -> _Window:
    axes = zip(sizes, kernel, strides, padding[: len(sizes)], padding[len(sizes) :], dilation, strict=True)
    positions = math.prod(max((x + a + b - d * (k - 1) - 1) // max(s, 1) + 1, 0) for x, k, s, a, b, d in axes)
    words = [f"on {_brief(sizes, whole=True)}"]
    for name, dims, usual in (("stride", strides, 1), ("pad", padding, 0), ("dilation", dilation, 1)):
        if set(dims) != {usual}:
            words.append(f"{name} {_brief(dims)}")
    key = repr((sizes, kernel, strides, padding, dilation))
    return _Window(key, positions, _brief(kernel, whole=True), " ".join(words))


@lru_cache(maxsize=2**16)
def dense(rows: int, inputs: int, outputs: int, dtype: str = "float32", out_dtype: str = "float32") -> Workload:
    label = f"dense {inputs}->{outputs}{_remarks(rows, 'NC', dtype, out_dtype)}"
    return Workload(
        _id("dense", rows, inputs, outputs, dtype, out_dtype),
        "dense",
        [rows, inputs],
        [outputs, inputs],
        None,
        None,
        None,
        None,
        None,
        dtype,
        out_dtype,
        None,
        _fitting(rows * inputs * outputs),
        label,
    )


def _id(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _brief(dims: Dims, *, whole: bool = False) -> str:
    return "x".join(map(str, dims)) if whole or len(set(dims)) > 1 else str(dims[0])


@lru_cache(maxsize=2**8)
def _remarks(batch: int, layout: str, dtype: str, out_dtype: str) -> str:
    """What is unusual, for the end of a label."""
    types = f" {dtype}->{out_dtype}" if dtype != out_dtype else f" {dtype}" * (dtype != "float32")
    return f" batch {batch}" * (batch != 1) + f" {layout}" * (not layout.startswith("NC")) + types


def _fitting(count: int) -> int | None:
    return count if abs(count) < 2**63 else None
