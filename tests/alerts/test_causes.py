"""One incident for each cause of a slowdown, and its title."""

import json
from itertools import product

import pytest
from support.series import news, night, rows, shared_zoo, table

from zooaudit.alerts.causes import Fleet, Series, Slowdown, by_cause, title

SERIES = [Series(*names, "latency") for names in product("abcdefgh", ["cpu", "gpu", "npu"], ["ort", "tvm"])]


def slower(models="abcdefgh", devices="cpu gpu npu", runtimes="ort tvm", **fields):
    usual = {"word": "slower", "day": 100, "days_to_confirm": 1, "is_creep": False, "is_exact": False, "suspects": []}
    chosen = [s for s in SERIES if s.model in models and s.device in devices and s.runtime in runtimes]
    return [Slowdown(0, None, each, size=1.3, **usual | fields) for each in chosen]


ONE, OTHER = slower("a", "cpu", "ort"), "b is slower on gpu/tvm"


@pytest.mark.parametrize(
    ("slowdowns", "titles"),
    [
        (slower("a"), ["a is slower on all 3 devices; the other models are steady"]),
        (slower("a", "cpu gpu", "ort"), ["a is slower on 2 of 3 devices under ort; the other models are steady"]),
        (slower(devices="gpu"), ["All 8 models are slower on gpu; the other devices are steady"]),
        (slower("abc", "gpu", "ort"), ["3 of 8 models are slower on gpu/ort; the other devices are steady"]),
        (slower(runtimes="ort"), ["All 8 models are slower on ort; the other runtimes are steady"]),
        (
            slower("ab", runtimes="ort", suspects=["with runtime version 2"]),
            ["2 of 8 models are slower on ort with runtime version 2; the other runtimes are steady"],
        ),
        (slower("a") + slower("b", "gpu", "tvm"), ["a is slower on all 3 devices", OTHER]),
        (slower(devices="cpu") + slower("b", "gpu", "tvm"), ["All 8 models are slower on cpu", OTHER]),
        (
            slower("a", "cpu", "tvm", suspects=["with x 2"]) + slower("b", "gpu", "tvm", suspects=["with x 2"]),
            ["a is slower on cpu/tvm with x 2", f"{OTHER} with x 2"],
        ),
        # Two models can share a device by chance.
        (slower("ab", "gpu", "tvm"), ["a is slower on gpu/tvm", OTHER]),
        (
            ONE + slower("a", "gpu", "ort", day=101),
            ["a is slower on 2 of 3 devices under ort; the other models are steady"],
        ),
        (ONE + slower("a", "gpu", "ort", day=102), ["a is slower on cpu/ort", "a is slower on gpu/ort"]),
        (
            slower("a", "cpu gpu") + slower("a", "npu", day=104, days_to_confirm=6),
            ["a is slower on all 3 devices; the other models are steady"],
        ),
        (
            slower("a", "cpu gpu") + slower("a", "npu", day=120, is_creep=True),
            ["a is slower on all 3 devices; the other models are steady"],
        ),
        (
            slower("bcdefgh", "cpu") + slower("a", "cpu", "ort", day=80, days_to_confirm=8, is_creep=True),
            ["7 models are slower on cpu; the other devices are steady", "a is slower on cpu/ort"],
        ),
    ],
)
def test_slowdowns_group_by_what_they_share(slowdowns, titles):
    numbered = [each._replace(finding=number) for number, each in enumerate(slowdowns)]
    fleet = Fleet(SERIES, numbered)
    assert [title(group, fleet) for group in by_cause(numbered, fleet)] == titles


def audit(zoo, lines, number):
    zoo.put("all.csv", table([line for line in lines if line.split(",")[6] <= night(number).isoformat()]))
    assert not zoo.audit(night(number), mail=False, only=["series_slower"]).reasons
    return news(zoo)


def test_a_later_step_is_news_and_outlives_the_mended_cause_in_an_incident_of_its_own(zoo):
    mended = [10] * 12 + [15] * 12 + [10] * 6
    lines = [line for model in "abc" for line in rows(model, "gpu", mended, noise=0.003)]
    lines += rows("d", "gpu", [level * (1.08 if n >= 18 else 1) for n, level in enumerate(mended)], noise=0.003)
    assert audit(zoo, lines, 14) == [("opened", "All 4 models are slower on gpu/ncnn")]
    assert audit(zoo, lines, 23) == [("worsened", "All 4 models are slower on gpu/ncnn")]
    (further,) = [f for f in zoo.findings("series_slower") if f["subject"].startswith("d ")]
    assert (further["since"], json.loads(further["details"])["first_bad_at"]) == (night(12), str(night(18)))
    assert ("opened", "d is slower on gpu/ncnn") in audit(zoo, lines, 29)
    assert zoo.rows("SELECT state, since::DATE FROM incidents ORDER BY incident_id") == [
        ("resolved", night(12).date()),
        ("open", night(18).date()),
    ]


