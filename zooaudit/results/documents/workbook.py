"""The sheets of an xlsx workbook. A formula gives the value that was saved with it."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from zooaudit.reading.contract import Rejected
from zooaudit.reading.input import Input, over_limit
from zooaudit.results.documents import grid
from zooaudit.results.documents.table import Table

TITLE_ROWS = 12


def is_workbook(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04") and bool(re.search(rb"xl/(workbook\.xml|worksheets/|_rels/|theme/)", head))


def tables(source: Input) -> list[Table]:
    import openpyxl

    data, limit = io.BytesIO(source.read()), source.limits.document_bytes
    try:
        if sum(member.file_size for member in zipfile.ZipFile(data).infolist()) > limit:
            raise over_limit("the unpacked workbook", "document_bytes", limit)
        book = openpyxl.load_workbook(data, read_only=True, data_only=True)
        return grid.tables([found for sheet in book.worksheets for found in _grids(sheet)], "sheet")
    except (Rejected, MemoryError):
        raise
    except Exception as error:  # openpyxl lets the errors of zipfile, zlib and the XML parser through
        raise Rejected("damaged_workbook", f"the workbook cannot be opened: {error}") from None


def _grids(sheet: Any) -> Iterator[grid.Grid]:
    """The header is the first row near the top that fills over half as many cells as the fullest."""
    sheet.reset_dimensions()  # some programs state a wrong size
    rows: list[tuple[int | None, list[str]]] = []
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if any(texts := [_text(cell) for cell in cells]):
            rows.append((number, texts))
    filled = [sum(map(bool, cells)) for _, cells in rows[: TITLE_ROWS + 1]]
    if filled:
        first = next(place for place, count in enumerate(filled) if 2 * count > max(filled))
        yield grid.Grid((sheet.title,), 1, rows[first:])


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, timedelta):
        return f"{value.total_seconds()} s"
    if isinstance(value, int | float) and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or ""):
        return f"{value * 100:.12g}%"
    return "" if value is None else str(value).strip()
