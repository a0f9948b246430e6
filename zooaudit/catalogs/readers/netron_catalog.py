"""Netron's operator metadata, nested or flat. Gives a `CatalogOp` per name, with its `CatalogAttr`s."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from zooaudit.catalogs.readers._entries import EntryValidator, events, rest
from zooaudit.core.rows import layout
from zooaudit.operators.defaults import spelled
from zooaudit.operators.rows import Catalog, CatalogAttr, CatalogOp
from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input, Opening, to_json
from zooaudit.reading.validation import schema

Entry = dict[str, Any]

_SIGNS = {"attributes.item.name", "inputs.item.name", "outputs.item.name"}
_OTHERS = {"type", "stateMutability", "ph", "op", "op_type", "id"}  # lists of contract calls, events and nodes
_IN_COLUMNS = ("name", "category", "identifier", "operator", "attributes")


def matches(head: Opening) -> bool:
    """Many lists have objects with a `name` and `inputs`, so a key that is typical of Netron is needed too."""
    if not re.match(rb"\[\s*\{", head.data) or b'"name"' not in head.data:
        return False
    paths = {path.removeprefix("item.").removeprefix("schema.") for path, _, _ in events(head)}
    if "name" not in paths or paths & _OTHERS:
        return False
    if paths & {"attributes.item.default", "attributes.item.visible"} or (paths & _SIGNS and "category" in paths):
        return True
    return len(paths & _SIGNS) > 1 or (bool(paths & {"identifier", "operator"}) and "attributes.item.name" in paths)


def read(source: Input) -> Rows:
    document = source.document()
    validator, rules = EntryValidator(), schema("netron-catalog")
    shape = Fields(rules)
    entries: dict[str, list[Entry]] = defaultdict(list)
    damaged: set[str] = set()
    layouts = set()
    for number, written in enumerate(document if isinstance(document, list) else ()):
        entry = written
        if isinstance(written, dict) and isinstance(written.get("schema"), dict):
            entry = {**written["schema"], **{key: value for key, value in written.items() if key != "schema"}}
            layouts.add("nested")
        elif isinstance(written, dict) and len(written) > 1:
            layouts.add("flat")
        shape.observe(entry)
        if validator.accepts(rules, entry, f"/{number}"):
            entries[entry["name"]].append(entry)
        elif isinstance(entry, dict) and isinstance(entry.get("name"), str) and entry["name"]:
            damaged.add(entry["name"])
    yield from (*shape.fields(), *map(layout, sorted(layouts)))
    if not entries:
        raise (
            Rejected.because(validator.problems[0])
            if validator.problems
            else Rejected("no_records", "it lists no operator")
        )
    framework = _framework(entries)
    yield from (*validator.problems, Catalog(framework))
    for name, versions in entries.items():
        versions.sort(key=lambda entry: (entry.get("version", entry.get("since_version", 0)), to_json(entry)))
        merged = {key: value for entry in versions for key, value in entry.items()}
        index = merged.get("identifier", merged.get("operator"))
        category, extra = merged.get("category"), rest(merged, _IN_COLUMNS)
        yield CatalogOp(name, category, index, complete=name not in damaged, extra=extra)
        yield from _attrs(name, versions, by_position=framework == "ncnn")
    yield from (CatalogOp(name, complete=False) for name in sorted(damaged - entries.keys()))


def _attrs(op_type: str, versions: list[Entry], *, by_position: bool) -> Iterator[CatalogAttr]:
    """An operator that is listed more than once has the attributes of all its entries, and the newest entry wins."""
    found: dict[str, Entry] = {}
    for entry in versions:
        for position, attr in enumerate(entry.get("attributes", ())):
            if attr["name"]:
                found[str(position) if by_position else attr["name"]] = attr
    for key, attr in found.items():
        yield CatalogAttr(
            op_type,
            attr["name"],
            key,
            attr.get("type"),
            spelled(attr["default"]) if "default" in attr else None,
            required=attr.get("required"),
            extra=rest(attr, ("name", "type", "default", "required")),
        )


def _framework(entries: dict[str, list[Entry]]) -> str | None:
    from zooaudit.operators.runtimes import closest_framework

    listed = {
        name: {attr["name"] for entry in versions for attr in entry.get("attributes", ())}
        for name, versions in entries.items()
    }
    return closest_framework(listed)


READER = Reader(
    format="netron-catalog",
    kind="catalog",
    title="a Netron operator catalog",
    notes=(
        "Both layouts, with and without `schema`. Its framework is that of the built-in table it overlaps most, and "
        "none if that table has under a quarter of its operators. For ncnn, an attribute's position is its id. An "
        "operator that is listed twice is merged."
    ),
    schemas=("netron-catalog",),
    matches=matches,
    read=read,
    promised_by=r"(mxnet|ncnn|onnx)-(metadata|operator)\.json",
)
