"""What names mean, from `vocabulary.toml` and the config's `[[metric]]` blocks."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple


class Meaning(NamedTuple):
    """What is known of a metric. None is unknown."""

    higher_is_better: bool | None = None
    kind: Literal["noisy", "exact"] | None = None
    min_change: float | None = None
    """The smallest change that counts, as a share of the value."""
    unitless: bool = False
    unit: str | None = None
    """The unit of values that state none."""


UNKNOWN = Meaning()


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads(files("zooaudit.core").joinpath("vocabulary.toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """`Top-1 Acc.` is `top_1_acc`, and `inferenceTime` is `inference_time`. `mIoU` stays one word."""
    parted = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", "_", unicodedata.normalize("NFKC", name[:300]))
    return re.sub(r"[^\w@]+", "_", parted.lower()).strip("_")


def mentions(name: str, words: str) -> bool:
    """Whether the name has one of the words, which are written as in `vocabulary.toml`."""
    return bool(_expression(words).search(words_of(name)))


def is_one_of(name: str, words: str) -> bool:
    return bool(_expression(words).fullmatch(words_of(name)))


def kind_of_name(name: str) -> str | None:
    """`device`, `runtime` or `precision`, if the name looks like one."""
    names = vocabulary()["names"]
    order = ("runtime", "device", "precision")
    return next((kind for test in (is_one_of, mentions) for kind in order if test(name, names[kind])), None)


def meaning(metric: str, dimension: str | None = None, own: Iterable[Mapping[str, Any]] = ()) -> Meaning:
    """`dimension` is that of the metric's unit. `own` are the config's `[[metric]]` blocks."""
    return stated(metric, own, _built_in(metric, dimension))


def stated(metric: str, own: Iterable[Mapping[str, Any]], found: Meaning = UNKNOWN) -> Meaning:
    """What the blocks say of the metric. A later one wins, key by key."""
    for block in own:
        if any(fnmatchcase(metric.casefold(), name.casefold()) for name in block["name"]):
            found = found._replace(**{key: block[key] for key in Meaning._fields if key in block})
    return found


@lru_cache(maxsize=4096)
def _built_in(metric: str, dimension: str | None) -> Meaning:
    for entry in vocabulary()["metric"]:
        fits_unit = "dimensions" not in entry or dimension in entry["dimensions"].split()
        if fits_unit and ("words" not in entry or mentions(metric, entry["words"])):
            return Meaning(**{key: entry[key] for key in Meaning._fields if key in entry})
    return Meaning()


@cache
def _expression(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{'|'.join(words.split())})(?![a-z])", re.I)
