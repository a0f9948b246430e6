"""The text layout that ncnn and pnnx share: a header, then per layer a type, a name, its blobs and further items."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Rejected
from zooaudit.reading.input import Input

MAGIC = 7767517
PNNX_INPUT = re.compile(rb"^[ \t]*pnnx\.Input\s", re.MULTILINE)
WRAPPED_LINES = 64
COPIED_CHARS = 2**30  # each layer on a line copies the rest of that line

_INTEGER = re.compile(r"\s*([-+]?\d{1,18})(?!\S)", re.ASCII)
_LAYER = re.compile(r"\s*[^\s\d=-][^\s=]*\s+\S+\s+\d{1,9}\s+\d{1,9}(?!\S)", re.ASCII)
_PAIRS = re.compile(r'(\s*-?\d+=("[^"]*"|\S*))+', re.ASCII)
_BLANKS = re.compile(r"\s+", re.ASCII)

Columns = tuple[str, str, list[str], list[str], str]
"""Type, name, input blobs, output blobs, and the text after them."""


class Header(NamedTuple):
    magic: int | None  # the oldest files have none
    layers: int
    blobs: int
    line: int | None


def split_header(source: Input) -> tuple[Header, Iterator[tuple[int, str]]]:
    """The header, and the numbered lines after it that are not blank."""
    lines = _filled_lines(source)
    numbers: list[int] = []
    last = source.first_line
    for number, text in lines:
        while len(numbers) < 3 and (found := _INTEGER.match(text)):
            numbers.append(int(found[1]))
            text, last = text[found.end() :], number
        if text.strip() or len(numbers) == 3:
            rest = chain([(number, text)] if text.strip() else [], lines)
            if len(numbers) == 3:
                return Header(numbers[0], numbers[1], numbers[2], last), rest
            if len(numbers) == 2 and numbers[0] != MAGIC:
                return Header(None, numbers[0], numbers[1], last), rest
            return Header(MAGIC, 0, 0, number), rest
    raise Rejected("cut_short", "the graph ends inside its header: it was cut, or is still being written", last)


def _filled_lines(source: Input) -> Iterator[tuple[int, str]]:
    """Decodes a block at a time, which is several times faster than `Input.lines`."""
    for first, block in source.blocks():
        texts = source.decode(b"\n".join(block)).split("\n")
        yield from [(number, text) for number, text in enumerate(map(str.rstrip, texts), first) if text]


def total(counts: list[int | None]) -> int | None:
    """Sum the counts, or return None if any is unknown."""
    known = sum(filter(None, counts))
    return known if None not in counts and known < 2**63 else None


def columns(text: str) -> Columns | None:
    """None unless the text starts with a whole layer."""
    # Only ASCII blanks separate; str.split, which is faster, would also cut a name at a no-break space.
    split = str.split if text.isascii() else _split_at_blanks
    try:
        op_type, name, reads, writes, *tail = split(text, None, 4)
        inputs, outputs = int(reads), int(writes)
        count = inputs + outputs
        words = split(tail[0], None, count) if tail else []
    except (ValueError, OverflowError):
        return None
    if inputs < 0 or outputs < 0 or len(words) < count:
        return None
    return op_type, name, words[:inputs], words[inputs:count], words[count] if len(words) > count else ""


def _split_at_blanks(text: str, _: None, most: int) -> list[str]:
    return _BLANKS.split(text.strip(" \t"), most) if most else [text]


def layers(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, Columns] | Problem]:
    """Each layer with its line number. ncnn reads words, not lines: a layer may span lines, or share one."""
    queue, copied = deque(lines), 0
    while queue:
        number, text = queue.popleft()
        if not (found := columns(text) or _wrapped(text, queue)):
            message = "not a layer: expected a type, a name, two counts and that many blob names"
            yield Problem("bad_line", message, number, text=text[:1000])
            continue
        only_pairs = found[4].count(" ") < max(found[4].count("="), 1) and "\t" not in text
        if not only_pairs or (queue and not queue[0][1][0].isalpha()):
            found = (*found[:4], _pairs(number, found[4], queue))
            if (copied := copied + len(text)) > COPIED_CHARS:
                raise Rejected("over_limit", "one line holds thousands of layers; write one layer to a line", number)
        yield number, found


def _wrapped(text: str, queue: deque[tuple[int, str]]) -> Columns | None:
    """Completes a layer from the lines below it, and takes them from the queue only if that works."""
    for used, (_, more) in enumerate(list(islice(queue, WRAPPED_LINES)), 1):
        if _LAYER.match(more):
            break
        if found := columns(text := f"{text} {more}"):
            for _ in range(used):
                queue.popleft()
            return found
    return None


def _pairs(number: int, text: str, queue: deque[tuple[int, str]]) -> str:
    """All of a layer's pairs, from however many lines. A layer that follows them on a line goes back in the queue."""
    parts: list[str] = []
    while True:
        end = pairs.end() if (pairs := _PAIRS.match(text)) else 0
        if _LAYER.match(text, end):
            queue.appendleft((number, text[end:]))
            return " ".join([*parts, text[:end]])
        parts.append(text)
        if not queue or not _PAIRS.match(queue[0][1]):
            return " ".join(parts)
        number, text = queue.popleft()
