"""Reduces a TVM target to the hardware that it names, so that another spelling of it is the same machine."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import orjson


@lru_cache(maxsize=4096)
def hardware(target: str) -> str:
    """`-model` names a board or chip. Without one, the other options give only a class of machine."""
    options = _options(target)
    options.setdefault("mtriple", options.get("target"))
    named = ("model",) if options.get("model") not in (None, "", "unknown") else ("device", "mcpu", "arch", "mtriple")
    return " ".join([str(options.get("kind")), *(f"-{name}={options[name]}" for name in named if options.get(name))])


def _options(target: str) -> dict[str, Any]:
    try:
        if isinstance(parsed := orjson.loads(target), Mapping):
            return dict(parsed)
    except orjson.JSONDecodeError:
        pass
    kind, *words = target.split() or [""]
    return {**dict(word.lstrip("-").partition("=")[::2] for word in words), "kind": kind}
