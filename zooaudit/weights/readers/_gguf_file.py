"""Parses the header of one GGUF file and scans its tensors; and checks that a model's splits belong together."""

import struct
from typing import Any

from zooaudit.core.rows import Problem, layout
from zooaudit.reading.contract import Rejected, Rows
from zooaudit.reading.input import Input
from zooaudit.reading.one_pass import OnePass
from zooaudit.reading.validation import schema
from zooaudit.weights.dtypes import DTYPES, element_count, stored_bytes
from zooaudit.weights.readers import _checkpoint
from zooaudit.weights.readers._cursor import Cursor
from zooaudit.weights.readers.gguf import Split
from zooaudit.weights.rows import Metadata, Tensor
from zooaudit.weights.scan import ByteOrder, Stored, scan_file

MOST_KEYS = 100_000
MOST_LIST_ITEMS = 10_000_000
_STRING, _ARRAY = 8, 9
_NUMBERS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))


def _numbered(names: str) -> dict[int, str]:
    """A dash stands for a number that is not in use."""
    return {number: name for number, name in enumerate(names.split()) if name != "-"}


_TENSOR_TYPES = _numbered(
    """float32 float16 Q4_0 Q4_1 - - Q5_0 Q5_1 Q8_0 Q8_1 Q2_K Q3_K Q4_K Q5_K Q6_K Q8_K IQ2_XXS IQ2_XS IQ3_XXS IQ1_S
    IQ4_NL IQ3_S IQ2_S IQ4_XS int8 int16 int32 int64 float64 IQ1_M bfloat16 - - - TQ1_0 TQ2_0 - - - MXFP4 NVFP4 Q1_0"""
)
_FILE_TYPES = _numbered(
    """F32 F16 Q4_0 Q4_1 - - - Q8_0 Q5_0 Q5_1 Q2_K Q3_K_S Q3_K_M Q3_K_L Q4_K_S Q4_K_M Q5_K_S Q5_K_M Q6_K IQ2_XXS IQ2_XS
    Q2_K_S IQ3_XS IQ3_XXS IQ1_S IQ4_NL IQ3_S IQ3_M IQ2_S IQ2_M IQ4_XS IQ1_M BF16 - - - TQ1_0 TQ2_0 MXFP4_MOE NVFP4
    Q1_0"""
)


class _Header:
    def __init__(self, file: OnePass) -> None:
        self.cursor = Cursor(file, "its header")
        self.order: ByteOrder = "<" if file.at(4, 1) != b"\0" else ">"
        self.cursor.read(4)

    def numbers(self, codes: str) -> tuple[Any, ...]:
        return struct.unpack(self.order + codes, self.cursor.read(struct.calcsize(self.order + codes)))

    def string(self) -> str:
        return self.cursor.read(*self.numbers("Q")).decode(errors="replace")

    def value(self, key: str, kind: int) -> tuple[Any, int | None]:
        """With its length if it is a list. A long list, such as a vocabulary, is only counted."""
        if kind != _ARRAY:
            return self._item(key, kind), None
        kind, count = self.numbers("IQ")
        if count <= _checkpoint.MOST_ITEMS:
            return [self._item(key, kind) for _ in range(count)], count
        self.cursor.expect(count)
        if count > MOST_LIST_ITEMS:
            raise Rejected("over_limit", f"its key {key} has over {MOST_LIST_ITEMS:,} items")
        if kind in _NUMBERS:
            self.cursor.read(count * struct.calcsize(self.order + _NUMBERS[kind]))
        else:
            for _ in range(count):
                self._item(key, kind)
        return None, count

    def _item(self, key: str, kind: int) -> Any:
        if kind == _STRING:
            return self.string()
        if kind == _ARRAY:
            return self.value(key, kind)[0]
        if kind not in _NUMBERS:
            raise Rejected("bad_header", f"its key {key[:200]} has the unknown type {kind}")
        (number,) = self.numbers(_NUMBERS[kind])
        return float(f"{number:.7g}") if _NUMBERS[kind] == "f" else number

    def tensor(self) -> tuple[Tensor, int]:
        """With its offset in the data."""
        name, (rank,) = self.string(), self.numbers("I")
        if rank > 4:
            raise Rejected("bad_tensor", f"the tensor {name[:200]} has {rank:,} dimensions, and GGUF allows 4")
        *sizes, kind, offset = self.numbers("Q" * rank + "IQ")
        dtype, shape = _TENSOR_TYPES.get(kind, f"type {kind}"), sizes[::-1]
        elements = element_count(shape)
        if elements is None or (dtype in DTYPES and (sizes[0] if sizes else 1) % DTYPES[dtype].block):
            raise Rejected("bad_tensor", f"the tensor {name[:200]} has the shape {shape}, which {dtype} cannot hold")
        return Tensor(name, dtype, shape, elements, stored_bytes(dtype, elements)), offset


