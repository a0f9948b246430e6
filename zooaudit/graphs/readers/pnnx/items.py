"""Parse the items after a pnnx operator's operands: `key=value`, `@weight=`, `#operand=` and `$role=`."""

import math
import re
from typing import Any

_TENSOR = re.compile(r"\(([^()]*)\)(\w*)")
_SIZE = re.compile(r"[0-9]{1,18}|\?|-1|%.+")
_INT = re.compile(r"[-+]?\d{1,19}", re.ASCII)
_FLOAT = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_WORDS = {"None": None, "True": True, "False": False}


def items(text: str) -> dict[str, Any]:
    """Parse the items. Malformed ones stay text, so that the schema refuses them; those without `=` go in `other`."""
    record: dict[str, Any] = {"params": {}, "weights": {}, "shapes": {}, "roles": {}}
    for item in text.split():
        key, equals, value = item.partition("=")
        if not key or not equals:
            record.setdefault("other", []).append(item)
        elif key[0] in "@#":
            record["weights" if key[0] == "@" else "shapes"][key[1:]] = _tensor(value)
        elif key[0] == "$":
            record["roles"][key[1:]] = value
        else:
            record["params"][key] = _value(value)
    return record


def _tensor(text: str) -> dict[str, Any] | str:
    """Parse a shape and type. An unknown size is written as `?`, -1 or `%name`."""
    if not (found := _TENSOR.fullmatch(text)):
        return text
    sizes = [size for size in found[1].split(",") if size]
    if not all(map(_SIZE.fullmatch, sizes)):
        return text
    return {"shape": [int(size) if size.isdigit() else None for size in sizes], "dtype": found[2]}


def _value(text: str) -> Any:
    if text[:1] + text[-1:] in ("()", "[]") and not any(mark in text[1:] for mark in "([@"):
        return [_scalar(each) for each in text[1:-1].split(",") if each]
    return _scalar(text)


def _scalar(text: str) -> Any:
    if _INT.fullmatch(text) and abs(int(text)) < 2**63:
        return int(text)
    if _FLOAT.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return _WORDS.get(text, text)
