"""Bencher Metric Format: benchmarks, their measures, and a value for each."""

import re

from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.input import Input, Opening
from zooaudit.reading.validation import schema
from zooaudit.results import containers
from zooaudit.results.documents import nested
from zooaudit.results.mapping import Mapping
from zooaudit.results.readers._harness import is_mapped, without_nan

_START = re.compile(r'(\{\s*"(?:[^"\\]|\\.)+"\s*:\s*){2}\{\s*"(lower_|upper_)?value"')
_KEY_OF_VALUE = re.compile(r'"(\w*)"\s*:\s*[^\s{]')
_SIGN = re.compile(r'"(latency|throughput|file-size|build-time|lower_value|upper_value)"', re.I)
_UNITS = {"latency": "ns", "throughput": "ops/s", "file-size": "bytes", "build-time": "s"}
"""The file states none. These are those of Bencher's own measures."""
_MAPPING = Mapping(rows="{model}.{metric}", context=("lower_value", "upper_value"))


def matches(head: Opening) -> bool:
    """Any other key, such as `unit`, shows a layout of someone's own, in which a latency need not be nanoseconds."""
    if b'value"' not in head.data or not _START.match(head.text) or is_mapped(head):
        return False
    keys = set(_KEY_OF_VALUE.findall(head.text))
    return keys <= {"value", "lower_value", "upper_value"} and bool(_SIGN.search(head.text))


def read(source: Input) -> Rows:
    from zooaudit.results.measuring.measure import measure

    document = source.document()
    if violation := schema("bencher").violation(without_nan(document)):
        raise Rejected.because(violation)
    records = list(nested.find(document, _MAPPING.rows))
    for record in records:
        metric = record.outer["metric"]
        if (slug := metric.lower().replace(" ", "-")) in _UNITS:
            metric = slug.replace("-", "_")
        record.fields = {**record.fields, "unit": _UNITS.get(slug, "")}
        model = re.sub(r"[-_]?bencher[-_]?ignore$", "", record.outer["model"], flags=re.I)
        record.outer = {"model": model, "metric": metric}
    return measure(source, lambda _: containers.of_found(_MAPPING, records))


READER = Reader(
    format="bencher",
    kind="benchmark",
    title="a report in Bencher Metric Format",
    notes=(
        "The benchmark is the model and the measure the metric. `latency` is in nanoseconds, `throughput` in "
        "operations per second, `file-size` in bytes and `build-time` in seconds; a `[[metric]]` block gives the "
        "unit of any other. A file with none of these and no bounds needs a `[[results]]` block."
    ),
    schemas=("bencher", "measurements"),
    matches=matches,
    read=read,
    settings=("metrics", "units", "higher_is_better"),
)
