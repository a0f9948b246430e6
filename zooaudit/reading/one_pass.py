"""A file that is parsed, scanned and hashed while each of its bytes is read only once."""

import hashlib
import io
from collections.abc import Iterator
from typing import Any, BinaryIO

from zooaudit.reading.contract import Rejected

BLOCK_BYTES = 2**18  # stays in the CPU's cache between the scan and the hash


class OnePass(io.RawIOBase):
    """`pieces` and `advance` move forward through the file. What is read ahead of them, such as a header or the
    directory of a zip, is held until they pass it. So the hash is of the very bytes that were parsed."""

    def __init__(self, raw: BinaryIO, size: int, *, hashed: bool = False) -> None:
        self.size = size
        self._raw = raw
        self._hash = hashlib.sha256() if hashed else None
        self._held: dict[int, bytes] = {}
        self._passed = 0
        """The number of blocks that lie behind."""
        self._position = 0

    def at(self, offset: int, size: int, what: str = "its header") -> bytes:
        self.require(offset, size, what)
        return b"".join(self._slices(offset, size, advance=False))

    def pieces(self, offset: int, size: int) -> Iterator[memoryview]:
        return self._slices(offset, size, advance=True)

    def require(self, offset: int, size: int, what: str) -> None:
        if offset < 0 or size < 0 or offset + size > self.size:
            message = f"it ends after {self.size:,} bytes, before the end of {what}"
            raise Rejected("cut_short", f"{message}: it was cut, or is still being written")

    def advance(self, offset: int) -> None:
        for number in range(self._passed, min(offset, self.size + BLOCK_BYTES - 1) // BLOCK_BYTES):
            if self._hash:
                self._hash.update(self._block(number))
            self._held.pop(number, None)
            self._passed = number + 1

    def sha256(self) -> str:
        """Reads the rest of the file."""
        assert self._hash
        self.advance(self.size + BLOCK_BYTES)
        return self._hash.hexdigest()

    def _slices(self, offset: int, size: int, *, advance: bool) -> Iterator[memoryview]:
        end = offset + size
        while offset < end:
            number, start = divmod(offset, BLOCK_BYTES)
            length = min(BLOCK_BYTES - start, end - offset)
            if advance:
                self.advance(offset)
            if number < self._passed:  # only tensors that overlap make us go back
                self._raw.seek(offset)
                yield memoryview(self._raw.read(length))
            else:
                yield memoryview(self._block(number))[start : start + length]
            offset += length

    def _block(self, number: int) -> bytes:
        if number not in self._held:
            self._raw.seek(number * BLOCK_BYTES)
            self._held[number] = self._raw.read(min(BLOCK_BYTES, self.size - number * BLOCK_BYTES))
        return self._held[number]

    # The rest lets libraries read it as an ordinary file.

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max((0, self._position, self.size)[whence] + offset, 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = b"".join(self._slices(self._position, min(len(buffer), self.size - self._position), advance=False))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        """The file stays open: a library that is done with it must not end the pass."""
