"""The file in which a change names what it makes worse on purpose.

An entry counts only while the base lacks it. So it is always in the diff, and cannot let a later change through.
"""

import json
import re
import tomllib
from contextlib import suppress
from typing import NamedTuple

from zooaudit.core.errors import UsageError
from zooaudit.core.text import NOT_TEXT, to_text

FILE = "zooaudit-allow.toml"
NOT_COMPARED = "not_compared"
"""Stands in for the name of a check, to allow what could not be compared."""


class Allow(NamedTuple):
    check: str
    name: str
    """A path or a series, in which * stands for any text."""
    reason: str

    def covers(self, check: str, name: str) -> bool:
        pattern = ".*".join(map(re.escape, self.name.split("*")))
        return check == self.check and bool(re.fullmatch(pattern, name, re.S))


def added(new: bytes | None, old: bytes | None) -> list[Allow]:
    earlier: list[Allow] = []
    with suppress(UsageError):  # the change may be the one that repairs the file
        earlier = _parse(old)
    return [entry for entry in _parse(new) if entry not in earlier]


def entry_for(check: str, name: str) -> list[str]:
    """The lines to paste. The reason is left empty, so that it must be written."""
    return ["[[allow]]", f'check = "{check}"', f"name = {json.dumps(name, ensure_ascii=False)}", 'reason = ""']


def _parse(data: bytes | None) -> list[Allow]:
    if not data:
        return []
    if (saved := to_text(data)) is None:
        raise UsageError(f"Cannot read {FILE}: {NOT_TEXT}; save it as UTF-8.")
    try:
        document = tomllib.loads(saved.text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{FILE} is not valid TOML: {error}.") from None
    blocks = document.pop("allow", [])
    if document or not isinstance(blocks, list):
        raise UsageError(f"{FILE} may have only [[allow]] blocks.")
    for number, block in enumerate(blocks, 1):
        if not isinstance(block, dict) or block.keys() != set(Allow._fields):
            raise UsageError(f"{FILE}: [[allow]] number {number} must have `check`, `name` and `reason`, and no more.")
        for key in (key for key, value in block.items() if not (isinstance(value, str) and value.strip())):
            raise UsageError(f"{FILE}: `{key}` of [[allow]] number {number} must be some text.")
    return [Allow(**block) for block in blocks]
