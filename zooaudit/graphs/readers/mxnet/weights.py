"""Check that an MXNet `.params` file is whole, and count its types. Only the headers are read."""

import math
import struct
from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO

from zooaudit.graphs.rows import Fault, WeightType
from zooaudit.reading.input import Absence, Companion

FILE_START = struct.pack("<Q", 0x112)
ARRAY_V1, ARRAY_V2, ARRAY_V3 = 0xF993FAC8, 0xF993FAC9, 0xF993FACA
ELEMENT_BYTES = dict(enumerate((4, 8, 2, 1, 4, 1, 8, 1, 2, 2, 4, 8, 2)))  # by MXNet's type number
TYPES = (
    *("float32", "float64", "float16", "uint8", "int32", "int8", "int64"),
    *("bool", "int16", "uint16", "uint32", "uint64", "bfloat16"),
)
INDEX_ARRAYS = {0: 0, 1: 1, 2: 2}  # by storage type: dense, row sparse, CSR
MAX_RANK = 64


class _Damaged(Exception):
    """A header holds a value that MXNet never writes."""


def weight_rows(weights: Companion) -> Iterator[Fault | WeightType]:
    """Yield the types of the weights, or the reason why MXNet would refuse the file."""
    if weights.is_lfs_pointer():
        yield Fault.of_absent_weights("the .params file", Absence.POINTER)
        return
    with weights.raw() as stream:
        start = stream.read(len(FILE_START))
        if not FILE_START.startswith(start):
            message = "the .params file does not hold MXNet weights"
            if start.lstrip().startswith((b"<", b"{")):
                message += ": it looks like the error page of a failed download"
            yield Fault("weights_unreadable", "weights", message, True)
            return
        try:
            yield from (WeightType(*pair) for pair in _Scanner(stream, weights.size).scan().items())
        except EOFError:
            message = f"the .params file ends early, after {weights.size:,} bytes: it was cut, or is being written"
            yield Fault("weights_too_short", "weights", message, True)
        except _Damaged as error:
            message = f"the .params file is damaged before byte {stream.tell():,}: {error}"
            yield Fault("weights_unreadable", "weights", message, True)


class _Scanner:
    """Moves through the file as MXNet's loader does: a list of arrays, then a list of their names."""

    def __init__(self, stream: BinaryIO, size: int) -> None:
        self._stream, self._size = stream, size
        self._types: Counter[str] = Counter()

    def scan(self) -> Counter[str]:
        """Returns the number of elements of each type."""
        self._skip(8)  # reserved
        arrays = self._number("Q")
        if 4 * arrays > self._size:
            raise EOFError
        for _ in range(arrays):
            self._skip_array()
        # A download that reserved its space and then stopped ends in zeros, and so has no names.
        if (names := self._number("Q")) != arrays:
            raise _Damaged(f"it has {arrays:,} arrays and {names:,} names")
        for _ in range(names):
            self._skip(self._number("Q"))
        return self._types

    def _skip_array(self) -> None:
        version, indexes = self._number("I"), 0
        if version in (ARRAY_V2, ARRAY_V3):
            indexes = self._look_up(INDEX_ARRAYS, "storage type")
        stored_shape = self._shape() if indexes else None
        # The oldest files have no version, and start with the rank.
        shape = self._shape() if version in (ARRAY_V1, ARRAY_V2, ARRAY_V3) else self._sizes(version, "I")
        if -1 in shape or (not shape and version != ARRAY_V3):
            return  # an array without data; in version 3, an empty shape is a scalar
        self._skip(8)  # the device
        dtype, elements = self._known(ELEMENT_BYTES, "element type"), math.prod(stored_shape or shape)
        size = ELEMENT_BYTES[dtype] * elements
        self._types[TYPES[dtype]] += elements
        for _ in range(indexes):
            size += self._look_up(ELEMENT_BYTES, "element type") * math.prod(self._shape())
        self._skip(size)

    def _shape(self) -> list[int]:
        rank = self._number("i")
        return [-1] if rank == -1 else self._sizes(rank, "q")

    def _sizes(self, rank: int, code: str) -> list[int]:
        if not 0 <= rank <= MAX_RANK:
            raise _Damaged(f"an array has {rank:,} dimensions")
        return [self._number(code) for _ in range(rank)]

    def _look_up(self, table: dict[int, int], what: str) -> int:
        return table[self._known(table, what)]

    def _known(self, table: dict[int, int], what: str) -> int:
        if (key := self._number("i")) not in table:
            raise _Damaged(f"an array has the unknown {what} {key}")
        return key

    def _number(self, code: str) -> int:
        width = struct.calcsize(f"<{code}")
        if len(data := self._stream.read(width)) < width:
            raise EOFError
        return int(struct.unpack(f"<{code}", data)[0])

    def _skip(self, count: int) -> None:
        if count < 0:
            raise _Damaged("an array has a negative size")
        if (end := self._stream.tell() + count) > self._size:
            raise EOFError
        self._stream.seek(end)
