"""The warehouse's record of files: where they are, which versions they had, and which content each version is."""

from datetime import datetime
from typing import NamedTuple


class File(NamedTuple):
    """A file as the last crawl saw it."""

    source: str
    path: str
    stamp: str | None  # changes whenever the bytes may have; None: look again next time
    recipe: str  # the reader version and settings under which it was last looked at
    size: int
    sha256: str | None
    format: str | None
    top: int = 0  # where the content starts, below any title
    plain: bool = False
    lead_path: str | None = None  # set for a companion
    version_id: int | None = None  # set for an artifact, also a rejected one
    note: str | None = None  # why it was skipped, where that is not obvious
    named: list[str] | None = None  # see `Reader.named`
    survey: str | None = None  # see `Reader.survey`


class Version(NamedTuple):
    """One version of the file at a path."""

    version_id: int
    source: str
    path: str
    content_id: int
    fingerprint: str  # of the lead file and its companions
    sha256: str | None
    size: int
    seen_at: datetime
    seen_order: int
    commit: str | None
    run_id: int


class Content(NamedTuple):
    """The result of reading a file. Copies of the file share it."""

    content_id: int
    kind: str | None
    format: str | None
    status: str
    reader_version: int | None
    basis: str | None  # a hash of the companions, reader version and settings
    settled_bytes: int | None = None  # the whole lines of a file that can grow
    settled_lines: int | None = None
    settled_sha256: str | None = None
    comparable_since: int | None = None  # see `Reader.comparable_since`
    open_line: int | None = None  # the last line of a file that can grow, if it has no line end


class Part(NamedTuple):
    """A range of lines of a content. Rows belong to parts, so a log that grew keeps its old parts."""

    content_id: int
    part_id: int
    end_byte: int
    status: str


class Place(NamedTuple):
    """What the config says about a path."""

    source: str
    path: str
    lineage: str
    rule: str | None
    dated_at: datetime | None
    version: str | None
    version_key: str | None
    model: str | None
    device: str | None
    runtime: str | None
    runtime_version: str | None
    host: str | None
    labels: str | None
    owners: list[str]
    target_runtime: str | None
    custom_ops: list[str]
    cadence_s: float | None
    checks: str | None  # JSON: this path's own settings of checks
