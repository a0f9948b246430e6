"""Suites fail where Great Expectations does, keep their results, and run only on new values."""

import json

import pytest
from samples.tuning import record

from zooaudit.checks import suites

HEADER = "model,value,unit,measured_at\n"


def expectation(kind, severity=None, **kwargs):
    return {"type": f"expect_{kind}", "kwargs": kwargs} | ({"severity": severity} if severity else {})


def results(count, dated=None):
    dates = ["2031-02-01"] * (count if dated is None else dated) + [""] * count
    return HEADER + "".join(f"net{number},1,s,{dates[number]}\n" for number in range(count))


@pytest.fixture
def judged(monkeypatch):
    """The names of the suites that Great Expectations was asked to run."""
    names, judge = [], suites.judge
    monkeypatch.setattr(suites, "judge", lambda suite, rows: names.append(suite["name"]) or judge(suite, rows))
    return names


def test_an_empty_view_and_a_missing_column_fail_with_their_own_severity(zoo):
    expectations = [
        expectation("table_row_count_to_be_between", "critical", min_value=1),
        expectation("column_to_exist", "info", column="owner"),
        expectation("column_values_to_not_be_null", column="owner"),
        expectation("column_values_to_be_unique", "warning", column="path"),
    ]
    (zoo.home / "own").mkdir()
    (zoo.home / "own/models.json").write_text(json.dumps({"meta": {"reads": "graph"}, "expectations": expectations}))
    zoo.configure(top="workers = 0\nsuite_folders = ['own']")
    zoo.put("a.log", record())
    assert not zoo.audit(suites=True, report=True, only=["expect_models"]).reasons
    report = zoo.config.report.read_text()
    assert ("path column values to be unique" in report, report.count("not met")) == (True, 3)
    assert zoo.rows("SELECT subject, severity, split_part(message, ':', 1) FROM findings ORDER BY ALL") == [
        ("owner to_exist", "note", "observed no such column"),
        ("owner values_to_not_be_null", "warning", "observed no such column"),
        ("table_row_count_to_be_between", "error", "observed 0"),
    ]
    assert zoo.rows("SELECT column_name, success, observed FROM expectations ORDER BY position") == [
        (None, False, "0"),
        ("owner", False, "no such column"),
        ("owner", False, "no such column"),
        ("path", True, None),
    ]


def test_a_suite_runs_only_when_a_value_that_it_judges_changed(zoo, judged):
    only = ["expect_tunings", "expect_models"]
    zoo.put("a.log", record(7000))
    zoo.audit(suites=True, only=only)
    assert judged == ["tunings"]
    zoo.put("a.log", record(7000) + record(8000))
    zoo.configure("[checks.expect_tunings]\nseverity = 'error'")
    assert not zoo.audit(suites=True, only=only).reasons
    assert (judged, zoo.column("SELECT severity FROM findings")) == (["tunings"], ["error"])
    zoo.put("a.log", record(7000) + record(8000) + record(1))
    zoo.audit(suites=True, only=only)
    assert (judged, zoo.column("SELECT severity FROM findings")) == (["tunings"] * 2, [])


def test_missing_dates_and_a_file_that_shrank_are_found_on_their_side_of_each_limit(zoo):
    zoo.put_all({"shrank.csv": results(100), "smaller.csv": results(100), "was_short.csv": results(99)})
    zoo.audit(only=["expect_measurements"])
    zoo.put_all({"shrank.csv": results(9), "smaller.csv": results(10), "was_short.csv": results(1)})
    zoo.put_all({"gaps.csv": results(20, 9), "half.csv": results(20, 10), "few.csv": results(19, 1)})
    zoo.put("undated.csv", results(20, 0))
    zoo.audit(suites=True, only=["expect_measurements"])
    assert zoo.rows("SELECT path, split_part(subject, ' ', 1), severity FROM findings ORDER BY path") == [
        ("gaps.csv", "undated_share", "warning"),
        ("shrank.csv", "kept_share", "note"),
    ]
