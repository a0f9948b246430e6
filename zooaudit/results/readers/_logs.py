"""What the readers of harness logs share: a log is a list of runs, each of which finished, failed or broke off."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from zooaudit.core.rows import Problem
from zooaudit.core.units import SECONDS, find_unit
from zooaudit.reading.contract import Rejected, Rows
from zooaudit.reading.input import to_json
from zooaudit.reading.tabular import bad_line
from zooaudit.reading.validation import schema
from zooaudit.results.readers._harness import no_results, result, variant


@dataclass
class Run:
    line: int
    model: str | None = None
    device: str | None = None
    version: str | None = None
    measured_at: int | None = None
    labels: dict[str, str] = field(default_factory=dict)
    late_labels: dict[str, str] = field(default_factory=dict)
    """Settings that a failed run may never print. They are labels only where runs of one file differ in them, so
    that a failure is one of the series that worked the night before."""
    figures: dict[str, tuple[int, str]] = field(default_factory=dict)
    """By metric: its line, and its number and unit as written."""
    extra: dict[str, str] = field(default_factory=dict)
    failure: str | None = None
    has_ended: bool = False


def measurements(runs: Sequence[Run], schema_name: str) -> Rows:
    settings = defaultdict(set)
    for run in runs:
        for name, text in run.late_labels.items():
            settings[name].add(text)
    rules, problems, rows = schema(schema_name), [], []
    for run in runs:
        found = [result("latency", None, SECONDS, run.failure[:300])._replace(line=run.line)] if run.failure else []
        for metric, (line, text) in () if run.failure else run.figures.items():
            number, _, spelling = text.partition(" ")
            if rules.is_valid({metric: text}) and (unit := find_unit(spelling)):
                found.append(result(metric, float(number), unit)._replace(line=line))
            else:
                problems.append(bad_line(line, f"{text[:80]!r} is not a {metric} with its unit", text))
        if not run.has_ended and not run.failure:
            problems.append(Problem("cut_short", "the run has no end: it crashed, or is still going", run.line))
        labels = run.labels | {name: text for name, text in run.late_labels.items() if len(settings[name]) > 1}
        rows += [
            row._replace(
                model=run.model,
                device=run.device,
                variant=variant(labels),
                measured_at=run.measured_at,
                runtime_version=run.version,
                extra=to_json(run.late_labels | run.extra),
            )
            for row in found
        ]
    if problems and not rows:
        raise Rejected.because(problems[0])
    if not rows:
        yield no_results("nothing was timed")
    yield from rows
    yield from problems
