"""Text for a terminal. Whatever came from a user's files passes through `safe`."""

import shutil
import textwrap
from collections.abc import Sequence
from typing import Any

from zooaudit.core.wording import safe


def cell(value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.6g}" if isinstance(value, float) else safe(value)


def paragraph(text: str, indent: int = 0) -> list[str]:
    """At most four lines of the terminal's width."""
    width = min(120, max(40, shutil.get_terminal_size().columns))
    margins = {"initial_indent": " " * indent, "subsequent_indent": " " * (indent + 2)}
    return textwrap.wrap(safe(text), width, max_lines=4, placeholder=" …", break_on_hyphens=False, **margins)  # type: ignore[arg-type]


def table(columns: Sequence[str], rows: Sequence[Sequence[Any]], widest: int | None = None) -> list[str]:
    """Aligned lines, numbers to the right. Cells are cut to `widest` characters."""
    texts = [[cell(value) for value in row] for row in (columns, *rows)]
    if widest:
        texts = [[text if len(text) <= widest else f"{text[: widest - 1]}…" for text in row] for row in texts]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    numeric = [any(type(row[place]) in (int, float) for row in rows) for place in range(len(columns))]
    texts.insert(1, ["-" * width for width in widths])
    return [
        "  ".join(
            text.rjust(width) if right else text.ljust(width)
            for text, width, right in zip(row, widths, numeric, strict=True)
        ).rstrip()
        for row in texts
    ]
