"""The header line of a table of text: its delimiter, and its column names in one spelling."""

import csv
import re
from functools import lru_cache
from typing import NamedTuple

DELIMITERS = ",;\t|"


class Header(NamedTuple):
    columns: tuple[str, ...]
    """As `column_name` spells them."""
    delimiter: str
    written: tuple[str, ...] = ()

    def find(self, *names: str) -> str | None:
        """The first of these spellings of one column that the header has."""
        return next((name for name in names if name in self.columns), None)


@lru_cache(maxsize=4096)
def column_name(written: str) -> str:
    """One spelling for a column: `Task Duration (µs)` becomes `task_duration(us)`."""
    name = written.strip().strip("\ufeff").lower().replace("µ", "u").replace("μ", "u")
    return re.sub(r"[\s_-]+", "_", name).replace("_(", "(").strip("_")


def parse_header(line: str) -> Header:
    """Finds the delimiter and the column names. A leading `#`, which NumPy writes, is ignored."""
    delimiter = max(DELIMITERS, key=line.count)
    line = re.sub(r"^# ?(?=[^\W\d])", "", line)
    try:
        cells = next(csv.reader([line.rstrip("\r")], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        cells = []
    return Header(tuple(map(column_name, cells)), delimiter, tuple(cell.strip().strip("\ufeff") for cell in cells))
