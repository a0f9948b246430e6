"""Framework-neutral convolutions and dense layers: the same layer gets the same id from any graph or tuning log."""

import hashlib
import math
from functools import lru_cache

from zooaudit.records.graphs import Workload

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
    rank = len(data) - 2
    op = f"conv{rank}d"
    if output_padding is not None:
        op, positions = f"{op}_transpose", math.prod(data[2:])
    else:
        op = f"depthwise_{op}" if 1 < groups == data[1] else op
        axes = zip(data[2:], kernel[2:], strides, padding[:rank], padding[rank:], dilation, strict=True)
        positions = math.prod(max((x + a + b - d * (k - 1) - 1) // max(s, 1) + 1, 0) for x, k, s, a, b, d in axes)
    channels = kernel[0] if output_padding is None else kernel[1] * groups
    words = [op, _brief(kernel[2:], whole=True), f"{data[1]}->{channels}", f"on {_brief(data[2:], whole=True)}"]
    for name, dims, usual in (("stride", strides, 1), ("pad", padding, 0), ("dilation", dilation, 1)):
        if set(dims) != {usual}:
            words.append(f"{name} {_brief(dims)}")
    words += [f"groups {groups}"] * (1 < groups != data[1]) + [f"batch {data[0]}"] * (data[0] != 1)
    words += [layout] * (not layout.startswith("NC")) + _types(dtype, out_dtype)
    return Workload(
        _id(op, data, kernel, strides, padding, dilation, output_padding, groups, dtype, out_dtype, layout),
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
        " ".join(words),
    )


@lru_cache(maxsize=2**16)
def dense(rows: int, inputs: int, outputs: int, dtype: str = "float32", out_dtype: str = "float32") -> Workload:
    label = " ".join([f"dense {inputs}->{outputs}", *[f"batch {rows}"] * (rows != 1), *_types(dtype, out_dtype)])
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


def _types(dtype: str, out_dtype: str) -> list[str]:
    if dtype != out_dtype:
        return [f"{dtype}->{out_dtype}"]
    return [] if dtype == "float32" else [dtype]


def _fitting(count: int) -> int | None:
    return count if abs(count) < 2**63 else None
