"""Text for a terminal. Whatever came from a user's files passes through `safe`."""

from collections.abc import Sequence
from typing import Any

from zooaudit.core.wording import safe


def cell(value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.6g}" if isinstance(value, float) else safe(value)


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
