"""MACs of the ONNX operators that are several products in one: Einsum, recurrent layers and attention."""

from collections.abc import Callable, Mapping
from math import prod
from typing import Any

from zooaudit.graphs.readers.onnx.graph import Node
from zooaudit.graphs.readers.onnx.runtime_ops import output_shapes

Attrs = Mapping[str, Any]
Shapes = list[Any]
"""Of the inputs. One that is left out is (), and one that is not known None, on which every rule fails."""


def macs(node: Node, attrs: Attrs) -> int | None:
    rule = COUNTED.get(node.op_type)
    shapes: Shapes = [value.shape if value else () for value in node.inputs] + [()] * 12
    try:
        count = rule(node, shapes, attrs) if rule else None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return None
    return count if isinstance(count, int) and 0 <= count < 2**63 else None


def _length(cache: Any, axis: int) -> int:
    length: int = 0 if cache == () else cache[axis]
    return length


def _einsum(node: Node, s: Shapes, attrs: Attrs) -> int | None:
    """With more than two operands, the count depends on the order in which a runtime takes them."""
    if len(node.inputs) != 2:
        return 0 if len(node.inputs) == 1 else None
    sizes: dict[str | int, int] = {}
    for term, shape in zip(attrs["equation"].replace(" ", "").partition("->")[0].split(","), s[:2], strict=True):
        before, _, after = term.partition("...")
        indexes: list[str | int] = [*before, *range(len(before) + len(after) - len(shape), 0), *after]
        for index, size in zip(indexes, shape, strict=True):
            sizes[index] = size if sizes.get(index, 1) == 1 else sizes[index]
    return prod(sizes.values())


def _recurrent(_: Node, s: Shapes, attrs: Attrs) -> int:
    """At each step, every sequence of the batch meets every weight once."""
    return prod(s[0][:2]) * (prod(s[1]) + prod(s[2]))


def _attention(node: Node, s: Shapes, attrs: Attrs) -> Any:
    if node.domain:
        return _projecting_attention(node, s, attrs)
    query, key, value = s[:3]
    if len(query) == 3:
        (batch, queries, width), keys = query, key[1]
        width += value[2] // attrs["kv_num_heads"] * attrs["q_num_heads"]
    else:
        (batch, heads, queries, size), keys = query, key[2]
        width = heads * (size + value[3])
    return batch * queries * (keys + _length(s[4], 2)) * width


def _projecting_attention(node: Node, s: Shapes, attrs: Attrs) -> Any:
    """ONNX Runtime's own Attention also makes the queries, keys and values from its input."""
    if attrs.get("past_present_share_buffer"):
        return None
    batch, length, _ = s[0]
    query, _, value = attrs.get("qkv_hidden_sizes") or [s[1][1] // 3] * 3
    keys = length + _length(s[8 if node.op_type == "QAttention" else 4], 3)
    return batch * length * (prod(s[1]) + keys * (query + value))


def _cached_attention(node: Node, s: Shapes, attrs: Attrs) -> Any:
    """The cache that it returns has all the keys."""
    if None in (s[1], s[6 if node.op_type == "MultiHeadAttention" else 3]):
        return None
    shapes: Shapes = list(output_shapes(node))
    (batch, queries, width), (_, _, keys, size), _ = shapes
    return batch * queries * keys * (attrs["num_heads"] * size + width)


def _linear_model(_: Node, s: Shapes, attrs: Attrs) -> Any:
    return prod(s[0][:-1]) * len(attrs["coefficients"])


COUNTED: dict[str, Callable[[Node, Shapes, Attrs], Any]] = {
    "Einsum": _einsum,
    **dict.fromkeys(("LSTM", "GRU", "RNN", "DynamicQuantizeLSTM"), _recurrent),
    "Attention": _attention,
    "QAttention": _projecting_attention,
    **dict.fromkeys(("MultiHeadAttention", "GroupQueryAttention"), _cached_attention),
    **dict.fromkeys(("LinearClassifier", "LinearRegressor"), _linear_model),
}