def test_a_model_that_stops_reporting_on_several_devices_is_one_incident(zoo):
    devices = ["cpu", "gpu", "npu"]
    zoo.put("all.csv", table(*(rows(model, d, [10] * n) for model, n in (("kept", 12), ("gone", 8)) for d in devices)))
    zoo.audit(night(11), mail=False, only=["series_overdue"])
    assert news(zoo) == [("opened", "3 series overdue on 3 devices")]


def test_one_much_worse_night_is_shown_and_two_are_news(zoo):
    lines = rows("m", "gpu", [10] * 12 + [13] * 6 + [50, 20], noise=0)
    audit(zoo, lines, 17)
    assert audit(zoo, lines, 18) == []
    (finding,) = zoo.findings("series_slower")
    assert "10 ms -> 13 ms (+30%) since 2031-03-13; newest 50 ms" in finding["message"]
    assert audit(zoo, lines, 19) == [("worsened", "m is slower on gpu/ncnn")]
    assert zoo.one("SELECT size FROM findings") == pytest.approx(2)


@pytest.fixture(scope="module")
def releases(tmp_path_factory, empty_warehouse):
    zoo = shared_zoo(tmp_path_factory, empty_warehouse)
    zoo.configure("[[artifact]]\nmatch = 'own.csv'\nchecks.series_slower = { kind = 'sparse', min_jump = 0.1 }\n")
    monthly = (rows(f"m{n}", f"board{n}", [10, *[None] * 29, 20 + n], noise=0) for n in range(9))
    zoo.put("monthly.csv", table(*monthly, rows("steady", "board0", [10] * 31, metric="accuracy", unit="%", noise=0)))
    zoo.put("calm.csv", table(*(rows(f"calm{n}", "board0", [10], first=30) for n in range(12))))
    zoo.put("odd.csv", table(rows("odd", "desk", [5] * 6 + [9], metric="zorp", unit="%", noise=0, first=24)))
    zoo.put("own.csv", table(rows("own", "desk", [10, 11.5], noise=0, first=20)))
    lines = (
        f"flags,pc,latency,{10 if n < 9 else 20},ms,{night(n)},{'all' if n < 9 else 'off'},job-{n},4\n"
        for n in range(12)
    )
    zoo.put("flags.csv", "model,device,metric,value,unit,measured_at,graph_opt,job,cores\n" + "".join(lines))
    assert not zoo.audit(night(30), mail=False, only=["series_slower", "series_changed"]).reasons
    return zoo


def test_the_kind_follows_the_metric_the_gaps_and_the_path(releases):
    query = "SELECT model, judged_as, round(min_change, 3) FROM series WHERE model IN ('m0', 'steady', 'own', 'flags')"
    assert sorted(releases.rows(query)) == [
        ("flags", "noisy", 0.025),
        ("m0", "sparse", 0.25),
        ("own", "sparse", 0.1),
        ("steady", "exact", 0.005),
    ]


def test_beyond_the_five_worst_causes_of_a_day_the_rest_are_one_incident(releases):
    titles = releases.column("SELECT title FROM incidents WHERE since::DATE = ? ORDER BY incident_id", night(30).date())
    assert titles[:5] == [f"m{n} is slower on board{n}/ncnn" for n in (8, 7, 6, 5, 4)]
    assert titles[5:] == ["4 models are slower on ncnn"]


def test_a_column_that_changed_is_a_suspect_unless_it_changes_every_night(releases):
    (finding,) = [f for f in releases.findings("series_slower") if f["path"] == "flags.csv"]
    assert json.loads(finding["details"])["notes"] == ["The column graph_opt went from all to off."]
    assert finding["message"].endswith(". The column graph_opt went from all to off.")
    assert "flags is slower on pc with graph_opt off" in releases.column("SELECT title FROM incidents")


def test_a_number_of_unknown_direction_is_told_as_changed(releases):
    assert releases.rows("SELECT check_name, severity, message FROM findings WHERE path = 'odd.csv'") == [
        ("series_changed", "note", "odd zorp on desk/ncnn changed: 5% -> 9% (+4 points) since 2031-03-31")
    ]
