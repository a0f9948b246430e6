import json
from datetime import datetime

from samples.benchmarks import GOOGLE, aggregate, repetition
from support.reading import read

from zooaudit.core.rows import Field
from zooaudit.results.rows import Measurement


def report(*entries, **context):
    return json.dumps({"context": GOOGLE["context"] | context, "benchmarks": entries})


def times(content):
    return [(row.model, row.value) for row in read(content)[Measurement]]


def test_repetitions_are_counted_and_their_aggregates_are_not():
    assert times(json.dumps(GOOGLE, sort_keys=True)) == [("BM_conv/64", 0.00025), ("BM_conv/64", 0.00027)]


def test_host_and_version_are_context():
    row = read(json.dumps(GOOGLE))[Measurement][0]
    assert (row.device, row.variant, row.host, row.runtime_version) == (None, None, "runner-7", "v1.9.0")
    assert row.measured_at == datetime(2026, 3, 4, 1, 30)


def test_aggregates_alone_give_the_median():
    entries = [aggregate("a", kind, time) for kind, time in [("mean", 9e6), ("median", 2e6), ("cv", 0.1)]]
    complexity = {"name": "a_BigO", "run_name": "a", "run_type": "aggregate", "aggregate_name": "BigO", "big_o": "N"}
    assert times(report(*entries, complexity)) == [("a", 2)]


def test_early_releases_mark_aggregates_by_name_only():
    names = ["a", "a_mean", "a_stddev", "running_mean"]
    content = report(*({"name": name, "real_time": 1e9, "cpu_time": 1} for name in names), date="2026/03/04-18:40:25")
    assert times(content) == [("a", 1), ("running_mean", 1)]
    assert read(content, timezone="Asia/Tokyo")[Measurement][0].measured_at == datetime(2026, 3, 4, 9, 40, 25)


def test_errors_skips_and_nan_are_failures():
    failed = repetition("a", 5, error_occurred=True, error_message="no device")
    result = read(report(failed, repetition("b", 0, skipped=True, skip_message="slow"), repetition("c", float("nan"))))
    assert result.status == "ok"
    assert [row.failure for row in result[Measurement]] == ["no device", "skipped: slow", "the time is nan"]
    assert {row.value for row in result[Measurement]} == {None}


def test_a_bad_entry_costs_that_entry():
    result = read(report(repetition("a", 1, time_unit="ticks"), repetition("b", 1)))
    assert (result.status, result.problems[0].pointer) == ("partial", "/benchmarks/0/time_unit")
    assert [row.model for row in result[Measurement]] == ["b"]


def test_a_counter_is_kept_and_is_no_change_of_format():
    result = read(report(repetition("a", 1, frames=30)))
    assert json.loads(result[Measurement][0].extra)["frames"] == 30
    assert set(result[Field]) == set(read(report(repetition("a", 1)))[Field])


def test_a_cut_report_is_rejected_and_a_quoted_one_left_alone():
    assert read(json.dumps(GOOGLE)[:-30]).status == "rejected"
    assert read(json.dumps({"example": GOOGLE})).status == "skipped"
