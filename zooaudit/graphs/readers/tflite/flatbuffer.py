"""Reads FlatBuffer tables from a stream. Unlike the library's accessors, it holds every offset against the file's size,
and leaves the weights on the disk."""

import struct
from typing import Any, BinaryIO

from zooaudit.core.limits import MIB
from zooaudit.reading.contract import Rejected

STRUCTURE_BYTES = 64 * MIB
"""Tables may be shared, so that a small file could make us read without end."""
MOST_TABLES = 1_000_000


class FlatBuffer:
    def __init__(self, stream: BinaryIO, size: int) -> None:
        self._stream, self._size = stream, size
        self._bytes_left, self._tables_left = STRUCTURE_BYTES, MOST_TABLES

    def require(self, offset: int, size: int) -> None:
        if offset < 0 or offset + size > self._size:
            message = f"it points to byte {offset + size:,}, but has only {self._size:,}: it was cut, or is damaged"
            raise Rejected("cut_short", message)

    def bytes(self, offset: int, size: int) -> bytes:
        self.require(offset, size)
        self._bytes_left -= size
        if self._bytes_left < 0:
            raise Rejected("over_limit", f"without its weights it is over the limit of {STRUCTURE_BYTES // MIB} MiB")
        self._stream.seek(offset)
        return self._stream.read(size).ljust(size, b"\0")  # a file that shrank meanwhile is noticed later

    def numbers(self, offset: int, code: str, count: int = 1) -> tuple[Any, ...]:
        data = self.bytes(offset, count * struct.calcsize(code))
        return struct.unpack(f"<{count}{code}", data)

    def follow(self, offset: int) -> int:
        return offset + int(self.numbers(offset, "I")[0])

    def table(self, pointer: int) -> "Table":
        self._tables_left -= 1
        if self._tables_left < 0:
            raise Rejected("over_limit", f"it has over {MOST_TABLES:,} tensors, buffers and operators")
        return Table(self, self.follow(pointer))


class Table:
    """Its fields go by their number in the schema."""

    def __init__(self, file: FlatBuffer, start: int) -> None:
        self._file, self._start = file, start
        vtable = start - file.numbers(start, "i")[0]
        (length,) = file.numbers(vtable, "H")
        self._offsets = file.numbers(vtable + 4, "H", max(length - 4, 0) // 2)

    def _place(self, field: int) -> int | None:
        return self._start + self._offsets[field] if field < len(self._offsets) and self._offsets[field] else None

    def has(self, field: int) -> bool:
        return self._place(field) is not None

    def number(self, field: int, code: str, default: Any = 0) -> Any:
        place = self._place(field)
        return default if place is None else self._file.numbers(place, code)[0]

    def extent(self, field: int, width: int = 1) -> tuple[int, int]:
        """Where a vector's items start, and how many there are."""
        place = self._place(field)
        if place is None:
            return 0, 0
        start = self._file.follow(place)
        (count,) = self._file.numbers(start, "I")
        self._file.require(start + 4, count * width)
        return start + 4, count

    def numbers(self, field: int, code: str = "i") -> list[Any]:
        start, count = self.extent(field, struct.calcsize(code))
        return list(self._file.numbers(start, code, count))

    def bytes(self, field: int) -> bytes:
        return self._file.bytes(*self.extent(field))

    def text(self, field: int) -> str:
        return self.bytes(field).decode(errors="replace")

    def table(self, field: int) -> "Table | None":
        place = self._place(field)
        return None if place is None else self._file.table(place)

    def tables(self, field: int) -> "list[Table]":
        start, count = self.extent(field, 4)
        return [self._file.table(start + 4 * number) for number in range(count)]
