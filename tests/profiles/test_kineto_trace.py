import json
from datetime import datetime

import pytest
from pytest import approx
from samples.profiles import kineto_step, span, trace
from support.reading import read

from zooaudit.profiles.rows import Profile, ProfileOp


def steps(*kernel_us):
    return [event for step, us in enumerate(kernel_us) for event in kineto_step(step, 1000 * step, us)]


def test_a_kernel_belongs_to_the_innermost_operator_and_the_step_of_its_launch():
    result = read(trace(steps(900, 30, 34, 32)))
    (profile,), (op,) = result[Profile], result[ProfileOp]
    assert (op.op_type, op.op_kind, op.input_shapes, op.placement) == ("aten::addmm", "dense", [[8, 64]], "GPU")
    assert (op.calls, op.total_s) == (4, approx(996e-6))
    assert (profile.iterations, profile.iteration_s, profile.wall_s) == (4, approx(32e-6), approx(100e-6))


def test_a_kernel_with_no_launch_keeps_its_own_name():
    result = read(trace([span("Kernel", "scan", 5, 8, correlation=4), span("Operator", "aten::add", 0, 50)]))
    assert [(op.op_type, op.total_s) for op in result[ProfileOp]] == [("scan", approx(8e-6))]
    assert (result[Profile][0].iterations, result[Profile][0].iteration_s) == (None, approx(8e-6))


def test_without_a_device_each_operator_has_its_self_time():
    calls = [("outer", 0.1, 100), ("inner", 0.1, 0.2), ("next", 0.3, 50), ("leaf", 10, 20)]
    events = [span("cpu_op", *call) for call in calls] + [span("cpu_op", "other thread", 5, 9, thread=2)]
    assert {op.name: op.total_s * 1e6 for op in read(trace(events))[ProfileOp]} == approx(
        {"outer": 49.8, "inner": 0.2, "next": 30, "leaf": 20, "other thread": 9}
    )


def test_communication_counts_in_the_total_only():
    result = read(trace([*steps(30), span("kernel", "ncclDevKernel_AllReduce", 50, 4000)]))
    assert [op.total_s for op in result[ProfileOp] if op.communication] == [approx(0.004)]
    assert result[Profile][0].iteration_s == approx(30e-6)


def test_shapes_that_change_every_step_do_not_vanish_from_the_iteration():
    events = [event for step in range(6) for event in kineto_step(step, 1000 * step, 30 + step, sizes=(step, 64))]
    result = read(trace(events))
    assert result[Profile][0].iteration_s == approx(33e-6)
    assert sum(op.iteration_s for op in result[ProfileOp]) == approx(33e-6)


def test_the_stub_after_the_last_step_is_no_iteration():
    events = [span("user_annotation", f"ProfilerStep#{step}", 1000 * step, 900) for step in (0, 1)]
    events += [span("cpu_op", "aten::mm", 10 * at, 5) for at in range(20)] + [span("cpu_op", "aten::item", 1001, 1)]
    (profile,) = read(trace(events))[Profile]
    assert (profile.iterations, profile.iteration_s) == (1, approx(100e-6))


def test_device_time_and_rank_come_from_the_header():
    gpus = [{"id": 0, "name": "Idle GPU"}, {"id": 1, "name": "Busy GPU"}]
    content = trace(steps(30), deviceProperties=gpus, baseTimeNanoseconds=1_735_689_600 * 10**9, note="n")
    (profile,) = read(content)[Profile]
    assert (profile.device, profile.measured_at) == ("Busy GPU", datetime(2025, 1, 1, 0, 0, 0, 5))
    assert json.loads(profile.extra) == {"note": "n"}
    assert read(trace(steps(30)))[Profile][0].measured_at is None


def test_a_browser_trace_is_not_claimed():
    assert read(trace([span("devtools.timeline", "Layout", 0, 5)])).format is None


@pytest.mark.parametrize("category", ["kernel", "gpu_memcpy"])
def test_work_on_the_cpu_counts_beside_device_events(category):
    events = [span("cpu_op", "aten::mm", 0, 50_000), span("cpu_op", "aten::relu", 60_000, 900)]
    events += [span("cuda_runtime", "cudaCall", 60_001, 800, correlation=1)]
    events += [span(category, "work", 60_010, 5, thread=7, correlation=1)]
    result = read(trace(events))
    assert {op.name: op.placement for op in result[ProfileOp]} == {"aten::mm": "CPU", "aten::relu": "GPU"}
    assert result[Profile][0].iteration_s == approx(0.050005)


def test_bookkeeping_beside_kernels_is_not_work():
    assert len(read(trace([*steps(30), span("cpu_op", "aten::view", 70, 4)]))[ProfileOp]) == 1


@pytest.mark.parametrize(
    ("damaged", "change", "code"),
    [
        ({0, 1, 2, 3}, {"ph": "i"}, "lost_kernels"),
        ({2, 3}, {"ph": "i"}, "lost_kernels"),
        ({1}, {"ts": 0, "dur": 0}, "untimed_kernels"),
        ({1}, {"dur": 50_000}, "impossible_duration"),
        ({3}, {"dur": 10**12}, "impossible_duration"),
    ],
)
def test_kernels_that_the_profiler_got_wrong_make_the_trace_partial(damaged, change, code):
    events = [event for step in range(4) for event in kineto_step(step, 1_750_000_000 * 10**6 + 1000 * step, 30)]
    for event in events:
        if event["cat"] == "kernel" and event["args"]["correlation"] in damaged:
            event.update(change)
    result = read(trace(events))
    assert (result.status, [each.code for each in result.problems]) == ("partial", [code])
    assert result[Profile][0].measured_at.year == 2025
