"""ONNX Runtime's verdict on the CPU: takes what a graph needs, gives what each release has against it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import orjson

from zooaudit.graphs.needs import ABSENT, UNKNOWN, Function, Use, Versions, near
from zooaudit.graphs.rows import Fault
from zooaudit.operators import onnxruntime as table
from zooaudit.operators.onnxruntime import NAME, Formal, Kernel, Schema, formal_at, operator_key

VERSION = 1
"""Raise it when the same needs and table would give other faults: all graphs are then judged again."""

_UNJUDGED = "unjudged_op"
_TOLERATED = "tolerated"
_ALWAYS_REFUSED = re.compile(
    r"then_branch and else_branch produce different number|Mismatched (tensor element )?type"
    r"|Graph attribute inferencing returned type information|Graph has \d+ inputs but|Input element type of"
    r"|Number of input tensors does not match|Rank of input \d+ .*does not match the equation"
    r"|Dimension could not be inferred|Dimension of input \d+ must be 1"
)
"""Errors of inference that need constants or subgraphs, so that the table's trials do not reach them."""
_OWN_FUNCTIONS = ("com.microsoft.Gelu", "com.microsoft.FastGelu", "com.microsoft.QuickGelu", "LayerNormalization")
"""The runtime defines these by other operators too, and its wheels do not show how."""


class Objection(NamedTuple):
    code: str
    subject: str
    message: str


def faults(needs: Iterable[tuple[Sequence[int], str | bytes]], releases: Iterable[str]) -> Iterator[Fault]:
    """From the `Need` rows of one graph; `releases` are oldest first.

    A release that refuses its versions never gets to its nodes."""
    rows = list(needs)
    versions = next((orjson.loads(need) for positions, need in rows if not positions), None)
    if versions is None:
        message = "an older zooaudit read this version of the file, without the types of its nodes"
        yield from (
            Fault(_UNJUDGED, "graph", message, False, None, None, f"{NAME} {each}", "note") for each in releases
        )
        return
    too_new = {release: list(_too_new(release, versions)) for release in releases}
    yield from _with_hints(too_new, [None])
    open_releases = [release for release, objections in too_new.items() if not objections]
    for positions, need in rows:
        if positions:
            yield from _with_hints({release: _judged(release, need) for release in open_releases}, positions)


def _with_hints(found: Mapping[str, Sequence[Objection]], positions: Sequence[int | None]) -> Iterator[Fault]:
    takers = [release for release, objections in found.items() if all(each.code == _TOLERATED for each in objections)]
    is_hopeless = all(any(each.code not in (_UNJUDGED, _TOLERATED) for each in listed) for listed in found.values())
    for release, objections in found.items():
        for code, subject, message in objections:
            if code == _UNJUDGED:
                fault = Fault(code, subject, message, False, severity="note")
            elif code == _TOLERATED:
                fault = Fault("shape_mismatch", subject, message, False, severity="note")  # `onnx` may be too strict
            elif takers:
                fault = Fault(code, subject, f"{message}; the oldest release that takes it is {takers[0]}", True)
            elif is_hopeless and code in ("no_kernel", "ir_too_new", "opset_too_new"):
                fault = Fault(code, subject, f"{message}; no release up to {[*found][-1]} takes it", True)
            else:
                fault = Fault(code, subject, message, True)
            yield from (fault._replace(position=position, runtime=f"{NAME} {release}") for position in positions)


def _too_new(release: str, versions: Versions) -> Iterator[Objection]:
    limits = table.releases()[release]
    if (ir := versions["ir_version"]) > limits["ir_version"]:
        message = f"the file has IR version {ir}, and the highest that it reads is {limits['ir_version']}"
        yield Objection("ir_too_new", f"IR version {ir}", message)
    if not versions["opsets"]:
        yield Objection("missing_opset", "ai.onnx", "the model imports no opset")
    for domain, opset in versions["opsets"].items():
        if opset > (highest := limits["opsets"].get(domain, opset)):
            subject = f"{domain} opset {opset}".strip()
            yield Objection(
                "opset_too_new", subject, f"the model imports {subject}, and the highest that it has is {highest}"
            )


