"""What a reader is given: the head of a file to recognise, and its unwrapped content to read."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, BinaryIO

import orjson

from zooaudit.core.limits import MIB, Limits
from zooaudit.core.rows import Wrapper
from zooaudit.core.text import NOT_TEXT, Text, to_text
from zooaudit.reading import lfs
from zooaudit.reading.contract import Rejected
from zooaudit.reading.header import DELIMITERS, Header, parse_header
from zooaudit.reading.survey import Survey

HEAD_BYTES = 2**16
BLOCK_BYTES = MIB


@dataclass
class Opening:
    """Up to 64 KiB of unwrapped content, from its first non-blank line on."""

    data: bytes
    settings: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def header(self) -> Header:
        """The first line, taken as the header of a table. JSON has none."""
        if self.data.startswith(b'{"'):
            return Header((), ",")
        return parse_header(decode(self.data.partition(b"\n")[0])[0])

    @property
    def is_binary(self) -> bool:
        """A stray zero byte does not make it so."""
        return self.data.count(0, 0, 4096) > 2

    @cached_property
    def text(self) -> str:
        """Without a last character that was cut in two."""
        return decode(self.data if len(self.data) < HEAD_BYTES else self.data.rstrip(bytes(range(128, 256))))[0]


def head_bytes(start: bytes, limits: Limits) -> int:
    """How much of a file that starts so is its opening. That holds the header of a table, however long it is."""
    is_one_line = len(start) >= HEAD_BYTES - 3 and b"\n" not in start[: HEAD_BYTES // 2]
    is_text = is_one_line and b"\0" not in start and not any(mark in start for mark in (b"{", b"[[", b"<"))
    is_header = is_text and max(map(start.count, DELIMITERS.encode())) > 100
    return limits.line_bytes + HEAD_BYTES if is_header else HEAD_BYTES


@dataclass(frozen=True)
class Companion:
    """A file that is read with the lead file."""

    size: int
    sha256: str
    raw: Callable[[], AbstractContextManager[BinaryIO]]
    """Opens its bytes as they are, seekable."""
    text: Callable[[], AbstractContextManager[Input]]
    """Opens it unwrapped."""
    survey: Survey = field(default_factory=Survey)
    """Empty unless it has the format of the lead file."""

    def is_lfs_pointer(self) -> bool:
        return self._pointer is not None

    @property
    def full_sha256(self) -> str:
        """For a Git LFS pointer, that of the file which it stands for, so that pulling the file is no change."""
        return (self._pointer and self._pointer.sha256) or self.sha256

    @property
    def full_size(self) -> int | None:
        return self._pointer.size if self._pointer else self.size

    @cached_property
    def _pointer(self) -> lfs.Pointer | None:
        if self.size > lfs.LONGEST_BYTES:
            return None
        with self.raw() as stream:
            return lfs.parse_pointer(stream.read(self.size))


class Absence(StrEnum):
    """Why a file that the lead file names is not read with it. Each follows the file's name in a sentence."""

    MISSING = "is missing"
    OUTSIDE = "lies outside the model's folder"
    UNREADABLE = "cannot be read"
    POINTER = "is a Git LFS pointer"
    EXCLUDED = "is left out by the source's `include` or `exclude`"


