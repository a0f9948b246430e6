import pytest
from pytest import approx
from samples.profiles import mxnet_events, trace
from support.reading import read

from zooaudit.profiles.rows import Profile, ProfileOp


def test_iterations_are_inferred_and_set_up_is_left_out_of_them():
    calls = [("_zeros", 700)]
    for first_us in (9000, 50, 52, 54):
        calls += [("Convolution", first_us), ("Activation", 4), ("Convolution", 30), ("softmax", 2)]
    result = read(trace(mxnet_events(calls)))
    (profile,) = result[Profile]
    assert (profile.iterations, profile.iteration_s, profile.device) == (4, approx(88e-6), "cpu/0")
    assert [(op.op_type, op.calls, op.total_s) for op in result[ProfileOp]][:2] == [
        ("_zeros", 1, approx(700e-6)),
        ("Convolution", 8, approx(9276e-6)),
    ]


def test_only_the_outermost_pair_counts():
    name, begin, end, *_ = mxnet_events([("foreach", 100)])
    result = read(trace([name, begin, *mxnet_events([("dot", 40)])[1:], end]))
    assert [(op.name, op.total_s) for op in result[ProfileOp]] == [("foreach", approx(100e-6))]
    assert result[Profile][0].iterations is None


def test_a_call_that_never_ends_makes_the_profile_partial():
    result = read(trace(mxnet_events([("dot", 40), ("relu", 3)])[:-3]))
    assert (result.status, [each.code for each in result.problems]) == ("partial", ["unpaired_event"])


BLOCKS = [("FullyConnected", 20), ("Activation", 5)] * 4
WAIT = [("WaitForVar", 0)]


def profile_of(calls):
    """A name that starts with MX is a call of the C API."""
    events = mxnet_events(calls)
    events = [event | {"cat": "MXNET_C_API"} if event["name"].startswith("MX") else event for event in events]
    (profile,) = read(trace([e for e in events if e.get("cat") != "MXNET_C_API" or e["ph"] in "be"]))[Profile]
    return profile


@pytest.mark.parametrize(
    "calls",
    [
        [*BLOCKS, ("MXNDArrayWaitToRead", 1)] * 10,
        [("_zeros", 9), ("MXNDArrayWaitAll", 1), *[*BLOCKS, ("MXNDArraySyncCopyToCPU", 1)] * 10],
        [("MXExecutorForward", 1)] * 10 + BLOCKS * 10 + [("MXNDArrayWaitAll", 1)],
        (BLOCKS + WAIT) * 4 + BLOCKS + [("DeleteVariable", 0)] * 7 + (BLOCKS + WAIT) * 5,
    ],
    ids=["waits", "set-up", "forward calls", "one wait is missing"],
)
def test_equal_blocks_and_housekeeping_are_not_iterations(calls):
    profile = profile_of(calls)
    assert (profile.iterations, profile.iteration_s) == (10, approx(100e-6))


def test_repetition_alone_does_not_tell_the_iterations():
    assert profile_of(BLOCKS * 10).iterations is None
