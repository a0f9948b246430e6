"""Units as people spell them, and the one unit in which each kind of quantity is kept."""

import math
import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from zooaudit.core.vocabulary import vocabulary


class Unit(NamedTuple):
    """A spelling's place among the units that are kept."""

    name: str
    """The unit that values are kept in."""
    dimension: str
    """Also the name of a metric that has none."""
    times: float = 1
    over: float = 1
    """Apart from `times`, because 1e-3 is not exact and 1000 is."""

    def convert(self, value: float) -> float:
        return value * self.times / self.over


SECONDS = Unit("s", "latency")
SCORE = Unit("score", "score")

_QUANTITY = re.compile(r"\s*([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*", re.ASCII)
_IN_BRACKETS = re.compile(r"(.*?)[\s_]*[(\[]([^()\[\]]+)[)\]]")
# In these, letter case decides: B is a byte and b a bit, and FLOPs are counted while FLOPS are a speed.
_BY_CASE = ((r"([kKMGT]i?)Bps", r"\1B/s"), (r"([kKMG])b/s(ec)?", r"\1bit/s"), (r"([kKMGT]?)FLOPs", r"\1flop"))
_RATE_IN_NAME = re.compile(r"(?:(.*)[\s_])?((?:tok|img|it|[a-z]+s)[\s_](?:s|sec))", re.I)


@cache
def _tables() -> tuple[dict[str, Unit], dict[str, Unit]]:
    """Units by their spelling, and rates by the thing that they count."""
    units: dict[str, Unit] = {}
    rates: dict[str, Unit] = {}
    for entry in vocabulary()["unit"]:
        unit = Unit(entry["name"], entry["dimension"])
        rates |= dict.fromkeys(entry.get("things", "").split(), unit)
        for factor, spellings in entry.get("spellings", {}).items():
            scaled = unit._replace(over=float(factor[1:])) if factor[0] == "/" else unit._replace(times=float(factor))
            units |= dict.fromkeys(spellings.split(), scaled)
    return units, rates


@lru_cache(maxsize=1024)
def find_unit(text: str) -> Unit | None:
    """The unit spelled so, or None."""
    units, rates = _tables()
    spelling = unicodedata.normalize("NFKC", text).strip("()[]. ")
    for written, plain in _BY_CASE:
        spelling = re.sub(f"^{written}$", plain, spelling)
    spelling = re.sub(r"[\s_]per[\s_]", "/", spelling.lower().replace("μ", "u")).replace(" ", "")
    if unit := _known(units, spelling):
        return unit
    above, _, below = spelling.partition("/")
    top, bottom = _known(units, above), _known(units, below)
    if bottom and bottom.name == "s":
        rate = Unit("bytes/s", "bandwidth", top.times) if top and top.name == "bytes" else _known(rates, above)
        if not rate and not top and re.fullmatch(r"[a-z]{2,}s", above):  # any other things, such as rows/s
            rate = Unit(f"{above}/s", "throughput")
        return rate and rate._replace(times=rate.times * bottom.over, over=bottom.times)
    return top if top and top.name in ("s", "J", "bytes", "flop") and _known(rates, below) else None  # ms/token


def own_unit(text: str, own: Mapping[str, str]) -> Unit | None:
    """Like `find_unit`, with the config's `[units]`, where a spelling stands for a quantity such as `10 ms`."""
    for spelling, quantity in own.items():
        if spelling.casefold() == text.strip().casefold() and (found := _QUANTITY.fullmatch(quantity)):
            unit = parse_unit(found[2])
            return unit._replace(times=unit.times * float(found[1]))
    return find_unit(text)


def dimension_of(unit: str | None) -> str | None:
    """For a unit as the warehouse has it."""
    found = find_unit(unit) if unit else None
    return found.dimension if found else None


def _known(table: Mapping[str, Unit], spelling: str) -> Unit | None:
    return table.get(spelling) or (table.get(spelling.removesuffix("s")) if len(spelling) > 2 else None)


def parse_unit(text: str) -> Unit:
    """Like `find_unit`, or ValueError with a message for people."""
    if unit := find_unit(text):
        return unit
    raise ValueError(f"{text[:40]!r} is not a known unit, such as ms, s, fps, tokens/s, MB or %")


def parse_quantity(text: str) -> tuple[float, str]:
    """`20 ms` is `(0.02, "s")`. Raises ValueError with a message for people."""
    found = _QUANTITY.fullmatch(text)
    if not found or not found[2]:
        raise ValueError(f"{text!r} is not a number with a unit, such as '20 ms'")
    unit = parse_unit(found[2])
    value = unit.convert(float(found[1]))
    if not math.isfinite(value):
        raise ValueError(f"{text!r} is too large")
    return value, unit.name


@lru_cache(maxsize=4096)
def split_unit(name: str) -> tuple[str, str | None]:
    """`value (ms)` and `value_ms` are `("value", "ms")`. Only brackets can hold a unit that is not known."""
    if len(name) >= 200:
        return name, None
    if found := _IN_BRACKETS.fullmatch(name):
        return found[1], found[2]
    if (found := _RATE_IN_NAME.fullmatch(name)) and (rate := re.sub(r"[\s_]", "/", found[2])):
        thing = _known(_tables()[1], rate.partition("/")[0].lower())
        if thing:  # tokens_s is a rate, but step_s is a time
            return found[1] or "", rate
    starts = [gap.end() for gap in re.finditer(r"[\s_]+", name)]
    for start in [0] * bool(re.search(r"/|[\s_]per[\s_]", name)) + starts:
        stem, unit = name[:start].rstrip(" _"), name[start:]
        # latency_min is a minimum, and the unit of cost_per_hour is not hours.
        if unit.lower() != "min" and not re.search(r"(\b|_)per$|/$", stem, re.I) and find_unit(unit):
            return stem, unit
    return name, None
