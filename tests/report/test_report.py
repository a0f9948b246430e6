import errno
import html
import json
import os
import re
from datetime import datetime, timedelta

import pytest
from samples.ncnn import TEXT
from samples.tuning import record

from zooaudit import ZooauditError, api, sql
from zooaudit.alerts import charts
from zooaudit.alerts.news import Series
from zooaudit.cli import invoke
from zooaudit.report import page, sparklines
from zooaudit.store import generations

HEADER = "model,device,metric,value,unit,measured_at\n"


def words(file, section=None):
    text = file.read_text()
    text = re.search(f'<section id="{section}">(.*?)</section>', text, re.S)[1] if section else text
    text = re.sub(r"<(style|script|pre)>.*?</\1>|<[^>]*>", " ", text, flags=re.S)
    return " ".join(html.unescape(text).split())


def test_an_empty_section_says_so_and_a_first_night_is_not_called_healthy(zoo):
    zoo.put("cpu.log", record())
    summary = zoo.audit(report=True)
    assert summary.report == zoo.warehouse / "report.html"
    for sentence in (
        "No open incident, but nothing was compared",
        "Compared 0 of 1",
        "1 not compared: no earlier version",
        "No incident stands",
        "no benchmark results",
        "no model graphs",
        "No file was rejected",
    ):
        assert sentence in words(summary.report)


def test_models_and_damaged_files_are_listed_with_their_figures_and_causes(zoo):
    zoo.put("tiny.param", TEXT)
    zoo.put("odd.param", TEXT.replace("Softmax ", "Softmux "))
    stem = [
        ["TENSOR", [1, 3, 12, 16], "float32"],
        ["TENSOR", [6, 3, 3, 3], "float32"],
        [2, 2],
        [1] * 4,
        [1, 1],
        "float32",
    ]
    zoo.put("cpu.log", record(args=stem) + "{broken\n" + record(channels=8))
    file = zoo.audit(report=True).report
    # 162 + 6 + 54 + 30 + 5 weights; 48 places of 162 + 54 products, and 30 more.
    assert re.search(r"tiny.param ncnn 8 257 10,398 yes on ncnn \d+ 1 of 2", words(file, "models"))
    assert re.search(r"odd.param .* no .*Softmux.* tiny.param", words(file, "models"))
    assert re.search(r"cpu.log partial 2 .* \{broken", words(file, "files"))


