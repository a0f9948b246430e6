"""How a subject, such as graphs or tuning logs, declares what it keeps in the warehouse."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from duckdb import DuckDBPyConnection

from zooaudit.config.settings import Config

State = Mapping[str, str]
"""Fingerprints: one for each kind of artifact that the warehouse has, `any` for all of them together, and `rules` for
the config, the accepts and our SQL."""


@dataclass(frozen=True)
class Subject:
    name: str
    """Its folder in `zooaudit/`, `sql/`, `schemas/` and `tests/`."""
    kind: str
    """What `artifacts.kind` calls its files."""
    tables: Mapping[type, str]
    """The table in the schema `store` for each type of row that readers yield. Its columns are the row's fields."""
    derive: Callable[[DuckDBPyConnection, Config, State], None] | None = None
    """Updates its derived tables before the checks run, inside a transaction. It is called on every run, so it asks
    `store.timeline.changed` whether there is anything to do. Long work may commit a whole step and begin again."""
    share_rows: Callable[[DuckDBPyConnection, Sequence[int]], int] | None = None
    """Is given its contents that have just landed, in the same transaction. It may put their rows in
    `store.borrowed_parts` where an earlier version has them, and returns how many that saved."""
    describe: Callable[[str, BinaryIO, int], str | None] | None = None
    """Is given the name, the bytes and the size of each changed file that has no survey, whatever its format. What it
    returns is kept as that file's survey."""
