"""The JSON report, also where the tool has not written valid JSON."""

import json
import re
from typing import Any

from zooaudit.core.rows import Field, Problem, layout
from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.input import Input, Opening, parse_json
from zooaudit.results.readers._harness import Report, key_paths
from zooaudit.results.readers.google_benchmark.entries import measurements

_SIGNS = (
    {"context.num_cpus", "context.mhz_per_cpu"},
    {"benchmarks.item.real_time", "benchmarks.item.cpu_time"},
    {"benchmarks.item.run_name", "benchmarks.item.run_type"},
)
_CONTEXT = re.compile(rb'\{\s*"context": \{[^{}]*"num_cpus": \d+,\s*"mhz_per_cpu"')
_MEMBER = re.compile(r'^( +"[^"\n]+": )([^\n]*?)(,?\r?)$', re.M)
_END_OF_ENTRY = "\n    }"


def matches(head: Opening) -> bool:
    if not any(key in head.data for key in (b'"mhz_per_cpu"', b'"cpu_time"', b'"run_type"')):
        return False
    paths = key_paths(head)
    return any(sign <= paths for sign in _SIGNS) or bool(_CONTEXT.match(head.data))


def read(source: Input) -> Rows:
    document, problems = _load(source)
    report = Report(document, "google-benchmark")
    yield from (row for row in report.validate() if not _is_counter(row))
    yield from problems
    context = document.get("context", {})
    yield layout(str(context.get("json_schema_version", 0)))
    others = {key: value for key, value in document.items() if key not in ("context", "benchmarks")}
    yield from measurements(source, report.entries, context | others, is_divided=_is_before_1_9(context))


def _is_before_1_9(context: dict[str, Any]) -> bool:
    """The version is stated since 1.8.4. A build that does not know its own says v0.0.0, or nothing."""
    return "library_version" not in context or bool(re.match(r"v?1\.[0-8]\.", context["library_version"]))


def _load(source: Input) -> tuple[Any, list[Problem]]:
    try:
        return source.document(), []
    except Rejected as rejection:
        if rejection.problem.code not in ("invalid_json", "cut_short"):
            raise
    text = _MEMBER.sub(lambda found: found[1] + _as_json(found[2]) + found[3], source.decode(source.read()))
    try:
        return parse_json(text, source.first_line), []
    except Rejected as rejection:
        finished, end, _ = text.rpartition(_END_OF_ENTRY)
        if rejection.problem.code != "cut_short" or '"benchmarks"' not in finished:
            raise
        message = "the report ends early: the program crashed, or is still running. The finished benchmarks landed"
        return parse_json(f"{finished}{end}]}}", source.first_line), [
            Problem("cut_short", message, rejection.problem.line)
        ]


def _as_json(value: str) -> str:
    """Old releases escape nothing and write `nan`, and a program's locale can group the digits of integers."""
    if re.fullmatch(r"-?(nan(\(ind\))?|inf)", value):
        return "NaN" if "nan" in value else value.replace("inf", "Infinity")
    if re.fullmatch(r"\d{1,3}(([,' \u00a0\u202f]\d{2,3})+|(\.\d{3}){2,})", value) and value[-3:].isdigit():
        return re.sub(r"\D", "", value)
    if len(value) > 1 and value[0] == value[-1] == '"':
        try:
            json.loads(value)
        except ValueError:
            return json.dumps(value[1:-1])
    return value


def _is_counter(row: object) -> bool:
    """Counters are named by the benchmark's author, so a new one is no change of format."""
    return isinstance(row, Field) and not row.known and row.type == "number" and row.name.startswith("benchmarks[]")


READER = Reader(
    format="google-benchmark",
    kind="benchmark",
    title="a Google Benchmark report",
    notes=(
        "The benchmark's name is the model and `real_time` its latency. With one thread, a counter such as "
        "`items_per_second` is a metric too; CPU time and other counters are kept in `extra`. Repetitions are "
        "counted, or their median (else their mean) where only aggregates were reported. Releases before 1.9.0 "
        "divided `real_time` by the threads, which is undone. A date without an offset is read in `timezone`."
    ),
    schemas=("google-benchmark", "google-benchmark-entry"),
    matches=matches,
    read=read,
    version=2,
    settings=("timezone", "date_order"),
)
