"""The nightly auditor for a model zoo. What `__all__` names is public; every module below is private."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zooaudit.api import (
        backfill,
        bom,
        changes,
        connect,
        cookbook,
        diff,
        gate,
        inspect,
        query,
        release,
        run,
        schedule,
    )
    from zooaudit.core.errors import UsageError, ZooauditError
    from zooaudit.core.summary import Summary

__all__ = [
    "Summary",
    "UsageError",
    "ZooauditError",
    "backfill",
    "bom",
    "changes",
    "connect",
    "cookbook",
    "diff",
    "gate",
    "inspect",
    "query",
    "release",
    "run",
    "schedule",
]

_HOMES = {"Summary": "core.summary", "UsageError": "core.errors", "ZooauditError": "core.errors"}


def __getattr__(name: str) -> Any:
    """Imports on first use, since every worker process and every command imports this package."""
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(f"module 'zooaudit' has no attribute {name!r}")
    return getattr(import_module(f"zooaudit.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
