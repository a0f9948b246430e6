"""Shape rules for the ncnn layers that slide a window: convolutions, pooling, Fold and Unfold, in 1 to 3 dimensions."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from zooaudit.graphs.readers.ncnn.layer import kernel_size
from zooaudit.graphs.readers.ncnn.rule import UNSET, Dims, Mismatch, Result, Rule, WeightMismatch, padded, show
from zooaudit.graphs.readers.ncnn.tables import Values
from zooaudit.operators import workloads

SAME_UPPER, SAME_LOWER = -233, -234
_SIDES = {"d": ("front", "behind"), "h": ("top", "bottom"), "w": ("left", "right")}


class Window(NamedTuple):
    """A sliding window along one axis."""

    kernel: int
    stride: int
    before: int
    after: int
    dilation: int

    @property
    def extent(self) -> int:
        return self.dilation * (self.kernel - 1) + 1

    def with_pads(self, before: int, after: int) -> "Window":
        return self._replace(before=before, after=after)

    def over(self, size: int) -> "Window":
        """Return the window with the padding that ncnn applies to an input of that size."""
        if self.before not in (SAME_UPPER, SAME_LOWER):
            return self.with_pads(max(self.before, 0), max(self.after, 0))
        return self.sharing(max(self.extent + (size - 1) // self.stride * self.stride - size, 0))

    def sharing(self, total: int) -> "Window":
        before = total - total // 2 if self.before == SAME_LOWER else total // 2
        return self.with_pads(before, total - before)

    def positions(self, size: int) -> int:
        if (room := size + self.before + self.after - self.extent) < 0:
            raise Mismatch(f"has a window of {self.extent} on an axis of {size}")
        return room // self.stride + 1


def axes(v: Values) -> list[str]:
    return [axis for axis in "dhw" if f"kernel_{axis}" in v]


def dtypes(v: Values) -> tuple[str, str]:
    return ("int8", "int32") if v.get("int8_scale_term") else ("float32", "float32")


def check_channels(v: Values, channels: int) -> None:
    groups = v.get("group", 1)
    if channels % groups:
        raise WeightMismatch(f"cannot share {channels} input channels among {groups} groups")
    if (needed := v["num_output"] * (channels // groups) * kernel_size(v)) != v["weight_data_size"]:
        raise WeightMismatch(
            f"has weight_data_size {v['weight_data_size']}, and {channels} input channels need {needed}"
        )


def _windows(v: Values) -> list[Window]:
    windows = []
    for axis in axes(v):
        before, after = (v[f"pad_{side}"] for side in _SIDES[axis])
        window = Window(v[f"kernel_{axis}"], v[f"stride_{axis}"], before, after, v.get(f"dilation_{axis}", 1))
        if min(window.kernel, window.stride, window.dilation) < 1:
            raise Mismatch("has a kernel, stride or dilation below 1")
        windows.append(window)
    return windows


def _operands(v: Values, xs: Sequence[Dims], *, transposed: bool) -> tuple[Values, int, Dims]:
    """Return the parameters, channels and sizes. If the weights are the second input, use its shape."""
    rank = len(axes(v)) + 1
    if v.get("dynamic_weight"):
        weight = padded(xs[1], rank + 1)
        v = v | {f"kernel_{axis}": size for axis, size in zip(axes(v), weight[2:], strict=True)}
        v |= {"num_output": weight[1] * v.get("group", 1) if transposed else weight[0]}
        v |= {"weight_data_size": math.prod(weight)}
    x = padded(xs[0], rank)
    try:
        check_channels(v, x[0])
    except WeightMismatch:
        if len(xs[0]) < rank:
            raise Mismatch(f"takes a blob of {rank} axes and gets {show(xs[0])}") from None
        raise
    return v, x[0], x[1:]


def _weighted(
    v: Values, x: Dims, first: Dims, windows: list[Window], out: Dims, output_padding: Dims | None = None
) -> Result:
    kernel, strides, before, after, dilation = zip(*windows, strict=True)
    workload = workloads.convolution(
        (1, *x),
        first + kernel,
        strides,
        before + after,
        dilation,
        v.get("group", 1),
        *dtypes(v),
        "NCHW",
        output_padding,
    )
    positions = math.prod(out if output_padding is None else x[1:])
    return Result([(v["num_output"], *out)], v["weight_data_size"] * positions, workload)


def convolution(v: Values, xs: Sequence[Dims], n: int) -> Result:
    pointwise = len(axes(v)) == 2 and kernel_size(v) == 1
    if pointwise and len(xs[0]) == 1 and v["weight_data_size"] == xs[0][0] * v["num_output"] > 0:
        # ncnn runs this as an InnerProduct, typically after global pooling.
        return convolution(v, [(xs[0][0], 1, 1)], n)._replace(shapes=[(v["num_output"],)])
    v, channels, sizes = _operands(v, xs, transposed=False)
    windows = list(map(Window.over, _windows(v), sizes))
    first = (v["num_output"], channels // v.get("group", 1))
    return _weighted(v, (channels, *sizes), first, windows, tuple(map(Window.positions, windows, sizes)))


def deformable(v: Values, xs: Sequence[Dims], n: int) -> Result:
    """A tuning of the plain convolution says nothing about this one, so it has no workload."""
    return convolution(v, xs, n)._replace(workload=None)


def deconvolution(v: Values, xs: Sequence[Dims], n: int) -> Result:
    v, channels, sizes = _operands(v, xs, transposed=True)
    stated = _windows(v)
    extra = tuple(v[f"output_pad_{_SIDES[axis][1]}"] for axis in axes(v))
    wanted = [v[f"output_{axis}"] for axis in axes(v)]
    sized = min(wanted) > 0 and all(max(window.before, window.after) <= 0 for window in stated)
    windows, out = [], []
    for window, size, more, target in zip(stated, sizes, extra, wanted, strict=True):
        whole = (size - 1) * window.stride + window.extent + more
        if sized:
            windows.append(window.sharing(whole - target))
        else:
            windows.append(window.with_pads(max(window.before, 0), max(window.after, 0)))
        out.append(whole - windows[-1].before - windows[-1].after)
    return _weighted(
        v, (channels, *sizes), (channels, v["num_output"] // v.get("group", 1)), windows, tuple(out), extra
    )


def pooling(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    channels, *sizes = padded(xs[0], len(axes(v)) + 1)
    if v["global_pooling"]:
        return (channels,)
    if v["adaptive_pooling"]:
        wanted = (v[f"out_{axis}"] for axis in axes(v))
        return (channels, *(size if out == UNSET else out for out, size in zip(wanted, sizes, strict=True)))
    return (channels, *(_pooled(window, size, v["pad_mode"]) for window, size in zip(_windows(v), sizes, strict=True)))


def _pooled(window: Window, size: int, pad_mode: int) -> int:
    if pad_mode in (2, 3):
        return -(-size // window.stride)
    room = size + window.before + window.after - window.kernel
    # With C's division, as in ncnn, a window that is a little larger than the input still gives an output.
    if pad_mode == 0 and (tail := int(math.fmod(room, window.stride))):
        room += window.stride - tail
    return int(room / window.stride) + 1


def unfold(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    channels, *sizes = padded(xs[0], 3)
    positions = (window.over(size).positions(size) for window, size in zip(_windows(v), sizes, strict=True))
    return (channels * kernel_size(v), math.prod(positions))


def fold(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    return (padded(xs[0], 2)[0] // kernel_size(v), v["output_h"], v["output_w"])


_RANKS, _GROUPINGS = ("", "1D", "3D"), ("", "DepthWise")
RULES: dict[str, Rule] = {
    **{f"Convolution{grouping}{rank}": convolution for grouping in _GROUPINGS for rank in _RANKS},
    **{f"Deconvolution{grouping}{rank}": deconvolution for grouping in _GROUPINGS for rank in _RANKS},
    **{f"Pooling{rank}": pooling for rank in _RANKS},
    "DeformableConv2D": deformable,
    "Unfold": unfold,
    "Fold": fold,
}
