"""Takes off what saving a file put around it: gzip, UTF-16, a BOM, a code fence, a page's table gutter.

Line numbers survive. UTF-16, and the encoding that a setting names, are rewritten as UTF-8.
"""

import codecs
import gzip
import io
import re
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import BinaryIO, cast

from zooaudit.core.limits import MIB, Limits
from zooaudit.core.rows import Wrapper
from zooaudit.core.text import to_text
from zooaudit.reading.contract import Rejected
from zooaudit.reading.input import BLOCK_BYTES, HEAD_BYTES, head_bytes, over_limit

GUTTER = re.compile(rb"\| ?(.*?) ?\| \|\s*")
BOM = Wrapper("bom")
# A short start that is not cut inside a character, in any encoding.
_WHOLE_CHARACTERS = re.compile(rb"(?:..){1,128}[\0-\x7f]{2}", re.S)


@contextmanager
def unwrapped(
    raw: BinaryIO, size: int, limits: Limits, *, binary: bool, encoding: str | None = None
) -> Iterator[tuple[BinaryIO, int, int, list[Wrapper]]]:
    """A seekable stream with the start and end of the content in it, and what was taken off.

    A file with no wrapper, or only a BOM, is its own stream; any other is written to a temporary file.
    """
    wrappers: list[Wrapper] = []
    blocks = _layers(raw, size, limits, wrappers, binary, encoding)
    if wrappers in ([], [BOM]):
        yield raw, len(codecs.BOM_UTF8) * len(wrappers), size, wrappers
        return
    with tempfile.SpooledTemporaryFile(16 * MIB) as copy:
        for block in blocks:
            copy.write(block)
        yield cast(BinaryIO, copy), 0, copy.tell(), wrappers


def unwrapped_head(
    raw: BinaryIO, size: int, limits: Limits, *, binary: bool, encoding: str | None = None
) -> tuple[bytes, list[Wrapper]]:
    wrappers: list[Wrapper] = []
    head, blocks = _peek(_layers(raw, size, limits, wrappers, binary, encoding))
    if not binary and (size := head_bytes(head, limits)) > HEAD_BYTES:
        head = b"".join(islice(blocks, size // HEAD_BYTES))[:size]
    return head, wrappers


def unwrapped_start(raw: BinaryIO, size: int, limits: Limits, most: int, encoding: str | None = None) -> bytes:
    """Up to `most` bytes of text."""
    start = bytearray()
    for block in _layers(raw, size, limits, [], False, encoding):
        start += block
        if len(start) >= most:
            break
    return bytes(start[:most])


def _layers(
    raw: BinaryIO, size: int, limits: Limits, wrappers: list[Wrapper], binary: bool, encoding: str | None
) -> Iterator[bytes]:
    """Decides on every wrapper from the head alone, and returns the rest lazily."""
    raw.seek(0)
    head, blocks = _peek(iter(lambda: raw.read(HEAD_BYTES), b""))
    if head.startswith(b"\x1f\x8b\x08"):
        wrappers.append(Wrapper("gzip"))
        head, blocks = _peek(_gunzip(raw, size, limits))
    if binary:
        return blocks
    start = _WHOLE_CHARACTERS.match(head)
    if start and (found := to_text(start[0])) and found.encoding == "utf_16":
        encoding = "utf-16"
    if encoding and not head.startswith(codecs.BOM_UTF8):  # a byte-order mark is surer than a setting
        name = codecs.lookup(encoding).name
        wrappers.append(Wrapper("utf-16" if name.startswith("utf-16") else name))
        head, blocks = _peek(text.encode() for text in codecs.iterdecode(blocks, encoding, errors="replace"))
    if head.startswith(codecs.BOM_UTF8):
        wrappers.append(BOM)
        head, blocks = _peek(blocks, drop=len(codecs.BOM_UTF8))
    if b"\r" in head and b"\n" not in head:
        wrappers.append(Wrapper("cr-line-ends"))
        head, blocks = _peek(block.replace(b"\r", b"\n") for block in blocks)
    if head.startswith(b"```") and len(head) < HEAD_BYTES - len(codecs.BOM_UTF8) and (inner := _unfenced(head)):
        wrappers.append(Wrapper("code-fence"))
        head, blocks = _peek([inner])
    if b"| |" in head and (banner := _banner(head)) is not None:
        if banner:
            wrappers.append(Wrapper("page-banner", banner))
        wrappers.append(Wrapper("table-gutter"))
        blocks = _ungutter(blocks, limits)
    return blocks


def _peek(blocks: Iterable[bytes], drop: int = 0) -> tuple[bytes, Iterator[bytes]]:
    rest, head = iter(blocks), b""
    for block in rest:
        head += block
        if len(head) >= HEAD_BYTES:
            break

    def again() -> Iterator[bytes]:
        yield head[drop:]
        yield from rest

    return head[drop:HEAD_BYTES], again()


def _gunzip(raw: BinaryIO, size: int, limits: Limits) -> Iterator[bytes]:
    raw.seek(0)
    total = 0
    try:
        with gzip.GzipFile(fileobj=raw, mode="rb") as packed:
            while block := packed.read(BLOCK_BYTES if total else HEAD_BYTES):
                total += len(block)
                if total > limits.unpacked_bytes:
                    raise over_limit("the unpacked file", "unpacked_bytes", limits.unpacked_bytes)
                if total > 64 * MIB and total > limits.unpacked_ratio * min(raw.tell(), size):
                    message = f"it unpacks to over {limits.unpacked_ratio} times its size"
                    raise Rejected("over_limit", f"{message}; `limits.unpacked_ratio` sets that")
                yield block
    except EOFError:
        raise Rejected("cut_short", "the gzip data ends early: it was cut, or is still being written") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise Rejected("damaged_gzip", f"the gzip data is damaged: {error}") from None


def _unfenced(whole: bytes) -> bytes | None:
    """What stands in a code fence, if that is all there is. The fence's first line stays as a blank one."""
    _, line_end, rest = whole.partition(b"\n")
    inner, fence, after = rest.partition(b"\n```")
    return line_end + inner + b"\n" if fence and not after.strip() else None


def _banner(head: bytes) -> str | None:
    """The lines above a gutter, or None when there is no gutter."""
    lines = [line for line in head.split(b"\n", 40)[:-1] if line.strip()]
    first = next((number for number, line in enumerate(lines) if line.startswith(b"|")), len(lines))
    inner = [found[1] for line in lines[first : first + 20] if (found := GUTTER.fullmatch(line))]
    if len(inner) < max(2, len(lines[first : first + 20]) - 3) or all(b"|" in line for line in inner):
        return None
    return b" / ".join(line.strip() for line in lines[:first]).decode(errors="replace")[:200]


def _ungutter(blocks: Iterator[bytes], limits: Limits) -> Iterator[bytes]:
    whole = io.BytesIO()
    for block in blocks:
        if whole.tell() + whole.write(block) > limits.document_bytes:
            raise over_limit("the page", "document_bytes", limits.document_bytes)
    whole.seek(0)
    for line in whole:
        found = GUTTER.fullmatch(line)
        yield (found[1] if found else b"") + b"\n"