def test_the_command_shows_a_decision_and_an_ended_incident_keeps_its_anchor(zoo, tmp_path, capsys):
    for cost in (0.001, 0.002):
        zoo.put("cpu.log", record(cost))
        zoo.audit(only=["tuning_slower"])
    command, file = ["report", "--config", str(zoo.config_file)], zoo.warehouse / "report.html"
    zoo.decide(1, "acknowledged", actor="kim", until=datetime(2031, 4, 1))
    assert invoke(command) == 0
    assert capsys.readouterr().out == f"{file}\n"
    assert "1 acknowledged or muted" in words(file)
    assert "acknowledged by kim until 2031-04-01" in words(file, "incidents")
    zoo.decide(1, "accepted", actor="kim", reason="a new compiler")
    assert invoke([*command, "--output", str(file := tmp_path / "mine.html"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"report": str(file)}
    assert "kim: a new compiler accepted" in words(file, "incidents")
    assert '<tr id="incident-1">' in file.read_text()
    assert invoke([*command, "--output", str(tmp_path / "missing" / "mine.html")]) == 2
    assert "Cannot write" in capsys.readouterr().err
    os.mkfifo(pipe := tmp_path / "pipe")
    assert invoke([*command, "--output", str(pipe)]) == 2
    assert pipe.is_fifo()


def test_a_report_that_cannot_be_written_makes_the_run_incomplete_and_holds_nothing_back(zoo):
    zoo.put("model-symbol.json", "<html>")
    (zoo.warehouse / "report.html").mkdir()
    summary = zoo.audit(report=True, only=["file_damaged"])
    assert summary.report is None
    assert summary.reasons == ["the report could not be written: Is a directory"]
    assert zoo.one("SELECT status FROM runs") == "incomplete"
    assert summary.mail
    assert not list(zoo.warehouse.glob(".report*"))


def test_a_large_zoo_shows_the_series_with_findings_and_says_what_is_left_out(zoo):
    rows = [f"m{model:03},d{device:02},latency,10,ms,2031-03-01\n" for model in range(500) for device in range(20)]
    rows += [f"m499,d19,latency,{10 + 5 * (day > 20)},ms,2031-03-{day:02}\n" for day in range(2, 26)]
    zoo.put("results.csv", HEADER + "".join(rows))
    file = zoo.audit(datetime(2031, 3, 25, 2), report=True, only=["series_slower"]).report
    assert "15 ms ▲ +50% #1" in words(file, "speed")
    assert "Showing 2,400 of 10,000 series" in words(file, "speed")
    assert file.stat().st_size < 2e6


def test_a_users_check_may_put_anything_in_details(zoo):
    odd = [
        [1],
        "text",
        {"notes": "a", "culprits": [3, {"added_s": "x"}, {"added_s": 1e-3}], "changes": [{"after": [1]}]},
    ]
    values = ", ".join(f"('{number}', '{json.dumps(details)}')" for number, details in enumerate(odd))
    (zoo.home / "checks").mkdir()
    (zoo.home / "checks" / "odd.sql").write_text(
        "-- title: Odd\n-- category: model_drift\n-- severity: warning\n-- advice: Look.\n"
        "SELECT subject, true AS failed, 'odd' AS message, 'one' AS cause, 'unknown' AS series_id, "
        f"details::JSON AS details FROM (VALUES {values}) v (subject, details)"
    )
    zoo.configure(top="workers = 0\ncheck_folders = ['checks']")
    zoo.put("cpu.log", record())
    summary = zoo.audit(report=True, only=["odd"])
    assert summary.reasons == []
    assert "+1 ms" in words(summary.report, "incidents")


def test_the_sql_that_it_shows_runs_as_it_stands_and_uses_public_views_only(demo):
    shown = {html.unescape(query) for query in re.findall("<pre>(.*?)</pre>", demo.report.read_text(), re.S)}
    assert len(shown) == len(sql.folder("report"))
    with api.connect(demo.warehouse) as con:
        for query in shown:
            assert "store." not in query
            assert con.execute(query).fetchall(), query


@pytest.mark.parametrize(
    ("status", "compared", "counts", "tone", "headline"),
    [
        ("complete", 5, None, "good", "No open incident"),
        ("complete", 4, None, "unknown", "No open incident in what was compared"),
        ("incomplete", 5, None, "error", "The audit is incomplete"),
        ("complete", 5, (2, 0, 0), "warning", "Nothing new; 2 incidents still open"),
        ("complete", 5, (2, 1, 1), "error", "1 incident is new or worse"),
    ],
)
def test_the_verdict(status, compared, counts, tone, headline):
    keys = ("open", "open_errors", "open_news", "quiet", "resolved")
    incidents = [dict(zip(keys, (*counts, 0, 0), strict=True))] if counts else []
    assert page.verdict({"status": status, "compared": compared, "subjects": 5}, incidents)[:2] == (tone, headline)


@pytest.mark.parametrize("values", [[1.0], [0.0, 0.0], [5.0, 5.0, 9.0], [-3.0, 0.0, 2.0], [1e-320, 1.7e308, -1.7e308]])
def test_any_finite_series_stays_inside_its_chart(values):
    points = [(datetime(2031, 3, 1) + timedelta(days=day), value, None) for day, value in enumerate(values)]
    chart = charts.chart(Series("m", None, values[0], 0.02, None, points))
    assert all(0 <= x <= 100 and 0 <= y <= 100 for x, y, *_ in chart.dots)
    assert sorted(values) == [value for _, value in sorted(zip((-dot[1] for dot in chart.dots), values, strict=True))]
    heights = [int(point.split(",")[1]) for point in sparklines.spark(range(len(values)), values).split()]
    assert all(0 <= height <= sparklines.SPARK_HEIGHT for height in heights)


def test_the_report_is_never_ahead_of_the_warehouse_and_says_that_a_run_failed(zoo, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    zoo.put("cpu.log", record())
    file = zoo.audit(report=True, only=["file_damaged"]).report
    with monkeypatch.context() as patch:
        patch.setattr(generations, "publish", full)
        for _ in range(2):
            with pytest.raises(ZooauditError):
                zoo.audit(report=True, only=["file_damaged"])
        assert "Run 1 " in words(file)
        assert words(file).count("The zoo is unchecked") == 1
        assert "No open incident" not in words(file)
        assert invoke(["report", "--config", str(zoo.config_file)]) == 0
        assert "The last run failed" in words(file)
        patch.setattr("zooaudit.report.gather.write", full)
        with pytest.raises(ZooauditError):
            zoo.audit(report=True, only=["file_damaged"])
        assert "The last run failed" in words(file)
        assert "Run 1 " not in words(file)
    zoo.audit(report=True, only=["file_damaged"])
    assert "The last run failed" not in words(file)
