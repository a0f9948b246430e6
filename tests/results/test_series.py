"""From benchmark results to findings and incidents. Cases that need only one audit share it."""

import json

import pytest
from samples import catalogs, ncnn, tuning
from support.series import HEADER, net, news, night, reasons, row, rows, shared_zoo, table

CHECKS = [
    *("series_slower", "profile_slower", "series_jump", "series_faster", "series_overdue", "unit_jump"),
    *("over_budget", "budget_unmatched", "benchmark_failed"),
]
CONFIG = """
[[budget]]
device = "budget*"
max = "20 ms"
[[budget]]
model = "camera"
min = "30 fps"
[[budget]]
model = "misspelt"
max = "1 s"
[[artifact]]
match = "weekly.csv"
cadence_days = 7
"""
STEP = [10] * 20 + [13] * 10
LAST = 29  # a Sunday


def audit(zoo, number, only=CHECKS):
    summary = zoo.audit(night(number), mail=False, only=only)
    assert not summary.reasons
    return summary


def found(zoo, check_name):
    return {finding["subject"].split()[0]: finding for finding in zoo.findings(check_name)}


@pytest.fixture(scope="module")
def month(tmp_path_factory, empty_warehouse):
    zoo = shared_zoo(tmp_path_factory, empty_warehouse)
    zoo.configure(CONFIG)
    weekdays = [10 if night(n).weekday() < 5 else None for n in range(30)]
    series = [
        rows("stepped", "a", STEP, noise=0),
        rows("steady", "a", [10] * 30),
        rows("recovered", "a", [10] * 15 + [13] * 7 + [10] * 8),
        rows("faster", "a", [10] * 25 + [7] * 5),
        rows("rate", "b", [100] * 20 + [50] * 10, noise=0, metric="throughput", unit="fps"),
        rows("errors", "c", [0] * 20 + [4] * 10, metric="errors", unit="count"),
        rows("exploded", "d", [10] * 20 + [10_000] * 10),
        rows("young", "a", [10, 10, 20], noise=0, first=27),
        rows("calm", "a", [10, 10, 11], first=27),
        rows("born", "a", [10], first=LAST),
        rows("missed", "a", [10] * 29),
        rows("stopped", "a", [10] * 25),
        rows("brief", "a", [10] * 4),
        rows("office", "desk", weekdays),
        *(rows(f"mute{n}", "orin", [10] * 24) for n in range(3)),
        rows("ancient", "attic", [10] * 10, first=-400),
        rows("over", "budget-board", [25], noise=0, first=LAST),
        rows("under", "budget-board", [25, 19], noise=0, first=28),
        rows("camera", "a", [24], noise=0, first=LAST, metric="throughput", unit="fps"),
        rows("broken", "e", [10] * 26),
        [row("broken", "e", "", n, status="crashed") for n in range(26, 30)],
        [row("mended", "e", "", 28, status="crashed"), row("mended", "e", 10, 29)],
        [row("hopeless", "e", "", 29, status="crashed")],
    ]
    zoo.put("all.csv", table(*series))
    zoo.put("weekly.csv", table([row("lapsed", "w", 10, 10), row("punctual", "w2", 10, 24)]))
    for name, factor in ("up", 1000), ("down", 1e-6):
        levels = [1e4] * 20 + [1e4 * factor] * 10
        zoo.put(f"{name}.csv", table(*(rows(f"{name}{n}", name, levels) for n in range(3))))
    zoo.put("undone.csv", table(rows("undone", "u", [1e4] * 12 + [10] * 6 + [1e4] * 6 + [1.3e4] * 6, noise=0)))
    audit(zoo, LAST)
    return zoo


def test_only_standing_slowdowns_are_findings(month):
    assert found(month, "series_slower").keys() == {"stepped", "rate", "errors", "exploded", "undone"}
    assert dict(month.rows("SELECT model, stands FROM regressions")) == {
        **dict.fromkeys(["stepped", "rate", "errors", "exploded", "undone"], True),
        "recovered": False,
    }


def test_a_slowdown_says_from_what_to_what_and_where(month):
    finding = found(month, "series_slower")["stepped"]
    assert finding["message"] == ("stepped on a/ncnn: 10 ms -> 13 ms (+30%) since 2031-03-21 (usual noise 0.0%)")
    assert (finding["path"], finding["line"], finding["since"]) == ("all.csv", 31, night(20))
    details = json.loads(finding["details"])
    assert [details[key] for key in ("before", "after", "ratio")] == pytest.approx([0.010, 0.013, 1.3])
    assert details["last_good_at"] == str(night(19))


def test_a_rate_that_halves_and_a_count_that_leaves_zero_are_worded(month):
    findings = found(month, "series_slower")
    assert "100 fps -> 50 fps (-50%)" in findings["rate"]["message"]
    assert findings["errors"]["size"] is None
    assert ": 0 -> " in findings["errors"]["message"]


