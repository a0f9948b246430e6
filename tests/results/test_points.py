"""Identity and time: which rows of which files become which points."""

import random

import pytest
from support.series import night, row, rows, shared_zoo, table

from zooaudit.results import points

UNDATED = "model,device,metric,value,unit\n"
POINTS = "SELECT model, measured_at, value, results FROM points ORDER BY ALL"
REGRESSIONS = "SELECT model, first_bad_at, detected_at, ratio FROM regressions ORDER BY ALL"


def undated(model, *values):
    return UNDATED + "".join(f"{model},a,latency,{value},s\n" for value in values)


def dated(model, *values, first=0, **columns):
    return table([row(model, "a", value, first + n, unit="s", **columns) for n, value in enumerate(values)])


THREE_NIGHTS = {
    "grown.csv": [undated("grown", 1), undated("grown", 1, 2), undated("grown", 1, 2, 2)],
    "open.csv": [undated("open", *values).rstrip() for values in ([1], [1, 2], [1, 2, 3])],
    "prepended.csv": [undated("prepended", 1), undated("prepended", 2, 1), undated("prepended", 1, 2, 1)],
    "replaced.csv": [undated("replaced", 1), undated("replaced", 2), undated("replaced", 1)],
    "untouched.csv": [undated("untouched", 1)] * 3,
    "corrected.csv": [dated("corrected", 1), dated("corrected", 1, 9), dated("corrected", 1, 2)],
    "rolling.csv": [dated("rolling", 1, 2), dated("rolling", 2, 3, first=1), dated("rolling", 3, first=2)],
    "hosts.csv": [dated("hosts", 5, first=n, host=f"runner-{n}", version=f"1.{n}") for n in range(3)],
}


@pytest.fixture(scope="module")
def edited(tmp_path_factory, empty_warehouse):
    zoo = shared_zoo(tmp_path_factory, empty_warehouse)
    zoo.configure(source="patterns = ['nightly/{date}/*.csv']")
    zoo.put("repeats.csv", table([row("repeats", "a", value, 0, unit="s") for value in (1, 2, 9)]))
    zoo.put("nightly/2031-02-03/r.csv", undated("filed", 1))
    for number in range(3):
        zoo.put_all({path: versions[number] for path, versions in THREE_NIGHTS.items()})
        zoo.put(f"copy{number}.csv", dated("copied", *[1, 2, 3][: number + 1]))
        zoo.audit(night(number), mail=False, only=["series_jump"])
    return zoo


@pytest.mark.parametrize(
    ("model", "values"),
    [
        ("grown", [1, 2, 2]),
        ("open", [1, 2, 3]),
        ("prepended", [1, 2, 1]),
        ("replaced", [1, 2, 1]),
        ("untouched", [1]),
        ("corrected", [1, 2]),
        ("rolling", [1, 2, 3]),
        ("copied", [1, 2, 3]),
        ("hosts", [5, 5, 5]),
    ],
)
def test_each_result_is_one_point_on_its_own_night(edited, model, values):
    found = edited.rows("SELECT measured_at, value, results FROM points WHERE model = ? ORDER BY ALL", model)
    assert found == [(night(number), value, 1) for number, value in enumerate(values)]
    assert edited.rows("SELECT nights, last_value FROM series WHERE model = ?", model) == [(len(values), values[-1])]


def test_measurements_keep_repeats_and_copies_and_points_take_their_median(edited):
    counts = dict(edited.rows("SELECT model, count(*) FROM measurements GROUP BY ALL"))
    assert (counts["repeats"], counts["copied"], counts["grown"]) == (3, 6, 3)
    assert edited.rows("SELECT value, results FROM points WHERE model = 'repeats'") == [(2, 3)]
    assert edited.column("SELECT path FROM points WHERE model = 'copied' ORDER BY measured_at") == [
        f"copy{number}.csv" for number in range(3)
    ]


