"""What a header says of the numbers below it: their metric, unit and labels, or why they are no results."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

from zooaudit.core.units import Unit, find_unit, own_unit, split_unit
from zooaudit.core.vocabulary import Meaning, is_one_of, kind_of_name, meaning, mentions, stated, vocabulary, words_of
from zooaudit.results.mapping import key

MEASURED = frozenset({"latency", "throughput", "bandwidth", "compute", "memory", "energy", "power", "cycles"})
"""A unit of one of these dimensions shows a result by itself."""
_PAIR = re.compile(r"(?<![a-z])(?:((?:batch.)?[a-z]+) ?= ?([\w.]+)|(bs|batch(?:.size)?|threads?)[ _]?(\d+))", re.I)
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_LETTER = re.compile(r"\s*[(\[]([A-Za-z])[)\]]")


class Words:
    """The vocabulary, with what the config adds to it."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        directions = settings.get("higher_is_better", {})
        self._units = settings.get("units", {})
        self._metrics = [
            *settings.get("metrics", ()),
            *({"name": [name.replace("[", "[[]")], "higher_is_better": higher} for name, higher in directions.items()),
        ]

    def unit(self, text: str | None) -> Unit | None:
        return own_unit(text, self._units) if text else None

    def meaning(self, metric: str, unit: Unit | None = None) -> Meaning:
        return meaning(metric, unit.dimension if unit else None, self._metrics)

    def stated(self, metric: str) -> Meaning:
        """What the config alone says of a metric."""
        return stated(metric, self._metrics)


class Header(NamedTuple):
    metric: str
    unit: str | None
    """As written; it may be unknown."""
    labels: dict[str, str]
    higher_is_better: bool | None
    """By an arrow in it."""
    is_known: bool
    """It names a metric, or has a unit that only results have."""
    no_result: str | None
    """What the column holds instead of results."""


@cache
def spellings(*tables: str) -> dict[str, list[str]]:
    """Our name for a column, and the keys of the headers that mean it, in order of preference."""
    found: dict[str, list[str]] = {}
    for table in tables:
        for ours, others in vocabulary()[table].items():
            found.setdefault(ours, [key(ours)]).extend(map(key, others.split()))
    return found


def label_name(header: str) -> str:
    """`Batch Size` is `batch`."""
    ours = (ours for ours, keys in spellings("labels", "more_labels").items() if key(header) in keys)
    return next(ours, None) or words_of(header) or "column"


def read_header(written: str, words: Words, cell_unit: str | None = None) -> Header:
    stem, unit, pairs, higher = _take_apart(written)
    if not unit and (found := _BRACKETS.search(stem)) and _may_be_unit(found[1], stem[: found.start()], words):
        stem, unit = stem.replace(found[0], " "), found[1]
    known_unit = words.unit(unit or cell_unit)
    dimension = known_unit.dimension if known_unit and known_unit.dimension in MEASURED else None
    metric = words_of(stem)
    names_metric = words.meaning(metric) != Meaning()
    labels = dict(pairs)
    if dimension and not names_metric:
        if kind := kind_of_name(stem):
            labels[kind], metric = " ".join(stem.split()).strip("_"), ""
        metric = f"{metric}_{dimension}".lstrip("_")
    is_known = names_metric or bool(dimension) or higher is not None
    no_result = None if words.stated(metric) != Meaning() else _no_result(stem, bool(dimension))
    return Header(metric or "value", unit, labels, higher, is_known, no_result)


@lru_cache(maxsize=4096)
def _take_apart(written: str) -> tuple[str, str | None, tuple[tuple[str, str], ...], bool | None]:
    """The words of a header, its known unit, settings such as `bs=1`, and the direction of an arrow."""
    text = unicodedata.normalize("NFKC", written[:300])
    higher = True if re.search("[↑⬆]", text) else False if re.search("[↓⬇]", text) else None
    labels = tuple((label_name(pair[1] or pair[3]), pair[2] or pair[4]) for pair in _PAIR.finditer(text))
    text = re.sub(r"[↑⬆↓⬇*†‡]", "", _PAIR.sub(" ", text))
    text = re.sub(r"\([\s,]*\)", "", text)
    if (letter := _LETTER.search(text)) and names_a_part(letter[1], text[: letter.start()]):
        text = text.replace(letter[0], f" {letter[1]}")
    for found in _BRACKETS.finditer(text):
        for part in found[1].split(","):
            if find_unit(part):
                return text.replace(found[0], f" {found[1].replace(part, '')} "), part.strip(), labels, higher
    parts = re.split(r"\.(?=[^\d\s])", text)
    parts = [part for part in parts[:-1] if not is_one_of(part, vocabulary()["words"]["wrapper"])] + parts[-1:]
    for place, part in reversed(list(enumerate(parts))):
        stem, unit = _unit_at_the_end(part.strip(" _,"))
        if unit:
            return " ".join([*parts[:place], stem, *parts[place + 1 :]]), unit, labels, higher
    return " ".join(parts), None, labels, higher


def names_a_part(written: str, stem: str) -> bool:
    """A letter after a score names a part of the data: `AP (H)` is for the hard cases, and is not in hours."""
    metric = meaning(stem)
    is_score = metric.unitless and bool(metric.higher_is_better) and metric.kind == "exact"
    return is_score and len(written) == 1 and written.isalpha()


def _unit_at_the_end(text: str) -> tuple[str, str | None]:
    if text.endswith("%"):
        return text[:-1], "%"
    if text.lower() in ("fps", "qps", "ms", "sec", "seconds"):
        return "", text
    stem, written = split_unit(text)
    unit = find_unit(written or "")
    if not written or not unit:
        return text, None
    metric = meaning(stem)
    # The last letter of img_w or AP_s is no unit.
    is_letter = (
        len(written) == 1 and (metric == Meaning() or metric.unitless) and not (written == "s" and not metric.kind)
    )
    return (text, None) if is_letter or unit.dimension == "count" or unit.name == "score" else (stem, written)


def _may_be_unit(text: str, stem: str, words: Words) -> bool:
    """As in `Battery (mAh)`, but not in `Accuracy (test)` or `Latency (median)`."""
    if words.unit(text):
        return True
    is_word = kind_of_name(text) or is_one_of(text, vocabulary()["words"]["statistic"]) or meaning(text).unitless
    return not (is_word or meaning(stem).unitless or re.search(r"[\s\d]", text.strip())) and 0 < len(text) < 12


def _no_result(stem: str, is_measured: bool) -> str | None:
    """The last word says what a thing is: `step_time` is a time, and `loss_weight` is a weight."""
    reasons = vocabulary()["no_result"]
    derived = next(iter(reasons))
    if mentions(stem, reasons[derived]):
        return str(derived)
    if re.match(r"# ?[^\W\d]", stem) and not is_measured:  # as in `#Train`
        return "a count"
    parts = words_of(_BRACKETS.sub(" ", stem)).split("_")
    for start in reversed(range(len(parts))):
        word, pair = parts[start], "_".join(parts[max(0, start - 1) : start + 1])
        for reason, listed in reasons.items():
            fits = is_one_of(word.rstrip("0123456789"), listed) or is_one_of(pair, listed)
            if fits and not (is_measured and reason == "a count"):
                return str(reason)
        if meaning(word).kind and not mentions(pair, "param(eter)?s?_size"):
            break
    return None
