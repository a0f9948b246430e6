"""The built-in checks that the manual offers as examples, and the view that they share with users' checks."""

import re

import pytest
from samples.tuning import record

from zooaudit import sql
from zooaudit.cli import invoke
from zooaudit.store.schema import definitions

EXAMPLES = ["source_unavailable", "unknown_field", "model_wrapped", "tuning_task_failed", "catalog_drift"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_uses_only_public_names(name):
    words = set(re.findall(r"[\w.]+", re.sub(r"--.*|'[^']*'", "", sql.folder("checks")[name])))
    assert words & definitions().keys()
    assert not [word for word in words if word.startswith("store.") or word == "getvariable"]


def test_baselines_pairs_the_newest_version_with_the_first(zoo):
    for cost in (1, 2, 3):
        zoo.put("a.log", record(cost))
        zoo.put("same.log", record(5))
        zoo.audit(only=["file_archived"])
    assert zoo.rows(
        """SELECT b.path, new.best_cost_s, old.best_cost_s
        FROM baselines b JOIN tuning_tasks new USING (version_id)
        LEFT JOIN history.tuning_tasks old ON old.version_id = b.baseline_id ORDER BY ALL"""
    ) == [("a.log", 3, 1), ("same.log", 5, None)]


def test_a_check_meets_no_scratch_object(zoo):
    (zoo.home / "own").mkdir()
    (zoo.home / "own/scratch.sql").write_text(
        """SELECT table_name AS subject, true AS failed, 'left behind' AS message
        FROM information_schema.tables WHERE table_catalog = 'temp'"""
    )
    zoo.configure(top="workers = 0\ncheck_folders = ['own']")
    zoo.put("a.log", record())
    assert not zoo.audit(suites=True, only=["scratch", "file_damaged"]).reasons
    assert zoo.findings("scratch") == []


def test_the_sql_command_runs_a_check_as_it_is(zoo, capsys):
    text = "-- title: Late\n-- params: days = 2\nSELECT ($as_of + to_days($days))::DATE AS day, $run_id AS run;\n"
    file = zoo.home / "late.sql"
    file.write_text(text, encoding="utf-8-sig")
    zoo.put("a.log", record())
    zoo.audit(only=["file_archived"])
    for arguments, day in (([text], "03-03"), ([str(file)], "03-03"), ([text, "-p", "as_of=2031-05-01"], "05-03")):
        assert invoke(["sql", *arguments, "--warehouse", str(zoo.warehouse), "--format=csv"]) == 0
        assert capsys.readouterr().out.split() == ["day,run", f"2031-{day},1"]
