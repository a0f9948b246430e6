"""The small languages inside ncnn parameters: size expressions such as `*(0w,0h),0c`, and Einsum equations.

Both raise ValueError, with the cause, for text that ncnn cannot use.
"""

import math
import operator
import re
from collections.abc import Callable, Sequence

from zooaudit.graphs.readers.ncnn.values import float32

_TOKEN = re.compile(r"[^(),]+")
_SIZE = re.compile(r"[0-9][whdc]")
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
AXES = {1: "w", 2: "hw", 3: "chw", 4: "cdhw"}
_PLAIN = "acos acosh asin asinh atan atanh cos cosh erf exp log log10 sin sinh sqrt tan tanh trunc ceil floor"


def _divide(a: float, b: float) -> float:
    """C++ cuts the quotient of two ints towards zero."""
    return int(a / b) if isinstance(a, int) and isinstance(b, int) else float(math.floor(a / b))


_UNARY: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in _PLAIN.split()},
    "abs": abs,
    "neg": operator.neg,
    "sign": lambda a: (a > 0) - (a < 0),
    "square": lambda a: a * a,
    "round": lambda a: int(a + math.copysign(0.5, a)),
    "reciprocal": lambda a: 1 / a,
    "rsqrt": lambda a: 1 / math.sqrt(a),
}
_BINARY: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": _divide,
    "max": max,
    "min": min,
    "pow": math.pow,
    "atan2": math.atan2,
    "fmod": math.fmod,
    "remainder": lambda a, b: float(a % b),
    "logaddexp": lambda a, b: math.log(math.exp(a) + math.exp(b)),
    "and": lambda a, b: int(a) & int(b),
    "or": lambda a, b: int(a) | int(b),
    "xor": lambda a, b: int(a) ^ int(b),
    "lshift": lambda a, b: int(a) << (int(b) & 31),
    "rshift": lambda a, b: int(a) >> (int(b) & 31),
}


def named_sizes(shape: Sequence[int]) -> dict[str, int]:
    """A blob's w, h, d and c. Those that it lacks are 1."""
    return dict.fromkeys("whdc", 1) | dict(zip(AXES[len(shape)], shape, strict=True))


def check(text: str) -> None:
    depth = 0
    for token in reversed(_TOKEN.findall(text)):
        operands = 2 if token in _BINARY else 1 if token in _UNARY else 0
        if not operands and not _NUMBER.match(token):
            raise ValueError(f"`{token}` is no number, size or function")
        if depth < operands:
            raise ValueError(f"`{token}` lacks an operand")
        depth += 1 - operands
    if not depth:
        raise ValueError("it holds no value")


def evaluate(text: str, shapes: Sequence[Sequence[int]]) -> list[int]:
    """The listed values, in the order written. The notation is prefix, so brackets and commas only separate."""
    check(text)
    stack: list[float] = []
    for token in reversed(_TOKEN.findall(text)):
        value: float
        if _SIZE.fullmatch(token):
            value = named_sizes(shapes[int(token[0])])[token[1]]
        elif token in _BINARY:
            value = _BINARY[token](stack.pop(), stack.pop())
        elif token in _UNARY:
            value = _UNARY[token](stack.pop())
        else:
            value = float(number[0]) if (number := _NUMBER.match(token)) else math.nan
            value = int(value) if value.is_integer() else value
        if not abs(value) <= 2**31:
            raise ValueError("a value does not fit in 32 bits")
        stack.append(value if isinstance(value, int) else float32(value))
    return [int(value) for value in reversed(stack)]


def equation(codes: Sequence[int]) -> tuple[list[str], str]:
    """The subscripts of an Einsum's operands and of its result, from character codes."""
    text = "".join(chr(code & 0xFF) for code in codes)
    if text == "ii":
        return [text], ""
    if not (found := re.fullmatch(r"([i-x,]*)->([i-l]*)", text)):
        raise ValueError(f"{text[:60]!r} is not `operands->result`, with the letters i to x, and i to l in the result")
    return [operand for operand in found[1].split(",") if operand], found[2]
