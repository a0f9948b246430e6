import json

import pytest
from pytest import approx
from samples.profiles import array, ort_events, ort_node, span
from support.reading import read

from zooaudit.core.rows import Field
from zooaudit.profiles.rows import Profile, ProfileOp


def test_warm_up_and_a_stall_move_the_total_but_not_the_iteration():
    runs = ([("stem", "Conv", us), ("head", "Gemm", 20)] for us in (9000, 100, 102, 5000, 98, 104))
    result = read(array(ort_events(runs)))
    (profile,), (stem, head) = result[Profile], result[ProfileOp]
    assert (profile.iterations, profile.iteration_s, profile.wall_s) == (6, approx(122e-6), approx(132e-6))
    assert (stem.calls, stem.total_s, stem.iteration_s) == (6, approx(14404e-6), approx(102e-6))
    assert (stem.spread_s, head.spread_s) == (approx(1.4826 * 2e-6), 0)
    assert profile.spread == approx(1.4826 * 2 / 122)
    assert (stem.line, stem.op_kind, stem.input_shapes, stem.placement) == (3, "conv", [[8, 3]], "CPUExecutionProvider")


def test_a_loop_counts_through_its_body():
    run = [("step", "MatMul", 10), ("step", "MatMul", 12), ("loop", "Loop", 30)]
    (op,) = read(array(ort_events([run])))[ProfileOp]
    assert (op.calls, op.iteration_s) == (2, approx(22e-6))


def test_generated_numbers_stay_out_of_the_key():
    def keys(*names):
        return [op.op_key for op in read(array(ort_events([[(name, "Add", 5) for name in names]])))[ProfileOp]]

    assert keys("sum_token_3", "Add_4", "Add_7") == keys("sum_token_81", "Add_9", "Add_10")
    assert len(set(keys("sum_token_3", "Add_4", "Add_7"))) == 3


def test_unnamed_nodes_are_told_apart_by_their_turn():
    result = read(array(ort_events([[("", "Conv", 7), ("", "Conv", 40)]] * 3)))
    assert [(op.calls, op.iteration_s) for op in result[ProfileOp]] == [(3, approx(7e-6)), (3, approx(40e-6))]


def test_runs_that_overlap_on_two_threads_keep_their_own_nodes():
    events = [ort_node("a", "Add", 50, 9, thread=1), ort_node("a", "Add", 60, 20, thread=2)]
    events += [span("Session", "model_run", 0, 100, thread=1), span("Session", "model_run", 10, 100, thread=2)]
    assert read(array(events))[Profile][0].iteration_s == approx(20e-6)


def test_without_runs_the_whole_file_is_the_unit():
    (profile,) = read(array([ort_node("a", "Add", 0, 9), ort_node("a", "Add", 20, 5)]))[Profile]
    assert (profile.iterations, profile.iteration_s, profile.spread) == (None, approx(14e-6), None)


def test_a_session_that_never_ran_is_rejected():
    assert [each.code for each in read(array(ort_events([]))).problems] == ["no_operators"]


def test_an_unknown_argument_is_kept_and_reported():
    result = read(array([ort_node("a", "Add", 0, 9, energy="3")]))
    assert json.loads(result[ProfileOp][0].extra) == {"energy": "3"}
    assert [field.name for field in result[Field] if not field.known] == ["args.energy"]


@pytest.mark.parametrize("op_type", ["GreedySearch", "BeamSearch", "WhisperBeamSearch", "Sampling", "OwnDecoder"])
def test_a_node_with_a_body_keeps_only_its_own_time(op_type):
    events = []
    for start in 10, 50:
        events += [ort_node("mm", "MatMul", start, 30), span("Session", "SequentialExecutor::Execute", start, 30)]
    events += [ort_node("generate", op_type, 0, 100), span("Session", "SequentialExecutor::Execute", 0, 100)]
    times = {op.op_type: op.total_s for op in read(array(events))[ProfileOp]}
    assert times == approx({"MatMul": 60e-6, op_type: 40e-6})


@pytest.mark.parametrize("names_parent", [True, False])
@pytest.mark.parametrize("kernels_last", [True, False])
def test_on_a_gpu_a_node_takes_the_time_of_its_kernels(names_parent, kernels_last):
    args = {"op_name": "Conv"} | ({"parent_name": "stem_kernel_time"} if names_parent else {})
    kernels = [span("Kernel", "conv", 40, 900, thread=-1, **args), span("Kernel", "bias", 940, 60, thread=-1, **args)]
    first, rest = (
        [ort_node("stem", "Conv", 1, 30)],
        [ort_node("s", "Shape", 32, 4), span("Session", "model_run", 0, 50)],
    )
    result = read(array(first + rest + kernels if kernels_last else first + kernels + rest))
    assert {op.name: op.iteration_s for op in result[ProfileOp]} == approx({"stem": 960e-6, "s": 4e-6})
