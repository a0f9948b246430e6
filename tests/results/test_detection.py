"""The regression detector on simulated series. Cases share one run, which costs little more than a run of one."""

import math
import random
from datetime import datetime, timedelta

import duckdb
import pyarrow as pa
import pytest

from zooaudit.core.vocabulary import meaning
from zooaudit.results.detection import update_shifts
from zooaudit.results.detector.steps import STEPS_AT_ONCE
from zooaudit.store.schema import definitions

START = datetime(2026, 1, 1, 3)
SEEDS = range(10)


def at(night, hours=0):
    return START + timedelta(days=night, hours=hours)


def night_of(time):
    return (time.date() - START.date()).days


def simulate(*levels, noise=0.01, seed=0):
    """Points for (nights, level) stretches, one a night, with log-normal noise."""
    rng = random.Random(seed)
    flat = [level for nights, level in levels for _ in range(nights)]
    return [(at(night), level * math.exp(rng.gauss(0, noise))) for night, level in enumerate(flat)]


def creeping(flat_nights, nights, rate, seed):
    return simulate((flat_nights, 10), *[(1, 10 * (1 + rate) ** n) for n in range(1, nights + 1)], seed=seed)


class Store:
    def __init__(self):
        self.con = duckdb.connect()
        self.con.execute("""
            CREATE SCHEMA store;
            CREATE TABLE store.series (
                series_id VARCHAR PRIMARY KEY, higher_is_better BOOLEAN, metric VARCHAR, model VARCHAR, device VARCHAR,
                path VARCHAR, newest_at TIMESTAMP, runtime VARCHAR, unit VARCHAR, kind VARCHAR,
                source VARCHAR DEFAULT 'zoo');
            CREATE VIEW store.places AS
            SELECT source, path, path AS checks, if(path LIKE '%release%', '1', NULL) AS version FROM store.series;
            CREATE TABLE store.stale_series (series_id VARCHAR, since TIMESTAMP);
            CREATE TABLE store.accepted_levels (series_id VARCHAR, data_at TIMESTAMP);
            CREATE TABLE store.unit_doubts (series_id VARCHAR, from_at TIMESTAMP, until_at TIMESTAMP);
        """)
        for table in ("points", "shifts", "series_states", "series_events", "series_bookmarks"):
            self.con.execute(definitions()[f"store.{table}"].sql)

    def add(self, series, accepts=()):
        """The first word of a name is its metric. "model/device" gives a series peers; any other has none."""
        rows = [{"id": name, "time": time, "value": float(v)} for name, points in series.items() for time, v in points]
        if rows:
            self.con.register("new", pa.Table.from_pylist(rows))
            self.con.execute("""
                INSERT INTO store.points BY NAME
                SELECT id AS series_id, time AS measured_at, value, 1 AS results, 7 AS version_id,
                       dayofyear(time) AS line
                FROM new;
                INSERT OR REPLACE INTO store.series BY NAME
                SELECT series_id, series_id AS path, split_part(series_id, ' ', 1) AS metric,
                       max(measured_at) AS newest_at,
                       if(metric = 'mystery', NULL, metric IN ('score', 'accuracy')) AS higher_is_better,
                       split_part(series_id, '/', 1) AS model, split_part(series_id, '/', -1) AS device
                FROM store.points GROUP BY series_id;
                INSERT INTO store.stale_series SELECT id, min(time) FROM new GROUP BY id;
            """)
        for accept in accepts:
            self.con.execute("INSERT INTO store.accepted_levels VALUES (?, ?)", accept)
            self.con.execute("INSERT INTO store.stale_series VALUES (?, ?)", accept)
        return self

    def update(self, settings=None):
        """`settings` are by the name of the series."""
        known = {"accuracy": meaning("accuracy"), "mystery": meaning("mystery")}
        self.con.begin()
        update_shifts(self.con, settings or {}, lambda metric, unit: known.get(metric, meaning("latency")))
        self.con.commit()
        return self

    def rows(self, table, condition="true"):
        return self.con.sql(f"FROM store.{table} WHERE {condition} ORDER BY ALL").to_arrow_table().to_pylist()

    def shifts(self, name, condition="true"):
        return sorted(self.rows("shifts", f"series_id = '{name}' AND {condition}"), key=lambda row: row["detected_at"])

    def alerts(self, name):
        """The first bad night and the night of detection of each regression."""
        return [(night_of(s["first_bad_at"]), night_of(s["detected_at"])) for s in self.shifts(name, "is_regression")]

    def state(self, name):
        (state,) = self.rows("series_states", f"series_id = '{name}'")
        return state


