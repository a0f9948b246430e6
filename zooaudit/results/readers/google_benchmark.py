"""Google Benchmark's JSON report. Gives a `Measurement` of the wall time of each repetition."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from zooaudit.core.rows import Field, layout
from zooaudit.core.units import parse_unit
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening, to_json
from zooaudit.results.measuring.times import Clock
from zooaudit.results.readers._harness import Report, key_paths, latency, no_results, read_time

_SIGNS = (
    {"context.num_cpus", "context.mhz_per_cpu"},
    {"benchmarks.item.real_time", "benchmarks.item.cpu_time"},
    {"benchmarks.item.run_name", "benchmarks.item.run_type"},
)
_AGGREGATE = re.compile(r"(.+)_(mean|median|stddev|cv|BigO|RMS)")
_IN_COLUMNS = frozenset({"name", "run_name", "run_type", "real_time", "error_occurred", "error_message"})


def matches(head: Opening) -> bool:
    if not any(key in head.data for key in (b'"mhz_per_cpu"', b'"cpu_time"', b'"run_type"')):
        return False
    paths = key_paths(head)
    return any(sign <= paths for sign in _SIGNS)


def read(source: Input) -> Rows:
    report = Report(source, "google-benchmark")
    yield from (row for row in report.validate() if not _is_counter(row))
    context = report.document.get("context", {})
    yield layout(str(context.get("json_schema_version", 0)))
    # Early releases wrote the date in the C locale, which puts the month first.
    clock = Clock(source.settings.get("timezone"), lambda: source.settings.get("date_order", "mdy"))
    measured_at, problems = read_time(clock, context.get("date"), "/context/date")
    yield from problems
    about_run = {key: value for key, value in context.items() if key not in ("date", "host_name", "caches")}
    about_run |= {key: value for key, value in report.document.items() if key not in ("context", "benchmarks")}
    counted = list(_counted(report.entries))
    if report.entries and not counted:
        yield no_results("it holds no repetition, median or mean")
    for name, entry in counted:
        unit = parse_unit(entry.get("time_unit", "ns"))  # the field came with the choice of unit
        rest = {key: value for key, value in entry.items() if key not in _IN_COLUMNS}
        yield latency(None, name, entry.get("real_time"), unit, _failure(entry))._replace(
            measured_at=measured_at,
            host=context.get("host_name"),
            runtime_version=context.get("library_version"),
            extra=to_json({**rest, "context": about_run}),
        )


def _is_counter(row: object) -> bool:
    """Counters are named by the benchmark's author, so a new one is no change of format."""
    return isinstance(row, Field) and not row.known and row.type == "number" and row.name.startswith("benchmarks[]")


def _counted(entries: list[dict[str, Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each benchmark's repetitions or, where only aggregates were reported, their median or mean."""
    names = {entry["name"] for entry in entries}
    runs: dict[str, dict[str | None, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        name, aggregate = entry["name"], None
        suffix = _AGGREGATE.fullmatch(name)
        if entry.get("run_type") == "aggregate":
            name, aggregate = suffix.groups() if suffix else (name, "other")
        # Before `run_type`, only the name tells, and a benchmark of the mean may be called BM_mean.
        elif "run_type" not in entry and suffix:
            is_aggregate = suffix[2] in ("BigO", "RMS") or f"{suffix[1]}_stddev" in names
            name, aggregate = suffix.groups() if is_aggregate else (name, None)
        runs[entry.get("run_name", name)][entry.get("aggregate_name") or aggregate].append(entry)
    for name, kinds in runs.items():
        for entry in kinds[None] or kinds["median"] or kinds["mean"]:
            yield name, entry


def _failure(entry: dict[str, Any]) -> str | None:
    if entry.get("error_occurred"):
        return entry.get("error_message") or "error"
    return f"skipped: {entry.get('skip_message', '')}".removesuffix(": ") if entry.get("skipped") else None


READER = Reader(
    format="google-benchmark",
    kind="benchmark",
    title="a Google Benchmark report",
    notes=(
        "The benchmark's name is the model and `real_time` its latency; CPU time and counters are kept in `extra`. "
        "Repetitions are counted, or their median (else their mean) where only aggregates were reported. A date "
        "without an offset is read in `timezone`."
    ),
    schemas=("google-benchmark", "google-benchmark-entry"),
    matches=matches,
    read=read,
    settings=("timezone", "date_order"),
)
