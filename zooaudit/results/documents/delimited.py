"""CSV and TSV. Arrow parses each clean piece of a file, and the tolerant reader of lines takes the others."""

import io
from collections.abc import Iterator
from dataclasses import replace

from zooaudit.core.rows import Problem
from zooaudit.reading import tabular
from zooaudit.reading.header import Header, column_name, parse_header
from zooaudit.reading.input import Input, Opening
from zooaudit.results.documents import grid
from zooaudit.results.documents.table import Table, unique_names

TOP_ROWS = 300
PIECE_LINES = 100_000
SMALL_LINES = 500  # Arrow's parser gains nothing below this


def tables(source: Input) -> Iterator[Table | Problem]:
    """The pieces of the one table."""
    header = parse_header(next(source.whole().lines(), (0, ""))[1])
    layout, top_rows = _Layout(_first_rows(source.head)), top(source.head)
    header_lines = 0 if source.resumed else 1 + bool(layout.units)
    for first_line, lines in _pieces(source):
        first_line, lines, header_lines = first_line + header_lines, lines[header_lines:], 0
        fast = _by_arrow(source, header, first_line, lines) if len(lines) > SMALL_LINES and not layout.parts else None
        for found in [fast] if fast else _by_line(source, header, first_line, lines):
            yield found if isinstance(found, Problem) else replace(layout.apply(found), top=top_rows)


def top(head: Opening) -> Table:
    """The header and the first rows, which say what the columns hold."""
    table = _first_rows(head)
    if (layout := _Layout(table)).units:
        table = replace(
            table, columns={name: cells[1:] for name, cells in table.columns.items()}, lines=table.lines[1:]
        )
    return layout.apply(table)


class _Layout:
    """What people do to wide tables: a row of units below the header, and several numbers in a cell."""

    def __init__(self, first_rows: Table) -> None:
        is_wide = not any(column_name(name).startswith("value") for name in first_rows.columns)
        columns = first_rows.columns if is_wide and len(first_rows) else {}
        self.parts = {name: count for name, cells in columns.items() if (count := grid.parts_in(cells)) > 1}
        is_below = first_rows.lines[:1] == [2] and grid.are_units([cells[0] for cells in columns.values()])
        self.units = {name: cells[0] for name, cells in columns.items() if is_below}

    def apply(self, table: Table) -> Table:
        groups = (
            grid.parted(grid.with_unit(name, self.units.get(name, "")), cells, self.parts.get(name, 1))
            for name, cells in table.columns.items()
        )
        return replace(table, columns={name: cells for group in groups for name, cells in group.items()})


def _first_rows(head: Opening) -> Table:
    lines = head.text.encode().split(b"\n", TOP_ROWS + 1)[1 : TOP_ROWS + 1]
    source = Input(io.BytesIO(), 0, 0, head, settings=head.settings)
    return next(found for found in _by_line(source, head.header, 2, lines) if isinstance(found, Table))


def _names(header: Header) -> list[str]:
    return unique_names([written if name else "" for written, name in zip(header.written, header.columns, strict=True)])


def _pieces(source: Input) -> Iterator[tuple[int, list[bytes]]]:
    first, held, quotes = source.first_line, [], 0
    for _, lines in source.blocks():
        held += lines
        quotes += b"".join(lines).count(b'"')
        # A quoted cell may go on in the next line. A stray quote must not hold the whole file, though.
        if len(held) >= PIECE_LINES * (1 + quotes % 2):
            yield first, held
            first, held, quotes = first + len(held), [], 0
    if held:
        yield first, held


def _by_line(source: Input, header: Header, first_line: int, lines: list[bytes]) -> Iterator[Table | Problem]:
    data = b"\n".join(lines)
    piece = replace(source, stream=io.BytesIO(data), start=0, end=len(data), first_line=first_line, resumed=True)
    reader = tabular.Table(piece)
    reader.header = header
    rows = []
    for row in reader.cells():
        if isinstance(row, Problem):
            yield row
        elif not row[1].startswith("#") or row[1][1:2].isdigit():  # as in the build number #101
            rows.append(row)
        elif any(cell[:1].isdigit() for cell in row[2]):
            message = "a row that starts with # is taken for a comment"
            yield Problem("commented_row", message, row[0], None, row[1][:200], False, "note")
    names = _names(header)
    columns = {name: [row[2][place] for row in rows] for place, name in enumerate(names) if name}
    numbers, texts = [row[0] for row in rows], [row[1] for row in rows]
    yield Table("text", columns, numbers, delimiter=header.delimiter, written=header.written, texts=texts)


def _by_arrow(source: Input, header: Header, first_line: int, lines: list[bytes]) -> Table | None:
    """None unless each line is one plain row, so that both ways give the same."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyarrow import csv

    data = b"\n".join(lines) + b"\n"
    if b"\x1b" in data or b"\n#" in data or data.startswith(b"#"):
        return None
    if not data.isascii():
        data = source.decode(data).encode()
    places = [str(place) for place in range(len(header.columns))]
    try:
        parsed = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=places, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=header.delimiter),
            csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(parsed) != len(lines):
        return None
    cells = [pc.utf8_trim_whitespace(column.combine_chunks()) for column in parsed.columns]
    if b'"' in data and (data.count(b'"') % 2 or any(pc.any(pc.match_substring(c, '"')).as_py() for c in cells)):
        return None
    first = next((place for place, name in enumerate(header.columns) if name), 0)
    may_be_empty = pc.equal(pc.utf8_trim(cells[first], "|-: "), "")
    for column in cells:
        if not pc.any(may_be_empty).as_py():
            break
        may_be_empty = pc.and_(may_be_empty, pc.equal(pc.utf8_trim(column, "|-: "), ""))
    words = pc.unique(cells[first].filter(pc.match_substring_regex(cells[first], r"^\D"))).to_pylist()
    if pc.any(may_be_empty).as_py() or any(column_name(word[:200]) == header.columns[first] for word in words):
        return None  # an empty row, or the header again
    columns = {name: column for name, column in zip(_names(header), cells, strict=True) if name}
    numbers = range(first_line, first_line + len(lines))
    return Table("text", columns, numbers, delimiter=header.delimiter, written=header.written, texts=lines)
