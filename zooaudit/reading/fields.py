"""Collects the fields that the writing tool uses, with their types, for format drift.

The walk follows the JSON Schema through `properties` and `items`. A property marked `"x-varies": true` comes and
goes, or changes type, with the content rather than with the tool, and is left out with all that it holds.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from zooaudit.core.rows import Field
from zooaudit.reading.input import to_json
from zooaudit.reading.validation import Schema

TYPES = {str: "string", int: "number", float: "number", bool: "boolean", list: "array", dict: "object"}
MOST_FIELDS = 500


class Fields:
    """Call `observe` on each record before validating it, so that a changed type is seen. Then yield `fields`."""

    def __init__(self, schema: Schema, prefix: str = "") -> None:
        self._root = schema.document
        self._prefix = prefix
        self._fields: dict[tuple[str, str], Field] = {}

    def observe(self, record: Any) -> None:
        self._walk(record, self._root, self._prefix)

    def observe_columns(self, columns: Iterable[str]) -> None:
        """For a table, whose cells are all text."""
        self.observe({name: "" for name in columns if name})

    def unknown(self, record: dict[str, Any]) -> bytes | None:
        """The record's own fields that the schema does not list, for an `extra` column."""
        names = record.keys() - self._root["properties"].keys()
        return to_json({name: record[name] for name in names}) if names else None

    def fields(self) -> Iterator[Field]:
        return iter(self._fields.values())

    def _resolve(self, rule: Any) -> dict[str, Any]:
        if not isinstance(rule, dict):
            return {}
        if "$ref" not in rule:
            return rule
        return {**(self._root if rule["$ref"] == "#" else self._root["$defs"][rule["$ref"].split("/")[-1]]), **rule}

    def _walk(self, value: Any, rule: dict[str, Any], name: str) -> None:
        if isinstance(value, list) and "properties" in (item_rule := self._resolve(rule.get("items"))):
            unlike = {(*item, *map(type, item.values())): item for item in value if isinstance(item, dict)}
            for item in unlike.values():
                self._walk(item, item_rule, f"{name}[]")
        elif isinstance(value, dict) and "properties" in rule:
            for key, member in value.items():
                member_rule = self._resolve(rule["properties"].get(key))
                if member is None or member_rule.get("x-varies"):
                    continue
                path, kind = f"{name}.{key}" if name else key, TYPES.get(type(member), "other")
                if (path, kind) not in self._fields and len(self._fields) < MOST_FIELDS:
                    known = key in rule["properties"]
                    example = None if known or member == "" else to_json(member)[:200].decode(errors="ignore")
                    self._fields[path, kind] = Field(path, kind, known, example)
                self._walk(member, member_rule, path)
