import json
from datetime import datetime

import pytest
from samples.benchmarks import GOOGLE, aggregate, repetition
from samples.harnesses import GOOGLE_CONSOLE, GOOGLE_CSV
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
    assert (row.device, row.variant, row.host, row.runtime_version) == (None, None, "runner-7", None)
    assert json.loads(row.extra)["context"]["library_version"] == "v1.9.0"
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


@pytest.mark.parametrize(("version", "written"), [(None, 1e6), ("v1.8.5", 1e6), ("v1.9.0", 4e6), ("v1.10.0", 4e6)])
def test_the_time_of_threads_is_the_same_in_every_release(version, written):
    context = {"library_version": version} if version else {}
    entry = repetition("a/threads:4", written, threads=4, items_per_second=9.0)
    assert times(json.dumps({"context": context, "benchmarks": [entry]})) == [("a/threads:4", 4)]


def test_a_rate_is_a_metric():
    rows = read(report(repetition("a", 1, tokens_per_second=30.0, hits=2)))[Measurement]
    assert [row[5:9] for row in rows[1:]] == [("tokens_per_second", 30, "tokens/s", True)]


def test_two_benchmarks_of_one_name_are_two_series():
    rows = read(report(*(repetition("a", 1, family_index=index) for index in (7, 3, 3))))[Measurement]
    assert [row.variant for row in rows] == [None, None, "registration=2"]


@pytest.mark.parametrize(
    ("clean", "written"),
    [('"runner-7"', r'"C:\x\"'), (": 100,", ": 1,000,000,"), ('"cpu_time": 1.0', '"cpu_time": -nan')],
)
def test_what_the_tool_writes_is_read_though_it_is_not_json(clean, written):
    content = json.dumps(GOOGLE, indent=2).replace(clean, written)
    assert (read(content).status, times(content)) == ("ok", times(json.dumps(GOOGLE)))


def test_the_benchmarks_before_a_crash_land():
    content = json.dumps(GOOGLE, indent=2).partition("270.0")[0]
    assert (read(content).problems[0].code, times(content)) == ("cut_short", [("BM_conv/64", 0.00025)])


@pytest.mark.parametrize("content", [GOOGLE_CSV, GOOGLE_CONSOLE], ids=["csv", "console"])
def test_every_layout_gives_the_same_point(content):
    assert read(content)[Measurement][0][1:11] == read(json.dumps(GOOGLE))[Measurement][0][1:11]


def test_failures_and_aggregates_in_csv_and_on_the_console():
    csv = '"a",,,,,,,,true,"no device"\n"b",,,,,,,,false,"slow"\n"BM_conv/64_cv",2,0.1,0.1,,,,,,\n'
    console = "a    ERROR OCCURRED: 'no device'\nb   SKIPPED: 'slow'\nBM_conv/64_cv  1.00 %  1.00 %  2\n"
    for kind in ("mean", "stddev", "max"):
        csv += f'"BM_conv/64_{kind}",2,9,9,us,,,,,\n'
        console += f"\x1b[0;32mBM_conv/64_{kind}   \x1b[m9.00 us   9.00 us   2\n"
    for content in (GOOGLE_CSV + csv, GOOGLE_CONSOLE + console):
        result = read(content)
        assert result.status == "ok"
        found = [(row.model, row.failure) for row in result[Measurement] if row.metric == "latency"]
        assert found == [("BM_conv/64", None), ("a", "no device"), ("b", "skipped: slow")]


def test_a_failed_repetition_is_reported_beside_one_that_worked(zoo):
    zoo.put_all({"conv.json": report(repetition("a", 5), repetition("a", 0, error_occurred=True))})
    zoo.audit(only=["benchmark_failed"])
    assert zoo.rows("SELECT subject FROM findings WHERE check_name = 'benchmark_failed'") == [("a",)]
