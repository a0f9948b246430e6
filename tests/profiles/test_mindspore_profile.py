import gzip
from datetime import datetime

import pytest
from pytest import approx
from samples.profiles import MINDSPORE_DETAIL, MINDSPORE_LEAD, MINDSPORE_TYPE
from support.reading import read

from zooaudit.core.rows import Field
from zooaudit.profiles.rows import Profile, ProfileOp

NEW_LEAD = """\
task_id,stream_id,block_dim,full_kernel_name,op_name,kernel_name,kernel_type,subgraph,op_info
1,0,1,Default/stem/Conv2D-op6,x,Conv2D-op6,Conv2D,Default,"{""input_0"": {""shape"": [8, 3, 16, 16]}}"
2,0,1,Default/Cast-op4,x,Cast-op4,Cast,Default,"{""input_0"": {""shape"": []}}"
3,0,1,Default/head/MatMul-op5,x,MatMul-op5,MatMul,Default,"{""input_0"": {""shape"": [8, 64]}}"
"""
NEW_DETAIL = """\
full_kernel_time,execution_time,execution_frequency
Default/stem/Conv2D-op6,0.75,4
Default/Cast-op4,0.05,4
Default/head/MatMul-op5,0.2,4
"""
COMPUTE_TIME = """\
=====op compute time=====
op_name   compute_time(ms) stream_id
-------   ---------------  ---------
Default/stem/Conv2D-op4 3.0  2
total op  3.0 0
"""
CPU = """\
op_side,op_type,op_name,full_op_name,op_occurrences,op_total_time(ms),op_avg_time(ms),total_proportion,subgraph,pid
Host,ReLU,ReLU-op12,Default/ReLU-op12,4,2,0.5,0.2,Default,9
Host,ReLU,ReLU-op3,Default/ReLU-op3,4,8,2,0.8,Default,9
"""
NAMES = {
    "detail": "aicore_intermediate_0_detail.csv",
    "types": "aicore_intermediate_0_type.csv",
    "text": "output_op_compute_time_0.txt",
    "steps": "step_trace_raw_0_detail_time.csv",
    "info": "profiler_info_0.json",
}


def ascend(lead=MINDSPORE_LEAD, **siblings):
    return read(lead, "framework_raw_0.csv", {NAMES[role]: content for role, content in siblings.items()})


def test_times_are_joined_on_the_full_name():
    result = ascend(detail=MINDSPORE_DETAIL, types=MINDSPORE_TYPE)
    assert [(op.line, op.scope, op.op_kind, op.input_shapes, op.total_s) for op in result[ProfileOp]] == [
        (2, "Default/stem/Conv2D", "conv", [[8, 3, 16, 16]], approx(0.00075)),
        (3, "Default/Cast", "cast", [[]], approx(0.00005)),
        (4, "Default/head/MatMul", "matmul", [[8, 64]], approx(0.0002)),
    ]
    assert (result[Profile][0].iteration_s, result[Profile][0].spread, result.problems) == (approx(0.001), None, [])


def test_without_timings_times_are_unknown():
    result = ascend()
    assert (result.status, result[Profile][0].iteration_s) == ("ok", None)
    assert {(op.calls, op.total_s, op.iteration_s) for op in result[ProfileOp]} == {(None, None, None)}


def test_a_new_release_changes_the_fields_but_no_key_or_time_per_step():
    old, new = ascend(detail=MINDSPORE_DETAIL), ascend(NEW_LEAD, detail=NEW_DETAIL)
    assert [(op.op_key, op.iteration_s) for op in old[ProfileOp]] == [
        (op.op_key, op.iteration_s) for op in new[ProfileOp]
    ]
    assert (new[Profile][0].iterations, sum(op.total_s for op in new[ProfileOp])) == (4, approx(0.004))
    assert {field.name for field in new[Field]} - {field.name for field in old[Field]} == {
        "full_kernel_name",
        "kernel_name",
        "kernel_type",
        "detail.full_kernel_time",
        "detail.execution_frequency",
    }


def test_an_operator_with_two_tasks_is_timed_once():
    result = ascend(MINDSPORE_LEAD + MINDSPORE_LEAD.splitlines()[1], detail=MINDSPORE_DETAIL)
    assert result[Profile][0].iteration_s == approx(0.001)


