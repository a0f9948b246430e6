"""Two profiles, and a profile against its history. Dated folders let many cases share one audit."""

import json
from datetime import timedelta

import duckdb
import pytest
from samples.profiles import array, ort_events, ort_node
from support.git import FIRST_DAY, Repository
from support.networks import chain, ncnn
from support.series import means, net, news, night, ort, shared_zoo

from zooaudit import sql
from zooaudit.checks.definitions import built_in
from zooaudit.checks.running import bound
from zooaudit.cli import invoke
from zooaudit.store.database import as_dicts

CHECKS = ["profile_slower", "series_slower", "unit_jump"]
FUSED = ort(("mm", "MatMul", 600), ("act", "BiasGelu", 500))
UNFUSED = ort(("mm", "MatMul", 600), ("bias", "Add", 4000), ("gelu", "Gelu", 150))
RESTLESS = [1000, 1150, 900, 1100, 950, 1200, 1000, 1120, 920, 1080]


def reworked(is_new):
    nodes = [("grown", "Conv", 900 if is_new else 300), ("shape", "Shape", 20), ("tiny", "Relu", 6 if is_new else 3)]
    nodes += [("copy", "MemcpyToHost", 400)] if is_new else [("drop", "Dropout", 50)]
    events = ort_events([nodes] * 5)
    for event in events if is_new else ():
        if event["name"].startswith("grown"):
            event["args"]["input_type_shape"] = [{"float": [8, 9]}]
        if event["name"].startswith("shape"):
            event["args"]["provider"] = "CUDAExecutionProvider"
    return array(events)


def uncounted(conv_us, runs=10):
    return array([ort_node("stem", "Conv", 10_000 * run, conv_us) for run in range(runs)])


def erratic(*levels):
    return [net(us, 10, wobble=0.6) for us in levels]


SLOWER = {
    "erratic-for-nights": erratic(2900, 2950, 4400, 4350, 4450),
    "uncounted": [uncounted(1000), uncounted(2000)],
    "tight": [net(1000), net(1240)],
    "fusion": [FUSED, UNFUSED],
    "reworked": [reworked(False), reworked(True)],
    "means": [means(), means(matmul_ms=0.45)],
    "stairs": [means(conv_ms=0.75 + 0.09 * n) for n in range(4)],
    "early": [means(), *[means(conv_ms=1.5)] * 11],
    "undone": [means(), means(conv_ms=0.3), means()],
    "small": [*[means()] * 14, *[means(conv_ms=0.85)] * 4],
    "sudden": [*(net(us) for us in RESTLESS), net(5000)],
    "one-op": [net(1000), net(2_000_000)],
}
NOT_SLOWER = {
    "floor": [net(1000), net(1100)],
    "busy": [net(1000, wobble=0.02), net(1300, wobble=0.11)],
    "erratic-but-steady": erratic(2900, 2950, 2850, 2900),
    "counted-again": [net(1000), uncounted(10), net(1000)],
    "microseconds": [net(3, 2), net(6, 4)],
    "threshold": [means(), means(conv_ms=0.9)],
    "restless": [*(net(us) for us in RESTLESS), net(1300)],
    "spiky": [*[net(1000)] * 5, net(2000), *[net(1000)] * 5, net(2000)],
    "recovered": [net(1000), net(2000), net(1000)],
    "cut-baseline": [net(1000), net(100)[:-3], net(1000)],
}
NOT_COMPARED = {
    "erratic": erratic(2900, 2950, 2850, 4400),
    "count-lost": [*[net(1000)] * 10, *[uncounted(1000)] * 4],
    "longer": [uncounted(1000), uncounted(1000, runs=20)],
    "alone": [net(1000)],
    "cut": [net(1000), net(5000)[:-3]],
    "untimed": [{"framework_raw_0.csv": means()["framework_raw_0.csv"]}],
    "unit": [means(), means(750, 50, 200)],
}


@pytest.fixture(scope="module")
def nights(tmp_path_factory, empty_warehouse):
    zoo = shared_zoo(tmp_path_factory, empty_warehouse)
    zoo.configure(source="patterns = ['{model}/{date}/**']")
    for name, versions in (SLOWER | NOT_SLOWER | NOT_COMPARED).items():
        for number, files in enumerate(versions):
            zoo.put_all({"p.json": files} if isinstance(files, str) else files, f"{name}/{night(number).date()}/")
    assert not zoo.audit(night(20), mail=False, only=CHECKS).reasons
    return zoo


def found(zoo, check_name="profile_slower"):
    return {finding["path"].split("/")[0]: finding for finding in zoo.findings(check_name)}


def test_each_slowdown_is_one_finding_and_nothing_else_is(nights):
    assert found(nights).keys() == SLOWER.keys()
    assert nights.one("SELECT count(*) FROM findings WHERE category = 'regression'") == len(SLOWER)


def test_what_was_not_compared_has_its_reason(nights):
    query = sql.folder("checks")["profile_slower"]
    values = bound(query, {**built_in("profile_slower").params, "run_id": 0, "as_of": night(20)})
    with duckdb.connect(str(nights.warehouse / "zoo.duckdb"), read_only=True) as con:
        rows = as_dicts(con.execute(query, values))
        models = dict(con.execute("SELECT version_id, model FROM history.profile_totals").fetchall())
    assert {models[row["version_id"]]: row["message"] for row in rows if row["failed"] is None} == {
        "alone": "no earlier version",
        "cut": "the newest version is damaged or incomplete",
        "untimed": "the profile holds no times",
        "unit": "its unit has probably changed",
        "erratic": "its iterations vary too much to tell",
        "count-lost": "the number of iterations is known for only one of the two",
        "longer": "the numbers of iterations are unknown, and seem to differ",
    }
    assert list(found(nights, "unit_jump")) == ["unit"]


