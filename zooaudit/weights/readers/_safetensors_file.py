"""Checks the header of one safetensors file against its size, and scans its tensors."""

from typing import Any

import orjson

from zooaudit.reading.contract import Rejected, Rows
from zooaudit.reading.one_pass import OnePass
from zooaudit.reading.validation import schema
from zooaudit.weights.dtypes import element_count, stored_bytes
from zooaudit.weights.readers._checkpoint import metadata_row, require_few_tensors
from zooaudit.weights.rows import Tensor
from zooaudit.weights.scan import Stored, scan_file

HEADER_BYTES = 100_000_000
_DTYPES = {
    **{
        f"{letter}{bits}": f"{word}{bits}" for letter, word in (("I", "int"), ("U", "uint")) for bits in (8, 16, 32, 64)
    },
    "BOOL": "bool",
    "F64": "float64",
    "F32": "float32",
    "F16": "float16",
    "BF16": "bfloat16",
    "F8_E5M2": "float8_e5m2",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2FNUZ": "float8_e5m2fnuz",
    "F8_E4M3FNUZ": "float8_e4m3fnuz",
    "F8_E8M0": "float8_e8m0fnu",
    "F6_E2M3": "float6_e2m3fn",
    "F6_E3M2": "float6_e3m2fn",
    "F4": "float4_e2m1fn",
    "C64": "complex64",
}


def survey(file: OnePass) -> Rows:
    length = int.from_bytes(file.at(0, 8), "little")
    if length > HEADER_BYTES:
        raise Rejected("over_limit", f"its header claims {length:,} bytes, and the format allows {HEADER_BYTES:,}")
    try:
        header = orjson.loads(file.at(8, length))
    except orjson.JSONDecodeError as error:
        raise Rejected("invalid_json", f"its header is not valid JSON at byte {8 + error.pos:,}: {error.msg}") from None
    rules = schema("safetensors")
    if problem := rules.violation(header, quickly=True):
        raise Rejected.because(problem)
    yield from (metadata_row(*pair) for pair in (header.pop("__metadata__", None) or {}).items())
    require_few_tensors(len(header))
    tensors = [_stored(name, entry, 8 + length) for name, entry in header.items()]
    _require_exact_cover(file, tensors, 8 + length)
    yield from scan_file(file, tensors)


def _stored(name: str, entry: dict[str, Any], data_start: int) -> Stored:
    dtype, shape = _DTYPES.get(entry["dtype"], entry["dtype"]), [int(size) for size in entry["shape"]]
    begin, end = map(int, entry["data_offsets"])
    elements = element_count(shape)
    if elements is None or end < begin or stored_bytes(dtype, elements) not in (None, end - begin):
        message = f"the tensor {name} has {end - begin:,} bytes, which does not fit {dtype} of shape {shape}"
        raise Rejected("bad_tensor", message, pointer=f"/{name}")
    return Stored(Tensor(name, dtype, shape, elements, end - begin), data_start + begin, end - begin)


def _require_exact_cover(file: OnePass, tensors: list[Stored], position: int) -> None:
    for tensor, offset, size in sorted(tensors, key=lambda each: (each.offset, each.size)):
        if offset != position:
            fault = "overlaps the one before it" if offset < position else "has a gap before it"
            raise Rejected("bad_tensor", f"the tensor {tensor.name} {fault}", pointer=f"/{tensor.name}")
        file.require(offset, size, f"the tensor {tensor.name}")
        position += size
    if position < file.size:
        message = f"it has {file.size - position:,} bytes after its last tensor, so the safetensors library refuses it"
        raise Rejected("trailing_bytes", message)
