"""What hyperfine writes with --export-json."""

from zooaudit.core.units import SECONDS
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening, to_json
from zooaudit.results.readers._harness import Report, is_mapped, key_paths, result, variant

_SIGNS = {"results.item.command", "results.item.median"}
_NOT_KEPT = ("command", "median", "parameters", "times", "exit_codes", "memory_usage_byte")


def matches(head: Opening) -> bool:
    is_likely = b'"command"' in head.data and b'"times"' in head.data
    return is_likely and not is_mapped(head) and key_paths(head) >= _SIGNS


def read(source: Input) -> Rows:
    report = Report(source.document(), "hyperfine", "results")
    yield from report.validate()
    for entry in report.entries:
        codes, failure = entry.get("exit_codes", []), None
        if bad := [code for code in codes if code != 0]:
            cause = "a signal" if bad[0] is None else f"exit code {bad[0]}"
            failure = f"{len(bad)} of {len(codes)} runs ended with {cause}"
        yield result("latency", entry["median"], SECONDS, failure)._replace(
            model=entry["command"],
            variant=variant(entry.get("parameters", {})),
            extra=to_json({key: value for key, value in entry.items() if key not in _NOT_KEPT}),
        )


READER = Reader(
    format="hyperfine",
    kind="benchmark",
    title="a hyperfine report",
    notes=(
        "Its JSON. The command, or its name, is the model, its parameters are labels, and its median time is the "
        "latency. A command that ever ended with an error is a failure. Raw timings are not kept."
    ),
    schemas=("hyperfine", "hyperfine-entry"),
    matches=matches,
    read=read,
)
