"""`[[results]]` blocks, and tables that need none."""

import json
import random
import tomllib
from datetime import datetime
from importlib.resources import files
from pathlib import Path

import pytest
from samples import all_samples
from support.reading import read

from zooaudit.config.validation import validated
from zooaudit.reading.validation import schema
from zooaudit.results.rows import Measurement

NESTED = """\
name: Tiny
date: 2026-03-04
precisions:
  int8:
    Pixel 8:
      time: {median: 1500, max: 1900}
      status: Passed
    Board 2:
      status: Failed
"""
FOR_NESTED = """
rows = "precisions.{precision}.{device}"
columns = { model = "name", measured_at = "date" }
values."time.median" = { metric = "latency", unit = "us" }
ignore = ["time.max"]
"""


def blocks(*texts):
    """As the config gives them to a reader."""
    document = {"results": [{"match": "*", **tomllib.loads(text)} for text in texts]}
    return list(validated(document, Path("zooaudit.toml")).results)


def landed(content, *mappings, **settings):
    result = read(content, results=blocks(*mappings), **settings)
    assert result.status == "ok", result.problems
    return [(r.model, r.device, r.variant, r.metric, r.value or r.failure, r.unit) for r in result[Measurement]]


def test_keys_that_are_names_and_fields_above_the_rows():
    good, failed = read(NESTED, results=blocks(FOR_NESTED))[Measurement]
    when = datetime(2026, 3, 4)
    assert good[:10] == (6, "Tiny", "Pixel 8", None, "precision=int8", "latency", 0.0015, "s", False, when)
    assert json.loads(good.extra) == {"time": {"median": 1500}}
    assert (failed.line, failed.device, failed.metric, failed.failure) == (9, "Board 2", "latency", "Failed")


def test_a_series_goes_on_across_a_change_of_layout_and_unit():
    old = json.dumps({"runs": [{"net": "Tiny", "board": "Pixel 8", "t": 1.5}]})
    for_old = """
    rows = "runs.*"
    columns = { model = "net", device = "board" }
    labels = { precision = "int8" }
    values.t = { metric = "latency", unit = "ms" }
    """
    assert landed(old, for_old, FOR_NESTED) == landed(NESTED, for_old, FOR_NESTED)[:1]


def test_a_unit_that_changes_on_a_day():
    table = "model,day,t\na,2026-02-28,1500\na,2026-03-01,1.5\n"
    rules = [
        f'where.day = "{rule} 2026-03-01"\nvalues.t = {{ metric = "latency", unit = "{unit}" }}'
        for rule, unit in (("<", "us"), (">=", "ms"))
    ]
    assert landed(table, *rules) == [("a", None, None, "latency", 0.0015, "s")] * 2


def test_a_column_for_each_device_and_a_heading_as_identity():
    page = "# fp16\n|net|big (ms)|little (ms)|\n|-|-|-|\n|a|1.5 ± 0.1|OOM|\n|b|-|2 s|\n"
    mapping = 'values."{device} (ms)" = {}\ncolumns = { precision = "(heading)" }'
    assert landed(page, mapping) == [
        ("a", "big", "precision=fp16", "latency", 0.0015, "s"),
        ("a", "little", "precision=fp16", "latency", "OOM", "s"),
        ("b", "little", "precision=fp16", "latency", 2, "s"),
    ]


def test_statuses_with_and_without_a_value():
    page = "|Test|Exit Status|Time (ms)|\n|-|-|-|\n|a|PASS|2|\n|b|PASS|None|\n|c|Numerics|3|\n|d|compile|None|\n"
    outcomes = {row[0]: row[3:5] for row in landed(page)}
    assert outcomes == {"a": ("time", 0.002), "b": ("passed", 1), "c": ("time", "Numerics"), "d": ("time", "compile")}
    assert ("c", None, None, "time", 0.003, "s") in landed(page, 'passed = ["PASS", "Numerics"]')
    assert landed("net,ms,done\na,5,0\n", 'failed_if.done = "0"') == [("a", None, None, "latency", "done is 0", "s")]


def test_all_that_is_wrong_with_a_mapping_is_told_at_once():
    mapping = 'columns = { model = "Nett", device = "Baord" }\nvalues.Maen = { unit = "ms" }'
    result = read("Net,Board,Mean\na,b,1.5\n", "r.csv", results=blocks(mapping))
    assert result.status == "rejected"
    for typo, meant in (("Nett", "Net"), ("Baord", "Board"), ("Maen", "Mean")):
        assert f"no column '{typo}' (is it '{meant}'?)" in result.problems[-1].message
    partly = read("Net,Board,Mean\na,b,1.5\n", results=blocks(mapping.replace("Maen", "Mean")))
    assert (partly.status, len(partly[Measurement])) == ("partial", 1)
    wrong_rows = read("runs:\n- latency_ms: 1.5\n", results=blocks('rows = "rnus.*"'))
    assert (wrong_rows.status, wrong_rows.problems[-1].message) == ("rejected", "there is nothing at `rows` = 'rnus.*'")


