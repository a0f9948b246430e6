"""Turns bytes into text, for the config, users' checks and the files of a zoo."""

import math
from typing import NamedTuple

ENCODINGS = ("ascii", "utf_8", "utf_16", "cp1252")
"""In order of preference. With more to choose from, the library misreads short texts such as `250 µs`."""
MOST_CHAOS = 0.2
"""The library's own limit for text that looks garbled. Only Windows-1252 needs it, since it fits nearly any bytes."""
NOT_TEXT = "it is not text in UTF-8, UTF-16 or Windows-1252"


class Text(NamedTuple):
    text: str
    encoding: str


def to_text(data: bytes) -> Text | None:
    """The text without its byte-order mark, or None if it is in none of the encodings."""
    from charset_normalizer import from_bytes

    # The library's `best()` goes by how the text looks, and so takes `μs` in valid UTF-8 for `Î¼s`.
    matches = from_bytes(data, cp_isolation=list(ENCODINGS), threshold=math.inf, preemptive_behaviour=False)
    fitting = (match for match in matches if match.encoding != "cp1252" or match.chaos < MOST_CHAOS)
    match = min(fitting, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    return None if match is None else Text(str(match), match.encoding)
