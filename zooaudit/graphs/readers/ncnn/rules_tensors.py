"""Shape rules for the ncnn layers that multiply no weights: they keep, join, cut, rearrange or resize blobs."""

import math
from collections.abc import Sequence
from itertools import permutations

from zooaudit.graphs.readers.ncnn import expressions
from zooaudit.graphs.readers.ncnn.expressions import AXES
from zooaudit.graphs.readers.ncnn.rule import (
    UNSET,
    DataDependent,
    Dims,
    Mismatch,
    Partial,
    Result,
    Rule,
    axis_of,
    broadcast,
    padded,
    replaced,
    show,
)
from zooaudit.graphs.readers.ncnn.tables import Values, since
from zooaudit.graphs.readers.ncnn.values import Flaw, float32

KEEPING = """
    AbsVal BNLL Cast CELU Clip CopyTo CumulativeSum DeepCopy Dequantize Dropout ELU Erf Exp Flip GELU HardSigmoid
    HardSwish LayerNorm Log LRN Mish MVN Normalize Packing Power Quantize ReLU Requantize RMSNorm RotaryEmbed SELU
    Shrink ShuffleChannel Sigmoid Softmax Softplus Split Swish TanH Threshold UnaryOp
""".split()  # noqa: SIM905
PER_CHANNEL = {
    "BatchNorm": "channels",
    "Bias": "bias_data_size",
    "GroupNorm": "channels",
    "InstanceNorm": "channels",
    "PReLU": "num_slope",
    "Scale": "scale_data_size",
}


