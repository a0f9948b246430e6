import re

import pytest
from pytest import approx
from samples.profiles import TFLITE
from support.reading import read

from zooaudit.profiles.rows import Profile, ProfileOp

AS_CSV = re.sub(r"\t\[node type.*", "node type, first, avg_ms, %, cdf%, mem KB, times called, name", TFLITE)
FORMS = {
    "log": TFLITE,
    "csv": AS_CSV.replace("\n\t", "\n").replace("\t", ", "),
    "pasted": TFLITE.expandtabs(),
    "logcat": "".join(f"03-04 05:06:07.089  411  411 I tflite  : {line}\n" for line in TFLITE.splitlines()),
}


@pytest.mark.parametrize("form", FORMS)
def test_only_the_run_order_of_the_regular_runs_counts(form):
    result = read(FORMS[form])
    (profile,) = result[Profile]
    assert [(op.scope, op.op_type, op.op_kind, op.calls, op.total_s) for op in result[ProfileOp]] == [
        ("[stem/a, stem/b]", "CONV_2D", "conv", 1, approx(0.0015)),
        ("Delegate/Add (ND, F32)", "Add (ND, F32)", "elementwise", 2, approx(0.0005)),
    ]
    assert (profile.iterations, profile.iteration_s, profile.spread) == (40, approx(0.002), approx(0.02))
    assert (result.status, profile.model) == ("ok", "tiny.tflite")


def test_no_cut_above_the_timings_is_ok():
    assert "ok" not in {read(TFLITE[:size]).status for size in range(TFLITE.rindex("Timings"))}


def test_a_bad_row_is_located():
    result = read(TFLITE.replace("0.250", "0.2.5"))
    assert ([(each.code, each.line) for each in result.problems], len(result[ProfileOp])) == ([("bad_line", 13)], 1)


def test_a_page_or_program_that_quotes_the_output_is_not_claimed():
    assert read(f"LOG = '''\n{TFLITE}'''\n").format is None
    assert read(f"# How to profile\n\n```\n{TFLITE}```\n").format is None


REGULAR = "Operator-wise Profiling Info for Regular Benchmark Runs:\n"


def graph(average_us, *nodes):
    rows = "".join(f"\t{kind}\t{ms}\t{ms}\t50%\t50%\t0\t1\t{name}\n" for kind, ms, name in nodes)
    header = "\t[node type]\t[first]\t[avg ms]\t[%]\t[cdf%]\t[mem KB]\t[times called]\t[Name]\n"
    timings = f"count=50 avg={average_us}" if nodes else "count=0"
    return f"=== Run Order ===\n{header}{rows}\nTimings (microseconds): {timings}\n\n"


@pytest.mark.parametrize(("inner_type", "average_us"), [("DelegateOpInvoke", 4000), ("Convolution (NHWC)", 7000)])
def test_operators_of_a_delegate_count_only_if_its_node_does_not_hold_them(inner_type, average_us):
    table = graph(average_us, ("TfLiteGpuDelegateV2", 4, "[out]:9"), (inner_type, 3, "Delegate/conv:0"))
    assert read(REGULAR + table)[Profile][0].iteration_s == approx(average_us * 1e-6)


def test_the_signature_that_ran_counts_without_its_loop_body():
    body, signature = graph(3000, ("ADD", 3, "[sum]:0")), graph(4000, ("WHILE", 4, "[out]:0"))
    result = read(
        f"{REGULAR}Primary graph profile:\n{graph(0)}Subgraph (index: 1)\n{body}Subgraph (index: 2)\n{signature}"
    )
    assert (result.status, [op.op_type for op in result[ProfileOp]]) == ("ok", ["WHILE"])
