"""The readers of harnesses that write one small report or log."""

import json
from datetime import datetime

import pytest
from samples import harnesses as h
from support.reading import read

from zooaudit.results.rows import Measurement

NIGHT = datetime(2026, 3, 4, 1, 30)


def rows(content, *fields, **settings):
    found = read(content if isinstance(content, str) else json.dumps(content), **settings)[Measurement]
    picked = [tuple(getattr(row, name) for name in fields) for row in found]
    return picked if len(fields) > 1 else [value for (value,) in picked]


def values(content):
    return dict(rows(content, "metric", "value"))


def test_trtexec_gives_the_median_with_transfers():
    assert values(h.TRTEXEC) == {"throughput": 480.5, "latency": 0.0025}
    assert set(rows(h.TRTEXEC, "model", "device", "variant", "runtime_version", "measured_at")) == {
        ("tinynet", "Board A", "input_shape=x:8x3,precision=fp16", "10.3.0", NIGHT)
    }


def test_trtexec_7_has_a_line_for_each_statistic():
    lines = h.TRTEXEC.splitlines()
    summary = ["[I] median: 2.5 ms (end to end 4 ms)", "[I] throughput: 0 qps", "[I] median: 2 ms"]
    assert values("\n".join([lines[0], *summary, lines[-1]])) == {"latency": 0.0025}


def test_trtexec_may_only_build():
    lines = h.TRTEXEC.splitlines()
    result = read("\n".join([*lines[:3], lines[-1]]))
    assert (result.status, result.problems[0].code) == ("ok", "no_results")


@pytest.mark.parametrize(
    ("good", "cut_at", "ending"),
    [
        (h.TRTEXEC, "[03/04/2026-01:31", "[E] no memory\n[E] Engine set up failed\n&&&& FAILED TensorRT.trtexec"),
        (h.OPENVINO_LOG, "[ INFO ] Model batch", "[ ERROR ] no memory\n"),
        (h.OPENVINO_REPORT, "latency (ms)", "error;no memory\n"),
        (h.ORT, "Session", "Run failed:no memory\n"),
    ],
    ids=["trtexec", "openvino log", "openvino report", "ort"],
)
def test_a_failed_run_belongs_to_the_series_that_worked(good, cut_at, ending):
    failed, series = good.partition(cut_at)[0] + ending, ("model", "device", "variant", "metric")
    assert rows(failed, "value", "failure") == [(None, "no memory")]
    assert rows(failed, *series)[0] in rows(good, *series)


@pytest.mark.parametrize("log", [h.TRTEXEC, h.OPENVINO_LOG], ids=["trtexec", "openvino"])
def test_a_run_that_broke_off_is_reported(log):
    result = read(log + "\n".join(log.splitlines()[:3]))
    assert (result.status, result.problems[0].code, len(result[Measurement])) == ("partial", "cut_short", 2)


def test_a_figure_that_lost_its_unit_does_not_land():
    result = read(h.ORT.removesuffix("8 s\n"))
    assert (result.status, result.problems[0].line, len(result[Measurement])) == ("partial", 10, 2)


def test_benchmark_app_gives_the_median_in_the_unit_that_it_prints():
    assert values(h.OPENVINO_LOG) == values(h.OPENVINO_REPORT) == {"latency": 0.00025, "throughput": 1100.5}
    assert set(rows(h.OPENVINO_REPORT, "model", "variant")) == {("tinynet", "target=GPU")}
    assert "latency_p90" in values(h.OPENVINO_LOG.replace("Median", "90 percentile"))


def test_runs_of_one_log_with_other_settings_are_other_series():
    both = h.OPENVINO_LOG + h.OPENVINO_LOG.replace("size: 1", "size: 8")
    assert set(rows(both, "variant")) == {"batch=1,target=GPU", "batch=8,target=GPU"}
    assert rows(h.ORT + h.ORT.replace("to 2", "to 4"), "variant") == ["threads=2"] * 3 + ["threads=4"] * 3


def test_ort_gives_the_mean_only_without_percentiles():
    assert values(h.ORT) == {"throughput": 322.5, "latency": 0.0025, "latency_p99": 0.008}
    assert values(h.ORT.partition("P50")[0]) == {"throughput": 322.5, "latency_mean": 0.003}


@pytest.mark.parametrize(("column", "label"), [("Concurrency", "concurrency"), ("Request Rate", "request_rate")])
def test_perf_analyzer_writes_microseconds(column, label):
    found = rows(h.PERF_ANALYZER.replace("Concurrency", column), "variant", "metric", "value")
    assert {row[1:] for row in found if row[0] == f"{label}=4"} == {
        ("throughput", 800),
        ("latency", 0.005),
        ("latency_p99", 0.008),
    }


