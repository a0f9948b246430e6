"""What every container gives: named columns of cells."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from zooaudit.reading.input import to_json
from zooaudit.reading.tabular import MISSING

SAMPLE_ROWS = 3000
HEADING, HEADINGS, NUMBER = "(heading)", "(headings)", "(table)"
"""Columns that every table of a page or workbook has: the heading or sheet, all headings above it, and its number."""
BLANK = MISSING | {"–", "—", "---", "/", "\\", "?", "tbd", "todo", "n.a.", "~"}


@dataclass
class Table:
    kind: Literal["text", "records", "page", "sheet"]
    """The cells of `records` are JSON values. All others are stripped text."""
    columns: dict[str, Any]
    """By name as written: a list, or an Arrow array."""
    lines: Sequence[int | None]
    pointers: Sequence[str] = ()
    """The JSON pointer of each row of a nested document."""
    inner: frozenset[str] = frozenset()
    """Columns that are no field of the row itself: `stats.median` inside `stats`, a field above it, a heading."""
    keys: tuple[str, ...] = ()
    """Columns that a mapping's `rows` made of keys."""
    delimiter: str = ""
    written: Sequence[str] = ()
    """The header, where two columns may have one name."""
    texts: Sequence[str | bytes] = ()
    """Each row as it stands in the file."""
    top: "Table | None" = None
    """The first rows of the file, if this is a piece of a long table. All pieces are understood by them."""
    card_title: str | None = None
    """The first heading of its page, if that page is a model card."""
    _samples: dict[str, list[str]] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.lines)

    def text(self, name: str) -> Any:
        """The column as an Arrow array of text. A JSON null is empty."""
        import pyarrow as pa

        column = self.columns[name]
        if isinstance(column, list):
            return pa.array([as_text(cell) for cell in column] if self.kind == "records" else column, pa.string())
        return column

    def sample(self, name: str) -> list[str]:
        """The different cells near the top of the column, without the blank ones."""
        if self.top:
            return self.top.sample(name) if name in self.top.columns else []
        if name not in self._samples:
            cells = self.columns[name][:SAMPLE_ROWS]
            texts = dict.fromkeys(map(as_text, cells if isinstance(cells, list) else cells.to_pylist()))
            self._samples[name] = [text for text in texts if text.lower() not in BLANK]
        return self._samples[name]

    def row_text(self, row: int) -> str:
        if self.texts:
            text = self.texts[row]
            return (text if isinstance(text, str) else text.decode(errors="replace")).removesuffix("\r")
        cells = {name: column[row] for name, column in self.columns.items() if name not in self.inner}
        return to_json(cells).decode() if self.kind == "records" else " | ".join(cells.values())


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, list | dict | bool):
        return to_json(cell).decode()
    return "" if cell is None else str(cell)


def unique_names(written: Sequence[str]) -> list[str]:
    """A name that comes again gets its place, as in `value_4`. A column with no name stays without."""
    seen: Counter[str] = Counter()
    names = []
    for place, name in enumerate(written, 1):
        names.append(f"{name}_{place}" if name and seen[name] else name)
        seen[name] += 1
    return names


def flattened(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The fields inside the record's objects, named like `stats.median`."""
    inner = {}
    for key, value in record.items():
        if prefix:
            inner[prefix + key] = value
        if isinstance(value, dict):
            inner |= flattened(value, f"{prefix}{key}.")
    return inner


@dataclass
class Record:
    fields: dict[str, Any]
    line: int | None = None
    pointer: str = ""
    text: str = ""
    outer: Mapping[str, Any] = field(default_factory=dict)
    """The keys above it that have a name, and the fields above it that were asked for."""


def of_records(records: Iterable[Record], keys: tuple[str, ...] = ()) -> list[Table]:
    """One table for each set of fields."""
    groups: dict[tuple[str, ...], list[tuple[Record, dict[str, Any]]]] = {}
    for record in records:
        cells = record.fields
        if record.outer or dict in map(type, cells.values()) or type(cells) is not dict:
            cells = {**record.outer, **cells, **flattened(cells)} | {key: record.outer[key] for key in keys}
        groups.setdefault(tuple(cells), []).append((record, cells))
    tables = []
    for names, members in groups.items():
        first = members[0][0]
        columns = dict(zip(names, map(list, zip(*(cells.values() for _, cells in members), strict=True)), strict=True))
        table = Table("records", columns, [record.line for record, _ in members], keys=keys)
        table.inner = frozenset(names) - first.fields.keys()
        table.pointers = [record.pointer for record, _ in members] if first.pointer else ()
        table.texts = [record.text for record, _ in members] if first.text else ()
        tables.append(table)
    return tables