@dataclass
class Input:
    """The bytes from `start` to `end` of a seekable stream."""

    stream: BinaryIO
    start: int
    end: int
    head: Opening
    """The start of the whole content, wherever `start` is."""
    first_line: int = 1
    """The number, in the file as it was saved, of the line at `start`."""
    resumed: bool = False
    """`start` lies below the top of the content, so the lines hold no header."""
    wrappers: list[Wrapper] = field(default_factory=list)
    companions: Mapping[str, Companion] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    survey: Survey = field(default_factory=Survey)
    absent: Mapping[str, Absence] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._extent = self.start, self.end, self.first_line  # before a span narrows it

    def whole(self) -> Input:
        """All the content, of which this may be a span. Reading one does not disturb the other."""
        start, end, first_line = self._extent
        return replace(self, start=start, end=end, first_line=first_line, resumed=False)

    @property
    def is_whole(self) -> bool:
        return (self.start, self.end) == self._extent[:2]

    def line_numbers(self) -> range | None:
        """Those of a span; None if this is all the content."""
        if self.is_whole:
            return None
        return range(self.first_line, self.first_line + sum(len(lines) for _, lines in self.blocks()))

    def blocks(self) -> Iterator[tuple[int, list[bytes]]]:
        """Runs of lines, each with the number of its first. Lines keep a CR and lose their LF."""
        position, number, rest = self.start, self.first_line, b""
        limit = self.limits.line_bytes
        while position < self.end:
            self.stream.seek(position)
            room = min(len(rest), limit - len(rest))  # blocks grow with a long line, but not far past the limit
            block = self.stream.read(min(max(BLOCK_BYTES, room), self.end - position))
            if not block:
                break
            position += len(block)
            lines = (rest + block).split(b"\n")
            rest = lines.pop()
            if len(rest) + len(block) > limit or (lines and len(lines[0]) > limit):
                for offset, line in enumerate([*lines, rest]):
                    if len(line) > limit:
                        raise over_limit("a line", "line_bytes", limit, number + offset)
            yield number, lines
            number += len(lines)
        if rest:
            yield number, [rest]

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines of text, without their line ends."""
        for first, lines in self.blocks():
            texts = self.decode(b"\n".join(lines)).split("\n") if lines else []
            for number, text in enumerate(texts, first):
                yield number, text.removesuffix("\r")

    def read(self, limit: int | None = None) -> bytes:
        """All of it at once, within the limit for documents unless the format has its own."""
        limit = limit or self.limits.document_bytes
        if self.end - self.start > limit:
            raise over_limit("the file", "document_bytes", limit)
        self.stream.seek(self.start)
        return self.stream.read(self.end - self.start)

    def decode(self, data: bytes) -> str:
        """Some of the content as text. A call is too slow to make for each line of a large file."""
        found = to_text(data)
        if found is None:
            advice = 'set `encoding` in an [[artifact]] block, as in `encoding = "gbk"`, or save it as UTF-8'
            raise Rejected("unknown_encoding", f"{NOT_TEXT}; {advice}")
        if found.encoding == "cp1252" and WINDOWS not in self.wrappers:
            self.wrappers.append(WINDOWS)
        return found.text

    def document(self) -> Any:
        """All of it as one JSON value."""
        data = self.read()
        try:
            return orjson.loads(data)
        except orjson.JSONDecodeError:
            return parse_json(self.decode(data), self.first_line)


WINDOWS = Wrapper("windows-1252")


def decode(data: bytes) -> Text:
    """For recognising a format, which must not fail: reading then refuses the file, and names the setting it needs."""
    return to_text(data) or Text(data.decode("ascii", errors="replace"), "ascii")


def parse_json(text: str, first_line: int = 1) -> Any:
    """The slow parser, which takes the `NaN` and `Infinity` that Python writes and says where it stopped."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        if error.msg.startswith("Unterminated") or not any(mark in text[error.pos :] for mark in "}]"):
            raise Rejected("cut_short", "the JSON ends early: it was cut, or is still being written", line) from None
        raise Rejected("invalid_json", f"not valid JSON at column {error.colno}: {error.msg}", line) from None
    except ValueError as error:  # an integer of thousands of digits
        raise Rejected("invalid_json", f"not usable JSON: {error}", first_line) from None


def to_json(value: Any) -> bytes:
    """Compact JSON with sorted keys, for a `Json` column."""
    try:
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    except TypeError:  # beyond 64 bits, a lone surrogate, or very deep
        return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def over_limit(what: str, setting: str, limit: int, line: int | None = None) -> Rejected:
    size = f"{limit // MIB:,} MiB" if limit >= MIB else f"{limit:,} bytes"
    return Rejected("over_limit", f"{what} is over the limit of {size}; `limits.{setting}` sets it", line)
