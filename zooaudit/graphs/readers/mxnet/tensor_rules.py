"""Shape rules for MXNet's tensor operators. `a` holds a node's attributes and `s` the shapes of its inputs."""

import re
from itertools import pairwise, zip_longest
from math import ceil, prod

from zooaudit.graphs.readers.mxnet.rule import (
    Attrs,
    Dims,
    Mismatch,
    Result,
    Shapes,
    Undecided,
    axis_of,
    prefixed,
    replaced,
    require,
    rule,
    text,
)

MOST_OUTPUTS = 100_000
_UNARY = """abs absolute sign round around rint ceil floor trunc fix square sqrt rsqrt cbrt rcbrt exp expm1 log log10
    log2 log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh degrees radians negative
    reciprocal erf erfinv gammaln digamma logical_not bitwise_not isnan isinf isfinite nan_to_num tril triu flip roll"""
_COMPARISONS = "equal not_equal greater greater_equal lesser lesser_equal less less_equal"
_BINARY = f"mod power maximum minimum hypot logical_and logical_or logical_xor {_COMPARISONS}"


@rule(
    """Activation Dropout LRN L2Normalization SoftmaxActivation SoftmaxOutput SVMOutput LinearRegressionOutput
    LogisticRegressionOutput MAERegressionOutput MakeLoss make_loss BlockGrad Cast amp_cast cast_storage SequenceMask
    SequenceReverse IdentityAttachKLSparseReg relu sigmoid hard_sigmoid log_sigmoid mish softsign softmax softmin
    log_softmax masked_softmax masked_log_softmax clip smooth_l1 gamma reverse zeros_like ones_like _copy _copyto
    _shuffle _slice_assign _scatter_set_nd _identity_with_attr_like_rhs _image_normalize _image_flip_left_right
    _image_flip_top_bottom _np_copy _np_roll _npi_copy _npi_full_like _npx_relu _npx_sigmoid _npx_index_add
    _npx_index_update _random_uniform_like _random_normal_like """
    + _UNARY
    + prefixed("_npi_", _UNARY)
    + prefixed("_contrib_", "box_nms box_decode div_sqrt_dim quadratic gradientmultiplier round_ste sign_ste")
    + prefixed("_contrib_", "quantize quantize_v2 quantize_asym dequantize requantize quantized_act index_copy")
    + prefixed("_contrib_", "quantized_elemwise_add quantized_elemwise_mul intgemm_prepare_data"),
    needs=1,
)
def unchanged(a: Attrs, s: Shapes) -> Dims:
    """Also the rule of every `*_scalar` operator."""
    return s[0]


@rule("add_n _grad_add" + prefixed("elemwise_", "add sub mul div") + prefixed("_", _BINARY), needs=0)
def alike(a: Attrs, s: Shapes) -> Result:
    known = [shape for shape in s if shape is not None]
    if not known:
        raise Undecided
    require(len(set(known)) == 1, f"its inputs must have one shape, but are {' and '.join(map(text, known[:4]))}")
    return Result((known[0],), (known[0],) * len(s))


@rule(
    prefixed("broadcast_", f"add sub mul div {_BINARY}")
    + prefixed("_npi_", f"add subtract multiply true_divide floor_divide fmax fmin fmod arctan2 copysign {_BINARY}")
    + prefixed("_npi_", "bitwise_and bitwise_or bitwise_xor where where_lscalar where_rscalar where_scalar2")
)
def broadcast(a: Attrs, s: Shapes) -> Dims:
    return _broadcast(s)


def _broadcast(s: Shapes) -> Dims:
    columns = [set(column) - {1} for column in zip_longest(*map(reversed, s), fillvalue=1)]
    require(all(len(column) < 2 for column in columns), f"{' and '.join(map(text, s))} do not broadcast")
    return tuple(max(column, default=1) for column in reversed(columns))


@rule("where")
def where(a: Attrs, s: Shapes) -> Dims:
    return s[1]


@rule("amp_multicast")
def each_unchanged(a: Attrs, s: Shapes) -> Result:
    return Result(s)


@rule("Flatten _contrib_quantized_flatten", needs=1)
def flatten(a: Attrs, s: Shapes) -> Dims:
    return s[0][0], prod(s[0][1:])


def _filled(shape: Dims, dims: list[int]) -> Dims:
    """Replace the -1 in `dims` so that the number of elements stays the same."""
    if -1 in dims and (others := -prod(dims)) > 0:
        dims[dims.index(-1)] = prod(shape) // others
    require(prod(dims) == prod(shape) and min(dims, default=0) >= 0, f"{text(shape)} does not fit {text(tuple(dims))}")
    return tuple(dims)


