"""What an MXNet shape rule is: a function from parsed attributes and input shapes to output and weight shapes."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from zooaudit.operators.rows import Workload

Dims = tuple[int, ...]
Attrs = Mapping[str, Any]
Shapes = tuple[Dims, ...]
"""The shapes of a node's inputs. Only the first `needs` of them are sure to be known."""


class Result(NamedTuple):
    outputs: tuple[Dims, ...]
    expects: tuple[Dims | None, ...] = ()
    """The shape that each input must have, where the operator fixes it."""
    workload: Callable[[str, str], Workload] | None = None
    """Builds the workload, given the element types of input and output."""


Function = Callable[[Attrs, Shapes], Dims | Result]


class Rule(NamedTuple):
    apply: Function
    needs: int | None
    """How many leading inputs must have a known shape; None for all."""


class Mismatch(Exception):
    """The shapes cannot fit together."""


class Undecided(Exception):
    """The rule cannot tell the shape from what it was given."""


RULES: dict[str, Rule] = {}


def rule(names: str, needs: int | None = None) -> Callable[[Function], Function]:
    """Register a shape rule for the operators in `names`, which are separated by spaces."""

    def register(function: Function) -> Function:
        RULES.update(dict.fromkeys(names.split(), Rule(function, needs)))
        return function

    return register


def prefixed(prefix: str, names: str) -> str:
    return "".join(f" {prefix}{name} " for name in names.split())


def require(condition: object, message: str) -> None:
    if not condition:
        raise Mismatch(message)


def axis_of(axis: int, rank: int) -> int:
    require(-rank <= axis < rank, f"there is no axis {axis} in {rank} dimensions")
    return axis % rank


def replaced(shape: Dims, axis: int, *dims: int) -> Dims:
    axis = axis_of(axis, len(shape))
    return (*shape[:axis], *dims, *shape[axis + 1 :])


def text(shape: tuple[int | None, ...]) -> str:
    return "x".join("?" if dim is None else str(dim) for dim in shape) or "a scalar"
