"""Describe an MXNet operator from its type and attributes. Results are cached, because many nodes are equal."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import orjson

from zooaudit.graphs.readers.mxnet.values import parse, refusals
from zooaudit.graphs.rows import Fault
from zooaudit.operators import runtimes
from zooaudit.operators.kinds import op_kind
from zooaudit.reading.input import to_json

_LEGACY_KEYS = ("ctx_group", "lr_mult", "wd_mult", "force_mirroring", "mirror_stage")
_RENAMED = {
    "_sg_mkldnn_conv": {"with_relu": "with_act", "with_postsum_relu": "with_postsum_act"},
    "_sg_mkldnn_fully_connected": {"with_relu": "with_eltwise"},
}
_HINTS = re.compile(r"workspace|ctx|num_args|is_int|(cudnn|cublas|mkldnn)_.*")
_NEUTRAL = {"stride": 1, "dilate": 1, "step": 1, "pad": 0, "adj": 0, "target_shape": 0}
"""For these attributes, an empty tuple means this value in every dimension."""
_WINDOW = ("kernel", "stride", "pad", "pooling_convention")
_SAME_AS = {"CuDNNBatchNorm": "BatchNorm"}  # only in GPU builds, so in no table


@dataclass(frozen=True, eq=False, slots=True)
class Operator:
    op_type: str
    name: str
    """With aliases resolved."""
    known: bool
    """A built-in runtime has it, and it is not user code."""
    kind: str
    attrs: bytes
    attr_keys: list[str]
    essence: str
    values: dict[str, Any]
    """Parsed, with defaults. One that could not be parsed is absent."""
    faults: tuple[Fault, ...]


@lru_cache(maxsize=2**14)
def operator(op_type: str, attrs: bytes, legacy: bool) -> Operator:
    """`attrs` is a JSON object; `legacy` says that the runtime would upgrade the keys of old files."""
    name = _SAME_AS.get(op_type) or runtimes.mxnet_names().get(op_type, op_type)
    entry = _merged(name)
    ignored = _ignored_legacy_keys(name) if legacy else ()
    written = {
        key: value if isinstance(value, str) else to_json(value).decode()
        for key, value in _loads(attrs).items()
        if not _is_hidden(key) and key not in ignored
    }
    renamed = _RENAMED.get(name, {})
    texts = {renamed.get(key, key): text for key, text in written.items()}
    values, _ = _values(entry, texts)
    kind = op_kind("mxnet", name)
    if kind == "conv" and 1 < values.get("num_group", 1) == values.get("num_filter"):
        kind = "depthwise_conv"
    return Operator(
        op_type,
        name,
        bool(entry) and name != "Custom",
        kind,
        attrs,
        [key for key in written if key not in renamed],
        to_json(_essence(name, entry, texts, values)).decode(),
        values,
        tuple(_faults(op_type, texts)),
    )


def _loads(attrs: bytes) -> dict[str, Any]:
    try:
        loaded: dict[str, Any] = orjson.loads(attrs)
    except orjson.JSONDecodeError:  # a lone surrogate, which is a fault of its own
        loaded = {}
    return loaded


def _is_hidden(key: str) -> bool:
    return len(key) > 4 and key.startswith("__") and key.endswith("__")


@cache
def _entries(release: str) -> dict[str, tuple[str, dict[str, Any]]]:
    operators = runtimes.table(release)["operators"]
    return {alias: (name, entry) for name, entry in operators.items() for alias in (name, *entry["aliases"])}


@lru_cache(maxsize=2**12)
def _merged(name: str) -> dict[str, Any]:
    """The operator with the attributes of all releases; empty if none has it."""
    found = [_entries(release)[name][1] for release in runtimes.releases("mxnet") if name in _entries(release)]
    attributes = {key: rule for entry in reversed(found) for key, rule in entry["attributes"].items()}
    return {**found[0], "attributes": attributes} if found else {}


def _ignored_legacy_keys(name: str) -> set[str]:
    prefixes = ["", *(f"{slot}_" for slot in _merged(name).get("inputs", ()))]
    return {prefix + key for prefix in prefixes for key in _LEGACY_KEYS}


@lru_cache(maxsize=2**14)
def _parsed(kind: str, key: str, text: str) -> Any:
    return parse(kind, key, text)


def _values(entry: dict[str, Any], texts: dict[str, str]) -> tuple[dict[str, Any], dict[str, str]]:
    """The values with their defaults, and what was expected of each that is malformed."""
    values, malformed = {}, {}
    for key, rule in entry.get("attributes", {}).items():
        if (text := texts.get(key, rule.get("default"))) is not None:
            try:
                values[key] = _parsed(rule["type"], key, text)
            except ValueError as error:
                if key in texts:
                    malformed[key] = str(error)
    return values, malformed


def _faults(op_type: str, texts: dict[str, str]) -> Iterator[Fault]:
    """Yield the faults of the attributes. A fault names its runtime only if the releases disagree."""
    judges = [release for release in runtimes.releases("mxnet") if op_type in _entries(release)]
    found: dict[tuple[str, str, str], list[str]] = {}
    for release in judges:
        name, entry = _entries(release)[op_type]
        values, malformed = _values(entry, texts)
        for key, expected in malformed.items():
            found.setdefault(("bad_value", key, f"is {texts[key][:80]!r}, not {expected}"), []).append(release)
        for key, cause in refusals(name, values):
            found.setdefault(("out_of_range", key, cause), []).append(release)
    for (code, key, cause), releases in found.items():
        for runtime in [None] if releases == judges else releases:
            yield Fault(code, f"{op_type}.{key}", f"{key} of {op_type} {cause}", True, runtime=runtime)


def _essence(name: str, entry: dict[str, Any], texts: dict[str, str], values: dict[str, Any]) -> dict[str, Any]:
    rules = entry.get("attributes", {})
    ignores = entry.get("unknown_attributes") == "ignored" and name != "Custom"
    idle = _WINDOW if values.get("global_pool") else ("target_shape", "keep_highest") if values.get("shape") else ()
    essence = {}
    for key, text in texts.items():
        if key in idle or key.endswith(_LEGACY_KEYS) or _HINTS.fullmatch(key) or (ignores and key not in rules):
            continue
        if key not in values:
            essence[key] = _untyped(text)
        elif not _is_default(name, key, rules[key], values[key]):
            essence[key] = _canonical(values[key])
    return essence


def _is_default(name: str, key: str, rule: dict[str, Any], value: Any) -> bool:
    if key in _NEUTRAL and isinstance(value, tuple) and name != "Reshape":
        return set(value) <= {_NEUTRAL[key], None}
    if key == "layout" and str(value).startswith("NC"):
        return True
    if key == "count_include_pad":
        return value is not False
    with suppress(ValueError):
        return "default" in rule and bool(_canonical(_parsed(rule["type"], key, rule["default"])) == _canonical(value))
    return False


def _canonical(value: Any) -> Any:
    """Numbers are compared to 7 digits, because old files and the tables print them after rounding to float32."""
    if isinstance(value, tuple):
        return [_canonical(element) for element in value]
    if isinstance(value, float):
        return float(f"{value:.7g}") + 0.0 if math.isfinite(value) else str(value)
    return value


def _untyped(text: str) -> Any:
    for kind in ("long", "double", "boolean", "Shape"):
        with suppress(ValueError):
            return _canonical(parse(kind, "", text))
    return text
