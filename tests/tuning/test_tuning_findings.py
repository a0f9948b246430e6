import json
from dataclasses import replace

from samples.tuning import log, record
from support.networks import chain, mxnet, ncnn

from zooaudit.subjects import readers
from zooaudit.tuning.readers import autotvm

ONLY = ["tuning_slower", "tuning_lost", "tuning_unit_jump"]
COSTS = {8: 0.002, 16: 0.001, 32: 0.004}


def test_a_slower_or_lost_tuning_names_its_models(zoo):
    zoo.put_all({"a.param": ncnn(chain(3, 3, 1)), "b-symbol.json": mxnet(chain(3)), "c.param": ncnn(chain(5))})
    zoo.put("cpu.log", record(0.001) + record(0.0005, kernel=1) + record(0.002, channels=8))
    zoo.audit(mail=False, only=ONLY)
    zoo.put("cpu.log", record(0.0025) + record(0.003, channels=8))
    zoo.audit(mail=False, only=ONLY)
    used, unused = zoo.findings("tuning_slower")
    assert used["message"].endswith("1 ms -> 2.5 ms (2.5×); adds 3 ms to a.param, 1.5 ms to b-symbol.json")
    assert json.loads(used["details"])["notes"] == ["Adds 3 ms to a.param, 1.5 ms to b-symbol.json."]
    assert unused["message"].endswith("2 ms -> 3 ms (+50%)")
    assert json.loads(unused["details"])["notes"] == []
    (lost,) = zoo.findings("tuning_lost")
    assert lost["message"].endswith("it took 500 µs; that leaves untuned 500 µs of a.param")
    assert json.loads(lost["details"])["notes"] == ["a.param uses it in 1 node, which took 500 µs when tuned."]


def test_a_whole_log_that_jumps_changed_its_unit_and_never_becomes_the_baseline(zoo):
    def night(**factors):
        for name, factor in factors.items():
            zoo.put(f"{name}.log", log({channels: cost * factor for channels, cost in COSTS.items()}))
        zoo.audit(mail=False, only=ONLY)
        return zoo.rows("SELECT check_name, path, category FROM findings ORDER BY path")

    zoo.put("one.log", log(COSTS))
    assert night(up=1, down=1) == []
    assert zoo.rows("SELECT subjects, compared FROM checks WHERE check_name = 'tuning_unit_jump'") == [(0, 0)]
    zoo.put("one.log", log(COSTS | {8: 2.0}))
    down, slower = ("tuning_unit_jump", "down.log", "format_drift"), ("tuning_slower", "one.log", "regression")
    assert night(up=1.1e6, down=1e-3) == [down, slower, ("tuning_unit_jump", "up.log", "format_drift")]
    assert zoo.findings("tuning_unit_jump")[0]["message"] == (
        "the costs of 3 of 3 workloads are about 1,000 times smaller: probably a change of unit"
    )
    assert night(up=1, down=1.01e-3) == [down, slower]
    assert night(down=1) == [slower]


def test_a_task_that_a_newer_reader_gives_another_workload_is_not_lost(zoo, monkeypatch):
    zoo.put("cpu.log", log(COSTS))
    with monkeypatch.context() as older:
        older.setitem(readers(), "autotvm", replace(readers()["autotvm"], version=1))
        older.setattr(autotvm, "workload", lambda *_: None)
        zoo.audit(mail=False, only=ONLY)
    assert zoo.rows("SELECT count(workload_id) FROM tunings") == [(0,)]
    zoo.put("cpu.log", log(COSTS | {8: 0.003}))
    zoo.audit(mail=False, only=ONLY)
    assert zoo.rows("SELECT check_name FROM findings") == [("tuning_slower",)]


def test_tasks_that_share_a_row_are_each_counted(zoo):
    zoo.put("cpu.log", log({**COSTS, 64: 1e9}))
    only = ["tuning_task_failed", "tuning_slower"]
    counts = "SELECT subjects, compared, failed FROM checks WHERE check_name = ?"
    zoo.audit(only=only)
    assert [zoo.rows(counts, name) for name in only] == [[(4, 4, 1)], [(3, 0, 0)]]
    assert zoo.rows("SELECT path, subject, reason FROM uncompared") == [
        ("cpu.log", "3 workloads", "no earlier version")
    ]
    zoo.audit(only=only)
    assert zoo.rows(counts, "tuning_slower") == [(3, 3, 0)]