@pytest.mark.parametrize(
    ("name", "ratio", "first_bad"),
    [("stairs", 1.27, 3), ("early", 1.75, 1), ("undone", 1 / 0.55, 2), ("small", 1.1, 14)],
)
def test_the_baseline_follows_speed_ups_only(nights, name, ratio, first_bad):
    finding = found(nights)[name]
    assert (finding["size"], finding["since"].date()) == (pytest.approx(ratio), night(first_bad).date())


def test_the_message_names_the_operators(nights):
    findings = found(nights)
    assert findings["means"]["message"] == "an iteration went 1 ms -> 1.25 ms (+25%): MatMul +250 µs"
    assert findings["small"]["message"].endswith(": Conv2D +100 µs")
    assert "Add +4 ms (lost fusion of BiasGelu)" in findings["fusion"]["message"]


def test_operators_are_classed_and_ranked_by_time_added(nights):
    changes = nights.rows(
        "SELECT op_type, change, round(added_s * 1e6) FROM profile_changes WHERE path LIKE 'reworked/%' ORDER BY rank"
    )
    assert changes == [
        ("Conv", "resized", 600),
        ("MemcpyToHost", "new", 400),
        ("Relu", "same", 3),
        ("Shape", "moved", 0),
        ("Dropout", "gone", -50),
    ]


def test_any_two_versions_can_be_compared(nights):
    old, new, _ = nights.column("SELECT version_id FROM profile_totals WHERE model = 'recovered' ORDER BY path")
    assert nights.rows("SELECT op_type, change FROM profile_diff(?, ?)", new, old) == [
        ("Gemm", "same"),
        ("Conv", "faster"),
    ]


def test_a_slowdown_is_told_once_when_the_detector_confirms_it_and_accept_holds(zoo):
    zoo.configure(source="patterns = ['{date}/**']")
    levels = [1000] * 14 + [2000] * 5 + [4000]

    def until(last):
        for number in range(last + 1):
            zoo.put(f"{night(number).date()}/p.json", net(levels[number]))
        zoo.audit(night(last), mail=False, only=CHECKS[:2])
        return [event for event, _ in news(zoo)]

    assert until(14) == ["opened"]
    assert until(17) == []
    assert zoo.one("SELECT count(*) FROM regressions") == 1
    zoo.decide(1, "accepted")
    assert until(18) == []
    assert until(19) == ["opened"]
    assert zoo.findings("profile_slower")[0]["size"] == pytest.approx(5 / 3)


@pytest.mark.parametrize(
    ("new", "summary", "culprits"),
    [
        (UNFUSED, "Slower: an iteration went 1.1 ms -> 4.75 ms", ["Add", "Gelu"]),
        (ort(("mm", "MatMul", 610), ("act", "BiasGelu", 500)), "No slowdown", []),
        (UNFUSED[:-3], "Not compared: ", []),
        (ort(("mm", "MatMul", 600_000), ("act", "BiasGelu", 500_000)), "Not compared: the unit", []),
        (net(2000, wobble=0.6), "Cannot tell: ", []),
        (uncounted(1000), "Not compared: the number of iterations", []),
    ],
    ids=["slower", "same", "cut", "unit", "erratic", "uncounted"],
)
def test_diff_gives_the_same_verdict(tmp_path, capsys, new, summary, culprits):
    (tmp_path / "old.json").write_text(FUSED)
    (tmp_path / "new.json").write_text(new)
    invoke(["diff", str(tmp_path / "old.json"), str(tmp_path / "new.json"), "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["summary"].startswith(summary)
    assert (result["regression"], [each["op_type"] for each in result["culprits"]]) == (bool(culprits), culprits)


def test_a_git_source_gives_the_time_and_names_the_commits(zoo, tmp_path):
    repository = Repository(tmp_path / "repository")
    zoo.config_file.write_text(f"workers = 0\n[[source]]\nname = 'zoo'\nurl = '{repository.url}'\n")
    commits = []
    for conv_us in 1000, 2000:
        commits += repository.commit({"p.json": net(conv_us)})
        zoo.audit(mail=False, only=["profile_slower"])
    (finding,) = zoo.findings("profile_slower")
    assert finding["since"] == FIRST_DAY + timedelta(days=1)
    assert json.loads(finding["details"])["notes"] == [
        f"The last good result came with commit {commits[0][:10]}, the first bad one with {commits[1][:10]}."
    ]


def test_a_profile_is_linked_to_the_graph_that_it_measured(zoo):
    profile = ort(("l1", "Conv", 750), ("copy", "Cast", 250))
    zoo.put_all({"net/net.param": ncnn(chain(3)), "net/old.json": profile})
    zoo.audit(night(0), mail=False, only=CHECKS[:1])
    zoo.put_all({"net/net.param": ncnn(chain(5)), "net/new.json": profile})
    zoo.audit(night(1), mail=False, only=CHECKS[:1])
    new, old = zoo.rows("SELECT macs, model_is_current, linked_share FROM profile_nodes ORDER BY path")
    assert (new[0] / old[0], new[1], old[1], old[2]) == pytest.approx((25 / 9, True, False, 0.75))


def test_versions_with_and_without_a_count_of_iterations_are_two_series(nights):
    query = "SELECT variant, count(*), max(value) / min(value) FROM points WHERE contains(path, ?) GROUP BY ALL"
    assert sorted(nights.rows(query, "count-lost"), key=lambda row: row[1]) == [
        ("iterations=unknown", 4, 1),
        (None, 10, 1),
    ]
