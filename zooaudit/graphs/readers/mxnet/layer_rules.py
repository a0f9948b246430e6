"""Shape rules for MXNet's neural network layers. `a` holds a node's attributes and `s` the shapes of its inputs."""

from functools import partial
from math import ceil, prod

from zooaudit.graphs.readers.mxnet.rule import (
    Attrs,
    Dims,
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
from zooaudit.operators import workloads
from zooaudit.operators.rows import Workload

_GATES = {"lstm": 4, "gru": 3, "rnn_relu": 1, "rnn_tanh": 1}


def _channels_last(a: Attrs) -> bool:
    return str(a.get("layout")).endswith("C")


def _channels_first(a: Attrs, shape: Dims) -> Dims:
    return (shape[0], shape[-1], *shape[1:-1]) if _channels_last(a) else shape


def _in_layout(a: Attrs, shape: Dims) -> Dims:
    return (shape[0], *shape[2:], shape[1]) if _channels_last(a) else shape


def _window(a: Attrs, shape: Dims) -> tuple[Dims, Dims, Dims, Dims, Dims]:
    """The input with channels first, then kernel, stride, pad and dilation."""
    rank = len(a["kernel"])
    require(len(shape) == rank + 2, f"a kernel of {text(a['kernel'])} does not apply to an input of {text(shape)}")
    ones = (1,) * rank
    return _channels_first(a, shape), a["kernel"], a["stride"] or ones, a["pad"] or (0,) * rank, a.get("dilate") or ones


def _groups(a: Attrs, channels: int) -> int:
    groups: int = a["num_group"]
    for count in (channels, a["num_filter"]):
        require(count % groups == 0, f"{count} channels do not divide into {groups} groups")
    return groups


def _weights(a: Attrs, weight: Dims, outputs: int) -> tuple[Dims | None, ...]:
    return (None, weight) if a["no_bias"] else (None, weight, (outputs,))


def _workload(a: Attrs, data: Dims, weight: Dims, pad: Dims, adj: Dims | None, dtype: str, out_dtype: str) -> Workload:
    ones = (1,) * len(pad)
    layout = a["layout"] if _channels_last(a) else "NCHW"  # every channels-first layout is called NCHW
    return workloads.convolution(
        data, weight, a["stride"] or ones, pad * 2, a["dilate"] or ones, a["num_group"], dtype, out_dtype, layout, adj
    )


@rule("Convolution Convolution_v1 _contrib_quantized_conv", needs=1)
def convolution(a: Attrs, s: Shapes) -> Result:
    data, kernel, stride, pad, dilate = _window(a, s[0])
    axes = zip(data[2:], kernel, stride, pad, dilate, strict=True)
    size = [(x + 2 * p - d * (k - 1) - 1) // step + 1 for x, k, step, p, d in axes]
    require(min(size) > 0, f"a kernel of {text(kernel)} is larger than its input of {text(s[0])}")
    weight = (a["num_filter"], data[1] // _groups(a, data[1]), *kernel)
    return Result(
        (_in_layout(a, (data[0], a["num_filter"], *size)),),
        _weights(a, _in_layout(a, weight), a["num_filter"]),
        partial(_workload, a, data, weight, pad, None),
    )


@rule("_contrib_DeformableConvolution _contrib_ModulatedDeformableConvolution", needs=1)
def deformable_convolution(a: Attrs, s: Shapes) -> Result:
    plain = convolution(a, s)
    assert isinstance(plain, Result)
    return plain._replace(expects=(None,) * (len(s) - len(plain.expects)) + plain.expects)


@rule("Deconvolution", needs=1)
def deconvolution(a: Attrs, s: Shapes) -> Result:
    data, kernel, stride, pad, dilate = _window(a, s[0])
    full = [step * (x - 1) + d * (k - 1) + 1 for x, k, step, d in zip(data[2:], kernel, stride, dilate, strict=True)]
    adj = a["adj"] or (0,) * len(kernel)
    if any(a["target_shape"]):
        excess = [x - target for x, target in zip(full, a["target_shape"], strict=True)]
        require(min(excess) >= 0, f"an input of {text(s[0])} cannot give {text(a['target_shape'])}")
        pad, adj = tuple((x + 1) // 2 for x in excess), tuple(x % 2 for x in excess)
    size = [x - 2 * p + more for x, p, more in zip(full, pad, adj, strict=True)]
    weight = (data[1], a["num_filter"] // _groups(a, data[1]), *kernel)
    return Result(
        (_in_layout(a, (data[0], a["num_filter"], *size)),),
        _weights(a, _in_layout(a, weight), a["num_filter"]),
        partial(_workload, a, data, weight, pad, adj),
    )


@rule("FullyConnected _contrib_quantized_fully_connected _contrib_intgemm_fully_connected", needs=1)
def dense(a: Attrs, s: Shapes) -> Result:
    rows, width = (s[0][:1], prod(s[0][1:])) if a["flatten"] else (s[0][:-1], s[0][-1])
    hidden = a["num_hidden"]
    expects = _weights(a, (hidden, width), hidden)
    if "out_type" in a and a["out_type"] == "float32":  # intgemm takes a scale before the bias
        expects = (*expects[:2], (1,), *expects[2:])
    return Result(((*rows, hidden),), expects, partial(workloads.dense, prod(rows), width, hidden))


@rule("Pooling Pooling_v1 _contrib_quantized_pooling", needs=1)
def pooling(a: Attrs, s: Shapes) -> Dims:
    if a["global_pool"] or a.get("output_size"):
        data = _channels_first(a, s[0])
        size = (1,) if a["global_pool"] else a["output_size"]
        return _in_layout(a, (*data[:2], *(size * (len(data) - 2))[: len(data) - 2]))
    data, kernel, stride, pad, _ = _window(a, s[0])
    dims = []
    for x, k, step, p in zip(data[2:], kernel, stride, pad, strict=True):
        if a["pooling_convention"] == "same":
            dims.append(ceil((x + 2 * p) / step))
        else:
            require(k <= x + 2 * p, f"a kernel of {text(kernel)} is larger than its input of {text(s[0])}")
            dims.append(1 + (x + 2 * p - k + (step - 1) * (a["pooling_convention"] == "full")) // step)
    return _in_layout(a, (*data[:2], *dims))


@rule("_contrib_AdaptiveAvgPooling2D")
def adaptive_pooling(a: Attrs, s: Shapes) -> Dims:
    return (*s[0][:2], *((a["output_size"] or (1,)) * 2)[:2])


@rule("BatchNorm BatchNorm_v1" + prefixed("_contrib_", "SyncBatchNorm BatchNormWithReLU quantized_batch_norm"), needs=1)
def batch_norm(a: Attrs, s: Shapes) -> Result:
    channels = (s[0][axis_of(a.get("axis", 1), len(s[0]))],)
    return Result((s[0], channels, channels) if a["output_mean_var"] else s[:1], (None, *[channels] * 4))


@rule("LayerNorm InstanceNorm", needs=1)
def layer_norm(a: Attrs, s: Shapes) -> Result:
    channels = (s[0][axis_of(a.get("axis", 1), len(s[0]))],)
    return Result(s[:1], (None, channels, channels))


@rule("GroupNorm", needs=1)
def group_norm(a: Attrs, s: Shapes) -> Result:
    """1.x scales each group and 2.0 each channel, so a stated shape decides."""
    return Result(s[:1], (None, *(shape or (a["num_groups"],) for shape in s[1:])))


@rule("LeakyReLU", needs=1)
def leaky_relu(a: Attrs, s: Shapes) -> Result:
    return Result(s[:1], (None, *(shape or s[0][1:2] or s[0] for shape in s[1:])))


@rule("Embedding _contrib_SparseEmbedding _contrib_quantized_embedding", needs=1)
def embedding(a: Attrs, s: Shapes) -> Result:
    return Result(((*s[0], a["output_dim"]),), (None, (a["input_dim"], a["output_dim"])))


@rule("RNN _contrib_quantized_rnn", needs=1)
def recurrent(a: Attrs, s: Shapes) -> Result:
    require(len(s[0]) == 3, f"the input must be time x batch x features, not {text(s[0])}")
    steps, batch, width = s[0]
    cell, layers, directions = a["state_size"], a["num_layers"], 1 + a["bidirectional"]
    hidden = a["projection_size"] or cell
    inputs = width + (layers - 1) * directions * hidden
    count = directions * _GATES[a["mode"]] * cell * (inputs + layers * (hidden + 2))
    count += directions * layers * cell * (a["projection_size"] or 0)
    states = [(layers * directions, batch, size) for size in (hidden, cell)][: 1 + (a["mode"] == "lstm")]
    output = (steps, batch, directions * hidden)
    return Result((output, *states) if a["state_outputs"] else (output,), (None, (count,), *states))


@rule("UpSampling", needs=1)
def upsampling(a: Attrs, s: Shapes) -> Dims | Result:
    (batch, channels, height, width), scale = s[0], a["scale"]
    if a["sample_type"] == "bilinear":
        side = 2 * scale - scale % 2
        return Result(((batch, channels, height * scale, width * scale),), (None, (channels, 1, side, side)))
    if not all(s):
        raise Undecided
    channels = sum(shape[1] for shape in s) if a["multi_input_mode"] == "concat" else channels
    return batch, channels, height * scale, width * scale


@rule("_contrib_BilinearResize2D")
def bilinear_resize(a: Attrs, s: Shapes) -> Dims:
    mode, scales = a["mode"], (a["scale_height"], a["scale_width"] or a["scale_height"])
    if mode == "like":
        size = list(s[1][2:])
    elif mode == "size":
        size = [int(x * by) if by else a[key] for x, by, key in zip(s[0][2:], scales, ("height", "width"), strict=True)]
    elif mode == "odd_scale":
        size = [int((x - x % 2) * by) + x % 2 for x, by in zip(s[0][2:], scales, strict=True)]
    else:  # to_even_down, to_odd_up and the like
        size = [x if x % 2 == ("odd" in mode) else x + (1 if mode.endswith("up") else -1) for x in s[0][2:]]
    return (*s[0][:2], *size)


@rule("Crop")
def crop(a: Attrs, s: Shapes) -> Dims:
    size = s[1][2:] if len(s) > 1 else a["h_w"]
    require(all(x >= y for x, y in zip(s[0][2:], size, strict=True)), f"{text(size)} is not within {text(s[0])}")
    return (*s[0][:2], *size)


@rule("BilinearSampler")
def sampler(a: Attrs, s: Shapes) -> Dims:
    return (*s[0][:2], *s[1][2:])


@rule("SpatialTransformer", needs=1)
def spatial_transformer(a: Attrs, s: Shapes) -> Dims:
    return (*s[0][:2], *a["target_shape"])


@rule("GridGenerator")
def grid(a: Attrs, s: Shapes) -> Dims:
    return (s[0][0], 2, *a["target_shape"]) if a["transform_type"] == "affine" else s[0]


@rule("Correlation")
def correlation(a: Attrs, s: Shapes) -> Dims:
    border = a["max_displacement"] + (a["kernel_size"] - 1) // 2
    size = [ceil((x + 2 * a["pad_size"] - 2 * border) / a["stride1"]) for x in s[0][2:]]
    return (s[0][0], (a["max_displacement"] // a["stride2"] * 2 + 1) ** 2, *size)


@rule("ROIPooling _contrib_ROIAlign _contrib_RROIAlign")
def roi_pooling(a: Attrs, s: Shapes) -> Dims:
    return (s[1][0], s[0][1] // (prod(a["pooled_size"]) if a.get("position_sensitive") else 1), *a["pooled_size"])


@rule("_contrib_PSROIPooling _contrib_DeformablePSROIPooling", needs=2)
def position_sensitive_pooling(a: Attrs, s: Shapes) -> Dims:
    return s[1][0], a["output_dim"], a["pooled_size"], a["pooled_size"]


@rule("_contrib_Proposal _contrib_MultiProposal", needs=1)
def proposal(a: Attrs, s: Shapes) -> Result:
    count = s[0][0] * a["rpn_post_nms_top_n"]
    return Result(((count, 5), (count, 1))[: 1 + a["output_score"]], (None, None, (s[0][0], 3)))


@rule("_contrib_MultiBoxPrior")
def anchors(a: Attrs, s: Shapes) -> Dims:
    return 1, prod(s[0][2:]) * (len(a["sizes"]) + len(a["ratios"]) - 1), 4


@rule("_contrib_MultiBoxTarget", needs=1)
def anchor_targets(a: Attrs, s: Shapes) -> Result:
    if not s[2]:
        raise Undecided
    batch, count = s[2][0], s[0][1]
    return Result(((batch, count * 4), (batch, count * 4), (batch, count)))


@rule("_contrib_MultiBoxDetection")
def detections(a: Attrs, s: Shapes) -> Dims:
    return s[0][0], s[2][1], 6


@rule("_contrib_box_iou")
def overlaps(a: Attrs, s: Shapes) -> Dims:
    return s[0][:-1] + s[1][:-1]


@rule("_contrib_interleaved_matmul_selfatt_qk _sg_mkldnn_selfatt_qk _contrib_interleaved_matmul_encdec_qk")
def attention_scores(a: Attrs, s: Shapes) -> Dims:
    return s[0][1] * a["heads"], s[0][0], s[1 if len(s) == 2 else 0][0]


@rule("_contrib_interleaved_matmul_selfatt_valatt _sg_mkldnn_selfatt_valatt", needs=1)
def self_attention_values(a: Attrs, s: Shapes) -> Dims:
    return replaced(s[0], 2, s[0][2] // 3)


@rule("_contrib_interleaved_matmul_encdec_valatt")
def cross_attention_values(a: Attrs, s: Shapes) -> Dims:
    return s[1][1], s[0][1], s[0][2] // 2


@rule("SequenceLast", needs=1)
def last_step(a: Attrs, s: Shapes) -> Dims:
    return replaced(s[0], a["axis"])


@rule("CTCLoss", needs=1)
def ctc_loss(a: Attrs, s: Shapes) -> Dims:
    return (s[0][1],)


@rule("_image_to_tensor")
def image_to_tensor(a: Attrs, s: Shapes) -> Dims:
    return (*s[0][:-3], s[0][-1], *s[0][-3:-1])


@rule("_image_resize _image_crop")
def image_size(a: Attrs, s: Shapes) -> Dims:
    height, width = s[0][-3:-1]
    if "size" not in a:
        size = a["height"], a["width"]
    elif len(a["size"]) == 1 and a["keep_ratio"]:
        size = height * a["size"][0] // min(height, width), width * a["size"][0] // min(height, width)
    else:
        size = a["size"][-1], a["size"][0]
    return (*s[0][:-3], *size, s[0][-1])
