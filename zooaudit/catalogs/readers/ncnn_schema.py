"""chaiNNer's table of ncnn layers. Gives a `CatalogOp` per layer and a `CatalogAttr` per parameter id."""

import re
from collections.abc import Iterator
from typing import Any

from zooaudit.catalogs.readers._entries import EntryValidator, events, rest
from zooaudit.core.rows import Problem, layout
from zooaudit.operators.defaults import spelled
from zooaudit.operators.rows import Catalog, CatalogAttr, CatalogOp
from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input, Opening, to_json
from zooaudit.reading.validation import schema

WEIGHTS = "weightOrder"
_ID = re.compile(r"-?[0-9]{1,9}")
_SIGN = re.compile(r"[^.]+\.(weightOrder|-?\d+\.param(Phase|Id))")
_IN_COLUMNS = ("paramId", "paramID", "paramPhase", "defaultValue")
_SORTED = Problem(
    "keys_sorted",
    "it was saved with sorted keys, so weightOrder no longer says in which order weights are stored",
    partial=False,
    severity="note",
)


def matches(head: Opening) -> bool:
    if not head.data.startswith(b"{") or not re.search(rb'"(paramPhase|paramId|weightOrder)"', head.data):
        return False
    return any(_SIGN.fullmatch(path) for path, _, _ in events(head))


def read(source: Input) -> Rows:
    document = source.document()
    validator, layer_rules, param_rules = EntryValidator(), schema("ncnn-schema"), schema("ncnn-schema-param")
    layer_shape, param_shape = Fields(layer_rules, "layer"), Fields(param_rules, "layer.id")
    ops: list[CatalogOp] = []
    attrs: list[CatalogAttr] = []
    for name, layer in document.items() if isinstance(document, dict) else ():
        written = {key: layer[key] for key in layer if _ID.fullmatch(key)} if isinstance(layer, dict) else {}
        own = {key: layer[key] for key in layer if key not in written} if isinstance(layer, dict) else layer
        layer_shape.observe(own)
        for param in written.values():
            param_shape.observe(param)
        sound = validator.accepts(layer_rules, own, f"/{name}")
        params = {key: each for key, each in written.items() if validator.accepts(param_rules, each, f"/{name}/{key}")}
        if isinstance(layer, dict):
            ops.append(_op(name, own if sound else {}, complete=sound and len(params) == len(written)))
            attrs += _attrs(name, params)
    yield from layer_shape.fields()
    yield from param_shape.fields()
    if validator.problems and not attrs:
        raise Rejected.because(validator.problems[0])
    if not ops:
        raise Rejected("no_records", "it lists no layer")
    orders = [layer[WEIGHTS] for layer in document.values() if isinstance(layer, dict) and WEIGHTS in layer]
    yield layout("weight names" if any(isinstance(order, list) and order for order in orders) else "weight types")
    if any(isinstance(order, dict) and len(order) > 1 for order in orders) and _is_sorted(document):
        yield _SORTED
        ops = [op._replace(weights=None) if len(op.weights or ()) > 1 else op for op in ops]
    yield from (*validator.problems, Catalog("ncnn"), *ops, *attrs)


def _op(name: str, own: dict[str, Any], *, complete: bool) -> CatalogOp:
    order = own.get(WEIGHTS)
    others = {key: value for key, value in own.items() if key != WEIGHTS or (value and isinstance(value, dict))}
    weights = None if order is None else list(order)
    return CatalogOp(name, weights=weights, complete=complete, extra=to_json(others) if others else None)


def _attrs(op_type: str, params: dict[str, dict[str, Any]]) -> Iterator[CatalogAttr]:
    keys = {param["paramPhase"]: key for key, param in params.items()}
    for key, param in params.items():
        default = param["defaultValue"]
        follows = keys.get(default) if isinstance(default, str) else None
        extra = rest(param, _IN_COLUMNS)
        yield CatalogAttr(op_type, param["paramPhase"], key, None, spelled(default), follows, extra=extra)


def _is_sorted(value: Any) -> bool:
    return not isinstance(value, dict) or (list(value) == sorted(value) and all(map(_is_sorted, value.values())))


READER = Reader(
    format="ncnn-schema",
    kind="catalog",
    title="a chaiNNer ncnn schema",
    notes=(
        "Layers with their parameter ids, names and defaults, and the order of their weights. It states no types. A "
        "bad parameter costs that parameter alone."
    ),
    schemas=("ncnn-schema", "ncnn-schema-param"),
    matches=matches,
    read=read,
    promised_by=r"(ncnn_)?param_schema(_converted)?\.json",
)
