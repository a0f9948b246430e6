"""Describe an ncnn layer from its type and parameters alone, without its graph."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from zooaudit.graphs.readers.ncnn import expressions, tables
from zooaudit.graphs.readers.ncnn.tables import RELEASES, Values, Weight
from zooaudit.graphs.readers.ncnn.values import Flaw, Written, bits_as_float, float32, float_as_bits
from zooaudit.operators.kinds import op_kind
from zooaudit.reading.input import to_json

_EMPTY: dict[str, Any] = {"int": 0, "float": 0.0, "int_array": [], "float_array": [], "string": ""}
_FORMS = {int: "a number", float: "a number", list: "an array", str: "a string"}
# Converters write these floats as ints, and the layer works as meant.
_INTS_MEANT = {("PriorBox", "step_width"), ("PriorBox", "step_height"), ("Yolov3DetectionOutput", "mask")}
_RETIRED = {
    "Reshape": ("reshape_permute_ignored", "20250428", ("permute",), "the elements come out in another order"),
    "ExpandDims": (
        "expanddims_flags_ignored",
        "20260113",
        ("expand_w", "expand_h", "expand_d", "expand_c"),
        "the blob keeps its rank; use axes (id 3)",
    ),
}
_MARKERS = {"Softmax": "an axis without `1=1`", "Reduction": "axes without `5=1`"}


@dataclass(eq=False)
class Layer:
    """Shared by all layers that are written alike, so it is never changed, and hashes by identity."""

    op_type: str
    kind: str
    known: bool  # some built-in table has the type
    sound: bool  # ncnn reads its values as intended, so sizes can be computed from them
    given: dict[int, Any]  # by id, as ncnn reads them
    values: Values
    written: dict[str, Any]  # by id, for the schema
    attrs: bytes
    attr_keys: list[str]
    essence: str
    flaws: list[Flaw]
    rest: str
    parameters: int | None = None
    _weights: dict[str, list[Weight] | None] = field(default_factory=dict)

    def weights(self, release: str) -> list[Weight] | None:
        if release not in self._weights:
            found = tables.weights(self.op_type, release, self.given)
            self._weights[release] = found if self.sound or not _has_weights(self.op_type, release) else None
        return self._weights[release]


def build(op_type: str, written: Written) -> Layer:
    rules, release = tables.parameters(op_type), tables.newest_with(op_type)
    flaws, given, sound = list(written.flaws), {}, written.sound
    for key, value in written.values.items():
        if rule := rules.get(key):
            given[key], flaw = _as_read(op_type, key, rule, value)
            if flaw and written.sound:
                flaws.append(flaw)
                sound = sound and flaw.code != "float_for_int"
    values = tables.effective(rules, given)
    if sound:
        heard = {key: value for key, value in given.items() if key not in written.swallowed}
        flaws += [*_refusals(op_type, heard), *_retired(op_type, values), *_weight_size(op_type, values)]
        flaws += _malformed(op_type, values)
    plain = {key: _storable(value) for key, value in written.values.items()}
    layer = Layer(
        op_type=op_type,
        kind=_kind(op_type, values) if release else op_kind("ncnn", op_type),
        known=release is not None,
        sound=sound,
        given=given,
        values=values,
        written={str(key): value for key, value in plain.items()},
        attrs=to_json({rules[key]["name"] if key in rules else str(key): value for key, value in plain.items()}),
        attr_keys=[str(key) for key in plain if key < tables.SHAPE_HINTS],
        essence=to_json(dict(_essence(op_type, written.values, given, values))).decode(),
        flaws=flaws,
        rest=written.rest,
    )
    if release and (weights := layer.weights(release)) is not None:
        layer.parameters = sum(weight.elements for weight in weights if not weight.quant_scale)
    return layer


def kernel_size(values: Values) -> int:
    return math.prod(values.get(f"kernel_{axis}", 1) for axis in "dhw")


def _has_weights(op_type: str, release: str) -> bool:
    return bool((tables.entry(op_type, release) or {}).get("weights"))


def _as_read(op_type: str, key: int, rule: dict[str, Any], value: Any) -> tuple[Any, Flaw | None]:
    """Return the value as ncnn reads it. ncnn does not convert between int and float; it reinterprets the bits."""
    name, empty = rule["name"], _EMPTY[rule["type"]]
    subject, where = f"{op_type} {name}", f"{name} (id {key})"
    if (found := _FORMS[type(value)]) != (wanted := _FORMS[type(empty)]):
        message = f"has {found} for {where}, where ncnn reads {wanted}, so the value is lost"
        return empty, Flaw("value_lost", subject, message) if value or rule.get("default") != empty else None
    if isinstance(value, str):
        return value, None
    numbers = value if isinstance(value, list) else [value]
    if rule["type"].startswith("float"):
        read = [bits_as_float(each) if isinstance(each, int) else float32(each) for each in numbers]
        wrong = [at for at, each in enumerate(numbers) if each and isinstance(each, int)]
        if (op_type, name) in _INTS_MEANT:
            read = [-233.0 if each == -233 else number for each, number in zip(numbers, read, strict=True)]
            wrong = [at for at in wrong if not abs(read[at]) >= 1]
        code, kinds = "int_for_float", ("the int", "a float")
    else:
        read = [each if isinstance(each, int) else float_as_bits(each) for each in numbers]
        wrong = [at for at, each in enumerate(numbers) if each and isinstance(each, float)]
        code, kinds = "float_for_int", ("the float", "an int")
    flaw = None
    if wrong:
        meant, got = numbers[wrong[0]], read[wrong[0]]
        shown = got if isinstance(got, int) else f"{got:.2g}"
        flaw = Flaw(code, subject, f"has {kinds[0]} {meant} for {where}; ncnn takes its bits for {kinds[1]}: {shown}")
    return read if isinstance(value, list) else read[0], flaw


def _refusals(op_type: str, given: dict[int, Any]) -> Iterator[Flaw]:
    holding: dict[str, list[str]] = {}
    for release in RELEASES:
        for condition in tables.refusals(op_type, release, given):
            holding.setdefault(condition, []).append(release)
    for condition, releases in holding.items():
        message = f"has values that ncnn refuses: {condition}"
        if op_type in _MARKERS:
            message = f"has {_MARKERS[op_type]}, which ncnn refuses as too old: convert the model again"
        yield Flaw("layer_refused", f"{op_type}: {condition}", message, True, tuple(releases))


def _retired(op_type: str, values: Values) -> Iterator[Flaw]:
    if op_type in _RETIRED and not values.get("axes"):
        code, date, names, effect = _RETIRED[op_type]
        if used := [name for name in names if values.get(name)]:
            message = f"sets {' and '.join(used)}, which ncnn ignores from {date} on: {effect}"
            yield Flaw(code, op_type, message, releases=tables.since(date))


def _weight_size(op_type: str, values: Values) -> Iterator[Flaw]:
    """The part of the check on a convolution's weights that needs no input shape."""
    if "weight_data_size" in values and "kernel_w" in values and not values.get("dynamic_weight"):
        size, each = values["weight_data_size"], values["num_output"] * kernel_size(values)
        if size <= 0 or each <= 0 or size % each:
            message = f"has weight_data_size {size}, which is no multiple of num_output x kernel size ({each})"
            yield Flaw("weight_size_mismatch", f"{op_type} weight_data_size", message)