def exact(*levels):
    return simulate(*levels, noise=0)


# Each runs once per seed: a series, and the first bad nights of the regressions that it must give.
NOISY_CASES = {
    "quiet": (lambda seed: simulate((150, 10), seed=seed), []),
    "noisy": (lambda seed: simulate((150, 10), noise=0.08, seed=seed), []),
    "step": (lambda seed: simulate((25, 10), (80, 13), seed=seed), [25]),
    "short history": (lambda seed: simulate((8, 10), (4, 13), seed=seed), [8]),
    "one-night spike": (lambda seed: simulate((25, 10), (1, 30), (15, 10), seed=seed), []),
    "two wild nights": (lambda seed: simulate((25, 10), (1, 20), (1, 40), (15, 10), seed=seed), []),
    "two slower nights": (lambda seed: simulate((25, 10), (2, 10.8), (15, 10), seed=seed), []),
    "young": (lambda seed: simulate((4, 10), (3, 18), seed=seed), [4]),
    "far step after a spike": (lambda seed: simulate((20, 10), (1, 50), (5, 10), (2, 25), seed=seed), [26]),
    "speed-up": (lambda seed: simulate((25, 10), (25, 7), seed=seed), []),
    "speed-up undone": (lambda seed: simulate((25, 10), (5, 7), (15, 10), seed=seed), [30]),
    "slow again": (lambda seed: simulate((20, 10), (6, 13), (6, 10), (10, 13), seed=seed), [20, 32]),
    "second step after 3": (lambda seed: simulate((20, 10), (3, 13), (20, 17), seed=seed), [20, 23]),
    "second step after 5": (lambda seed: simulate((20, 10), (5, 13), (20, 17), seed=seed), [20, 25]),
    "missing nights": (lambda seed: simulate((60, 10), (30, 13), seed=seed)[::3], [60]),
    "score falls": (lambda seed: simulate((25, 500), (10, 400), seed=seed), [25]),
    "score rises": (lambda seed: simulate((25, 500), (10, 600), seed=seed), []),
    "score below zero": (lambda seed: [(t, -v) for t, v in simulate((25, 2), (10, 3), seed=seed)], [25]),
    "score around zero": (lambda seed: [(t, v - 10) for t, v in simulate((90, 10), seed=seed)], []),
    "rounded": (lambda seed: [(t, round(v)) for t, v in simulate((90, 10.35), noise=0.015, seed=seed)], []),
    "rounded step": (lambda seed: [(t, round(v)) for t, v in simulate((25, 10.3), (15, 14), seed=seed)], [25]),
}
HOURLY = [(at(night, hour), 10 if night < 20 else 13) for night in range(23) for hour in range(12)]
SPIKED_BEFORE = simulate((12, 10), (1, 12.4), (8, 10), (1, 50), (3, 10), (6, 12.4), noise=0.03)
OTHER_CASES = {
    **{f"creep {seed}": creeping(20, 100, 0.003, seed) for seed in SEEDS},
    **{f"creep at once {seed}": creeping(0, 50, 0.003, seed) for seed in SEEDS},
    **{f"slow creep {seed}": creeping(20, 250, 0.0005, seed) for seed in SEEDS},
    **{f"small step {seed}": simulate((30, 10), (20, 11), noise=0.03, seed=seed) for seed in SEEDS},
    "constant": exact((40, 10)),
    "zeros": exact((40, 0)),
    "exact step": exact((20, 10), (10, 15)),
    "tiny step": exact((20, 10), (30, 10.2)),
    "two steps": exact((20, 10), (10, 12), (10, 15)),
    "recovered": exact((20, 10), (10, 15), (10, 10)),
    "half recovered": exact((20, 10), (10, 15), (10, 12)),
    "overtaken": exact((20, 10), (10, 15), (15, 8)),
    "eased back": exact((20, 10), (5, 10.5), *[(1, 10.5 - 0.01 * n) for n in range(50)], (20, 10)),
    "score to zero": exact((20, 0.8), (5, 0)),
    "extremes": exact((10, 1e-300), (10, 1e300), (10, -1e300), (10, 0), (10, 5e-324)),
    "young": exact((3, 10), (1, 20)),
    "single": exact((1, 10)),
    "weekdays": [point for point in exact((30, 10)) if point[0].weekday() < 5],
    "irregular": [(at(night), 10) for night in (0, 1, 9, 12, 40, 41, 100)],
    "hourly": HOURLY,
    "hourly for one day": HOURLY[:-24],
    "short spell": exact((20, 10), (2, 30), (2, 10)),
    "erratic": list(
        zip(map(at, range(16)), [3.6, 3.7, 3.5, 3.6, 3.8, 3.6, 3.5, 3.7, 9, 5.8, 12, 9.7, 22, 14, 18, 11], strict=True)
    ),
    "worse tonight": exact((20, 10), (10, 13), (1, 50)),
    "worse for two nights": exact((20, 10), (10, 13), (1, 50), (1, 20)),
    "accuracy collapses": exact((2, 80), (1, 1)),
    "accuracy by the hour": [(at(0), 80), (at(1), 80), (at(1, 1), 80), (at(1, 2), 70)],
    "accuracy slips": exact((1, 76.1), (10, 75.6)),
    "accuracy barely moves": exact((5, 76.1), (5, 75.8)),
    "accuracy is mended": exact((3, 76.1), (2, 74), (1, 76.1)),
    "accuracy scatters": exact(*[(1, 76), (1, 76.3)] * 5, (1, 75.5), (1, 60)),
    "weekly": [(at(7 * n), value) for n, value in enumerate([10, 12.4, 10, 12.6])],
    "every fourth day": [(at(4 * n), value) for n, value in enumerate([10, 20])],
    "two releases": exact((1, 10), (1, 20)),
    "nightly releases": exact((20, 10), (1, 20)),
    "mystery": exact((5, 10), (3, 20), (1, 5)),
    **{f"time m1/d{n}": simulate((30, 10), (2, 10.8), noise=0.015, seed=n) for n in range(12)},
    **{f"time m2/e{n}": exact((20, 10), (6, 10 if n else 12)) for n in range(4)},
    "lone": simulate((30, 10), (2, 10.8), noise=0.015, seed=0),
    **{f"time s{n}/spiky": simulate((25, 10), (n == 0, 30), (n > 0, 10), (1, 30), (5, 10), seed=n) for n in range(6)},
    **{f"time b{n}/blip": simulate((30, 10), (2, 10.8), (5, 10), noise=0.015, seed=n) for n in range(6)},
    **{f"time t{n}/slow": simulate((25, 10), (5, 20), seed=n) for n in range(6)},
    **{f"time u{n}/upgraded": simulate((25, 10), (6, 15 if n < 2 else 10), seed=n) for n in range(12)},
    "time spiked/upgraded": SPIKED_BEFORE,
    "spiked alone": SPIKED_BEFORE,
    "accepted": exact((20, 10), (30, 13)),
    "accepted, then worse": exact((20, 10), (3, 13), (5, 17)),
    "accepted early": exact((20, 10), (30, 13)),
    "accepted, then undone": exact((20, 10), (10, 13), (10, 10), (10, 13)),
}
ACCEPTS = [
    ("accepted", at(24)),
    ("accepted, then worse", at(22)),
    ("accepted early", at(20)),
    ("accepted, then undone", at(25)),
]


