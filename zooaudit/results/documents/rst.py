"""The tables of a reStructuredText page: grid, simple, `list-table` and `csv-table`. No other file is opened."""

import re
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree

from zooaudit.results.documents.grid import Cell, Grid, spread

_SETTINGS = {
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "syntax_highlight": "none",
    "_disable_config": True,
}
_ROLE = re.compile(r"(?::[\w:-]+:)?`([^`<]*?)\s*(?:<[^`>]*>)?`_{0,2}")
_FOOTNOTE = re.compile(r"\s*\[[\w#*-]+\]_")


def grids(text: str, first_line: int = 1) -> list[Grid]:
    document = publish_doctree(text, settings_overrides=_SETTINGS)
    lines = text.split("\n")
    found, at = [], 0
    for table in document.findall(nodes.table):
        groups = [child for child in table.children if isinstance(child, nodes.tgroup)]
        parts = [part for group in groups for part in group.children if isinstance(part, nodes.thead | nodes.tbody)]
        rows = [row for part in parts for row in part.children]
        cells = spread([_cell(entry) for entry in row.children] for row in rows)
        at = max(at, (table.line or 1) - 1)
        numbered: list[tuple[int | None, list[str]]] = []
        for row, texts in zip(rows, cells, strict=True):
            # docutils counts the lines inside a cell in its own way, so each row is looked for below the one before.
            first = next((each.rawsource.split("\n")[0] for each in row.findall(nodes.paragraph)), "")
            place = next((place for place in range(at, min(at + 200, len(lines))) if first in lines[place]), None)
            at = at if place is None else place + 1
            numbered.append((None if place is None else first_line + place, texts))
        found.append(Grid(_headings(table), len(parts[0]) if len(parts) > 1 else 1, numbered))
    return found


def _cell(entry: Any) -> Cell:
    for mark in list(
        entry.findall(lambda node: isinstance(node, nodes.footnote_reference | nodes.system_message | nodes.image))
    ):
        mark.parent.remove(mark)
    # Sphinx's roles and links to other pages are unknown to docutils, which leaves them as they were written.
    text = _FOOTNOTE.sub("", _ROLE.sub(r"\1", entry.astext()))
    return Cell(text.strip(), entry.get("morecols", 0) + 1, entry.get("morerows", 0) + 1)


def _headings(node: Any) -> tuple[str, ...]:
    """The titles of the sections around a table, and its own."""
    if node is None:
        return ()
    titles = [child.astext() for child in node.children[:1] if isinstance(child, nodes.title)]
    return (*_headings(node.parent), *titles)
