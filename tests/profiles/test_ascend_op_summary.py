import pytest
from pytest import approx
from samples.profiles import ASCEND
from support.reading import read

from zooaudit.profiles.rows import Profile, ProfileOp

STATISTIC = "OP Type,Core Type,Count,Total Time(us)\nConv2D,AI_CORE,2,1201\nRelu,AI_VECTOR_CORE,2,50\n"


def test_the_first_step_and_communication_stay_out_of_the_iteration():
    result = read(ASCEND)
    assert (result[Profile][0].iterations, result[Profile][0].iteration_s) == (2, approx(320.5e-6))
    assert [(op.scope, op.placement, op.communication, op.total_s) for op in result[ProfileOp]] == [
        ("Conv2D", "AI_CORE", False, approx(1201e-6)),
        ("Relu", "AI_VECTOR_CORE", False, approx(50e-6)),
        ("hcom_allReduce", "HCCL", True, approx(5700e-6)),
    ]
    assert result[ProfileOp][0].input_shapes == [[8, 3, 16, 16], [4, 3, 3, 3]]


def test_other_column_names_and_cells_that_hold_nothing():
    result = read("Op Name,OP Type,Task Type,Task Duration(us)\nconv1,N/A,N/A,12.5\t\nconv2,Conv2D,AI_CORE,N/A\n")
    assert [(op.scope, op.op_type, op.iteration_s) for op in result[ProfileOp]] == [
        ("conv1", None, approx(12.5e-6)),
        ("conv2", "Conv2D", None),
    ]
    assert (result.status, result[Profile][0].iterations) == ("ok", None)


@pytest.mark.parametrize("content", [ASCEND[:-12], "".join(ASCEND.splitlines(keepends=True)[:5])])
def test_a_cut_row_or_step_is_partial(content):
    assert read(content).status == "partial"


def test_the_statistic_is_only_a_cross_check():
    assert read(ASCEND, "op_summary_1.csv", {"op_statistic_1.csv": STATISTIC}).problems == []
    result = read(ASCEND, "op_summary_1.csv", {"op_statistic_1.csv": STATISTIC.replace("1201", "9")})
    assert (result.status, [each.code for each in result.problems]) == ("ok", ["siblings_disagree"])
    assert read(STATISTIC).format is None