def _malformed(op_type: str, values: Values) -> Iterator[Flaw]:
    """Einsum and Reshape check their text as they load; Crop and Interp fail only when they run."""
    for name in ("equation", "shape_expr", "size_expr", "starts_expr", "ends_expr", "axes_expr"):
        try:
            if name == "equation" and name in values:
                expressions.equation(values[name])
            elif values.get(name):
                expressions.check(values[name])
        except ValueError as error:
            refused = op_type in ("Einsum", "Reshape")
            yield Flaw("bad_expression", f"{op_type} {name}", f"has a malformed {name}: {error}", refused)


def _kind(op_type: str, values: Values) -> str:
    kind = op_kind("ncnn", op_type)
    if kind in ("conv", "depthwise_conv"):
        groups, outputs = values.get("group", 1), values["num_output"]
        one_input_each = values["weight_data_size"] == outputs * kernel_size(values)
        if values.get("dynamic_weight"):
            one_input_each = groups == outputs
        return "depthwise_conv" if groups > 1 and one_input_each else "conv"
    return "dense" if op_type == "Gemm" and values["constantB"] and not values["constantA"] else kind


def _essence(op_type: str, written: dict[int, Any], given: dict[int, Any], values: Values) -> Iterator[tuple[str, Any]]:
    """An Input's size is a hint like id 30, and is compared as the model's input."""
    rules = tables.parameters(op_type)
    for key, value in written.items():
        if key not in rules:
            yield str(key), _canonical(value)
        elif key != tables.SHAPE_HINTS and (op_type != "Input" or key == tables.FEATURE_MASK):
            canonical = _canonical(given[key])
            if canonical != _canonical(tables.default(rules[key], values)):
                yield rules[key]["name"], canonical


def _canonical(value: Any) -> Any:
    """Floats keep the seven digits that ncnn's own tools print."""
    if isinstance(value, list):
        return [_canonical(each) for each in value]
    return _storable(float(f"{float32(value):.7g}") + 0.0) if isinstance(value, float) else value


def _storable(value: Any) -> Any:
    if isinstance(value, list):
        return [_storable(each) for each in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
