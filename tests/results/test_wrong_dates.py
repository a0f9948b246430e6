"""A wrong date, in a row, a path or on the clock, switches no check off and turns no two versions round."""

import random
from datetime import datetime

import pytest
from support.series import night, row, rows, shared_zoo, table
from support.sources import results

from zooaudit.store.clock import in_order

BUDGET = "[[budget]]\nmax = '20 ms'"
CHECKS = ["over_budget", "series_overdue", "result_misdated", "series_slower"]


def failing(zoo, check):
    return [finding["subject"].split()[0] for finding in zoo.findings(check)]


@pytest.mark.parametrize(
    ("read", "meant"),
    [([1, 2, 365, 4], [1, 2, 3, 4]), ([1, 2, -9000, 4, 5], [1, 2, 3, 4, 5]), ([3, 3, 4], [3, 3, 4]), ([], [])],
)
def test_a_wrong_reading_goes_between_its_neighbours(read, meant):
    assert in_order([night(n) for n in read]) == [night(n) for n in meant]


def test_any_readings_end_in_order():
    dice = random.Random(1)
    for _ in range(200):
        times = in_order([night(dice.randrange(20)) for _ in range(dice.randrange(1, 9))])
        assert times == sorted(times)


@pytest.mark.parametrize("nights", [(365, 1), (0, 365, 2), (0, 1, -9000)])
def test_the_later_version_is_the_newest_whatever_the_clock_said(zoo, nights):
    zoo.configure(BUDGET)
    values = [10, 11, 50][-len(nights) :]
    for number, value in zip(nights, values, strict=True):
        zoo.put("r.csv", results(net=value))
        zoo.audit(night(number), mail=False, only=["over_budget"])
    assert zoo.column("SELECT round(value * 1000) FROM points ORDER BY measured_at") == values
    assert zoo.column("SELECT run_id FROM history.artifacts ORDER BY seq") == list(range(1, len(nights) + 1))
    assert failing(zoo, "over_budget") == ["net"]


@pytest.fixture(scope="module")
def misdated(tmp_path_factory, empty_warehouse):
    zoo = shared_zoo(tmp_path_factory, empty_warehouse)
    zoo.configure(BUDGET, source="patterns = ['n/{date}/*.csv']")
    zoo.put("typo.csv", table(rows("typo", "a", [30] * 8), [row("typo", "a", 10, 20_000)]))
    zoo.put("ahead.csv", table(rows("ahead", "b", [10] * 16)))
    zoo.put("n/2099-01-01/r.csv", results(filed=10))
    zoo.audit(night(15), mail=False, only=CHECKS)
    zoo.put("ahead.csv", table(rows("ahead", "b", [10] * 16), [row("ahead", "b", 50, 400)]))
    zoo.put(f"n/{night(16).date()}/r.csv", results(filed=50))
    zoo.audit(night(16), mail=False, only=CHECKS)
    return zoo


def test_results_from_the_future_hide_nothing_and_are_named(misdated):
    assert sorted(failing(misdated, "over_budget")) == ["ahead", "filed", "typo"]
    assert failing(misdated, "series_overdue") == ["typo"]
    assert failing(misdated, "result_misdated") == ["ahead.csv", "n/2099-01-01/r.csv", "typo.csv"]
    assert misdated.one("SELECT max(measured_at) FROM measurements WHERE model = 'filed'") == datetime(2099, 1, 1)
    assert misdated.one("SELECT arg_min(path, seq) FROM history.artifacts WHERE path LIKE 'n/%'").startswith("n/2099")


def test_a_result_counts_once_its_day_has_come(zoo):
    zoo.put("r.csv", table(rows("net", "a", [10] * 6)))
    for number, points in ((2, 4), (5, 6)):
        zoo.audit(night(number), mail=False, only=["result_misdated"])
        assert zoo.one("SELECT nights FROM series") == points
    assert not zoo.findings("result_misdated")


def test_republished_values_are_no_evidence_but_exact_ones_are(zoo):
    zoo.configure(source="patterns = ['{runtime}/{date}.csv']")
    dice = random.Random(2)
    noisy = [{name: level * dice.gauss(1, 0.01) for name in "ab"} for level in [10] * 20 + [13]]
    for number in range(26):
        zoo.put(f"stuck/{night(number).date()}.csv", results(**noisy[min(number, 20)]))
        zoo.put(f"exact/{night(number).date()}.csv", results(a=10 if number < 20 else 13))
        if number in (22, 25):
            zoo.audit(night(number), mail=False, only=CHECKS)
    assert zoo.rows("SELECT DISTINCT runtime, nights FROM series ORDER BY ALL") == [("exact", 26), ("stuck", 21)]
    assert zoo.column("SELECT runtime FROM regressions") == ["exact"]
    assert failing(zoo, "series_overdue") == ["a", "b"]