def test_llama_bench_has_one_series_in_json_and_csv():
    cells = (f'"{int(cell) if isinstance(cell, bool) else cell}"' for cell in h.LLAMA.values())
    for content in ([h.LLAMA], h.LLAMA, f"{','.join(h.LLAMA)}\n{','.join(cells)}\n"):
        assert rows(content, "model", "device", "variant", "value", "unit", "measured_at") == [
            ("tinylm-q4_0", "Chip A", "backend=CPU,test=pp512,threads=4", 120.5, "tokens/s", NIGHT)
        ]


def test_llama_bench_in_markdown():
    assert rows(h.LLAMA_TABLE, "variant", "value", "runtime_version") == [
        ("backend=CPU,test=pp512,threads=4", 120.5, "b5000"),
        ("backend=CPU,flash_attn=1,test=tg128@d64,threads=4", 30.25, "b5000"),
    ]
    assert rows("ggml_init: found a device\n" * 30 + h.LLAMA_TABLE, "value") == [120.5, 30.25]


def test_llama_bench_tables_under_several_headings_are_not_pooled():
    page = f"# A\n\n{h.LLAMA_TABLE}\n# B\n\n{h.LLAMA_TABLE}"
    assert len({row for row in rows(page, "variant", "unit") if row[1] == "tokens/s"}) == 4


def test_a_new_setting_of_llama_bench_parts_series_only_when_it_is_varied():
    assert rows([h.LLAMA | {"turbo": 3}], "variant") == rows([h.LLAMA], "variant")
    assert len(set(rows([h.LLAMA | {"turbo": 3}, h.LLAMA | {"turbo": 4}], "variant"))) == 2


def test_the_finished_tests_of_a_failed_llama_bench_land():
    result = read(json.dumps([h.LLAMA], indent=2).removesuffix("]"))
    assert (result.status, len(result[Measurement])) == ("partial", 1)


def test_vllm():
    rates = {"token_throughput": 320, "throughput": 2.5, "failed_requests": 0}
    assert values(h.VLLM) == rates | {"first_token_latency": 0.05, "token_latency": 0.0125}
    assert set(rows(h.VLLM, "model", "variant", "measured_at")) == {
        ("zoo/tinylm", "backend=vllm,prompts=10,request_rate=inf", NIGHT)
    }


def test_an_appended_vllm_run_that_completed_nothing_is_a_failure():
    failed = h.VLLM | {"completed": 0, "failed": 10, "request_rate": 4.0}
    found = rows(f"{json.dumps(h.VLLM)}\n{json.dumps(failed)}", "variant", "failure")
    assert {(variant.rpartition("=")[2], failure) for variant, failure in found} == {
        ("inf", None),
        ("4", "completed is 0"),
    }


def test_lm_eval_takes_directions_from_the_file_and_keeps_no_token():
    assert rows(h.LM_EVAL, "model", "variant", "metric", "value", "higher_is_better", "measured_at") == [
        ("zoo/tinylm", "shots=5,task=sums", "acc", 0, True, NIGHT),
        ("zoo/tinylm", "filter=strict,shots=0,task=prose", "oddness", 7.5, False, NIGHT),
    ]
    assert "hush" not in str(read(json.dumps(h.LM_EVAL)).rows)


def test_lm_eval_before_filters():
    old = {"results": {"sums": {"acc": 0.5, "acc_stderr": 0.1}}, "versions": {}, "config": {"num_fewshot": 5}}
    assert rows(old, "variant", "metric", "higher_is_better") == [("shots=5,task=sums", "acc", True)]


def test_hyperfine_tells_parameters_and_failures():
    entries = [
        h.COMMAND | {"parameters": {"n": str(n)}, "exit_codes": [0, code]} for n, code in enumerate([0, 2, None])
    ]
    assert rows({"results": entries}, "variant", "value", "failure") == [
        ("n=0", 0.25, None),
        ("n=1", None, "1 of 2 runs ended with exit code 2"),
        ("n=2", None, "1 of 2 runs ended with a signal"),
    ]


def test_bencher_knows_the_units_of_its_own_measures():
    assert values(h.BENCHER) == {"latency": 0.0025, "throughput": 400}
    assert rows({"a.b-bencher-ignore": {"Latency": {"value": 5e9}}}, "model", "metric", "value") == [
        ("a.b", "latency", 5)
    ]
    assert read(json.dumps({"a": {"latency": {"value": 5, "unit": "ms"}}})).format != "bencher"


def test_bencher_version_1_has_parameters_and_named_numbers():
    entries = [
        {"parameters": {"size": 1, "value": "x"}, "measures": {"latency": {"mean": 9e9, "median": 2e9}}},
        {"parameters": {"size": 8}, "measures": {"latency": {"p99": 3e9}}},
    ]
    assert sorted(rows({"a": entries}, "model", "variant", "metric", "value")) == [
        ("a", "size=1,value=x", "latency", 2),
        ("a", "size=8", "latency_p99", 3),
    ]


def test_a_users_own_mapping_comes_first():
    block = {"rows": "results.*", "columns": {"model": "command"}, "values": {"mean": {"metric": "t", "unit": "s"}}}
    assert rows({"results": [h.COMMAND]}, "metric", "value", results=[block]) == [("t", 0.3)]
