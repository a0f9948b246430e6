"""A mapping says what the columns of a table mean. What it leaves open is told from the headers, in `roles.py`."""

import re
import unicodedata
from collections.abc import Iterable
from collections.abc import Mapping as AnyMapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from zooaudit.reading.header import column_name

_WILD = re.compile(r"(\*|\{[A-Za-z_][A-Za-z0-9_]*\})")
SETTINGS = (
    *("results", "metrics", "units", "higher_is_better", "decimal", "date_order", "timezone"),
    *("columns", "identity_columns", "unit", "metric"),
)
"""What readers of results need of the settings. The first three are the config's blocks of those names."""


@dataclass(frozen=True)
class Mapping:
    """A `[[results]]` block; `config.settings.ResultsConfig` describes the keys."""

    rows: str = ""
    where: dict[str, Iterable[str]] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    values: dict[str, dict[str, Any]] = field(default_factory=dict)
    identity: Iterable[str] = ()
    context: Iterable[str] = ()
    ignore: Iterable[str] = ()
    labels: dict[str, str] = field(default_factory=dict)
    passed: Iterable[str] = ()
    failed_if: dict[str, Iterable[str]] = field(default_factory=dict)
    is_stated: bool = True
    """It was written for these files. Otherwise only a table whose headers say what it holds is read."""

    @property
    def names(self) -> set[str]:
        """The columns that it speaks of."""
        names = {*self.columns.values(), *self.values, *self.identity, *self.context, *self.where, *self.failed_if}
        return {name.removesuffix("?") for name in names}


def from_block(block: AnyMapping[str, Any]) -> Mapping:
    keys = {key: value for key, value in block.items() if key not in ("match", "source")}
    for key in ("where", "failed_if"):
        keys[key] = {name: [rule] if isinstance(rule, str) else rule for name, rule in keys.get(key, {}).items()}
    return Mapping(**keys)


def from_settings(settings: AnyMapping[str, Any]) -> list[Mapping]:
    """The `[[results]]` blocks that match a file, or else the one mapping that its `[[artifact]]` keys amount to."""
    if blocks := settings.get("results"):
        return [from_block(block) for block in blocks]
    columns = {column_name(ours): theirs for ours, theirs in settings.get("columns", {}).items()}
    return [Mapping(columns=columns, identity=settings.get("identity_columns", ()), is_stated=False)]


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """`measuredAt`, `Measured at` and `measured_at` are one column."""
    return column_name(unicodedata.normalize("NFKC", name)).replace("_", "")


def is_pattern(text: str) -> bool:
    return bool(_WILD.search(text))


@lru_cache(maxsize=1024)
def pattern(text: str) -> re.Pattern[str]:
    """For headers and cells: `*` is any text, and `{name}` is any text that is kept under that name."""
    pieces = _WILD.split(text)
    for place, piece in enumerate(pieces):
        is_capture = place % 2 and piece != "*" and not any(f"(?P<{piece[1:-1]}>" in each for each in pieces[:place])
        pieces[place] = f"(?P<{piece[1:-1]}>.+?)" if is_capture else ".*" if place % 2 else re.escape(piece)
    return re.compile("".join(pieces), re.I | re.S)


def allows(rules: Iterable[str], cell: str) -> bool:
    """Whether a cell fits one of the rules: a glob, `!glob`, or a comparison such as `>= 2026-03-01`."""
    return any(_fits(rule, cell) for rule in rules)


def _fits(rule: str, cell: str) -> bool:
    if rule.startswith("!"):
        return not _fits(rule[1:], cell)
    if not (found := re.fullmatch(r"([<>])(=?)\s*(.+)", rule)):
        return bool(pattern(rule).fullmatch(cell))
    try:
        is_equal, is_less = float(cell) == float(found[3]), float(cell) < float(found[3])
    except ValueError:
        is_equal, is_less = cell == found[3], cell < found[3]
    return bool(found[2]) if is_equal else is_less == (found[1] == "<")
