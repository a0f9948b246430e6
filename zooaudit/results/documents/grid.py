"""Tables that were laid out for people: cells that span others, headers of several rows, two numbers in a cell."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from zooaudit.core.units import find_unit, split_unit
from zooaudit.core.vocabulary import is_one_of, vocabulary
from zooaudit.results.documents.table import BLANK, HEADING, HEADINGS, NUMBER, Table, unique_names

WIDEST_SPAN = 100
_NUMBER = r"\d+(?:\.\d+)?%?"
_SEVERAL = re.compile(rf"(?=.*\d\.\d)(?:{_NUMBER}|-)(?:\s*/\s*(?:{_NUMBER}|-)){{1,5}}")
_FOOTNOTE = re.compile(r"(?<=\S)\s+\[\d{1,2}\]")
_UNIT = re.compile(r"\s*\([^()]*\)$")


class Cell(NamedTuple):
    text: str
    across: int = 1
    down: int = 1


class Grid(NamedTuple):
    headings: tuple[str, ...]
    header_rows: int
    rows: list[tuple[int | None, list[str]]]
    """Each with its line."""


def spread(rows: Iterable[Sequence[Cell]]) -> list[list[str]]:
    """A cell that spans several is repeated in each."""
    result = []
    hanging: dict[int, tuple[str, int]] = {}
    for cells in rows:
        placed = {place: text for place, (text, _) in hanging.items()}
        hanging = {place: (text, left - 1) for place, (text, left) in hanging.items() if left > 1}
        place = 0
        for cell in cells:
            for _ in range(min(cell.across, WIDEST_SPAN)):
                while place in placed:
                    place += 1
                placed[place] = cell.text
                if cell.down > 1:
                    hanging[place] = cell.text, cell.down - 1
        result.append([placed.get(place, "") for place in range(max(placed, default=-1) + 1)])
    return result


def tables(grids: Iterable[Grid], kind: Literal["page", "sheet"]) -> list[Table]:
    numbered = enumerate(map(_stacked, grids), 1)
    return [_table(grid, kind, number) for number, grid in numbered if len(grid.rows) > grid.header_rows]


def _stacked(grid: Grid) -> Grid:
    """To save room, a long table is set in parts side by side, each with the same header."""
    header, body = grid.rows[: grid.header_rows], grid.rows[grid.header_rows :]
    first = header[0][1] if header else []
    width = first.index(first[0], 1) if first and first[0] and first[0] in first[1:] else 0
    if width < 2 or any(cells != cells[:width] * (len(cells) // width) for _, cells in header):
        return grid
    parts = [(line, cells[at : at + width]) for at in range(0, len(first), width) for line, cells in body]
    return grid._replace(rows=[*((line, cells[:width]) for line, cells in header), *(p for p in parts if any(p[1]))])


def _table(grid: Grid, kind: Literal["page", "sheet"], number: int) -> Table:
    width = max(len(cells) for _, cells in grid.rows)
    rows = [(line, cells + [""] * (width - len(cells))) for line, cells in grid.rows]
    header = [cells for _, cells in rows[: grid.header_rows]]
    if _is_second_header(*(cells for _, cells in rows[grid.header_rows :][:2])):
        header.append(rows[grid.header_rows][1])
    written = [_name(parts) for parts in zip(*header, strict=True)]
    # A row that is one cell across the table is a subheading.
    body = [row for row in rows[grid.header_rows :] if row[1] not in header and (width < 3 or len(set(row[1])) > 1)]
    if body and are_units(body[0][1]):
        written = list(map(with_unit, written, body.pop(0)[1]))
    if kind == "page" and not written[0]:
        written[0] = "name"
    columns: dict[str, list[str]] = {}
    for place, name in enumerate(unique_names(written)):
        if name:
            column = [cells[place] for _, cells in body]
            columns |= parted(name, column, parts_in(column))
    above = {HEADING: "".join(grid.headings[-1:]).rstrip(":"), HEADINGS: " / ".join(grid.headings), NUMBER: str(number)}
    columns |= {name: [text] * len(body) for name, text in above.items()}
    return Table(kind, columns, [line for line, _ in body], inner=frozenset(above), written=written)


def _name(parts: Sequence[str]) -> str:
    """Of a column with a cell in each row of the header. Footnotes, and a `Results` across many, say nothing."""
    *groups, last = [part for each in parts if (part := _FOOTNOTE.sub("", each).strip())] or [""]
    kept = [group for group in groups if not is_one_of(group, vocabulary()["words"]["wrapper"])]
    return " ".join(" ".join(dict.fromkeys([*kept, last])).split())


def _is_second_header(row: list[str], below: Sequence[str] = ()) -> bool:
    """A pipe table has one row of headers, so people write a second one as its first row: words above numbers."""
    above_numbers = [cell for cell, under in zip(row, below, strict=False) if re.fullmatch(_NUMBER, under)]
    return (
        not row[0]
        and not are_units(row)
        and len(above_numbers) > 1
        and all(cell[:1].isalpha() for cell in above_numbers)
    )


def are_units(row: Sequence[str]) -> bool:
    filled = [cell for cell in row if cell.lower() not in BLANK]
    return bool(filled) and row[0].lower() in BLANK and all(map(find_unit, filled))


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit.strip('()[]')})" if name and find_unit(unit) and not split_unit(name)[1] else name


def parts_in(cells: Sequence[str]) -> int:
    """How many numbers most cells of a column hold, as in `76.1 / 92.9`."""
    several = [cell for cell in cells if "/" in cell and _SEVERAL.fullmatch(cell)]
    if not several or 2 * len(several) < sum(cell.lower() not in BLANK for cell in cells):
        return 1
    return max(cell.count("/") for cell in several) + 1


def parted(name: str, cells: list[str], count: int) -> dict[str, list[str]]:
    """A column for each number. `Top-1 / Top-5 (%)` names them; those that the header does not name are numbered."""
    if count == 1:
        return {name: cells}
    unit = found[0] if (found := _UNIT.search(name)) else ""
    stem = name.removesuffix(unit)
    names = [part.strip() for part in stem.split("/")]
    if unit.count("/") == count - 1 and len(names) == 1:
        names, unit = [f"{stem} {part.strip(' ()')}" for part in unit.split("/")], ""
    if len(set(names)) != count:
        names = [stem, *(f"{stem} part={place}" for place in range(2, count + 1))]
    parts = [[*(cell.split("/") if _SEVERAL.fullmatch(cell) else [cell]), *[""] * count] for cell in cells]
    return {part + unit * ("(" not in part): [row[at].strip() for row in parts] for at, part in enumerate(names)}
