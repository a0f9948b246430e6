"""The event source that the JSON profile formats share."""

import json
import random
import tracemalloc

import pytest
from pytest import approx
from samples.profiles import SAMPLES, array, kineto_step, ort_events, span, trace
from support.reading import read

from zooaudit.core.limits import Limits
from zooaudit.core.rows import Field
from zooaudit.profiles.readers import _json_text
from zooaudit.profiles.rows import Profile, ProfileOp

EVENTS = ort_events([[("stem", "Conv", 100), ("head", "Gemm", 20)]] * 3)
CLEAN = array(EVENTS).encode()


@pytest.fixture(params=[70, 2**18], ids=["small window", "usual window"])
def window(request, monkeypatch):
    monkeypatch.setattr(_json_text, "WINDOW_BYTES", request.param)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        (b"[8, 3]}]", b"[8, 3]},]", "stem"),
        (b"}}\n]", b"}},\n]", "stem"),
        (b"stem", rb"C:\users\stem,]", r"C:\users\stem,]"),
        (b"stem", b"st\tem", "st\tem"),
        (b"stem", b"st\xe9m", "stém"),
        (b'"args": {}', b'"args": {"rate": -inf}', "stem"),
    ],
)
def test_a_fault_that_loses_nothing_is_a_warning(window, old, new, name):
    result = read(CLEAN.replace(old, new))
    assert (result.status, [each.code for each in result.problems]) == ("ok", ["repaired_json"])
    assert (result[ProfileOp][0].name, result[Profile][0].iteration_s) == (name, approx(120e-6))


@pytest.mark.parametrize("format_id", ["ort-profile", "kineto-trace", "mxnet-profile", "trtexec-profile"])
def test_no_cut_is_ok(format_id):
    (content,) = SAMPLES[format_id].values()
    assert {read(content[:size]).status for size in range(len(content.rstrip()))} == {"skipped", "partial", "rejected"}


def test_events_written_over_one_another_are_rejected_with_their_line(window):
    result = read(CLEAN.replace(b'"head_kernel', b'"he{"cat": "', 1))
    assert (result.status, result.problems[0].code, result.problems[0].line) == ("rejected", "invalid_json", 4)


def test_a_bad_event_costs_only_itself_and_its_type_shows(window):
    result = read(CLEAN.replace(b'"dur": 20', b'"dur": "20"', 1))
    (problem,) = result.problems
    assert (result.status, problem.code, problem.line, problem.pointer) == ("partial", "bad_line", 4, "/2/dur")
    assert [op.calls for op in result[ProfileOp]] == [3, 2]
    assert {field.type for field in result[Field] if field.name == "dur"} == {"number", "string"}


def test_a_second_document_is_not_passed_over_in_silence():
    assert read(CLEAN + CLEAN).status == "partial"


def test_one_endless_value_meets_the_limit(monkeypatch):
    monkeypatch.setattr(_json_text, "WINDOW_BYTES", 512)
    result = read(CLEAN[:-3] + b', {"name": "' + b"x" * 9000, limits=Limits(line_bytes=2000))
    assert [each.code for each in result.problems] == ["over_limit"]


@pytest.mark.parametrize("seed", range(20))
def test_layout_and_window_change_nothing(seed, monkeypatch):
    chance = random.Random(seed)
    names = ['a},{"name": "b', "π\\u", "x" * 300, "é,]"]
    events = [span("cpu_op", chance.choice(names), 10 * at, 7, notes=[{"ph": 1}, {"ph": 2}]) for at in range(60)]
    document = {"traceEvents": events, "schemaVersion": 1, "baseTimeNanoseconds": 1_750_000_000 * 10**9}
    style = {"indent": chance.choice([None, 2]), "sort_keys": seed % 2 == 0, "ensure_ascii": seed % 3 == 0}
    monkeypatch.setattr(_json_text, "WINDOW_BYTES", chance.randrange(16, 3000))
    result = read(json.dumps(document, **style))
    written = [event["name"] for event in events]
    assert {op.name: op.calls for op in result[ProfileOp]} == {name: written.count(name) for name in set(written)}
    assert (result.problems, result[Profile][0].measured_at.year) == ([], 2025)


def test_a_trace_is_not_held_in_memory():
    filler = [span("python_function", "model.py(3): forward", at, 1, note="x" * 300) for at in range(20_000)]
    content = trace(kineto_step(1, 0, 30) + filler).encode()
    read(trace(kineto_step(1, 0, 30)))
    tracemalloc.start()
    try:
        result = read(content)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.status == "ok"
    assert peak < len(content)


@pytest.mark.parametrize("name", ['say "hi"', 'a 3" disk', '"a", "b"' + " and more" * 20])
def test_a_name_with_unescaped_quotes_is_read(window, name):
    result = read(trace([span("cpu_op", "NAME", 10 * at, 5) for at in range(9)]).replace("NAME", name))
    assert (result.status, [(op.name, op.calls) for op in result[ProfileOp]]) == ("ok", [(name, 9)])
    assert ["unescaped quote" in each.message for each in result.problems] == [True]