def _reshaped(shape: Dims, target: Dims, reverse: bool, codes: dict[int, str]) -> Dims:
    order = -1 if reverse else 1
    rest, wanted, dims = list(shape[::order]), list(target[::order]), []
    try:
        while wanted:
            dim = wanted.pop(0)
            match codes.get(dim):
                case "copy":
                    dims.append(rest.pop(0))
                case "rest":
                    dims, rest = dims + rest, []
                case "merge":
                    dims.append(rest.pop(0) * rest.pop(0))
                case "split":
                    dims += _filled((rest.pop(0),), [wanted.pop(0), wanted.pop(0)])
                case "drop":
                    rest.pop(0)
                case _:
                    dims, rest = [*dims, dim], rest[1:]
    except IndexError:
        raise Mismatch(f"{text(shape)} has too few dimensions for the shape {target}") from None
    return _filled(shape, dims[::order])


@rule("Reshape _contrib_quantized_reshape", needs=1)
def reshape(a: Attrs, s: Shapes) -> Dims:
    if a["shape"]:
        return _reshaped(s[0], a["shape"], a["reverse"], {0: "copy", -2: "rest", -3: "merge", -4: "split"})
    dims = [dim or -1 for dim in a["target_shape"]]
    return _filled(s[0], [s[0][0], *dims[1:]] if a["keep_highest"] else dims)


@rule("_npx_reshape _np_reshape _npx_quantized_reshape", needs=1)
def numpy_reshape(a: Attrs, s: Shapes) -> Dims:
    codes = {-2: "copy", -3: "drop", -4: "rest", -5: "merge", -6: "split"}
    return _reshaped(s[0], a["newshape"], a.get("reverse", False), codes)


@rule("reshape_like")
def reshape_like(a: Attrs, s: Shapes) -> Dims:
    dims = list(s[0])
    dims[a["lhs_begin"] : a["lhs_end"]] = s[1][a["rhs_begin"] : a["rhs_end"]]
    return _filled(s[0], dims)


@rule("expand_dims")
def expand_dims(a: Attrs, s: Shapes) -> Dims:
    return _inserted(s[0], a["axis"], 1)


def _inserted(shape: Dims, axis: int, dim: int) -> Dims:
    axis = axis_of(axis, len(shape) + 1)
    return (*shape[:axis], dim, *shape[axis:])


def _axes(axes: int | Dims | None, rank: int) -> set[int]:
    """Return the axes as a set. No axis means all axes."""
    return {axis_of(axis, rank) for axis in ((axes,) if isinstance(axes, int) else axes or range(rank))}


@rule("squeeze _np_squeeze _npi_squeeze")
def squeeze(a: Attrs, s: Shapes) -> Dims:
    axes = _axes(a["axis"], len(s[0]))
    require(not a["axis"] or all(s[0][axis] == 1 for axis in axes), f"axis {a['axis']} of {text(s[0])} is not 1 long")
    return tuple(dim for axis, dim in enumerate(s[0]) if dim != 1 or axis not in axes)


@rule("transpose _np_transpose _npi_transpose _contrib_quantized_transpose _npx_quantized_transpose", needs=1)
def transpose(a: Attrs, s: Shapes) -> Dims:
    axes = [axis_of(axis, len(s[0])) for axis in a["axes"] or reversed(range(len(s[0])))]
    require(sorted(axes) == list(range(len(s[0]))), f"the axes {a['axes']} do not reorder {text(s[0])}")
    return tuple(s[0][axis] for axis in axes)


@rule("SwapAxis")
def swap_axes(a: Attrs, s: Shapes) -> Dims:
    first, second = (axis_of(a[key], len(s[0])) for key in ("dim1", "dim2"))
    return replaced(replaced(s[0], first, s[0][second]), second, s[0][first])


@rule("_np_moveaxis _npi_moveaxis")
def move_axes(a: Attrs, s: Shapes) -> Dims:
    rank = len(s[0])
    moves = {axis_of(to, rank): axis_of(axis, rank) for axis, to in zip(a["source"], a["destination"], strict=True)}
    staying = [axis for axis in range(rank) if axis not in moves.values()]
    return tuple(s[0][moves[to] if to in moves else staying.pop(0)] for to in range(rank))


