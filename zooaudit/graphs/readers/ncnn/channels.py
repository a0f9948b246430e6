"""Follows ranks and channel counts where the other sizes are unknown, as in the many graphs that state no input size.

That is enough to check weights against channels. A layer without a rule here gives None.
"""

from collections.abc import Sequence

from zooaudit.graphs.readers.ncnn import rules_tensors as tensors
from zooaudit.graphs.readers.ncnn.layer import Layer, kernel_size
from zooaudit.graphs.readers.ncnn.rule import Partial
from zooaudit.graphs.readers.ncnn.rules_windows import axes, check_channels

_CONVOLUTIONS = ("conv", "depthwise_conv", "deconv")
_KEEPING = frozenset(tensors.KEEPING)


def only_channels(channels: int | None, rank: int) -> Partial:
    return (channels, *[None] * (rank - 1))


def follow(layer: Layer, xs: Sequence[Partial], n: int) -> list[Partial]:
    """The layer's `n` output shapes. Raises `Mismatch` like a full rule."""
    v, x = layer.values, xs[0] if xs else None
    if layer.op_type == "Slice" and x and x[0] and v["axis"] == 0:
        return [(size, *x[1:]) for size in tensors.slice_sizes(v, x[0], n)]
    return [_convolved(layer, x) if layer.kind in _CONVOLUTIONS else _other(layer, x, xs) if x else None] * n


def _convolved(layer: Layer, x: Partial) -> Partial:
    v = layer.values
    rank = len(axes(v)) + 1
    if v.get("dynamic_weight"):
        return None
    if x and len(x) == rank:
        if x[0]:
            check_channels(v, x[0])
    elif kernel_size(v) == 1:  # on a vector, it would give a vector
        return None
    return only_channels(v["num_output"], rank)


def _other(layer: Layer, x: tuple[int | None, ...], xs: Sequence[Partial]) -> Partial:
    op_type, v = layer.op_type, layer.values
    alike = [each for each in xs if each and len(each) == len(x)]
    channels = [each[0] for each in alike if each[0]]
    if op_type in tensors.PER_CHANNEL:
        tensors.check_per_channel(v, x)
        return x
    if op_type in _KEEPING or (op_type == "BinaryOp" and v["with_scalar"]):
        return x
    if op_type.startswith("Pooling") and len(x) == len(axes(v)) + 1:
        return x[:1] if v["global_pooling"] else only_channels(x[0], len(x))
    if len(x) == 3 and (op_type == "Interp" or (op_type == "Padding" and not v["front"] and not v["behind"])):
        return only_channels(x[0], 3)
    if op_type == "Eltwise":
        tensors.check_alike(alike)
        return x
    if op_type == "BinaryOp" and all(each and len(each) <= len(x) for each in xs):
        return only_channels(x[0] if x[0] != 1 else None, len(x))
    if op_type == "Concat" and len(channels) == len(xs):
        return only_channels(sum(channels) if v["axis"] % len(x) == 0 else x[0], len(x))
    return None
