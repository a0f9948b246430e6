"""What a run tells its caller."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path


@dataclass
class Summary:
    """The outcome of one run."""

    run_id: int
    """The run's number, as in the view `runs`."""
    as_of: datetime
    """The time that the run stands for: its start, or `as_of`."""
    warehouse: Path
    """The published DuckDB file."""
    reasons: list[str] = field(default_factory=list)
    """Why the run is incomplete; empty if it is not."""
    files: dict[str, int] = field(default_factory=dict)
    """Files by status."""
    files_seen: int = 0
    """How many files the sources listed."""
    files_read: int = 0
    """How many files were new or changed, or had a new reader or new settings."""
    rows_landed: int = 0
    """How many rows those files gave."""
    compared: int = 0
    """How many subjects were compared with their own past: the N of "compared N of M"."""
    subjects: int = 0
    """How many should have been compared: the M."""
    not_compared: list[str] = field(default_factory=list)
    """Counts and reasons for the subjects that were not compared."""
    findings: dict[str, int] = field(default_factory=dict)
    """Standing findings by severity."""
    news: list[str] = field(default_factory=list)
    """Incidents that this run opened, found worse or resolved."""
    open_incidents: int = 0
    """How many incidents are open."""
    mail: list[str] = field(default_factory=list)
    """What became of each mail."""
    report: Path | None = None
    """The HTML report, if one was written."""

    @property
    def status(self) -> str:
        """`complete`, or `incomplete` if there are `reasons`."""
        return "incomplete" if self.reasons else "complete"


@dataclass
class Standing:
    """An incident that has not ended."""

    incident_id: int
    severity: str
    state: str
    title: str
    commit: str | None
    """For a git source, the commit of its first bad result, or else of the file that it is about."""


@dataclass
class Backfilled:
    """The outcome of a backfill."""

    summary: Summary
    commits: int
    """How many were replayed."""
    incidents: list[Standing]
