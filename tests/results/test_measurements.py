import io
import json
from datetime import datetime

import pytest
from samples.benchmarks import TABLE
from support.reading import read

from zooaudit.core.limits import Limits
from zooaudit.core.rows import Field, Problem
from zooaudit.reading import batches
from zooaudit.results.rows import Measurement
from zooaudit.subjects import readers

ROWS = [
    {"model": "a", "value": 2, "unit": "ms", "batch": 8, "note": {"by": "ci"}},
    {"model": "b", "value": 4.5, "unit": "fps"},
]


def rows(content, **settings):
    result = read(content, **settings)
    assert (result.format, result.status, result.problems) == ("measurements", "ok", [])
    return result[Measurement]


def values(content, **settings):
    return [row.value for row in rows(content, **settings)]


def dated(*dates):
    return "model;value;unit;measured_at\n" + "".join(f"a;1;s;{date}\n" for date in dates)


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_a_table():
    first, *others = rows(TABLE)
    when = datetime(2026, 3, 4, 1, 30)
    assert first == Measurement(2, "tinynet", "board-a", None, "precision=fp32", "latency", 0.0125, "s", False, when)
    assert [row[6:9] for row in others] == [(1480.25, "fps", True), (0.00225075, "s", False), (71.5, "%", True)]


@pytest.mark.parametrize(
    "content",
    [as_lines(ROWS), json.dumps(ROWS), json.dumps(ROWS, indent=2), "".join(json.dumps(r, indent=1) for r in ROWS)],
)
def test_json_in_any_container(content):
    assert [(row.model, row.variant, row.metric, row.value, row.extra) for row in rows(content)] == [
        ("a", "batch=8", "latency", 0.002, '{"note":{"by":"ci"}}'),
        ("b", None, "throughput", 4.5, None),
    ]


def test_a_cut_array_is_rejected_and_a_cut_line_costs_that_line():
    assert read(json.dumps(ROWS)[:-9]).problems[-1].code == "cut_short"
    result = read(as_lines(ROWS)[:-9])
    assert (len(result[Measurement]), [(p.code, p.line) for p in result.problems]) == (1, [("bad_line", 2)])


def test_what_the_file_does_not_state_stays_unknown():
    assert rows("value,unit\n3,s\n") == [Measurement(2, None, None, None, None, "latency", 3, "s", False)]


@pytest.mark.parametrize(
    "content",
    [
        "name,value\nalpha,1\n",
        "key,value\nalpha,1\n",
        "date,value\n2026-01-01,1\n",
        "name,value,unit\nmass,3,kg\n",
        "parameter,value,unit\ntimeout,3,s\n",
        "def f(\n    model, value,\n    other, thing,\n): ...\n",
        "# Notes\n| model | value |\n|---|---|\n| a | 1 |\n",
        '{"name": "alpha", "value": 1}\n',
        '[{"model": "a", "device": "b", "value": {"x": 1}}]',
    ],
)
def test_unrelated_files_are_left_alone(content):
    assert read(content).status == "skipped"


def test_settings_claim_and_complete_a_file():
    (row,) = rows("name,value\nalpha,5\n", unit="ms", metric="load")
    assert (row.model, row.metric, row.value) == ("alpha", "load", 0.005)
    table = "Net,Avg Time (µs),Cores,value\nalpha,250,4,x\n"
    (row,) = rows(table, columns={"model": "net", "value": "Avg Time (µs)"}, identity_columns=["Cores"])
    assert (row.model, row.variant, row.value, row.extra) == ("alpha", "cores=4", 0.00025, '{"value":"x"}')


def test_context_and_identity():
    (row,) = rows("Model,Value,Unit,Threads,Batch Size,Hostname,runtimeVersion\na,1,s,4,8.0,box,1.10\n")
    assert (row.variant, row.host, row.runtime_version) == ("batch=8,threads=4", "box", "1.10")


@pytest.mark.parametrize(
    "content",
    [
        "model,value\na,12.5 ms\n",
        "model,Value (ms)\na,12.5\n",
        "model,value_ms\na,1.25E+01\n",
        "model,metric,value\na,latency_ms,12.5\n",
        "model;value;unit\na;12,5;MSEC\n",
        'model,value,unit\na,"12,500.0",us\n',
        "model,value\na,12.5 ± 0.3 ms\n",
        "model,value,unit,error\na,12.5,ms,0.3\n",
        "model,value,unit\na,\x1b[32m12.5\x1b[0m,ms\n",
    ],
)
def test_spellings_of_a_value(content):
    assert values(content) == [0.0125]


