"""The config, as the rest of the program sees it. `schemas/config.json` describes each key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zooaudit.core.errors import UsageError
from zooaudit.core.ids import digest
from zooaudit.core.limits import Limits


@dataclass(frozen=True)
class SourceConfig:
    name: str
    url: str
    """An absolute folder, or a URL."""
    branch: str | None = None
    exclude: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    timezone: str = "UTC"
    follow_links: bool = False


@dataclass(frozen=True)
class MailConfig:
    host: str | None = None
    port: int | None = None
    security: str = "starttls"
    sender: str = "zooaudit@localhost"
    to: tuple[str, ...] = ()
    user: str | None = None
    password_env: str | None = None
    ca_file: Path | None = None
    subject_prefix: str = "[zoo]"
    heartbeat_days: float | None = None
    report_url: str | None = None
    attach_report: bool = False
    most_incidents: int = 8


@dataclass(frozen=True)
class Config:
    warehouse: Path
    file: Path | None = None
    sources: tuple[SourceConfig, ...] = ()
    artifacts: tuple[Mapping[str, Any], ...] = ()
    aliases: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    budgets: tuple[Mapping[str, Any], ...] = ()
    checks: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    check_folders: tuple[Path, ...] = ()
    suite_folders: tuple[Path, ...] = ()
    mail: MailConfig = field(default_factory=MailConfig)
    limits: Limits = field(default_factory=Limits)
    workers: int | None = None
    dask_scheduler: str | None = None
    memory_mb: int = 1024
    keep_generations: int = 3
    lock_wait_minutes: float = 10
    timeout_minutes: float | None = None
    schedule: Mapping[str, str] = field(default_factory=dict)

    @property
    def report(self) -> Path:
        """Where each run writes its report."""
        return self.warehouse / "report.html"

    @property
    def judgement(self) -> str:
        """Changes when a setting does that can change what is concluded from the same rows."""
        sources = [(source.name, source.patterns, source.timezone) for source in self.sources]
        return digest(sources, self.artifacts, self.aliases, self.budgets, self.checks)

    def require_sources(self) -> None:
        if not self.sources:
            raise UsageError(
                "There is no zoo to audit; name a folder, as in `zooaudit run ZOO`, or run `zooaudit init`."
            )
