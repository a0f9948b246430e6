"""Types and shapes of the outputs that `onnx` cannot infer: mostly those of ONNX Runtime's own operators."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from onnx import TensorProto, TypeProto

from zooaudit.graphs.readers.onnx.graph import Node, Shape
from zooaudit.graphs.readers.onnx.tensors import attribute_value
from zooaudit.graphs.readers.onnx.types import ELEMENT_NUMBERS, tensor_type
from zooaudit.operators import onnxruntime
from zooaudit.operators.onnxruntime import Schema, formal_at

Attrs = Mapping[str, Any]


class StandIn(NamedTuple):
    """A standard operator that gives the same shapes from some of the inputs."""

    op_type: str
    slots: slice


def _each(op_types: str, value: Any) -> dict[str, Any]:
    return dict.fromkeys(op_types.split(), value)


STAND_INS: dict[str, StandIn] = {
    **_each("FusedConv", StandIn("Conv", slice(2))),
    **_each("FusedGemm", StandIn("Gemm", slice(2))),
    **_each("QGemm", StandIn("Gemm", slice(0, 4, 3))),
    **_each("MatMulIntegerToFloat DynamicQuantizeMatMul MatMulInteger16 GemmFastGelu", StandIn("MatMul", slice(2))),
    **_each("QLinearAdd QLinearMul", StandIn("Add", slice(0, 4, 3))),
    **_each("GreaterOrEqual LessOrEqual", StandIn("Add", slice(2))),
    **_each("QLinearConv", StandIn("Conv", slice(0, 4, 3))),
    **_each("QLinearConcat", StandIn("Concat", slice(2, None, 3))),
    **_each("QLinearAveragePool", StandIn("AveragePool", slice(1))),
    **_each("QLinearGlobalAveragePool", StandIn("GlobalAveragePool", slice(1))),
    **_each("DynamicQuantizeLSTM", StandIn("LSTM", slice(3))),
}
_SAME_SHAPE = """Gelu FastGelu BiasGelu QuickGelu BiasAdd BiasSoftmax GroupNorm GroupNormalization LayerNormalization
    SimplifiedLayerNormalization MeanVarianceNormalization RotaryEmbedding QuantizeLinear DequantizeLinear
    QLinearSigmoid QLinearLeakyRelu QLinearSoftmax Trilu Inverse MoE QMoE ImageScaler Affine Scale ScaledTanh
    ParametricSoftplus ThresholdedRelu"""
_TYPE_ATTRIBUTES = ("to", "dtype", "output_dtype")
_USUAL_TYPES = {"QuantizeLinear": TensorProto.UINT8, "QGemm": TensorProto.FLOAT, "MatMulInteger16": TensorProto.INT32}


@lru_cache(maxsize=2**12)
def _schema(key: str, opset: int | None) -> Schema | None:
    found = (onnxruntime.schema(release, key, opset) for release in reversed(onnxruntime.releases()))
    return next((each for each in found if each and each.outputs), None)


def output_type(node: Node, port: int, opset: int | None) -> TypeProto | None:
    """That of an input with the same type variable, else the only one allowed, else what an attribute says."""
    schema = _schema(onnxruntime.operator_key(node.domain, node.op_type), opset)
    if schema is None or (formal := formal_at(schema.outputs, port)).number == "mixed":
        return None
    for slot, value in enumerate(node.inputs if schema.inputs else ()):
        if value and formal_at(schema.inputs, slot).type == formal.type and formal.type in schema.types:
            return tensor_type(value.data_type) if value.data_type else value.type
    allowed = schema.allowed(formal)
    element = ELEMENT_NUMBERS.get(min(allowed)) if len(allowed) == 1 else None
    for key in _TYPE_ATTRIBUTES:
        element = element or (node.attributes[key].i if key in node.attributes else None)
    if port and node.op_type.endswith("LayerNormalization"):  # their statistics
        element = node.attributes["stash_type"].i if "stash_type" in node.attributes else element or TensorProto.FLOAT
    if node.op_type.endswith("Like") and (model := node.input(1 if node.op_type == "CastLike" else 0)):
        element = element or model.data_type
    element = element or _USUAL_TYPES.get(node.op_type)
    return tensor_type(element) if element and element in ELEMENT_NUMBERS.values() else None


def output_shapes(node: Node) -> Sequence[Shape | None]:
    """Of the first outputs. Empty where there is no rule, or a size that it needs is not known."""
    attrs = {key: attribute_value(attribute) for key, attribute in node.attributes.items()}
    shapes = [value.shape if value else None for value in node.inputs] + [None] * 8
    try:
        if node.op_type == "GatherBlockQuantized" and (table := node.input(0)) and table.data_type == TensorProto.UINT8:
            *rows, packed = table.shape or ()
            shapes[0] = (*rows, packed and packed * 8 // attrs.get("bits", 4))
        return _RULES[node.op_type](shapes, attrs) if node.op_type in _RULES else []
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return []


def matrices(left: Sequence[Any], right: Sequence[Any], attrs: Attrs) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """The operands of a FusedMatMul, as a MatMul would get them."""

    def turned(shape: Sequence[Any], side: str) -> tuple[Any, ...]:
        if attrs.get(f"transBatch{side}"):
            shape = (*shape[1:-1], shape[0], shape[-1])
        return (*shape[:-2], shape[-1], shape[-2]) if attrs.get(f"trans{side}") and len(shape) > 1 else tuple(shape)

    return turned(left, "A"), turned(right, "B")


def _fused_matmul(s: list[Any], attrs: Attrs) -> list[Shape]:
    (*ours, rows, _), (*theirs, _, columns) = matrices(s[0], s[1], attrs)
    rank = max(len(ours), len(theirs))
    padded = ([1] * (rank - len(each)) + each for each in (ours, theirs))
    return [(*(b if a == 1 else a for a, b in zip(*padded, strict=True)), rows, columns)]


def _attention(s: list[Any], attrs: Attrs) -> list[Shape]:
    return [(*s[0][:2], attrs["qkv_hidden_sizes"][2] if "qkv_hidden_sizes" in attrs else s[1][1] // 3)]


def _multi_head_attention(s: list[Any], attrs: Attrs) -> list[Shape]:
    (batch, queries, _), heads = s[0], attrs["num_heads"]
    keys, values = ((batch, heads, x[1], x[2] // heads) if len(x) == 3 else x for x in s[1:3])
    length = keys[2] + (s[6][2] if s[6] else 0)
    return [(batch, queries, heads * values[3]), *((batch, heads, length, x[3]) for x in (keys, values))]


def _group_query_attention(s: list[Any], attrs: Attrs) -> list[Shape]:
    (batch, queries, width), heads, shared = s[0], attrs["num_heads"], attrs["kv_num_heads"]
    size = width // (heads if s[1] else heads + 2 * shared)  # without a key, the query holds all three
    present = (batch, shared, (s[1] or s[0])[1] + (s[3][2] if s[3] else 0), size)
    return [(batch, queries, heads * size), present, present]


def _embedding(s: list[Any], _: Attrs) -> list[Shape]:
    return [(*s[0], s[2][1]), s[0][:1], (*s[0], s[2][1])]


def _gather_blocks(s: list[Any], attrs: Attrs) -> list[Shape]:
    axis = attrs.get("gather_axis", 0) % len(s[0])
    return [(*s[0][:axis], *s[1], *s[0][axis + 1 :])]


_RULES: dict[str, Callable[[list[Any], Attrs], Sequence[Shape | None]]] = {
    **_each(_SAME_SHAPE, lambda s, _: [s[0]]),
    **_each("SkipLayerNormalization SkipSimplifiedLayerNormalization", lambda s, _: [s[0], None, None, s[0]]),
    **_each("MatMulNBits MatMulBnb4", lambda s, attrs: [(*s[0][:-1], attrs["N"])]),
    **_each("FusedMatMul TransposeMatMul", _fused_matmul),
    **_each("Attention QAttention", _attention),
    **_each("EmbedLayerNormalization QEmbedLayerNormalization", _embedding),
    "GatherBlockQuantized": _gather_blocks,
    "MultiHeadAttention": _multi_head_attention,
    "GroupQueryAttention": _group_query_attention,
}
