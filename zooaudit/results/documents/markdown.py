"""The pipe tables and HTML tables of a Markdown page, each with the headings above it."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from markdown_it import MarkdownIt

from zooaudit.results.documents import html_tables
from zooaudit.results.documents.grid import Grid

_RULE = re.compile(r"(?=.*\|)(?=.*-)[-\s|:]+")
_MARKUP = re.compile(r"[*`\[<&\\~]|(?<![^\W_])_")
_FOOTNOTE = re.compile(r"\[\^[^\]]{1,30}\]")
_REFERENCE = re.compile(r"\[([^\[\]]+)\]\[[^\[\]]*\]")
_FRONT_MATTER = re.compile(r"---\n.*?\n---\n", re.S)
LONGEST_MARKUP = 5000  # of one cell; a longer one is kept as it is


@cache
def _parser(*, inline: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    # Indented text is no code here: pages indent their tables inside tabs, admonitions and HTML.
    return parser if inline else parser.disable(["inline", "code"])


def grids(text: str, first_line: int = 1) -> list[Grid]:
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    numbers, lines = map(list, zip(*_parted(text.split("\n"), first_line), strict=True))
    found: list[Grid] = []
    headings: dict[int, str] = {}
    headings_from: list[tuple[int, tuple[str, ...]]] = [(0, ())]
    tokens = _parser(inline=False).parse("\n".join(lines))
    for before, token in zip([None, *tokens], tokens, strict=False):
        start, end = token.map or (0, 0)
        if token.type == "fence":
            lines[start:end] = [""] * (end - start)
        elif token.type == "table_open":
            found.append(Grid(headings_from[-1][1], 1, []))
        elif token.type == "tr_open":
            found[-1].rows.append((numbers[start], []))
        elif before and before.type in ("th_open", "td_open"):
            found[-1].rows[-1][1].append(_plain(token.content, before.type == "th_open"))
        elif before and before.type == "heading_open":
            level = int(before.tag[1])
            headings = {above: name for above, name in headings.items() if above < level}
            headings[level] = " ".join(_plain(token.content, False).split())
            headings_from.append((start, tuple(headings.values())))
    for grid in html_tables.grids("\n".join(lines)) if "<table" in text.lower() else ():
        above = [names for start, names in headings_from if start < (grid.rows[0][0] or 1)][-1]
        rows = [(numbers[(line or 1) - 1], [_bare(cell) for cell in cells]) for line, cells in grid.rows]
        found.append(Grid(above, grid.header_rows, list(rows)))
    return sorted(found, key=lambda grid: grid.rows[0][0] or 0)


def _parted(lines: list[str], first_line: int) -> Iterator[tuple[int, str]]:
    """Numbered lines, with an empty one above each header. Pages start a table right below another, or below HTML."""
    for place, line in enumerate(lines):
        below = lines[place + 1] if place + 1 < len(lines) else ""
        # A row of dashes for missing values has a name in it, or single dashes.
        if "|" in line and ("--" in below or ":-" in below) and _RULE.fullmatch(below) and not _RULE.fullmatch(line):
            yield first_line + place, ""
        yield first_line + place, line


@lru_cache(maxsize=4096)
def _plain(cell: str, in_header: bool) -> str:
    if len(cell) > LONGEST_MARKUP or not _MARKUP.search(cell):
        return cell.strip()
    cell = _REFERENCE.sub(r"\1", _FOOTNOTE.sub("", cell))
    return html_tables.plain_text(_parser(inline=True).renderInline(cell), in_header)


def _bare(cell: str) -> str:
    """Markdown inside an HTML cell."""
    return _plain(cell, False) if "**" in cell or "](" in cell else cell
