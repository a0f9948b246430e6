"""TFLite operator profiles: takes the log or CSV of `benchmark_model`, and gives the nodes of its regular runs."""

import re
from collections.abc import Iterator

from zooaudit.formats.base.contract import Reader, Rejected, Rows
from zooaudit.formats.base.header import column_name
from zooaudit.formats.base.input import Head, Input, to_json
from zooaudit.formats.profiles._operators import FEWEST_FOR_SPREAD, MS, Operator, profile_rows
from zooaudit.formats.profiles._sheet import Records, plain_number
from zooaudit.records.base import Problem, layout
from zooaudit.records.profiles import Profile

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


def matches(head: Head) -> bool:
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
    header = next((line for _, line in lines if "node type" in line.lower()), None)
    if header is None:
        raise Rejected("cut_short", f"there is no table of the regular benchmark runs: {CUT}")

    is_csv = "[" not in header
    columns = [column_name(name) for name in (header.split(",") if is_csv else re.findall(r"\[([^\[\]]+)\]", header))]
    records = Records(FORMAT, columns, plain_number)
    yield layout("csv" if is_csv else "text")
    operators = _nodes(lines, records, columns, "," if is_csv else "\t" if "]\t" in header.replace(" ", "") else " ")
    yield from records.findings()

    summary = next((line for _, line in lines if TIMINGS in line or REGULAR in line), "")
    if TIMINGS not in summary:
        yield Problem("cut_short", f"the table is not followed by its `Timings` line: {CUT}")
    if again := next((number for number, line in lines if REGULAR in line), None):
        yield Problem("several_profiles", "a second profile starts here; only the first was read", again, partial=False)
    timings = {name: float(value) for name, value in _FIGURE.findall(summary)}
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


def _nodes(lines: Lines, records: Records, columns: list[str], delimiter: str) -> list[Operator]:
    """The type comes first and the name last. Both may hold the delimiter, so the numbers between them guide."""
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
    notes="The output of `benchmark_model --enable_op_profiling`, as a log, through logcat or as CSV. Only the first "
    "`Run Order` table of the regular runs counts. It holds means, so a stall shows in the time; the spread is the "
    "tool's own standard deviation.",
    schemas=(FORMAT,),
    matches=matches,
    read=read,
    loose=True,
)
