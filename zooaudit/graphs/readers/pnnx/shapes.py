"""Shape rules for the common PyTorch operators, for the operands whose shapes a pnnx graph leaves out."""

import math
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from zooaudit.graphs.readers.ncnn.rule import Dims, Mismatch, axis_of, broadcast, padded, replaced, show

Params = dict[str, Any]
Rule = Callable[[Params, Sequence[Dims], int], Dims | list[Dims]]
"""A function of the parameters (with each weight's shape under `@name`), the input shapes and the number of outputs."""


def family(op_type: str) -> str:
    """`nn.MaxPool2d` and `F.max_pool2d` are both `maxpool`."""
    name = op_type.rpartition(".")[2].lower().replace("_", "")
    return name[:-2] if name[-2:] in ("1d", "2d", "3d") else name


def each_axis(p: Params, name: str, rank: int, default: Any = None) -> Dims:
    value = default if p.get(name) in (None, []) else p[name]
    values = list(value) if isinstance(value, list | tuple) else [value]
    if not all(type(each) is int for each in values) or len(values) not in (1, rank):
        raise ValueError(name)
    return tuple(values * (rank // len(values)))


def weight_of(p: Params, xs: Sequence[Dims]) -> Dims:
    """A module holds its weight, and a function takes it as its second input."""
    return tuple(p["@weight"]) if "@weight" in p else xs[1]


def conv_padding(p: Params, kernel: Dims) -> Dims:
    """Return the padding at the start of each axis, then that at the end of each."""
    if p.get("padding") == "same":
        totals = [d * (k - 1) for k, d in zip(kernel, each_axis(p, "dilation", len(kernel), 1), strict=True)]
        return (*(total // 2 for total in totals), *(total - total // 2 for total in totals))
    return (0,) * 2 * len(kernel) if p.get("padding") == "valid" else each_axis(p, "padding", len(kernel), 0) * 2


def _slid(p: Params, sizes: Dims, kernel: Dims, strides: Dims) -> Dims:
    pads, dilation, out = conv_padding(p, kernel), each_axis(p, "dilation", len(kernel), 1), []
    for at, (size, stride) in enumerate(zip(sizes, strides, strict=True)):
        room = size + pads[at] + pads[at + len(sizes)] - dilation[at] * (kernel[at] - 1) - 1
        # Rounding up adds no window that would start in the padding.
        steps = min(-(-room // stride), (size + pads[at] - 1) // stride) if p.get("ceil_mode") else room // stride
        out.append(steps + 1)
    return tuple(out)


def conv(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    x, weight = xs[0], weight_of(p, xs)
    rank = len(weight) - 2
    if x[-rank - 1] != (channels := weight[1] * p.get("groups", 1)):
        raise Mismatch(f"has weights for {channels} channels and gets {show(x)}")
    return (*x[: -rank - 1], weight[0], *_slid(p, x[-rank:], weight[2:], each_axis(p, "stride", rank, 1)))


def conv_transpose(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    x, weight = xs[0], weight_of(p, xs)
    rank = len(weight) - 2
    defaults = {"stride": 1, "padding": 0, "dilation": 1, "output_padding": 0}
    axes = zip(
        x[-rank:], weight[2:], *(each_axis(p, name, rank, usual) for name, usual in defaults.items()), strict=True
    )
    sizes = ((size - 1) * s - 2 * pad + d * (k - 1) + more + 1 for size, k, s, pad, d, more in axes)
    return (*x[: -rank - 1], weight[1] * int(p.get("groups", 1)), *sizes)


def linear(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    outputs, inputs = weight_of(p, xs)
    if xs[0][-1] != inputs:
        raise Mismatch(f"has weights for {inputs} input features and gets {show(xs[0])}")
    return (*xs[0][:-1], outputs)


def pool(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    kernel = each_axis(p, "kernel_size", len(xs[0]) - 2)
    return (*xs[0][:2], *_slid(p, xs[0][2:], kernel, each_axis(p, "stride", len(kernel), kernel)))


def adaptive_pool(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    wanted = each_axis(p, "output_size", len(xs[0]) - 2)
    return (*xs[0][:2], *(out or size for out, size in zip(wanted, xs[0][2:], strict=True)))


def resize(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    x = xs[0]
    if p.get("size"):
        return (*x[:2], *each_axis(p, "size", len(x) - 2))
    scales = p["scale_factor"] if isinstance(p["scale_factor"], list) else [p["scale_factor"]] * (len(x) - 2)
    return (*x[:2], *(int(size * float(scale)) for size, scale in zip(x[2:], scales, strict=True)))


def keep(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    return xs[0]


def elementwise(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    if "size(" in str(p.get("expr")):  # arithmetic on shapes, not on tensors
        raise ValueError("expr")
    rank, out = max(map(len, xs)), xs[0]
    for x in xs:
        out = broadcast(padded(out, rank), padded(x, rank))
    return out


def matmul(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    a, b = xs
    if a[-1] != b[-2:][0]:
        raise Mismatch(f"cannot multiply {show(a)} by {show(b)}")
    return (*elementwise({}, [a[:-2], b[:-2]], 1), *a[-2:-1], *b[1:][-1:])


def cat(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    axis = axis_of(p["dim"], xs[0])
    if len({replaced(x, axis, 0) for x in xs}) > 1:
        raise Mismatch(f"cannot join {' and '.join(map(show, xs))} along axis {axis}")
    return replaced(xs[0], axis, sum(x[axis] for x in xs))


def stack(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    axis = axis_of(p["dim"], (*xs[0], 1))
    return (*xs[0][:axis], len(xs), *xs[0][axis:])


def split(p: Params, xs: Sequence[Dims], n: int) -> list[Dims]:
    axis = axis_of(p["dim"], xs[0])
    whole = xs[0][axis]
    size = -(-whole // p["chunks"]) if "chunks" in p else p["split_size_or_sections"]
    sizes = size if isinstance(size, list) else [min(size, whole - at * int(size)) for at in range(n)]
    return [replaced(xs[0], axis, each) for each in sizes]


def slice_(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    (out,) = xs
    names = ("dim", "start", "end", "step")
    for dim, *bounds in zip_longest(*(p[f"{name}s"] if "dims" in p else [p[name]] for name in names)):
        if bounds[2] == 0:  # pnnx marks a select that way
            raise ValueError("steps")
        out = replaced(out, axis_of(dim, out), len(range(out[dim])[slice(*bounds)]))
    return out


def select(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    axis = axis_of(p["dim"], xs[0])
    return xs[0][:axis] + xs[0][axis + 1 :]


def squeeze(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    chosen = _dims(p, xs[0])
    return tuple(size for at, size in enumerate(xs[0]) if size != 1 or at not in chosen)


def reduce(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    gone = _dims(p, xs[0])
    return tuple(1 if at in gone else size for at, size in enumerate(xs[0]) if p.get("keepdim") or at not in gone)


def _dims(p: Params, x: Dims) -> set[int]:
    dims = p.get("dim")
    return (
        set(range(len(x))) if dims is None else {axis_of(at, x) for at in (dims if isinstance(dims, list) else [dims])}
    )


def flatten(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    x = xs[0]
    first, last = axis_of(p["start_dim"], x), axis_of(p["end_dim"], x)
    return (*x[:first], math.prod(x[first : last + 1]), *x[last + 1 :])


def reshape(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    wanted, total = each_axis(p, "shape", len(p["shape"])), math.prod(xs[0])
    out = tuple(total // -math.prod(wanted) if size == -1 else size for size in wanted)
    if math.prod(out) != total:
        raise Mismatch(f"cannot reshape {show(xs[0])} to {show(wanted)}")
    return out


def transpose(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    out = list(xs[0])
    out[p["dim0"]], out[p["dim1"]] = out[p["dim1"]], out[p["dim0"]]
    return tuple(out)


def pad(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    pads = list(map(int, p.get("pad") or p["padding"]))
    added = zip_longest(reversed(xs[0]), pads[::2], pads[1::2], fillvalue=0)
    return tuple(map(sum, added))[::-1]


def pixel_shuffle(p: Params, xs: Sequence[Dims], n: int) -> Dims:
    (*outer, channels, height, width), factor = xs[0], int(p["upscale_factor"])
    return (*outer, channels // factor**2, height * factor, width * factor)


def _all(names: str, rule: Rule) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), rule)


BY_FAMILY: dict[str, Rule] = {
    "conv": conv,
    "convtranspose": conv_transpose,
    "linear": linear,
    "cat": cat,
    "slice": slice_,
    "squeeze": squeeze,
    "flatten": flatten,
    "transpose": transpose,
    "pixelshuffle": pixel_shuffle,
    "attribute": lambda p, xs, n: next(tuple(shape) for name, shape in p.items() if name.startswith("@")),
    "embedding": lambda p, xs, n: (*xs[0], weight_of(p, xs)[1]),
    "glu": lambda p, xs, n: replaced(xs[0], axis_of(p["dim"], xs[0]), xs[0][p["dim"]] // 2),
    "permute": lambda p, xs, n: tuple(xs[0][axis] for axis in p["dims"]),
    "scaleddotproductattention": lambda p, xs, n: (*xs[0][:-1], xs[2][-1]),
    **_all("maxpool avgpool lppool", pool),
    **_all("adaptiveavgpool adaptivemaxpool", adaptive_pool),
    **_all("matmul bmm mm", matmul),
    **_all("stack unsqueeze", stack),
    **_all("chunk split", split),
    **_all("select unbind", select),
    **_all("view reshape", reshape),
    **_all("mean sum prod amax amin std var logsumexp", reduce),
    **_all("interpolate upsample upsamplenearest upsamplebilinear upsamplingnearest upsamplingbilinear", resize),
    **_all("channelshuffle clone contiguous cumsum flip roll", keep),
}
BY_KIND: dict[str, Rule] = {
    **_all("activation norm softmax identity cast", keep),
    "elementwise": elementwise,
    "pad": pad,
}