@lru_cache(maxsize=2**15)
def _judged(release: str, need: str | bytes) -> list[Objection]:
    return _judge(release, _parsed(need))


@lru_cache(maxsize=2**8)
def _parsed(need: str | bytes) -> Use:
    use: Use = orjson.loads(need)
    return use


def _judge(release: str, use: Use) -> list[Objection]:
    op_type, key = use["op_type"], operator_key(use["domain"], use["op_type"])
    opset = table.releases()[release]["opsets"].get(use["domain"]) if use["opset"] is None else use["opset"]
    schema = table.schema(release, key, opset)
    if schema is None or schema.deprecated:
        return [Objection("unknown_op", op_type, _absence(release, use, schema))]
    what = f"{op_type} at opset {opset}" if opset and not use["domain"] else key
    if objections := [*_attributes(use, schema, what), *_counts(use, schema, what)] or [*_types(use, schema, what)]:
        return objections
    if error := use["error"]:
        refused = bool(_ALWAYS_REFUSED.match(error)) or table.refuses_error(release, key, error)
        if refused:
            return [Objection("shape_mismatch", op_type, f"inference fails at {op_type}: {error}")]
    objections = _running(release, use, schema, what)
    if objections and use["removable"]:
        return [_unjudged(op_type, f"{objections[0].message}, but the optimizer may remove the node")]
    if not objections and error:
        doubts = [] if refused is False else [_unjudged(op_type, "not every release notices that its inference fails")]
        return [Objection(_TOLERATED, op_type, f"inference fails at {op_type}: {error}"), *doubts]
    if not objections and UNKNOWN in use["outputs"] and UNKNOWN not in use["inputs"]:
        return [_unjudged(op_type, "the type of its output is neither stated nor known")]
    return objections


def _unjudged(op_type: str, cause: str) -> Objection:
    return Objection(_UNJUDGED, op_type, f"{op_type} cannot be judged: {cause}")


def _absence(release: str, use: Use, schema: Schema | None) -> str:
    op_type, domain, opset = use["op_type"], use["domain"], use["opset"]
    if schema:
        return f"{op_type} was removed in opset {schema.since}, and the model imports opset {opset}"
    if versions := table.schemas(release, operator_key(domain, op_type)):
        return f"{op_type} needs opset {versions[0].since}, but the model imports opset {opset}"
    return _no_operator(domain, op_type)


@lru_cache(maxsize=2**10)
def _no_operator(domain: str, op_type: str) -> str:
    names = {name for key in table.operator_keys() for own, _, name in [key.rpartition(".")] if own == domain}
    hint = "" if op_type in names else f"{near(op_type, names)}; `custom_ops` declares your own"
    return f"the domain {domain or 'ai.onnx'} has no operator {op_type}{hint}"


def _attributes(use: Use, schema: Schema, what: str) -> Iterator[Objection]:
    op_type, rules = use["op_type"], schema.attributes
    for key, kind in use["attributes"].items():
        if key in rules and kind not in (rules[key][0], "UNDEFINED") and rules[key][0] != "???":
            yield Objection("bad_value", f"{op_type}.{key}", f"{key} of {what} is {kind}, not {rules[key][0]}")
        elif key not in rules and not schema.any_attribute and not key.startswith("__"):
            hint = "; it is an input there" if any(each.name == key for each in schema.inputs) else near(key, rules)
            yield Objection("unknown_attribute", f"{op_type}.{key}", f"{what} has no attribute {key}{hint}")
    for key, (_, required, _) in rules.items():
        if required and key not in use["attributes"]:
            yield Objection("missing_attribute", f"{op_type}.{key}", f"{what} requires the attribute {key}")


def _counts(use: Use, schema: Schema, what: str) -> Iterator[Objection]:
    sides = (
        ("input", use["inputs"], schema.inputs, schema.counts[:2]),
        ("output", use["outputs"], schema.outputs, schema.counts[2:]),
    )
    for side, types, formals, (low, high) in sides:
        if not low <= len(types) <= high:
            bound = f"at least {low}" if len(types) < low else f"at most {high}"
            yield Objection(f"{side}_count", use["op_type"], f"{what} has {len(types)} {side}s, but must have {bound}")
        for written, formal in zip(types, formals, strict=False):
            if written == ABSENT and formal.number == "1":
                yield Objection(f"{side}_count", use["op_type"], f"{what} requires its {side} {formal.name}")


