"""The built-in runtimes as catalogs: takes a runtime's name, gives its operators and attributes as rows."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Set
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import orjson

from zooaudit.operators import onnxruntime
from zooaudit.operators.defaults import spelled
from zooaudit.operators.rows import CatalogAttr, CatalogOp
from zooaudit.reading.input import to_json

_FOLDER = files("zooaudit.operators").joinpath("tables/runtimes")
ONNX = "onnx"
"""The standard itself, as a runtime. The installed `onnx` package describes it, and takes half a second to import."""
VERSION = 2
"""Raise it when the same tables would now give other rows: warehouses then land them again."""


class Runtime(NamedTuple):
    runtime: str
    framework: str
    version: str
    is_default: bool


@cache
def _frameworks() -> dict[str, str]:
    """Map each runtime that has a table to its framework.

    A table is `NAME-VERSION.json`, or `NAME.json` with several `releases`. Its `framework` is NAME if it states none.
    """
    found = {}
    for file in sorted(_FOLDER.iterdir(), key=lambda file: file.name):
        name, _, version = file.name.removesuffix(".json").partition("-")
        document = orjson.loads(file.read_bytes())
        for each in [version] if version else document["releases"]:
            found[f"{name} {each}"] = document.get("framework", name)
    return found


def releases(framework: str) -> tuple[str, ...]:
    """Names such as "ncnn 20221128", oldest first."""
    return tuple(name for name, own in _frameworks().items() if own == framework)


def fingerprint() -> list[tuple[str, str]]:
    return sorted((file.name, hashlib.sha256(file.read_bytes()).hexdigest()) for file in _FOLDER.iterdir())


@cache
def table(release: str) -> dict[str, Any]:
    document: dict[str, Any] = orjson.loads(_FOLDER.joinpath(f"{release.replace(' ', '-', 1)}.json").read_bytes())
    return document


@cache
def mxnet_names() -> dict[str, str]:
    """Map each name of an MXNet operator to its main name in the oldest release that has it."""
    return {
        alias: name
        for release in reversed(releases("mxnet"))
        for name, entry in table(release)["operators"].items()
        for alias in (name, *entry["aliases"])
    }


def names() -> tuple[str, ...]:
    return *_frameworks(), ONNX


@cache
def default(framework: str) -> str | None:
    """The newest release that is no beta."""
    final = [name for name in releases(framework) if re.fullmatch(r"\w+ [\d.]+", name)]
    return max(final, key=lambda name: [int(number) for number in re.findall(r"\d+", name)], default=None)


def framework(name: str) -> str:
    return ONNX if name == ONNX else _frameworks()[name]


def describe(name: str) -> Runtime:
    if name == ONNX:
        from importlib import metadata

        return Runtime(name, ONNX, metadata.version("onnx"), False)
    return Runtime(name, framework(name), name.partition(" ")[2], name == default(framework(name)))


@cache
def rows(name: str) -> tuple[list[CatalogOp], list[CatalogAttr]]:
    product, _, version = name.partition(" ")
    if product == onnxruntime.NAME:
        found = list(onnxruntime.catalog(version))
    else:
        found = list(_onnx() if name == ONNX else {"mxnet": _mxnet, "ncnn": _ncnn}.get(product, _listed)(table(name)))
    return [row for row in found if isinstance(row, CatalogOp)], [row for row in found if isinstance(row, CatalogAttr)]


def closest_framework(listed: Mapping[str, Set[str]]) -> str | None:
    """From a catalog's operators with their attribute names. Attributes decide between equal shares of operators."""
    best, closest = (0, 0), None
    for name in names():
        if name in releases(ONNX):  # the standard speaks for them all
            continue
        if name == ONNX and best[0] >= 0.9 * len(listed) > 9:  # ONNX shares far fewer names with any other table
            break
        ops, attrs = rows(name)
        overlap = sum(op.op_type in listed for op in ops), sum(a.name in listed.get(a.op_type, ()) for a in attrs)
        if overlap > best:
            best, closest = overlap, framework(name)
    return closest if 4 * best[0] >= len(listed) else None


def _listed(table: dict[str, Any]) -> Iterator[CatalogOp | CatalogAttr]:
    """For a table that has operators but no attributes."""
    for name, entry in table["operators"].items():
        yield CatalogOp(name, built=True, extra=to_json(entry))


def _mxnet(table: dict[str, Any]) -> Iterator[CatalogOp | CatalogAttr]:
    for name, entry in table["operators"].items():
        attrs = [
            (key, key, rule["type"], spelled(rule["default"]) if "default" in rule else None, None, rule["required"])
            for key, rule in entry["attributes"].items()
        ]
        for op_type in (name, *entry["aliases"]):
            alias_of = None if op_type == name else name
            yield CatalogOp(op_type, alias_of=alias_of, built=True, unknown_attrs=entry["unknown_attributes"])
            yield from (CatalogAttr(op_type, *attr, entry["attributes"][attr[0]].get("enum")) for attr in attrs)


def _ncnn(table: dict[str, Any]) -> Iterator[CatalogOp | CatalogAttr]:
    for name, layer in table["layers"].items():
        # Scales that only an int8 layer has are left out, as chaiNNer leaves them out.
        weights = [each["name"] for each in layer["weights"] if not (each.get("quant_scale") and "when" in each)]
        built = layer["built_by_default"]
        yield CatalogOp(name, None, layer["index"], list(dict.fromkeys(weights)), built=built, unknown_attrs="ignored")
        keys = {rule["name"]: key for key, rule in layer["params"].items()}
        for key, rule in layer["params"].items():
            value = spelled(rule["default"]) if "default" in rule else rule.get("default_from") or rule["default_expr"]
            yield CatalogAttr(name, rule["name"], key, rule["type"], value, keys.get(rule.get("default_from")), False)


def _onnx() -> Iterator[CatalogOp | CatalogAttr]:
    from onnx import defs, helper

    versions: dict[str, list[Any]] = {}
    for schema in sorted(defs.get_all_schemas_with_history(), key=lambda each: (each.name, each.since_version)):
        versions.setdefault(schema.name, []).append(schema)
    for name, schemas in versions.items():
        newest = schemas[-1]
        extra = to_json({"domain": newest.domain, "opsets": [schema.since_version for schema in schemas]})
        yield CatalogOp(name, built=not newest.deprecated, unknown_attrs="refused", extra=extra)
        for key, attr in newest.attributes.items():
            value = spelled(_text(helper.get_attribute_value(attr.default_value))) if attr.default_value.type else None
            yield CatalogAttr(name, key, key, attr.type.name.lower(), value, required=attr.required)


def _text(value: Any) -> Any:
    if isinstance(value, list):
        return [_text(item) for item in value]
    return value.decode() if isinstance(value, bytes) else value
