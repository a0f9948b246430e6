"""The tables of a page, be it Markdown or reStructuredText."""

import re
from functools import lru_cache

from zooaudit.results.documents import grid
from zooaudit.results.documents.table import Table

_MARKDOWN = re.compile(r"^(?=[^\n]*\|)[ \t>|:]*-[- \t|:]*$|<table\b", re.M | re.I)
_RST = re.compile(r"^[ \t]*(\+=[=+]+\+|=+( +=+)+|\.\. (list|csv)-table::.*)[ \t]*$", re.M)
_FENCED = re.compile(r"^[ \t]*```.*?(^[ \t]*```|\Z)", re.M | re.S)
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)\n---", re.S)
_CARD_KEY = re.compile(r"^(license|library_name|pipeline_tag|base_model|model-index):", re.M)
_PROGRAM = re.compile(r'^(import [\w.]+$|from [\w.]+ import |def \w+\(|class \w+[(:]|#include [<"]|#!/)', re.M)


def may_have_tables(text: str) -> bool:
    """Cheap. A program with a table in a comment is no page."""
    text = text.replace("\r", "")
    if not (_MARKDOWN.search(text) or _RST.search(text)):
        return False
    return not re.match(r'\s*(\{\s*"|\[\s*[{"])', text) and not _PROGRAM.search(_FENCED.sub("", text))


@lru_cache(maxsize=1)  # a page is asked about several times in a row
def tables(text: str, first_line: int = 1) -> list[Table]:
    text = text.replace("\r\n", "\n").replace("\r", " ")
    grids: list[grid.Grid] = []
    if _RST.search(_FENCED.sub("", text)):
        from zooaudit.results.documents import rst

        grids = rst.grids(text, first_line)
    if not grids and _MARKDOWN.search(text):
        from zooaudit.results.documents import markdown

        grids = markdown.grids(text, first_line)
    found = grid.tables(grids, "page")
    if (front := _FRONT_MATTER.match(text)) and _CARD_KEY.search(front[1]):
        heading = re.search(r"^#+ +(.+)", _FENCED.sub("", text[front.end() :]), re.M)
        for table in found:
            table.card_title = heading[1] if heading else ""
    return found
