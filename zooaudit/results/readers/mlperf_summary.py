"""The summary that MLPerf's load generator writes. Gives a `Measurement` for each headline result of a run."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from zooaudit.core.rows import Problem
from zooaudit.core.units import Unit, parse_unit
from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input, Opening, to_json
from zooaudit.reading.tabular import bad_line
from zooaudit.reading.validation import schema
from zooaudit.results.readers._harness import no_results, result
from zooaudit.results.rows import Measurement

TITLE = "MLPerf Results Summary"
_START = re.compile(rb"(=+\s+)?MLPerf Results Summary\s+=+\s+SUT name")
_ONLY_ENDING = re.compile(rb"(No|\d+) warnings? encountered[^\n]*\s+(No|\d+) errors? encountered[^\n]*\s*", re.I)
_PERCENTILE = re.compile(r"(\d+(?:\.\d+)?)th (first token )?percentile latency \(ns\)")
_RATE = re.compile(r"(completed |scheduled )?(samples|tokens) per second( \(inferred\))?")
_NUMBER = re.compile(r"-?(\d+(\.\d+)?(e[-+]?\d+)?|nan|inf)", re.ASCII)
_SERVER_LIMITS = {
    "99.00 percentile latency (ns)": "latency_p99",
    "99.00 percentile first token latency (ns)": "first_token_latency_p99",
    "99.00 percentile time to output token (ns)": "token_latency_p99",
}
"""The Server scenario runs at a set rate, so a slowdown shows in these and not in its headline."""
_ABOUT = ("SUT name", "Scenario", "Mode")


@dataclass
class Run:
    line: int
    results: dict[str, str] = field(default_factory=dict)
    """All under the title, down to the verdict and its reasons."""
    headlines: list[tuple[int, str, str]] = field(default_factory=list)
    stats: dict[str, str] = field(default_factory=dict)


def matches(head: Opening) -> bool:
    return bool(_START.match(head.data) or _ONLY_ENDING.fullmatch(head.data))


def read(source: Input) -> Rows:
    rules = schema("mlperf-summary")
    shape, problems, usable = Fields(rules), [], 0
    runs = _runs(source)
    systems = defaultdict(set)
    for run in runs:
        systems[run.results.get("Scenario")].add(run.results.get("SUT name"))
    for run in runs:
        shape.observe({key: run.results[key] for key in (*_ABOUT, "Result is") if key in run.results})
        if "Result is" not in run.results:
            problems.append(Problem("cut_short", "the summary ends before its `Result is` line", run.line))
        elif violation := rules.violation(run.results, run.line):
            problems.append(violation)
        elif "accuracy" not in run.results["Mode"].lower():
            for row in _measurements(run, names_system=len(systems[run.results["Scenario"]]) > 1):
                if isinstance(row, Problem):
                    problems.append(row)
                else:
                    usable += 1
                    yield row
    yield from shape.fields()
    if problems and not usable:
        raise Rejected.because(problems[0])
    yield from problems
    if not usable:
        yield no_results("it holds no performance results, as is usual for an accuracy run")


def _runs(source: Input) -> list[Run]:
    runs: list[Run] = []
    section = None
    for number, text in source.lines():
        line = " ".join(text.split())
        if line == TITLE:
            runs.append(Run(number))
        if line in (TITLE, "Additional Stats", "Test Parameters Used"):
            section = line
        elif runs and ":" in line and not line.startswith("*"):
            key, _, value = map(str.strip, line.partition(":"))
            run = runs[-1]
            if section == TITLE:
                if key not in (*_ABOUT, "Result is") and "Result is" not in run.results:
                    run.headlines.append((number, key, value))
                run.results.setdefault(key, value)
            elif section == "Additional Stats" and value:
                run.stats.setdefault(key, value)
    return runs


def _measurements(run: Run, *, names_system: bool) -> Iterator[Measurement | Problem]:
    results, verdict = run.results, None
    if results["Result is"] != "VALID":
        unmet = [key.removesuffix(" satisfied").lower() for key, value in results.items() if value == "NO"]
        verdict = f"INVALID: not satisfied: {', '.join(unmet)}" if unmet else "INVALID"
    variant = "scenario=" + results["Scenario"].replace(" ", "")
    variant += f",sut={results['SUT name']}" if names_system else ""
    extra = to_json({"SUT name": results["SUT name"], "Mode": results["Mode"], **run.stats})
    if not run.headlines:
        yield Problem("schema_violation", "the summary has a verdict but no result above it", run.line)
    for line, key, text in run.headlines:
        meaning = _meaning(key.lower())
        if meaning is None or not _NUMBER.fullmatch(text):
            cause = f"{text[:80]!r} is not a number" if meaning else f"{key[:80]!r} is not a known result"
            yield bad_line(line, cause, f"{key} : {text}")
            continue
        metric, unit = meaning
        failure = verdict or (None if 0 < float(text) < 1e300 else f"the value is {text[:80]}")
        value = None if failure else unit.convert(float(text))
        row = Measurement(line, None, None, None, variant, metric, value, unit.name, unit.name != "s")
        yield row._replace(failure=failure, extra=extra)
    for key, metric in _SERVER_LIMITS.items() if results["Scenario"] == "Server" and not verdict else ():
        if _NUMBER.fullmatch(text := run.stats.get(key, "")):
            yield result(metric, float(text), parse_unit("ns"))._replace(line=run.line, variant=variant, extra=extra)


def _meaning(key: str) -> tuple[str, Unit] | None:
    if found := _PERCENTILE.fullmatch(key):
        return f"{'first_token_' if found[2] else ''}latency_p{float(found[1]):g}", parse_unit("ns")
    if found := _RATE.fullmatch(key):
        return "throughput" if found[2] == "samples" else "token_throughput", parse_unit(f"{found[2]}/s")
    return ("samples_per_query", parse_unit("count")) if key == "samples per query" else None


READER = Reader(
    format="mlperf-summary",
    kind="benchmark",
    title="an MLPerf summary",
    notes=(
        "The scenario's headline results: `latency_p90` and the like, `throughput` and `token_throughput`. The "
        "scenario tells series apart; model, device and time come from the path. A run that is not VALID is a "
        "failure. The Server scenario also gives its 99th percentiles; other statistics are kept in `extra`."
    ),
    schemas=("mlperf-summary",),
    matches=matches,
    read=read,
    version=2,
    promised_by=r"mlperf_log_summary\.txt",
)