def test_the_decimal_mark_comes_from_the_values_or_the_setting():
    assert values("model;runtime_version;value_s\na;1.17;1.234\nb;1.17;2,5\n") == [1234, 2.5]
    assert values("model\tvalue_s\na\t1,234\nb\t2.5\n") == [1234, 2.5]
    assert values("model;value_s\na;1,234\n") == [1.234]
    unsettled = 'model,value_s\na,"1,234"\n'
    assert "`decimal`" in read(unsettled).problems[-1].message
    assert values(unsettled, decimal=",") + values(unsettled, decimal=".") == [1.234, 1234]


@pytest.mark.parametrize(
    ("cells", "failure"),
    [
        ("5,ms,FAIL,", "FAIL"),
        ("5,ms,,out of memory", "out of memory"),
        (",,skipped,no GPU", "skipped: no GPU"),
        ("0,ms,ok,", "the value is 0"),
        ("-1,ms,ok,", "the value is -1"),
        ("NaN,ms,PASS,", "NaN"),
        ("OOM,ms,,", "OOM"),
        (",ms,,", "no value"),
    ],
)
def test_a_failed_row_is_a_failure_and_no_time(cells, failure):
    (row,) = rows(f"model,metric,value,unit,status,error\na,latency,{cells}\n")
    assert (row.value, row.failure) == (None, failure)


def test_a_night_of_failures_only_is_still_recognised():
    assert values("model,value\na,FAIL\n") == values("model,value,unit\na,,ms\n") == [None]


def test_text_that_cannot_be_stored_costs_its_line():
    result = read(as_lines([*ROWS, ROWS[0] | {"batch": "\ud800"}]))
    assert (len(result[Measurement]), result.problems[0].line) == (2, 3)


def test_failures_in_json():
    records = [{"model": "a", "error": "crashed"}, {"model": "a", "value": float("nan"), "unit": "ms"}]
    assert [(row.value, row.failure) for row in rows(as_lines(records))] == [(None, "crashed"), (None, "nan")]


def test_a_score_needs_no_unit_and_may_be_zero():
    found = rows("model,metric,value\na,accuracy,0\na,perplexity,9\n")
    assert [row[6:9] for row in found] == [(0, "score", True), (9, "score", False)]


@pytest.mark.parametrize(
    ("cells", "column", "says"),
    [
        ("latency,5 ms,s,", "unit", "the unit column says 's'"),
        ("latency,fast,s,", "value", "'fast' is not a number"),
        ("latency,5,s,03/04/2026", "measured_at", "`date_order`"),
        ("latency,5,s,4 Mar 2026 10:00 IST", "measured_at", "`timezone`"),
        ("latency,5,s,1.77259E+12", "measured_at", "rounded"),
        *((f"latency,5,s,{text}", "measured_at", "not a date") for text in ["March 2026", "2026-02-30", "2026-03-1"]),
    ],
)
def test_a_bad_row_is_located_and_the_rest_lands(cells, column, says):
    result = read(f"model,metric,value,unit,measured_at\na,{cells}\nb,latency,1,s,\n")
    (problem,) = result.problems
    code = "ambiguous_line" if "date_order" in says else "bad_line"
    assert (problem.code, problem.line, problem.pointer, problem.text) == (code, 2, column, f"a,{cells}")
    assert says in problem.message
    assert [row.model for row in result[Measurement]] == ["b"]


def test_a_file_of_bad_rows_is_rejected_with_the_first_cause():
    result = read("model,value,unit\na,fast,s\nb,x,s\n")
    assert (result.status, result.problems[-1].line) == ("rejected", 2)
    assert "fast" in result.problems[-1].message


