import errno
import gzip
import html
import json
import os
import re
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

import pytest
from samples.ncnn import TEXT
from samples.tuning import record

from zooaudit import ZooauditError
from zooaudit.alerts import charts
from zooaudit.alerts.news import Series
from zooaudit.cli import invoke
from zooaudit.report import page, results
from zooaudit.report.verdict import Tally, verdict
from zooaudit.store import generations

HEADER = "model,device,metric,value,unit,measured_at\n"


def words(file, section=None):
    text = file.read_text()
    text = re.search(f'<section id="{section}">(.*?)</section>', text, re.S)[1] if section else text
    text = re.sub(r"<(style|script|pre)>.*?</\1>|<[^>]*>", " ", text, flags=re.S)
    return " ".join(html.unescape(text).split())


def embedded(file, name):
    """The rows of a table that the page's script draws."""
    columns = json.loads(re.search('id="data">(.*?)</script>', file.read_text())[1])[name]
    cells = [[column["values"][number] for number in column["rows"]] for column in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]


def test_an_empty_section_says_so_and_a_first_night_is_not_called_healthy(zoo):
    zoo.put("cpu.log", record())
    summary = zoo.audit(report=True, only=["tuning_slower"])
    assert summary.report == zoo.warehouse / "report.html"
    for sentence in (
        "No open incident, but nothing was compared",
        "Compared 0 of 1",
        "1 not compared: no earlier version",
        "No incident stands",
        "no benchmark results",
        "The zoo has no models",
    ):
        assert sentence in words(summary.report)
    assert [(row["path"], row["reason"]) for row in embedded(summary.report, "uncompared")] == [
        ("cpu.log", "no earlier version")
    ]
    assert embedded(zoo.audit(report=True, only=["tuning_slower"]).report, "uncompared") == []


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
    odd, tiny = embedded(file, "variants")
    figures = [tiny[key] for key in ("path", "ops", "parametersText", "macsText", "loads", "convs_tuned", "convs")]
    assert figures == ["tiny.param", 8, "257", "10,398", True, 1, 2]
    assert (odd["path"], odd["loads"], odd["refusals"]) == ("odd.param", False, "Softmux")
    assert re.search(r"cpu.log partial 2 .* \{broken", words(file, "files"))


def test_the_command_shows_a_decision_and_an_ended_incident_keeps_its_anchor(zoo, tmp_path, capsys):
    for cost in (0.001, 0.002):
        zoo.put("cpu.log", record(cost))
        zoo.audit(only=["tuning_slower"])
    command, file = ["report", "--config", str(zoo.config_file)], zoo.warehouse / "report.html"
    zoo.decide(1, "acknowledged", actor="kim", until=datetime(2031, 4, 1))
    assert invoke(command) == 0
    assert capsys.readouterr().out == f"{file}\n"
    assert '<h1 class="warning">Nothing new; 1 incident acknowledged or muted' in file.read_text()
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


@pytest.mark.parametrize(
    ("status", "compared", "counts", "tone", "headline"),
    [
        ("complete", 5, Tally(), "good", "No open incident"),
        ("complete", 4, Tally(), "unknown", "No open incident in what was compared"),
        ("incomplete", 5, Tally(), "error", "The audit is incomplete"),
        ("complete", 5, Tally(warnings=2, old=2), "warning", "Nothing new; 2 incidents still open"),
        ("complete", 5, Tally(errors=1, warnings=1, new=1, old=1), "error", "1 incident is new or worse"),
        ("complete", 5, Tally(errors=1, quiet=1), "error", "Nothing new; 1 incident acknowledged or muted"),
    ],
)
def test_the_verdict(status, compared, counts, tone, headline):
    assert verdict({"status": status, "compared": compared, "subjects": 5}, counts)[:2] == (tone, headline)


@pytest.mark.parametrize("values", [[1.0], [0.0, 0.0], [5.0, 5.0, 9.0], [-3.0, 0.0, 2.0], [1e-320, 1.7e308, -1.7e308]])
def test_any_finite_series_stays_inside_its_chart(values):
    points = [(datetime(2031, 3, 1) + timedelta(days=day), value, None) for day, value in enumerate(values)]
    chart = charts.chart(Series("m", None, values[0], 0.02, None, points))
    assert all(0 <= x <= 100 and 0 <= y <= 100 for x, y, *_ in chart.dots)
    assert sorted(values) == [value for _, value in sorted(zip((-dot[1] for dot in chart.dots), values, strict=True))]


def test_of_many_upgrades_those_near_the_first_bad_night_are_numbered_apart():
    points = [(datetime(2031, 3, 1) + timedelta(days=day), 1.0, f"v{day}") for day in range(60)]
    shown = page.upgrades(charts.chart(Series("m", "s", 1.0, 0.02, points[30][0], points)))
    assert len(shown) == page.MOST_UPGRADES
    assert "Mar 31: runtime v29 → v30" in [mark.label for mark, _ in shown]
    assert all(later - earlier > 3.9 for (_, earlier), (_, later) in pairwise(shown))


def test_a_warehouse_that_no_run_has_upgraded_gives_a_report_and_stays_as_it_is(tmp_path):
    stored = gzip.decompress((Path(__file__).parents[1] / "store/formats/001.duckdb.gz").read_bytes())
    (tmp_path / "zoo.duckdb").write_bytes(stored)
    assert invoke(["report", "--warehouse", str(tmp_path)]) == 0
    assert embedded(tmp_path / "report.html", "series")
    assert (tmp_path / "zoo.duckdb").read_bytes() == stored


def test_a_history_holds_the_last_thirty_nights_whatever_their_gaps_and_values(zoo):
    first = datetime(2028, 1, 1)
    nights = {
        "daily": [(day, 100 + day) for day in range(100)],
        "by_release": [(0, 5), (200, 7), (900, 6)],
        "flat": [(0, 2), (1, 2)],
        "vast": [(0, 1e-300), (1, 1e300)],
    }
    lines = [f"{name},d,latency,{value},s,{first + timedelta(day)}\n" for name in nights for day, value in nights[name]]
    zoo.put("results.csv", HEADER + "".join(lines))
    series = {row["model"]: row for row in embedded(zoo.audit(report=True, only=["file_damaged"]).report, "series")}
    daily, sparse = series["daily"], series["by_release"]
    assert (json.loads(daily["days"]), daily["low"], daily["high"]) == (list(range(30)), "170 s", "199 s")
    assert daily["span"] == round(29 / (results.LEAST_SPAN * 184.5), 2)
    assert (sparse["days"], sparse["heights"]) == ("[0,700,900]", "[50,99,0]")
    assert (series["flat"]["heights"], series["vast"]["heights"]) == ("[50,50]", "[99,0]")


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
