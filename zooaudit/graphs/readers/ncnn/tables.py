"""The built-in ncnn tables, ready for use: a layer's parameters with their defaults, its weights and its refusals."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from types import CodeType
from typing import Any, NamedTuple

from zooaudit.operators import runtimes

Values = dict[str, Any]
"""A layer's effective parameters, by name."""

RELEASES = runtimes.releases("ncnn")
SHAPE_HINTS, FEATURE_MASK = 30, 31
LAST_ID = 31
_EVERY_LAYER: dict[int, dict[str, Any]] = {
    SHAPE_HINTS: {"name": "shape_hints", "type": "int_array", "default": []},
    FEATURE_MASK: {"name": "featmask", "type": "int", "default": 0},
}


class Weight(NamedTuple):
    """One blob of the `.bin`."""

    name: str
    elements: int
    tagged: bool
    quant_scale: bool


def since(date: str) -> tuple[str, ...]:
    return tuple(release for release in RELEASES if release.split()[1] >= date)


def before(date: str) -> tuple[str, ...]:
    return tuple(release for release in RELEASES if release.split()[1] < date)


def entry(op_type: str, release: str) -> dict[str, Any] | None:
    found: dict[str, Any] | None = runtimes.table(release)["layers"].get(op_type)
    return found


@lru_cache(maxsize=2**12)
def newest_with(op_type: str) -> str | None:
    """The newest release that has the layer; None for a custom one."""
    return next((release for release in reversed(RELEASES) if entry(op_type, release)), None)


@cache
def types_by_index() -> dict[int, str]:
    return {layer["index"]: name for release in RELEASES for name, layer in runtimes.table(release)["layers"].items()}


@lru_cache(maxsize=2**12)
def parameters(op_type: str, release: str | None = None) -> dict[int, dict[str, Any]]:
    """What one release reads, by id; without a release, each id as the newest one that knows it describes it."""
    known = dict(_EVERY_LAYER)
    for each in [release] if release else RELEASES:
        known |= {int(key): rule for key, rule in (entry(op_type, each) or {}).get("params", {}).items()}
    return known


def effective(rules: Mapping[int, dict[str, Any]], given: Mapping[int, Any]) -> Values:
    """The given values with every default filled in."""
    values = {rule["name"]: given.get(key, rule.get("default")) for key, rule in rules.items()}
    waiting = [rule for rule in rules.values() if values[rule["name"]] is None]
    for _ in range(len(waiting)):  # defaults form chains, in no particular order of ids
        for rule in waiting:
            values[rule["name"]] = default(rule, values)
        if not (waiting := [rule for rule in waiting if values[rule["name"]] is None]):
            break
    return values


def default(rule: dict[str, Any], values: Values) -> Any:
    if "default_from" in rule:
        return values[rule["default_from"]]
    return _evaluate(rule["default_expr"], values) if "default_expr" in rule else rule["default"]


def refusals(op_type: str, release: str, given: Mapping[int, Any]) -> list[str]:
    """Return the reasons why this release refuses the layer with these values."""
    conditions: Iterable[str] = (entry(op_type, release) or {}).get("refused_when", ())
    values = effective(parameters(op_type, release), given) if conditions else {}
    return [condition for condition in conditions if _evaluate(condition, values)]


def weights(op_type: str, release: str, given: Mapping[int, Any]) -> list[Weight] | None:
    """What the layer reads from the `.bin`, in order; None if that cannot be known."""
    if (layer := entry(op_type, release)) is None:
        return None
    values = effective(parameters(op_type, release), given) if layer["weights"] else {}
    found = [
        Weight(rule["name"], _evaluate(rule["count"], values), rule["tagged"], rule.get("quant_scale", False))
        for rule in layer["weights"]
        if "when" not in rule or _evaluate(rule["when"], values)
    ]
    return found if all(isinstance(each.elements, int) and 0 <= each.elements < 2**48 for each in found) else None


def _evaluate(expression: str, values: Values) -> Any:
    """`expression` always comes from our own tables. A graph only supplies the numbers that its names stand for."""
    try:
        result = eval(_compiled(expression), {"__builtins__": {"len": len}}, values)
    except (ArithmeticError, TypeError):
        return None
    return None if isinstance(result, complex) else result


@cache
def _compiled(expression: str) -> CodeType:
    return compile(expression, "<ncnn table>", "eval")
