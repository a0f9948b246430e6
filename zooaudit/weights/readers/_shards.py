"""Checkpoints of several files: the index that lists them, or the numbers in their names."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from zooaudit.core.limits import MIB, Limits
from zooaudit.reading.batches import open_input
from zooaudit.reading.contract import Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Opening
from zooaudit.reading.one_pass import OnePass
from zooaudit.reading.survey import Survey
from zooaudit.reading.unwrap import unwrapped_head
from zooaudit.reading.validation import schema

INDEX_BYTES = 100 * MIB
MOST_SHARDS = 2000
_INDEX = re.compile(rb'\s*\{.*?"weight_map"\s*:\s*\{\s*"[^"]*"\s*:\s*"[^"]*\.(\w+)"', re.S)
_NUMBERED = re.compile(r"(.+-)(\d{5})(-of-(\d{5,6})\.\w+)")


class Listed(NamedTuple):
    """The tensors that an index expects in one shard."""

    shard: str
    tensors: list[str]


def indexed_extension(head: Opening) -> str | None:
    """For an index, how the names of its shards end."""
    if (b"w\0e\0i\0g\0h\0t\0_\0m\0" if head.is_binary else b"weight_map") not in head.data:
        return None
    try:
        text, _ = unwrapped_head(io.BytesIO(head.data), len(head.data), Limits(), binary=False)
    except Rejected:
        return None
    found = _INDEX.match(text)
    return found[1].decode().lower() if found else None


def survey_index(file: OnePass) -> Rows:
    if file.size > INDEX_BYTES:
        raise Rejected("over_limit", f"the index is over the limit of {INDEX_BYTES // MIB} MiB")
    data = file.at(0, file.size)
    with open_input(lambda: io.BytesIO(data), len(data), Limits()) as text:
        index = text.document()
        yield from text.wrappers
    rules = schema("shard-index")
    fields = Fields(rules, "index")
    fields.observe(index)
    yield from fields.fields()
    if problem := rules.violation(index):
        raise Rejected.because(problem)
    shards: dict[str, list[str]] = {}
    for tensor, shard in index["weight_map"].items():
        shards.setdefault(shard, []).append(tensor)
    if len(shards) > MOST_SHARDS:
        raise Rejected("over_limit", f"the index lists over {MOST_SHARDS:,} shards")
    yield from (Listed(*each) for each in sorted(shards.items()))


def shards(name: str, survey: Survey) -> list[str]:
    """Those that an index lists. Without an index, each shard names the others, and the first one leads."""
    return [each.shard for each in survey.rows(Listed)] or list(numbered_siblings(name))


def numbered_siblings(name: str) -> Iterator[str]:
    """The other files of `NAME-00001-of-00003.EXT`."""
    found = _NUMBERED.fullmatch(name)
    if found and int(found[4]) <= MOST_SHARDS:
        first = min(int(found[2]), 1)
        numbers = (number for number in range(first, first + int(found[4])) if number != int(found[2]))
        yield from (f"{found[1]}{number:05}{found[3]}" for number in numbers)
