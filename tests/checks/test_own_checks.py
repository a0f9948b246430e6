"""Users' checks and suites, and the settings of any check."""

import json

import pytest
from samples.tuning import log, record

SMALL_LOGS = """-- title: A log is short
-- author: the tuning team
-- category: coverage
-- params: least = 2
SELECT path, 'records' AS subject, count(*) < $least AS failed, count(*) || ' records' AS message, 1 AS other
FROM tunings GROUP BY path;  -- one row per log
"""


def add(zoo, files, tables=""):
    (zoo.home / "own").mkdir()
    for name, content in files.items():
        (zoo.home / "own" / name).write_text(content if isinstance(content, str) else json.dumps(content))
    zoo.configure(tables, top="workers = 0\ncheck_folders = ['own']\nsuite_folders = ['own']")


def suite(kind, **kwargs):
    return {"meta": {"view": "tuning_summaries"}, "expectations": [{"type": kind, "kwargs": kwargs}]}


def test_a_check_is_one_file_and_can_be_set_or_turned_off_by_path(zoo):
    settings = """
        [checks.short_log]
        least = 3
        [[artifact]]
        match = 'lax/**'
        checks.short_log.least = 1
        [[artifact]]
        match = 'off/**'
        checks.short_log.enabled = false
        [[artifact]]
        match = 'strict/**'
        checks.short_log.severity = 'error'
    """
    add(zoo, {"short_log.sql": SMALL_LOGS}, settings)
    zoo.put_all({f"{folder}/a.log": log({8: 1, 16: 1}) for folder in ("lax", "off", "strict", "usual")})
    zoo.audit(only=["short_log"])
    assert zoo.rows("SELECT source, path, category, severity, message FROM findings ORDER BY path") == [
        ("zoo", "strict/a.log", "coverage", "error", "2 records"),
        ("zoo", "usual/a.log", "coverage", "warning", "2 records"),
    ]
    assert zoo.rows("SELECT compared, subjects, failed FROM checks WHERE check_name = 'short_log'") == [(3, 3, 2)]


def test_a_changed_threshold_takes_effect_with_no_file_changed(zoo):
    for cost in (1, 1.07):
        zoo.put("a.log", record(cost))
        zoo.audit(only=["tuning_slower"])
    counts = [len(zoo.findings("tuning_slower"))]
    for setting in ("threshold = 0.05", "threshold = 0.05\nenabled = false"):
        zoo.configure(f"[checks.tuning_slower]\n{setting}")
        zoo.audit(only=["tuning_slower"])
        counts.append(len(zoo.findings("tuning_slower")))
    assert counts == [0, 1, 0]


def test_broken_checks_are_reported_as_broken_and_the_others_still_run(zoo):
    broken = {
        "syntax": "SELEC 1",
        "no_verdict": "SELECT 'a' AS subject, 'b' AS message",
        "at_run_time": "SELECT path AS subject, path::INTEGER > 0 AS failed, '' AS message FROM artifacts",
        "writes": "DELETE FROM store.tuning_rows",
        "reads_a_file": "SELECT 1 AS subject, true AS failed, '' AS message FROM read_csv('nowhere.csv')",
        "reads_a_file_too": "-- reads: any\nSELECT 1 AS subject, true AS failed, '' AS message FROM 'nowhere/*.csv'",
        "number": "SELECT path AS subject, size AS failed, '' AS message FROM artifacts",
        "typo": "-- severty: error\n" + SMALL_LOGS,
        "capital": "-- Severity: error\n" + SMALL_LOGS,
        "no_space": "--severity:error\n" + SMALL_LOGS,
        "header": "-- severity: fatal\n" + SMALL_LOGS.split("\n", 1)[1],
    }
    add(zoo, {"short_log.sql": SMALL_LOGS} | {f"{name}.sql": text for name, text in broken.items()})
    zoo.put("a.log", record())
    summary = zoo.audit(only=["short_log", *broken])
    assert (summary.status, len(summary.reasons)) == ("incomplete", len(broken))
    assert {finding["subject"] for finding in zoo.findings("check_broken")} == set(broken)
    assert (len(zoo.findings("short_log")), zoo.one("SELECT count(*) FROM tunings")) == (1, 1)


def test_a_check_that_breaks_keeps_its_findings(zoo):
    add(zoo, {"short_log.sql": SMALL_LOGS})
    zoo.put("a.log", record())
    zoo.audit(only=["short_log"])
    (zoo.home / "own" / "short_log.sql").write_text("SELECT nothing")
    zoo.audit(only=["short_log"])
    assert zoo.column("SELECT check_name FROM findings ORDER BY 1") == ["check_broken", "short_log"]


@pytest.mark.parametrize(
    ("content", "column"),
    [(record(1e-9), "fastest_s"), (record(7000), "slowest_s"), (record() + record(1e9, error=2) * 120, "failed_share")],
    ids=["fast", "slow", "failing"],
)
def test_the_tunings_suite_names_the_implausible_log(zoo, content, column):
    zoo.put_all({"odd.log": content, "fine.log": record(), "no_success.log": record(1e9, error=2)})
    zoo.audit(suites=True, only=["expect_tunings"])
    (finding,) = zoo.findings("expect_tunings")
    assert (finding["path"], finding["category"], finding["message"].split()[0]) == ("odd.log", "expectation", column)
    assert zoo.rows("SELECT compared, subjects FROM checks WHERE check_name = 'expect_tunings'") == [(2, 3)]


def test_own_suites_run_and_one_that_could_not_fail_is_broken(zoo):
    suites = {
        "rows": suite("expect_column_values_to_be_between", column="records", min_value=2),
        "whole": suite("expect_table_row_count_to_equal", value=5),
        "misspelt": suite("expect_column_values_to_be_betwen", column="records", min_value=2),
        "keyword": suite("expect_column_values_to_be_between", column="records", min_valu=2),
        "column": suite("expect_column_values_to_be_between", column="recrods", min_value=2),
        "empty": {"meta": {"view": "artifacts"}, "expectations": []},
        "syntax": "{",
    }
    add(zoo, {f"{name}.json": content for name, content in suites.items()})
    zoo.put_all({"a.log": record(), "b.log": record() * 2})
    zoo.audit(suites=True, only=[f"expect_{name}" for name in suites])
    assert [finding["path"] for finding in zoo.findings("expect_rows")] == ["a.log"]
    assert zoo.findings("expect_whole")[0]["message"].startswith("observed 2")
    assert {finding["subject"] for finding in zoo.findings("check_broken")} == {f"expect_{n}" for n in list(suites)[2:]}
