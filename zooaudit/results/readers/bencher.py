"""Bencher Metric Format: benchmarks, their measures, and a value for each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.input import Input, Opening
from zooaudit.reading.validation import schema
from zooaudit.results import containers
from zooaudit.results.documents.table import Record
from zooaudit.results.mapping import Mapping
from zooaudit.results.readers._harness import is_mapped, without_nan

_START = re.compile(r'(\{\s*"(?:[^"\\]|\\.)+"\s*:\s*){2}\{\s*"(lower_|upper_)?value"')
_START_OF_1 = re.compile(
    r'\{\s*"(?:[^"\\]|\\.)+"\s*:\s*\[\s*\{\s*("parameters"\s*:\s*\{[^{}]*\},\s*)?"measures"\s*:\s*\{'
)
_KEY_OF_VALUE = re.compile(r'"(\w*)"\s*:\s*[^\s{]')
_SIGN = re.compile(r'"(latency|throughput|file-size|build-time|lower_value|upper_value)"', re.I)
_UNITS = {"latency": "ns", "throughput": "ops/s", "file-size": "bytes", "build-time": "s"}
"""The file states none. These are those of Bencher's own measures."""


def matches(head: Opening) -> bool:
    """Any other key, such as `unit`, shows a layout of someone's own, in which a latency need not be nanoseconds."""
    if b'"measures"' in head.data and _START_OF_1.match(head.text):
        return not is_mapped(head)
    if b'value"' not in head.data or not _START.match(head.text) or is_mapped(head):
        return False
    keys = set(_KEY_OF_VALUE.findall(head.text))
    return keys <= {"value", "lower_value", "upper_value"} and bool(_SIGN.search(head.text))


def read(source: Input) -> Rows:
    from zooaudit.results.measuring.measure import measure

    document = source.document()
    if violation := schema("bencher").violation(without_nan(document)):
        raise Rejected.because(violation)
    found: list[containers.Found] = []
    groups = defaultdict(list)
    for name, entries in document.items():
        model = re.sub(r"[-_]?bencher[-_]?ignore$", "", name, flags=re.I)
        for entry in entries if isinstance(entries, list) else [{"measures": entries}]:
            labels = {f"({key})": value for key, value in entry.get("parameters", {}).items()}
            for fields in _results(entry["measures"]):
                groups[tuple(labels)].append(Record({"model": model, **labels, **fields}, pointer=f"/{name}"))
    for columns, records in groups.items():
        found += containers.of_found(Mapping(identity=columns, context=("others",)), records)
    return measure(source, lambda _: found)


def _results(measures: dict[str, dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """In version 1, the numbers of a measure may have any names. Without a usual one, each is a metric."""
    for metric, numbers in measures.items():
        slug = metric.lower().replace(" ", "-")
        stem = slug.replace("-", "_") if slug in _UNITS else metric
        usual = next((name for name in ("value", "typical", "median", "mean") if name in numbers), None)
        for name in [usual] if usual else numbers:
            yield {
                "metric": stem if usual else f"{stem}_{name}",
                "value": numbers[name],
                "unit": _UNITS.get(slug, ""),
                "others": {key: number for key, number in numbers.items() if key != name},
            }


READER = Reader(
    format="bencher",
    kind="benchmark",
    title="a report in Bencher Metric Format",
    notes=(
        "Versions 0 and 1. The benchmark is the model, its parameters are labels, and the measure is the metric. "
        "`latency` is in nanoseconds, `throughput` in operations per second, `file-size` in bytes and `build-time` "
        "in seconds; a `[[metric]]` block gives the unit of any other. A file of version 0 with none of these and no "
        "bounds needs a `[[results]]` block."
    ),
    schemas=("bencher", "measurements"),
    matches=matches,
    read=read,
    settings=("metrics", "units", "higher_is_better"),
)
