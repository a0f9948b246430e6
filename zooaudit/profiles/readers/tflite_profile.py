"""TFLite operator profiles: takes the log or CSV of `benchmark_model`, and gives the nodes of its regular runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from zooaudit.core.rows import Problem, layout
from zooaudit.profiles.readers._operators import FEWEST_FOR_SPREAD, MS, US, Operator, profile_rows
from zooaudit.profiles.readers._sheet import Records, plain_number
from zooaudit.profiles.rows import Profile
from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.header import column_name
from zooaudit.reading.input import Input, Opening, to_json

FORMAT = "tflite-profile"
REGULAR = "Operator-wise Profiling Info for Regular Benchmark Runs:"
TIMINGS = "Timings (microseconds):"
CUT = "the file was cut, or is still being written"

Lines = Iterator[tuple[int, str]]

_SECTION = re.compile(
    rb"Profiling Info for (Benchmark Initialization|Regular Benchmark Runs):\s*\n(.*\n){0,3}?.{0,80}= Run Order ="
)
_QUOTED = re.compile(rb"```|'{3}|\"{3}")
_LOGCAT = re.compile(r"^(\d\d-\d\d [\d:.]+ +)?(\d+ +\d+ [A-Z] tflite *|[A-Z]/tflite *(\( *\d+\))?): ?")
_GRAPH = re.compile(r"\bGraph: \[([^\]]+)\]")
_FIGURE = re.compile(r"(\w{1,10})=(\d{1,15}(?:\.\d*)?(?:e[-+]\d\d)?)")
_NUMBER = r"-?(?:[\d.]++(?:e[-+]?\d+)?|nan|inf)%?"


@dataclass
class _Table:
    """The nodes of one graph, and the figures of the `Timings` line below them."""

    is_csv: bool
    records: Records
    operators: list[Operator]
    timings: dict[str, float] | None = None


def matches(head: Opening) -> bool:
    """A code fence or a triple quote above the section means that a page or a program quotes the output."""
    section = b"Profiling Info for " in head.data and _SECTION.search(head.data)
    return bool(section and not _QUOTED.search(head.data, 0, section.start()))


def read(source: Input) -> Rows:
    lines = ((number, _LOGCAT.sub("", line.replace("\xa0", " "))) for number, line in source.lines())
    model = None
    for _, line in lines:
        if REGULAR in line:
            break
        if graph := _GRAPH.search(line):
            model = graph[1]
    tables, second_profile = _tables(lines)
    if not tables:
        raise Rejected("cut_short", f"there is no table of the regular benchmark runs: {CUT}")
    # The primary graph's time includes the subgraphs that it calls. If another signature ran instead, the primary
    # table is empty, and that signature is the subgraph that took longest.
    table = tables[0] if tables[0].operators else max(tables, key=lambda table: _seconds(table.operators))
    yield layout("csv" if table.is_csv else "text")
    yield from table.records.findings()
    if table is not tables[0]:
        yield from tables[0].records.problems
    if table.timings is None:
        yield Problem("cut_short", f"the table is not followed by its `Timings` line: {CUT}")
    if second_profile:
        message = "a second profile starts here; only the first was read"
        yield Problem("several_profiles", message, second_profile, partial=False)
    timings = table.timings or {}
    operators = _without_delegate_internals(table.operators, timings.get("avg"))
    iterations = int(min(timings.get("count", 0), 2**62))
    varies = iterations >= FEWEST_FOR_SPREAD and "std" in timings and timings.get("avg", 0) >= 1
    profile = Profile(
        framework="tflite",
        iterations=iterations or None,
        iteration_s=None,
        spread=timings["std"] / timings["avg"] if varies else None,
        model=model,
        extra=to_json({"timings_us": timings}) if timings else None,
    )
    yield from profile_rows(profile, operators, "tflite")


def _tables(lines: Lines) -> tuple[list[_Table], int | None]:
    """The `Run Order` table of each graph, and the line at which a second profile starts."""
    tables: list[_Table] = []
    wants_table, in_delegate = True, False
    for number, line in lines:
        if REGULAR in line:
            return tables, number
        if "Delegate internal:" in line:
            in_delegate = True
        elif in_delegate:
            continue
        elif TIMINGS in line and not wants_table:
            tables[-1].timings = {name: float(value) for name, value in _FIGURE.findall(line)}
            wants_table = True
        elif wants_table and "node type" in line.lower():
            tables.append(_table(line, lines))
            wants_table = False
    return tables, None


def _table(header: str, lines: Lines) -> _Table:
    is_csv = "[" not in header
    columns = [column_name(name) for name in (header.split(",") if is_csv else re.findall(r"\[([^\[\]]+)\]", header))]
    records = Records(FORMAT, columns, plain_number)
    delimiter = "," if is_csv else "\t" if "]\t" in header.replace(" ", "") else " "
    return _Table(is_csv, records, _nodes(lines, records, columns, delimiter))


def _without_delegate_internals(operators: list[Operator], average_us: float | None) -> list[Operator]:
    """Older releases list a delegate's node and also the operators inside it. The run's average shows if they do."""
    outer = [op for op in operators if not op.name.startswith("Delegate/")]
    if not any(op.placement for op in outer):
        return operators
    if average_us is None:
        return [op for op in operators if op.op_type != "DelegateOpInvoke"]
    return min(operators, outer, key=lambda rows: abs(_seconds(rows) - average_us * US))


def _seconds(operators: list[Operator]) -> float:
    return sum(op.total_s or 0.0 for op in operators)


def _nodes(lines: Lines, records: Records, columns: list[str], delimiter: str) -> list[Operator]:
    """The type comes first and the name last. Both may hold the delimiter, so the numbers mark where they end."""
    gap = " ++" if delimiter == " " else f" *+{delimiter} *+"
    pattern = re.compile(rf"\s*+(.{{1,200}}?)((?:{gap}{_NUMBER}){{{max(len(columns) - 2, 0)}}})(?:{gap}(.*))?")
    operators = []
    for number, line in lines:
        if not line.strip(" \t,") or line.lstrip().startswith("==="):
            break
        if not (found := pattern.fullmatch(line.rstrip())):
            records.refuse(number, f"the row does not have the header's {len(columns)} columns", line)
            continue
        cells = [found[1].strip('"'), *found[2].replace(",", " ").split(), found[3] or ""]
        if row := records.parse(number, dict(zip(columns, cells, strict=False)), line):
            name, op_type, calls = row["name"], row["node_type"], int(row.get("times_called", 1))
            op = Operator(name, re.sub(r":\d+$", "", name), op_type, number, extra=records.unknown(row))
            op.placement = op_type if "Delegate" in op_type else "Delegate" if name.startswith("Delegate/") else None
            op.add(row["avg_ms"] * calls * MS, calls=calls)
            operators.append(op)
    return operators


READER = Reader(
    format=FORMAT,
    kind="profile",
    title="a TFLite operator profile",
    notes="The output of `benchmark_model --enable_op_profiling`, as a log, through logcat or as CSV. The primary "
    "graph's `Run Order` table of the regular runs counts, or that of the signature that ran instead. A delegate is "
    "not counted together with its own operators. The table holds means, so a stall shows in the time; the "
    "spread is the tool's own standard deviation.",
    schemas=(FORMAT,),
    matches=matches,
    read=read,
    version=2,
    loose=True,
)
