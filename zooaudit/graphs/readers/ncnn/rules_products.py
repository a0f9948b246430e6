"""Shape and MAC rules for the ncnn layers that multiply matrices: dense, attention and recurrent ones."""

import math
from collections.abc import Sequence
from functools import partial

from zooaudit.graphs.readers.ncnn import expressions
from zooaudit.graphs.readers.ncnn.rule import Dims, Mismatch, Result, Rule, broadcast, padded, show
from zooaudit.graphs.readers.ncnn.rules_windows import dtypes
from zooaudit.graphs.readers.ncnn.tables import Values
from zooaudit.operators import workloads


def _expect_features(found: int, wanted: int, x: Dims) -> None:
    if found != wanted:
        raise Mismatch(f"has weights for {wanted} input features and gets {found}, from {show(x)}")


def _expect_product(inner: int, other: int, a: Dims, b: Dims) -> None:
    if inner != other:
        raise Mismatch(f"cannot multiply {show(a)} by {show(b)}")


def inner_product(v: Values, xs: Sequence[Dims], n: int) -> Result:
    x, outputs = xs[0], v["num_output"]
    inputs = v["weight_data_size"] // outputs
    rows = x[:1] if len(x) == 2 and x[1] == inputs else ()
    count = math.prod(rows)
    _expect_features(math.prod(x) // count, inputs, x)
    return Result(
        [(*rows, outputs)], count * v["weight_data_size"], workloads.dense(count, inputs, outputs, *dtypes(v))
    )


def gemm(v: Values, xs: Sequence[Dims], n: int) -> Result:
    def matrix(x: Dims, transposed: int) -> Dims:
        x = (x[0], x[2]) if len(x) == 3 else padded(x, 2)
        return x[::-1] if transposed else x

    a = (v["constantM"], v["constantK"]) if v["constantA"] else matrix(xs[0], v["transA"])
    b = (v["constantK"], v["constantN"]) if v["constantB"] else matrix(xs[0 if v["constantA"] else 1], v["transB"])
    _expect_product(a[1], b[0], a, b)
    outer, inner = (b[1], a[0]) if v["output_transpose"] else (a[0], b[1])
    workload = workloads.dense(a[0], a[1], b[1], *dtypes(v)) if v["constantB"] and not v["constantA"] else None
    return Result([(outer, 1, inner) if v["output_N1M"] else (outer, inner)], a[0] * a[1] * b[1], workload)


def mat_mul(v: Values, xs: Sequence[Dims], n: int) -> Result:
    a, b = xs[0], xs[1]
    if v["transB"] and len(b) > 1:
        b = (*b[:-2], b[-1], b[-2])
    _expect_product(a[-1], b[-2:][0], a, b)
    rank = max(len(a[:-2]), len(b[:-2]))
    batch = broadcast(padded(a[:-2], rank), padded(b[:-2], rank))
    out = (*batch, *a[-2:-1], *b[1:][-1:])
    return Result([out or (1,)], math.prod(out) * a[-1])


def einsum(v: Values, xs: Sequence[Dims], n: int) -> Result:
    operands, result = expressions.equation(v["equation"])
    sizes: dict[str, int] = {}
    for letters, x in zip(operands, xs, strict=True):
        if len(letters) != len(x):
            raise Mismatch(f"has the subscripts {letters} for a blob of {show(x)}")
        for letter, size in zip(letters, x, strict=True):
            if sizes.setdefault(letter, size) != size:
                raise Mismatch(f"gets both {sizes[letter]} and {size} for the subscript {letter}")
    # ncnn lays the result out in alphabetical order, which is the order that its converter writes.
    return Result([tuple(sizes[each] for each in sorted(result)) or (1,)], math.prod(sizes.values()) * (len(xs) - 1))


def multi_head_attention(v: Values, xs: Sequence[Dims], n: int) -> Result:
    """The four projections, the scores and their weighted sum."""
    data = len(xs) - bool(v["attn_mask"]) - 2 * bool(v["kv_cache"])
    query, key, value = (padded(xs[min(at, data - 1)], 2) for at in range(3))
    embed = v["embed_dim"]
    width = v["weight_data_size"] // embed
    for x, wanted in ((query, width), (key, v["kdim"]), (value, v["vdim"])):
        _expect_features(x[1], wanted, x)
    past = xs[-2][-1] if v["kv_cache"] else 0
    new = 0 if past and data > 1 else key[0]  # cross-attention reuses its cached keys
    macs = embed * (2 * query[0] * width + new * (v["kdim"] + v["vdim"]) + 2 * query[0] * (past + new))
    return Result([query, (embed, past + new), (embed, past + new)][:n], macs)


def scaled_dot_product_attention(v: Values, xs: Sequence[Dims], n: int) -> Result:
    query, key, value = (padded(xs[at], 3) for at in range(3))
    _expect_product(query[2], key[2], query, key)
    length = key[1] + (padded(xs[-2], 3)[1] if v["kv_cache"] else 0)
    shapes = [(*query[:2], value[2]), (key[0], length, key[2]), (value[0], length, value[2])]
    return Result(shapes[:n], query[0] * query[1] * length * (query[2] + value[2]))


def recurrent(gates: int, v: Values, xs: Sequence[Dims], n: int) -> Result:
    steps, features = padded(xs[0], 2)
    outputs, directions = v["num_output"], 2 if v["direction"] == 2 else 1
    hidden = v.get("hidden_size") or outputs
    _expect_features(features, v["weight_data_size"] // (directions * gates * hidden), xs[0])
    each_step = gates * hidden * (features + outputs) + (hidden * outputs if hidden != outputs else 0)
    shapes = [(steps, directions * outputs), (directions, outputs), (directions, hidden)]
    return Result(shapes[:n], steps * directions * each_step)


RULES: dict[str, Rule] = {
    "InnerProduct": inner_product,
    "Gemm": gemm,
    "MatMul": mat_mul,
    "Einsum": einsum,
    "MultiHeadAttention": multi_head_attention,
    "SDPA": scaled_dot_product_attention,
    "RNN": partial(recurrent, 1),
    "GRU": partial(recurrent, 3),
    "LSTM": partial(recurrent, 4),
}