@rule("depth_to_space")
def depth_to_space(a: Attrs, s: Shapes) -> Dims:
    (batch, channels, height, width), block = s[0], a["block_size"]
    return _filled(s[0], [batch, channels // block**2, height * block, width * block])


@rule("space_to_depth")
def space_to_depth(a: Attrs, s: Shapes) -> Dims:
    (batch, channels, height, width), block = s[0], a["block_size"]
    return _filled(s[0], [batch, channels * block**2, height // block, width // block])


@rule("Concat _npi_concatenate _rnn_param_concat _contrib_quantized_concat")
def concat(a: Attrs, s: Shapes) -> Dims:
    parts, axis = s[: a["num_args"]], a.get("axis", a.get("dim"))
    if axis is None:
        return (sum(map(prod, parts)),)
    others = {replaced(part, axis, 0) for part in parts}
    require(len(others) == 1, f"{' and '.join(map(text, list(dict.fromkeys(parts))[:4]))} differ beside axis {axis}")
    return replaced(parts[0], axis, sum(part[axis] for part in parts))


@rule("stack _npi_stack")
def stack(a: Attrs, s: Shapes) -> Dims:
    alike(a, s)
    return _inserted(s[0], a["axis"], len(s))


@rule("SliceChannel _split_v2")
def split(a: Attrs, s: Shapes) -> Result:
    length, count = s[0][axis_of(a["axis"], len(s[0]))], a.get("num_outputs") or a["sections"]
    if count > MOST_OUTPUTS:
        raise Undecided
    if count:
        require(length % count == 0, f"axis {a['axis']} of {text(s[0])} does not divide into {count} parts")
        sizes = [length // count] * count
    else:
        sizes = [end - start for start, end in pairwise((*a["indices"], length))]
    require(not a["squeeze_axis"] or set(sizes) == {1}, f"the parts of {text(s[0])} are too long to squeeze")
    return Result(tuple(replaced(s[0], a["axis"], *[size] * (not a["squeeze_axis"])) for size in sizes))


@rule("slice")
def slice_each(a: Attrs, s: Shapes) -> Dims:
    require(len(a["begin"]) <= len(s[0]), f"it slices {len(a['begin'])} axes of {text(s[0])}")
    cuts = [slice(*cut) for cut in zip_longest(a["begin"], a["end"], a["step"] or ())]
    return (*(len(range(dim)[cut]) for dim, cut in zip(s[0], cuts, strict=False)), *s[0][len(cuts) :])


@rule("slice_axis")
def slice_axis(a: Attrs, s: Shapes) -> Dims:
    length = s[0][axis_of(a["axis"], len(s[0]))]
    require((a["end"] or 0) <= length, f"axis {a['axis']} of {text(s[0])} ends before {a['end']}")
    return replaced(s[0], a["axis"], len(range(length)[a["begin"] : a["end"]]))


@rule("slice_like")
def slice_like(a: Attrs, s: Shapes) -> Dims:
    axes = _axes(a["axes"], len(s[0]))
    require(all(axis < len(s[1]) and s[1][axis] <= s[0][axis] for axis in axes), f"{text(s[1])} exceeds {text(s[0])}")
    return tuple(s[1][axis] if axis in axes else dim for axis, dim in enumerate(s[0]))


@rule("Pad _npi_pad")
def pad(a: Attrs, s: Shapes) -> Dims:
    widths = a["pad_width"]
    if isinstance(widths, str):  # numpy's pairs
        widths = [int(number) for number in re.findall(r"\d+", widths)]
    require(len(widths) == 2 * len(s[0]), f"{len(widths)} widths cannot pad {text(s[0])}")
    return tuple(map(sum, zip(s[0], widths[::2], widths[1::2], strict=True)))


@rule("tile")
def tile(a: Attrs, s: Shapes) -> Dims:
    return tuple(x * y for x, y in zip_longest(s[0][::-1], a["reps"][::-1], fillvalue=1))[::-1]


@rule("repeat")
def repeat(a: Attrs, s: Shapes) -> Dims:
    shape, axis = _along(a, s[0])
    return replaced(shape, axis, shape[axis] * a["repeats"])


def _along(a: Attrs, shape: Dims) -> tuple[Dims, int]:
    """Without an axis, an operator works on the flattened input."""
    return ((prod(shape),), 0) if a["axis"] is None else (shape, axis_of(a["axis"], len(shape)))


@rule("broadcast_to _npi_broadcast_to")
def broadcast_to(a: Attrs, s: Shapes) -> Dims:
    return _broadcast((s[0], tuple(max(dim, 1) for dim in a["shape"])))


@rule("broadcast_axis")
def broadcast_axis(a: Attrs, s: Shapes) -> Dims:
    sizes = {axis_of(axis, len(s[0])): size for axis, size in zip(a["axis"], a["size"], strict=True)}
    return tuple(sizes.get(axis, dim) for axis, dim in enumerate(s[0]))


@rule("broadcast_like")
def broadcast_like(a: Attrs, s: Shapes) -> Dims:
    if not a["lhs_axes"]:
        return _broadcast(s)
    return broadcast_axis({"axis": a["lhs_axes"], "size": [s[1][axis] for axis in a["rhs_axes"]]}, s)  # type: ignore[return-value]


@rule(
    "sum mean prod nansum nanprod max min norm argmax argmin _square_sum"
    + prefixed("_np_", "sum prod max min all any")
    + prefixed("_npi_", "sum mean prod max min all any std var argmax argmin")
)
def reduce(a: Attrs, s: Shapes) -> Dims:
    axes = _axes(a["axis"], len(s[0]))
    if a.get("exclude") and a["axis"]:
        axes = set(range(len(s[0]))) - axes
    return tuple(1 if axis in axes else dim for axis, dim in enumerate(s[0]) if a.get("keepdims") or axis not in axes)


@rule("moments")
def moments(a: Attrs, s: Shapes) -> Result:
    axes = _axes(a["axes"], len(s[0]))
    shape = tuple(1 if axis in axes else dim for axis, dim in enumerate(s[0]) if a["keepdims"] or axis not in axes)
    return Result((shape, shape))


@rule("argmax_channel batch_take")
def one_per_row(a: Attrs, s: Shapes) -> Dims:
    return s[0][:1]


@rule("sort argsort _np_cumsum _npi_cumsum")
def along_axis(a: Attrs, s: Shapes) -> Dims:
    return _along(a, s[0])[0]


@rule("topk")
def top_k(a: Attrs, s: Shapes) -> Result:
    shape, axis = _along(a, s[0])
    best = s[0] if a["ret_typ"] == "mask" else replaced(shape, axis, a["k"] if a["k"] > 0 else shape[axis])
    return Result((best,) * (1 + (a["ret_typ"] == "both")))


@rule("pick", needs=1)
def pick(a: Attrs, s: Shapes) -> Dims:
    return replaced(s[0], a["axis"], *[1] * a["keepdims"])


@rule("take")
def take(a: Attrs, s: Shapes) -> Dims:
    return replaced(s[0], a["axis"], *s[1])


@rule("gather_nd")
def gather(a: Attrs, s: Shapes) -> Dims:
    return s[1][1:] + s[0][s[1][0] :]


@rule("one_hot")
def one_hot(a: Attrs, s: Shapes) -> Dims:
    return (*s[0], a["depth"])


@rule("dot")
def dot(a: Attrs, s: Shapes) -> Dims:
    left = (*s[0][1:], s[0][0]) if a["transpose_a"] else s[0]
    right = (s[1][-1], *s[1][:-1]) if a["transpose_b"] else s[1]
    require(left[-1] == right[0], f"{text(s[0])} cannot be multiplied by {text(s[1])}")
    return left[:-1] + right[1:]


@rule("batch_dot _linalg_gemm _linalg_gemm2 _npi_matmul")
def matrix_product(a: Attrs, s: Shapes) -> Dims:
    if a.get("axis", -2) != -2:
        raise Undecided
    left, right = s[0][-2:][:: -1 if a.get("transpose_a") else 1], s[1][-2:][:: -1 if a.get("transpose_b") else 1]
    require(left[-1] == right[0], f"{text(s[0])} cannot be multiplied by {text(s[1])}")
    return _broadcast((s[0][:-2], s[1][:-2])) + left[:-1] + right[1:]


@rule("_np_dot _npi_dot")
def numpy_dot(a: Attrs, s: Shapes) -> Dims:
    return s[0][:-1] + replaced(s[1], -min(len(s[1]), 2)) if s[0] and s[1] else s[0] + s[1]


@rule("_zeros _ones _full _zeros_without_dtype _npi_zeros _npi_ones scatter_nd _random_uniform _random_normal", needs=0)
def stated(a: Attrs, s: Shapes) -> Dims:
    if a["shape"] is None or min(a["shape"], default=1) < 1:
        raise Undecided
    return tuple(a["shape"])


@rule("_arange _npi_arange")
def arange(a: Attrs, s: Shapes) -> Dims:
    if a["stop"] is None and a["infer_range"]:
        raise Undecided
    span = a["start"] if a["stop"] is None else a["stop"] - a["start"]
    return (ceil(span / a["step"]) * a["repeat"],)


@rule("_contrib_arange_like")
def arange_like(a: Attrs, s: Shapes) -> Dims:
    return s[0] if a["axis"] is None else (s[0][axis_of(a["axis"], len(s[0]))],)


@rule("shape_array")
def shape_array(a: Attrs, s: Shapes) -> Dims:
    return (len(s[0]),)


@rule("size_array softmax_cross_entropy", needs=0)
def single(a: Attrs, s: Shapes) -> Dims:
    return (1,)
