"""Rows that any reader may yield, and the column types that all rows use."""

from typing import Annotated, Literal, NamedTuple, get_args

Json = Annotated[str | bytes, "json"]
"""JSON text."""

Micros = Annotated[int, "timestamp"]
"""Microseconds since 1970, UTC."""

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""The most severe comes first."""


class Problem(NamedTuple):
    """Something wrong inside a file."""

    code: str
    message: str
    line: int | None = None
    pointer: str | None = None  # JSON pointer or column name
    text: str | None = None  # what stood there
    partial: bool = True  # something did not land, so the artifact is `partial`
    severity: Severity = "warning"
    companion: str | None = None  # the role of the companion that it is in, if not in the lead file


class Field(NamedTuple):
    """A field that the writing tool put in the file. Format drift compares these between versions."""

    name: str
    type: str
    known: bool = True  # False when our JSON Schema does not list it
    example: str | None = None


class Wrapper(NamedTuple):
    """Something that was taken off the file before it was read."""

    name: str
    detail: str | None = None


def layout(version: str) -> Field:
    """The version of the file's layout, as a field. A file that mixes layouts yields several."""
    return Field("(layout)", version)
