"""A subject just under and just over the default of each parameter."""

from dataclasses import replace
from datetime import timedelta

import pytest
from samples.tuning import log, record
from support.series import night, row, rows, shared_zoo, table
from support.zoo import narrowed

from zooaudit.audit.pipeline import audit
from zooaudit.audit.run import opened

LAST = 60
CHECKS = ["benchmark_failed", "series_overdue", "series_jump", "series_faster", "tuning_slower", "tuning_task_failed"]


@pytest.fixture(scope="module")
def edges(tmp_path_factory, empty_warehouse):
    zoo = shared_zoo(tmp_path_factory, empty_warehouse)
    zoo.configure(source="patterns = ['{device}_v{version}.log']")
    series = [
        *(
            [row(f"failed{days}", "a", 10, 0), row(f"failed{days}", "a", "", LAST - days, status="crashed")]
            for days in (30, 31)
        ),
        *(rows(f"silent{days}", "b", [10] * 10, first=LAST - days - 9) for days in (31, 32)),
        *(rows(f"jump{value}", "c", [100, value], noise=0, first=LAST - 1) for value in (124, 126)),
        *(rows(f"faster{nights}", "d", [10] * 30 + [5] * nights, first=LAST - 29 - nights) for nights in range(5, 13)),
    ]
    zoo.put("r.csv", table(*series))
    for name, cost in (("under", 1.09), ("over", 1.11)):
        zoo.put_all({f"{name}_v1.log": log({8: 1}), f"{name}_v2.log": log({8: cost})})
    zoo.put_all({f"trials{n}.log": record(1e9, error=4) * n for n in (1, 2)})
    zoo.audit(night(LAST), mail=False, only=CHECKS)
    return zoo


@pytest.mark.parametrize(
    ("check", "column", "expected"),
    [
        ("benchmark_failed", "subject", {"failed30": "warning", "failed31": "note"}),
        ("series_overdue", "subject", {"silent31": "warning", "silent32": "note"}),
        ("series_jump", "subject", {"jump126": "note"}),
        ("tuning_slower", "path", {"over_v2.log": "warning"}),
        ("tuning_task_failed", "path", {"trials1.log": "note", "trials2.log": "warning"}),
    ],
)
def test_each_side_of_a_default(edges, check, column, expected):
    assert {finding[column].split()[0]: finding["severity"] for finding in edges.findings(check)} == expected


def test_a_speed_up_is_noted_for_seven_days(edges):
    noted = dict(
        edges.rows(
            """SELECT date_diff('day', detected_at, ?), series_id IN (
                   SELECT series_id FROM findings WHERE check_name = 'series_faster') FROM shifts""",
            night(LAST),
        )
    )
    assert (noted[6], noted[7]) == (True, False)


def test_a_run_may_be_half_an_hour_late(zoo):
    zoo.put("a.log", record())
    config = replace(zoo.config, schedule={"cron": "0 2 * * *", "timezone": "UTC"})
    for number, minutes in enumerate((0, 30, 31)):
        with opened(config, as_of=night(number) + timedelta(minutes=minutes), mail=False) as run:
            audit(narrowed(run, ["run_missed"]))
    assert zoo.column("SELECT since FROM history.findings") == [night(2)]