def test_what_was_not_compared_has_its_reason(month):
    assert reasons(month, "series_slower") == {
        "too little history": 10,  # young, calm, born, brief, over, under, camera, mended, lapsed, punctual
        "expected, but no new value arrived": 6,  # missed, stopped, ancient, and the three on orin
        "its unit has probably changed": 6,
        "its newest run failed": 1,
    }


def test_a_jump_in_a_short_series_and_a_speed_up_are_notes(month):
    jumps, speed_ups = found(month, "series_jump"), found(month, "series_faster")
    assert (list(jumps), list(speed_ups)) == (["young"], ["faster"])
    assert "20 ms is 2.00 times slower" in jumps["young"]["message"]
    assert {jumps["young"]["severity"], speed_ups["faster"]["severity"]} == {"note"}
    assert month.column("SELECT model FROM shifts WHERE is_speed_up") == ["faster"]


def test_budgets_alert_at_once_and_an_idle_one_is_named(month):
    findings = found(month, "over_budget")
    assert findings.keys() == {"over", "camera"}
    assert findings["over"]["message"].endswith("25 ms on 2031-03-30, and its budget is at most 20 ms")
    assert [f["subject"] for f in month.findings("budget_unmatched")] == ["at most 1 s for model misspelt"]


def test_overdue_needs_a_rhythm_and_allows_for_weekends_and_old_history(month):
    assert {name: f["severity"] for name, f in found(month, "series_overdue").items()} == {
        **dict.fromkeys(["stopped", "lapsed", "mute0", "mute1", "mute2"], "warning"),
        "ancient": "note",
    }
    titles = month.column("SELECT title FROM incidents WHERE check_name = 'series_overdue' ORDER BY ALL")
    assert titles == [
        "1 series overdue on a",
        "orin has stopped reporting (3 series)",
        "w has stopped reporting (1 series)",
    ]


def test_a_newest_result_that_failed_warns_only_if_it_ever_ran(month):
    findings = found(month, "benchmark_failed")
    assert {name: f["severity"] for name, f in findings.items()} == {"broken": "warning", "hopeless": "note"}
    assert findings["broken"]["since"] == night(26)


def test_a_whole_file_that_jumps_changed_its_unit(month):
    titles = month.rows("SELECT title, category FROM incidents WHERE check_name = 'unit_jump' ORDER BY ALL")
    assert titles == [
        ("Probable change of unit: 3 series about a million times smaller", "format_drift"),
        ("Probable change of unit: 3 series about a thousand times larger", "format_drift"),
    ]
    assert month.rows("FROM shifts WHERE device IN ('up', 'down')") == []


def test_a_change_of_unit_that_was_undone_leaves_the_baseline(month):
    assert month.rows("SELECT first_bad_at, round(ratio, 2) FROM shifts WHERE model = 'undone'") == [(night(24), 1.3)]


def test_thirty_models_are_one_incident_told_once_and_accepted_together(zoo):
    levels = [10] * 20 + [13] * 9 + [17] * 3
    fleet = [rows(f"m{n}", "pixel8", levels) for n in range(30)]
    fleet.append(rows("subtle", "pixel8", [10] * 20 + [None, 13, 13, 13] + [13] * 8))

    def until(number):
        zoo.put(
            "all.csv", HEADER + "".join(r for rs in fleet for r in rs if r.split(",")[6] <= night(number).isoformat())
        )
        audit(zoo, number, ["series_slower"])
        return news(zoo)

    assert until(22) == [("opened", "All 31 models are slower on pixel8/ncnn")]
    assert until(23) == []
    assert zoo.rows("SELECT incident_id, findings FROM incidents") == [(1, 31)]
    zoo.decide(1, "accepted")
    assert until(28) == []
    assert zoo.findings("series_slower") == []
    assert until(31) == [("opened", "30 of 31 models are slower on pixel8/ncnn")]


def test_a_creep_is_caught_before_it_totals_fifteen_percent(zoo):
    levels = [10] * 15 + [10 * 1.003**n for n in range(1, 47)]
    assert levels[-1] < 11.5
    zoo.put("all.csv", table(*(rows(f"m{n}", "a", levels) for n in range(10))))
    audit(zoo, 60, ["series_slower"])
    assert len(zoo.findings("series_slower")) == 10


def test_silence_resolves_nothing_and_accepting_it_retires_a_series_until_it_reports(zoo):
    only = ["series_slower", "series_overdue"]
    zoo.put("a.csv", table(rows("slow", "a", STEP), rows("fine", "b", [10] * 30)))
    audit(zoo, LAST, only)
    audit(zoo, LAST + 5, only)
    assert list(found(zoo, "series_slower")) == ["slow"]
    assert reasons(zoo, "series_slower") == {"expected, but no new value arrived": 2}
    zoo.decide(found(zoo, "series_overdue")["fine"]["incident_id"], "accepted")
    assert audit(zoo, LAST + 6, only).subjects == 1
    assert list(found(zoo, "series_overdue")) == ["slow"]
    zoo.put("b.csv", table(rows("slow", "a", [10] * 4, first=33), rows("fine", "b", [10], first=36)))
    assert audit(zoo, 36, only).compared == 2
    assert [event for event, _ in news(zoo)] == ["resolved", "resolved"]


