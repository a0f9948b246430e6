"""Finds the tensors in what a pickle stands for. In PyTorch each tensor is a view of a storage."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from zooaudit.reading.contract import Rejected
from zooaudit.reading.validation import schema
from zooaudit.weights.dtypes import element_count, stored_bytes
from zooaudit.weights.readers._checkpoint import require_few_tensors
from zooaudit.weights.readers.pytorch.pickles import Import, Persistent, Thing, storable

MOST_VISITS = 8
"""A layer may be used in a few places. A pickle that nests such uses could list more tensors than there are atoms."""
_STORAGE_TYPES = {
    "Double": "float64",
    "Float": "float32",
    "Half": "float16",
    "BFloat16": "bfloat16",
    "Long": "int64",
    "Int": "int32",
    "Short": "int16",
    "Char": "int8",
    "Byte": "uint8",
    "Bool": "bool",
    "ComplexFloat": "complex64",
    "ComplexDouble": "complex128",
    "QInt8": "int8",
    "QUInt8": "uint8",
    "QInt32": "int32",
}
_MAKE_TENSOR = ("_rebuild_tensor", "_rebuild_tensor_v2", "_rebuild_tensor_v3", "_rebuild_qtensor")
_WRAP_TENSOR = ("_rebuild_parameter", "_rebuild_parameter_with_state")
_MODULE_PARTS = ("_modules", "_parameters", "_buffers")  # left out of names, as `state_dict` leaves them out


class Storage(NamedTuple):
    key: str
    dtype: str
    bytes: int
    start: int
    """In very old files, a storage can begin at an element of another."""


class View(NamedTuple):
    name: str
    dtype: str
    shape: list[int]
    elements: int
    key: str
    offset: int
    """In bytes, as `span` is."""
    span: int
    is_dense: bool
    """Its values fill the span, in whatever order."""


class Finder:
    def __init__(self, root: Any) -> None:
        self.views: list[View] = []
        self._visits: Counter[int] = Counter()
        self._inside: set[int] = set()
        self._visit(root, "")

    def _visit(self, value: Any, name: str) -> None:
        if not isinstance(value, Thing | tuple) or id(value) in self._inside:
            return
        if isinstance(value, Thing) and (arguments := _tensor_arguments(value)) is not None:
            self.views.append(_view(name or "(tensor)", arguments))
            require_few_tensors(len(self.views))
        elif self._visits[id(value)] < MOST_VISITS:
            self._visits[id(value)] += 1
            self._inside.add(id(value))
            for key, member in _members(value):
                if isinstance(member, Thing | tuple):
                    is_named = isinstance(key, str | int) and key not in _MODULE_PARTS
                    self._visit(member, storable(f"{name}.{key}" if name else key) if is_named else name)
            self._inside.remove(id(value))


def storage(reference: Any) -> Storage | None:
    """None for any other persistent reference, such as the source of a class."""
    match reference:
        case Persistent(("storage", Import(_, kind), str() | int() as key, _, int() as count, *rest)) if count >= 0:
            dtype = _STORAGE_TYPES.get(kind.removesuffix("Storage"), storable(kind))
            start = 0
            match rest:
                case [(_, int() as start, _)]:
                    pass
            return Storage(str(key), dtype, stored_bytes(dtype, count) or count, start)
    return None


def _members(value: Thing | tuple[Any, ...]) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, tuple):
        yield from enumerate(value)
        return
    yield from zip(value.entries[::2], value.entries[1::2], strict=False)
    yield from enumerate(value.items)
    yield None, value.state
    match value.called, value.arguments:
        case Import("collections", "OrderedDict"), (Thing(items=pairs),):  # as Python 2 wrote it
            yield from (tuple(pair.items) for pair in pairs if isinstance(pair, Thing) and len(pair.items) == 2)
        case _, (only,):
            yield None, only
        case _, arguments:
            yield None, arguments


def _tensor_arguments(thing: Thing) -> tuple[Any, ...] | None:
    match thing.called, thing.arguments:
        case Import("torch._utils", name), tuple() as arguments if name in _MAKE_TENSOR:
            return arguments if name == "_rebuild_tensor_v3" else arguments[:4]
        case Import("torch._utils", name), (Thing() as data, *_) if name in _WRAP_TENSOR:
            return _tensor_arguments(data)
        case Import("torch._tensor", "_rebuild_from_type" | "_rebuild_from_type_v2"), (called, _, arguments, *_):
            return _tensor_arguments(Thing(called, arguments))
    return None


def _view(name: str, arguments: tuple[Any, ...]) -> View:
    stored = storage(arguments[0]) if len(arguments) >= 4 else None
    if stored is None:
        raise Rejected("bad_tensor", f"the tensor {name} has no storage in the file")
    start, shape, strides = (_numbers(each) for each in arguments[1:4])
    if problem := schema("pytorch").violation({"offset": start, "shape": shape, "strides": strides}, quickly=True):
        raise Rejected("bad_tensor", f"the tensor {name} is damaged: {problem.message}")
    dtype = storable(arguments[6].name) if len(arguments) > 6 and isinstance(arguments[6], Import) else stored.dtype
    elements, width = element_count(shape), stored_bytes(dtype, 1)
    if elements is None or len(shape) != len(strides):
        raise Rejected("bad_tensor", f"the tensor {name} has the impossible shape {shape}")
    if width is None or not elements:
        return View(name, dtype, shape, elements, stored.key, 0, 0, not elements)
    reach = 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    offset = (start + stored.start) * width
    return View(name, dtype, shape, elements, stored.key, offset, reach * width, _is_dense(shape, strides))


def _numbers(value: Any) -> Any:
    """An integer or a list of them, with None for anything else, so that the schema can judge it."""
    if isinstance(value, Thing):  # a list, or `torch.Size`
        match value.arguments:
            case (tuple() as sizes,):
                value = sizes
            case _:
                value = tuple(value.items)
    if isinstance(value, tuple):
        return [each if type(each) is int and abs(each) < 2**63 else None for each in value[:100]]
    return value if type(value) is int and abs(value) < 2**63 else None


def _is_dense(shape: list[int], strides: list[int]) -> bool:
    expected = 1
    for stride, size in sorted(zip(strides, shape, strict=True)):
        if size > 1 and stride != expected:
            return False
        expected *= size
    return True
