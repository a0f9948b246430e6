"""ONNX types: their names, their shapes, and how a stated one joins an inferred one."""

from collections.abc import Iterable

from onnx import TensorProto, TypeProto

from zooaudit.graphs.readers.onnx.graph import Shape, Value
from zooaudit.graphs.readers.onnx.tensors import MOST_DIMENSIONS

ELEMENT_NAMES = {number: name.lower() for name, number in TensorProto.DataType.items() if number}
ELEMENT_NUMBERS = {name: number for number, name in ELEMENT_NAMES.items()}


def spelling(proto: TypeProto | None) -> str | None:
    """As in the tables of ONNX Runtime: `float`, `seq(int64)`, `map(string,float)`. None if it is not fully known."""
    if proto is None:
        return None
    match proto.WhichOneof("value"):
        case "tensor_type":
            return ELEMENT_NAMES.get(proto.tensor_type.elem_type)
        case "sparse_tensor_type":
            outer, inner = "sparse_tensor", [ELEMENT_NAMES.get(proto.sparse_tensor_type.elem_type)]
        case "sequence_type":
            outer, inner = "seq", [spelling(proto.sequence_type.elem_type)]
        case "optional_type":
            outer, inner = "optional", [spelling(proto.optional_type.elem_type)]
        case "map_type":
            outer, inner = "map", [ELEMENT_NAMES.get(proto.map_type.key_type), spelling(proto.map_type.value_type)]
        case _:
            return None
    return f"{outer}({','.join(filter(None, inner))})" if all(inner) else None


def tensor_type(element: int, shape: Iterable[int | None] | None = None) -> TypeProto:
    proto = TypeProto()
    proto.tensor_type.elem_type = element
    if shape is not None:
        proto.tensor_type.shape.SetInParent()
        for size in shape:
            proto.tensor_type.shape.dim.add(dim_value=size if size is not None and 0 <= size < 2**63 else None)
    return proto


def shape_of(proto: TypeProto | None) -> Shape | None:
    """Some exporters write -1 for an open dimension."""
    if proto is None or not proto.tensor_type.HasField("shape") or len(proto.tensor_type.shape.dim) > MOST_DIMENSIONS:
        return None
    dims = proto.tensor_type.shape.dim
    return tuple(dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else None for dim in dims)


def assign(value: Value, proto: TypeProto | None, shape: Shape | None) -> None:
    if proto is not None and proto.HasField("tensor_type"):
        value.data_type, value.shape = proto.tensor_type.elem_type, shape
        value.type = tensor_type(value.data_type, shape) if value.data_type else None
    else:
        value.type, value.shape, value.data_type = proto if spelling(proto) else None, None, 0


def agree(ours: Shape, theirs: Shape) -> bool:
    return len(ours) == len(theirs) and all(
        None in pair or pair[0] == pair[1] for pair in zip(ours, theirs, strict=True)
    )


def joined(inferred: Shape | None, stated: Shape | None, *, doubt_both: bool) -> Shape | None:
    """Each fills the gaps of the other. Where they disagree, the inferred one holds, or only what both say."""
    if inferred is None or stated is None:
        return stated if inferred is None else inferred
    if agree(inferred, stated):
        return tuple(theirs if ours is None else ours for ours, theirs in zip(inferred, stated, strict=True))
    if not doubt_both:
        return inferred
    if len(inferred) != len(stated):
        return None
    return tuple(ours if ours == theirs else None for ours, theirs in zip(inferred, stated, strict=True))
