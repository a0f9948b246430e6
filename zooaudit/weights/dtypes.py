"""How each type of tensor is stored. The names are those of NumPy and ml_dtypes, and GGUF's for its block types."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

MOST_DIMENSIONS = 32


class Dtype(NamedTuple):
    kind: Literal["integer", "float", "complex", "blocks", "opaque"]
    bits: int
    """Of one element, or of one block."""
    first_not_finite: int | None = None
    """For a float: without its sign bit, the lowest bit pattern that is not finite."""
    has_infinity: bool = False
    """That pattern is infinity, and only the higher ones are NaN."""
    only_nan: int | None = None
    """For a float in which just one pattern is not finite, and no sign can be taken off that one."""
    block: int = 1
    """Elements in a block."""
    scales: tuple[int, ...] = ()
    """Where in a block the float16 numbers lie from which all of its values are computed."""


def _blocks(elements: int, size: int, *scales: int) -> Dtype:
    return Dtype("blocks" if scales else "opaque", 8 * size, block=elements, scales=scales)


DTYPES: dict[str, Dtype] = {
    "bool": Dtype("integer", 8),
    **{f"{sign}int{bits}": Dtype("integer", bits) for sign in ("", "u") for bits in (1, 2, 4, 8, 16, 32, 64)},
    "float64": Dtype("float", 64, 0x7FF << 52, True),
    "float32": Dtype("float", 32, 0x7F800000, True),
    "float16": Dtype("float", 16, 0x7C00, True),
    "bfloat16": Dtype("float", 16, 0x7F80, True),
    "float8_e5m2": Dtype("float", 8, 0x7C, True),
    "float8_e4m3fn": Dtype("float", 8, 0x7F),
    "float8_e4m3fnuz": Dtype("float", 8, only_nan=0x80),
    "float8_e5m2fnuz": Dtype("float", 8, only_nan=0x80),
    "float8_e8m0fnu": Dtype("float", 8, only_nan=0xFF),
    "float4_e2m1fn": Dtype("float", 4),
    "float6_e2m3fn": Dtype("opaque", 6),
    "float6_e3m2fn": Dtype("opaque", 6),
    "nf4": Dtype("opaque", 4),
    "complex32": Dtype("opaque", 32),
    "complex64": Dtype("complex", 64),
    "complex128": Dtype("complex", 128),
    "Q1_0": _blocks(128, 18, 0),
    "Q4_0": _blocks(32, 18, 0),
    "Q4_1": _blocks(32, 20, 0, 2),
    "Q5_0": _blocks(32, 22, 0),
    "Q5_1": _blocks(32, 24, 0, 2),
    "Q8_0": _blocks(32, 34, 0),
    "Q8_1": _blocks(32, 36, 0),
    "Q2_K": _blocks(256, 84, 80, 82),
    "Q3_K": _blocks(256, 110, 108),
    "Q4_K": _blocks(256, 144, 0, 2),
    "Q5_K": _blocks(256, 176, 0, 2),
    "Q6_K": _blocks(256, 210, 208),
    "Q8_K": _blocks(256, 292),
    "IQ1_S": _blocks(256, 50, 0),
    "IQ1_M": _blocks(256, 56),
    "IQ2_XXS": _blocks(256, 66, 0),
    "IQ2_XS": _blocks(256, 74, 0),
    "IQ2_S": _blocks(256, 82, 0),
    "IQ3_XXS": _blocks(256, 98, 0),
    "IQ3_S": _blocks(256, 110, 0),
    "IQ4_NL": _blocks(32, 18, 0),
    "IQ4_XS": _blocks(256, 136, 0),
    "TQ1_0": _blocks(256, 54, 52),
    "TQ2_0": _blocks(256, 66, 64),
    "MXFP4": _blocks(32, 17),
    "NVFP4": _blocks(64, 36),
}


def stored_bytes(dtype: str, elements: int) -> int | None:
    """None for a type that has no fixed size, or that we do not know."""
    known = DTYPES.get(dtype)
    return known and -(-elements * known.bits // (8 * known.block))


def element_count(shape: Sequence[int]) -> int | None:
    """None for a shape that no tensor can have."""
    if len(shape) > MOST_DIMENSIONS or not all(0 <= size < 2**63 for size in shape):
        return None
    count = math.prod(shape)
    return count if count < 2**63 else None
