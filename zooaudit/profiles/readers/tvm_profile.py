"""TVM profiles: takes a profiling report, as CSV or printed, or the debug executor's table. A row is a function."""

import re
from collections.abc import Iterable

from zooaudit.core.rows import Problem, layout
from zooaudit.operators.kinds import op_kind
from zooaudit.profiles.readers._aligned import Aligned
from zooaudit.profiles.readers._operators import US, Operator, dimensions_in, profile_rows
from zooaudit.profiles.readers._sheet import Records, Row, Sheet
from zooaudit.profiles.rows import Profile
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening, to_json

FORMAT = "tvm-profile"
DURATION = "duration(us)"

_REPORT = re.compile(rb"name[ \t]++duration \((u|\xc2\xb5|\xb5)s\)[ \t]++percent\b", re.I)
_DEBUG = re.compile(rb"node name[ \t]++ops[ \t]++time\((u|\xc2\xb5|\xb5)s\)", re.I)
_TENSOR = re.compile(r"\w\[([^\[\]]*)\]")
_MEASUREMENT = re.compile(r"\d{1,15}(?:\.\d*)?(?:e-\d+)?")


def matches(head: Opening) -> bool:
    if _REPORT.match(head.data) or _DEBUG.match(head.data):
        return True
    return {"name", DURATION, "percent"} <= set(head.header.columns) and bool(
        head.header.find("argument_shapes", "hash") or {"device", "count"} <= set(head.header.columns)
    )


def read(source: Input) -> Rows:
    if _DEBUG.match(source.head.data):
        return _debug_table(source)
    is_printed = _REPORT.match(source.head.data) and source.head.header.find(DURATION) is None
    return _printed_report(source) if is_printed else _csv_report(source)


def _csv_report(source: Input) -> Rows:
    sheet = Sheet(source, FORMAT)
    operators = _functions(sheet, sheet)
    yield layout("csv")
    yield from sheet.findings()
    yield from _rows(Profile("tvm", 1, None), operators)


def _printed_report(source: Input) -> Rows:
    table = Aligned(source, FORMAT, flush_right=True)
    operators = _functions(table, table.rows_until(lambda line: line.split()[0] in ("Sum", "Total")))
    ending: dict[str, float] = {}
    settings: dict[str, str] = {}
    for number, line in table.lines:
        if line.split()[0] in ("Sum", "Total") and not settings:
            name, duration, *_ = *line.split(), ""
            if row := table.parse(number, {"name": name, DURATION: duration}, line):
                ending.setdefault(name, row[DURATION] * US)
        elif line.startswith(("Number of threads:", "Executor:")):
            settings.setdefault(*map(str.strip, line.split(":", 1)))
    yield layout("table")
    yield from table.findings()

    total_s = sum(op.total_s or 0.0 for op in operators)
    if "Total" not in ending:
        yield _cut("Total")
    if abs(ending.get("Sum", total_s) - total_s) > 0.01 * total_s + 0.01 * US * len(operators):
        message = f"the rows add up to {total_s / US:.2f} us, but the `Sum` row says {ending['Sum'] / US:.2f} us"
        yield Problem("sum_disagrees", message, partial=ending["Sum"] > total_s)
    profile = Profile("tvm", 1, None, wall_s=ending.get("Total"), extra=to_json(settings) if settings else None)
    yield from _rows(profile, operators)


def _debug_table(source: Input) -> Rows:
    table = Aligned(source, f"{FORMAT}-debug", flush_right=False)
    operators, repeats = [], set()
    outputs_left: dict[tuple[str, float], int] = {}
    for line, row in table.rows_until(lambda line: line.startswith("Total_time")):
        node = row["node_name"], row["time(us)"]
        if outputs_left.get(node, 0) > 0:  # a node has a row for each output, and each repeats its time
            outputs_left[node] -= 1
            continue
        outputs_left[node] = int(row.get("outputs", 1)) - 1
        op = _function(row["node_name"], line, table.unknown(row))
        op.add(row["time(us)"] * US)
        times = _MEASUREMENT.findall(row.get("measurements(us)", ""))
        op.by_iteration = {repeat: float(time) * US for repeat, time in enumerate(times)}
        repeats.add(len(times))
        operators.append(op)
    yield layout("debug")
    yield from table.findings()
    if not table.ended:
        yield _cut("Total_time")
    count = max(repeats) if len(repeats) == 1 else 0
    # The executor warms each node up before it measures, so the first repeat counts too.
    yield from _rows(Profile("tvm", count or 1, None), operators, range(count if count > 1 else 0))


def _functions(records: Records, rows: Iterable[tuple[int, Row]]) -> list[Operator]:
    """Merges equal calls, as the printed report does."""
    operators: dict[tuple[str | None, ...], Operator] = {}
    for line, row in rows:
        shapes, device = row.get("argument_shapes") or None, row.get("device") or None
        if (key := (row["name"], shapes, device)) not in operators:
            op = operators[key] = _function(row["name"], line, records.unknown(row))
            op.placement = device
            op.input_shapes = [dimensions_in(sizes) for sizes in _TENSOR.findall(shapes)] if shapes else None
        operators[key].add(row[DURATION] * US, calls=int(row.get("count") or 1))
    return list(operators.values())


def _function(name: str, line: int, extra: bytes | None) -> Operator:
    scope = re.sub(r"^(tvmgen_\w{1,100}?_|vm_mod_)(?=fused)|(_\d{1,20}){1,2}$", "", name)
    return Operator(name, scope, None, line, extra=extra, kind=op_kind("tvm", scope[:200]))


def _rows(profile: Profile, operators: list[Operator], usual: range = range(0)) -> Rows:
    """Tables are sorted by time. The generated numbers follow the graph, so their order keeps ordinals stable."""
    operators.sort(key=lambda op: (op.scope, len(op.name), op.name, op.placement or ""))
    devices = sorted({op.placement for op in operators if op.placement})
    return profile_rows(profile._replace(device=", ".join(devices) or None), operators, "tvm", usual)


def _cut(row: str) -> Problem:
    return Problem("cut_short", f"the table ends without its `{row}` row: the file was cut, or is still being written")


READER = Reader(
    format=FORMAT,
    kind="profile",
    title="a TVM profile",
    notes="A profiling report, from `Report.csv()` or printed, or the table of the debug executor. Rows are fused "
    "functions: they have a kind, read from the name, but no type. A report's shapes are those of all arguments, "
    "outputs included. A CSV has no ending, so one that is cut between two rows looks whole.",
    schemas=(FORMAT, f"{FORMAT}-debug"),
    matches=matches,
    read=read,
    settings=("decimal",),
)
