"""MindSpore on Ascend: joins the operator list with the times in its siblings, on the full name."""

import re
from collections import defaultdict
from statistics import median
from typing import NamedTuple

import orjson

from zooaudit.core.rows import Field, Problem, layout
from zooaudit.profiles.readers._operators import (
    MS,
    Operator,
    Shapes,
    dimensions,
    dimensions_in,
    profile_rows,
    usual_count,
)
from zooaudit.profiles.readers._sheet import Records, Sheet, first_of, plain_number
from zooaudit.profiles.readers._siblings import AGREEMENT, Found, Siblings
from zooaudit.profiles.rows import Profile
from zooaudit.reading.contract import Rows
from zooaudit.reading.input import Input
from zooaudit.reading.validation import schema

FULL_NAME = ("full_kernel_name", "full_op_name", "op_full_name")
TYPE = ("kernel_type", "op_type")
OP_NUMBER = re.compile(r"-op(\d{1,18})\b")
TICK_S = 1e-8

_TIMED_NAME = (*FULL_NAME, "full_op_time", "full_kernel_time")
_INPUT = re.compile(r"input_(\d{1,9})")


class Timing(NamedTuple):
    name: str
    mean_s: float
    calls: int | None


def read_ascend(source: Input, siblings: Siblings, profile: Profile) -> Rows:
    sheet = Sheet(source, "mindspore-profile-framework")
    operators = _listed_operators(sheet)
    yield layout("ascend")
    yield from sheet.findings()

    role = "detail" if "detail" in siblings else "compute_time"
    listed = siblings.read("compute_time", _compute_times, needed=role == "compute_time")
    timings, lacks_line_end = listed, False
    if role == "detail":  # the text file may be left from another model, so it never stands in for a damaged one
        timings, lacks_line_end = siblings.read("detail", _detail, needed=True) or (None, False)
    by_type = _type_totals(siblings)
    if timings:
        _join(operators, timings, siblings, role)
        total_s = sum(op.total_s or 0.0 for op in operators.values())
        if by_type:
            siblings.compare("type", sum(by_type.values()), total_s)
        if listed and role == "detail":
            siblings.compare("compute_time", sum(each.mean_s for each in listed), sum(each.mean_s for each in timings))
    unfinished_op = operators[timings[-1].name] if timings and lacks_line_end else None
    if timings is not None and (not timings or _is_cut(operators, by_type, unfinished_op)):
        message = f"the {role} file lacks operators that ran: it was cut, or is still being written"
        siblings.note(role, Problem("cut_short", message), needed=True)

    steps = siblings.read("step_trace", _step_times) or []
    profile = profile._replace(
        iterations=usual_count(each.calls or 0 for each in timings or ()) or len(steps) or None,
        wall_s=median(steps[1:] or steps) if steps else None,
    )
    yield from siblings.found
    yield from profile_rows(profile, list(operators.values()), "mindspore")


def _listed_operators(sheet: Sheet) -> dict[str, Operator]:
    """By full name. An operator that runs as several tasks has a row for each, and is timed once."""
    operators: dict[str, Operator] = {}
    for line, row in sheet:
        try:
            shapes = _input_shapes(row.get("op_info", ""))
        except ValueError as error:
            sheet.refuse(line, f"in column op_info, {error}", row, "op_info")
            continue
        name = first_of(row, *FULL_NAME)
        op = Operator(name, OP_NUMBER.sub("", name), first_of(row, *TYPE) or None, line, shapes)
        op.extra = sheet.unknown(row)
        operators.setdefault(name, op)
    return operators


def _input_shapes(op_info: str) -> Shapes | None:
    try:
        tensors = orjson.loads(op_info or "{}")
    except orjson.JSONDecodeError:
        raise ValueError("the JSON is cut or damaged") from None
    if violation := schema("mindspore-profile-tensors").violation(tensors):
        raise ValueError(violation.message)
    inputs = {int(found[1]): tensors[name]["shape"] for name in tensors if (found := _INPUT.fullmatch(name))}
    shapes = [inputs[place] for place in sorted(inputs)]
    return [dimensions_in(each) if isinstance(each, str) else dimensions(each) for each in shapes] if tensors else None


