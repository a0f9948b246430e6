"""MindSpore on a GPU or CPU: takes the table of totals per operator, and shapes from the list of calls beside it."""

import re

from zooaudit.core.rows import Problem, layout
from zooaudit.profiles.readers._mindspore_ascend import FULL_NAME, OP_NUMBER, TYPE
from zooaudit.profiles.readers._operators import MS, US, Operator, Shapes, dimensions_in, profile_rows, usual_count
from zooaudit.profiles.readers._sheet import Sheet, first_of
from zooaudit.profiles.readers._siblings import Found, Siblings
from zooaudit.profiles.rows import Profile
from zooaudit.reading.contract import Rows
from zooaudit.reading.input import Input
from zooaudit.reading.tabular import bad_line
from zooaudit.reading.validation import schema

TOTAL_TIME = {"op_total_time(us)": US, "op_total_time(ms)": MS}
TYPE_TIME = {"total_time(us)": US, "total_compute_time": MS}
LEAST_SHARE = 0.98  # the rows' shares of the total are rounded, and sum to 1 in a whole file

_INPUT = re.compile(r"input_\d+:\[([^\[\]]*)\]")


def read_host(source: Input, siblings: Siblings, profile: Profile) -> Rows:
    sheet = Sheet(source, "mindspore-profile-host")
    column = next(name for name in TOTAL_TIME if name in sheet.header.columns)
    shapes = siblings.read("shapes", _shapes) or {}
    operators, shares = [], []
    for line, row in sheet:
        name = first_of(row, *FULL_NAME, "op_name")
        op = Operator(name, OP_NUMBER.sub("", name), first_of(row, *TYPE) or None, line, extra=sheet.unknown(row))
        op.input_shapes, op.placement = shapes.get(name.rpartition("/")[2]), row["op_side"] or None
        op.add(row[column] * TOTAL_TIME[column], calls=int(row["op_occurrences"]))
        operators.append(op)
        shares.append(row.get("total_proportion"))
    yield layout("gpu" if "cuda_activity_call_count" in sheet.header.columns else "cpu")
    yield from sheet.findings()

    total_s = sum(op.total_s or 0.0 for op in operators)
    if total_s and not sheet.problems and None not in shares and (share := sum(filter(None, shares))) < LEAST_SHARE:
        yield Problem("cut_short", f"the rows hold {share:.0%} of the run's time: the file was cut, or is an excerpt")
    if by_type := siblings.table("type", "mindspore-profile-type", lambda header: bool(header.find(*TYPE_TIME))):
        times = (row[name] * unit for row in by_type for name, unit in TYPE_TIME.items() if name in row)
        siblings.compare("type", sum(times), total_s)
    yield from siblings.found

    iterations = usual_count(op.calls or 0 for op in operators)
    for op in operators:
        op.iteration_s = (op.total_s or 0.0) / (iterations or 1)
    # Rows come in the order of a hash table. The generated numbers follow the graph, so they keep ordinals stable.
    operators.sort(key=lambda op: [int(number) for number in OP_NUMBER.findall(op.name)])
    yield from profile_rows(profile._replace(iterations=iterations), operators, "mindspore")


def _shapes(text: Input, found: Found) -> dict[str, Shapes]:
    """By short name, from the first call of each operator."""
    shapes: dict[str, Shapes] = {}
    for number, line in text.lines():
        if not line.strip():
            continue
        record = dict(zip(("op_type", "op_name", "graph", "inputs"), line.split(";", 3), strict=False))
        if violation := schema("mindspore-profile-shapes").violation(record):
            found.append(bad_line(number, violation.message, line, violation.pointer))
        elif (name := record["op_name"].rpartition("/")[2]) not in shapes:
            shapes[name] = [dimensions_in(sizes) for sizes in _INPUT.findall(record["inputs"])]
    return shapes
