"""What one cell says: a number with its unit, a failure in its place, or whether a test passed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from zooaudit.core.units import find_unit
from zooaudit.core.vocabulary import is_one_of, vocabulary
from zooaudit.reading.tabular import MISSING, parse_number, proven_mark
from zooaudit.results.documents.table import BLANK
from zooaudit.results.measuring.times import Clock, proven_order

PASSED = "passed"
"""The metric of a test that passed and gave no number."""
FAILED = re.compile(
    r"fail|err|oom|out of memory|time[d ]*out|crash|skip|abort|kill|unsupported|dnf|[-+]?inf|#\w|[❌✗✘]", re.I
)
MARGIN = re.compile(r"(±|\+/?-) ?\d.*|\d*[.,]\d+(e-?\d+)? ?\S{,3}")
DOTTED = r"[-+]?[1-9]\d{0,2}\.\d{3}"
"""A number such as 1.234, whose dot may group thousands."""
_NO_ERROR = MISSING | {"0", "false", "no", "ok", "no error", "success", "[]", "{}"}
_NUMBER = re.compile(
    r"[~≈]? ?([-+−]?[\d.,]*\d(?:[ '’]\d{3}(?!\d))*(?:[.,]\d*)?(?:[eE][-+]?\d+)?) ?([^\d\s±+(*†‡#§][^\d±(*†‡#§\n]*?)?"
    r"(?: ?(?:±|\+/?-) ?[\d.,]+ ?([^\d(*†‡#§\n]*?))?(?:\s*\(([^()]*)\))?[\s*†‡#§]*"
)


class Cell(NamedTuple):
    value: float | None = None
    unit: str | None = None
    failure: str | None = None
    """What stands in place of a number."""
    fault: ValueError | None = None


@lru_cache(maxsize=2**14)
def apart(cell: str) -> tuple[str, str | None] | None:
    """`12.5 ± 0.3 ms` and `76.1% (+0.4)*` as their number and unit."""
    found = _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell)) if len(cell) < 100 else None
    if not found:
        return None
    unit = (found[2] or found[3] or (found[4] if found[4] and find_unit(found[4]) else "")).strip()
    is_word = not unit or unit[0].isalpha() or unit[0] in "%×°$"
    return (found[1], unit or None) if is_word and unit not in ("e", "E", "e-", "E-", "e+", "E+") else None


def read_cell(cell: str, decimal_mark: Callable[[str], str | None]) -> Cell:
    if cell.lower() in BLANK:
        return Cell()
    if FAILED.match(cell):
        return Cell(failure=cell[:1000])
    number, unit = apart(cell) or (None, None)
    try:
        if number is None:
            raise ValueError(f"{cell[:80]!r} is not a number")
        return Cell(parse_number(number, lambda: decimal_mark(number)), unit)
    except ValueError as error:
        return Cell(fault=error)


def is_number(cell: str) -> bool:
    """With a known unit, or a short one: `2nd stage` is a name."""
    found = apart(cell)
    return bool(found and (not found[1] or len(found[1]) == 1 or find_unit(found[1])) and found[0].count(".") < 2)


def are_numbers(sample: Sequence[str]) -> bool:
    cells = [cell for cell in sample[:200] if not FAILED.match(cell)]
    if any(re.fullmatch(r"0?\.\d+(:0?\.\d+){1,2}", cell) for cell in cells):  # thresholds, as in an IoU of 0.50:0.95
        return False
    return bool(cells) and 2 * sum(map(is_number, cells)) > len(cells) - (len(cells) == 2)


def are_links(sample: Sequence[str]) -> bool:
    """A column under `Weights` or `Model` may hold only the words to click on."""
    return bool(sample) and all(is_one_of(cell, vocabulary()["words"]["link"]) for cell in sample[:200])


def has_fraction(sample: Sequence[str]) -> bool:
    return any(is_number(cell) and re.match(r"\D*\d*[.,]\d*[1-9]", cell) for cell in sample[:200])


def usual_unit(sample: Sequence[str]) -> str | None:
    units = Counter(found[1] for cell in sample[:20] if (found := apart(cell)) and find_unit(found[1] or ""))
    return units.most_common(1)[0][0] if units else None


def are_times(sample: Sequence[str], needs_text: bool = False) -> bool:
    """Most of the cells. With `needs_text` a bare number is none, since it may be a duration."""
    return 2 * sum(_is_time(cell, needs_text) for cell in sample[:9]) > len(sample[:9])


def _is_time(cell: str, needs_text: bool) -> bool:
    if needs_text and re.fullmatch(r"[\d.]+", cell) and not re.match(r"1[4-9]\d{8}\b", cell):
        return False
    try:
        Clock(order=lambda: proven_order(cell) or "dmy").micros(cell)
    except ValueError:
        return False
    return True


@cache
def _pass_words() -> frozenset[str]:
    return frozenset(vocabulary()["words"]["passed"].split())


def is_verdict(cell: str) -> bool:
    return has_passed(cell) or bool(FAILED.match(cell))


def has_passed(status: str, passed: Iterable[str] = ()) -> bool:
    words = {word.lower() for word in passed} or _pass_words()
    text = unicodedata.normalize("NFKC", status).lower().replace("\ufe0f", "").rstrip(".!")
    return text in words or (len(text.split()) == 2 and all(word in words for word in text.split()))  # "✅ Pass"


def failure_of(status: str, error: str, passed: Iterable[str], are_margins: Callable[[], bool]) -> str | None:
    """What the status and error columns say went wrong. An error like 0.3 is a margin, and so is a 3 beside it."""
    said = [] if status.lower() in MISSING or has_passed(status, passed) else [status]
    if error.lower() not in _NO_ERROR and not MARGIN.fullmatch(error) and not (error.isdigit() and are_margins()):
        said.append(error)
    return ": ".join(said)[:1000] or None


def decimal_marks(values: Sequence[str], others: Sequence[str], delimiter: str) -> dict[str, str | None]:
    """The decimal mark for numbers like 1.234 and 1,234, by the mark in them. None is unsettled.

    `values` are the file's results and `others` its other figures, which count only if the results prove nothing.
    """
    numbers = [found[0] for cell in values if (found := apart(cell))]
    proofs = Counter(filter(None, map(proven_mark, numbers)))
    proofs = proofs or Counter(
        filter(None, (proven_mark(cell) for cell in others if delimiter != "," or "," not in cell))
    )
    dotted = sum(bool(re.fullmatch(DOTTED, number)) for number in numbers)
    # One stray comma must not make every other value a thousand times larger.
    if delimiter == "," or proofs["."] or not proofs[","]:
        for_dot: str | None = "."
    else:
        for_dot = "," if proofs[","] >= dotted else None
    usual = "," if delimiter == ";" and not dotted else None  # semicolons are what goes with decimal commas
    return {".": for_dot, ",": next(iter(proofs)) if len(proofs) == 1 else usual if not proofs else None}
