"""Reads a header whose length is only known at its end."""

import io

from zooaudit.core.limits import MIB
from zooaudit.reading.contract import Rejected
from zooaudit.reading.one_pass import OnePass

HEADER_BYTES = 256 * MIB


class Cursor:
    """It believes no length that the file states, so a damaged one cannot use up the memory."""

    def __init__(self, file: OnePass, what: str) -> None:
        self.position = 0
        self._file, self._what = file, what
        self._stream = io.BufferedReader(file)
        self._stream.seek(0)
        self._end = min(file.size, HEADER_BYTES)

    def read(self, size: int) -> bytes:
        self.expect(size)
        self.position += size
        return self._stream.read(size)

    def readline(self) -> bytes:
        line = self._stream.readline(min(MIB, self._end - self.position))
        self.position += len(line)
        return line

    def expect(self, size: int) -> None:
        """That this many more bytes follow."""
        if self.position + size > self._end:
            self._file.require(self.position, size, self._what)
            raise Rejected("over_limit", f"{self._what} is over the limit of {HEADER_BYTES // MIB} MiB")
