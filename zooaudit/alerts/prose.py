"""Makes the text of a check fit for a reader: no backticks, no JSON, and commands that work from any folder."""

import json
import re
import shlex
from collections.abc import Sequence

_JSON_START = re.compile(r'\{\s*"|\[\s*["{]')
_WAREHOUSE_COMMAND = re.compile(r"`(zooaudit (?!inspect|diff|init|demo|gate)[^`]+)`")


class Command(str):
    """A line for the shell, which must be shown exactly as it is."""


def command(arguments: Sequence[str], options: Sequence[str]) -> Command:
    return Command(shlex.join(["zooaudit", *arguments, *options]))


def plain(text: str, options: Sequence[str] = ()) -> str:
    """`options` are added to each command that the text names."""
    if isinstance(text, Command):
        return text
    if options:
        text = _WAREHOUSE_COMMAND.sub(lambda found: f"`{found[1]} {shlex.join(options)}`", text)
    done = 0
    while start := _JSON_START.search(text, done):
        try:
            value, end = json.JSONDecoder().raw_decode(text, start.start())
            before = text[: start.start()] + in_words(value)
            text, done = before + text[end:], len(before)
        except (ValueError, RecursionError):  # a piece of a damaged file, quoted as it is
            break
    return text.replace("`", '"')


def in_words(value: object) -> str:
    if isinstance(value, dict):
        return f"({', '.join(f'{key} {in_words(each)}' for key, each in value.items())})"
    if isinstance(value, list):
        return f"({', '.join(map(in_words, value))})"
    return "none" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
