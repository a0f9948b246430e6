"""Validates records against `schemas/`: jsonschema-rs gives every verdict, and jsonschema words the failures."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import TYPE_CHECKING, Any

import jsonschema_rs
import orjson

from zooaudit.core.rows import Problem

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator

MESSAGE_CHARS = 200


@cache
def schema_files() -> dict[str, Traversable]:
    """The readers' schemas, from the folders of all subjects, by name without `.json`."""
    folders = (each for each in files("zooaudit.schemas").iterdir() if each.is_dir())
    return {file.name[:-5]: file for folder in folders for file in folder.iterdir() if file.name.endswith(".json")}


class Schema:
    """One file of `schemas/`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.document: dict[str, Any] = orjson.loads(schema_files()[name].read_bytes())
        self._fast = jsonschema_rs.validator_for(self.document)
        self.is_valid = self._fast.is_valid
        """For hot loops over what orjson parsed; ask `violation` when it says no."""
        self._of_columns: dict[str, jsonschema_rs.Validator] = {}

    def are_valid(self, pointer: str, values: list[Any]) -> bool:
        """Tell whether all the values fit the part of the schema at this JSON pointer."""
        if pointer not in self._of_columns:
            rules = {
                "items": {"$ref": f"urn:record#{pointer}"},
                "$defs": {"record": {**self.document, "$id": "urn:record"}},
            }
            self._of_columns[pointer] = jsonschema_rs.validator_for(rules)
        return self._of_columns[pointer].is_valid(values)

    @cached_property
    def reference(self) -> Draft202012Validator:
        from jsonschema import Draft202012Validator

        return Draft202012Validator(self.document)

    def violation(
        self, record: Any, line: int | None = None, under: str = "", *, quickly: bool = False
    ) -> Problem | None:
        """What is wrong with the record, if anything. `under` is the record's own JSON pointer in its file."""
        try:
            if self.is_valid(record):
                return None
        except ValueError as error:  # a lone surrogate, or nested beyond reason
            return Problem("schema_violation", f"not usable JSON: {error}", line, under or None)
        from jsonschema.exceptions import best_match

        path: Iterable[Any]
        if quickly:
            first = next(self._fast.iter_errors(record))
            path, message = first.instance_path, first.message
        elif worded := best_match(self.reference.iter_errors(record)):
            path, message = worded.absolute_path, worded.message
        else:  # NaN and infinity are numbers to jsonschema
            path, message = next(self._fast.iter_errors(record)).instance_path, "not a finite number"
        if len(message) > MESSAGE_CHARS:
            message = f"{message[: MESSAGE_CHARS // 2]} ... {message[-MESSAGE_CHARS // 2 :]}"
        pointer = under + "".join(f"/{step}" for step in path)
        return Problem("schema_violation", f"at {pointer}: {message}" if pointer else message, line, pointer or None)


schema = cache(Schema)
