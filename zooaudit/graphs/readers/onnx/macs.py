"""Kind, MACs and workload of an ONNX node whose values have their shapes."""

from math import prod
from typing import Any, NamedTuple, cast

from onnx import TensorProto

from zooaudit.graphs.readers.onnx import products
from zooaudit.graphs.readers.onnx.graph import Node, Value
from zooaudit.graphs.readers.onnx.runtime_ops import matrices
from zooaudit.graphs.readers.onnx.shapes import mismatch
from zooaudit.graphs.readers.onnx.tensors import elements, type_name
from zooaudit.operators import workloads
from zooaudit.operators.kinds import op_kind
from zooaudit.operators.rows import Workload

_WEIGHT_SLOTS = dict.fromkeys(
    """Conv ConvInteger FusedConv DeformConv ConvTranspose Gemm FusedGemm GemmFastGelu MatMul MatMulInteger
    MatMulInteger16 MatMulIntegerToFloat DynamicQuantizeMatMul FusedMatMul TransposeMatMul MatMulNBits MatMulBnb4
    """.split(),  # noqa: SIM905
    1,
) | dict.fromkeys(("QLinearConv", "QLinearMatMul", "QGemm"), 3)
PACKED = ("MatMulNBits", "MatMulBnb4")
"""Their weight is bytes; the attributes K and N give its shape."""
_MULTIPLYING_KINDS = ("conv", "deconv", "dense", "matmul", "attention", "recurrent", "fused")
_ALSO_MULTIPLYING = ("SVMClassifier", "SVMRegressor", "DFT", "STFT", "Det", "CausalConvWithState")

Dims = tuple[int, ...]


class Cost(NamedTuple):
    kind: str
    macs: int | None
    workload: Workload | None = None


class _Mismatch(Exception):
    """The shapes cannot fit together."""


def cost(node: Node, attrs: dict[str, Any]) -> Cost:
    """Adds a fault to a node whose input does not fit its weight, which `onnx` does not always notice."""
    if node.is_call:
        return Cost("fused", 0)
    kind, slot = op_kind("onnx", node.op_type), _WEIGHT_SLOTS.get(node.op_type)
    if slot is None:
        return Cost(kind, products.macs(node, attrs) if may_multiply(node) else 0)
    data, weight = node.input(0), node.input(slot)
    if data is None or weight is None or attrs.get("channels_last"):
        return Cost(kind, None)
    if node.op_type in PACKED:
        sizes = attrs.get("K"), attrs.get("N")
        weight = Value(weight.name, fixed=True, shape=sizes if all(isinstance(n, int) for n in sizes) else None)
    if kind == "conv" and weight.shape and weight.shape[1:2] == (1,) and attrs.get("group", 1) != 1:
        kind = "depthwise_conv"
    elif kind == "matmul" and weight.fixed and len(weight.shape or ()) == 2:
        kind = "dense"
    if None in (elements(data.shape), elements(weight.shape)) or any(fault.refused for fault in node.faults):
        return Cost(kind, None)
    left, right = cast(Dims, data.shape), cast(Dims, weight.shape)
    try:
        if node.op_type in ("FusedMatMul", "TransposeMatMul"):
            left, right = matrices(left, right, attrs)
        if kind == "matmul":
            return Cost(kind, elements((*node.outputs[0].shape, left[-1])))  # type: ignore[misc]  # None is caught below
        if kind == "dense":
            workload = _dense(attrs if "Gemm" in node.op_type else {}, left, right, _types(data))
        else:
            workload = _convolution(attrs, left, right, _types(data), transposed=kind == "deconv")
    except _Mismatch as error:
        mismatch(node, str(error))
        return Cost(kind, None)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return Cost(kind, None)
    return Cost(kind, workload.macs, workload)


def may_multiply(node: Node) -> bool:
    """Bias, activations, normalization and lookups count nothing. An operator that nobody knows may do anything."""
    kind = op_kind("onnx", node.op_type)
    is_listed = node.op_type in _ALSO_MULTIPLYING or node.op_type in products.COUNTED
    return is_listed or kind in _MULTIPLYING_KINDS or (kind == "other" and node.schema is None)


def is_counted(node: Node) -> bool:
    """Its MACs follow from its shapes."""
    return node.op_type in _WEIGHT_SLOTS or node.op_type in products.COUNTED or not may_multiply(node)


def _types(data: Value) -> tuple[str, str]:
    if data.data_type in (TensorProto.INT8, TensorProto.UINT8):
        return "int8", "int32"
    return type_name(data.data_type), type_name(data.data_type)


def _dense(attrs: dict[str, Any], left: Dims, right: Dims, types: tuple[str, str]) -> Workload:
    *rows, width = left[::-1] if attrs.get("transA") else left
    inputs, outputs = right[::-1] if attrs.get("transB") else right
    if width != inputs:
        raise _Mismatch(f"the input is {width} wide, but the weight takes {inputs}")
    return workloads.dense(prod(rows), inputs, outputs, *types)


def _convolution(attrs: dict[str, Any], data: Dims, weight: Dims, types: tuple[str, str], transposed: bool) -> Workload:
    rank, groups = len(data) - 2, attrs.get("group", 1)
    channels = weight[0] if transposed else weight[1] * groups
    if len(weight) != len(data) or channels != data[1]:
        raise _Mismatch(f"an input of {list(data)} does not fit a weight of {list(weight)} with group {groups}")
    strides, dilations = (tuple(attrs.get(key) or (1,) * rank) for key in ("strides", "dilations"))
    extra = tuple(attrs.get("output_padding") or (0,) * rank)
    pads, mode = tuple(attrs.get("pads") or (0,) * 2 * rank), attrs.get("auto_pad", "")
    if mode.startswith("SAME") or "output_shape" in attrs:
        spans = [d * (k - 1) + 1 for k, d in zip(weight[2:], dilations, strict=True)]
        axes = list(zip(data[2:], strides, spans, extra, strict=True))
        if transposed:
            sizes = attrs.get("output_shape", [x * step for x, step, _, _ in axes])[-rank:]
            totals = [step * (x - 1) + more + span - y for (x, step, span, more), y in zip(axes, sizes, strict=True)]
        else:
            totals = [max((x - 1) // step * step + span - x, 0) for x, step, span, _ in axes]
        less, more = tuple(total // 2 for total in totals), tuple(total - total // 2 for total in totals)
        pads = less + more if mode == "SAME_UPPER" else more + less
    if max(map(abs, pads)) >= 2**63:
        raise OverflowError
    return workloads.convolution(
        data, weight, strides, pads, dilations, groups, *types, "NCHW", extra if transposed else None
    )