@pytest.fixture(scope="module")
def store():
    noisy = {f"{name} {seed}": make(seed) for name, (make, _) in NOISY_CASES.items() for seed in SEEDS}
    return Store().add(noisy | OTHER_CASES, ACCEPTS).update()


@pytest.mark.parametrize("case", NOISY_CASES)
def test_only_lasting_slowdowns_alert(store, case):
    found = [[first_bad for first_bad, _ in store.alerts(f"{case} {seed}")] for seed in SEEDS]
    assert found == [NOISY_CASES[case][1]] * len(SEEDS)


@pytest.mark.parametrize("seed", SEEDS)
def test_evidence_sets_the_wait(store, seed):
    assert store.alerts(f"far step after a spike {seed}") == [(26, 27)]
    assert store.alerts(f"step {seed}") in ([(25, 26)], [(25, 27)])
    ((_, detected),) = store.alerts(f"small step {seed}")
    assert 32 < detected <= 40


def test_a_shift_and_the_state_describe_the_step(store):
    times = {"last_good_at": at(19), "first_bad_at": at(20), "detected_at": at(21)}
    assert store.shifts("exact step") == [
        {"series_id": "exact step", "direction": "worse", "pattern": "step", "before": 10, "after": 15, "ratio": 1.5}
        | {"noise": 0, "is_regression": True}
        | times
    ]
    assert store.state("exact step") == (
        {"series_id": "exact step", "nights": 30, "first_at": at(0), "last_at": at(29), "last_value": 15}
        | {"last_version_id": 7, "last_line": 30, "usual_gap_s": 86400, "regular": True, "compared": True}
        | {"baseline": 10, "level": 15, "noise": 0, "regressed": True, "ratio": 1.5, "jump": 1}
        | {"judged_as": "noisy", "min_change": 0.025, "recent_ratio": 1.5}
        | times
    )