def test_a_rewrite_in_another_unit_is_drift_until_it_is_mended(zoo):
    zoo.configure(source="patterns = ['{date}/p.json']")
    for scale, drifting in (1, []), (1000, ["2031-03-02/p.json", "a.csv"]), (1, []):
        zoo.put("a.csv", table(rows("m", "a", [10 * scale] * 3)))
        zoo.put("2031-03-02/p.json", net(1000 * scale, 500 * scale))
        audit(zoo, 2, ["profile_slower", "unit_jump"])
        assert zoo.rows("SELECT check_name, path FROM findings ORDER BY path") == [("unit_jump", p) for p in drifting]


def test_an_accepted_unit_is_the_new_level_and_a_later_step_alerts(zoo):
    only = ["series_slower", "profile_slower", "unit_jump"]
    zoo.configure(source="patterns = ['{date}/p.json']")
    zoo.put_all({"2031-03-15/p.json": net(1000), "2031-03-16/p.json": net(10**6, 10**6)})
    lines = rows("m", "a", [10] * 15 + [1e4] * 15 + [1.3e4] * 3)
    zoo.put("a.csv", table(lines[:16]))
    audit(zoo, 15, only)
    zoo.decide(zoo.findings("unit_jump")[0]["incident_id"], "accepted")
    zoo.put("a.csv", table(lines))
    zoo.put("2031-03-17/p.json", net(2 * 10**6, 10**6))
    audit(zoo, 32, only)
    sizes = dict(zoo.rows("SELECT check_name, round(size, 1) FROM findings"))
    assert sizes == {"series_slower": 1.3, "profile_slower": 1.5}
    assert zoo.column("SELECT first_bad_at FROM regressions") == [night(30)]


def test_a_slowdown_names_what_changed_with_it_and_shares_its_incident_with_the_profile(zoo):
    patterns = ["{date}/{device}/{model}.json", "{date}/models/{model}.param", "{date}/tuning/{device}.log"]
    zoo.configure(source=f"patterns = {patterns}")
    for number, slow in (19, False), (20, True):
        day = night(number).date()
        zoo.put(f"{day}/pixel8/tiny.json", net(3000 if slow else 1000))
        for name in "tiny", "other":
            zoo.put(f"{day}/models/{name}.param", ncnn.TEXT.replace("9=3", "9=1") if slow else ncnn.TEXT)
        for name in "pixel8", "rpi5":
            zoo.put(f"{day}/tuning/{name}.log", tuning.record(0.002 if slow else 0.001))
    good = rows("tiny", "pixel8", [10] * 20, version="1.0", host="lab-1")
    zoo.put("all.csv", table(good, rows("tiny", "pixel8", [13] * 3, first=20, version="1.1", host="lab-2")))
    audit(zoo, 22, ["series_slower", "profile_slower"])
    details = json.loads(zoo.findings("series_slower")[0]["details"])
    assert details["notes"] == [
        "The runtime version went from 1.0 to 1.1.",
        "The host went from lab-1 to lab-2.",
        "The graph 2031-03-21/models/tiny.param changed on 2031-03-21.",
        "The tuning log 2031-03-21/tuning/pixel8.log changed on 2031-03-21.",
        "The time went to Conv +2 ms, by the profile 2031-03-21/pixel8/tiny.json.",
    ]
    assert [culprit["op_type"] for culprit in details["culprits"]] == ["Conv"]
    assert zoo.column("SELECT findings FROM incidents") == [2]


def test_a_runtime_upgrade_is_one_incident_with_its_profile_and_blames_no_catalog_of_another_framework(zoo):
    zoo.configure(source="patterns = ['{date}/{device}/{model}.json', '{date}/{_}.catalog']")
    for number, slow in (19, False), (20, True):
        day = night(number).date()
        zoo.put(f"{day}/pixel8/a.json", net(3000 if slow else 1000))
        zoo.put(
            f"{day}/ncnn.catalog", json.dumps(catalogs.chainner() | ({"Extra": {"weightOrder": {}}} if slow else {}))
        )
    results = [rows(model, "pixel8", [10] * 20, version="1.0") for model in "abcdefg"]
    results += [rows(m, "pixel8", [13 if m in "ab" else 10] * 3, first=20, version="1.1") for m in "abcdefg"]
    zoo.put("ort.csv", table(*results).replace("ncnn", "onnxruntime"))
    zoo.put("ncnn.csv", table(rows("z", "rpi5", [10] * 20 + [13] * 3)))
    audit(zoo, 22, ["series_slower", "profile_slower"])
    incidents = dict(zoo.rows("SELECT title, findings FROM incidents"))
    assert incidents["2 of 7 models are slower on pixel8/onnxruntime with runtime version 1.1"] == 3
    blamed = (
        "SELECT path FROM findings WHERE check_name = 'series_slower' AND contains(details::VARCHAR, 'The catalog')"
    )
    assert zoo.column(blamed) == ["ncnn.csv"]