def test_each_time_says_where_it_came_from(edited):
    sources = dict(edited.rows("SELECT DISTINCT model, time_source FROM measurements"))
    assert (sources["copied"], sources["filed"], sources["grown"]) == ("record", "path", "run")
    assert str(edited.one("SELECT measured_at FROM points WHERE model = 'filed'")) == "2031-02-03 00:00:00"


def test_host_and_runtime_version_are_context(edited):
    context = edited.rows("SELECT host, runtime_version FROM points WHERE model = 'hosts' ORDER BY measured_at")
    assert context == [(f"runner-{n}", f"1.{n}") for n in range(3)]


def test_any_order_of_arrival_and_a_later_alias_end_as_one_run_does(zoo, tmp_path_factory, empty_warehouse):
    alias = "[aliases.model]\nold = 'new'"
    slow = rows("old", "a", [10] * 18) + rows("new", "a", [13] * 12, first=18)
    scaled = rows("scaled", "a", [10] * 12 + [1e4] * 5 + [10] * 8 + [14] * 5)
    files = {
        f"{name}{n}.csv": table([line]) for name, lines in (("s", slow), ("u", scaled)) for n, line in enumerate(lines)
    }
    once = shared_zoo(tmp_path_factory, empty_warehouse)
    once.configure(alias)
    once.put_all(files)
    once.audit(night(29), mail=False, only=["series_jump"])
    assert [row[:2] for row in once.rows(REGRESSIONS)] == [("new", night(18)), ("scaled", night(25))]

    paths = random.Random(7).sample(sorted(files), len(files))
    for instalment in range(3):
        zoo.configure(alias if instalment else "")
        zoo.put_all({path: files[path] for path in paths[instalment::3]})
        zoo.audit(night(29), mail=False, only=["series_jump"])
    for query in POINTS, REGRESSIONS, "SELECT * EXCLUDE (version_id) FROM series ORDER BY ALL":
        assert zoo.rows(query) == once.rows(query)


def test_a_history_that_is_taken_in_slices_ends_as_one_that_is_taken_whole(
    zoo, tmp_path_factory, empty_warehouse, monkeypatch
):
    sliced = shared_zoo(tmp_path_factory, empty_warehouse)
    for each, most_rows in ((zoo, 1000), (sliced, 6)):
        monkeypatch.setattr(points, "SLICE_ROWS", most_rows)
        each.configure(source="patterns = ['{date}/**']")
        for number in range(12):
            folder = f"{night(number):%Y-%m-%d}"
            each.put(f"{folder}/a/r.csv", undated("stepped", (1 if number < 8 else 2) + number / 1000))
            each.put(f"{folder}/a/late.csv", dated("late", 3 + number / 1000, first=number - 2))
            if number > 4:  # a second board, which shows that the first folder was a name
                each.put(f"{folder}/b/r.csv", undated("stepped", 7 + number / 1000))
        if each is sliced:  # its first run breaks off after a slice has been kept
            with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
                steps = iter([points._update_slice, lambda *_: 1 / 0])
                patch.setattr(points, "_update_slice", lambda *arguments, steps=steps: next(steps)(*arguments))
                each.audit(night(12), mail=False, only=["series_slower"])
        each.audit(night(12), mail=False, only=["series_slower"])
    for query in (POINTS, REGRESSIONS, "SELECT model, variant, nights, last_value FROM series ORDER BY ALL"):
        assert sliced.rows(query) == zoo.rows(query) != []


def test_an_accept_survives_a_rename(zoo):
    zoo.put("a.csv", table(rows("old", "a", [10] * 15 + [13] * 5)))
    zoo.audit(night(19), mail=False, only=["series_slower"])
    zoo.decide(1, "accepted")
    zoo.configure("[aliases.model]\nold = 'new'")
    zoo.audit(night(19), mail=False, only=["series_slower"])
    assert zoo.rows("SELECT model, regressed FROM series") == [("new", False)]
