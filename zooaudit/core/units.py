"""Units as people spell them, the one unit in which each kind of quantity is kept, and which way is better."""

import math
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple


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
_BYTES = Unit("bytes", "memory")
_SI = ("kilo", "mega", "giga", "tera")

_SPELLINGS = {
    SECONDS._replace(over=1e9): "ns nsec nanos nanosec nanosecond",
    SECONDS._replace(over=1e6): "us usec micros microsec microsecond",
    SECONDS._replace(over=1e3): "ms msec millis millisec millisecond",
    SECONDS: "s sec second",
    SECONDS._replace(times=60): "min minute",
    SECONDS._replace(times=3600): "h hr hour",
    Unit("fps", "throughput"): "fps",
    Unit("qps", "throughput"): "qps rps",
    Unit("samples/s", "throughput"): "ips sps",
    Unit("ops/s", "throughput"): "hz",
    _BYTES: "b byte",
    **{_BYTES._replace(times=1000**power): f"{p[0]}b {p[0]}byte {p}byte" for power, p in enumerate(_SI, 1)},
    **{_BYTES._replace(times=1024**power): f"{p[0]}ib {p[:2]}bibyte" for power, p in enumerate(_SI, 1)},
    **{Unit("bytes/s", "bandwidth", 1000**power, 8): f"{p}bps {p}bit/s" for power, p in enumerate("kmg", 1)},
    **{Unit("flop/s", "compute", 1000**power): f"{p}flops {p}flop/s" for power, p in enumerate(["", *"kmgt"])},
    Unit("J", "energy"): "j joule",
    Unit("J", "energy", over=1e3): "mj",
    Unit("J", "energy", over=1e6): "uj",
    Unit("J", "energy", times=3600): "wh",
    Unit("W", "power"): "w watt",
    Unit("W", "power", over=1e3): "mw",
    Unit("%", "percent"): "% percent pct percentage",
    Unit("ratio", "ratio"): "ratio fraction x ×",
    Unit("dB", "score"): "db",
    Unit("count", "count"): "count",
    Unit("cycles", "cycles"): "cycle",
    SCORE: "score point unitless dimensionless",
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_COUNTED = {
    "fps": "frame image img",
    "samples/s": "sample inference infer inf item example sequence seq sentence",
    "tokens/s": "token tok t",
    "qps": "query queries request req",
    "ops/s": "1 op operation it iter iteration run call step batch batches loop",
}
_RATES = {thing: Unit(name, "throughput") for name, things in _COUNTED.items() for thing in things.split()}

_HIGHER_DIMENSIONS = frozenset({"throughput", "bandwidth", "compute"})
_LOWER_DIMENSIONS = frozenset({"latency", "energy", "power", "cycles"})
_LOWER_SCORES = r"loss|err|error|perplexity|ppl|wer|cer|mse|rmse|mae|mape|fid|lpips|rtf|slowdown"
_HIGHER_SCORES = r"acc|accuracy|top|map|ap|auc|f|iou|miou|dice|bleu|rouge|recall|precision|psnr|ssim|ndcg|score|speedup"
_LOWER_OTHERS = r"drop|miss|misses|overhead|latency|time|memory|size|usage|failures|errors|params|parameters|flops|macs"
_HIGHER_OTHERS = r"throughput|hit|hits|success|pass|passed|efficiency|utilization|utilisation|coverage|compression"
_QUANTITY = re.compile(r"\s*([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*", re.ASCII)
_NAMED_UNIT = re.compile(r"(.*?)[\s_]*[(\[]([^()\[\]]+)[)\]]|(.+?)[\s_]((?:[^\s_]+[\s_]per[\s_])?[^\s_]+)")


@lru_cache(maxsize=1024)
def find_unit(text: str) -> Unit | None:
    """The unit spelled so, in any letter case, or None."""
    spelling = unicodedata.normalize("NFKC", text).lower().replace("μ", "u")
    spelling = re.sub(r"[\s_]per[\s_]", "/", spelling).replace(" ", "").strip("()[].")
    if unit := _known(_UNITS, spelling):
        return unit
    above, _, below = spelling.partition("/")
    top, bottom = _known(_UNITS, above), _known(_UNITS, below)
    if bottom and bottom.name == "s":
        rate = Unit("bytes/s", "bandwidth", top.times) if top and top.name == "bytes" else _known(_RATES, above)
        return rate and rate._replace(times=rate.times * bottom.over, over=bottom.times)
    return top if top and top.name in ("s", "J", "bytes") and _known(_RATES, below) else None  # ms/token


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


def split_unit(name: str) -> tuple[str, str | None]:
    """`value (ms)` and `value_ms` are `("value", "ms")`. Only brackets can hold a unit that is not known."""
    found = _NAMED_UNIT.fullmatch(name) if len(name) < 200 else None
    if found and found[2]:
        return found[1], found[2]
    if found and found[4] != "min" and find_unit(found[4]):  # latency_min is a minimum
        return found[3], found[4]
    return name, None


def is_score(metric: str) -> bool:
    """Whether the metric is one that has no unit, like accuracy or perplexity."""
    return _mentions(metric, f"{_LOWER_SCORES}|{_HIGHER_SCORES}") and not _mentions(metric, "latency|time|memory")


def higher_is_better(metric: str, unit: Unit | None, stated: Mapping[str, bool] | None = None) -> bool | None:
    """By what the user stated, else by the unit, else by the name. None when none of them tells."""
    for name, higher in (stated or {}).items():
        if name.casefold() == metric.casefold():
            return higher
    dimension = unit.dimension if unit else None
    if dimension in _HIGHER_DIMENSIONS or dimension in _LOWER_DIMENSIONS:
        return dimension in _HIGHER_DIMENSIONS
    if dimension == "memory":
        return _mentions(metric, "free|available|saved")
    if _mentions(metric, "speedup"):
        return True
    if _mentions(metric, f"{_LOWER_SCORES}|{_LOWER_OTHERS}"):
        return False
    return True if _mentions(metric, f"{_HIGHER_SCORES}|{_HIGHER_OTHERS}") else None


def _mentions(metric: str, words: str) -> bool:
    return bool(re.search(rf"(?<![a-z])({words})(?![a-z])", metric.lower()))
