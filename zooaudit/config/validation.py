"""Checks a parsed config file against `Settings` with pydantic, and words the first mistake."""

from functools import cache
from pathlib import Path
from typing import Any

import orjson
from pydantic import ConfigDict, TypeAdapter, ValidationError

from zooaudit.config.settings import Settings
from zooaudit.core.errors import UsageError
from zooaudit.core.wording import nearest

_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")


def validated(document: dict[str, Any], file: Path) -> Settings:
    try:  # as JSON, strict mode takes a list for a tuple and a table for a class, but no text for a number
        (settings,) = _adapter().validate_json(orjson.dumps([document]), strict=True, context={"folder": file.parent})
    except ValidationError as failure:
        first = min(failure.errors(), key=lambda error: error["type"] not in _UNKNOWN_KEY)
        raise UsageError(f"{file}: {_sentence(document, first['loc'][1:], first['type'], first['msg'])}") from None
    return settings


def json_schema() -> dict[str, Any]:
    """What `schemas/config.json` holds, for editors."""
    definitions = _adapter(described=True).json_schema()["$defs"]
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **definitions.pop("Settings"), "title": "zooaudit.toml", "$defs": definitions}


@cache
def _adapter(*, described: bool = False) -> TypeAdapter[list[Settings]]:
    """Validates a list of settings, because pydantic accepts these options only for a type that is not a class."""
    return TypeAdapter(list[Settings], config=ConfigDict(extra="forbid", use_attribute_docstrings=described))


def _sentence(document: Any, steps: tuple[int | str, ...], kind: str, message: str) -> str:
    """The value itself is never quoted, since a secret may have been put in the wrong place."""
    if kind in _UNKNOWN_KEY:
        where = _place(document, steps[:-1])
        return f"unknown key `{steps[-1]}`{where and f' in {where}'}{nearest(str(steps[-1]), _keys(steps[:-1]))}"
    where = _place(document, steps)
    if kind == "missing":
        return f"`{where}` needs the key `{steps[-1]}`."
    if kind == "value_error":
        return f"`{where}` {message.removeprefix('Value error, ')}"
    wanted = message.partition(" should ")[2].replace("a valid array", "a list").replace("an object", "a table")
    return f"`{where}` must {wanted.replace('a valid', 'of type')}." if wanted else f"`{where}`: {message}."


def _place(value: Any, steps: tuple[int | str, ...]) -> str:
    """Such as `source[2].url`. Steps that are not in the file, such as the name of a union's member, are left out."""
    place = ""
    for step in steps:
        if isinstance(value, list) and isinstance(step, int):
            place, value = f"{place}[{step + 1}]", value[step]
        elif isinstance(value, dict) and step in value:
            place, value = f"{place}.{step}", value[step]
    return place.removeprefix(".")


def _keys(steps: tuple[int | str, ...]) -> list[str]:
    """The keys that the table at this place may have."""
    schema = json_schema()
    rules = [schema]
    for step in steps:
        inner = (
            rule.get("items")
            if isinstance(step, int)
            else rule.get("properties", {}).get(step) or rule.get("additionalProperties")
            for rule in rules
        )
        choices = [choice for rule in inner if isinstance(rule, dict) for choice in rule.get("anyOf", [rule])]
        rules = [schema["$defs"][each["$ref"].split("/")[-1]] if "$ref" in each else each for each in choices] or rules
    return [key for rule in rules for key in rule.get("properties", ())]
