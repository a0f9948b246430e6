"""Chooses the input shapes of an ncnn graph, from the file and the `input_shapes` setting, and infers the rest."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from zooaudit.graphs.readers.ncnn.channels import only_channels
from zooaudit.graphs.readers.ncnn.expressions import AXES
from zooaudit.graphs.readers.ncnn.layer import kernel_size
from zooaudit.graphs.readers.ncnn.rule import Dims, Partial, is_whole
from zooaudit.graphs.readers.ncnn.shapes import LARGEST_SIZE, Step, hinted, walk
from zooaudit.graphs.readers.ncnn.wiring import Node, Wiring

IMAGE_CHANNELS = 4
TRIAL_SIZES = (3840, 3841)  # a multiple of every usual stride, and that plus 1, which DeepLab needs
_JOINING = ("Concat", "Eltwise", "BinaryOp")
_FIXING_TYPES = ("MemoryData", "Reshape", "Crop")
_FIXING_VALUES = ("output_width", "output_w", "adaptive_pooling")


class Inferred(NamedTuple):
    stated: dict[str, Partial]  # by input blob, as the file has them
    used: dict[str, Partial]
    steps: list[Step]


def infer(nodes: list[Node], wiring: Wiring, setting: Any) -> Inferred:
    stated: dict[str, Partial] = dict.fromkeys(wiring.inputs)
    channels = _first_channels(nodes)
    for at in {at for at in wiring.inputs.values() if at is not None}:
        shapes = zip(nodes[at].outputs, _stated(nodes[at], channels), strict=True)
        stated |= {blob: shape for blob, shape in shapes if wiring.inputs.get(blob) == at}
    if not (chosen := _chosen(nodes, wiring, setting)):
        steps = walk(nodes, stated, hints=True)
        return Inferred(stated, stated, _lower_size_mismatches(nodes, stated, steps) if _mismatches(steps) else steps)
    # A leading axis is a batch if the stated rank says so, or if the graph fits better without it.
    plain = stated | chosen
    unbatched = plain | {blob: shape[1:] for blob, shape in chosen.items() if _may_have_batch(shape)}
    if any(len(shape) > 4 or len(shape) - 1 == len(stated[blob] or shape) for blob, shape in chosen.items()):
        plain = unbatched
    first = Inferred(stated, plain, walk(nodes, plain))
    if unbatched == plain or not _mismatches(first.steps):
        return first
    second = Inferred(stated, unbatched, walk(nodes, unbatched))
    return max(second, first, key=lambda each: min(_mismatches(each.steps), default=len(nodes)))


def _may_have_batch(shape: Dims) -> bool:
    return len(shape) >= 4 or (len(shape) > 1 and shape[0] == 1)


def _mismatches(steps: list[Step]) -> list[int]:
    return [position for position, step in enumerate(steps) if step.flaw and step.stop]


def _chosen(nodes: list[Node], wiring: Wiring, setting: Any) -> dict[str, Dims]:
    """One setting serves many models, so a name that this graph lacks is no error. A size of 0 is an empty cache."""
    chosen: dict[str, Dims] = {}
    for blob, at in wiring.inputs.items() if isinstance(setting, Mapping) else ():
        shape = setting.get(blob) or (None if at is None else setting.get(nodes[at].name))
        sizes = tuple(shape) if isinstance(shape, list | tuple) else ()
        if 0 < len(sizes) <= 5 and all(isinstance(size, int) and 0 <= size <= LARGEST_SIZE for size in sizes):
            chosen[blob] = sizes
    return chosen


def _stated(node: Node, channels: int | None) -> list[Partial]:
    """Return the stated shape of each output of an Input layer."""
    v, n = node.layer.values, len(node.outputs)
    if not node.layer.sound:
        return [None] * n
    rank = 4 if v["d"] > 0 else 3 if v["c"] > 0 else 2 if v["h"] > 0 else 1
    shape = tuple(v[axis] if v[axis] > 0 else None for axis in AXES[rank])
    if not is_whole(shape):
        return [hint or (shape if rank > 2 else None) for hint in hinted(node.layer, n)]
    if rank == 3 and channels == v["w"] <= IMAGE_CHANNELS < v["c"]:
        return [shape[::-1]] * n  # files from 2017 list c, h, w
    return [shape] * n


def _first_channels(nodes: list[Node]) -> int | None:
    """The input channels of the first convolution, unless the axes are rearranged before it."""
    for node in nodes:
        v = node.layer.values
        if node.layer.op_type == "Convolution" and (each := v["num_output"] * kernel_size(v)):
            return int(v["weight_data_size"] // each)
        if node.layer.kind in ("layout", "reshape"):
            break
    return None


def _lower_size_mismatches(nodes: list[Node], stated: dict[str, Partial], steps: list[Step]) -> list[Step]:
    """Lower a mismatch to a note if another input size might fix it, because the stated size is only a hint."""
    sizeless = {blob: shape and only_channels(shape[0], len(shape)) for blob, shape in stated.items()}
    firm = set(_mismatches(walk(nodes, sizeless))) | _at_every_size(nodes, stated)
    for position in _mismatches(steps):
        if (flaw := steps[position].flaw) and flaw.code == "shape_mismatch" and position not in firm:
            message = f"{flaw.message}, at the input size that the file states; `input_shapes` sets another"
            steps[position] = steps[position]._replace(flaw=flaw._replace(message=message, severity="note"))
    return steps


def _at_every_size(nodes: list[Node], stated: dict[str, Partial]) -> set[int]:
    """Find the layers whose inputs also mismatch at other image sizes, unless a layer needs one fixed size."""
    (blob, shape), *others = stated.items() or [("", None)]
    if others or shape is None or len(shape) != 3:
        return set()
    joins = set()
    for position, (*_, layer) in enumerate(nodes):
        if layer.op_type in _FIXING_TYPES or any(map(layer.values.get, _FIXING_VALUES)):
            break
        if layer.op_type in _JOINING:
            joins.add(position)
    return joins.intersection(*(_mismatches(walk(nodes, {blob: (shape[0], size, size)})) for size in TRIAL_SIZES))