@pytest.mark.parametrize(
    ("header", "cell", "expected"),
    [
        ("latency_ms", "12.5", (None, None, "latency", 0.0125, "s", False)),
        ("Top-1 accuracy (%)", "76.1", (None, None, "top_1_accuracy", 76.1, "%", True)),
        ("Top-5 err", "7.1%", (None, None, "top_5_err", 7.1, "%", False)),
        ("AP_s", "20.5 (+0.3)", (None, None, "ap_s", 20.5, "score", True)),
        ("AP (H)", "0.58", (None, None, "ap_h", 0.58, "score", True)),
        ("mAP50(B)", "0.58", (None, None, "map50_b", 0.58, "score", True)),
        ("MAE (s)", "0.5", (None, None, "mae", 0.5, "s", False)),
        ("Inf time (fps)", "18", (None, None, "inf_time", 18, "fps", True)),
        ("infer_samples_per_sec", "900.5", (None, None, "infer_throughput", 900.5, "samples/s", True)),
        ("time(ms) bs=4", "8*", (None, "batch=4", "time", 0.008, "s", False)),
        ("Pixel 8 (ms)", "6.5", ("Pixel 8", None, "latency", 0.0065, "s", False)),
        ("Jetson", "6.5 ms", ("Jetson", None, "latency", 0.0065, "s", False)),
        ("Size (MB)", "88", (None, None, "size", 88e6, "bytes", False)),
        ("Drift ↓ (%)", "1.5", (None, None, "drift", 1.5, "%", False)),
        ("step_time", "58.25", (None, None, "step_time", 58.25, None, None)),
    ],
)
def test_a_header_that_says_what_it_holds_needs_no_mapping(header, cell, expected):
    for content in (f"model,{header}\nnet,{cell}\n", f"| Model | {header} |\n|---|---|\n| net | {cell} |\n"):
        (row,) = read(content)[Measurement]
        assert (row.device, *row[4:9]) == expected


def test_a_letter_after_a_score_is_no_unit_in_a_column_of_metrics_either():
    rows = read("model,metric,value\nnet,AP (S),0.25\nnet,load time (s),0.25\n")[Measurement]
    assert [(row.unit, row.higher_is_better) for row in rows] == [("score", True), ("s", False)]


def test_the_markup_of_a_table_for_sphinx_is_no_part_of_a_name():
    rows = read("Model,Top-1\n:tag:`net_a` [8]_,70.5\nnet_b [12]_,71.5\nnet[2],72.5\n")[Measurement]
    assert [row.model for row in rows] == ["net_a", "net_b", "net[2]"]


def test_a_count_an_id_a_year_or_a_setting_is_no_result():
    others = {"Params (M)": 25.6, "GFLOPs": 4.1, "Year": 2015, "crop_pct": 0.875, "ONNX version": 1.9, "top1_diff": 0.5}
    others |= {"latency_std_ms": 0.25, "timeout_s": 1.5, "loss_weight": 0.5, "Heads": 12, "Download": "97.8 MB"}
    result = read(f"model,top1,{','.join(others)}\nnet,76.1,{','.join(map(str, others.values()))}\n")
    assert [(row.metric, len(json.loads(row.extra))) for row in result[Measurement]] == [("top1", len(others))]
    assert [name for name in others if name not in result.problems[0].message] == []


def test_metrics_in_the_first_column_or_in_the_heading():
    page = "|Metric|Original|Converted|\n|-|-|-|\n|Type|Detection||\n|GFLOPs|8.2||\n|mAP|76.5%|76.25%|\n"
    assert [row[2:5] for row in landed(page)] == [("column=Original", "mAP", 76.5), ("column=Converted", "mAP", 76.25)]
    page = "## Latency (ms)\n|Model|Pixel 8|\n|-|-|\n|net|12|\n"
    assert landed(page) == [("net", "Pixel 8", None, "latency", 0.012, "s")]


def variants(header, *lines):
    table = f"model,value_ms,date,{header}\n" + "".join(
        f"{model},5,2026-03-0{day},{rest}\n" for model, day, rest in lines
    )
    return [row[2] for row in landed(table)]


def test_a_column_is_identity_only_for_the_series_that_need_it():
    nights = [(model, day, mode) for day in (1, 2) for model, mode in (("a", "eco"), ("a", "boost"), ("b", "eco"))]
    assert variants("mode", *nights) == ["mode=eco", "mode=boost", None] * 2
    side_by_side = [("a", day, version) for day in (1, 2) for version in ("1.16", "1.17")]
    assert variants("runtime_version", *side_by_side) == ["runtime_version=1.16", "runtime_version=1.17"] * 2