def test_a_number_of_unknown_unit_or_direction_lands_as_written():
    table = "model,metric,value,unit\na,latency,5,jiffies\na,latency,6,\na,load,7,%\n"
    result = read(table)
    assert [row[6:9] for row in result[Measurement]] == [(5, "jiffies", None), (6, None, None), (7, "%", None)]
    assert (result.status, [problem.severity for problem in result.problems]) == ("ok", ["note"])
    own = [{"name": ["lat*"], "unit": "ms"}, {"name": ["LOAD"], "higher_is_better": False}]
    found = rows(table, units={"jiffies": "10 ms"}, metrics=own)
    assert [row[6:9] for row in found] == [(0.05, "s", False), (0.006, "s", False), (7, "%", False)]


def test_two_value_columns_are_not_guessed_between():
    assert read("model,value_ms,value_fps\na,1,2\n").problems[-1].code == "ambiguous_header"


def test_totals_and_repeated_headers_are_no_results():
    result = read("model,device,value_s\na,d,1\nModel,Device,Value_s\nb,d,2\nTotal,,3\n")
    assert (result.status, [row.model for row in result[Measurement]]) == ("ok", ["a", "b"])


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14T13:30:00Z",
        "2026-03-14 19:00:00+0530",
        "2026/3/14 1:30 PM",
        "2026-03-14_13-30-00",
        "14.03.2026 13:30",
        "3/14/26 13:30",
        "Sat Mar 14 13:30:00 UTC 2026",
        "14 March 2026 16:30 GMT+3",
        "20260314T133000Z",
        "1773495000",
        "1773495000000",
        "46095.5625",
    ],
)
def test_spellings_of_a_time(text):
    assert rows(dated(text))[0].measured_at == datetime(2026, 3, 14, 13, 30)


def test_the_time_zone_moves_only_times_without_an_offset():
    found = rows(dated("2026-07-01 12:00", "2026-07-01 12:00Z", "2026-07-01", "1 Jul 2026"), timezone="Europe/Berlin")
    assert [(row.measured_at.day, row.measured_at.hour) for row in found] == [(1, 10), (1, 12), (1, 0), (1, 0)]


def test_the_order_of_a_date_comes_from_any_row_or_the_setting():
    assert rows(dated(*["03/04/2026"] * 5000, "13/04/2026"))[0].measured_at == datetime(2026, 4, 3)
    assert rows(dated("03/04/2026", "03/14/2026"))[0].measured_at == datetime(2026, 3, 4)
    assert rows(dated("03/04/2026"), date_order="mdy")[0].measured_at == datetime(2026, 3, 4)
    assert [problem.line for problem in read(dated("13/04/2026", "04/13/2026")).problems] == [3]


def test_a_year_of_two_digits_is_the_part_that_stays():
    assert "`date_order`" in read(dated("25/03/14")).problems[-1].message
    assert rows(dated("25/03/14", "25/03/15"))[0].measured_at == datetime(2025, 3, 14)
    assert rows(dated("14/03/25", "15/03/25"))[0].measured_at == datetime(2025, 3, 14)
    assert rows(dated("2025031402"))[0].measured_at == datetime(2025, 3, 14, 2)


def test_a_changed_type_and_a_new_field_show():
    result = read(as_lines([ROWS[0], ROWS[1] | {"unit": 3}]))
    assert {("unit", "number", True), ("note", "object", False)} <= {field[:3] for field in result[Field]}
    assert result.problems[0].pointer == "/unit"


@pytest.mark.parametrize(
    "content",
    [
        "model;value_s;date\na;x;\na;1.234;03/04/2026\n\nb;2,5;13/04/2026\nc;1.234;05/04/2026\nd;x;\n",
        as_lines(ROWS) + "{broken\n",
        json.dumps(ROWS, indent=1),
    ],
)
def test_two_spans_give_the_rows_of_the_whole(content):
    data = content.encode()

    def landed(*spans):
        found = {Measurement: [], Problem: []}
        for span in spans:
            opened = batches.open_input(lambda: io.BytesIO(data), len(data), Limits(), span=span)
            for row_type, batch in batches.batches(readers()["measurements"], opened, {}, {}):
                found.get(row_type, []).extend(batch)
        return found

    whole = landed(None)
    assert len(whole[Measurement]) >= 2
    for line, cut in enumerate((place + 1 for place, byte in enumerate(data) if byte == 10), 2):
        assert landed(batches.Span(0, cut, 1), batches.Span(cut, len(data), line)) == whole
