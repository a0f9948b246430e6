"""The table of ONNX Runtime: takes a release such as "1.20", gives its limits, schemas and CPU kernels.

`benchmarks/onnx_runtime/write_table.py` writes it from the wheels. All releases share one file.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import orjson

from zooaudit.operators.defaults import spelled
from zooaudit.operators.rows import CatalogAttr, CatalogOp

NAME = "onnxruntime"


class Formal(NamedTuple):
    """An input or output of an operator."""

    name: str
    type: str  # a type, or a variable in the schema's `types`
    number: str  # 1; ? if optional; * for many of one type; mixed for many of any types


class Schema(NamedTuple):
    """One version of an operator."""

    since: int
    deprecated: bool = False
    inputs: tuple[Formal, ...] = ()
    outputs: tuple[Formal, ...] = ()
    counts: Sequence[int] = ()  # fewest and most inputs, fewest and most outputs
    attributes: Mapping[str, tuple[str, bool, Any]] = {}  # type, whether it is required, default
    types: Mapping[str, frozenset[str]] = {}
    any_attribute: bool = False  # it lets unknown attributes pass
    only: Mapping[str, list[str]] = {}  # the words that its kernels take for an attribute
    never: Mapping[str, list[int]] = {}  # numbers that its kernels refuse for an attribute

    def allowed(self, formal: Formal) -> frozenset[str]:
        return self.types.get(formal.type) or frozenset([formal.type])


class Kernel(NamedTuple):
    since: int  # this and `until` bound the `since` of the schemas that it serves
    until: int
    types: Mapping[str, frozenset[str]]  # by type variable, or by the name of an input


def operator_key(domain: str, op_type: str) -> str:
    return f"{domain}.{op_type}" if domain else op_type


def short_type(written: str) -> str:
    """`seq(tensor(float))` becomes `seq(float)`. ONNX Runtime's schemas and kernels spell maps in two ways."""
    return re.sub(r"\btensor\((\w+)\)", r"\1", written.replace(" ", ""))


def formal_at(formals: Sequence[Formal], slot: int) -> Formal:
    return formals[min(slot, len(formals) - 1)]


@cache
def _table() -> dict[str, Any]:
    table: dict[str, Any] = orjson.loads(files(__package__).joinpath(f"tables/runtimes/{NAME}.json").read_bytes())
    table["type_sets"] = [frozenset(types.split()) for types in table["type_sets"]]
    table["order"] = {release: place for place, release in enumerate(table["releases"])}
    return table


def releases() -> dict[str, dict[str, Any]]:
    """Oldest first, each with its highest `ir_version` and its highest `opsets` by domain."""
    found: dict[str, dict[str, Any]] = _table()["releases"]
    return found


def operator_keys() -> list[str]:
    return list(_table()["operators"])


def _entries(release: str, key: str, part: str) -> Iterator[dict[str, Any]]:
    table = _table()
    order = table["order"]
    for first, last, entry in table["operators"].get(key, {}).get(part, ()):
        if order[first] <= order[release] <= order[last]:
            yield entry | {"types": {name: table["type_sets"][at] for name, at in entry.get("types", {}).items()}}


def schemas(release: str, key: str) -> tuple[Schema, ...]:
    """Oldest first."""
    return _schemas(release, key) if key in _table()["operators"] else ()


@cache
def _schemas(release: str, key: str) -> tuple[Schema, ...]:
    found = []
    for entry in _entries(release, key, "schemas"):
        formals: dict[str, Any] = {
            side: tuple(_formal(each) for each in entry.get(side, ())) for side in ("inputs", "outputs")
        }
        found.append(Schema(**entry | formals))
    return tuple(sorted(found, key=lambda each: each.since))


@cache
def _formal(written: str) -> Formal:
    return Formal(*written.rsplit(" ", 2))


def schema(release: str, key: str, opset: int | None) -> Schema | None:
    """The version that a model of this opset gets. One that does not import the domain gets the newest."""
    return next((each for each in reversed(schemas(release, key)) if opset is None or each.since <= opset), None)


@cache
def kernels(release: str, key: str) -> tuple[Kernel, ...]:
    return tuple(Kernel(**entry) for entry in _entries(release, key, "kernels"))


def error_kind(error: str) -> str:
    """The start of an error of inference, without its numbers."""
    return re.sub(r"-?\d+", "N", error)[:48]


def refuses_error(release: str, key: str, error: str) -> bool | None:
    """Whether the release refuses a node at which the inference of `onnx` fails so. None if that was never tried."""
    kind = error_kind(error)
    return next((entry["refused"] for entry in _entries(release, key, "errors") if entry["error"] == kind), None)


def catalog(release: str) -> Iterator[CatalogOp | CatalogAttr]:
    """A model's opset picks the version of an operator, so an attribute is listed as of the first version that has it.

    The opsets at which an operator has kernels, and their types, are listed as the choices of two more attributes.
    """
    highest = releases()[release]["opsets"]
    for key in operator_keys():
        newest = highest.get(key.rpartition(".")[0])
        versions = [
            each
            for each in _entries(release, key, "schemas")
            if "deprecated" not in each and (newest is None or each["since"] <= newest)
        ]
        if not versions:
            continue
        versions.sort(key=lambda each: each["since"])
        built = list(_entries(release, key, "kernels"))
        opsets = [v["since"] for v in versions if any(k["since"] <= v["since"] <= k["until"] for k in built)]
        # A standard operator without a kernel may still run, as a function of others.
        yield CatalogOp(key, built=bool(opsets) or (False if "." in key else None), unknown_attrs="refused")
        rules = {name: rule for each in reversed(versions) for name, rule in each["attributes"].items()}
        for name, (kind, _, default) in sorted(rules.items()):
            required = all(name in each["attributes"] and each["attributes"][name][1] for each in versions)
            words = sorted({word for each in versions for word in each.get("only", {}).get(name, ()) if word})
            value = None if default is None else spelled(default)
            yield CatalogAttr(key, name, name, kind.lower(), value, required=required, choices=words or None)
        types = sorted({each for kernel in built for allowed in kernel["types"].values() for each in allowed})
        for name, choices in (("(kernel opsets)", [str(opset) for opset in opsets]), ("(kernel types)", types)):
            yield CatalogAttr(key, name, name, required=False, choices=choices)
