"""Counts and amounts in words, as the macros of the same names in `sql/files/views/wording.sql` write them."""

import difflib
import re
from collections.abc import Iterable

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def safe(text: object) -> str:
    """On one line, with control characters spelt out, so that a name cannot move the cursor or forge a line."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def clip(text: str, most: int | None) -> str:
    return text if most is None or len(text) <= most else f"{text[: most - 1].rstrip()}…"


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
    """A value with its unit, as people read it: 4.12 ms, 768 MB, 76.1%, 1,235 fps."""
    if unit == "s":
        return duration(amount)
    if unit in ("bytes", "bytes/s") and abs(amount) >= 999.5:
        scale, name = (1e9, "GB") if abs(amount) >= 1e10 else (1e6, "MB") if abs(amount) >= 999.5e3 else (1e3, "kB")
        return f"{_figure(amount / scale, 3)} {name}{str(unit).removeprefix('bytes')}"
    if unit == "flop/s" and abs(amount) >= 1e6:
        return f"{_figure(amount / 1e9, 3)} GFLOP/s"
    if not unit or unit in ("score", "ratio", "count"):
        return _figure(amount, 4)
    return f"{_figure(amount, 4)}{'' if unit == '%' else ' '}{unit}"


def change(earlier: float, later: float, unit: object) -> str | None:
    """How a value moved: +34% or -40%; a factor from twice as much on; and -1.8 points for a percentage."""
    if unit == "%":
        return f"{'+' if later >= earlier else ''}{_figure(later - earlier, 3)} points"
    if earlier == 0:
        return None
    ratio = later / earlier
    if earlier > 0 and later >= 2 * earlier:
        return f"{_figure(ratio, 3)}×"
    return f"{(later - earlier) / abs(earlier):+.{1 if abs(ratio - 1) < 0.0995 or abs(ratio) < 0.01 else 0}%}"


def _figure(amount: float, digits: int) -> str:
    """To so many digits, or whole if it is larger than they can show."""
    return f"{amount:,.0f}" if 999.5 <= abs(amount) < 1e15 else f"{amount:.{digits}g}"


def nearest(word: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown name."""
    choices = sorted(known)
    near = difflib.get_close_matches(word, choices, 1, 0.5)
    return f"; did you mean `{near[0]}`?" if near else f"; choose from {', '.join(choices)}."