def _detail(text: Input, found: Found) -> tuple[list[Timing], bool]:
    """The timings, and whether the file stops without the line end that the profiler always writes."""
    sheet = Sheet(text, "mindspore-profile-detail", lambda header: "execution_time" in header.columns, "detail")
    column = sheet.header.find(*_TIMED_NAME) or next(filter(None, sheet.header.columns))
    timings = []
    for _, row in sheet:
        calls = row.get("execution_frequency")
        timings.append(Timing(str(row[column]), row["execution_time"] * MS, None if calls is None else int(calls)))
    found.extend(sheet.findings())
    text.stream.seek(text.end - 1)
    return timings, text.stream.read(1) != b"\n"


def _compute_times(text: Input, found: Found) -> list[Timing]:
    columns = ("op_name", "compute_time(ms)", "stream_id")
    records = Records("mindspore-profile-compute-time", columns, plain_number, "compute_time")
    timings, ended = [], False
    for number, line in text.lines():
        if not line.strip(" \t-") or line.startswith("=") or "compute_time(ms)" in line:
            continue
        cells = line.strip().rsplit(maxsplit=2)
        if len(cells) < len(columns):
            records.refuse(number, "the line lacks a name, a time or a stream", line)
        elif cells[0].split() == ["total", "op"]:
            ended = True
        elif row := records.parse(number, dict(zip(columns, cells, strict=True)), line):
            timings.append(Timing(row["op_name"], row["compute_time(ms)"] * MS, None))
    found.extend(records.findings())
    if not ended:
        found.append(
            Problem("cut_short", "the `total op` line is missing: the file was cut, or is still being written")
        )
    return timings


def _join(operators: dict[str, Operator], timings: list[Timing], siblings: Siblings, role: str) -> None:
    unlisted = [name for name, _, _ in timings if name not in operators]
    for name, mean_s, calls in timings:
        op = operators.setdefault(name, Operator(name, OP_NUMBER.sub("", name), None))
        calls = 1 if calls is None else calls
        op.add(mean_s * calls, calls=calls)
        op.iteration_s = (op.iteration_s or 0.0) + mean_s
    if unlisted:
        message = f"the operator list lacks {len(unlisted)} of the timed operators, which are kept without a type"
        siblings.note(role, Problem("siblings_disagree", message, text=unlisted[0][:200]))


def _type_totals(siblings: Siblings) -> dict[str, float]:
    times = ("total_time", "execution_time")
    rows = siblings.table("type", "mindspore-profile-type", lambda header: bool(header.find(*times)))
    return {first_of(row, *TYPE): first_of(row, *times) * MS for row in rows or () if first_of(row, *times)}


def _is_cut(operators: dict[str, Operator], by_type: dict[str, float], unfinished_op: Operator | None) -> bool:
    """Whether the file of timings was cut.

    Some listed operators never run and some type files are stale, so one sign alone is not enough.
    `unfinished_op` is the operator of a last row that has no line end.
    """
    timed: dict[str | None, float] = defaultdict(float)
    for op in operators.values():
        if op.total_s is not None:
            timed[op.op_type] += op.total_s
    short = {op_type for op_type, seconds in by_type.items() if timed.get(op_type, 0.0) < seconds * (1 - AGREEMENT)}
    untimed = {op.op_type for op in operators.values() if op.total_s is None}
    if by_type and not short:
        return False
    if unfinished_op and (untimed or short == {unfinished_op.op_type}):
        return True
    return not (untimed - timed.keys()).isdisjoint(short)


def _step_times(text: Input, found: Found) -> list[float]:
    sheet = Sheet(text, "mindspore-profile-step-trace", lambda header: "step_num" in header.columns, "step_trace")
    steps = [row["total"] * TICK_S for _, row in sheet if row["step_num"] is not None]
    # Each communication operator of the model adds columns of its own, which say nothing about the tool.
    found.extend(row for row in sheet.findings() if not (isinstance(row, Field) and ".stream_" in row.name))
    return steps