def test_a_timed_operator_that_is_not_listed_still_counts():
    result = ascend(detail=MINDSPORE_DETAIL + "Default/Add-op9,1\n")
    assert (result.status, result[Profile][0].iteration_s) == ("ok", approx(0.002))
    assert (result[ProfileOp][-1].op_type, result.problems[0].code) == (None, "siblings_disagree")


def test_a_sibling_that_disagrees_warns_and_changes_nothing():
    result = ascend(detail=MINDSPORE_DETAIL, text=COMPUTE_TIME)
    assert (result.status, result[Profile][0].iteration_s) == ("ok", approx(0.001))
    assert [(each.code, each.companion) for each in result.problems] == [("siblings_disagree", "compute_time")]


def test_the_text_file_gives_the_times_when_there_is_no_detail_file():
    assert ascend(text=COMPUTE_TIME)[Profile][0].iteration_s == approx(0.003)
    assert ascend(text=COMPUTE_TIME.removesuffix("total op  3.0 0\n")).status == "partial"


def test_every_cut_of_the_detail_file_that_loses_time_is_partial():
    for size in range(len(MINDSPORE_DETAIL)):
        result = ascend(detail=MINDSPORE_DETAIL[:size], types=MINDSPORE_TYPE)
        if result.status == "ok":
            assert result[Profile][0].iteration_s == approx(0.001), size
        else:
            assert {each.companion for each in result.problems if each.partial} == {"detail"}


def test_a_bad_detail_row_is_located():
    result = ascend(detail=MINDSPORE_DETAIL.replace("0.05", "fast"))
    assert [(each.code, each.line, each.companion) for each in result.problems] == [("bad_line", 3, "detail")]
    assert result.status == "partial"


def test_a_total_row_is_not_counted_again():
    assert ascend(detail=MINDSPORE_DETAIL + "Total,1.0\n")[Profile][0].iteration_s == approx(0.001)


def test_a_cut_lead_file_is_partial():
    assert ascend(MINDSPORE_LEAD[:-9]).status == "partial"


def test_a_detail_file_from_a_spreadsheet_gzipped():
    saved = "Times\n\n" + MINDSPORE_DETAIL.replace(",", ";").replace(".", ",").replace("execution_t", "Execution T")
    result = read(MINDSPORE_LEAD, "framework_raw_0.csv", {f"{NAMES['detail']}.gz": gzip.compress(saved.encode())})
    assert (result.status, result[Profile][0].iteration_s) == ("ok", approx(0.001))


def test_steps_version_and_date_come_from_siblings():
    steps = "step_num,total,stream_5_parallel_0\n1,900000,1\n2,200000,1\n3,400000,1\n-,500000,1\n"
    info = '{"ms_version": "2.1.0", "profiling_start_time": "2025-03-04 05:06:07"}'
    result = ascend(detail=MINDSPORE_DETAIL, steps=steps, info=info)
    profile = result[Profile][0]
    assert (profile.iterations, profile.wall_s, profile.runtime_version) == (3, approx(0.003), "2.1.0")
    assert profile.measured_at == datetime(2025, 3, 4, 5, 6, 7)
    assert all(field.known for field in result[Field])


@pytest.mark.parametrize("content", [MINDSPORE_DETAIL, NEW_DETAIL, MINDSPORE_TYPE, COMPUTE_TIME])
def test_a_companion_is_no_lead(content):
    assert read(content).format is None


def test_cpu_totals_are_divided_by_the_usual_count_and_ordered_as_in_the_graph():
    result = read(CPU, "cpu_op_detail_info_2.csv", {"cpu_framework_2.txt": "ReLU;ReLU-op3;1;input_1:[8, 4];\n"})
    assert [(op.name, op.iteration_s, op.input_shapes, op.placement) for op in result[ProfileOp]] == [
        ("Default/ReLU-op3", approx(0.002), [[8, 4]], "Host"),
        ("Default/ReLU-op12", approx(0.0005), None, "Host"),
    ]


def test_gpu_times_are_microseconds():
    assert read(CPU.replace("(ms)", "(us)"))[Profile][0].iteration_s == approx(2.5e-6)


def test_shares_that_fall_short_show_a_cut_between_rows():
    assert read("".join(CPU.splitlines(keepends=True)[:2])).status == "partial"
