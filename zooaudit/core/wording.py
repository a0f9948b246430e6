"""Counts and amounts in words, as the macros of the same names in `sql/files/views/wording.sql` write them."""

import difflib
import re
from collections.abc import Iterable

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def safe(text: object) -> str:
    """On one line, with control characters spelt out, so that a name cannot move the cursor or forge a line."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    """Three digits in the unit that suits them."""
    if abs(seconds) >= 99.95:
        return f"{seconds:.0f} s"
    scale, unit = next(
        ((s, u) for s, u in ((1, "s"), (1e3, "ms"), (1e6, "µs")) if abs(seconds) * s >= 0.9995), (1e9, "ns")
    )
    return f"{seconds * scale:.3g} {unit}"


def quantity(amount: float, unit: object) -> str:
    if unit == "s":
        return duration(amount)
    return f"{amount:{'.0f' if 1000 <= abs(amount) < 1e15 else '.4g'}} {unit or ''}".strip()


def nearest(word: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown name."""
    choices = sorted(known)
    near = difflib.get_close_matches(word, choices, 1, 0.5)
    return f"; did you mean `{near[0]}`?" if near else f"; choose from {', '.join(choices)}."
