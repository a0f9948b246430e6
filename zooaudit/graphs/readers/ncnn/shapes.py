"""Find the output shapes, MACs and workload of each ncnn layer, or the reason why they are unknown."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, cast

from zooaudit.graphs.readers.ncnn import channels
from zooaudit.graphs.readers.ncnn import rules_products as products
from zooaudit.graphs.readers.ncnn import rules_tensors as tensors
from zooaudit.graphs.readers.ncnn import rules_windows as windows
from zooaudit.graphs.readers.ncnn.layer import Layer
from zooaudit.graphs.readers.ncnn.rule import (
    MULTIPLYING,
    DataDependent,
    Dims,
    Mismatch,
    Partial,
    Result,
    WeightMismatch,
    is_whole,
    show,
)
from zooaudit.graphs.readers.ncnn.values import Flaw
from zooaudit.graphs.readers.ncnn.wiring import Node
from zooaudit.operators.rows import Workload

RULES = windows.RULES | products.RULES | tensors.RULES
LARGEST_SIZE = 2**31 - 1
_UNUSABLE = (ArithmeticError, LookupError, ValueError)  # too few inputs, a count of 0, a malformed expression


class Step(NamedTuple):
    """The result of shape inference for one layer."""

    shapes: Sequence[Partial]  # one for each output
    listed: list[list[int | None]] | None  # the same, for `Op.output_shapes`
    macs: int | None
    workload: Workload | None = None
    flaw: Flaw | None = None
    stop: str | None = None  # why this layer itself leaves its shapes unknown


def walk(nodes: list[Node], inputs: Mapping[str, Partial], *, hints: bool = False) -> list[Step]:
    """With `hints`, id 30 fills in the shapes that the rules cannot give."""
    blobs = dict(inputs)
    steps = []
    for _, _, reads, writes, layer in nodes:
        if layer.op_type == "Input":
            step = _step([inputs.get(blob) for blob in writes], 0)
        else:
            step = _infer(layer, tuple([blobs.get(blob) for blob in reads]), len(writes))
            if hints and layer.values["shape_hints"] and not step.flaw and not all(map(is_whole, step.shapes)):
                step = _step(hinted(layer, len(writes)), step.macs)._replace(stop=step.stop)
        for port, blob in enumerate(writes):
            blobs.setdefault(blob, step.shapes[port])
        steps.append(step)
    return steps


def hinted(layer: Layer, n: int) -> list[Partial]:
    """Id 30 holds, for each output, `rank, w, h, c` or `rank, w, h, d, c`."""
    numbers: list[int] = layer.values["shape_hints"]
    shapes: list[Partial] = [None] * n
    for at in range(n if len(numbers) in (4 * n, 5 * n) else 0):
        width = len(numbers) // n
        rank, w, h, *outer = numbers[at * width : (at + 1) * width]
        shape = {1: (w,), 2: (h, w), 3: (outer[-1], h, w), 4: (outer[-1], outer[0], h, w)}.get(rank, ())
        shapes[at] = shape if shape and min(shape) > 0 and rank < width else None
    return shapes


def _step(shapes: Sequence[Partial], macs: int | None) -> Step:
    return Step(shapes, None if None in shapes else [list(shape or ()) for shape in shapes], macs)


@lru_cache(maxsize=2**15)
def _infer(layer: Layer, xs: tuple[Partial, ...], n: int) -> Step:
    macs = 0 if layer.known and layer.kind not in MULTIPLYING else None
    unknown = _step([None] * n, macs)
    if layer.op_type not in RULES:
        return unknown._replace(stop="is a layer that ncnn does not have, so its weights and shapes are not known")
    if not layer.sound:
        return unknown._replace(stop="has values that ncnn cannot read as they were meant")
    try:
        if all(map(is_whole, xs)):
            return _apply(layer, cast("Sequence[Dims]", xs), n)
        if layer.op_type in ("Squeeze", "ExpandDims"):
            return unknown._replace(flaw=tensors.stale_axes(layer.op_type, layer.values, xs[0]))
        return _step(channels.follow(layer, xs, n), macs)
    except Mismatch as error:
        return _mismatched(layer, error, xs, n, macs)
    except DataDependent:
        return unknown._replace(stop="gives a shape that depends on the data")
    except _UNUSABLE:
        return unknown._replace(stop="has inputs or parameters from which no shape follows")


def _apply(layer: Layer, xs: Sequence[Dims], n: int) -> Step:
    result = RULES[layer.op_type](layer.values, xs, n)
    if not isinstance(result, Result):
        result = Result([result] * n)
    if len(result.shapes) < n:
        return _step([None] * n, None if result.macs else 0)._replace(
            flaw=result.flaw, stop="has outputs of no known shape"
        )
    for shape in result.shapes:
        if shape not in xs and not (len(shape) <= 4 and min(shape) > 0 and max(shape) <= LARGEST_SIZE):
            raise Mismatch(f"would give a blob of {show(shape)} from {' and '.join(map(show, xs)) or 'its parameters'}")
    if not 0 <= result.macs < 2**63:
        raise OverflowError
    return _step(result.shapes[:n], result.macs)._replace(workload=result.workload, flaw=result.flaw)


def _mismatched(layer: Layer, error: Mismatch, xs: Sequence[Partial], n: int, macs: int | None) -> Step:
    """A convolution still says how many channels it gives, so the layers after it are still checked."""
    if not isinstance(error, WeightMismatch):
        return _step([None] * n, macs)._replace(flaw=Flaw("shape_mismatch", layer.op_type, str(error)), stop=str(error))
    flaw = Flaw("weight_size_mismatch", f"{layer.op_type} weight_data_size", str(error))
    reported = any(each.code == flaw.code for each in layer.flaws)
    outputs = layer.values["num_output"]
    shape = channels.only_channels(outputs, len(xs[0] or ())) if outputs > 0 else None
    return _step([shape] * n, macs)._replace(flaw=None if reported else flaw, stop=str(error))