@pytest.mark.parametrize(
    ("header", "lines"),
    [
        ("run,temperature", [("a", 1, "1,41"), ("a", 1, "2,43")]),
        ("stddev", [("a", 1, "0.25"), ("a", 1, "0.5")]),
        ("commit", [("a", 1, "3f9a1c2"), ("a", 1, "b71e0d4")]),
        ("driver", [("a", 1, "old"), ("a", 2, "new")]),
        ("ticket", [("a", 1, "x"), ("a", 2, "y"), ("a", 2, "z")]),
        ("runtime_version", [("a", 1, "1.16"), ("a", 2, "1.16"), ("a", 2, "1.17"), ("a", 3, "1.17")]),
    ],
)
def test_repeats_and_columns_that_change_over_time_are_one_series(header, lines):
    assert set(variants(header, *lines)) == {None}


def test_tables_of_one_page_are_not_pooled():
    table = "|Model|Top-1|\n|-|-|\n|net|{}|\n\n"
    page = f"# A\n{table.format(1.5)}# B\n{table.format(2.5)}{table.format(3.5)}"
    assert [row[2] for row in landed(page)] == ["heading=A,table=1", "heading=B,table=2", "heading=B,table=3"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("config.json", '{"name": "x", "model": "y", "fps": 30, "top_k": 50, "loss_weight": 0.5, "timeout_ms": 2.5}'),
        ("tokenizer.json", json.dumps({"model": {"vocab": {"accuracy": 7, "latency": 8, "ms": 9, "value": 10}}})),
        ("README.md", "| Model | Status | Params |\n|---|---|---|\n| a | beta | 1.5B |\n"),
        ("train.py", 'import os\n"""\n| Model | Top-1 |\n|---|---|\n| a | 70.5 |\n"""\n'),
        ("._model.onnx", b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        "),
    ],
)
def test_the_other_files_of_a_model_are_left_alone(name, content):
    result = read(content, name)
    assert (result.status, result.problems) == ("skipped", [])


def test_a_page_that_nobody_mapped_raises_no_warning():
    result = read("|Model|Top-1|\n|-|-|\n|a|70.5|\n|b|71.5|\n|c|see below|\n")
    assert (result.status, [(problem.line, problem.severity) for problem in result.problems]) == ("ok", [(5, "note")])


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("perf.yaml", "pixel:\n  latency_ms: 1.5\n", "keys such as latency_ms"),
        ("r.csv", "name,min,median\na,1.5,2.5\n", "no header names a metric"),
        ("README.md", "|Epoch|Loss|\n|-|-|\n|1|0.5|\n", "no column names a model"),
    ],
)
def test_numbers_that_are_not_understood_are_named_with_a_reason(name, content, says):
    result = read(content, name)
    assert (result.status, says in result.problems[0].message) == ("skipped", True)


def test_validating_by_column_gives_the_verdict_of_jsonschema():
    rng, rules = random.Random(14), schema("measurements")
    cells = [None, True, 1, 1.5, "", "1", "1" * 100, "1" * 101, "µ" * 100, "x" * 1001, [1], {"a": 1}]
    good = {"model": "a", "device": "b", "metric": "latency", "value": 1.5, "unit": "ms", "host": "h", "status": "ok"}
    records = [good] + [good | {rng.choice(list(good)): rng.choice(cells)} for _ in range(300)]
    texts = [record for record in records if all(isinstance(cell, str) or cell == 1.5 for cell in record.values())]
    texts = [{name: str(cell) for name, cell in record.items()} for record in texts]
    as_json = "".join(json.dumps(record) + "\n" for record in records)
    as_table = "".join(",".join(row) + "\n" for row in (good, *(record.values() for record in texts)))
    for content, rows, first in ((as_json, records, 1), (as_table, texts, 2)):
        refused = {problem.line for problem in read(content).problems if (problem.pointer or "").startswith("/")}
        assert refused == {line for line, row in enumerate(rows, first) if not rules.reference.is_valid(row)} != set()


def test_built_in_mappings_are_blocks_that_a_user_could_write():
    for file in files("zooaudit.results").joinpath("mappings").iterdir():
        own = [{"match": "*", **block} for block in tomllib.loads(file.read_text(encoding="utf-8"))["results"]]
        assert validated({"results": own}, Path(file.name)).results


def test_each_entry_of_a_benchmark_history_keeps_its_date():
    found = read(all_samples()["github-action-benchmark"]["data.js"])[Measurement]
    assert [(row.model, row.variant, row.value, row.measured_at.day) for row in found] == [
        ("tinynet", "suite=Nightly", 0.0125, 4),
        ("tinynet", "suite=Nightly", 0.0135, 5),
    ]


def test_the_example_configs_are_valid():
    examples = list((Path(__file__).parents[2] / "examples/zoos").glob("*.toml"))
    assert [file for file in examples if validated(tomllib.loads(file.read_text()), file).sources] == examples != []


def test_odd_captures_in_a_header_do_not_break_the_mapping():
    mapping = 'values."{device}-{device} {1} (ms)" = {}'
    assert landed("model,a-a {1} (ms)\nnet,2\n", mapping) == [("net", "a", None, "latency", 0.002, "s")]
