"""An OpenVINO layer's cost, and whether OpenVINO knows its operator."""

import re
from collections.abc import Iterator
from functools import cache
from math import prod

from zooaudit.graphs.readers import _shaped
from zooaudit.graphs.readers._shaped import Dims, Node
from zooaudit.graphs.rows import Fault
from zooaudit.operators import runtimes
from zooaudit.operators.rows import Workload

_RECURRENT_WEIGHTS = {"LSTMSequence": 4, "GRUSequence": 3, "RNNSequence": 3, "LSTMCell": 3, "GRUCell": 2, "RNNCell": 2}
"""The input that is W. R follows it."""
_MAY_MULTIPLY = ("conv", "deconv", "matmul", "attention", "recurrent")
_ALSO_IN_OPSET_1 = ("mvn", "roipooling", "reorgyolo")  # old converters wrote them so, and OpenVINO allows it


@cache
def _opsets() -> dict[str, list[int]]:
    """By operator, in lower case, since OpenVINO ignores case."""
    table = runtimes.table(str(runtimes.default("openvino")))
    return {name.lower(): entry["opsets"] for name, entry in table["operators"].items()}


@cache
def _newest_opset() -> int:
    return max(map(max, _opsets().values()))


def faults(op_type: str, version: str) -> Iterator[Fault]:
    opsets, opset = _opsets().get(op_type.lower()), re.fullmatch(r"opset(\d{1,9})", version)
    if not opset and (opsets or version != "extension"):
        message = f"{op_type} cannot be judged: its opset `{version}` is not a public one"
        yield Fault("unjudged_op", op_type, message, False, severity="note")
    elif opset and int(opset[1]) > _newest_opset():
        yield Fault("unknown_op", op_type, f"{op_type} is of {version}, and the newest is opset{_newest_opset()}", True)
    elif not opsets:
        yield Fault("unknown_op", op_type, f"there is no operator {op_type}; `custom_ops` declares extensions", True)
    elif opset and int(opset[1]) not in opsets and op_type.lower() not in _ALSO_IN_OPSET_1:
        yield Fault("unknown_op", op_type, f"{version} has no operator {op_type}, which opset{opsets[0]} has", True)


def cost(node: Node) -> Workload | int | None:
    match node.op_type:
        case "Convolution" | "GroupConvolution" | "ConvolutionBackpropData" | "GroupConvolutionBackpropData":
            return _convolution(node)
        case "MatMul":
            left, right = (node.attrs.get(f"transpose_{side}", "").lower() in ("true", "1") for side in "ab")
            return _shaped.matrix_product(node, left_transposed=left, right_transposed=right)
        case "ScaledDotProductAttention":
            queries, keys, values = (node.operand(slot).dims for slot in range(3))
            return prod(queries[:-1]) * keys[-2] * (keys[-1] + values[-1])
    if slot := _RECURRENT_WEIGHTS.get(node.op_type):
        return _shaped.recurrent(node, (node.operand(slot), node.operand(slot + 1)))
    return None if node.kind in _MAY_MULTIPLY or node.op_type.lower() not in _opsets() else 0


def _convolution(node: Node) -> Workload:
    data, kernel, groups = node.operand(0).dims, node.operand(1).dims, 1
    if node.op_type.startswith("Group"):
        groups, kernel = kernel[0], (kernel[0] * kernel[1], *kernel[2:])
    rank, mode = len(data) - 2, node.attrs.get("auto_pad", "explicit").lower()

    def sizes(name: str, default: int) -> Dims:
        return tuple(map(int, re.findall(r"-?\d{1,18}", node.attrs.get(name, "")))) or (default,) * rank

    strides, dilation = sizes("strides", 1), sizes("dilations", 1)
    padding = (0,) * 2 * rank if mode == "valid" else sizes("pads_begin", 0) + sizes("pads_end", 0)
    if node.kind == "deconv":
        extra = sizes("output_padding", 0)
        return _shaped.convolution(node, data, kernel, strides, padding, dilation, groups, output_padding=extra)
    if mode.startswith("same"):
        padding = _shaped.same_padding(data[2:], kernel[2:], strides, dilation, more_after=mode == "same_upper")
    return _shaped.convolution(node, data, kernel, strides, padding, dilation, groups)
