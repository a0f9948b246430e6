"""The built-in runtimes as catalogs: takes a runtime's name, gives its operators and attributes as rows."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Set
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import orjson

from zooaudit.operators.defaults import spelled
from zooaudit.operators.rows import CatalogAttr, CatalogOp
from zooaudit.reading.input import to_json

_FOLDER = files("zooaudit.operators").joinpath("tables/runtimes")
ONNX = "onnx"
"""Has no table of ours: the installed `onnx` package describes it, and takes half a second to import."""
TABLED = ("mxnet", "ncnn")
VERSION = 1
"""Raise it when the same tables would now give other rows: warehouses then land them again."""


class Runtime(NamedTuple):
    runtime: str
    framework: str
    version: str
    is_default: bool


@cache
def releases(framework: str) -> tuple[str, ...]:
    """Names such as "ncnn 20221128", oldest first."""
    stems = [file.name.removesuffix(".json") for file in _FOLDER.iterdir() if file.name.startswith(f"{framework}-")]
    return tuple(sorted(stem.replace("-", " ", 1) for stem in stems))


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
    return *(release for framework in TABLED for release in releases(framework)), ONNX


def default(framework: str) -> str | None:
    """The newest release that is no beta."""
    if framework not in TABLED:
        return ONNX if framework == ONNX else None
    final = [name for name in releases(framework) if re.fullmatch(r"\w+ [\d.]+", name)]
    return max(final, key=lambda name: [int(number) for number in re.findall(r"\d+", name)])


def describe(name: str) -> Runtime:
    framework, _, version = name.partition(" ")
    if name == ONNX:
        from importlib import metadata

        version = metadata.version("onnx")
    return Runtime(name, framework, version, name == default(framework))


@cache
def rows(name: str) -> tuple[list[CatalogOp], list[CatalogAttr]]:
    found = list(_onnx() if name == ONNX else {"mxnet": _mxnet, "ncnn": _ncnn}[name.split()[0]](table(name)))
    return [row for row in found if isinstance(row, CatalogOp)], [row for row in found if isinstance(row, CatalogAttr)]


def closest_framework(listed: Mapping[str, Set[str]]) -> str | None:
    """From a catalog's operators with their attribute names. Attributes decide between equal shares of operators."""
    best, framework = (0, 0), None
    for name in names():
        if name == ONNX and best[0] >= 0.9 * len(listed) > 9:  # ONNX shares far fewer names with any other table
            break
        ops, attrs = rows(name)
        overlap = sum(op.op_type in listed for op in ops), sum(a.name in listed.get(a.op_type, ()) for a in attrs)
        if overlap > best:
            best, framework = overlap, name.split()[0]
    return framework if 4 * best[0] >= len(listed) else None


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
