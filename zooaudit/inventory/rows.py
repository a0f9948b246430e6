"""The rows of the inventory's tables. `sql/inventory/tables.sql` describes their fields."""

from datetime import datetime
from typing import NamedTuple


class Variant(NamedTuple):
    source: str
    path: str
    lineage: str
    version_id: int
    model: str
    label: str | None
    precision: str | None
    framework: str | None
    status: str
    sha256: str | None
    bytes: int | None
    parameters: int | None
    macs: int | None
    loads: bool | None
    changed_at: datetime
    is_newest: bool
    license: str | None
    license_id: str | None
    license_origin: str | None
    license_statements: list[str]
    license_keys: list[str]
    refused_licenses: list[str] | None


class PackageVersion(NamedTuple):
    source: str
    path: str
    model: str
    role: str
    sha256: str | None
    bytes: int
    problem: str | None
    unread: str | None
    settings: str
    entries: int | None
    serves: list[str]


class SeriesFile(NamedTuple):
    series_id: str
    model: str | None
    precision: str | None
    source: str | None
    model_path: str | None
    stale: bool | None
    note: str | None