def survey(file: OnePass) -> Rows:
    header = _Header(file)
    version, tensor_count, key_count = header.numbers("IQQ")
    if version not in (2, 3):
        raise Rejected("unknown_version", f"it is GGUF version {version}, and only 2 and 3 can be read")
    yield layout(f"GGUF {version}")
    _checkpoint.require_few_tensors(tensor_count)
    if key_count > MOST_KEYS:
        raise Rejected("over_limit", f"it lists {key_count:,} keys, which is over the limit of {MOST_KEYS:,}")
    keys: dict[str, Any] = {}
    for _ in range(key_count):
        key = header.string()
        if key in keys:
            raise Rejected("bad_header", f"it has the key {key[:200]} twice")
        keys[key], items = header.value(key, *header.numbers("I"))
        yield Metadata(key, None, items) if keys[key] is None else _checkpoint.metadata_row(key, keys[key])
    rules = schema("gguf")
    if problem := rules.violation({key: keys[key] for key in rules.document["properties"] if key in keys}):
        raise Rejected.because(problem)
    if keys.get("split.count", 0) > 1:
        yield Split(keys.get("split.no", 0), keys["split.count"], keys.get("split.tensors.count"))
    listed = [header.tensor() for _ in range(tensor_count)]
    alignment = int(keys.get("general.alignment", 32))
    start = -(-header.cursor.position // alignment) * alignment
    known = [Stored(tensor, start + offset, tensor.bytes) for tensor, offset in listed if tensor.bytes is not None]
    _require_sound_places(file, known, alignment)
    yield from scan_file(file, known, header.order)
    if unknown := [tensor for tensor, _ in listed if tensor.bytes is None]:
        yield from unknown
        message = f"the tensor {unknown[0].name} has the unknown {unknown[0].dtype}, so its data was not checked"
        yield Problem("unknown_dtype", message, partial=False, severity="note")


def _require_sound_places(file: OnePass, tensors: list[Stored], alignment: int) -> None:
    position, names = 0, set()
    for tensor, offset, size in sorted(tensors, key=lambda each: (each.offset, each.size)):
        if tensor.name in names:
            raise Rejected("bad_tensor", f"it lists the tensor {tensor.name} twice")
        if offset < position or offset % alignment:
            fault = "overlaps the one before it" if offset < position else f"is not aligned to {alignment} bytes"
            raise Rejected("bad_tensor", f"the tensor {tensor.name} {fault}")
        file.require(offset, size, f"the tensor {tensor.name}")
        position = offset + size
        names.add(tensor.name)


def read(source: Input) -> Rows:
    contents = yield from _checkpoint.gather(source)
    surveys = source.survey, *(each.survey for each in source.companions.values())
    splits = [row for each in surveys for row in each.rows(Split)]
    if splits:
        _require_all_splits(splits, len(contents.tensors))
    stated = contents.metadata.get("general.file_type")
    number = int(stated.value) if stated and stated.value and stated.value.isdecimal() else -1
    yield from _checkpoint.rows(contents, "gguf", _FILE_TYPES.get(number))


def _require_all_splits(splits: list[Split], tensors: int) -> None:
    lead = splits[0]
    if len(splits) == 1:
        message = f"it is split {lead.number + 1} of {lead.files}, and the others were not found"
        raise Rejected("missing_shard", f"{message}: their names must end like `-00001-of-{lead.files:05}.gguf`")
    if [(split.number, split.files) for split in splits] != [(number, len(splits)) for number in range(len(splits))]:
        raise Rejected("missing_shard", "its splits do not belong together: their names and their own numbers differ")
    if lead.tensors not in (None, tensors):
        raise Rejected("missing_tensor", f"it should have {lead.tensors:,} tensors, but its splits hold {tensors:,}")
