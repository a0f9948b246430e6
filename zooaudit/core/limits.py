"""How large an input may be. Past a limit the file is refused; `[limits]` in the config moves them."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Gt

MIB = 2**20
GIB = 2**30
Positive = Annotated[int, Gt(0)]


@dataclass(frozen=True)
class Limits:
    file_bytes: Positive = 256 * GIB
    """The size of an artifact."""
    document_bytes: Positive = GIB
    """The size of a text file that has to be held in memory whole."""
    line_bytes: Positive = 64 * MIB
    """The length of a line of a log or table."""
    unpacked_bytes: Positive = 16 * GIB
    """The size of a gzip file's content."""
    unpacked_ratio: Positive = 400
    """Unpacked size over packed size, once past 64 MiB. Real logs and traces pack 5 to 50 times."""