def _known(types: Sequence[str], formals: Sequence[Formal]) -> list[tuple[Formal, str]]:
    return [(formal_at(formals, slot), each) for slot, each in enumerate(types) if each not in (ABSENT, UNKNOWN)]


def _types(use: Use, schema: Schema, what: str) -> Iterator[Objection]:
    bound: dict[str, tuple[Formal, str]] = {}
    for formal, written in _known(use["inputs"], schema.inputs):
        first, wanted = bound.setdefault(formal.type, (formal, written))
        if written not in schema.allowed(formal):
            yield Objection("wrong_type", use["op_type"], f"{what} does not take {written} as its input {formal.name}")
            return
        if written != wanted and formal.number != "mixed":
            names = first.name if first == formal else f"{first.name} and {formal.name}"
            message = f"{what} needs one type for {names}, but has {wanted} and {written}"
            yield Objection("wrong_type", use["op_type"], message)
            return


def _running(release: str, use: Use, schema: Schema, what: str) -> list[Objection]:
    """A node runs by a kernel; else as the function that defines it; else, from float16, between casts to float."""
    op_type, key = use["op_type"], operator_key(use["domain"], use["op_type"])
    kernels = [each for each in table.kernels(release, key) if each.since <= schema.since <= each.until]
    typed = _known(use["inputs"], schema.inputs) + _known(use["outputs"], schema.outputs)
    if any(_fits(kernel, typed) for kernel in kernels):
        return list(_values(use, schema, what))
    widened = [(formal, "float" if written == "float16" else written) for formal, written in typed]
    can_cast = "float16" in use["inputs"] and (use["domain"] or (use["opset"] or 6) >= 6)  # Cast has kernels from 6 on
    has_casts = can_cast and any(_fits(kernel, widened) for kernel in kernels)
    types = " and ".join(dict.fromkeys(written for _, written in typed))
    message = f"{what} has no CPU kernel" + (f" for {types}" if kernels else "")
    if (function := use["function"]) and _is_used(release, function, schema):
        inner = [objection for each in function["uses"] for objection in _judge(release, each)]
        refusal = next((each for each in inner if each.code != _UNJUDGED), None)
        if refusal:
            return [
                Objection("no_kernel", op_type, f"{message}, and in the function that defines it {refusal.message}")
            ]
        return [_unjudged(op_type, f"{message}, and its function may not load")] if inner else []
    if has_casts:
        return list(_values(use, schema, what))
    if key in _OWN_FUNCTIONS:
        return [_unjudged(op_type, f"{message}, but may run as a function of other operators")]
    return [Objection("no_kernel", op_type, message)]


def _is_used(release: str, function: Function, schema: Schema) -> bool:
    """Early releases know only an operator's first function. Later ones take the newest, unless it is out of date."""
    return (
        function["opset"] == schema.since
        if table.releases()[release]["takes_old_functions"]
        else not function["is_old"]
    )


def _fits(kernel: Kernel, typed: list[tuple[Formal, str]]) -> bool:
    """Only the first input or output of each type variable counts."""
    first = {formal.name: written for formal, written in reversed(typed)}
    first |= {formal.type: written for formal, written in reversed(typed)}
    return all(first[name] in allowed for name, allowed in kernel.types.items() if name in first)


def _values(use: Use, schema: Schema, what: str) -> Iterator[Objection]:
    """Some kernels ignore the case of a word, so that alone is no refusal."""
    for key, value in use["values"].items():
        subject, words = f"{use['op_type']}.{key}", schema.only.get(key)
        if words and str(value).lower() not in map(str.lower, words):
            choices = ", ".join(filter(None, words))
            yield Objection("bad_value", subject, f"{key} of {what} is '{value}', not one of {choices}")
        elif value in schema.never.get(key, ()):
            yield Objection("bad_value", subject, f"{what} has no CPU kernel for {key} = {value}")
