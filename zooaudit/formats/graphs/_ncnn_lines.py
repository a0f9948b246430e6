"""The text layout that ncnn and pnnx share: a header, then per layer a type, a name, its blobs and further items."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from zooaudit.formats.base.contract import Rejected
from zooaudit.formats.base.input import Input
from zooaudit.records.base import Problem

MAGIC = 7767517
PNNX_INPUT = re.compile(rb"^[ \t]*pnnx\.Input\s", re.MULTILINE)
WRAPPED_LINES = 64

_INTEGER = re.compile(r"\s*([-+]?\d{1,18})(?!\S)", re.ASCII)
_LAYER = re.compile(r"\s*[^\s\d=-][^\s=]*\s+\S+\s+\d{1,9}\s+\d{1,9}(?!\S)", re.ASCII)
_PAIR = re.compile(r"\s*-?\d+=", re.ASCII)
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
    lines = ((number, text) for number, text in source.lines() if text and not text.isspace())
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


def total(counts: list[int | None]) -> int | None:
    """One unknown count makes the total unknown, never smaller."""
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


def starts_layer(text: str) -> bool:
    return bool(_LAYER.match(text))


def layers(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, Columns] | Problem]:
    """Each layer with its line number. ncnn reads words, not lines, so a layer may go on in the lines below it."""
    group: list[tuple[int, str]] = []
    for line in lines:
        if group and (_LAYER.match(line[1]) or len(group) == WRAPPED_LINES):
            yield from _joined(group)
            group = []
        group.append(line)
    yield from _joined(group)


def _joined(group: list[tuple[int, str]]) -> Iterator[tuple[int, Columns] | Problem]:
    """`group` is a line, and those below it that do not look like the start of a layer."""
    while group:
        number, text = group[0]
        found, used = columns(text), 1
        while used < len(group) and (found is None or _PAIR.match(group[used][1])):
            text, used = f"{text} {group[used][1]}", used + 1
            found = columns(text)
        if found is None:
            message = "not a layer: expected a type, a name, two counts and that many blob names"
            yield Problem("bad_line", message, number, text=group[0][1][:1000])
        else:
            yield number, found
        group = group[used if found else 1 :]
