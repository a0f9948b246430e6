"""The HTML that Markdown pages hold: whole tables, and the tags inside a cell."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from zooaudit.results.documents.grid import Cell, Grid, spread

_LINE_BREAKS = ("br", "p", "div", "li")


class _Text(HTMLParser):
    """Raised text is part of a header, as in mAP<sup>val</sup>. Elsewhere it is a footnote or a margin."""

    def __init__(self, in_header: bool = False) -> None:
        super().__init__()
        self.in_header = in_header
        self.pieces: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _LINE_BREAKS or (tag in ("sup", "sub") and self.in_header):
            self.pieces.append("\n")
        elif tag in ("sup", "s", "del"):
            self._hidden = True

    def handle_endtag(self, tag: str) -> None:
        if tag in ("sup", "s", "del"):
            self._hidden = False
        if tag in ("br", "sup", "sub"):
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(data)

    def take(self) -> str:
        text, self.pieces, self._hidden = "".join(self.pieces).strip(), [], False
        return text


def plain_text(html: str, in_header: bool) -> str:
    parser = _Text(in_header)
    parser.feed(html)
    parser.close()
    return parser.take()


@dataclass
class _Row:
    line: int
    is_header: bool = True
    cells: list[Cell] = field(default_factory=list)


class _Tables(_Text):
    """End tags and `<tr>` are often left out, as browsers allow."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[list[_Row]] = []
        self._open: list[list[_Row]] = []
        self._spans: tuple[int, int] | None = None
        self._in_head = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag not in ("table", "thead", "tbody", "tr", "td", "th"):
            return super().handle_starttag(tag, attrs)
        self._end_cell()
        if tag == "table":
            self._open.append([])
            self.tables.append(self._open[-1])
        if tag in ("table", "thead", "tbody") or not self._open:
            self._in_head = tag == "thead"
            return None
        rows = self._open[-1]
        if tag == "tr" or not rows:
            rows.append(_Row(self.getpos()[0]))
        if tag != "tr":
            self.in_header = tag == "th" or self._in_head or len(rows) == 1
            rows[-1].is_header &= self.in_header
            across, down = (dict(attrs).get(name) or "" for name in ("colspan", "rowspan"))
            self._spans = _span(across), _span(down)
        return None

    def handle_endtag(self, tag: str) -> None:
        if tag in ("table", "tr", "td", "th"):
            self._end_cell()
        if tag == "table" and self._open:
            self._open.pop()
        self._in_head &= tag != "thead"
        super().handle_endtag(tag)

    def _end_cell(self) -> None:
        text = self.take()
        if self._spans and self._open and self._open[-1]:
            self._open[-1][-1].cells.append(Cell(text, *self._spans))
        self._spans = None


def _span(text: str) -> int:
    return max(1, int(text)) if text.isdecimal() and len(text) < 6 else 1


def grids(html: str) -> list[Grid]:
    parser = _Tables()
    parser.feed(html)
    parser.close()
    found = []
    for table in parser.tables:
        if rows := [row for row in table if row.cells]:
            marked = next((place for place, row in enumerate(rows) if not row.is_header), 1)
            header_rows = max(1, marked, *(cell.down for cell in rows[0].cells))
            cells = spread(row.cells for row in rows)
            found.append(Grid((), header_rows, [(row.line, texts) for row, texts in zip(rows, cells, strict=True)]))
    return found
