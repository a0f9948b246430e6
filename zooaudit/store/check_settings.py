"""The settings of a check, which `[[artifact]]` blocks can change for some paths."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit.config.settings import Config


class CheckSettings(NamedTuple):
    """One set of settings of a check, and where it holds."""

    settings: Mapping[str, Any]
    places: list[str]
    """Values of `store.places.checks`. Empty for the usual settings, which hold everywhere else."""


def settings_by_path(
    con: DuckDBPyConnection, config: Config
) -> Callable[[str, Mapping[str, Any]], list[CheckSettings]]:
    """Gives a function from a check's name and defaults to all of its settings, the usual ones first."""
    rows = con.execute("SELECT DISTINCT checks FROM store.places WHERE checks IS NOT NULL ORDER BY ALL").fetchall()
    own = {text: json.loads(text) for (text,) in rows}

    def of(name: str, defaults: Mapping[str, Any]) -> list[CheckSettings]:
        usual = {"enabled": True, **defaults, **config.checks.get(name, {})}
        groups = defaultdict(list)
        for text, settings in own.items():
            if name in settings:
                groups[json.dumps(settings[name], sort_keys=True)].append(text)
        return [
            CheckSettings(usual, []),
            *(CheckSettings(usual | json.loads(text), places) for text, places in groups.items()),
        ]

    return of
