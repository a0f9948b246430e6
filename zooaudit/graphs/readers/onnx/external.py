"""Finds the names of a model's external data while the model is hashed, without parsing it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from zooaudit.reading.contract import Rejected, Rows
from zooaudit.reading.one_pass import OnePass
from zooaudit.reading.survey import Survey

MOST_FILES = 50_000
_KEY = b"\x0a\x08location\x12"
# Field 13 of a tensor with its length, the key, and the length of the name. Other fields also hold keys and values.
_ENTRY = re.compile(rb"\x6a[\x80-\xff]?[\x00-\x7f]" + _KEY + rb"(?:([\x00-\x7f])|([\x80-\xff])([\x00-\x1f]))")
_LONGEST_ENTRY = 2**12 + 32


class Location(NamedTuple):
    name: str


def survey(file: OnePass) -> Rows:
    names: dict[str, None] = {}
    window = b""
    for piece in file.pieces(0, file.size):
        window = window[-_LONGEST_ENTRY:] + piece
        if _KEY in window:
            names |= dict.fromkeys(_names(window))
        if len(names) > MOST_FILES:
            raise Rejected("over_limit", f"it names over {MOST_FILES:,} files of external data")
    return map(Location, sorted(names))


def named(_: str, found: Survey) -> list[str]:
    return [each.name for each in found.rows(Location)]


def _names(data: bytes) -> Iterator[str]:
    for entry in _ENTRY.finditer(data):
        length = ord(entry[1]) if entry[1] else ord(entry[2]) - 128 + 128 * ord(entry[3])
        if length and entry.end() + length <= len(data):
            yield data[entry.end() : entry.end() + length].decode(errors="replace")
