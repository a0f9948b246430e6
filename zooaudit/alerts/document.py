"""A short document as plain data, which is written as text or as Markdown. All of its words stay text in both."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zooaudit.core.wording import clip, safe

LONGEST_LINE = 600
# An underscore inside a word means nothing in Markdown, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_MENTION = re.compile(r"(?<!\w)@(?=\w)")


class Heading(NamedTuple):
    text: str
    level: int = 3


class Table(NamedTuple):
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    figures: Sequence[str] = ()
    """The columns that are aligned to the right."""


class Bullets(NamedTuple):
    items: Sequence[str]


class Code(NamedTuple):
    language: str
    lines: Sequence[str]


class Folded(NamedTuple):
    """In Markdown, a reader opens it with a click."""

    title: str
    blocks: Sequence["Block"]


Block = str | Heading | Table | Bullets | Code | Folded


def as_text(blocks: Sequence[Block], most_rows: int | None = None) -> str:
    return "\n\n".join(filter(None, ("\n".join(_text(block, most_rows)) for block in blocks))) + "\n"


def as_markdown(blocks: Sequence[Block], most_rows: int | None = None) -> str:
    return "\n\n".join(filter(None, ("\n".join(_markdown(block, most_rows)) for block in blocks))) + "\n"


def _text(block: Block, most: int | None) -> Iterator[str]:
    match block:
        case str():
            yield safe(block)
        case Heading(text, level):
            yield from (safe(text), ("=" if level <= 2 else "-") * min(len(safe(text)), 100))
        case Bullets(items):
            yield from (f"- {safe(item)}" for item in (*items[:most], *_rest(items, most)))
        case Code(_, lines):
            yield from (f"    {safe(line)}".rstrip() for line in lines)
        case Folded(title, blocks):
            yield as_text([Heading(title), *blocks], most).rstrip()
        case Table(_, rows, figures) if rows:
            table = [[safe(cell) for cell in row] for row in _filled(block, most)]
            widths = [max(map(len, column)) for column in zip(*table, strict=True)]
            for row in table:
                cells = zip(table[0], row, widths, strict=True)
                yield "  ".join(c.rjust(w) if name in figures else c.ljust(w) for name, c, w in cells).rstrip()
            yield from _rest(rows, most)


def _markdown(block: Block, most: int | None) -> Iterator[str]:
    match block:
        case str():
            yield _escaped(block)
        case Heading(text, level):
            yield f"{'#' * level} {_escaped(text)}"
        case Bullets(items):
            yield from (f"- {_escaped(item)}" for item in (*items[:most], *_rest(items, most)))
        case Code(language, lines):
            fence = "`" * max([3, *(len(run) + 1 for line in lines for run in re.findall("`+", line))])
            yield from (fence + language, *map(safe, lines), fence)
        case Folded(title, blocks):
            yield f"<details><summary>{html.escape(safe(title))}</summary>\n\n{as_markdown(blocks, most)}\n</details>"
        case Table(_, rows, figures) if rows:
            head, *body = _filled(block, most)
            yield f"| {' | '.join(map(_escaped, head))} |"
            yield f"|{'|'.join('--:' if name in figures else '---' for name in head)}|"
            yield from (f"| {' | '.join(_escaped(cell, in_cell=True) for cell in row)} |" for row in body)
            yield from (f"\n{line}" for line in _rest(rows, most))


def _filled(table: Table, most: int | None) -> list[list[str]]:
    """The head and the first rows, without the columns that are empty."""
    rows = table.rows[:most]
    columns = [column for column in range(len(table.head)) if any(row[column] for row in rows)]
    return [[row[column] for column in columns] for row in (table.head, *rows)]


def _rest(rows: Sequence[object], most: int | None) -> list[str]:
    return [f"And {len(rows) - most:,} more."] if most is not None and len(rows) > most else []


def _escaped(text: str, *, in_cell: bool = False) -> str:
    """A word joiner after @ keeps GitHub and GitLab from notifying a user of that name."""
    line = clip(safe(text).strip(), LONGEST_LINE)
    line = _MARKUP.sub(lambda found: found[0] if in_cell and found[0] in "-+#=" else f"\\{found[0]}", line)
    return _MENTION.sub("@\u2060", line if in_cell else _LIST_NUMBER.sub(r"\1\\\2", line))
