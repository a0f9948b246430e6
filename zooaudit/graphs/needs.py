"""What an ONNX graph needs of a runtime. It names no release, so a new table judges it without a new reading."""

import difflib
from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from zooaudit.core.rows import Json

ABSENT, UNKNOWN = "", "?"
"""In place of a type: the input or output is left out; its type is not known."""


class Need(NamedTuple):
    """The model's own versions, or one way in which it uses an operator."""

    positions: list[int]  # the nodes that use it so; none for the versions
    need: Json  # a `Versions` or a `Use`


class Versions(TypedDict):
    ir_version: int
    opsets: dict[str, int]  # by domain, as written


class Use(TypedDict):
    domain: str
    op_type: str
    opset: int | None  # None: the model does not import the domain
    inputs: list[str]  # types such as `float` or `seq(int64)`
    outputs: list[str]
    attributes: dict[str, str]  # the type of each, such as INTS
    values: dict[str, int | str]  # of the attributes that are one number or word
    error: str | None  # what the inference of `onnx` has against the node
    removable: bool  # a runtime's optimizer may remove the node
    function: "Function | None"


class Function(TypedDict):
    """The other operators by which the standard defines one."""

    uses: list[Use]
    opset: int  # that it is written for
    is_old: bool  # one of its operators has had a new version since, up to the model's opset


def near(name: str, names: Iterable[str]) -> str:
    """A hint for the end of a message about an unknown name."""
    folded = {each.lower(): each for each in sorted(names)}
    return "".join(f" (near: {folded[each]})" for each in difflib.get_close_matches(name.lower(), folded, 1, 0.7))
