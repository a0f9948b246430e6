"""pytest-benchmark's JSON report. Gives a `Measurement` of the median time of each test."""

from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening, to_json
from zooaudit.results.readers._harness import Report, key_paths, latency, read_time
from zooaudit.results.readers._times import Clock

_SIGNS = ({"machine_info.python_version", "commit_info"}, {"benchmarks.item.fullname", "benchmarks.item.stats"})
_IN_COLUMNS = frozenset({"name", "fullname", "options", "stats"})


def matches(head: Opening) -> bool:
    if b'"commit_info"' not in head.data and b'"fullname"' not in head.data:
        return False
    paths = key_paths(head)
    return any(sign <= paths for sign in _SIGNS)


def read(source: Input) -> Rows:
    report = Report(source, "pytest-benchmark")
    yield from report.validate()
    document = report.document
    clock = Clock("UTC", lambda: source.settings.get("date_order"))  # the tool writes UTC, with or without an offset
    measured_at, problems = read_time(clock, document.get("datetime"), "/datetime")
    yield from problems
    about_run = {
        key: value
        for key, value in document.items()
        if key not in ("benchmarks", "machine_info", "datetime", "version")
    }
    for entry in report.entries:
        stats = {key: value for key, value in entry["stats"].items() if key != "data"}
        rest = {key: value for key, value in entry.items() if key not in _IN_COLUMNS and value not in (None, {})}
        yield latency(None, entry["fullname"], stats["median"])._replace(
            measured_at=measured_at,
            host=document.get("machine_info", {}).get("node"),
            runtime_version=document.get("version"),
            extra=to_json({**about_run, **rest, "stats": stats}),
        )


READER = Reader(
    format="pytest-benchmark",
    kind="benchmark",
    title="a pytest-benchmark report",
    notes=(
        "The test's full name, with its parameters, is the model and its median time the latency. The other "
        "statistics and the commit are kept in `extra`; raw timings are not."
    ),
    schemas=("pytest-benchmark", "pytest-benchmark-entry"),
    matches=matches,
    read=read,
    settings=("date_order",),
)
