from samples.benchmarks import MLPERF
from support.reading import read

from zooaudit.results.rows import Measurement

HEADLINE = "90.0th percentile latency (ns) : 2500000"


def results(content):
    return [row[4:9] for row in read(content)[Measurement]]


def test_only_the_headline_counts_and_early_spellings_are_the_same_series():
    early = MLPERF.replace("SingleStream", "Single Stream").replace("90.0th", "90th")
    assert results(MLPERF) == results(early) == [("scenario=SingleStream", "latency_p90", 0.0025, "s", False)]


def test_rates():
    offline = MLPERF.replace("SingleStream", "Offline")
    assert results(offline.replace(HEADLINE, "Samples per second: 12.5\nTokens per second: 1.5e+06")) == [
        ("scenario=Offline", "throughput", 12.5, "samples/s", True),
        ("scenario=Offline", "token_throughput", 1_500_000, "tokens/s", True),
    ]


def test_an_invalid_run_is_a_failure():
    (row,) = read(MLPERF.replace("VALID", "INVALID").replace("Yes", "NO", 1))[Measurement]
    assert (row.value, row.failure) == (None, "INVALID: not satisfied: min duration")


def test_an_accuracy_log_is_not_damaged():
    ending = "\nNo warnings encountered during test.\n\nNo errors encountered during test.\n"
    for content in (ending, MLPERF.replace("PerformanceOnly", "AccuracyOnly")):
        result = read(content)
        assert (result.format, result.status, result[Measurement]) == ("mlperf-summary", "ok", [])


def test_a_summary_cut_before_its_verdict_is_rejected():
    result = read(MLPERF.partition("00000\n")[0])
    assert (result.status, result.problems[-1].code) == ("rejected", "cut_short")


def test_the_server_scenario_also_gives_its_tail_latency():
    server = MLPERF.replace("SingleStream", "Server").replace(HEADLINE, "Completed samples per second : 9")
    assert results(server.replace("90.00", "99.00"))[1:] == [("scenario=Server", "latency_p99", 0.0025, "s", False)]


def test_two_systems_in_one_file_are_two_series():
    variants = [row[0] for row in results(MLPERF + MLPERF.replace("TinySUT", "Other"))]
    assert variants == ["scenario=SingleStream,sut=TinySUT", "scenario=SingleStream,sut=Other"]
