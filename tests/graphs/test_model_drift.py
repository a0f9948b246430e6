import json
import random
from dataclasses import replace

from samples.tuning import record
from support.networks import chain, disguised, mxnet, ncnn

from zooaudit.ingest import crawl
from zooaudit.subjects import readers

ONLY = ["model_drift", "model_untuned"]
NET, WIDER = chain(3, "relu", 3, 1), chain(3, "relu", 5, 1)


def night(zoo, files):
    zoo.put_all(files)
    zoo.audit(mail=False, only=ONLY)
    return {each["path"]: each for each in zoo.findings("model_drift")}


def test_an_edit_stands_until_it_is_reverted_or_accepted(zoo):
    assert night(zoo, {"a.param": ncnn(NET), "b-symbol.json": mxnet(NET), "c-symbol.json": mxnet(NET)}) == {}
    assert zoo.one("SELECT not_compared FROM checks WHERE check_name = 'model_drift'") == [
        {"reason": "no earlier version", "subjects": 3}
    ]
    renamed = mxnet(disguised(NET, random.Random(0)), indent=2)
    found = night(zoo, {"a.param": ncnn(WIDER), "b-symbol.json": mxnet(WIDER), "c-symbol.json": renamed})
    assert set(found) == {"a.param", "b-symbol.json"}
    # 16 x 16 channels on 28 x 28, with kernels of 9 + 9 + 1 and then of 9 + 25 + 1 elements.
    assert found["b-symbol.json"]["message"] == (
        "Convolution l3: kernel [3,3] -> [5,5]; Convolution l3: pad [1,1] -> [2,2]; "
        "parameters 4,864 -> 8,960 (+84.2%), MACs 3,813,376 -> 7,024,640 (+84.2%)"
    )
    assert (found["a.param"]["severity"], found["a.param"]["line"]) == ("warning", 6)
    assert {"change": "attribute", "field": "l3 kernel_w", "before": "3", "after": "5"} in json.loads(
        found["a.param"]["details"]
    )["changes"]
    assert zoo.one("SELECT count(*) FROM store.graph_diffs") == 3

    found = night(zoo, {"a.param": ncnn(WIDER).replace(" ", "  "), "b-symbol.json": mxnet(NET)})
    assert set(found) == {"a.param"}
    zoo.decide(found["a.param"]["incident_id"], "accepted")
    assert night(zoo, {"a.param": ncnn(WIDER)}) == {}


def test_new_weights_are_a_note_until_the_artifact_changes(zoo):
    night(zoo, {"a.param": ncnn(NET), "a.bin": b"\0\1" * 50})
    (note,) = night(zoo, {"a.bin": b"\0\2" * 50}).values()
    assert (note["severity"], note["message"]) == ("note", "the weights changed under the same graph")
    assert night(zoo, {"a.param": ncnn(NET) + "\n"}) == {}


def upgrade(monkeypatch, *, comparable):
    reader = readers()["mxnet-symbol"]
    since = reader.comparable_since if comparable else reader.version + 1
    monkeypatch.setitem(readers(), reader.format, replace(reader, version=reader.version + 1, comparable_since=since))
    monkeypatch.setattr(crawl, "_recipe_base", crawl._recipe_base.__wrapped__)


def test_an_upgrade_hides_no_edit_and_a_damaged_file_is_no_drift(zoo, monkeypatch):
    night(zoo, {"a-symbol.json": mxnet(NET), "b.param": ncnn(NET), "same-symbol.json": mxnet(NET)})
    upgrade(monkeypatch, comparable=True)
    found = night(zoo, {"a-symbol.json": mxnet(WIDER), "b.param": ncnn(NET).replace("ReLU l2 1 1", "ReLU l2")})
    assert list(found) == ["a-symbol.json"]
    assert "kernel [3,3] -> [5,5]" in found["a-symbol.json"]["message"]
    assert zoo.one("SELECT not_compared FROM checks WHERE check_name = 'model_drift'") == [
        {"reason": "the graph could only be read in part", "subjects": 1}
    ]


def test_changed_bytes_that_an_upgrade_made_impossible_to_compare_are_a_warning(zoo, monkeypatch):
    names = ("before", "tonight", "later", "laid-out", "untouched")
    night(zoo, {f"{name}-symbol.json": mxnet(NET) for name in names})
    spaced = mxnet(NET, indent=2)
    night(zoo, {"before-symbol.json": mxnet(WIDER), "laid-out-symbol.json": spaced, "later-symbol.json": spaced})
    upgrade(monkeypatch, comparable=False)
    found = night(zoo, {"tonight-symbol.json": mxnet(WIDER)})
    assert {path: each["severity"] for path, each in found.items()} == dict.fromkeys(
        ["before-symbol.json", "tonight-symbol.json"], "warning"
    )
    assert "cannot be compared" in found["tonight-symbol.json"]["message"]
    found = night(zoo, {"later-symbol.json": mxnet(WIDER), "tonight-symbol.json": mxnet(NET)})
    assert set(found) == {"before-symbol.json", "later-symbol.json"}
    assert "kernel [3,3] -> [5,5]" in found["later-symbol.json"]["message"]


def test_an_edit_that_leaves_a_tuned_convolution_untuned_joins_its_drift(zoo):
    models = dict.fromkeys(["untuned", "retuned", "shorter", "unsized"], NET)
    log = record(kernel=3) + record(kernel=7)
    night(zoo, {"cpu.log": log, **{f"{name}-symbol.json": mxnet(net) for name, net in models.items()}})
    edits = {"untuned": mxnet(WIDER), "retuned": mxnet(chain(3, "relu", 7, 1)), "shorter": mxnet(chain(3, "relu", 1))}
    edits["unsized"] = mxnet(NET, size=None)
    drifts = night(zoo, {f"{name}-symbol.json": text for name, text in edits.items()})
    (found,) = zoo.findings("model_untuned")
    assert found["message"] == "tuned before the edit and untuned now: 1 convolution on llvm -mcpu=znver3"
    assert found["incident_id"] == drifts["untuned-symbol.json"]["incident_id"]
    assert zoo.rows("SELECT subjects, compared FROM checks WHERE check_name = 'model_untuned'") == [(4, 3)]
