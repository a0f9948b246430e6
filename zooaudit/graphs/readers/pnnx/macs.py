"""The multiply-accumulates and workloads of PyTorch operators, from their parameters and shapes."""

import math
from collections.abc import Callable, Sequence

from zooaudit.graphs.readers.ncnn.rule import Dims, padded
from zooaudit.graphs.readers.pnnx.shapes import Params, conv_padding, each_axis, weight_of
from zooaudit.operators import workloads
from zooaudit.operators.rows import Workload

Count = Callable[[Params, Sequence[Dims], Sequence[Dims], str], Workload | int]
"""A function of the parameters, the input shapes, the output shapes and the element type."""


def conv(p: Params, xs: Sequence[Dims], ys: Sequence[Dims], dtype: str, *, transposed: bool = False) -> Workload:
    weight = weight_of(p, xs)
    rank = len(weight) - 2
    return workloads.convolution(
        padded(xs[0], rank + 2),
        weight,
        each_axis(p, "stride", rank, 1),
        conv_padding(p, weight[2:]),
        each_axis(p, "dilation", rank, 1),
        each_axis(p, "groups", 1, 1)[0],
        *_types(dtype),
        output_padding=each_axis(p, "output_padding", rank, 0) if transposed else None,
    )


def linear(p: Params, xs: Sequence[Dims], ys: Sequence[Dims], dtype: str) -> Workload:
    outputs, inputs = weight_of(p, xs)
    return workloads.dense(math.prod(xs[0][:-1]), inputs, outputs, *_types(dtype))


def recurrent(p: Params, xs: Sequence[Dims], ys: Sequence[Dims], dtype: str) -> int:
    """Every matrix of every layer and direction is used once a step."""
    return math.prod(xs[0][:-1]) * sum(math.prod(shape) for name, shape in p.items() if name.startswith("@weight_"))


def multi_head_attention(p: Params, xs: Sequence[Dims], ys: Sequence[Dims], dtype: str) -> int:
    data = [x for x in xs if len(x) == len(xs[0])][:3]
    query, key, value = (data[min(at, len(data) - 1)] for at in range(3))
    length = key[-2] if p.get("batch_first") else key[0]
    embed = int(p["embed_dim"])
    return embed * (2 * math.prod(query) + math.prod(key) + math.prod(value) + 2 * math.prod(query[:-1]) * length)


def einsum(p: Params, xs: Sequence[Dims], ys: Sequence[Dims], dtype: str) -> int:
    operands = str(p["equation"]).partition("->")[0].split(",")
    pairs = (zip(letters, x, strict=True) for letters, x in zip(operands, xs, strict=True))
    return math.prod(dict(pair for each in pairs for pair in each).values()) * (len(xs) - 1)


def _types(dtype: str) -> tuple[str, str]:
    return dtype, "int32" if dtype.endswith("int8") else dtype


BY_FAMILY: dict[str, Count] = {
    "conv": conv,
    "convtranspose": lambda p, xs, ys, dtype: conv(p, xs, ys, dtype, transposed=True),
    "deformconv": lambda p, xs, ys, dtype: math.prod(ys[0]) * math.prod(p["@weight"][1:]),
    "linear": linear,
    "multiheadattention": multi_head_attention,
    "scaleddotproductattention": lambda p, xs, ys, dtype: math.prod(xs[0][:-1]) * xs[1][-2] * (xs[0][-1] + xs[2][-1]),
    "einsum": einsum,
    **dict.fromkeys(("rnn", "lstm", "gru"), recurrent),
    **dict.fromkeys(("matmul", "bmm", "mm", "mv"), lambda p, xs, ys, dtype: math.prod(ys[0]) * xs[0][-1]),
    **dict.fromkeys(("addmm", "baddbmm"), lambda p, xs, ys, dtype: math.prod(ys[0]) * xs[1][-1]),
}