@pytest.mark.parametrize(
    ("name", "baseline", "ratio", "first_bad", "alerts"),
    [
        ("constant", 10, 1, None, []),
        ("zeros", 0, 1, None, []),
        ("tiny step", 10, 1, None, []),
        ("two steps", 10, 1.5, 20, [20, 30]),
        ("recovered", 10, 1, None, [20]),
        ("half recovered", 10, 1.2, 20, [20]),
        ("overtaken", 8, 1, None, [20]),
        ("eased back", 10, 1, None, [20]),
        ("score to zero", 0.8, None, 20, [20]),
        ("short spell", 10, 1, None, [20]),
        ("accuracy is mended", 76.1, 1, None, [3]),
        ("accepted", 13, 1, None, [20]),
        ("accepted, then worse", 13, 17 / 13, 23, [20, 23]),
        ("accepted early", 13, 1, None, []),
        ("accepted, then undone", 10, 1.3, 40, [20, 40]),
    ],
)
def test_the_baseline_moves_only_for_speed_ups_and_accepts(store, name, baseline, ratio, first_bad, alerts):
    state = store.state(name)
    assert (state["baseline"], state["ratio"]) == (baseline, ratio)
    assert (state["regressed"], state["first_bad_at"]) == (first_bad is not None, first_bad and at(first_bad))
    assert [night for night, _ in store.alerts(name)] == alerts


def test_the_ratio_is_above_one_for_worse_in_every_kind_of_metric(store):
    assert store.state("score falls 0")["ratio"] == pytest.approx(1.25, rel=0.03)
    assert store.state("score below zero 0")["ratio"] == pytest.approx(1.5, rel=0.03)
    (gain,) = store.shifts("score rises 0")
    assert (gain["direction"], gain["ratio"]) == ("better", pytest.approx(5 / 6, rel=0.03))


