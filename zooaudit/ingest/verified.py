"""Opens a file for its reader, and makes sure that the bytes that were read are those that were hashed."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from zooaudit.core.limits import MIB
from zooaudit.ingest.probe import sha256_of
from zooaudit.reading.batches import Span
from zooaudit.sources.base import Entry, Replaced, Source


@contextmanager
def verified(
    source: Source, entry: Entry, sha256: str | None, span: Span | None = None, checksums: tuple[int, int] | None = None
) -> Iterator[BinaryIO]:
    """Raises `Replaced` at the end if the bytes differ. Only a file that was touched since hashing is read again."""
    with source.open(entry) as raw:
        try:
            yield raw
        finally:  # also when the reader refused the file, since that may have been because it changed
            now = source.as_opened(entry, raw)
            if entry.stamp is None or now.stamp != entry.stamp:
                raw.seek(span.start if span else 0)
                if span and checksums:
                    same = _checksum(raw, span.end - span.start, checksums[0]) == checksums[1]
                else:
                    same = now.size == entry.size and sha256_of(raw, entry.size) == sha256
                if not same:
                    raise Replaced(entry.path)


def _checksum(raw: BinaryIO, size: int, checksum: int) -> int:
    for start in range(0, size, MIB):
        checksum = zlib.crc32(raw.read(min(MIB, size - start)), checksum)
    return checksum
