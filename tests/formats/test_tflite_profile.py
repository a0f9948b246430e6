import re

import pytest
from pytest import approx
from samples.profiles import TFLITE
from support.reading import read

from zooaudit.records.profiles import Profile, ProfileOp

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
