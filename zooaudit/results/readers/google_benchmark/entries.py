"""Makes measurements of entries, which are repetitions or aggregates with the keys of the JSON report."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from zooaudit.core.units import find_unit, parse_unit
from zooaudit.reading.contract import Rows
from zooaudit.reading.input import Input, to_json
from zooaudit.results.measuring.times import Clock
from zooaudit.results.readers._harness import no_results, read_time, result

Entry = dict[str, Any]
LINE = "(line)"
"""The key of an entry's line, where that is known."""
_AGGREGATE = re.compile(r"(.+)_(mean|median|stddev|cv|BigO|RMS)")
_RATE = re.compile(r"(?:.*_)?([a-z]+)(?:_per_sec(?:ond)?|/s)", re.I)
_IN_COLUMNS = frozenset({"name", "run_name", "run_type", "real_time", "error_occurred", "error_message", LINE})


def measurements(source: Input, entries: list[Entry], context: dict[str, Any], *, is_divided: bool = False) -> Rows:
    """With `is_divided`, the tool has divided each time by the number of threads."""
    # Early releases wrote the date in the C locale, which puts the month first.
    clock = Clock(source.settings.get("timezone"), lambda: source.settings.get("date_order", "mdy"))
    measured_at, problems = read_time(clock, context.get("date"), "/context/date")
    yield from problems
    about_run = {key: value for key, value in context.items() if key not in ("date", "host_name", "caches")}
    counted = list(_counted(entries))
    if entries and not counted:
        yield no_results("it holds no repetition, median or mean")
    for name, variant, entry in counted:
        unit = parse_unit(entry.get("time_unit", "ns"))  # the field came with the choice of unit
        threads, failure = _threads(name, entry), _failure(entry)
        if is_divided:
            unit = unit._replace(times=unit.times * threads)
        rows = [result("latency", entry.get("real_time"), unit, failure)]
        # Releases disagree on whether a rate is that of one thread or of all.
        for key, number in entry.items() if threads == 1 and not failure else ():
            rate = (found := _RATE.fullmatch(key)) and find_unit(f"{found[1]}/s")
            if rate and isinstance(number, int | float) and number > 0:
                rows.append(result(key, number, rate))
        extra = to_json({key: value for key, value in entry.items() if key not in _IN_COLUMNS} | {"context": about_run})
        for row in rows:
            yield row._replace(
                line=entry.get(LINE),
                model=name,
                variant=variant,
                measured_at=measured_at,
                host=context.get("host_name"),
                extra=extra,
            )


def _counted(entries: list[Entry]) -> Iterator[tuple[str, str | None, Entry]]:
    """Each benchmark's repetitions or, where only aggregates were reported, their median or mean."""
    names = {entry["name"] for entry in entries}
    runs: dict[tuple[str, int], dict[str | None, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        name, aggregate = entry["name"], None
        suffix = _AGGREGATE.fullmatch(name)
        if entry.get("run_type") == "aggregate":
            name, aggregate = suffix.groups() if suffix else (name, "other")
        # Without `run_type`, only the name tells, and a benchmark of the mean may be called BM_mean.
        elif "run_type" not in entry and suffix:
            is_aggregate = suffix[2] in ("BigO", "RMS") or f"{suffix[1]}_stddev" in names
            name, aggregate = suffix.groups() if is_aggregate else (name, None)
        # A statistic that the author added, such as BM_conv_max.
        elif "run_type" not in entry and f"{name.rpartition('_')[0]}_stddev" in names:
            is_statistic = entry.get("iterations") == _repetitions(entries, name.rpartition("_")[0])
            name, aggregate = (name.rpartition("_")[0], "other") if is_statistic else (name, None)
        benchmark = str(entry.get("run_name", name)), entry.get("family_index", 0)
        runs[benchmark][entry.get("aggregate_name") or aggregate].append(entry)
    # Two benchmarks may have one name. Their `family_index` moves when others are added, but their order stays.
    seen: Counter[str] = Counter()
    for (name, _), kinds in sorted(runs.items(), key=lambda pair: pair[0][1]):
        seen[name] += 1
        for entry in kinds[None] or kinds["median"] or kinds["mean"]:
            yield name, f"registration={seen[name]}" if seen[name] > 1 else None, entry


def _repetitions(entries: list[Entry], name: str) -> Any:
    """An aggregate has their number in the place of its iterations."""
    return next(entry.get("iterations", 0) for entry in entries if entry["name"] == f"{name}_stddev")


def _threads(name: str, entry: Entry) -> int:
    named = re.search(r"/threads:(\d{1,6})", name)
    return int(min(max(entry.get("threads") or (int(named[1]) if named else 1), 1), 10**6))


def _failure(entry: Entry) -> str | None:
    if entry.get("error_occurred"):
        return entry.get("error_message") or "error"
    return f"skipped: {entry.get('skip_message', '')}".removesuffix(": ") if entry.get("skipped") else None
