"""The types of ncnn shape rules. Shapes are outermost first and have no batch axis: [w] up to [c, d, h, w]."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from zooaudit.graphs.readers.ncnn.tables import Values
from zooaudit.graphs.readers.ncnn.values import Flaw
from zooaudit.operators.rows import Workload

Dims = tuple[int, ...]
Partial = tuple[int | None, ...] | None
"""A shape of which only the rank and some sizes, or nothing, may be known."""

UNSET = -233
MULTIPLYING = frozenset(("conv", "depthwise_conv", "deconv", "dense", "matmul", "attention", "recurrent"))


class Result(NamedTuple):
    shapes: Sequence[Dims]
    macs: int = 0
    workload: Workload | None = None
    flaw: Flaw | None = None


Rule = Callable[[Values, Sequence[Dims], int], Result | Dims]
"""A function of a layer's parameters, input shapes and output count. A single shape applies to every output."""


class Mismatch(Exception):
    """The shapes cannot fit together. The text continues a sentence that starts with the layer."""


class WeightMismatch(Mismatch):
    """A convolution's weights are for another number of channels, so no input size would fit."""


class DataDependent(Exception):
    """The shape follows from the values in a blob."""


def is_whole(shape: Partial) -> bool:
    return shape is not None and None not in shape


def show(shape: Sequence[int | None]) -> str:
    return f"[{', '.join('?' if size is None else str(size) for size in shape)}]"


def axis_of(axis: int, shape: Sequence[int | None]) -> int:
    if not -len(shape) <= axis < len(shape):
        raise Mismatch(f"names axis {axis} of a blob of {show(shape)}")
    return axis % len(shape)


def replaced(shape: Dims, axis: int, size: int) -> Dims:
    return (*shape[:axis], size, *shape[axis + 1 :])


def padded(shape: Dims, rank: int) -> Dims:
    """ncnn takes the outer axes that a blob lacks as 1."""
    if len(shape) > rank:
        raise Mismatch(f"takes a blob of {rank} axes and gets {show(shape)}")
    return (1,) * (rank - len(shape)) + shape


def broadcast(a: Dims, b: Dims) -> Dims:
    if any(x != y and 1 not in (x, y) for x, y in zip(a, b, strict=True)):
        raise Mismatch(f"cannot broadcast {show(a)} with {show(b)}")
    return tuple(map(max, a, b))