def keep(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    return xs[0]


def noop(v: Values, xs: Sequence[Dims], n: int) -> Result:
    return Result(xs[:n])


def check_per_channel(v: Values, x: Sequence[int | None]) -> None:
    """One value may stand for all channels, and a Scale may take its values from a second input."""
    count = next(v[name] for name in PER_CHANNEL.values() if name in v)
    if count > 1 and x[0] not in (None, count) and v.get("affine", 1):
        raise Mismatch(f"has weights for {count} channels and gets {show(x)}")


def per_channel(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    check_per_channel(v, xs[0])
    return xs[0]


def memory_data(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    rank = 4 if v["d"] else 3 if v["c"] else 2 if v["h"] else 1
    return tuple(v[axis] or 1 for axis in AXES[rank])


def check_alike(xs: Sequence[Sequence[int | None]], but: int | None = None) -> None:
    for x in xs:
        differ = (None not in (a, b) and a != b for at, (a, b) in enumerate(zip(xs[0], x, strict=False)) if at != but)
        if len(x) != len(xs[0]) or any(differ):
            raise Mismatch(f"cannot join {show(xs[0])} and {show(x)}" + ("" if but is None else f" along axis {but}"))


def eltwise(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    if len({math.prod(x) for x in xs}) > 1 or len({len(x) for x in xs}) == 1:  # [c] goes with [c, 1, 1]
        check_alike(xs)
    return xs[0]


def binary_op(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    """Unlike numpy, ncnn lines the lower rank up with the outer axes. A vector that fits only the last goes there."""
    if v["with_scalar"]:
        return xs[0]
    low, high = sorted(xs[:2], key=len)
    ones = (1,) * (len(high) - len(low))
    return broadcast(ones + low if len(low) == 1 and low[0] != high[0] else low + ones, high)


def concat(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    axis = axis_of(v["axis"], xs[0])
    check_alike(xs, but=axis)
    return replaced(xs[0], axis, sum(x[axis] for x in xs))


def slice_sizes(v: Values, whole: int, n: int) -> list[int]:
    sizes, used = [], 0
    for at in range(n):
        if v["indices"]:
            end = whole if at == n - 1 else v["indices"][at]
            size = (end + whole if end < 0 else end) - used
        elif (size := v["slices"][at]) == UNSET:
            size = (whole - used) // (n - at)
        sizes.append(size)
        used += size
    if used > whole:
        raise Mismatch(f"cuts {used} from an axis of {whole}")
    return sizes


def slice_(v: Values, xs: Sequence[Dims], n: int) -> Result:
    axis = axis_of(v["axis"], xs[0])
    return Result([replaced(xs[0], axis, size) for size in slice_sizes(v, xs[0][axis], n)])


def crop(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    x = xs[0]
    if v["starts_expr"] and v["ends_expr"]:
        texts = (v["starts_expr"], v["ends_expr"], v["axes_expr"])
        return _ranges(x, *(expressions.evaluate(text, xs) if text else [] for text in texts))
    if len(xs) > 1:
        if v["woffset"] == UNSET:
            raise DataDependent
        like = expressions.named_sizes(xs[1]) | ({} if len(xs[1]) == len(x) else {"c": x[0]})
        out = tuple(like[axis] for axis in AXES[len(x)])
        if any(wanted > size for wanted, size in zip(out, x, strict=True)):
            raise Mismatch(f"cannot cut {show(out)} out of {show(x)}")
        return out
    if v["starts"] and v["ends"]:
        return _ranges(x, v["starts"], v["ends"], v["axes"])
    left = {axis: size - v[f"{axis}offset"] - v[f"{axis}offset2"] for axis, size in zip(AXES[len(x)], x, strict=True)}
    return tuple(size if v[f"out{axis}"] == UNSET else min(size, v[f"out{axis}"]) for axis, size in left.items())


def _ranges(x: Dims, starts: list[int], ends: list[int], axes: list[int]) -> Dims:
    out = list(x)
    for at, named in enumerate(axes or range(len(x))):
        axis = axis_of(named, x)
        start, end = (0 if bound == UNSET else bound for bound in (starts[at], ends[at]))
        out[axis] = min(x[axis], end if end > 0 else x[axis] + end) - (start if start >= 0 else x[axis] + start)
    return tuple(out)


def padding(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    if len(xs) > 1:
        raise DataDependent
    added = (v["left"] + v["right"], v["top"] + v["bottom"], v["front"] + v["behind"], 0)
    return tuple(size + more for size, more in zip(reversed(xs[0]), added, strict=False))[::-1]


def flatten(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    return (math.prod(xs[0]),)


def reshape(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    if v["shape_expr"]:
        wanted = expressions.evaluate(v["shape_expr"], xs)[::-1]
    else:
        rank = next((at for at, axis in enumerate("whcd") if v[axis] == UNSET), 4)
        wanted = [v[axis] for axis in AXES[rank]]
    own, total = expressions.named_sizes(xs[0]), math.prod(xs[0])
    out = [size or own[axis] for axis, size in zip(AXES[len(wanted)], wanted, strict=True)]
    if out.count(-1) == 1:
        out[out.index(-1)] = total // -math.prod(out)
    if math.prod(out) != total:
        raise Mismatch(f"cannot reshape {show(xs[0])} to {show(wanted)}")
    return tuple(out)


def stale_axes(op_type: str, v: Values, x: Partial) -> Flaw | None:
    """Detect axis numbers that include the batch axis. That is only visible if one is beyond the rank."""
    rank = 4 if x is None else len(x) + len(v["axes"]) * (op_type == "ExpandDims")
    if (axis := max(v["axes"], default=0)) < rank:
        return None
    message = f"names axis {axis}, beyond its blob's rank: the axes count a batch axis, as ncnn did before 20211122"
    return Flaw("axes_count_batch", f"{op_type} axes", message, releases=since("20211122"))


def squeeze(v: Values, xs: Sequence[Dims], n: int) -> Result:
    x = xs[0]
    chosen = {axis + len(x) * (axis < 0) for axis in v["axes"]}
    chosen = chosen or {at for at, axis in enumerate(AXES[len(x)]) if v[f"squeeze_{axis}"]}
    out = tuple(size for at, size in enumerate(x) if size != 1 or at not in chosen)
    return Result([out or (1,)], flaw=stale_axes("Squeeze", v, x))


def expand_dims(v: Values, xs: Sequence[Dims], n: int) -> Result:
    rank = len(xs[0]) + len(v["axes"])
    if (flaw := stale_axes("ExpandDims", v, xs[0])) or rank > 4:
        return Result([], flaw=flaw)
    out = list(xs[0])
    for axis in sorted(axis % rank for axis in v["axes"]):
        out.insert(axis, 1)
    return Result([tuple(out)])


def permute(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    """ncnn numbers the permutations of the axes in lexicographic order."""
    orders, order = list(permutations(xs[0])), int(v["order_type"])
    if len(xs[0]) > 1 and not 0 <= order < len(orders):
        raise Mismatch(f"has order_type {v['order_type']}, which a blob of {show(xs[0])} does not have")
    return orders[order % len(orders)]


def tile(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    x = xs[0]
    if not v["repeats"]:
        axis = axis_of(v["axis"], x)
        return replaced(x, axis, x[axis] * v["tiles"])
    rank, own = max(len(x), len(v["repeats"])), expressions.named_sizes(x)
    return tuple(own[axis] * times for axis, times in zip(AXES[rank], padded(tuple(v["repeats"]), rank), strict=True))


def reduction(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    """The releases that load axes without the marker count a batch axis."""
    x, axes = xs[0], [axis - (axis > 0 and not v["fixbug0"]) for axis in v["axes"]]
    gone = range(len(x)) if v["reduce_all"] or len(x) == 1 else {axis_of(axis, x) for axis in axes}
    return tuple(1 if at in gone else size for at, size in enumerate(x) if v["keepdims"] or at not in gone) or (1,)


def interp(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    x = (xs[0][0], 1, 1) if len(xs[0]) == 1 else xs[0]
    channels, height, width = padded(x, 3)
    if v["size_expr"]:
        width, height = [*expressions.evaluate(v["size_expr"], xs), height][:2]
    elif v["dynamic_target_size"]:
        height, width = padded(xs[1], 4)[2:]
    elif v["output_height"] and v["output_width"]:
        height, width = v["output_height"], v["output_width"]
    else:
        height, width = int(float32(height * v["height_scale"])), int(float32(width * v["width_scale"]))
    return (x[0], width) if len(x) == 2 else (channels, height, width)


def grid_sample(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    return (xs[0][0], *(xs[1][1:] if v["permute_fusion"] else xs[1][:-1]))


def pixel_shuffle(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    (channels, height, width), factor = padded(xs[0], 3), v["upscale_factor"]
    if channels % factor**2:
        raise Mismatch(f"cannot spread {channels} channels over {factor}x{factor} pixels")
    return (channels // factor**2, height * factor, width * factor)


def reorg(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    (channels, height, width), stride = padded(xs[0], 3), v["stride"]
    return (channels * stride**2, height // stride, width // stride)


def glu(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    axis = axis_of(v["axis"], xs[0])
    return replaced(xs[0], axis, xs[0][axis] // 2)


def diag(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    x, offset = xs[0], v["diagonal"]
    if len(x) == 1:
        return (x[0] + abs(offset),) * 2
    height, width = padded(x, 2)
    return (min(height + min(offset, 0), width - max(offset, 0)),)


def embed(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    return (xs[0][-1], v["num_output"])


def statistics_pooling(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    return (expressions.named_sizes(xs[0])["c"] * (2 if v["include_stddev"] else 1),)


def pyramid_pooling(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    return (padded(xs[0], 3)[0] * (4 ** min(v["pyramid_height"], 32) - 1) // 3,)


def arg_max(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    return (2 if v["out_max_val"] else 1, v["topk"])


def roi_pooling(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    return (v.get("output_dim", padded(xs[0], 3)[0]), v["pooled_height"], v["pooled_width"])


def prior_box(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    corners, sizes, ratios = 4 * math.prod(xs[0][-2:]), len(v["min_sizes"]), len(v["aspect_ratios"])
    if len(xs) == 1 and v["image_width"] == v["image_height"] == UNSET and not v["max_sizes"]:  # MXNet's way
        return (corners * (sizes - 1 + ratios),)
    return (2, corners * (sizes * (1 + ratios * (2 if v["flip"] else 1)) + len(v["max_sizes"])))


def spectrogram(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    half = v["n_fft"] // 2
    frames = (xs[0][-1] + 2 * half * (v["center"] == 1) - v["n_fft"]) // v["hoplen"] + 1
    out = (half + 1 if v["onesided"] else v["n_fft"], frames)
    return out if v["power"] else (*out, 2)


def inverse_spectrogram(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    samples = (padded(xs[0], 3)[1] - 1) * v["hoplen"] + (v["n_fft"] % 2 if v["center"] else v["n_fft"])
    return (samples,) if v["returns"] else (samples, 2)


def detections(v: Values, xs: Sequence[Dims], n: int) -> Dims:
    raise DataDependent


RULES: dict[str, Rule] = {
    **dict.fromkeys(KEEPING, keep),
    **dict.fromkeys(PER_CHANNEL, per_channel),
    **dict.fromkeys(("ROIAlign", "ROIPooling", "PSROIPooling"), roi_pooling),
    **dict.fromkeys(("DetectionOutput", "Proposal", "YoloDetectionOutput", "Yolov3DetectionOutput"), detections),
    "ArgMax": arg_max,
    "BinaryOp": binary_op,
    "Concat": concat,
    "Crop": crop,
    "Diag": diag,
    "Eltwise": eltwise,
    "Embed": embed,
    "ExpandDims": expand_dims,
    "Flatten": flatten,
    "GLU": glu,
    "GridSample": grid_sample,
    "Interp": interp,
    "InverseSpectrogram": inverse_spectrogram,
    "MemoryData": memory_data,
    "Noop": noop,
    "Padding": padding,
    "Permute": permute,
    "PixelShuffle": pixel_shuffle,
    "PriorBox": prior_box,
    "Reduction": reduction,
    "Reorg": reorg,
    "Reshape": reshape,
    "Slice": slice_,
    "Spectrogram": spectrogram,
    "SPP": pyramid_pooling,
    "Squeeze": squeeze,
    "StatisticsPooling": statistics_pooling,
    "Tile": tile,
}
