"""Parse the `id=value` pairs of one ncnn layer, and find those that ncnn cannot parse."""

import math
import re
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from zooaudit.core.rows import Severity
from zooaudit.graphs.readers.ncnn.tables import LAST_ID, RELEASES, before

ARRAY_BASE = -23300
NUMBER_CHARS, STRING_BYTES = 15, 255
NEW_SYNTAX = "20250428"

_PAIR = re.compile(r'\s*([-+]?\d{1,10})=("[^"]*"?|\S*)', re.ASCII)
_INT = re.compile(r"[-+]?\d{1,100}", re.ASCII)
_FLOAT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_STRING = re.compile(r'[A-Za-z"]')
_TABBED = re.compile(r"(?<!\S)-?\d+=([^\s\"]+(?:\t+\S+)+)", re.ASCII)
_SCANNED = re.compile(r"\s*([-+]?\d{1,10})(?!\d)=?[^, ]{1,15}", re.ASCII)


class Flaw(NamedTuple):
    """A fault of a layer, without a position in a graph."""

    code: str
    subject: str
    message: str
    refused: bool = False
    releases: tuple[str, ...] = RELEASES
    unless_last: bool = False  # the unread text only breaks the next layer, if there is one
    severity: Severity = "warning"


class Written(NamedTuple):
    """A layer's parameters as its file has them."""

    values: dict[int, Any]
    flaws: list[Flaw]
    rest: str = ""  # text after the last pair
    sound: bool = True  # every value could be read
    swallowed: frozenset[int] = frozenset()


def float32(value: float) -> float:
    try:
        rounded: float = struct.unpack("<f", struct.pack("<f", value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)
    return rounded


def bits_as_float(bits: int) -> float:
    value: float = struct.unpack("<f", struct.pack("<i", bits))[0]
    return value


def float_as_bits(value: float) -> int:
    bits: int = struct.unpack("<i", struct.pack("<f", float32(value)))[0]
    return bits


def bad_id(op_type: str, key: int) -> Flaw:
    return Flaw("bad_parameter_id", f"{op_type} {key}", f"has parameter id {key}, and ids run from 0 to 31", True)


def new_syntax(op_type: str, key: int, what: str, *, unless_last: bool = False) -> Flaw:
    message = f"writes id {key} as {what}, which ncnn reads only from {NEW_SYNTAX} on"
    return Flaw("new_syntax", f"{op_type} {key}", message, True, before(NEW_SYNTAX), unless_last)


def parse(op_type: str, text: str) -> Written:
    values: dict[int, Any] = {}
    flaws: list[Flaw] = []
    position, sound = 0, True
    while pair := _PAIR.match(text, position):
        position, key, word = pair.end(), int(pair[1]), pair[2]
        counted = key <= ARRAY_BASE
        key = ARRAY_BASE - key if counted else key
        if not 0 <= key <= LAST_ID:
            flaws.append(bad_id(op_type, key))
            continue
        try:
            values[key] = (_counted_array if counted else _value)(op_type, key, word, flaws)
        except ValueError as error:
            values[key], sound = word, False
            flaws.append(Flaw("bad_value", f"{op_type} {key}", f"has `{pair[0].strip()[:60]}`: {error}", True))
    swallowed: frozenset[int] = frozenset()
    if "\t" in text and (runs := _TABBED.findall(text, 0, position)):
        swallowed = frozenset(int(pair[1]) for run in runs for pair in _PAIR.finditer(run[:NUMBER_CHARS]))
        message = "has tabs between its id=value pairs, so ncnn takes the later pairs for part of a value"
        flaws.append(Flaw("tab_between_values", op_type, message, any(map(_breaks_parsing, runs))))
    return Written(values, flaws, text[position:].strip(), sound, swallowed)


def _breaks_parsing(run: str) -> bool:
    """ncnn takes 15 characters for a value and scans on from there, which works only if an id happens to follow."""
    position = NUMBER_CHARS
    while position < len(run):
        if not (pair := _SCANNED.match(run, position)) or not 0 <= int(pair[1]) <= LAST_ID or pair[0].endswith("="):
            return True
        position = pair.end()
    return False


def _value(op_type: str, key: int, word: str, flaws: list[Flaw]) -> Any:
    if _STRING.match(word):
        string = word.removeprefix('"').removesuffix('"')
        if len(string.encode()) > STRING_BYTES:
            raise ValueError(f"a string holds at most {STRING_BYTES} bytes")
        flaws.append(new_syntax(op_type, key, "a string"))
        return string
    words = word.removesuffix(",").split(",")
    numbers = list(_numbers(op_type, key, words, flaws, _is_float(words[0])))
    if "," not in word:
        return numbers[0]
    flaws.append(new_syntax(op_type, key, "an array without a count", unless_last=True))
    return numbers


def _counted_array(op_type: str, key: int, word: str, flaws: list[Flaw]) -> list[float]:
    stated, *words = word.split(",")
    if not _INT.fullmatch(stated) or (count := int(stated)) < 0:
        raise ValueError("an array starts with its count")
    if (found := len(words) - words[-1:].count("")) < count:
        raise ValueError(f"the array says {count} values and has {found}")
    if len(words) > count:
        message = f"has an array under id {key} that goes on after the {count} values that it announces"
        flaws.append(Flaw("array_too_long", f"{op_type} {key}", message, True, unless_last=True))
    return list(_numbers(op_type, key, words[:count], flaws, None))


def _numbers(op_type: str, key: int, words: list[str], flaws: list[Flaw], floats: bool | None) -> Iterator[float]:
    """Like ncnn, reads the number that each word starts with. If `floats` is None, each word's form sets its type."""
    if long := next((word for word in words if len(word) > NUMBER_CHARS), None):
        message = f"has `{long[:60]}` under id {key}, and a number holds at most {NUMBER_CHARS} characters"
        flaws.append(Flaw("bad_value", f"{op_type} {key}", message, True))
    for word in words:
        if word and (_is_float(word) if floats is None else floats):
            yield float(number[0]) if (number := _FLOAT.match(word)) else 0.0
        elif number := _INT.match(word):
            if number.end() < len(word) and _is_float(word) and float((_FLOAT.match(word) or number)[0]) % 1:
                message = f"has `{word[:60]}` in an array (id {key}) that starts with an int, so its fraction is lost"
                flaws.append(Flaw("fraction_lost", f"{op_type} {key}", message))
            yield (int(number[0]) + 2**31) % 2**32 - 2**31
        else:
            raise ValueError("not a number")


def _is_float(word: str) -> bool:
    return "." in word or "e" in word or "E" in word