def test_the_confirmed_ratio_holds_while_nights_are_added(store):
    (step,) = store.shifts("step 0")
    assert store.state("step 0")["ratio"] == step["ratio"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_creep_is_caught_early_and_seldom_repeated(store, seed):
    nights_to_15_percent = math.log(1.15) / math.log(1.003)
    detected = [night for _, night in store.alerts(f"creep {seed}")]
    assert 20 < detected[0] < 19 + nights_to_15_percent
    assert 2 <= len(detected) <= 4
    assert store.shifts(f"creep {seed}", "pattern = 'creep'")
    assert store.state(f"creep {seed}")["baseline"] == pytest.approx(10, rel=0.025)
    assert store.alerts(f"creep at once {seed}")[0][1] < nights_to_15_percent - 1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_creep_too_slow_to_show_in_one_window_is_caught(store, seed):
    state = store.state(f"slow creep {seed}")
    assert state["regressed"]
    assert state["baseline"] == pytest.approx(10, rel=0.015)


def test_the_results_of_one_day_are_one_night(store):
    assert store.alerts("hourly for one day") == []
    (step,) = store.shifts("hourly")
    assert (step["last_good_at"], step["first_bad_at"], step["detected_at"]) == (at(19, 11), at(20), at(21, 11))
    assert store.state("hourly")["nights"] == 23


@pytest.mark.parametrize(
    ("name", "kind", "alerts"),
    [
        ("accuracy collapses", "exact", [(2, 2)]),
        ("accuracy by the hour", "exact", [(1, 1)]),
        ("accuracy slips", "exact", [(1, 1)]),
        ("accuracy barely moves", "exact", []),
        ("accuracy scatters", "exact", [(11, 11)]),
        ("weekly", "sparse", [(21, 21)]),
        ("every fourth day", "noisy", []),
        ("two releases", "sparse", [(1, 1)]),
        ("nightly releases", "noisy", []),
        ("erratic", "noisy", [(8, 11)]),
    ],
)
def test_the_kind_of_a_series_sets_how_it_is_judged(store, name, kind, alerts):
    assert (store.state(name)["judged_as"], store.alerts(name)[:1]) == (kind, alerts)


def test_a_series_of_unknown_direction_changes_and_never_regresses(store):
    shifts = [(s["direction"], night_of(s["detected_at"]), s["is_regression"]) for s in store.shifts("mystery")]
    assert shifts[0] == ("changed", 5, False)
    assert not store.state("mystery")["regressed"]


def test_the_series_of_a_model_are_evidence_for_each_other(store):
    assert sum(store.alerts(f"time m1/d{n}") == [(30, 31)] for n in range(12)) >= 10
    assert store.alerts("lone") == []
    assert store.alerts("time m2/e0") == [(20, 23)], "a modest step beside steady peers waits for its fourth night"


def test_confirmed_steps_of_a_few_models_on_a_device_shorten_the_wait_of_another(store):
    [(first_bad, detected)] = store.alerts("time spiked/upgraded")
    assert (first_bad, detected) == (25, 28)
    assert all(alone > detected for _, alone in store.alerts("spiked alone"))


def test_a_slow_night_or_two_of_a_whole_device_confirm_nothing(store):
    assert store.rows("shifts", "series_id LIKE '%/spiky' OR series_id LIKE '%/blip'") == []
    assert [store.alerts(f"time t{n}/slow") for n in range(6)] == [[(25, 26)]] * 6


def test_the_recent_ratio_follows_two_worse_nights_but_not_one(store):
    assert [store.state(name)["recent_ratio"] for name in ("worse tonight", "worse for two nights")] == [1.3, 2]


def test_a_short_series_is_not_compared_but_shows_its_jump(store):
    young, single = store.state("young"), store.state("single")
    assert (young["compared"], young["baseline"], young["ratio"], young["jump"]) == (False, None, None, 2)
    assert (single["jump"], single["noise"], single["usual_gap_s"], single["level"]) == (None, None, None, 10)


def test_only_evenly_spaced_series_are_regular(store):
    names = ("constant", "weekdays", "missing nights 0", "young", "irregular")
    assert [store.state(name)["regular"] for name in names] == [True, True, True, False, False]
    assert store.state("missing nights 0")["usual_gap_s"] == 3 * 86400


def test_every_number_is_finite_even_for_extreme_values(store):
    rows = store.rows("shifts") + store.rows("series_states")
    assert store.shifts("extremes")
    assert all(math.isfinite(value) for row in rows for value in row.values() if isinstance(value, float))


def test_each_series_is_judged_with_its_own_settings():
    settings = {"a": {"min_change": 0.2, "min_creep": 0.2}, "b": {"min_nights": 30}, "d": {"kind": "exact"}}
    store = Store().add(dict.fromkeys("abcd", exact((20, 10), (10, 11)))).update(settings)
    assert [store.alerts(name) for name in "abcd"] == [[], [], [(20, 22)], [(20, 20)]]
    assert [store.state(name)["compared"] for name in "abc"] == [True, False, True]
    assert store.rows("stale_series") == []


def test_removed_points_take_their_conclusions_with_them():
    store = Store().add(dict.fromkeys(("cut", "gone"), exact((60, 10), (10, 13)))).update()
    store.con.execute("DELETE FROM store.points WHERE series_id = 'gone' OR measured_at >= ?", [at(61)])
    store.con.execute("INSERT INTO store.stale_series VALUES ('cut', ?), ('gone', '-infinity')", [at(61)])
    store.update()
    assert store.rows("shifts") == []
    assert [(s["series_id"], s["nights"], s["regressed"]) for s in store.rows("series_states")] == [("cut", 61, False)]


def test_more_moving_series_than_one_batch_are_all_judged():
    store = Store().add({f"s{n}": exact((6, 10), (2, 20)) for n in range(STEPS_AT_ONCE + 1)}).update()
    assert len(store.rows("shifts")) == STEPS_AT_ONCE + 1


def test_the_last_series_can_vanish():
    store = Store().add({"gone": exact((10, 10), (3, 20))}).update()
    store.con.execute("DELETE FROM store.points; DELETE FROM store.series")
    store.con.execute("INSERT INTO store.stale_series VALUES ('gone', '-infinity')")
    assert store.update().rows("series_states") == store.rows("shifts") == []


def eventful(rng, nights=130):
    """Steps, creep, spikes, gaps, repeats within a day and rounding, at random."""
    noise, digits, offset = rng.choice([0, 0.01, 0.04]), rng.choice([1, 9]), rng.choice([0, 0, 0, 10])
    level, rate, points = 10, 0, []
    for night in range(nights):
        level *= (1 + rate) * (rng.choice([0.8, 0.95, 1.05, 1.3]) if rng.random() < 0.015 else 1)
        rate = rng.choice([0, 0.001, 0.004, -0.002]) if rng.random() < 0.02 else rate
        for hour in rng.choice([[], [0], [0], [0], [0], [0, 5]]):
            value = level * math.exp(rng.gauss(0, noise)) * (1.5 if rng.random() < 0.03 else 1)
            points.append((at(night, hour), round(value - offset, digits)))
    return points


@pytest.fixture(scope="module")
def history():
    rng = random.Random(1)
    series = {f"{rng.choice(['score', 'time', 'accuracy'])} {n}": eventful(rng) for n in range(50)}
    series |= {f"time m/d{n}": simulate((69, 10), (61, 10.6), noise=0.015, seed=n) for n in range(8)}
    accepts = [(name, at(rng.randrange(130), rng.choice([-2, 0, 3]))) for name in rng.choices(list(series), k=30)]
    whole = Store().add(series, accepts).update()
    assert {(row["pattern"], row["direction"]) for row in whole.rows("shifts")} == {
        (pattern, direction) for pattern in ("step", "creep") for direction in ("worse", "better")
    }
    return series, accepts, whole


def test_no_shift_depends_on_later_points(history):
    series, accepts, whole = history
    store, done = Store(), datetime.min
    for until in [at(night, 20) for night in (9, 45, 70, 71, 100, 101, 103, 130)]:
        new = {name: [point for point in points if done < point[0] <= until] for name, points in series.items()}
        store.add(new, [accept for accept in accepts if done < accept[1] <= until]).update()
        assert store.rows("shifts") == whole.rows("shifts", f"detected_at <= '{until}'")
        done = until
    assert store.rows("series_states") == whole.rows("series_states")


def test_the_order_of_arrival_changes_nothing(history):
    series, accepts, whole = history
    rng = random.Random(2)

    def instalment(time, lateness):
        return min(int((time - START) / timedelta(days=33) + rng.expovariate(1 / lateness)), 4)

    parts, late_accepts = [{name: [] for name in series} for _ in range(5)], [[] for _ in range(5)]
    for name, points in series.items():
        lateness = rng.choice([0.01, 0.04, 2])
        for point in rng.sample(points, len(points)):
            parts[instalment(point[0], lateness)][name].append(point)
    for accept in accepts:
        late_accepts[rng.randrange(5)].append(accept)
    store = Store()
    for part, accepted in zip(parts, late_accepts, strict=True):
        store.add(part, accepted).update()
    assert store.rows("shifts") == whole.rows("shifts")
    assert store.rows("series_states") == whole.rows("series_states")
