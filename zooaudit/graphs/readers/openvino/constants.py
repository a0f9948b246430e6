"""The Const layers of an IR: holds them against the `.bin`, scans them, and counts those that are parameters."""

import re

import numpy as np

from zooaudit.graphs.readers._shaped import INDEX_TYPES, SMALL, Node
from zooaudit.graphs.rows import Fault
from zooaudit.reading.contract import Rejected
from zooaudit.reading.input import Absence, Input
from zooaudit.reading.one_pass import OnePass
from zooaudit.weights.dtypes import element_count, stored_bytes
from zooaudit.weights.rows import Tensor
from zooaudit.weights.scan import Stored, scan_file

_PREFIXES = {"f": "float", "fp": "float", "bf": "bfloat", "i": "int", "u": "uint"}
_DTYPES = {
    "boolean": "bool",
    "bin": "uint1",
    "f8e4m3": "float8_e4m3fn",
    "f8e5m2": "float8_e5m2",
    "f8e8m0": "float8_e8m0fnu",
    "f4e2m1": "float4_e2m1fn",
}
_SETTINGS_AS_INPUTS = ("FakeQuantize", "Interpolate", "Pad")


def dtype(written: str) -> str | None:
    """From the spelling of a port, such as `FP16`, or that of a layer, such as `f16`."""
    name = written.strip().lower()
    if found := re.fullmatch(r"(fp?|bf|i|u)(\d+)", name):
        return _PREFIXES[found[1]] + found[2]
    return None if name in ("", "unspecified", "dynamic", "undefined") else _DTYPES.get(name, name)


def read(source: Input, nodes: list[Node]) -> tuple[list[Tensor], list[Fault]]:
    """Also gives each Const its `parameters`, its weight, and its values if it is a shape or a list of axes."""
    stored = {node: _stored(node) for node in nodes if node.op_type == "Const"}
    data = {value.producer for node in nodes for value in node.inputs[: _data_inputs(node)] if value}
    listed = set()
    for node, (tensor, offset, size) in stored.items():
        node.parameters = tensor.elements * (node in data and tensor.dtype not in INDEX_TYPES)
        if (offset, size) in listed:  # equal constants share their bytes
            stored[node] = Stored(tensor._replace(bytes=0), offset, size)
        listed.add((offset, size))
    tensors = {node: each.tensor for node, each in stored.items()}
    file = next(iter(source.companions.values()), None)
    if fault := _fault_of_file(source, stored):
        return list(tensors.values()), [fault]
    if file:
        with file.raw() as stream:
            scanned = scan_file(OnePass(stream, file.size), list(stored.values()))
            tensors = dict(zip(stored, scanned, strict=True))
            for node, (tensor, offset, size) in stored.items():
                if tensor.dtype in INDEX_TYPES and tensor.elements <= SMALL and not node.faults:
                    stream.seek(offset)
                    node.essence["values"] = np.frombuffer(stream.read(size), tensor.dtype).tolist()
    for node, tensor in tensors.items():
        for value in node.outputs:
            value.weight = tensor
    return list(tensors.values()), []


def _data_inputs(node: Node) -> int | None:
    return 1 if node.op_type in _SETTINGS_AS_INPUTS else None


def _stored(node: Node) -> Stored:
    attrs = node.attrs
    name, shape = dtype(attrs["element_type"]) or "unknown", [int(size) for size in re.findall(r"\d+", attrs["shape"])]
    elements, size = element_count(shape), int(attrs["size"])
    if elements is None:
        raise Rejected("bad_tensor", f"the constant {node.name} has the impossible shape {shape[:32]}", node.line)
    needed = stored_bytes(name, elements)
    if needed is not None and size < needed:
        message = f"the constant {node.name} has {size:,} bytes, and its shape {shape} needs {needed:,}"
        node.faults.append(Fault("tensor_size", "weights", message, True))
    size = size if needed is None else min(size, needed)
    return Stored(Tensor(node.name, name, shape, elements, size), int(attrs["offset"]), size)


def _fault_of_file(source: Input, stored: dict[Node, Stored]) -> Fault | None:
    if not any(each.size for each in stored.values()):
        return None
    for absence in source.absent.values():
        return Fault.of_absent_weights("the .bin beside it", absence)
    (file,) = source.companions.values()
    if file.is_lfs_pointer():
        return Fault.of_absent_weights("the .bin", Absence.POINTER)
    for node, each in stored.items():
        if each.offset + each.size > file.size:
            message = f"the .bin ends after {file.size:,} bytes, before the end of the constant {node.name}"
            return Fault("weights_too_short", "weights", message, True, line=node.line)
    return None
