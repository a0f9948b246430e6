"""MindSpore profiles: takes the operator list of an Ascend run or the table of a GPU or CPU run, with siblings."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

from zooaudit.core.rows import Problem
from zooaudit.profiles.readers._mindspore_ascend import FULL_NAME, TYPE, read_ascend
from zooaudit.profiles.readers._mindspore_host import TOTAL_TIME, read_host
from zooaudit.profiles.readers._siblings import Siblings, plain_or_packed
from zooaudit.profiles.rows import Profile
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening

FORMAT = "mindspore-profile"
_LEAD = re.compile(r"(framework_raw|[cg]pu_op_detail_info)_(\d+)\.csv(\.gz)?")
_SIBLINGS = {
    "framework_raw": {
        "detail": "aicore_intermediate_{}_detail.csv",
        "type": "aicore_intermediate_{}_type.csv",
        "compute_time": "output_op_compute_time_{}.txt",
        "step_trace": "step_trace_raw_{}_detail_time.csv",
    },
    "gpu_op_detail_info": {"type": "gpu_op_type_info_{}.csv", "shapes": "gpu_framework_{}.txt"},
    "cpu_op_detail_info": {"type": "cpu_op_type_info_{}.csv", "shapes": "cpu_framework_{}.txt"},
}


def matches(head: Opening) -> bool:
    find = head.header.find
    if find("op_side"):
        return bool(find(*TOTAL_TIME) and find("op_occurrences"))
    return bool(find(*FULL_NAME) and find(*TYPE) and find("op_info", "task_id") and not find("execution_time"))


def companions(name: str) -> Mapping[str, str]:
    if not (lead := _LEAD.fullmatch(name)):
        return {}
    patterns = {**_SIBLINGS[lead[1]], "info": "profiler_info_{}.json"}
    return plain_or_packed({role: pattern.format(lead[2]) for role, pattern in patterns.items()})


def read(source: Input) -> Rows:
    siblings = Siblings(source)
    info = siblings.document("info", f"{FORMAT}-info")
    measured_at = None
    if started := info.get("profiling_start_time"):
        try:
            measured_at = int(datetime.strptime(started, "%Y-%m-%d %H:%M:%S").replace(tzinfo=UTC).timestamp()) * 10**6
        except ValueError:
            siblings.note("info", Problem("bad_date", f"{started[:40]!r} is no date", pointer="/profiling_start_time"))
    profile = Profile("mindspore", None, None, runtime_version=info.get("ms_version"), measured_at=measured_at)
    return (read_host if source.head.header.find("op_side") else read_ascend)(source, siblings, profile)


_VARIANTS = ("framework", "tensors", "detail", "type", "compute-time", "step-trace", "host", "shapes", "info")
READER = Reader(
    format=FORMAT,
    kind="profile",
    title="a MindSpore profile",
    notes="Ascend: `framework_raw_N.csv` lists the operators, and the times come from "
    "`aicore_intermediate_N_detail.csv` or else `output_op_compute_time_N.txt` beside it. GPU and CPU: "
    "`gpu_op_detail_info_N.csv` or `cpu_op_detail_info_N.csv`, whose totals include warm-up. The files hold only "
    "means. The start time in `profiler_info_N.json` has no zone and is taken as UTC.",
    schemas=tuple(f"{FORMAT}-{variant}" for variant in _VARIANTS),
    matches=matches,
    read=read,
    promised_by=r"(framework_raw|[cg]pu_op_detail_info)_\d+\.csv",
    companions=companions,
    settings=("decimal",),
)
