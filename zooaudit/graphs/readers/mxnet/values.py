"""Parse MXNet attribute values, which are all text, and find those that the runtime refuses."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

MOST_ELEMENTS = 10_000
_INT = re.compile(r"[+-]?[0-9]{1,20}")
_FLOAT = re.compile(r"[+-]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?f?|inf(inity)?|nan)", re.I)
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_OPEN_ENDED = ("begin", "end", "step")  # typed as shapes in the tables, but their elements may be None

_CONVOLUTIONS = ("Convolution", "Deconvolution", "_contrib_quantized_conv")
_POOLINGS = ("Pooling", "_contrib_quantized_pooling")
_POSITIVE, _SHARE = (1, math.inf), (0, 1)
_RANGES: dict[str, dict[str, tuple[float, float]]] = {
    "Convolution": {"num_filter": _POSITIVE},
    "Deconvolution": {"num_filter": _POSITIVE},
    "FullyConnected": {"num_hidden": _POSITIVE},
    "Embedding": {"input_dim": _POSITIVE, "output_dim": _POSITIVE},
    "Dropout": {"p": _SHARE},
    "RNN": {"p": _SHARE},
    "ROIPooling": {"spatial_scale": _SHARE},
    "SliceChannel": {"num_outputs": _POSITIVE},
    "UpSampling": {"scale": _POSITIVE, "num_args": _POSITIVE},
    "_contrib_BilinearResize2D": {"height": _POSITIVE, "width": _POSITIVE},
    **{name: {"num_args": _POSITIVE} for name in ("Concat", "Crop", "add_n", "stack")},
}


def parse(kind: str, key: str, text: str) -> Any:
    """The value of an attribute of that type in the runtime tables. Raises `ValueError` with what was expected."""
    bare = text.strip()
    if kind.endswith(" or None") and bare == "None":
        return None
    if kind.startswith("Shape"):
        return _tuple(bare, _optional if key in _OPEN_ENDED else _long, "a tuple of integers")
    if kind.startswith(("tuple of <float", "tuple of <double")):
        return _tuple(bare, _float, "a tuple of numbers")
    if kind.startswith(("tuple of <int", "tuple of <long")):
        return _tuple(bare, _long, "a tuple of integers")
    if kind == "int or None":
        return _long(bare)
    if kind == "int (non-negative)":
        return _int(bare, bits=33) % 2**32  # a negative number wraps around, and loads
    if kind.startswith(("int", "long")):
        return _int(bare, bits=64 if kind.startswith("long") else 32)
    if kind.startswith(("float", "double", "real_t")):
        return _float(bare if kind.endswith(" or None") else text.lstrip())
    if kind.startswith("boolean"):
        bare = bare if kind.endswith(" or None") else text
        if bare.lower() not in _BOOLEANS:
            raise ValueError("true, false, 1 or 0")
        return _BOOLEANS[bare.lower()]
    return text


def refusals(operator: str, values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Well-formed values that the operator's own parser refuses, as attribute and cause."""
    for key, (low, high) in _RANGES.get(operator, {}).items():
        if (value := values.get(key)) is not None and not low <= value <= high:
            yield key, f"is {value}, but must be " + (f"at least {low}" if high == math.inf else f"{low} to {high}")
    if operator == "ROIPooling" and len(values.get("pooled_size", (1, 1)) or ()) != 2:
        yield "pooled_size", "must have 2 dimensions"
    if operator not in _CONVOLUTIONS + _POOLINGS or "kernel" not in values or values.get("global_pool"):
        return
    rank = len(values["kernel"] or ())
    if not 1 <= rank <= 3:
        yield "kernel", f"has {rank} dimensions, but must have 1 to 3"
    elif operator in _CONVOLUTIONS:
        for key in ("stride", "dilate", "pad", "adj"):
            if (value := values.get(key, ())) != () and len(value or ()) != rank:
                yield key, f"has {len(value or ())} dimensions, but kernel has {rank}"


def _int(text: str, bits: int = 64) -> int:
    if not _INT.fullmatch(text):
        raise ValueError("an integer")
    if not -(2 ** (bits - 1)) <= int(text) < 2 ** (bits - 1):
        raise ValueError("a smaller integer")
    return int(text)


def _long(text: str) -> int:
    """Python 2 wrote `3L`."""
    return _int(text.removesuffix("L"))


def _optional(text: str) -> int | None:
    return None if text == "None" else _long(text)


def _float(text: str) -> float:
    if not _FLOAT.fullmatch(text):
        raise ValueError("a number")
    return float(text if "n" in text.lower() else text.rstrip("fF"))


def _tuple(text: str, element: Callable[[str], Any], expected: str) -> tuple[Any, ...] | None:
    if text == "None":
        return None
    try:
        if not (text.startswith(("(", "[")) and text.endswith((")", "]"))):
            return (element(text),)
        parts = [part.strip() for part in text[1:-1].split(",", MOST_ELEMENTS)]
        return tuple(map(element, parts if parts[-1] else parts[:-1]))
    except ValueError:
        raise ValueError(expected) from None
