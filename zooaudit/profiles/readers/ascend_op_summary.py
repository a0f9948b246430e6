"""Ascend task lists: takes `op_summary*.csv` or `kernel_details.csv`, and gives one row per name, shapes and core."""

import re
from collections import defaultdict
from collections.abc import Mapping

from zooaudit.core.rows import Problem
from zooaudit.profiles.readers._operators import US, Operator, after_warm_up, dimensions_in, moment, profile_rows
from zooaudit.profiles.readers._sheet import Row, Sheet, first_of
from zooaudit.profiles.readers._siblings import Siblings, plain_or_packed
from zooaudit.profiles.rows import Profile
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening

FORMAT = "ascend-op-summary"
NAME, TYPE, CORE = ("op_name", "name"), ("op_type", "type"), ("task_type", "accelerator_core")
START, DURATION = ("task_start_time(us)", "start_time(us)"), ("task_duration(us)", "duration(us)")
STEP = ("step_id", "infer_id")
COMMUNICATION = frozenset({"HCCL", "COMMUNICATION"})

_LEAD = re.compile(r"(?:op_summary|kernel_details)(.*\.csv)(\.gz)?")
_COUNTED = re.compile(r"(hcom_|trans_|atomic_)")
_TYPE_AND_NUMBER = re.compile(r"([A-Z][A-Za-z0-9]*[A-Za-z])\d+")


def matches(head: Opening) -> bool:
    find = head.header.find
    return bool(find(*NAME) and find(*DURATION) and find(*CORE, "task_wait_time(us)", "block_dim", "block_num"))


def companions(name: str) -> Mapping[str, str]:
    lead = _LEAD.fullmatch(name)
    return plain_or_packed({"statistic": f"op_statistic{lead[1]}"}) if lead else {}


def read(source: Input) -> Rows:
    sheet = Sheet(source, FORMAT)
    operators: dict[tuple[str | None, ...], Operator] = {}
    steps: dict[int, list[Operator]] = defaultdict(list)
    started = None
    for line, row in sheet:
        name, op_type, core = first_of(row, *NAME), _stated(row, *TYPE), _stated(row, *CORE)
        communication = core in COMMUNICATION or name.startswith("hcom_")
        shapes = _stated(row, "input_shapes")
        # A collective's name holds a counter that goes up with every call.
        key = _scope(name, op_type) if communication else name, op_type, core, shapes
        if (op := operators.get(key)) is None:
            op = Operator(name, _scope(name, op_type), op_type, line, None, core, communication, sheet.unknown(row))
            op.input_shapes = None if shapes is None else [dimensions_in(each) for each in shapes.split(";")]
            operators[key] = op
        step, duration, start = first_of(row, *STEP), first_of(row, *DURATION), moment(first_of(row, *START))
        if duration is not None:
            op.add(duration * US, None if step is None else int(step))
            if step is not None:
                steps[int(step)].append(op)
        if start is not None:
            started = min(start, started or start)
    yield from sheet.findings()

    if _stops_early([steps[step] for step in sorted(steps)]):
        message = f"step {max(steps)} stops part of the way through: the file was cut, or is still being written"
        yield Problem("cut_short", message)
    siblings = Siblings(source)
    if by_type := siblings.table("statistic", f"{FORMAT}-statistic", lambda header: "total_time(us)" in header.columns):
        theirs = sum(row["total_time(us)"] for row in by_type if not row["op_type"].startswith("hcom_")) * US
        siblings.compare("statistic", theirs, sum(op.total_s or 0 for op in operators.values() if not op.communication))
    yield from siblings.found
    profile = Profile("ascend", len(steps) or None, None, measured_at=started)
    yield from profile_rows(profile, list(operators.values()), "mindspore", after_warm_up(steps))


def _stated(row: Row, *names: str) -> str | None:
    text = (first_of(row, *names) or "").strip('"')
    return None if text in ("", "N/A") else text


def _scope(name: str, op_type: str | None) -> str:
    """Drops generated numbers, as in `Default/Cast-op10`, `hcom_allReduce__445_0` and `Cast45`, but not `conv1`."""
    if _COUNTED.match(name):
        return name.rstrip("0123456789_-")
    if op_type and name.startswith(op_type) and (name == op_type or name[len(op_type) :].isdecimal()):
        return op_type
    if (numbered := _TYPE_AND_NUMBER.fullmatch(name)) and (op_type is None or op_type.startswith(numbered[1])):
        return numbered[1]
    return re.sub(r"-op\d+\b", "", name)


def _stops_early(steps: list[list[Operator]]) -> bool:
    """Whether the last step repeats only the first operators of the step before it."""
    if len(steps) < 2 or len(steps[-1]) >= len(steps[-2]):
        return False
    return all(last.scope == before.scope for last, before in zip(steps[-1], steps[-2], strict=False))


READER = Reader(
    format=FORMAT,
    kind="profile",
    title="an Ascend operator summary",
    notes="`op_summary*.csv` of msprof and `kernel_details.csv` of the framework profilers. An iteration is a `Step "
    "Id` or `Infer ID`; without one their number is unknown. Collectives include waiting for other ranks, so they "
    "are left out of the time per iteration.",
    schemas=(FORMAT, f"{FORMAT}-statistic"),
    matches=matches,
    read=read,
    promised_by=r"(op_summary(_\w+)?|kernel_details)\.csv",
    companions=companions,
    settings=("decimal",),
)
