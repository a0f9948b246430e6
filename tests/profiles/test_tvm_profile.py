import pytest
from pytest import approx
from samples.profiles import TVM
from support.reading import read

from zooaudit.profiles.rows import Profile, ProfileOp

CSV = """\
Argument Shapes,Count,Device,Duration (us),Name,Percent
"float32[8, 3, 16, 16]",1,"cpu0",800,"tvmgen_default_fused_nn_conv2d_add_4",40
"float32[8, 10]",1,"cpu0",99.75,"tvmgen_default_fused_nn_softmax",5
"float32[8, 3, 16, 16]",1,"cpu0",700.25,"tvmgen_default_fused_nn_conv2d_add_4",35
"""
DEBUG = """\
Node Name       Ops             Time(us)  Time(%)  Shape   Inputs  Outputs  Measurements(us)
---------       ---             --------  -------  -----   ------  -------  ----------------
fused_nn_dense  fused_nn_dense  40.0      80.0     (8, 4)  2       1        [19.0, 20.0, 81.0]
fused_split     fused_split     10.0      20.0     (8, 2)  1       2        [10.0, 10.0, 10.0]
fused_split     fused_split     10.0      20.0     (8, 2)  1       2        [10.0, 10.0, 10.0]
Total_time      -               50.0      -        -       -       -        -
"""


@pytest.mark.parametrize("content", [TVM, TVM.translate(str.maketrans(",.", ".,")).replace(". ", ", "), CSV])
def test_every_form_of_a_report_gives_the_same_rows(content):
    result = read(content)
    assert [(op.op_key, op.op_kind, op.calls, op.total_s, op.placement) for op in result[ProfileOp]] == [
        ("fused_nn_conv2d_add||[8,3,16,16]|0", "conv", 2, approx(1500.25e-6), "cpu0"),
        ("fused_nn_softmax||[8,10]|0", "softmax", 1, approx(99.75e-6), "cpu0"),
    ]
    assert (result.status, result[Profile][0].iteration_s) == ("ok", approx(0.0016))


def test_an_empty_cell_shifts_no_other():
    result = read(TVM.replace("4.99    cpu0", "4.99        "))
    assert (result[ProfileOp][1].placement, result[ProfileOp][1].input_shapes) == (None, [[8, 10]])
    assert result[Profile][0].wall_s == approx(0.002)


def test_the_debug_table_counts_a_node_with_two_outputs_once():
    result = read(DEBUG)
    assert [op.total_s for op in result[ProfileOp]] == approx([40e-6, 10e-6])
    assert (result.status, result[Profile][0].iterations, result[Profile][0].iteration_s) == ("ok", 3, approx(30e-6))


@pytest.mark.parametrize("content", [TVM, DEBUG])
def test_no_cut_above_the_total_is_ok(content):
    assert "ok" not in {read(content[:size]).status for size in range(content.index("Total"))}


def test_a_lost_row_shows_in_the_sum():
    lines = TVM.splitlines(keepends=True)
    assert read("".join(lines[:2] + lines[3:])).status == "partial"
