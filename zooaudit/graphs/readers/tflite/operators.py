"""A TFLite operator's type, options and cost, and what the stock interpreter has against it."""

import hashlib
import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from zooaudit.graphs.readers import _shaped
from zooaudit.graphs.readers._shaped import Node
from zooaudit.graphs.readers.tflite.flatbuffer import Table
from zooaudit.graphs.rows import Fault
from zooaudit.operators import runtimes
from zooaudit.operators.rows import Workload

_CUSTOM = 32
_OPTIONS = (("options", 3, 4), ("options_2", 11, 12))
"""The two unions that hold an operator's options: their name in our table, and the fields of type and value."""
_CUSTOM_OPTIONS = 5
_ONLY_DELEGATED = ("Convolution2DTransposeBias", "MaxPoolingWithArgmax2D", "MaxUnpooling2D")
_NOT_COUNTED = ("CONV_3D_TRANSPOSE", "STABLEHLO_CONVOLUTION", "STABLEHLO_DOT_GENERAL", "STABLEHLO_CUSTOM_CALL")


class Code(NamedTuple):
    op_type: str
    version: int
    is_custom: bool


@cache
def _table() -> dict[str, Any]:
    return runtimes.table(str(runtimes.default("tflite")))


@cache
def _builtins() -> dict[int, str]:
    return {entry["code"]: name for name, entry in _table()["operators"].items()}


def code(table: Table) -> Code:
    """Older converters fill only the first field, which cannot go above 127."""
    number, version = max(table.number(0, "b"), table.number(3, "i")), table.number(2, "i", 1)
    if number == _CUSTOM:
        return Code(table.text(1) or "CUSTOM", version, True)
    return Code(_builtins().get(number, f"BUILTIN_{number}"), version, False)


def faults(code: Code) -> Iterator[Fault]:
    name, entry = code.op_type, _table()["operators"].get(code.op_type)
    if code.is_custom and name in _ONLY_DELEGATED:
        message = f"{name} cannot be judged: it loads only where the XNNPACK delegate takes it"
        yield Fault("unjudged_op", name, message, False, severity="note")
    elif code.is_custom and (not entry or entry["code"] != _CUSTOM):
        remedy = "it needs the Flex delegate" if name.startswith("Flex") else "`custom_ops` declares your own"
        yield Fault("unknown_op", name, f"there is no custom operator {name}; {remedy}", True)
    elif not entry:
        yield Fault("unknown_op", name, f"there is no operator {name}: a newer converter wrote it", True)
    elif not entry["newest_version"]:
        yield Fault("unknown_op", name, f"the interpreter has no kernel for {name}", True)
    elif not entry["oldest_version"] <= code.version <= entry["newest_version"]:
        known = f"{entry['oldest_version']} to {entry['newest_version']}"
        yield Fault("op_version", name, f"{name} has version {code.version}, and the kernel takes {known}", True)


def options(operator: Table) -> tuple[dict[str, Any], dict[str, Any]]:
    """All of them, and those that differ from their default."""
    found, changed = {}, {}
    for union, type_field, value_field in _OPTIONS:
        rules = _table()[union].get(str(operator.number(type_field, "B")), ())
        table = operator.table(value_field) if rules else None
        for name, field, kind, default in rules if table else ():
            assert table
            found[name] = _option(table, field, kind, default)
            if found[name] != default:
                changed[name] = found[name]
    if custom := operator.bytes(_CUSTOM_OPTIONS):
        found["custom_options"] = changed["custom_options"] = hashlib.sha256(custom).hexdigest()[:16]
    return found, changed


def _option(table: Table, field: int, kind: str, default: Any) -> Any:
    """`kind` is a code of `struct`, in brackets for a vector; or `text`."""
    if kind == "text":
        return table.text(field)
    if kind.startswith("["):
        return [_plain(number) for number in table.numbers(field, kind[1])[: _shaped.SMALL]]
    return _plain(table.number(field, kind, default))


def _plain(number: Any) -> Any:
    if isinstance(number, float):
        return float(f"{number:.7g}") if math.isfinite(number) else str(number)
    return number


def cost(node: Node) -> Workload | int | None:
    match node.op_type:
        case "CONV_2D" | "DEPTHWISE_CONV_2D" | "CONV_3D":
            return _convolution(node)
        case "TRANSPOSE_CONV":
            return _transposed(node)
        case "FULLY_CONNECTED":
            return _shaped.dense(node, *node.operand(1).dims)
        case "BATCH_MATMUL":
            left, right = (bool(node.attrs.get(name)) for name in ("adj_x", "adj_y"))
            return _shaped.matrix_product(node, left_transposed=left, right_transposed=right)
    if node.kind == "recurrent":
        return _shaped.recurrent(node, (value for value in node.inputs[1:] if value and value.fixed))
    is_unknown = node.op_type not in _table()["operators"]
    return None if is_unknown or node.op_type in _NOT_COUNTED else 0


def _convolution(node: Node) -> Workload:
    batch, *sizes, channels = node.operand(0).dims
    if node.op_type == "CONV_3D":
        *window, per_group, outputs = node.operand(1).dims
    elif node.op_type == "CONV_2D":
        outputs, *window, per_group = node.operand(1).dims
    else:
        per_group, *window, outputs = node.operand(1).dims
    axes = "dhw"[-len(sizes) :]
    strides = tuple(node.attrs[f"stride_{axis}"] for axis in axes)
    dilation = tuple(node.attrs[f"dilation_{axis}_factor"] for axis in axes)
    padding = (0,) * 2 * len(sizes)
    if node.attrs["padding"] == 0:  # SAME
        padding = _shaped.same_padding(tuple(sizes), tuple(window), strides, dilation)
    data, kernel, layout = (batch, channels, *sizes), (outputs, per_group, *window), f"N{axes.upper()}C"
    return _shaped.convolution(node, data, kernel, strides, padding, dilation, channels // per_group, layout=layout)


def _transposed(node: Node) -> Workload:
    batch, *sizes, channels = node.operand(2).dims
    outputs, *window, _ = node.operand(1).dims
    strides, results = (node.attrs["stride_h"], node.attrs["stride_w"]), (node.outputs[0].shape or ())[1:3]
    axes = zip(sizes, strides, window, results, strict=True)
    totals = [step * (size - 1) + taps - (result or 0) for size, step, taps, result in axes]
    before = tuple(max(total, 0) // 2 for total in totals)
    after = tuple(max(total, 0) - less for total, less in zip(totals, before, strict=True))
    data, kernel, extra = (batch, channels, *sizes), (channels, outputs, *window), tuple(max(-n, 0) for n in totals)
    return _shaped.convolution(
        node, data, kernel, strides, before + after, (1, 1), 1, layout="NHWC", output_padding=extra
    )
